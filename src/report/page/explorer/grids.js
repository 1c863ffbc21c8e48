// A metric over two axes, as a matrix, a heat map or a map. Further axes give one each, never an average.

/** @import { Shading } from "../chart/colour.js" */
/** @import { Metric } from "./data.js" */
/** @import { View } from "./view.js" */
import { colourKey, legend, shading } from "../chart/colour.js";
import { heatChart } from "../chart/heat.js";
import { matrixTable } from "../chart/matrix.js";
import { nameDomain, valueDomain } from "../chart/scale.js";
import { groupBy, html } from "../dom.js";
import { hasUsableMean, isIncomplete, listOf, OWN_MARK, titleOf } from "../format.js";
import { axisNames, bestFirst, distinctRows, leaders, optionsFirst, relevantAxes, varyingAxes } from "./analysis.js";
import { axes, Column, extraRows, nameOfRow, ownRowTest, pointNumbers, report } from "./data.js";
import { figure, figureTitle, groupActions, groupOfOne } from "./figure.js";
import { betterOf } from "./state.js";
import { isMap, MOST_PANELS } from "./view.js";

/** A matrix with more columns or rows than these has colours and no numbers. */
const MOST_MATRIX_COLUMNS = 24;
const MOST_MATRIX_ROWS = 60;
/** No further matrix is drawn once there are this many cells, which are slow to lay out. */
const MOST_CELLS = 400;
const MATRIX_CELL_PX = 64;

/**
 * @typedef {object} GridSpec
 * @property {Metric} metric
 * @property {Column} across
 * @property {Column} down
 * @property {number[]} acrossCodes
 * @property {number[]} downCodes
 * @property {Shading} shades
 * @property {(row: number) => boolean} isOwn
 */

/**
 * The figure of a view that has an axis on x and another on colour, or else false.
 * @param {View} view @param {number} width
 */
export function gridFigure({ metric, x, colour, panels, scale, rows: inView }, width) {
  if (!(x instanceof Column && x.isAxisKey && colour instanceof Column && colour.isAxisKey)) return false;
  const onGrid = inView.filter((row) => !extraRows.has(row));
  const splitBy = [...new Set([...(panels ? [panels.axis] : []), ...relevantAxes(metric)])];
  const splitAxes = varyingAxes(onGrid, splitBy).filter((axis) => axis !== x.axis && axis !== colour.axis);
  const among = [x.axis, colour.axis, ...splitAxes];
  const parts = [
    ...groupBy(distinctRows(onGrid, among), (row) => splitAxes.map((axis) => axis.levels[row]).join()).values(),
  ];
  const shown = parts.slice(0, Math.min(MOST_PANELS, Math.ceil(MOST_CELLS / (parts[0]?.length ?? 1))));
  const rows = shown.flat();
  if (rows.length === 0) return false;

  const onMap = isMap(x, colour);
  const [acrossCodes, downCodes] = [x.codesIn(rows), colour.codesIn(rows)];
  const hasNumbers = !onMap && acrossCodes.length <= MOST_MATRIX_COLUMNS && downCodes.length <= MOST_MATRIX_ROWS;
  const estimates = rows.map((row) => metric.estimate(row));
  const shades = shading(
    metric,
    estimates.filter(hasUsableMean).map((estimate) => estimate.value),
    scale,
    hasNumbers,
  );
  const spec = {
    metric,
    across: x,
    down: colour,
    acrossCodes,
    downCodes,
    shades,
    isOwn: ownRowTest(among),
  };
  const partWidth = shown.length > 1 && width > 800 ? Math.floor(width / 2) - 8 : width;
  const matrix = hasNumbers ? matrixDrawer(spec, partWidth) : undefined;
  const draw = matrix?.draw ?? ((/** @type {number[]} */ part) => (onMap ? mapChart : heatMap)(spec, part, partWidth));

  const terrain = onMap ? (report.map?.backdrop?.terrain ?? []) : [];
  const keys = [
    shades.legend,
    ...(matrix?.keys ?? []),
    !hasNumbers && `◯ ${betterOf(metric) ? "best" : "highest"}`,
    rows.some(spec.isOwn) && `${OWN_MARK} the scenario's own values`,
    !hasNumbers && !estimates.every(hasUsableMean) && colourKey("var(--absent)", `most matches: ${metric.absent}`),
    !hasNumbers &&
      estimates.some((estimate) => hasUsableMean(estimate) && isIncomplete(estimate)) &&
      "╲ some matches left out",
    ...terrain.map((layer) => colourKey(layer.colour, layer.label)),
  ];
  const nodes = shown.map((part) =>
    html(
      "div",
      {},
      splitAxes.length > 0 && html("h4", {}, nameOfRow(part[0], splitAxes)),
      draw(part),
      !onMap && dominated(metric, part),
    ),
  );
  const notes = [
    onMap && (report.map?.note ?? ""),
    parts.length > shown.length && `These are the first ${shown.length} of ${parts.length}. Filter to see others.`,
  ];
  const title = onMap ? `${metric.name} at each place` : figureTitle(metric, [x, colour]);
  return figure(title, [legend(keys), html("div", { class: "panels" }, nodes)], notes);
}

