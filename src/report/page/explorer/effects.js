// Sentences on what the axes do to a metric.

/** @import { Child } from "../dom.js" */
/** @import { Reading } from "../format.js" */
/** @import { Breakdown } from "./analysis.js" */
/** @import { Column, Metric } from "./data.js" */
import { extent } from "../chart/scale.js";
import { groupBy, html } from "../dom.js";
import { count, gapText, isTypical, listOf, OFTEN_MISSING, show } from "../format.js";
import { axisNames, bestFirst, breakDown, causesMoveTogether, causesOf, leaders, optionsFirst } from "./analysis.js";
import { nameOfRow } from "./data.js";
import { betterOf } from "./state.js";
import { causeColumns, isMap } from "./view.js";

const MOST_EFFECTS = 4;
const MOST_WINNERS = 5;
/** The share of matches from which a yes/no metric counts as reliable. */
const RELIABLE = 0.9;
/** Among fewer points than this, which column of a sample a metric follows is mostly chance. */
const FEWEST_FOR_TREND = 20;

/**
 * A mean, which never stands without the matches that it leaves out.
 * @param {Metric} metric @param {Reading} reading
 */
export function meanWithGaps(metric, reading) {
  const gaps = gapText(metric, reading);
  if (!isTypical(reading)) return [html("b", { class: "lost" }, gaps || "no value")];
  return [html("b", {}, show(metric, reading.value)), gaps && html("span", { class: "lost" }, ` (${gaps})`)];
}

/** What the axes do, a sentence each. @param {Metric} metric @param {number[]} rows @returns {Child[][]} */
export function comparisons(metric, rows) {
  const causes = causeColumns(metric, rows);
  if (causesMoveTogether(metric)) return [runnersUp(metric, rows)];
  const isOnMap = (/** @type {Column} */ column) =>
    causes.some((other) => isMap(column, other) || isMap(other, column));
  const grid = causes.filter((column) => column.isGrid && !isOnMap(column));
  const sampled = causes.filter((column) => !column.isGrid);
  const trend = sampled.length > 1 && rows.length >= FEWEST_FOR_TREND;
  const hasNames = grid.some((column) => !column.isNumeric);
  const [options, other] = causes.length === 2 && grid.length === 2 && hasNames ? optionsFirst(grid[0], grid[1]) : [];
  // With one named axis, its effect is the best and the worst over again.
  const effects = causes.length === 1 && hasNames ? [] : grid.slice(0, MOST_EFFECTS);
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
    ...meanWithGaps(metric, metric.reading(row)),
    ` at ${nameOfRow(row, causesOf(metric))}`,
  ]);
  return parts.length > 0 ? [...parts, "."] : [];
}

/** @typedef {{ code: number, reading: Reading }} Level */

/**
 * What one axis does, with the others held to the same settings.
 * @param {Metric} metric @param {number[]} rows @param {Column} column
 */
function effect(metric, rows, column) {
  const breakdown = breakDown(metric, rows, [column], OFTEN_MISSING);
  const { groups, settingsHeld } = breakdown;
  const complete = groups.filter(({ reading }) => !Number.isNaN(reading.value) && reading.missing <= OFTEN_MISSING);
  if (settingsHeld === 0 || complete.length < 2) return [];
  const levels = complete.map(({ rows, reading }) => ({ code: column.codes[rows[0]], reading }));
  levels.sort((a, b) => a.code - b.code);
  const name = html("span", { class: "name" }, axisNames([column.axis])[0]);
  const basis = basisOf(metric, breakdown, groups.length - complete.length);
  return [name, ": ", ...course(metric, column, levels), basis && html("small", {}, ` (${basis})`)];
}

/**
 * How a metric runs over some levels: for names, from the lowest mean to the highest; for numbers, from the first level
 * to the last, by way of any peak or trough.
 * @param {Metric} metric @param {Column} column @param {Level[]} levels in the column's order
 */
function course(metric, column, levels) {
  const byValue = levels.toSorted((a, b) => a.reading.value - b.reading.value);
  const [lowest, highest] = [byValue[0], byValue[byValue.length - 1]];
  const [first, last] = [levels[0], levels[levels.length - 1]];
  const at = (/** @type {Level} */ { code, reading }) => [
    ...meanWithGaps(metric, reading),
    ` ${column.isNumeric ? "at" : "with"} ${column.text(code)}`,
  ];
  if (show(metric, lowest.reading.value) === show(metric, highest.reading.value)) {
    return [column.isNumeric ? `no change from ${column.text(first.code)} to ${column.text(last.code)}` : "no change"];
  }
  if (!column.isNumeric) return ["from ", ...at(lowest), " to ", ...at(highest)];

  // A turn is named only if it stands clear of the intervals at both ends.
  const reached = [first, last].flatMap(({ reading }) => [reading.value, reading.low, reading.high]);
  const [least, greatest] = extent(reached);
  /** @type {Child[]} */
  let turn = [];
  if (highest.reading.value > greatest) turn = [" up to ", ...at(highest), ", then"];
  else if (lowest.reading.value < least) turn = [" down to ", ...at(lowest), ", then"];
  return ["from ", ...at(first), ...turn, " to ", ...at(last)];
}

/**
 * What a sentence averages over, and how many levels it passes over.
 * @param {Metric} metric @param {Breakdown} breakdown @param {number} skipped
 */
function basisOf(metric, { averaged, settings, settingsHeld }, skipped) {
  const others = listOf(axisNames(averaged), 3);
  const over =
    settingsHeld < settings
      ? `for the same ${settingsHeld} of ${settings} settings of ${others}`
      : `mean over ${others}`;
  const without = `without ${count(skipped, "level")} ${metric.absent === "lost" ? "with lost matches" : "with gaps"}`;
  return [averaged.length > 0 && over, skipped > 0 && without].filter(Boolean).join(", ");
}

/**
 * For a share, the least level of a numeric axis from which each option stays reliable.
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
  return [html("span", { class: "name" }, numeric.shortName), ` needed for ${show(metric, RELIABLE)}: `, ...parts];
}

/**
 * The best option at each level of another axis.
 * @param {Metric} metric @param {number[]} rows @param {Column} options @param {Column} other
 */
function winners(metric, rows, options, other) {
  // The highest time would be that of a lost fight.
  if (metric.data.isTime && !betterOf(metric)) return [];
  const byLevel = [...groupBy(rows, (row) => other.codes[row])].sort(([a], [b]) => a - b);
  const contests = byLevel.map(([code, entrants]) => {
    const { best, tied } = leaders(metric, entrants);
    const top = [...best, ...tied].filter((row) => isTypical(metric.reading(row))).sort((a, b) => a - b);
    const names = top.map((row) => options.text(options.codes[row]));
    const isDecisive = top.length <= entrants.length / 2;
    return { code, isDecisive, names: listOf(names, 3) + (top.length > 1 ? " (tied)" : "") };
  });
  const wins = [...groupBy(contests, (contest) => contest.names)].filter(([names]) => names);
  if (!contests.some((contest) => contest.isDecisive) || wins.length === 0 || wins.length > MOST_WINNERS) return [];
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
  ];
}
