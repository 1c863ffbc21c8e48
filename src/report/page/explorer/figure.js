// What the figures of a sweep share: their frame, panels, colours and tooltips.

/** @import { Actions } from "../chart/pointer.js" */
/** @import { Group } from "./analysis.js" */
/** @import { Field } from "./data.js" */
import { colourKey, MOST_SERIES, orderedColour, rampKey, seriesColour } from "../chart/colour.js";
import { extent, fraction, usesLogScale } from "../chart/scale.js";
import { aside, groupBy, html } from "../dom.js";
import { count, estimateText, listOf, OWN_MARK } from "../format.js";
import { relevantAxes } from "./analysis.js";
import { Column, Metric, nameOfRow } from "./data.js";
import { openPoint } from "./point.js";
import { MOST_PANELS } from "./view.js";

const NARROWEST_PANEL_PX = 260;
export const MOST_LINES = 12;
export const WIDEST_CHART_PX = 860;
const PANEL_GAP_PX = 16;

/** @param {string} title @param {(Node | false)[]} content @param {(string | false)[]} notes */
export function figure(title, content, notes) {
  const note = notes.filter(Boolean).join(" ");
  return html("figure", {}, html("figcaption", {}, title), content, note && aside(note));
}

/** The width inside a figure that fills an element. @param {Element} parent */
export function figureWidth(parent) {
  const probe = parent.appendChild(html("figure", {}, html("div")));
  const width = probe.children[0].clientWidth;
  probe.remove();
  return width;
}

/** As in "ttk_s by hp and weapon". @param {Metric} metric @param {(Field | null)[]} shown */
export function figureTitle(metric, shown) {
  return `${metric.name} by ${listOf(shown.flatMap((field) => (field ? [field.shortName] : [])))}`;
}

/**
 * Describes a group by the axes that it has one level of, and opens it if it is one point.
 * @param {Metric} metric @param {(Field | null)[]} shown @returns {Actions<Group>}
 */
export function groupActions(metric, shown) {
  const shownAxes = shown.flatMap((field) => (field instanceof Column ? [field.axis] : []));
  const others = shown.filter((field) => field instanceof Metric);
  const relevant = [metric, ...others].flatMap(relevantAxes);
  return {
    describe: ({ rows, estimate }) =>
      [
        rows.length === 1
          ? nameOfRow(rows[0], [...shownAxes, ...relevant])
          : `${nameOfRow(rows[0], shownAxes)} (mean of ${count(rows.length, "point")})`,
        `${metric.name}: ${estimateText(metric, estimate)}`,
        ...others.map((other) => `${other.name}: ${estimateText(other, other.estimate(rows[0]))}`),
      ].join("\n"),
    pick: ({ rows }) => rows.length === 1 && openPoint(rows[0]),
  };
}

/**
 * Draws a chart for each level of `column`, side by side as far as they fit.
 * @param {Group[]} groups @param {Column | null} column @param {number} width
 * @param {(groups: Group[], width: number) => Element} draw
 */
export function inPanels(groups, column, width, draw, narrowest = NARROWEST_PANEL_PX) {
  if (!column) return [draw(groups, Math.min(width, WIDEST_CHART_PX))];
  const panels = [...groupBy(groups, ({ rows }) => column.codes[rows[0]])].sort(([a], [b]) => a - b);
  const shown = panels.slice(0, MOST_PANELS);
  const fitting = Math.max(1, Math.floor((width + PANEL_GAP_PX) / (narrowest + PANEL_GAP_PX)));
  const across = Math.ceil(shown.length / Math.ceil(shown.length / fitting));
  const panelWidth = Math.min(WIDEST_CHART_PX, Math.floor((width + PANEL_GAP_PX) / across) - PANEL_GAP_PX);
  const nodes = shown.map(([code, members]) => {
    const title = column.setting(code) + (code === column.ownCode ? ` ${OWN_MARK}` : "");
    return html("div", { style: `width: ${panelWidth}px` }, html("h4", {}, title), draw(members, panelWidth));
  });
  const more =
    panels.length > MOST_PANELS &&
    aside(`These are the first ${MOST_PANELS} of ${panels.length} panels. Filter to see others.`);
  return [html("div", { class: "panels" }, nodes), more];
}

/** A colour for each row, with the legend's entries. @param {Field | null} field @param {number[]} rows */
export function colouring(field, rows) {
  if (!field) return { colourOf: () => seriesColour(0), keys: [] };
  const codes = field instanceof Column ? field.codesIn(rows) : [];
  if (field instanceof Column && (!field.isNumeric || codes.length <= MOST_LINES)) {
    // A level keeps its colour under every filter, unless there are more levels than colours.
    const colourAt = (/** @type {number} */ code) => {
      const isStable = field.cells.length <= (field.isNumeric ? MOST_LINES : MOST_SERIES);
      const [place, places] = isStable ? [code, field.cells.length] : [codes.indexOf(code), codes.length];
      if (field.isNumeric) return orderedColour(place / Math.max(1, places - 1));
      return place < MOST_SERIES ? seriesColour(place) : "var(--muted)";
    };
    const colours = new Map(codes.map((code) => [code, colourAt(code)]));
    const named = field.isNumeric ? codes : codes.slice(0, MOST_SERIES);
    const keys = named.map((code) => colourKey(colourAt(code), field.label(code)));
    if (named.length < codes.length) keys.push(colourKey("var(--muted)", count(codes.length - named.length, "other")));
    return {
      colourOf: (/** @type {number} */ row) => colours.get(field.codes[row]) ?? "",
      keys: [html("b", {}, field.shortName), ...keys],
    };
  }
  const values = rows.map((row) => field.values[row]);
  const [min, max] = extent(values);
  const domain = { min, max, isLog: usesLogScale(values, "auto") };
  const colourOf = (/** @type {number} */ row) =>
    Number.isNaN(field.values[row]) ? "var(--muted)" : orderedColour(fraction(domain, field.values[row]));
  return { colourOf, keys: [html("b", {}, field.shortName), rampKey(field, domain, orderedColour)] };
}

/** A point as a group of its own. @param {Metric} metric @param {number} row @returns {Group} */
export function groupOfOne(metric, row) {
  return { rows: [row], estimate: metric.estimate(row) };
}