/**
 * Names the options that another is at least as good as everywhere, if a whole matrix is in view.
 * @param {Metric} metric @param {number[]} rows
 */
function dominated(metric, rows) {
  const inView = new Set(rows.map((row) => pointNumbers[row]));
  const whole = metric.data.dominance.find(({ points }) => points.every((point) => inView.has(point)));
  if (!whole || betterOf(metric) !== metric.data.better) return false;
  const items = whole.groups.map(({ axis, otherAxis, options, by, isSure }) => {
    const [name, otherName] = axisNames([axes[axis], axes[otherAxis]]);
    const claim = `${name} ${by} is ${isSure ? "" : "probably "}at least as good as ${listOf(options, Infinity)}`;
    return html("li", {}, `${claim}, whatever the ${otherName}.`);
  });
  return html(
    "details",
    { class: "dominated", open: items.length <= 3 },
    html("summary", {}, "Dominated options"),
    html("ul", {}, items),
  );
}

/**
 * Lays out a matrix, and returns a function that draws it with the legend's entries. The options are its columns, so
 * that each row has a best, unless they are too many for the width.
 * @param {GridSpec} spec @param {number} width
 */
function matrixDrawer({ metric, across, down, acrossCodes, downCodes, shades, isOwn }, width) {
  const sides = [
    { column: across, codes: acrossCodes },
    { column: down, codes: downCodes },
  ];
  const [options, contests] = optionsFirst(across, down)[0] === across ? sides : sides.toReversed();
  const optionsGoDown =
    (options.codes.length + 1) * MATRIX_CELL_PX > width && options.codes.length > contests.codes.length;
  const [columns, rows] = optionsGoDown ? [contests, options] : [options, contests];
  const heading = (/** @type {typeof rows} */ { column, codes }) => ({
    title: column.shortName,
    labels: codes.map((code) => column.label(code)),
  });
  const marksBest = betterOf(metric) !== null;

  const draw = (/** @type {number[]} */ part) => {
    /** @type {Map<number, "best" | "tied">} */
    const marks = new Map();
    for (const contest of groupBy(marksBest ? part : [], (row) => contests.column.codes[row]).values()) {
      const { best, tied } = leaders(metric, contest);
      if (best.length === contest.length) continue;
      for (const row of best) marks.set(row, "best");
      for (const row of tied) marks.set(row, "tied");
    }
    const rowAt = new Map(part.map((row) => [`${rows.column.codes[row]} ${columns.column.codes[row]}`, row]));
    const cell = (/** @type {number} */ down, /** @type {number} */ across) => {
      const row = rowAt.get(`${rows.codes[down]} ${columns.codes[across]}`);
      if (row === undefined) return undefined;
      const item = groupOfOne(metric, row);
      return { estimate: item.estimate, item, mark: marks.get(row), isOwn: isOwn(row) };
    };
    return matrixTable(
      { rows: heading(rows), columns: heading(columns), cell },
      metric,
      shades,
      groupActions(metric, [across, down]),
    );
  };
  const key = (/** @type {string} */ mark, /** @type {string} */ meaning) =>
    html("span", {}, html("i", { class: mark }), meaning);
  const bestKey = key("best", `best of each ${optionsGoDown ? "column" : "row"}`);
  return { draw, keys: marksBest ? [bestKey, metric.data.ties.length > 0 && key("tied", "within noise of it")] : [] };
}

