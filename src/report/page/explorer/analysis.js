// The arithmetic that must follow the filters. Each point's own statistics come from Rust.

/** @import { Estimate } from "../format.js" */
/** @import { Axis, Column, Metric } from "./data.js" */
import { extent } from "../chart/scale.js";
import { groupBy } from "../dom.js";
import { MOSTLY_MISSING, OFTEN_MISSING } from "../format.js";
import { allRows, axes, extraRows, failedCounts, matchCounts, namingColumns, pointNumbers } from "./data.js";
import { betterOf } from "./state.js";

/** A number that two rows share exactly when they have the same levels on some axes. @param {Axis[]} among */
function levelsKey(among) {
  return (/** @type {number} */ row) => {
    let key = 0;
    for (const axis of among) key += axis.levels[row] * axis.stride;
    return key;
  };
}

/** How many combinations of levels the rows have on some axes. @param {Axis[]} among */
function countSettings(among) {
  return new Set(allRows.map(levelsKey(among))).size;
}

/**
 * Whether rows with the same levels on some axes always have the same result.
 * @param {Metric} metric @param {Axis[]} among
 */
function isDecidedBy({ values, missing }, among) {
  const keyOf = levelsKey(among);
  /** @type {Map<number, number>} */
  const firsts = new Map();
  return allRows.every((row) => {
    const first = firsts.get(keyOf(row)) ?? row;
    firsts.set(keyOf(row), first);
    return [values, missing, failedCounts].every((column) => Object.is(column[first], column[row]));
  });
}

/** Memoises a function of a metric. @template T @param {(metric: Metric) => T} compute */
function oncePerMetric(compute) {
  /** @type {Map<Metric, T>} */
  const known = new Map();
  return (/** @type {Metric} */ metric) => {
    const result = known.get(metric) ?? compute(metric);
    known.set(metric, result);
    return result;
  };
}

/**
 * The axes that may change a metric. An axis is irrelevant if points that differ on it alone always have the same
 * result. Comparing averages would not do: where points are left out, averages differ along an axis that does nothing.
 */
export const relevantAxes = oncePerMetric((metric) => {
  let relevant = varyingAxes(allRows, axes);
  for (const axis of relevant) {
    const others = relevant.filter((other) => other !== axis);
    if (isDecidedBy(metric, others) && countSettings(others) < countSettings(relevant)) relevant = others;
  }
  return relevant;
});

/** Whether one of a metric's relevant axes never changes alone, as in mixes of equal cost. */
export const axesMoveTogether = oncePerMetric((metric) => {
  const relevant = relevantAxes(metric);
  const all = countSettings(relevant);
  return (
    relevant.length > 1 && relevant.some((axis) => countSettings(relevant.filter((other) => other !== axis)) === all)
  );
});

/**
 * The first of each set of rows that have the same levels on some axes.
 * @param {number[]} rows @param {Axis[]} among
 */
export function distinctRows(rows, among) {
  if (among.length === axes.length) return rows;
  return [...groupBy(rows, levelsKey(among)).values()].map((same) => same[0]);
}

/** The axes on which some rows differ. @param {number[]} rows @param {Axis[]} among */
export function varyingAxes(rows, among) {
  return among.filter(({ levels }) => rows.some((row) => levels[row] !== levels[rows[0]]));
}

/**
 * Orders rows from the lowest mean up, as `rank` does in Rust: a time that often never comes is after all that do,
 * so a lost fight cannot look quick.
 * @param {Metric} metric
 */
export function byMean({ values, missing, data }) {
  const neverShare = (/** @type {number} */ row) => (data.isTime && missing[row] > OFTEN_MISSING ? missing[row] : 0);
  return (/** @type {number} */ a, /** @type {number} */ b) =>
    neverShare(a) - neverShare(b) || values[a] - values[b] || 0;
}

/** Whether a row can be ranked. A time that never comes ranks as the longest. @param {Metric} metric @param {number} row */
function isRanked(metric, row) {
  return matchCounts[row] > 0 && (metric.data.isTime || !Number.isNaN(metric.values[row]));
}

/**
 * Rows from the best to the worst, or from the highest if neither way is better.
 * @param {Metric} metric @param {number[]} rows
 */
export function bestFirst(metric, rows) {
  const [order, sign] = [byMean(metric), betterOf(metric) === "Low" ? 1 : -1];
  return rows.filter((row) => isRanked(metric, row)).sort((a, b) => sign * order(a, b));
}

/**
 * The rows that share the best mean, and the others that Rust found to be within noise of it, seed by seed.
 * @param {Metric} metric @param {number[]} rows
 */
export function leaders(metric, rows) {
  const [ranked, order] = [bestFirst(metric, rows), byMean(metric)];
  const best = ranked.filter((row) => order(row, ranked[0]) === 0);
  const bestPoints = new Set(best.map((row) => pointNumbers[row]));
  const tiedPoints = new Set(metric.data.ties.filter(([leader]) => bestPoints.has(leader)).flat());
  return { best, tied: ranked.slice(best.length).filter((row) => tiedPoints.has(pointNumbers[row])) };
}

/**
 * Orders two axes so that the first is the options, whose levels compete with each other, such as weapons. As in
 * Rust's matrices, an axis of names is preferred to one of numbers, and then the later axis to the earlier.
 * @param {Column} first @param {Column} second
 */
export function optionsFirst(first, second) {
  const rank = (/** @type {Column} */ column) => axes.indexOf(column.axis) + (column.isNumeric ? 0 : axes.length);
  return rank(first) > rank(second) ? [first, second] : [second, first];
}

