// A card that says in words what a metric does among the points in view.

/** @import { Child } from "../dom.js" */
/** @import { Reading } from "../format.js" */
/** @import { Breakdown } from "./analysis.js" */
/** @import { Column, Metric } from "./data.js" */
import { aside, groupBy, html } from "../dom.js";
import {
  brief,
  count,
  gapText,
  intervalText,
  isTypical,
  listOf,
  MOSTLY_MISSING,
  OFTEN_MISSING,
  OWN_MARK,
  show,
  titleOf,
} from "../format.js";
import {
  axisNames,
  bestFirst,
  breakDown,
  byMean,
  causesOf,
  distinctRows,
  leaders,
  moveTogether,
  optionsFirst,
  varyingAxes,
} from "./analysis.js";
import { axes, isOwnRow, nameOfRow, report } from "./data.js";
import { pointLink } from "./point.js";
import { betterOf, update } from "./state.js";
import { causeColumns, isMap } from "./view.js";

const MOST_EFFECTS = 4;
/** The share of matches from which a yes/no metric counts as reliable. */
const RELIABLE = 0.9;
/** Among fewer points than this, which column of a sample a metric follows is mostly chance. */
const FEWEST_FOR_TREND = 20;

/** @param {Metric} metric @param {number[]} inView @param {boolean} isCharted */
export function findingsCard(metric, inView, isCharted) {
  const rows = distinctRows(inView, causesOf(metric));
  const ranked = bestFirst(metric, rows);
  const chartIt = () => update({ metric: metric.name, x: "", colour: "", panels: "" });
  const button = {
    type: "button",
    id: `chart-${metric.name}`,
    "aria-pressed": isCharted ? "true" : "false",
    click: chartIt,
  };
  const heading = html("h3", {}, html("button", button, titleOf(metric)));
  const card = html(
    "article",
    { class: "card", "data-metric": metric.name },
    heading,
    aside(metric.data.meaning.replaceAll("`", "")),
  );
  if (rows.length === 1 || ranked.length === 0) {
    card.classList.toggle("steady", report.rows > 1 && causesOf(metric).length === 0);
    card.append(...soleValue(metric, rows[0]));
    return card;
  }
  const sentences = [...comparisons(metric, rows), lostPoints(metric, rows)].filter((sentence) => sentence.length > 0);
  const items = sentences.map((sentence) => html("li", {}, sentence));
  card.append(html("dl", {}, extremes(metric, ranked).flat()), html("ul", {}, items));
  return card;
}

/** A mean, which never stands without the matches that it leaves out. @param {Metric} metric @param {Reading} reading */
function meanWithGaps(metric, reading) {
  const gaps = gapText(metric, reading);
  if (!isTypical(reading)) return [html("b", { class: "lost" }, gaps || "no value")];
  return [html("b", {}, show(metric, reading.value)), gaps && html("span", { class: "lost" }, ` (${gaps})`)];
}

/** @param {Metric} metric @param {number} row */
function soleValue(metric, row) {
  const interval = intervalText(metric, metric.reading(row));
  const [low, high] = [metric.statistic("p05")[row], metric.statistic("p95")[row]];
  const text = html(
    "p",
    {},
    interval && `95% interval ${interval}. `,
    low < high && !metric.isShare && `Nine matches in ten fall between ${brief(low)} and ${brief(high)}. `,
    axes.length > 0 && causesOf(metric).length === 0 && "No axis changes it. ",
    report.rows > 1 && pointLink(row, "See its matches"),
  );
  return [html("p", { class: "big" }, meanWithGaps(metric, metric.reading(row))), text];
}

/** The best and worst points, and the scenario's own. @param {Metric} metric @param {number[]} ranked */
function extremes(metric, ranked) {
  const causes = causesOf(metric);
  const entry = (/** @type {string} */ term, /** @type {number} */ row, remark = "") => [
    html("dt", {}, term),
    html("dd", {}, meanWithGaps(metric, metric.reading(row)), " at ", pointLink(row, nameOfRow(row, causes)), remark),
  ];
  const order = byMean(metric);
  const equalTo = (/** @type {number} */ row) => ranked.filter((other) => other !== row && order(row, other) === 0);
  const [best, worst] = [ranked[0], ranked[ranked.length - 1]];
  const top = leaders(metric, ranked);
  const tiedWith = (/** @type {number} */ row, /** @type {number[]} */ rows) => {
    if (rows.length === 0) return "";
    const differing = varyingAxes([row, rows[0]], causes);
    return `, tied with ${rows.length === 1 ? nameOfRow(rows[0], differing) : count(rows.length, "other")}`;
  };
  const own = ranked.find((row) => isOwnRow(row, causes));
  const [bestTerm, worstTerm] = betterOf(metric) ? ["Best", "Worst"] : ["Highest", "Lowest"];
  return [
    entry(bestTerm, best, tiedWith(best, [...top.best.slice(1), ...top.tied])),
    entry(worstTerm, worst, tiedWith(worst, equalTo(worst))),
    own === undefined ? [] : entry(`${OWN_MARK} Now`, own),
  ];
}