/** @param {GridSpec} spec @param {number[]} rows @param {(row: number) => number[]} placeOf */
function heatCells({ metric, isOwn }, rows, placeOf) {
  const [best] = bestFirst(metric, rows);
  return rows.map((row) => {
    const [[x, y], item] = [placeOf(row), groupOfOne(metric, row)];
    return { x, y, estimate: item.estimate, item, isOwn: isOwn(row), isBest: row === best };
  });
}

/** @param {GridSpec} spec @param {number[]} rows @param {number} width */
function heatMap(spec, rows, width) {
  const { metric, across, down, acrossCodes, downCodes, shades } = spec;
  const [xPlaces, yPlaces] = [acrossCodes, downCodes].map(
    (codes) => new Map(codes.map((code, place) => [code, place])),
  );
  const domain = (/** @type {Column} */ column, /** @type {number[]} */ codes) => {
    const whole = nameDomain(codes.map((code) => column.label(code)));
    const step = column.isNumeric ? Math.ceil(codes.length / 10) : Math.ceil(codes.length / 60);
    return { ...whole, ticks: whole.ticks.filter((_, place) => place % step === 0) };
  };
  const frame = {
    width,
    height: 420,
    x: domain(across, acrossCodes),
    y: domain(down, downCodes),
    xTitle: titleOf(across, across.shortName),
    yTitle: titleOf(down, down.shortName),
    cellSize: [1, 1],
  };
  const cells = heatCells(spec, rows, (row) => [
    xPlaces.get(across.codes[row]) ?? 0,
    yPlaces.get(down.codes[row]) ?? 0,
  ]);
  return heatChart(frame, cells, shades, groupActions(metric, [across, down]));
}

/** @param {GridSpec} spec @param {number[]} rows @param {number} width */
function mapChart(spec, rows, width) {
  const { metric, across, down, shades } = spec;
  const backdrop = report.map?.backdrop ?? undefined;
  const [horizontal, vertical] = [across, down].map((column, side) => {
    const codes = [spec.acrossCodes, spec.downCodes][side];
    const places = (codes.length > 1 ? codes.map((code) => column.cells[code]) : column.cells).map(Number);
    const step = places.slice(1).reduce((least, place, index) => Math.min(least, place - places[index]), Infinity);
    const min = backdrop?.view[side] ?? places[0] - step / 2;
    const max = backdrop?.view[side + 2] ?? places[places.length - 1] + step / 2;
    const ticks = valueDomain(column, [min, max], [], "linear").ticks.filter(
      ({ value }) => value >= min && value <= max,
    );
    return { step, domain: { min, max, isLog: false, ticks } };
  });
  const frame = {
    width,
    x: horizontal.domain,
    y: vertical.domain,
    xTitle: titleOf(across, across.shortName),
    yTitle: titleOf(down, down.shortName),
    cellSize: [horizontal.step, vertical.step],
    backdrop,
  };
  const cells = heatCells(spec, rows, (row) => [across.values[row], down.values[row]]);
  return heatChart(frame, cells, shades, groupActions(metric, [across, down]));
}
