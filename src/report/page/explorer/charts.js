// The charts of the reader's view: lines, bars, a scatter plot or a ranking, according to what is on x.

/** @import { Breakdown, Group } from "./analysis.js" */
/** @import { Field } from "./data.js" */
/** @import { View } from "./view.js" */
import { barChart } from "../chart/bars.js";
import { legend, MOST_SERIES } from "../chart/colour.js";
import { levelDomain, nameDomain, valueDomain } from "../chart/scale.js";
import { xyChart } from "../chart/xy.js";
import { groupBy } from "../dom.js";
import { count, hasUsableMean, isIncomplete, listOf, OWN_MARK, titleOf } from "../format.js";
import { axisNames, bestFirst, breakDown, distinctRows, paretoFront, relevantAxes } from "./analysis.js";
import { Column, Metric, nameOfRow, ownRowTest } from "./data.js";
import { colouring, figure, figureTitle, groupActions, groupOfOne, inPanels, MOST_LINES } from "./figure.js";
import { betterOf } from "./state.js";

const MOST_BARS = 48;

/** One scale for every panel. @param {View} view @param {Group[]} groups */
function estimateDomain({ metric, scale }, groups) {
  const drawn = groups.map((group) => group.estimate).filter(hasUsableMean);
  const values = drawn.map((estimate) => estimate.value);
  return valueDomain(metric, values, drawn.length > 500 ? [] : drawn.flatMap(({ low, high }) => [low, high]), scale);
}

/** The legend's entries for the symbols that some groups need. @param {Metric} metric @param {Group[]} groups */
function symbolKeys(metric, groups) {
  const partly = groups.filter(({ estimate }) => hasUsableMean(estimate) && isIncomplete(estimate));
  const reasons = [
    partly.some(({ estimate }) => estimate.missing > 0) && metric.absent,
    partly.some(({ estimate }) => estimate.failed > 0) && "failed",
  ];
  return [
    partly.length > 0 && `○ some matches: ${reasons.filter(Boolean).join(" or ")}`,
    groups.some(({ estimate }) => !hasUsableMean(estimate)) && `× most matches: ${metric.absent}`,
  ];
}

/** What a chart averages over, in words. @param {Breakdown} breakdown */
function averagingNote({ averaged, settings, commonSettings }) {
  if (averaged.length === 0) return "";
  const held = commonSettings < settings ? `${commonSettings} of ` : "";
  const names = listOf(axisNames(averaged));
  const mean = `Each value is the mean over the same ${held}${count(settings, "setting")} of ${names}`;
  return held ? `${mean}: those that are in view and have a value throughout.` : `${mean}.`;
}

