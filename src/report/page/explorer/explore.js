// The section in which the reader chooses what to chart.

/** @import { Field } from "./data.js" */
/** @import { View } from "./view.js" */
import { dropDown, html } from "../dom.js";
import { relevantAxes } from "./analysis.js";
import { mainFigure } from "./charts.js";
import { Metric, metrics, report, varyingColumns } from "./data.js";
import { findingsCard } from "./findings.js";
import { gridFigure } from "./grids.js";
import { betterOf, update } from "./state.js";
import { isMap, relevantColumns } from "./view.js";

/** A column with more cells than this cannot be split into panels. */
const MOST_PANEL_CELLS = 200;

/** @param {Field[]} some @param {string} group @returns {[string, string, string][]} */
function fieldOptions(some, group) {
  return some.map(({ name, shortName }) => [name, shortName, group]);
}

/** A list of every metric. @param {string} label @param {Metric} chosen */
export function metricChooser(label, chosen) {
  const options = metrics.flatMap((metric) =>
    fieldOptions([metric], metric.data.isHeadline ? "Headlines" : "Other metrics"),
  );
  return dropDown(label, options, chosen.name, (metric) => update({ metric }));
}

/** @param {View} view */
function controls({ metric, x, colour, panels, scale }) {
  const everyField = [...fieldOptions(varyingColumns, "Axes"), ...fieldOptions(metrics, "Metrics")];
  const splitting = fieldOptions(
    varyingColumns.filter((column) => column.cells.length <= MOST_PANEL_CELLS),
    "",
  );
  const slots = { x: x?.name ?? "none", colour: colour?.name ?? "none", panels: panels?.name ?? "none" };
  // Putting a field where another stands swaps the two.
  const place = (/** @type {keyof typeof slots} */ slot) => (/** @type {string} */ name) => {
    const displaced = Object.entries(slots).filter(([, held]) => held === name && name !== "none");
    update({ ...Object.fromEntries(displaced.map(([other]) => [other, slots[slot]])), [slot]: name });
  };
  const direction = (/** @type {Metric} */ field, /** @type {string} */ label) =>
    dropDown(
      label,
      [
        ["High", "higher"],
        ["Low", "lower"],
      ],
      betterOf(field) ?? "High",
      (way) => update({ [`better.${field.name}`]: way }),
    );
  return html(
    "div",
    { class: "controls" },
    metricChooser("Show", metric),
    dropDown("Across", [["none", "points, ranked"], ...everyField], slots.x, place("x")),
    dropDown("Colour", [["none", "nothing"], ...everyField], slots.colour, place("colour")),
    dropDown("Panels", [["none", "nothing"], ...splitting], slots.panels, place("panels")),
    dropDown(
      "Scale",
      [
        ["", "automatic"],
        ["linear", "linear"],
        ["log", "log"],
      ],
      scale,
      (kind) => update({ scale: kind }),
    ),
    x instanceof Metric && [direction(metric, "Better y"), direction(x, "Better x")],
  );
}

/** @param {View} view @param {number} width */
export function exploreSection(view, width) {
  const { metric, x, colour, rows } = view;
  if (report.rows === 1) return [];
  const figures = [!isMap(x, colour) && mainFigure(view, width), gridFigure(view, width)];
  // Options against one other axis are quicker to read as numbers.
  const relevant = relevantColumns(metric, rows);
  if (relevant.length === 2 && relevant.some((column) => !column.isNumeric)) figures.reverse();
  const hasChart = x !== null || relevantAxes(metric).length > 0;
  const card = metric.data.isHeadline ? undefined : findingsCard(metric, rows, true);
  return [controls(view), ...(hasChart ? figures.filter((figure) => typeof figure !== "boolean") : []), card];
}
