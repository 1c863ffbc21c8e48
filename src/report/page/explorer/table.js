// The table of the points in view, and saving them as CSV.

/** @import { Field } from "./data.js" */
import { aside, html } from "../dom.js";
import { count, formatValue, leftOutText } from "../format.js";
import { byMean } from "./analysis.js";
import {
  axes,
  Column,
  columns,
  failedCounts,
  fields,
  matchCounts,
  metrics,
  namingColumns,
  pointNumbers,
  varyingColumns,
} from "./data.js";
import { pointLink } from "./point.js";
import { choices, update } from "./state.js";

const FIRST_ROWS = 25;
const MOST_SORT_KEYS = 4;
/** How many columns that name a point stay in view while the table scrolls. */
const MOST_PINNED = 6;

/** The reader's sort keys, from the first to the last. */
function sortKeys() {
  return choices.getAll("sort").flatMap((key) => {
    const field = fields.get(key.slice(1));
    return field ? [{ field, sign: key.startsWith("-") ? -1 : 1 }] : [];
  });
}

/** Empty cells go last in either direction. @param {number[]} rows */
function sortedRows(rows) {
  const orders = sortKeys().map(({ field, sign }) => {
    const { values } = field;
    const order =
      field instanceof Column
        ? (/** @type {number} */ a, /** @type {number} */ b) => values[a] - values[b]
        : byMean(field);
    return (/** @type {number} */ a, /** @type {number} */ b) =>
      Number(Number.isNaN(values[a])) - Number(Number.isNaN(values[b])) || sign * order(a, b);
  });
  return orders.length === 0
    ? rows
    : rows.toSorted((a, b) => orders.reduce((result, order) => result || order(a, b), 0));
}

/** A click sorts by a field, and the earlier sorts then break its ties. @param {Field} field */
function sortButton(field) {
  const keys = sortKeys();
  const rank = keys.findIndex((key) => key.field === field);
  const click = () => {
    const sign = rank === 0 && keys[0].sign > 0 ? "-" : "+";
    const earlier = choices.getAll("sort").filter((key) => key.slice(1) !== field.name);
    update({ sort: [sign + field.name, ...earlier].slice(0, MOST_SORT_KEYS) });
  };
  const arrow = rank < 0 ? "" : ` ${keys[rank].sign > 0 ? "↑" : "↓"}${keys.length > 1 ? rank + 1 : ""}`;
  return html(
    "button",
    { type: "button", id: `sort-${field.name}`, title: `Sort by ${field.name}`, click },
    field.shortName,
    arrow,
  );
}

/** @param {Field} field @param {number} row */
function tableCell(field, row) {
  if (field instanceof Column) return html("td", {}, field.label(field.codes[row]));
  const leftOut = leftOutText(field, { ...field.estimate(row), failed: 0 });
  return html(
    "td",
    {},
    !Number.isNaN(field.values[row]) && formatValue(field, field.values[row]),
    leftOut && html("small", { class: "lost" }, leftOut),
  );
}

/** @param {number[]} inView */
export function tableSection(inView) {
  const rows = sortedRows(inView);
  const shownRows = Number(choices.get("rows")) || FIRST_ROWS;
  const pinned = axes.flatMap(namingColumns).slice(0, MOST_PINNED);
  const others = [...varyingColumns.filter((column) => !pinned.includes(column)), ...metrics];
  const widths = pinned.map((column) =>
    column.cells.reduce((most, _, code) => Math.max(most, column.label(code).length), column.shortName.length + 3),
  );
  const pinnedCell = (/** @type {Node} */ first, /** @type {(column: Column) => Node | string} */ content) =>
    html(
      "div",
      { class: "pinned" },
      html("span", {}, first),
      pinned.map((column, index) =>
        html("span", { style: `--letters: ${Math.min(22, widths[index])}` }, content(column)),
      ),
    );

  const [first] = sortKeys();
  const headings = others.map((field) => {
    const direction = first?.field === field && (first.sign > 0 ? "ascending" : "descending");
    return html("th", { scope: "col", "aria-sort": direction }, sortButton(field), html("small", {}, field.unit));
  });
  const body = rows.slice(0, shownRows).map((row) => {
    const name = pinnedCell(pointLink(row, String(pointNumbers[row])), (column) => column.label(column.codes[row]));
    const failures = failedCounts[row] > 0 && html("small", { class: "lost" }, `${failedCounts[row]} failed`);
    return html(
      "tr",
      {},
      html("th", { scope: "row" }, name, failures),
      others.map((field) => tableCell(field, row)),
    );
  });
  const head = html("tr", {}, html("th", { scope: "col" }, pinnedCell(new Text("point"), sortButton)), headings);
  const table = html("table", { class: "points" }, html("thead", {}, head), html("tbody", {}, body));

  const showMore = () => update({ rows: String(shownRows * 4) });
  const left = rows.length - shownRows;
  return [
    html("h2", {}, "Points"),
    aside("Each metric's mean. Choose a heading to sort, or a point's number to see its matches."),
    html("div", { class: "scroll", id: "points-scroll", tabindex: 0 }, table),
    html(
      "p",
      { class: "actions" },
      left > 0 && html("span", { class: "aside" }, `The first ${shownRows} of ${count(rows.length, "point")}.`),
      left > 0 && html("button", { type: "button", class: "plain", id: "more-rows", click: showMore }, "Show more"),
      html(
        "button",
        { type: "button", class: "plain", id: "save-csv", click: () => saveCsv(rows) },
        `Save ${count(rows.length, "row")} as CSV`,
      ),
    ),
  ];
}

/** A cell of text as `cell::write_text` writes it in Rust, so that a spreadsheet never runs it. @param {string} text */
function csvText(text) {
  const isFormula = /^\s*[=+\-@]/.test(text) && !(text.startsWith("-") && Number.isFinite(Number(text)));
  const harmless = isFormula ? `'${text}` : text;
  return /[,;"]/.test(harmless) ? `"${harmless.replaceAll('"', '""')}"` : harmless;
}

/** Saves rows with the columns of summary.csv. @param {number[]} rows */
function saveCsv(rows) {
  /** @type {[string, Float64Array][]} */
  const numeric = [["matches", matchCounts]];
  for (const metric of metrics) numeric.push([metric.name, metric.values]);
  for (const metric of metrics)
    if (metric.data.statistics.missing_share !== undefined)
      numeric.push([`${metric.name}_missing_share`, metric.missing]);
  if (failedCounts.some(Boolean)) numeric.push(["failed_matches", failedCounts]);
  const header = ["point", ...columns.map((column) => column.name), ...numeric.map(([name]) => name)].map(csvText);
  const lines = rows.map((row) => [
    pointNumbers[row],
    ...columns.map((column) => csvText(column.cells[column.codes[row]])),
    ...numeric.map(([, values]) => (Number.isNaN(values[row]) ? "" : values[row])),
  ]);
  const url = URL.createObjectURL(
    new Blob([[header, ...lines].map((cells) => `${cells.join()}\n`).join("")], { type: "text/csv" }),
  );
  html("a", { href: url, download: "points.csv" }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}
