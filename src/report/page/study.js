// Draws the charts that Rust describes on the pages of `tune`, `sensitivity` and `compare`.

/** @import { Measure } from "./format.js" */
import { barChart } from "./chart/bars.js";
import { seriesColour } from "./chart/colour.js";
import { valueDomain } from "./chart/scale.js";
import { xyChart } from "./chart/xy.js";
import { drawToFit, html, readJson, refill } from "./dom.js";
import { brief, completeEstimate, estimateText, titleOf } from "./format.js";

/**
 * @typedef {{ label: string, value: number | null, interval: number[] | null, text: string | null, tone: string }} Row
 * @typedef {{ band: (number | null)[] | null, reference: number | null }} Guides
 * @typedef {{ kind: "rows", measure: Measure, rows: Row[] } & Guides} RowsChart
 * @typedef {{ kind: "curves", measure: Measure, curves: { parameter: Measure, points: number[][] }[] }} CurvesChart
 * @typedef {RowsChart | CurvesChart} StudyChart
 */

/** @type {Record<string, string>} */
const TONES = { plain: seriesColour(0), muted: "var(--muted)", good: "var(--good)", warning: seriesColour(5) };
const NARROWEST_CURVE_PX = 200;
const describeAsText = { describe: (/** @type {string} */ text) => text };

/** @param {RowsChart} chart @param {number} width */
function drawRows({ measure, rows, band, reference }, width) {
  const bars = rows.map(({ label, value, interval, text, tone }) => {
    const estimate = completeEstimate(value ?? Number.NaN, interval?.[0] ?? Number.NaN, interval?.[1] ?? Number.NaN);
    const item = [label, estimateText(measure, estimate), text].filter(Boolean).join("\n");
    return { label, estimate, colour: TONES[tone], item, text: text ?? undefined };
  });
  const marked = [...(band ?? []), reference].filter((value) => value !== null);
  const values = [...marked, ...bars.map((bar) => bar.estimate.value)];
  const domain = valueDomain(
    measure,
    values,
    bars.flatMap(({ estimate }) => [estimate.low, estimate.high]),
    "linear",
  );
  const shaded = band ? [band[0] ?? domain.min, band[1] ?? domain.max] : undefined;
  return barChart({ width, measure, domain, band: shaded, reference: reference ?? undefined }, bars, describeAsText);
}

/** @param {CurvesChart} chart @param {number} width */
function drawCurves({ measure, curves }, width) {
  const fitting = Math.max(1, Math.floor((width + 16) / (NARROWEST_CURVE_PX + 16)));
  const across = Math.ceil(curves.length / Math.ceil(curves.length / fitting));
  const y = valueDomain(
    measure,
    curves.flatMap(({ points }) => points.map(([, value]) => value)),
  );
  const charts = curves.map(({ parameter, points }) => {
    const dots = points.map(([x, value]) => {
      const item = `${parameter.name} near ${brief(x)}\n${measure.name}: ${brief(value)}`;
      return { x, estimate: completeEstimate(value), colour: seriesColour(0), item };
    });
    const x = valueDomain(
      parameter,
      dots.map((dot) => dot.x),
      [],
      "linear",
    );
    const frame = {
      width: Math.floor((width + 16) / across) - 16,
      height: 160,
      x,
      y,
      xTitle: titleOf(parameter),
      yTitle: measure.name,
    };
    return xyChart(frame, [dots], "lines", describeAsText);
  });
  return html("div", { class: "panels" }, charts);
}

// Measuring every box before drawing in any lays the page out once.
const boxes = [...document.querySelectorAll(".drawing")].map((box) => ({ box, width: box.clientWidth }));
for (const { box, width: firstWidth } of boxes) {
  /** @type {StudyChart} */
  const chart = readJson(box);
  drawToFit(box, firstWidth, (width) =>
    refill(box, chart.kind === "rows" ? drawRows(chart, width) : drawCurves(chart, width)),
  );
}
