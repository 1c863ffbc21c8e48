// The charts of the reader's view: lines, bars, a scatter plot or a ranking, according to what is on x.

/** @import { Actions } from "../chart/pointer.js" */
/** @import { Breakdown, Group } from "./analysis.js" */
/** @import { Field } from "./data.js" */
/** @import { View } from "./view.js" */
import { barChart } from "../chart/bars.js";
import { colourKey, legend, MOST_SERIES, orderedColour, rampKey, seriesColour } from "../chart/colour.js";
import { extent, fraction, levelDomain, nameDomain, valueDomain, wantsLog } from "../chart/scale.js";
import { xyChart } from "../chart/xy.js";
import { aside, groupBy, html } from "../dom.js";
import { count, isIncomplete, isTypical, listOf, OWN_MARK, readingText, titleOf } from "../format.js";
import { axisNames, bestFirst, bestTradeOffs, breakDown, causesOf, distinctRows } from "./analysis.js";
import { Column, isOwnRow, Metric, nameOfRow } from "./data.js";
import { openPoint } from "./point.js";
import { betterOf } from "./state.js";
import { MOST_PANELS } from "./view.js";

const MOST_BARS = 48;
const MOST_LINES = 12;
const NARROWEST_PANEL_PX = 260;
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

/** Describes a group by the axes that it has one level of, and opens it if it is one point. @param {Metric} metric @param {(Field | null)[]} shown @returns {Actions<Group>} */
export function groupActions(metric, shown) {
  const shownAxes = shown.flatMap((field) => (field instanceof Column ? [field.axis] : []));
  const others = shown.filter((field) => field instanceof Metric);
  const causes = [metric, ...others].flatMap(causesOf);
  return {
    describe: ({ rows, reading }) =>
      [
        rows.length === 1
          ? nameOfRow(rows[0], [...shownAxes, ...causes])
          : `${nameOfRow(rows[0], shownAxes)} (mean of ${count(rows.length, "point")})`,
        `${metric.name}: ${readingText(metric, reading)}`,
        ...others.map((other) => `${other.name}: ${readingText(other, other.reading(rows[0]))}`),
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
  if (!column) return [draw(groups, width)];
  const panels = [...groupBy(groups, ({ rows }) => column.codes[rows[0]])].sort(([a], [b]) => a - b);
  const shown = panels.slice(0, MOST_PANELS);
  const fitting = Math.max(1, Math.floor((width + PANEL_GAP_PX) / (narrowest + PANEL_GAP_PX)));
  const across = Math.ceil(shown.length / Math.ceil(shown.length / fitting));
  const panelWidth = Math.floor((width + PANEL_GAP_PX) / across) - PANEL_GAP_PX;
  const nodes = shown.map(([code, members]) => {
    const title = column.setting(code) + (code === column.own ? ` ${OWN_MARK}` : "");
    return html("div", { style: `width: ${panelWidth}px` }, html("h4", {}, title), draw(members, panelWidth));
  });
  const more =
    panels.length > MOST_PANELS &&
    aside(`These are the first ${MOST_PANELS} of ${panels.length} panels. Filter to see others.`);
  return [html("div", { class: "panels" }, nodes), more];
}

/** A colour for each row, with the legend's entries. @param {Field | null} field @param {number[]} rows */
function colouring(field, rows) {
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
  const [min, max] = extent(rows.map((row) => field.values[row]));
  const domain = { min, max, isLog: wantsLog(min, max, "auto") };
  const colourOf = (/** @type {number} */ row) =>
    Number.isNaN(field.values[row]) ? "var(--muted)" : orderedColour(fraction(domain, field.values[row]));
  return { colourOf, keys: [html("b", {}, field.shortName), rampKey(field, domain, orderedColour)] };
}

/** One scale for every panel. @param {View} view @param {Group[]} groups */
function readingDomain({ metric, scale }, groups) {
  const drawn = groups.map((group) => group.reading).filter(isTypical);
  const values = drawn.map((reading) => reading.value);
  return valueDomain(metric, values, drawn.length > 500 ? [] : drawn.flatMap(({ low, high }) => [low, high]), scale);
}

/** The legend's entries for the symbols that some groups need. @param {Metric} metric @param {Group[]} groups */
function symbolKeys(metric, groups) {
  const partly = groups.filter(({ reading }) => isTypical(reading) && isIncomplete(reading));
  const causes = [
    partly.some(({ reading }) => reading.missing > 0) && metric.absent,
    partly.some(({ reading }) => reading.failed > 0) && "failed",
  ];
  return [
    partly.length > 0 && `○ some matches: ${causes.filter(Boolean).join(" or ")}`,
    groups.some(({ reading }) => !isTypical(reading)) && `× most matches: ${metric.absent}`,
  ];
}

/** What a chart averages over, in words. @param {Breakdown} breakdown */
export function averagingNote({ averaged, settings, settingsHeld }) {
  if (averaged.length === 0) return "";
  const names = listOf(axisNames(averaged));
  if (settingsHeld === settings)
    return `Each value is the mean over the same ${count(settings, "setting")} of ${names}.`;
  return `Each value is the mean over the same ${settingsHeld} of ${settings} settings of ${names}: those that are in view and have a value throughout.`;
}

/** @param {View} view @param {number} width @param {Group[]} groups */
function plotFrame(view, width, groups) {
  const hasGaps = groups.some(({ reading }) => !isTypical(reading));
  const strip = hasGaps ? view.metric.absent.replace("no value", "none") : undefined;
  const height = (view.panels ? 230 : Math.min(360, Math.max(260, width * 0.4))) + (hasGaps ? 22 : 0);
  return { height: Math.round(height), y: readingDomain(view, groups), yTitle: titleOf(view.metric), strip };
}

/** @param {Column} column @param {number[]} rows */
function columnDomain(column, rows) {
  const codes = column.codesIn(rows);
  if (!column.isNumeric) return nameDomain(codes.map((code) => column.label(code)));
  if (codes.length === 1) return valueDomain(column, [Number(column.cells[codes[0]])]);
  return levelDomain(codes.map((code) => ({ value: Number(column.cells[code]), label: column.label(code) })));
}

/** @param {View} view @param {Column} x @param {Breakdown} breakdown @param {number} width */
function lineFigure(view, x, breakdown, width) {
  const { metric, colour, panels } = view;
  const { groups } = breakdown;
  const rows = groups.map((group) => group.rows[0]);
  const { colourOf, keys } = colouring(colour, rows);
  const frame = { ...plotFrame(view, width, groups), x: columnDomain(x, rows), xTitle: titleOf(x, x.shortName) };
  const shown = [x, colour, panels];
  const shownAxes = shown.flatMap((field) => (field instanceof Column ? [field.axis] : []));
  const isOwn = (/** @type {Group} */ group) => breakdown.averaged.length === 0 && isOwnRow(group.rows[0], shownAxes);
  const charts = inPanels(groups, panels, width, (members, panelWidth) => {
    const lines = [...groupBy(members, ({ rows }) => colour?.values[rows[0]]).values()].map((line) =>
      line
        .map((item) => ({
          x: x.values[item.rows[0]],
          reading: item.reading,
          colour: colourOf(item.rows[0]),
          item,
          isOwn: isOwn(item),
        }))
        .sort((a, b) => a.x - b.x),
    );
    return xyChart(
      { ...frame, width: Math.min(panelWidth, WIDEST_CHART_PX) },
      lines,
      "lines",
      groupActions(metric, shown),
    );
  });
  return figure(
    figureTitle(metric, shown),
    [legend([...keys, ...symbolKeys(metric, groups)]), ...charts],
    [averagingNote(breakdown)],
  );
}

/**
 * @param {View} view @param {string} title @param {Group[]} groups in the order to draw
 * @param {(row: number) => string} labelOf @param {string} note @param {number} width
 */
function barFigure(view, title, groups, labelOf, note, width) {
  const { metric, x, colour, panels } = view;
  const { colourOf, keys } = colouring(
    colour,
    groups.map((group) => group.rows[0]),
  );
  const domain = readingDomain(view, groups);
  let isCut = false;
  const draw = (/** @type {Group[]} */ members, /** @type {number} */ panelWidth) => {
    isCut ||= members.length > MOST_BARS;
    const shown =
      members.length > MOST_BARS ? [...members.slice(0, MOST_BARS / 2), ...members.slice(-MOST_BARS / 2)] : members;
    const bars = shown.map((item) => ({
      label: labelOf(item.rows[0]),
      reading: item.reading,
      colour: colourOf(item.rows[0]),
      item,
    }));
    const frame = {
      width: Math.min(panelWidth, WIDEST_CHART_PX),
      measure: metric,
      domain,
      reference: metric.isShare ? 0.5 : undefined,
    };
    return barChart(frame, bars, groupActions(metric, [x, colour, panels]));
  };
  const charts = inPanels(groups, panels, width, draw, 320);
  return figure(
    title,
    [legend(keys), ...charts],
    [isCut && `Only the first and last ${MOST_BARS / 2} are drawn.`, note],
  );
}

/** Each row as a group of its own. @param {Metric} metric @param {number[]} rows @returns {Group[]} */
function singles(metric, rows) {
  return rows.map((row) => ({ rows: [row], reading: metric.reading(row) }));
}

/** The axes that tell the dots or bars of a view apart. @param {View} view */
function distinguishingAxes({ metric, x, colour, panels }) {
  const all = [metric, x, colour, panels].flatMap((field) =>
    field instanceof Metric ? causesOf(field) : field ? [field.axis] : [],
  );
  return [...new Set(all)];
}

/** @param {View} view @param {number} width */
function rankingFigure(view, width) {
  const among = distinguishingAxes(view);
  const groups = singles(view.metric, bestFirst(view.metric, distinctRows(view.rows, among)));
  const labelOf = (/** @type {number} */ row) => nameOfRow(row, among) + (isOwnRow(row, among) ? ` ${OWN_MARK}` : "");
  const title = `${view.metric.name}, ${betterOf(view.metric) ? "best" : "highest"} first`;
  return barFigure(view, title, groups, labelOf, "", width);
}

/** @param {View} view @param {Field} x @param {number} width @param {string} note */
function scatterFigure(view, x, width, note) {
  const { metric, colour, panels } = view;
  const among = distinguishingAxes(view);
  const all = distinctRows(view.rows, among);
  const rows = x instanceof Metric ? all.filter((row) => isTypical(x.reading(row))) : all;
  const groups = singles(metric, rows);
  const { colourOf, keys } = colouring(colour, rows);
  const domain =
    x instanceof Column && (x.isGrid || !x.isNumeric)
      ? columnDomain(x, all)
      : valueDomain(
          x,
          rows.map((row) => x.values[row]),
          [],
          view.scale,
        );
  const places = new Map(x instanceof Column && !x.isNumeric ? x.codesIn(all).map((code, place) => [code, place]) : []);
  // The dots of one name fan out, or they would hide one another.
  const xOf = (/** @type {number} */ row) =>
    x.isNumeric ? x.values[row] : (places.get(x.values[row]) ?? 0) + (((row * 0.618034) % 1) - 0.5) * 0.5;
  const frame = { ...plotFrame(view, width, groups), x: domain, xTitle: titleOf(x, x.shortName) };
  const isTradeOff = x instanceof Metric && x !== metric;
  const charts = inPanels(groups, panels, width, (members, panelWidth) => {
    const front = isTradeOff
      ? bestTradeOffs(
          members.map((group) => group.rows[0]),
          x,
          metric,
        )
      : new Set();
    const dots = members.map((item) => {
      const [row] = item.rows;
      return {
        x: xOf(row),
        reading: item.reading,
        colour: colourOf(row),
        item,
        isOwn: isOwnRow(row, among),
        isBest: front.has(row),
      };
    });
    return xyChart(
      { ...frame, width: Math.min(panelWidth, WIDEST_CHART_PX) },
      [dots],
      "dots",
      groupActions(metric, [x, colour, panels]),
    );
  });
  const aim = (/** @type {Metric} */ field) => `${betterOf(field) === "Low" ? "lower" : "higher"} ${field.name}`;
  const frontKey = isTradeOff && `◎ best trade-offs, for ${aim(metric)} and ${aim(x)}`;
  const hidden =
    rows.length < all.length &&
    `Left out: ${count(all.length - rows.length, "point")} where most matches have no ${x.name}.`;
  const content = [legend([...keys, ...symbolKeys(metric, groups), frontKey]), ...charts];
  return figure(figureTitle(metric, [x, colour, panels]), content, [note, "Each dot is one point.", hidden]);
}

/**
 * The chart that suits the view, or false if it would have too many lines or bars to read. The matrix has those.
 * @param {View} view @param {number} width
 */
export function mainFigure(view, width) {
  const { metric, x, colour, panels, rows } = view;
  if (!x) return rankingFigure(view, width);
  const shown = [x, colour, panels].filter((field) => field !== null);
  const grid = shown.filter((field) => field instanceof Column).filter((column) => column.isGrid);
  if (grid.length < shown.length) return scatterFigure(view, x, width, "");
  const [across, second] = grid;
  const lines = colour ? second.codesIn(rows).length : 1;
  if (lines > (colour?.isNumeric ? MOST_LINES : MOST_SERIES)) return false;
  if (colour && !across.isNumeric && lines * across.codesIn(rows).length > MOST_BARS) return false;

  const breakdown = breakDown(metric, rows, grid);
  if (breakdown.settingsHeld === 0) {
    const reason = `No setting of ${listOf(axisNames(breakdown.averaged))} has a value throughout, so a mean would compare different points.`;
    return scatterFigure(view, x, width, reason);
  }
  if (across.isNumeric) return lineFigure(view, across, breakdown, width);
  const sign = betterOf(metric) === "Low" ? 1 : -1;
  const rank = (/** @type {Group} */ { reading }) => (isTypical(reading) ? sign * reading.value : Number.MAX_VALUE);
  const place = (/** @type {Group} */ { rows: [row] }) =>
    across.codes[row] * lines * 1e3 + (colour ? second.codes[row] : 0);
  const order = across.cells.length > MOST_BARS && !colour ? rank : place;
  const labelOf = (/** @type {number} */ row) =>
    [across, ...(colour ? [second] : [])].map((column) => column.label(column.codes[row])).join(", ");
  const groups = breakdown.groups.toSorted((a, b) => order(a) - order(b));
  return barFigure(view, figureTitle(metric, shown), groups, labelOf, averagingNote(breakdown), width);
}
