// Lines, curves, scatter plots and histograms.

/** @import { Measure, Estimate } from "../format.js" */
/** @import { Frame } from "./plot.js" */
/** @import { Actions } from "./pointer.js" */
import { brief, count, hasUsableMean, isIncomplete, titleOf } from "../format.js";
import { circlePath, createPlot, diamondPath, PathBatch } from "./plot.js";
import { makeInteractive } from "./pointer.js";
import { extent, valueDomain } from "./scale.js";

/**
 * @template T
 * @typedef {{ x: number, estimate: Estimate, colour: string, item: T, isOwn?: boolean, isBest?: boolean }} Dot
 */

/** A line of more dots than this has a band in place of whiskers, and no dots. */
const MOST_WHISKERS = 24;

/**
 * Draws each series as a line through its dots, or as dots alone. A dot that leaves matches out is hollow, and one
 * that mostly has no value is a cross in the frame's strip, where the line breaks.
 * @template T
 * @param {Frame} frame @param {Dot<T>[][]} series @param {"lines" | "bands" | "dots"} style @param {Actions<T>} actions
 */
export function xyChart(frame, series, style, actions) {
  const plot = createPlot(frame);
  const [behind, inFront] = [new PathBatch(), new PathBatch()];
  /** @type {{ x: number, y: number, item: T }[]} */
  const marks = [];
  series.forEach((dots, index) => {
    const isDense = style === "bands" || dots.length > (style === "lines" ? MOST_WHISKERS : 400);
    if (style !== "dots") drawLine(behind, plot, dots, isDense);
    for (const { x: value, estimate, colour, item, isOwn, isBest } of dots) {
      const hasValue = hasUsableMean(estimate);
      // Crosses of different series stand side by side.
      const x = plot.x(value) + (hasValue ? 0 : (index - (series.length - 1) / 2) * 7);
      const y = hasValue ? plot.y(estimate.value) : plot.stripY;
      marks.push({ x, y, item });
      if (!hasValue) inFront.add("cross", colour, `M${x - 3} ${y - 3}l6 6m0-6l-6 6`);
      else if (isIncomplete(estimate)) inFront.add("hollow", colour, circlePath(x, y, isDense ? 2 : 3.5));
      else if (!isDense || style === "dots") behind.add(isDense ? "dot small" : "dot", colour, `M${x} ${y}h0`);
      if (hasValue && !isDense && estimate.low < estimate.high) {
        behind.add("whisker", colour, `M${x} ${plot.y(estimate.low)}V${plot.y(estimate.high)}`);
      }
      if (isOwn) inFront.add("outline", "var(--ink)", diamondPath(x, y));
      if (isBest) inFront.add("outline", "var(--ink)", circlePath(x, y, 6.5));
    }
  });
  behind.drawOn(plot.chart);
  inFront.drawOn(plot.chart);
  if (style === "dots") marks.sort((a, b) => a.x - b.x);
  makeInteractive(plot.chart, marks, actions);
  return plot.chart;
}

/**
 * @template T
 * @param {PathBatch} batch @param {ReturnType<typeof createPlot>} plot @param {Dot<T>[]} dots @param {boolean} hasBand
 */
function drawLine(batch, { x, y }, dots, hasBand) {
  /** @type {Dot<T>[][]} */
  const stretches = [[]];
  for (const dot of dots) {
    if (hasUsableMean(dot.estimate)) stretches[stretches.length - 1].push(dot);
    else stretches.push([]);
  }
  const along = (/** @type {Dot<T>[]} */ stretch, /** @type {"value" | "low" | "high"} */ end) =>
    stretch.map(({ x: at, estimate }) => `${x(at)} ${y(Number.isNaN(estimate[end]) ? estimate.value : estimate[end])}`);
  for (const stretch of stretches.filter((stretch) => stretch.length > 0)) {
    const { colour } = stretch[0];
    if (hasBand)
      batch.add("band", colour, `M${[...along(stretch, "low"), ...along(stretch, "high").reverse()].join(" ")}z`);
    batch.add("line", colour, `M${along(stretch, "value").join(" ")}h0`);
  }
}

/**
 * How many matches fall in each of some equal ranges.
 * @param {number} width @param {Measure} measure @param {number[]} all
 */
export function histogram(width, measure, all) {
  const values = all.filter(Number.isFinite);
  const [min, max] = extent(values);
  const wanted = (max - min) / Math.min(30, Math.ceil(Math.sqrt(values.length)) + 2) || 1;
  // Values often come in steps, such as a load of 20. A bin then holds a whole number of steps, or some would be empty.
  const distinct = [...new Set(values)].sort((a, b) => a - b);
  const [gap] = extent([...distinct.slice(1).map((value, index) => value - distinct[index]), max - min || 1]);
  const [start, step] = [min - gap / 2, Math.max(1, Math.round(wanted / gap)) * gap];
  const counts = new Array(Math.floor((max - start) / step) + 1).fill(0);
  for (const value of values) counts[Math.floor((value - start) / step)] += 1;
  const edge = (/** @type {number} */ bin) => start + bin * step;
  const x = valueDomain(measure, [start, edge(counts.length)], [], "linear");
  const y = valueDomain({ name: "matches", unit: "" }, [0, ...counts], [], "linear");
  const plot = createPlot({
    width,
    height: 220,
    x,
    y,
    xTitle: titleOf(measure),
    yTitle: `of ${count(values.length, "match")}`,
  });
  const bars = new PathBatch();
  const marks = counts.map((matches, bin) => {
    bars.add(
      "area parted",
      "var(--series-0)",
      `M${plot.x(edge(bin))} ${plot.y(0)}V${plot.y(matches)}H${plot.x(edge(bin + 1))}V${plot.y(0)}z`,
    );
    return {
      x: plot.x(edge(bin + 0.5)),
      y: plot.y(matches),
      item: `${brief(edge(bin))} to ${brief(edge(bin + 1))}: ${count(matches, "match")}`,
    };
  });
  bars.drawOn(plot.chart);
  makeInteractive(plot.chart, marks, { describe: (text) => text });
  return plot.chart;
}