/** @param {View} view @param {number} width @param {Group[]} groups */
function plotFrame(view, width, groups) {
  const hasGaps = groups.some(({ estimate }) => !hasUsableMean(estimate));
  const strip = hasGaps ? view.metric.absent.replace("no value", "none") : undefined;
  const height = (view.panels ? 230 : Math.min(360, Math.max(260, width * 0.4))) + (hasGaps ? 22 : 0);
  return { height: Math.round(height), y: estimateDomain(view, groups), yTitle: titleOf(view.metric), strip };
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
  const isOwn = ownRowTest(breakdown.averaged.length === 0 ? shownAxes : []);
  const charts = inPanels(groups, panels, width, (members, panelWidth) => {
    const lines = [...groupBy(members, ({ rows }) => colour?.values[rows[0]]).values()].map((line) =>
      line
        .map((item) => ({
          x: x.values[item.rows[0]],
          estimate: item.estimate,
          colour: colourOf(item.rows[0]),
          item,
          isOwn: isOwn(item.rows[0]),
        }))
        .sort((a, b) => a.x - b.x),
    );
    return xyChart({ ...frame, width: panelWidth }, lines, "lines", groupActions(metric, shown));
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
  const domain = estimateDomain(view, groups);
  let isCut = false;
  const draw = (/** @type {Group[]} */ members, /** @type {number} */ panelWidth) => {
    isCut ||= members.length > MOST_BARS;
    const shown =
      members.length > MOST_BARS ? [...members.slice(0, MOST_BARS / 2), ...members.slice(-MOST_BARS / 2)] : members;
    const bars = shown.map((item) => ({
      label: labelOf(item.rows[0]),
      estimate: item.estimate,
      colour: colourOf(item.rows[0]),
      item,
    }));
    const frame = {
      width: panelWidth,
      measure: metric,
      domain,
      reference: metric.isShare ? 0.5 : undefined,
    };
    return barChart(frame, bars, groupActions(metric, [x, colour, panels]));
  };
  const charts = inPanels(groups, panels, width, draw, 320);
  const notes = [isCut ? `Only the first and last ${MOST_BARS / 2} are drawn.` : "", note];
  return figure(title, [legend(keys), ...charts], notes);
}

/** The axes that tell the dots or bars of a view apart. @param {View} view */
function distinguishingAxes({ metric, x, colour, panels }) {
  const all = [metric, x, colour, panels].flatMap((field) =>
    field instanceof Metric ? relevantAxes(field) : field ? [field.axis] : [],
  );
  return [...new Set(all)];
}

/** @param {View} view @param {number} width */
function rankingFigure(view, width) {
  const among = distinguishingAxes(view);
  const groups = bestFirst(view.metric, distinctRows(view.rows, among)).map((row) => groupOfOne(view.metric, row));
  const isOwn = ownRowTest(among);
  const labelOf = (/** @type {number} */ row) => nameOfRow(row, among) + (isOwn(row) ? ` ${OWN_MARK}` : "");
  const title = `${view.metric.name}, ${betterOf(view.metric) ? "best" : "highest"} first`;
  return barFigure(view, title, groups, labelOf, "", width);
}

/**
 * The horizontal axis of a scatter plot, and each row's place on it.
 * @param {Field} x @param {number[]} rows @param {View["scale"]} scale
 */
function scatterAxis(x, rows, scale) {
  const valueAt = (/** @type {number} */ row) => x.values[row];
  if (x instanceof Metric || (x.isNumeric && !x.isAxisKey)) {
    return { domain: valueDomain(x, rows.map(valueAt), [], scale), xOf: valueAt };
  }
  const places = new Map(x.codesIn(rows).map((code, place) => [code, place]));
  // The dots of one name are jittered sideways, by multiples of the golden ratio, so that they do not hide one another.
  const jittered = (/** @type {number} */ row) => (places.get(x.codes[row]) ?? 0) + ((row * 0.618034) % 1) / 2 - 0.25;
  return { domain: columnDomain(x, rows), xOf: x.isNumeric ? valueAt : jittered };
}

/** @param {View} view @param {Field} x @param {number} width @param {string} note */
function scatterFigure(view, x, width, note) {
  const { metric, colour, panels } = view;
  const among = distinguishingAxes(view);
  const all = distinctRows(view.rows, among);
  const rows = x instanceof Metric ? all.filter((row) => hasUsableMean(x.estimate(row))) : all;
  const groups = rows.map((row) => groupOfOne(metric, row));
  const isOwn = ownRowTest(among);
  const { colourOf, keys } = colouring(colour, rows);
  const { domain, xOf } = scatterAxis(x, rows, view.scale);
  const frame = { ...plotFrame(view, width, groups), x: domain, xTitle: titleOf(x, x.shortName) };
  const isTradeOff = x instanceof Metric && x !== metric;
  const charts = inPanels(groups, panels, width, (members, panelWidth) => {
    const inPanel = members.map((group) => group.rows[0]);
    const front = isTradeOff ? paretoFront(inPanel, x, metric) : new Set();
    const dots = members.map((item) => {
      const [row] = item.rows;
      return {
        x: xOf(row),
        estimate: item.estimate,
        colour: colourOf(row),
        item,
        isOwn: isOwn(row),
        isBest: front.has(row),
      };
    });
    return xyChart({ ...frame, width: panelWidth }, [dots], "dots", groupActions(metric, [x, colour, panels]));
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
  const grid = shown.filter((field) => field instanceof Column).filter((column) => column.isAxisKey);
  if (grid.length < shown.length) return scatterFigure(view, x, width, "");
  const [across, second] = grid;
  const lines = colour ? second.codesIn(rows).length : 1;
  if (lines > (colour?.isNumeric ? MOST_LINES : MOST_SERIES)) return false;
  if (colour && !across.isNumeric && lines * across.codesIn(rows).length > MOST_BARS) return false;

  const breakdown = breakDown(metric, rows, grid);
  if (breakdown.groups.length === 0) return scatterFigure(view, x, width, "");
  if (breakdown.commonSettings === 0) {
    const names = listOf(axisNames(breakdown.averaged));
    const reason = `No setting of ${names} has a value throughout, so a mean would compare different points.`;
    return scatterFigure(view, x, width, reason);
  }
  if (across.isNumeric) return lineFigure(view, across, breakdown, width);
  const named = colour ? [across, second] : [across];
  const labelOf = (/** @type {number} */ row) => named.map((column) => column.label(column.codes[row])).join(", ");
  const groups = inBarOrder(metric, named, breakdown.groups);
  return barFigure(view, figureTitle(metric, shown), groups, labelOf, averagingNote(breakdown), width);
}

/**
 * Groups in the order of their names; or, if there are too many to draw, from the best to the worst.
 * @param {Metric} metric @param {Column[]} named @param {Group[]} groups
 */
function inBarOrder(metric, named, groups) {
  if (named[0].codesIn(groups.map(({ rows }) => rows[0])).length > MOST_BARS) {
    const sign = betterOf(metric) === "Low" ? 1 : -1;
    const cost = (/** @type {Group} */ { estimate }) =>
      hasUsableMean(estimate) ? sign * estimate.value : Number.MAX_VALUE;
    return groups.toSorted((a, b) => cost(a) - cost(b));
  }
  return groups.toSorted((a, b) => named.reduce((order, { codes }) => order || codes[a.rows[0]] - codes[b.rows[0]], 0));
}