/**
 * The mean of some points' means. They played the same seeds, so their errors do not cancel; the mean of their
 * intervals is right if they move together, and too wide otherwise.
 * @param {Metric} metric @param {number[]} rows @returns {Estimate}
 */
function average(metric, rows) {
  const sum = (/** @type {Float64Array} */ values) => rows.reduce((total, row) => total + values[row], 0);
  const mean = (/** @type {Float64Array} */ values) => sum(values) / rows.length;
  const [low, high] = [mean(metric.statistic("ci_low")), mean(metric.statistic("ci_high"))];
  return { value: mean(metric.values), low, high, missing: mean(metric.missing), failed: sum(failedCounts) };
}

/**
 * @typedef {{ rows: number[], estimate: Estimate }} Group
 * @typedef {object} Breakdown
 * @property {Group[]} groups one for each combination of the shown columns that is in view
 * @property {Axis[]} averaged the axes that change the metric and are not shown
 * @property {number} settings how many combinations of those are in view
 * @property {number} commonSettings how many of them every group is averaged over; 0 if the groups share none
 */

/**
 * A metric's mean for each combination of some columns, with every mean over the same settings of the other axes.
 *
 * A setting counts only if it has a value in every group. Otherwise a weapon that starts to win at high health would
 * join the mean there, and make a trend that no weapon has. A group with no value at all stays in as a gap.
 * @param {Metric} metric @param {number[]} rows @param {Column[]} shown
 * @param {number} mostMissing the missing share above which a point has no value
 * @returns {Breakdown}
 */
export function breakDown(metric, rows, shown, mostMissing = MOSTLY_MISSING) {
  const shownAxes = shown.map((column) => column.axis);
  const onGrid = extraRows.size > 0 ? rows.filter((row) => !extraRows.has(row)) : rows;
  const averaged = varyingAxes(onGrid, relevantAxes(metric)).filter((axis) => !shownAxes.includes(axis));
  const distinct = distinctRows(onGrid, [...shownAxes, ...averaged]);
  const settingOf = levelsKey(averaged);
  const { values, missing } = metric;
  const hasValue = (/** @type {number} */ row) => !Number.isNaN(values[row]) && missing[row] <= mostMissing;

  const members = [...groupBy(distinct, levelsKey(shownAxes)).values()];
  const withValues = members.filter((group) => group.some(hasValue)).length;
  const bySetting = groupBy(distinct.filter(hasValue), settingOf);
  const held = new Set([...bySetting.keys()].filter((key) => bySetting.get(key)?.length === withValues));
  const groups = members.map((group) => {
    const kept = group.some(hasValue) ? group.filter((row) => held.has(settingOf(row))) : group;
    return { rows: kept, estimate: kept.length === 1 ? metric.estimate(kept[0]) : average(metric, kept) };
  });
  const settings = new Set(distinct.map(settingOf)).size;
  return { groups, averaged, settings, commonSettings: withValues === 0 ? settings : held.size };
}

/** The short names of some axes. @param {Axis[]} some */
export function axisNames(some) {
  return some.map((axis) => (axis.hasKey && axis.key.name !== "label" ? namingColumns(axis)[0].shortName : axis.name));
}

/**
 * The range of a metric's means over five bins of a column. Unlike a correlation, it detects a hump as well as a slope.
 * It is used only to order columns.
 * @param {Metric} metric @param {Column} column @param {number[]} rows
 */
function effectSize({ values }, column, rows) {
  const slices = column.isNumeric ? Math.min(5, column.cells.length) : column.cells.length;
  const [totals, counts] = [new Float64Array(slices), new Float64Array(slices)];
  for (const row of rows) {
    if (Number.isNaN(values[row])) continue;
    const slice = Math.floor((column.codes[row] * slices) / column.cells.length);
    totals[slice] += values[row];
    counts[slice] += 1;
  }
  const [low, high] = extent(totals.map((total, slice) => total / counts[slice]));
  return Math.max(0, high - low);
}

/**
 * Columns from the one that moves a metric most.
 * @param {Metric} metric @param {Column[]} some @param {number[]} rows
 */
export function strongestFirst(metric, some, rows) {
  const sizes = new Map(some.map((column) => [column, effectSize(metric, column, rows)]));
  return some.toSorted((a, b) => (sizes.get(b) ?? 0) - (sizes.get(a) ?? 0));
}

/**
 * The Pareto front: rows that no other row equals or beats on both metrics while beating on one.
 * Only rows that nearly always have both values compete.
 * @param {number[]} rows @param {Metric} first @param {Metric} second
 */
export function paretoFront(rows, first, second) {
  const [costA, costB] = [first, second].map((metric) => {
    const sign = betterOf(metric) === "Low" ? 1 : -1;
    return (/** @type {number} */ row) =>
      metric.missing[row] > OFTEN_MISSING ? Number.NaN : sign * metric.values[row];
  });
  const sorted = rows.filter((row) => !Number.isNaN(costA(row) + costB(row)));
  sorted.sort((a, b) => costA(a) - costA(b) || costB(a) - costB(b));
  /** @type {number[]} */
  const front = [];
  for (const row of sorted) {
    const last = front.at(-1);
    const isEqual = last !== undefined && costA(row) === costA(last) && costB(row) === costB(last);
    if (last === undefined || isEqual || costB(row) < costB(last)) front.push(row);
  }
  return new Set(front);
}