/** What the axes do, a sentence each. @param {Metric} metric @param {number[]} rows @returns {Child[][]} */
function comparisons(metric, rows) {
  const causes = causeColumns(metric, rows);
  if (moveTogether(causesOf(metric))) return [runnersUp(metric, rows)];
  const grid = causes.filter(
    (column) => column.isGrid && !causes.some((other) => isMap(column, other) || isMap(other, column)),
  );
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

/** @param {Metric} metric @param {number[]} rows */
function runnersUp(metric, rows) {
  const next = bestFirst(metric, rows).slice(1, -1).slice(0, 2);
  const parts = next.flatMap((row, index) => [
    index === 0 ? "Next come " : " and ",
    ...meanWithGaps(metric, metric.reading(row)),
    ` at ${nameOfRow(row, causesOf(metric))}`,
  ]);
  return parts.length > 0 ? [...parts, "."] : [];
}

/** What one axis does, with the others held to the same settings. @param {Metric} metric @param {number[]} rows @param {Column} column */
function effect(metric, rows, column) {
  const breakdown = breakDown(metric, rows, [column], OFTEN_MISSING);
  const { groups, settingsHeld } = breakdown;
  const complete = groups.filter(({ reading }) => !Number.isNaN(reading.value) && reading.missing <= OFTEN_MISSING);
  if (settingsHeld === 0 || complete.length < 2) return [];
  const levels = complete.map((group) => ({ code: column.codes[group.rows[0]], ...group }));
  const byValue = levels.toSorted((a, b) => a.reading.value - b.reading.value);
  const [lowest, highest] = [byValue[0], byValue[byValue.length - 1]];
  const at = (/** @type {typeof lowest} */ { code, reading }) => [
    ...meanWithGaps(metric, { ...reading, missing: 0 }),
    ` ${column.isNumeric ? "at" : "with"} ${column.text(code)}`,
  ];

  let course = ["from ", ...at(lowest), " to ", ...at(highest)];
  if (show(metric, lowest.reading.value) === show(metric, highest.reading.value)) {
    course = [`no change from ${column.text(levels[0].code)} to ${column.text(levels[levels.length - 1].code)}`];
  } else if (column.isNumeric) {
    levels.sort((a, b) => a.code - b.code);
    const [start, end] = [levels[0], levels[levels.length - 1]];
    // A turn is named only if it stands clear of both ends' intervals.
    const reach = (/** @type {typeof lowest} */ { reading }, /** @type {"low" | "high"} */ side) =>
      reading[side] || reading.value;
    const peak = [start, end].every((level) => highest.reading.value > reach(level, "high")) && highest;
    const trough = [start, end].every((level) => lowest.reading.value < reach(level, "low")) && lowest;
    const turn = peak || trough;
    course = [
      "from ",
      ...at(start),
      ...(turn ? [peak ? " up to " : " down to ", ...at(turn), ", then"] : []),
      " to ",
      ...at(end),
    ];
  }
  const basis = basisOf(metric, breakdown, groups.length - complete.length);
  return [
    html("span", { class: "name" }, axisNames([column.axis])[0]),
    ": ",
    ...course,
    basis && html("small", {}, ` (${basis})`),
  ];
}

/** What a sentence averages over, and how many levels it passes over. @param {Metric} metric @param {Breakdown} breakdown @param {number} skipped */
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
  if (!rises || needs.size < 2) return undefined;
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
  const contests = [...groupBy(rows, (row) => other.codes[row])].sort(([a], [b]) => a - b);
  const winnersOf = (/** @type {number[]} */ contest) => {
    const { best, tied } = leaders(metric, contest);
    const top = [...best, ...tied].filter((row) => isTypical(metric.reading(row))).sort((a, b) => a - b);
    return (
      listOf(
        top.map((row) => options.text(options.codes[row])),
        3,
      ) + (top.length > 1 ? " (tied)" : "")
    );
  };
  const wins = [...groupBy(contests, ([, contest]) => winnersOf(contest))].filter(([names]) => names);
  if (metric.data.isTime && !betterOf(metric)) return [];
  const isDecisive = contests.some(
    ([, contest]) => Object.values(leaders(metric, contest)).flat().length <= contest.length / 2,
  );
  if (!isDecisive || wins.length === 0 || wins.length > 5) return [];
  const parts = wins.flatMap(([names, won], index) => [
    index > 0 && "; ",
    html("b", {}, names),
    won.length === contests.length
      ? ` at every ${other.shortName}`
      : ` at ${other.shortName} ${listOf(won.map(([code]) => other.text(code)))}`,
  ]);
  return [
    `${betterOf(metric) ? "Best" : "Highest"} `,
    html("span", { class: "name" }, options.shortName),
    ": ",
    ...parts,
  ];
}

/** @param {Metric} metric @param {number[]} rows */
function lostPoints(metric, rows) {
  const lost = rows.filter((row) => metric.missing[row] > MOSTLY_MISSING).length;
  if (lost === 0) return [];
  const fate = { lost: "are lost", never: "never reach it" }[metric.absent] ?? "have no value";
  return [html("span", { class: "lost" }, `Most matches ${fate} at ${lost} of ${count(rows.length, "point")}.`)];
}
