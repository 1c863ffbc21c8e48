// What the reader has chosen. All of it is kept in the URL's fragment, so a view can be bookmarked or sent.
//
//   metric, x, colour, panels   a field's name; "none" for nothing, and absent for the page's own choice
//   scale                       "linear" or "log"
//   is.FIELD                    a cell to keep, repeated for each
//   has.FIELD                   text that a cell must contain
//   min.FIELD, max.FIELD        the ends of a range to keep
//   better.METRIC               "Low" or "High"
//   sort                        a field's name after + or -, repeated from the first key to the last
//   rows                        how many rows the table shows
//   point                       the point that is open

/** @import { Field, Metric } from "./data.js" */
import { allRows, Column, fields } from "./data.js";

/** The choices now. Change them through `update`. */
export let choices = new URLSearchParams(location.hash.slice(1));
/** @type {(() => void)[]} */
const listeners = [];

addEventListener("hashchange", () => {
  choices = new URLSearchParams(location.hash.slice(1));
  for (const listener of listeners) listener();
});

/** @param {() => void} listener */
export function onUpdate(listener) {
  listeners.push(listener);
}

/**
 * Replaces some choices, and redraws. An empty text or list removes one.
 * @param {Record<string, string | string[]>} changes
 */
export function update(changes) {
  for (const [key, values] of Object.entries(changes)) {
    choices.delete(key);
    for (const value of typeof values === "string" ? [values].filter(Boolean) : values) choices.append(key, value);
  }
  for (const listener of listeners) listener();
  try {
    history.pushState(null, "", `#${choices}`);
  } catch {
    // A mail client's preview may forbid this. The view still works; only the URL does not follow it.
  }
}

/** The keys of the filters that are set. */
export function filterKeys() {
  return [...new Set(choices.keys())].filter((key) => /^(is|has|min|max)\./.test(key));
}

/** The test that one filter puts to a row. @param {string} key @returns {(row: number) => boolean} */
function filterTest(key) {
  const kind = key.slice(0, key.indexOf("."));
  const field = fields.get(key.slice(kind.length + 1));
  const text = choices.get(key) ?? "";
  if (field && (kind === "min" || kind === "max") && Number.isFinite(Number(text))) {
    const [{ values }, limit] = [field, Number(text)];
    return kind === "min" ? (row) => values[row] >= limit : (row) => values[row] <= limit;
  }
  if (!(field instanceof Column)) return () => true;
  const wanted = new Set(choices.getAll(key));
  const isKept = field.cells.map((cell) =>
    kind === "is" ? wanted.has(cell) : cell.toLowerCase().includes(text.toLowerCase()),
  );
  return (row) => isKept[field.codes[row]];
}

/** The rows that pass every filter. */
export function rowsInView() {
  return filterKeys().reduce((rows, key) => rows.filter(filterTest(key)), allRows);
}

/** Which way is good for a metric, if the reader or the scenario says. @param {Metric} metric */
export function betterOf(metric) {
  const chosen = choices.get(`better.${metric.name}`);
  return chosen === "Low" || chosen === "High" ? chosen : metric.data.better;
}

/**
 * The field that a choice names, null if it is "none", or undefined.
 * @param {string} key @returns {Field | null | undefined}
 */
export function chosenField(key) {
  const name = choices.get(key);
  return name === "none" ? null : fields.get(name ?? "");
}
