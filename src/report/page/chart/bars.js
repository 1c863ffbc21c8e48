// Charts with a row for each named thing: bars, estimates, ranges, box plots and stacked shares.

/** @import { Measure, Estimate } from "../format.js" */
/** @import { Actions } from "./pointer.js" */
/** @import { Domain } from "./scale.js" */
import { svg } from "../dom.js";
import { formatValue, hasUsableMean, isIncomplete, leftOutText, percent, titleOf } from "../format.js";
import {
  axisTitle,
  bottomLabels,
  chartCanvas,
  chartText,
  circlePath,
  fitText,
  PathBatch,
  pixelScale,
  textWidth,
} from "./plot.js";
import { makeInteractive } from "./pointer.js";

/**
 * @typedef {object} RowFrame
 * @property {number} width
 * @property {Measure} measure
 * @property {Domain} domain
 * @property {number} [reference] a value to mark with a line down the chart
 * @property {number[]} [band] a range to shade
 */

/**
 * A chart with labelled rows and no marks yet. Labels too long to stand beside their rows go above them.
 * @param {RowFrame} frame @param {string[]} labels @param {number} rightMargin
 */
function createRows({ width, measure, domain, reference, band }, labels, rightMargin) {
  const widest = labels.reduce((most, label) => Math.max(most, textWidth(label)), 0);
  const isAbove = widest > width * 0.4;
  const left = isAbove ? 2 : Math.ceil(widest) + 10;
  const pitch = isAbove ? 36 : 22;
  const bottom = labels.length * pitch + 4;
  const x = pixelScale(domain, left, width - rightMargin);
  const y = (/** @type {number} */ row) => (row + 1) * pitch - 10;
  const title = axisTitle(titleOf(measure), domain);
  const chart = chartCanvas(width, bottom + 38, title);
  if (band) {
    chart.append(svg("rect", { class: "target", x: x(band[0]), width: x(band[1]) - x(band[0]) || 1, height: bottom }));
  }
  chart.append(svg("path", { class: "grid", d: domain.ticks.map(({ value }) => `M${x(value)} 0V${bottom}`).join("") }));
  if (reference !== undefined) chart.append(svg("path", { class: "rule", d: `M${x(reference)} 0V${bottom}` }));
  labels.forEach((label, row) => {
    if (isAbove) chart.append(chartText(fitText(label, width), 0, y(row) - 11, "start", "label"));
    else chart.append(chartText(label, left - 8, y(row) + 4, "end", "label"));
  });
  chart.append(
    ...bottomLabels(domain, x, bottom + 15, width),
    chartText(fitText(title, width - left), (left + width) / 2, bottom + 33, "middle", "title"),
  );
  return { chart, x, y };
}

/**
 * @template T
 * @typedef {{ label: string, estimate: Estimate, colour: string, item: T, text?: string }} Bar
 */

/**
 * A row for each estimate, with its interval and its number. It is a bar from 0 if the scale has a 0, and else a dot.
 * @template T
 * @param {RowFrame} frame @param {Bar<T>[]} bars @param {Actions<T>} actions
 */
export function barChart(frame, bars, actions) {
  const { measure, domain, width } = frame;
  const texts = bars.map(({ estimate, text }) => {
    const parts = [hasUsableMean(estimate) && formatValue(measure, estimate.value), leftOutText(measure, estimate)];
    return fitText(text ?? parts.filter(Boolean).join(", "), width * 0.4);
  });
  const margin = texts.reduce((most, text) => Math.max(most, textWidth(text)), 0) + 14;
  const labels = bars.map((bar) => bar.label);
  const { chart, x, y } = createRows(frame, labels, margin);
  const hasBars = !domain.isLog && domain.min <= 0 && domain.max >= 0 && !frame.band;
  const [behind, inFront] = [new PathBatch(), new PathBatch()];
  const marks = bars.map(({ estimate, colour, item }, row) => {
    const hasValue = hasUsableMean(estimate);
    const end = x(hasValue ? estimate.value : domain.min);
    let textX = hasBars ? Math.max(end, x(0)) : end;
    if (hasValue && hasBars) {
      behind.add(isIncomplete(estimate) ? "area faint" : "area", colour, `M${x(0)} ${y(row) - 7}H${end}v14H${x(0)}z`);
    } else if (hasValue) {
      behind.add(isIncomplete(estimate) ? "hollow" : "area", colour, circlePath(end, y(row), 5));
    }
    if (hasValue && estimate.low < estimate.high) {
      const [low, high] = [x(estimate.low), x(estimate.high)];
      inFront.add("whisker", "var(--ink)", `M${low} ${y(row) - 3}v6m0-3H${high}m0-3v6`);
      textX = Math.max(textX, high);
    }
    chart.append(chartText(texts[row], textX + 8, y(row) + 4, "start", hasValue ? "label" : "label lost"));
    return { x: end, y: y(row), item };
  });
  behind.drawOn(chart);
  inFront.drawOn(chart);
  makeInteractive(chart, marks, actions, 0);
  return chart;
}

/**
 * A box plot: a thin line from the least match to the greatest, a box from the 5th to the 95th percentile, and the
 * median. A percentile that falls among matches with no value is NaN, and the box then runs off the end.
 * @param {RowFrame} frame @param {Record<"min" | "p05" | "p50" | "p95" | "max", number>} spread
 */
export function boxPlot(frame, { min, p05, p50, p95, max }) {
  const { chart, x, y } = createRows(frame, [""], 12);
  const at = (/** @type {number} */ value) => x(Number.isNaN(value) ? frame.domain.max : value);
  const batch = new PathBatch();
  batch.add("whisker", "var(--ink)", `M${at(min)} ${y(0) - 4}v8m0-4H${at(max)}${Number.isNaN(max) ? "" : "m0-4v8"}`);
  batch.add("area faint", "var(--series-0)", `M${at(p05)} ${y(0) - 9}H${at(p95)}v18H${at(p05)}z`);
  if (!Number.isNaN(p50)) batch.add("line", "var(--ink)", `M${x(p50)} ${y(0) - 9}v18`);
  batch.drawOn(chart);
  return chart;
}

/**
 * A bar for each row, divided into shares that add up to at most 1.
 * @template T
 * @param {RowFrame} frame @param {{ label: string, parts: { share: number, colour: string, item: T }[] }[]} rows
 * @param {Actions<T>} actions
 */
export function stackedChart(frame, rows, actions) {
  const labels = rows.map((row) => row.label);
  const { chart, x, y } = createRows(frame, labels, 16);
  const batch = new PathBatch();
  /** @type {SVGElement[]} */
  const numbers = [];
  const marks = rows.flatMap(({ parts }, row) => {
    let total = 0;
    return parts
      .filter((part) => part.share > 0)
      .map(({ share, colour, item }) => {
        const start = x(total);
        total += share;
        const middle = (start + x(total)) / 2;
        batch.add("area faint parted", colour, `M${start} ${y(row) - 9}H${x(total)}v18H${start}z`);
        if (x(total) - start > 42) numbers.push(chartText(percent(share), middle, y(row) + 4, "middle", "number"));
        return { x: middle, y: y(row), item };
      });
  });
  batch.drawOn(chart);
  chart.append(...numbers);
  makeInteractive(chart, marks, actions, 0.1);
  return chart;
}
