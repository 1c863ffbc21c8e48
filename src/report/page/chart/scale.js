// The range that an axis of a chart covers, and its ticks.

/** @import { Measure } from "../format.js" */
import { brief, formatValue } from "../format.js";

/**
 * @typedef {object} Domain
 * @property {number} min
 * @property {number} max
 * @property {boolean} isLog
 * @property {{ value: number, label: string }[]} ticks
 * @property {number[]} [ordinal] the only values that it has, if they are spaced evenly and not to scale
 */
/** @typedef {"auto" | "linear" | "log"} ScaleKind */

/** Values whose greatest is this many times their least may get a log scale. */
const LOG_RATIO = 50;
/** An axis with more levels than this has round numbers as its ticks. */
const MOST_LEVEL_TICKS = 12;
/** Levels are spaced evenly if one gap between them would take more than this share of the axis. */
const WIDEST_GAP = 0.75;

/** The least and greatest finite values; [Infinity, -Infinity] if there are none. @param {Iterable<number>} values */
export function extent(values) {
  let [min, max] = [Infinity, -Infinity];
  for (const value of values) {
    if (!Number.isFinite(value)) continue;
    min = Math.min(min, value);
    max = Math.max(max, value);
  }
  return [min, max];
}

/**
 * Whether to put values on a log scale. With "auto", that needs values that span `LOG_RATIO`, and whose median is
 * nearer the middle of a log scale than of a linear one. So a few tiny values do not crowd all the rest at the top.
 * @param {number[]} values @param {ScaleKind} kind
 */
export function usesLogScale(values, kind) {
  const [min, max] = extent(values);
  if (!(min > 0 && max > min) || kind === "linear") return false;
  if (kind === "log") return true;
  if (max / min < LOG_RATIO) return false;
  const sorted = Float64Array.from(values.filter(Number.isFinite)).sort();
  const median = sorted[Math.floor((sorted.length - 1) / 2)];
  const offCentre = (/** @type {boolean} */ isLog) => Math.abs(fraction({ min, max, isLog }, median) - 0.5);
  return offCentre(true) <= offCentre(false);
}

/** How far along a domain a value is, from 0 to 1. @param {Omit<Domain, "ticks">} domain @param {number} value */
export function fraction({ min, max, isLog, ordinal }, value) {
  if (ordinal) return (ordinal.indexOf(value) + 0.5) / ordinal.length;
  if (max === min) return 0.5;
  return isLog ? Math.log(value / min) / Math.log(max / min) : (value - min) / (max - min);
}

/** About five multiples of 1, 2 or 5 times a power of ten. @param {number} min @param {number} max */
function linearTicks(min, max) {
  const rough = (max - min) / 5;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((digit) => digit * power >= rough * 0.8) ?? 10);
  const first = Math.ceil(min / step - 1e-9);
  const length = Math.floor(max / step + 1e-9) - first + 1;
  return Array.from({ length }, (_, index) => Number(((first + index) * step).toPrecision(12)));
}

/** @param {number} min @param {number} max */
function logTicks(min, max) {
  const digits = max / min > 2000 ? [1] : [1, 2, 5];
  const ticks = [];
  for (let power = Math.floor(Math.log10(min)); power <= Math.log10(max); power++) {
    ticks.push(...digits.map((digit) => Number(`${digit}e${power}`)));
  }
  const inside = ticks.filter((tick) => tick >= min && tick <= max);
  return inside.length >= 2 ? inside : linearTicks(min, max);
}

/**
 * A domain that holds some values and, on a linear scale, the ends of their intervals.
 * A share runs from 0 to 100%, and other measures start at 0 when that wastes little room.
 * @param {Measure} measure @param {number[]} values @param {number[]} ends @param {ScaleKind} kind
 * @returns {Domain}
 */
export function valueDomain(measure, values, ends = [], kind = "auto") {
  let [min, max] = extent(values);
  if (min > max) [min, max] = [0, 1];
  const isLog = usesLogScale(values, measure.isShare && kind === "auto" ? "linear" : kind);
  let ticks;
  if (isLog) {
    [min, max] = [min / 1.15, max * 1.15];
    ticks = logTicks(min, max);
  } else if (measure.isShare && min >= 0 && max <= 1) {
    [min, max, ticks] = [0, 1, [0, 0.25, 0.5, 0.75, 1]];
  } else {
    const isPositive = min >= 0;
    [min, max] = extent([min, max, ...extent(ends)]);
    if (isPositive && min < max * 0.4) min = 0;
    const margin = max - min > Math.abs(max) * 1e-9 ? (max - min) * 0.05 : Math.abs(max) * 0.1 || 1;
    [min, max] = [min === 0 ? 0 : min - margin, max + margin];
    ticks = linearTicks(min, max);
  }
  const areDistinct = new Set(ticks.map((tick) => formatValue(measure, tick))).size === ticks.length;
  const label = (/** @type {number} */ tick) => (areDistinct ? formatValue(measure, tick) : String(tick));
  return { min, max, isLog, ticks: ticks.map((value) => ({ value, label: label(value) })) };
}

/**
 * A domain for the rising levels of a numeric axis. Levels that grow by a factor, as 2, 4, 8, 16 do, get a
 * log scale. Evenly spaced ones do not, as it would hide diminishing returns. If one level is far from
 * the rest, such as 9999 for "never", all are spaced evenly.
 * @param {{ value: number, label: string }[]} levels @returns {Domain}
 */
export function levelDomain(levels) {
  const values = levels.map((level) => level.value);
  const [min, max] = extent(values);
  const unevenness = (/** @type {number[]} */ places) => {
    const [least, greatest] = extent(places.slice(1).map((place, index) => place - places[index]));
    return greatest / least;
  };
  const logUnevenness = unevenness(values.map(Math.log));
  const isGeometric = max / min >= 8 && logUnevenness < 1.15;
  const isLog = min > 0 && logUnevenness < unevenness(values) && (isGeometric || max / min >= LOG_RATIO);
  const hasOutlier = values.some((value, index) => value - values[index - 1] > (max - min) * WIDEST_GAP);
  if (!isLog && hasOutlier && levels.length > 3 && levels.length <= MOST_LEVEL_TICKS) {
    return { min, max, isLog, ticks: levels, ordinal: values };
  }
  const roundTicks = () => (isLog ? logTicks : linearTicks)(min, max).map((value) => ({ value, label: brief(value) }));
  const ticks = levels.length <= MOST_LEVEL_TICKS ? levels : roundTicks();
  const margin = isLog ? (max / min) ** 0.04 : (max - min) * 0.04;
  return { min: isLog ? min / margin : min - margin, max: isLog ? max * margin : max + margin, isLog, ticks };
}

/** A domain in which name N stands at N. @param {string[]} names @returns {Domain} */
export function nameDomain(names) {
  return { min: -0.5, max: names.length - 0.5, isLog: false, ticks: names.map((label, value) => ({ value, label })) };
}
