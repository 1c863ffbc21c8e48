// Sentences on what the axes do to a metric.

/** @import { Child } from "../dom.js" */
/** @import { Estimate } from "../format.js" */
/** @import { Breakdown } from "./analysis.js" */
/** @import { Column, Metric } from "./data.js" */
import { extent } from "../chart/scale.js";
import { groupBy, html } from "../dom.js";
import { count, formatValue, hasUsableMean, leftOutText, listOf, OFTEN_MISSING } from "../format.js";
import { axesMoveTogether, axisNames, bestFirst, breakDown, leaders, optionsFirst, relevantAxes } from "./analysis.js";
import { nameOfRow } from "./data.js";
import { betterOf } from "./state.js";
import { isMap, relevantColumns } from "./view.js";

const MOST_EFFECTS = 4;
const MOST_WINNERS = 5;
const MOST_NEVER_BEST = 8;
/** The share of matches from which a yes/no metric counts as reliable. */
const RELIABLE = 0.9;
/** With fewer points than this, chance mostly decides which sampled parameter seems the strongest. */
const FEWEST_FOR_TREND = 20;

/**
 * A mean, followed by the matches that it leaves out, as in "12 (3% lost)".
 * @param {Metric} metric @param {Estimate} estimate
 */
export function meanWithLeftOut(metric, estimate) {
  const leftOut = leftOutText(metric, estimate);
  if (!hasUsableMean(estimate)) return [html("b", { class: "lost" }, leftOut || "no value")];
  return [
    html("b", {}, formatValue(metric, estimate.value)),
    leftOut && html("span", { class: "lost" }, ` (${leftOut})`),
  ];
}

/** What the axes do, a sentence each. @param {Metric} metric @param {number[]} rows @returns {Child[][]} */
export function comparisons(metric, rows) {
  const relevant = relevantColumns(metric, rows);
  if (axesMoveTogether(metric)) return [runnersUp(metric, rows)];
  const isOnMap = (/** @type {Column} */ column) =>
    relevant.some((other) => isMap(column, other) || isMap(other, column));
  const grid = relevant.filter((column) => column.isAxisKey && !isOnMap(column));
  const sampled = relevant.filter((column) => !column.isAxisKey);
  const trend = sampled.length > 1 && rows.length >= FEWEST_FOR_TREND;
  const hasNames = grid.some((column) => !column.isNumeric);
  const [options, other] = relevant.length === 2 && grid.length === 2 && hasNames ? optionsFirst(grid[0], grid[1]) : [];
  // If the only axis is of names, its effect would repeat the card's best and worst points.
  const effects = relevant.length === 1 && hasNames ? [] : grid.slice(0, MOST_EFFECTS);
  return [
    other ? (thresholds(metric, rows, options, other) ?? winners(metric, rows, options, other)) : [],
    ...effects.map((column) => effect(metric, rows, column)),
    trend ? ["Of the sampled parameters, it follows ", html("b", {}, sampled[0].shortName), " most closely."] : [],
  ];
}

/** The second and third best points. @param {Metric} metric @param {number[]} rows */
function runnersUp(metric, rows) {
  const next = bestFirst(metric, rows).slice(1, -1).slice(0, 2);
  const parts = next.flatMap((row, index) => [
    index === 0 ? "Next come " : " and ",
    ...meanWithLeftOut(metric, metric.estimate(row)),
    ` at ${nameOfRow(row, relevantAxes(metric))}`,
  ]);
  return parts.length > 0 ? [...parts, "."] : [];
}

/** @typedef {{ code: number, estimate: Estimate }} Level */

/**
 * What one axis does, with the others held to the same settings.
 * @param {Metric} metric @param {number[]} rows @param {Column} column
 */
function effect(metric, rows, column) {
  const breakdown = breakDown(metric, rows, [column], OFTEN_MISSING);
  const { groups, commonSettings } = breakdown;
  const complete = groups.filter(({ estimate }) => !Number.isNaN(estimate.value) && estimate.missing <= OFTEN_MISSING);
  if (commonSettings === 0 || complete.length < 2) return [];
  const levels = complete.map(({ rows, estimate }) => ({ code: column.codes[rows[0]], estimate }));
  levels.sort((a, b) => a.code - b.code);
  const name = html("span", { class: "name" }, axisNames([column.axis])[0]);
  const basis = basisOf(metric, breakdown, groups.length - complete.length);
  return [name, ": ", ...describeTrend(metric, column, levels), basis && html("small", {}, ` (${basis})`)];
}

/**
 * How a metric runs over some levels: for names, from the lowest mean to the highest; for numbers, from the first level
 * to the last, by way of any peak or trough.
 * @param {Metric} metric @param {Column} column @param {Level[]} levels in the column's order
 */
