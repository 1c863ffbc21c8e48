// A table of shaded cells that show their numbers.

/** @import { Measure, Estimate } from "../format.js" */
/** @import { Shading } from "./colour.js" */
/** @import { Actions } from "./pointer.js" */
import { html } from "../dom.js";
import { formatValue, hasUsableMean, leftOutText, OWN_MARK } from "../format.js";
import { addArrowKeyNavigation } from "./pointer.js";

/**
 * @template T
 * @typedef {{ estimate: Estimate, item: T, mark?: "best" | "tied", isOwn?: boolean }} MatrixCell
 */

/**
 * @template T
 * @typedef {object} Matrix
 * @property {{ title: string, labels: string[] }} rows
 * @property {{ title: string, labels: string[] }} columns
 * @property {(row: number, column: number) => MatrixCell<T> | undefined} cell nothing where no point is in view
 */

/**
 * @template T
 * @param {Matrix<T>} matrix @param {Measure} measure @param {Shading} shades @param {Actions<T>} actions
 */
export function matrixTable({ rows, columns, cell }, measure, shades, actions) {
  const across = html("th", { colspan: columns.labels.length, class: "across" }, columns.title);
  const headings = columns.labels.map((label) => html("th", { scope: "col" }, label));
  const head = html(
    "thead",
    {},
    html("tr", {}, html("td"), across),
    html("tr", {}, html("th", { class: "down" }, rows.title), headings),
  );
  const body = rows.labels.map((label, row) => {
    const cells = columns.labels.map((_, column) => matrixCell(cell(row, column), measure, shades, actions));
    return html("tr", {}, html("th", { scope: "row" }, label), cells);
  });
  const table = html("table", { class: "matrix" }, head, html("tbody", {}, body));
  addArrowKeyNavigation(table);
  return html("div", { class: "scroll" }, table);
}

/**
 * @template T
 * @param {MatrixCell<T> | undefined} cell @param {Measure} measure @param {Shading} shades @param {Actions<T>} actions
 */
function matrixCell(cell, measure, shades, { describe, pick }) {
  if (!cell) return html("td");
  const { estimate, item, mark, isOwn } = cell;
  const leftOut = leftOutText(measure, estimate);
  const hasValue = hasUsableMean(estimate);
  const button = html(
    "button",
    { type: "button", title: describe(item), click: () => pick?.(item) },
    isOwn && `${OWN_MARK} `,
    hasValue && formatValue(measure, estimate.value),
    leftOut && html("small", {}, leftOut),
  );
  const style = hasValue && `background: ${shades.colour(estimate.value)}`;
  return html("td", { class: hasValue ? mark : "absent", style }, button);
}
