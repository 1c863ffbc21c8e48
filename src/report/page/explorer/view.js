// Decides what goes on x, on colour and in panels, wherever the reader has not.

/** @import { Field } from "./data.js" */
/** @import { ScaleKind } from "../chart/scale.js" */
import { MOSTLY_MISSING } from "../format.js";
import { axesMoveTogether, relevantAxes, strongestFirst, varyingAxes } from "./analysis.js";
import { Column, headlines, Metric, metrics, report } from "./data.js";
import { choices, chosenField } from "./state.js";

/**
 * @typedef {object} View
 * @property {Metric} metric
 * @property {Field | null} x null ranks the points
 * @property {Field | null} colour
 * @property {Column | null} panels
 * @property {ScaleKind} scale
 * @property {number[]} rows
 */

export const MOST_PANELS = 12;

/** The headlines in the order in which to read them. A time that is often lost means little before the win rate. */
export const orderedHeadlines = headlines.toSorted((a, b) => Number(isOftenLost(a)) - Number(isOftenLost(b)));

/** @param {Metric} metric */
function isOftenLost(metric) {
  return metric.missing.filter((share) => share > MOSTLY_MISSING).length > report.rows / 4 && metric.absent === "lost";
}

/** The columns that change a metric among some rows, strongest first. @param {Metric} metric @param {number[]} rows */
export function relevantColumns(metric, rows) {
  const all = varyingAxes(rows, relevantAxes(metric)).flatMap((axis) => (axis.hasKey ? [axis.key] : axis.columns));
  const varying = all.filter((column) => column.cells.length > 1);
  return strongestFirst(metric, varying, rows);
}

/** Whether two fields are the x and y of one thing on a map. @param {Field | null} x @param {Field | null} y */
export function isMap(x, y) {
  return report.map !== null && x?.name === report.map.x && y?.name === report.map.y;
}

/** @param {Metric} metric @param {Column[]} free strongest first @returns {Column | null} */
function defaultX(metric, free) {
  const mapped = free.find((x) => free.some((y) => isMap(x, y)));
  if (mapped) return mapped;
  if (axesMoveTogether(metric)) return null;
  const sampled = free.find((column) => !column.isAxisKey && column.isNumeric);
  // The three strongest axes are drawn. Of those, the numeric one with most levels makes the best line.
  const numeric = free.slice(0, 3).filter((column) => column.isNumeric && column.cells.length > 2);
  return sampled ?? numeric.sort((a, b) => b.cells.length - a.cells.length)[0] ?? free[0] ?? null;
}

/** @param {number[]} rows @returns {View} */
export function currentView(rows) {
  const chosenMetric = chosenField("metric");
  const metric = chosenMetric instanceof Metric ? chosenMetric : (orderedHeadlines[0] ?? metrics[0]);
  const chosenPanels = chosenField("panels");
  let [x, colour] = [chosenField("x"), chosenField("colour")];
  let panels = chosenPanels instanceof Column || chosenPanels === null ? chosenPanels : undefined;

  const relevant = relevantColumns(metric, rows);
  const free = () => relevant.filter((column) => column !== x && column !== colour && column !== panels);
  if (x === undefined) x = defaultX(metric, free());
  if (colour === undefined) colour = free().find((y) => isMap(x ?? null, y));
  if (panels === undefined) {
    // Panels take an axis of names if there is one. They are used only if that leaves an axis for colour.
    const few = free().filter((column) => column.isAxisKey && column.codesIn(rows).length <= MOST_PANELS);
    const candidates = x && free().length > (colour === undefined ? 1 : 0) ? few.slice(0, 2).reverse() : [];
    panels = candidates.find((column) => !column.isNumeric) ?? candidates[0] ?? null;
  }
  if (colour === undefined) colour = (x && free()[0]) ?? null;

  const scale = choices.get("scale");
  return {
    metric,
    x,
    colour: colour === x ? null : colour,
    panels: panels === x || panels === colour ? null : panels,
    scale: scale === "log" || scale === "linear" ? scale : "auto",
    rows,
  };
}