function describeTrend(metric, column, levels) {
  const byValue = levels.toSorted((a, b) => a.estimate.value - b.estimate.value);
  const [lowest, highest] = [byValue[0], byValue[byValue.length - 1]];
  const [first, last] = [levels[0], levels[levels.length - 1]];
  const at = (/** @type {Level} */ { code, estimate }) => [
    ...meanWithLeftOut(metric, estimate),
    ` ${column.isNumeric ? "at" : "with"} ${column.text(code)}`,
  ];
  if (formatValue(metric, lowest.estimate.value) === formatValue(metric, highest.estimate.value)) {
    return [column.isNumeric ? `no change from ${column.text(first.code)} to ${column.text(last.code)}` : "no change"];
  }
  if (!column.isNumeric) return ["from ", ...at(lowest), " to ", ...at(highest)];

  // A peak or trough is named only if it is outside the intervals at both ends.
  const reached = [first, last].flatMap(({ estimate }) => [estimate.value, estimate.low, estimate.high]);
  const [least, greatest] = extent(reached);
  /** @type {Child[]} */
  let turn = [];
  if (highest.estimate.value > greatest) turn = [" up to ", ...at(highest), ", then"];
  else if (lowest.estimate.value < least) turn = [" down to ", ...at(lowest), ", then"];

  // The trend ends at the first of any last levels that have the same mean.
  const end = levels[levels.findLastIndex(({ estimate }) => estimate.value !== last.estimate.value) + 1];
  const plateau = end !== last && `, and the same up to ${column.text(last.code)}`;
  return ["from ", ...at(first), ...turn, " to ", ...at(end), plateau];
}

/**
 * What a sentence averages over, and how many levels it skips.
 * @param {Metric} metric @param {Breakdown} breakdown @param {number} skipped
 */
function basisOf(metric, { averaged, settings, commonSettings }, skipped) {
  const others = listOf(axisNames(averaged), 3);
  const over =
    commonSettings < settings
      ? `for the same ${commonSettings} of ${settings} settings of ${others}`
      : `mean over ${others}`;
  const without = `without ${count(skipped, "level")} ${metric.absent === "lost" ? "with lost matches" : "with gaps"}`;
  return [averaged.length > 0 && over, skipped > 0 && without].filter(Boolean).join(", ");
}

/**
 * For a share, the least level of a numeric axis from which each option stays at `RELIABLE` or above, such as the
 * health that each weapon needs to win. It is undefined unless the share rises along the axis.
 * @param {Metric} metric @param {number[]} rows @param {Column} options @param {Column} numeric
 */
function thresholds(metric, rows, options, numeric) {
  if (!metric.isShare || betterOf(metric) === "Low" || !numeric.isNumeric) return undefined;
  const lines = [...groupBy(rows, (row) => options.codes[row]).values()];
  for (const line of lines) line.sort((a, b) => numeric.codes[a] - numeric.codes[b]);
  const rises = lines.every((line) => metric.values[line[line.length - 1]] >= metric.values[line[0]]);
  const needs = groupBy(lines, (line) => {
    const row = line[line.findLastIndex((row) => !(metric.values[row] >= RELIABLE)) + 1];
    return row === undefined ? Infinity : numeric.codes[row];
  });
  const areWhole = lines.every((line) => line.length === lines[0].length);
  if (!rises || !areWhole || needs.size < 2) return undefined;
  const parts = [...needs]
    .sort(([a], [b]) => a - b)
    .flatMap(([code, some], index) => [
      index > 0 && "; ",
      html("b", {}, code === Infinity ? "not reached" : numeric.text(code)),
      ` for ${listOf(some.map((line) => options.text(options.codes[line[0]])))}`,
    ]);
  return [
    html("span", { class: "name" }, numeric.shortName),
    ` needed for ${formatValue(metric, RELIABLE)}: `,
    ...parts,
  ];
}

/**
 * The best option at each level of another axis, and the options that are best at none.
 * @param {Metric} metric @param {number[]} rows @param {Column} options @param {Column} other
 */
function winners(metric, rows, options, other) {
  // The highest time would be that of a lost fight.
  if (metric.data.isTime && !betterOf(metric)) return [];
  const byLevel = [...groupBy(rows, (row) => other.codes[row])].sort(([a], [b]) => a - b);
  const contests = byLevel.map(([code, entrants]) => {
    const { best, tied } = leaders(metric, entrants);
    const top = [...best, ...tied].filter((row) => hasUsableMean(metric.estimate(row))).sort((a, b) => a - b);
    const names = top.map((row) => options.text(options.codes[row]));
    const isDecisive = top.length <= entrants.length / 2;
    return { code, top, isDecisive, names: listOf(names, 3) + (top.length > 1 ? " (tied)" : "") };
  });
  const wins = [...groupBy(contests, (contest) => contest.names)].filter(([names]) => names);
  if (!contests.some((contest) => contest.isDecisive) || wins.length === 0 || wins.length > MOST_WINNERS) return [];
  const winning = new Set(contests.flatMap(({ top }) => top.map((row) => options.codes[row])));
  const never = options.codesIn(rows).flatMap((code) => (winning.has(code) ? [] : [options.text(code)]));
  const parts = wins.flatMap(([names, won], index) => [
    index > 0 && "; ",
    html("b", {}, names),
    won.length === contests.length
      ? `, whatever the ${other.shortName}`
      : ` at ${other.shortName} ${listOf(won.map(({ code }) => other.text(code)))}`,
  ]);
  return [
    `${betterOf(metric) ? "Best" : "Highest"} `,
    html("span", { class: "name" }, options.shortName),
    ": ",
    ...parts,
    !options.isNumeric && winning.size > 1 && never.length > 0 && `; never ${listOf(never, MOST_NEVER_BEST)}`,
  ];
}
