// The filters. They are built once and then updated from the choices, so typing in one never loses the focus.

/** @import { Column, Field } from "./data.js" */
import { extent } from "../chart/scale.js";
import { dropDown, html } from "../dom.js";
import { count, OWN_MARK, titleOf } from "../format.js";
import { headlines, metrics, report, varyingColumns } from "./data.js";
import { choices, filterKeys, update } from "./state.js";

/** A column with more cells than this is filtered by a range, or by text. */
const MOST_CHIPS = 16;

/** Each updates one control from the choices. @type {(() => void)[]} */
const synchronisers = [];

/** @param {Column} column */
function chips(column) {
  const key = `is.${column.name}`;
  return column.cells.map((cell, code) => {
    const toggle = () => {
      const chosen = choices.getAll(key);
      update({ [key]: chosen.includes(cell) ? chosen.filter((other) => other !== cell) : [...chosen, cell] });
    };
    const chip = html("button", { type: "button", class: "chip", click: toggle }, column.label(code));
    synchronisers.push(() => chip.setAttribute("aria-pressed", String(choices.getAll(key).includes(cell))));
    return chip;
  });
}

/** Two boxes for the ends of a range. A share is typed as a percentage. @param {Field} field */
function rangeBoxes(field) {
  const scaled = (/** @type {number} */ value, /** @type {number} */ by) =>
    String(Number((value * by).toPrecision(12)));
  const factor = field.isShare ? 100 : 1;
  const ends = extent(field.values);
  const boxes = ["min", "max"].map((end, index) => {
    const key = `${end}.${field.name}`;
    const placeholder = Number.isFinite(ends[index]) && Number((ends[index] * factor).toPrecision(4));
    const change = () => update({ [key]: box.value && scaled(Number(box.value), 1 / factor) });
    const label = `${index === 0 ? "Least" : "Greatest"} ${field.name}`;
    const box = html("input", { type: "number", step: "any", placeholder, "aria-label": label, change });
    synchronisers.push(() => {
      box.value = choices.has(key) ? scaled(Number(choices.get(key)), factor) : "";
    });
    return box;
  });
  return [html("div", { class: "range" }, boxes[0], "to", boxes[1], field.isShare && "%")];
}

/** @param {Column} column */
function searchBox(column) {
  const key = `has.${column.name}`;
  const input = () => update({ [key]: box.value });
  const box = html("input", {
    type: "search",
    placeholder: "contains…",
    "aria-label": `${column.name} contains`,
    input,
  });
  synchronisers.push(() => {
    box.value = choices.get(key) ?? "";
  });
  return [box];
}

/** @param {string} title @param {HTMLElement[]} inputs */
function filterGroup(title, inputs) {
  // A long path breaks after its dots.
  const parts = title.split(/(?<=\.)/).flatMap((part) => [part, html("wbr")]);
  return html("fieldset", {}, html("legend", {}, parts), inputs);
}

/** Ranges for the headlines, and for any other metric that the reader adds or the URL filters. */
function metricFilters() {
  const groups = html("div");
  /** @type {Set<Field>} */
  const shown = new Set();
  const add = (/** @type {Field} */ metric) => {
    if (!shown.has(metric)) groups.append(filterGroup(titleOf(metric), rangeBoxes(metric)));
    shown.add(metric);
  };
  headlines.forEach(add);
  synchronisers.push(() =>
    metrics.filter(({ name }) => choices.has(`min.${name}`) || choices.has(`max.${name}`)).forEach(add),
  );
  /** @type {[string, string][]} */
  const options = metrics.map(({ name }) => [name, name]);
  const chooser = dropDown("Filter by another metric", [["", "choose…"], ...options], "", (name) => {
    metrics.filter((metric) => metric.name === name).forEach(add);
  });
  return [groups, chooser];
}

/** The panel of filters, and the function that refreshes it. */
export function createFilters() {
  const axisFilters = varyingColumns.map((column) => {
    const inputs =
      column.cells.length <= MOST_CHIPS ? chips(column) : column.isNumeric ? rangeBoxes(column) : searchBox(column);
    return filterGroup(titleOf(column), inputs);
  });
  const status = html("span", { id: "in-view", role: "status" });
  const clearAll = () => update(Object.fromEntries(filterKeys().map((key) => [key, ""])));
  const clear = html("button", { type: "button", class: "plain", click: clearAll }, "Clear filters");
  const hasOwn = varyingColumns.some((column) => column.ownCode >= 0);
  const panel = html(
    "details",
    { open: matchMedia("(min-width: 900px)").matches },
    html("summary", {}, "Filters ", status),
    hasOwn && html("p", { class: "aside" }, `${OWN_MARK} is the scenario's own value.`),
    axisFilters,
    metricFilters(),
    clear,
  );
  const refresh = (/** @type {number[]} */ rows) => {
    for (const synchronise of synchronisers) synchronise();
    const all = count(report.rows, "point");
    status.textContent = filterKeys().length > 0 ? `${rows.length.toLocaleString("en")} of ${all}` : `all ${all}`;
    clear.disabled = filterKeys().length === 0;
  };
  return { panel, refresh };
}

/** The filters that are set, in words, for a printed page. */
export function filtersInWords() {
  /** @type {Record<string, string>} */
  const verbs = { is: "is", has: "contains", min: "is at least", max: "is at most" };
  const phrases = filterKeys().map((key) => {
    const kind = key.slice(0, key.indexOf("."));
    return `${key.slice(kind.length + 1)} ${verbs[kind]} ${choices.getAll(key).join(" or ")}`;
  });
  return phrases.length > 0 ? `Only points where ${phrases.join("; ")}.` : "";
}
