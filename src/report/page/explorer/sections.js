// What a sweep may have besides numeric metrics: curves over match time, categories and failed matches.

import { stackedChart } from "../chart/bars.js";
import { colourKey, legend, MOST_SERIES, seriesColour } from "../chart/colour.js";
import { valueDomain } from "../chart/scale.js";
import { xyChart } from "../chart/xy.js";
import { aside, groupBy, html } from "../dom.js";
import { brief, completeEstimate, count, estimateText, titleOf } from "../format.js";
import { failedCounts, metrics, nameOfRow, pointNumbers, report, rowOfPoint, unpack } from "./data.js";
import { figure, WIDEST_CHART_PX } from "./figure.js";
import { command } from "./matches.js";
import { openPoint, pointLink } from "./point.js";

const MOST_STACKED_ROWS = 30;
const MOST_FAILURES_LISTED = 20;

/**
 * At most `most` items, evenly spaced from the first to the last.
 * @template T @param {T[]} items @param {number} most
 */
function evenlySpaced(items, most) {
  if (items.length <= most) return items;
  return Array.from({ length: most }, (_, index) => items[Math.round((index * (items.length - 1)) / (most - 1))]);
}

/** A row's name, with its failures. @param {number} row */
function nameWithFailures(row) {
  return nameOfRow(row) + (failedCounts[row] > 0 ? ` (${failedCounts[row]} failed)` : "");
}

/** A figure for each quantity that is followed over match time. @param {number[]} rows @param {number} width */
export function curveFigures(rows, width) {
  const inView = new Set(rows.map((row) => pointNumbers[row]));
  return report.curves.flatMap((quantity) => {
    const available = quantity.points.filter((curve) => inView.has(curve.point));
    if (available.length === 0) return [];
    // Points that differ only in another model have the same curve, and would hide one another.
    const distinct = [...groupBy(available, (curve) => curve.mean).values()].map((same) => same[0]);
    const curves = evenlySpaced(distinct, MOST_SERIES).map((curve) => ({
      ...curve,
      row: rowOfPoint.get(curve.point) ?? 0,
    }));
    const series = curves.map((curve, index) => {
      const length = curve.time_s.split(",").length;
      const [times, means, lows, highs, counts] = [curve.time_s, curve.mean, curve.low, curve.high, curve.n].map(
        (packed) => unpack(packed, length),
      );
      return Array.from(times, (x, step) => {
        const estimate = completeEstimate(means[step], lows[step], highs[step]);
        const basis = Number.isNaN(counts[step]) ? "" : `, over ${count(counts[step], "match")}`;
        return {
          x,
          estimate,
          colour: seriesColour(index),
          item: `${nameOfRow(curve.row)}\nat ${brief(x)} s: ${estimateText(quantity, estimate)}${basis}`,
        };
      });
    });
    const dots = series.flat();
    const x = valueDomain(
      { name: "time", unit: "" },
      dots.map((dot) => dot.x),
      [],
      "linear",
    );
    const y = valueDomain(
      quantity,
      dots.map((dot) => dot.estimate.value),
      dots.flatMap(({ estimate }) => [estimate.low, estimate.high]),
      "linear",
    );
    const chart = xyChart(
      {
        width: Math.min(width, WIDEST_CHART_PX),
        height: 280,
        x,
        y,
        xTitle: "match time (seconds)",
        yTitle: titleOf(quantity),
      },
      series,
      "bands",
      { describe: (text) => text },
    );
    const keys =
      rows.length > 1 ? curves.map(({ row }, index) => colourKey(seriesColour(index), nameWithFailures(row))) : [];
    const notes = [
      "The mean, give or take one standard deviation.",
      curves.some((curve) => curve.n.includes(",")) &&
        "Each step covers only the matches that lasted that long, so later steps rest on fewer.",
      curves.length < rows.length &&
        `${curves.length} of the ${rows.length} points in view are drawn. Filter to see others; timeline.csv has all.`,
    ];
    return [figure(`${quantity.name} over time`, [legend(keys), chart], notes)];
  });
}

/**
 * A figure for each category, with the share of each of its values at each point.
 * @param {number[]} rows @param {number} width
 */
export function categoryFigures(rows, width) {
  const shown = evenlySpaced(rows, MOST_STACKED_ROWS);
  const categories = groupBy(
    metrics.filter((metric) => metric.data.category),
    (metric) => metric.data.category?.[0],
  );
  return [...categories].map(([name, values]) => {
    const measure = { name: "share of matches", unit: "matches", isShare: true };
    const bars = shown.map((row) => ({
      label: rows.length > 1 ? nameWithFailures(row) : "",
      parts: values.map((metric, index) => ({
        share: metric.values[row],
        colour: seriesColour(index),
        item: { metric, row },
      })),
    }));
    const chart = stackedChart(
      { width: Math.min(width, WIDEST_CHART_PX), measure, domain: valueDomain(measure, [0, 1]) },
      bars,
      {
        describe: ({ metric, row }) =>
          `${nameOfRow(row)}\n${metric.name}: ${estimateText(metric, metric.estimate(row))}`,
        pick: ({ row }) => openPoint(row),
      },
    );
    const keys = values.map((metric, index) => colourKey(seriesColour(index), metric.data.category?.[1] ?? ""));
    const isShort = bars.some(({ parts }) => parts.reduce((total, part) => total + part.share, 0) < 0.999);
    const notes = [
      isShort && "The rest of a bar is rarer values, or matches with none.",
      shown.length < rows.length &&
        `${shown.length} of the ${rows.length} points in view are drawn. Filter to see others.`,
    ];
    return figure(name ?? "", [legend(keys), chart], notes);
  });
}

/** The failed matches of some rows, each with its log and the command that replays it. @param {number[]} rows */
export function failureList(rows) {
  const total = rows.reduce((sum, row) => sum + failedCounts[row], 0);
  if (total === 0) return [];
  const inView = new Set(rows.map((row) => pointNumbers[row]));
  const listed = report.failures.filter((failure) => inView.has(failure.point)).slice(0, MOST_FAILURES_LISTED);
  const items = listed.map(({ point, seed, cause, log, replay }) => {
    const row = rowOfPoint.get(point) ?? 0;
    return html(
      "details",
      {},
      html("summary", {}, `${rows.length > 1 ? `${nameOfRow(row)}, ` : ""}seed ${seed}: ${cause}`),
      log && html("pre", {}, log.replaceAll(" | ", "\n")),
      html("p", {}, command(replay), " ", rows.length > 1 && pointLink(row, `Open point ${point}`)),
    );
  });
  const more = listed.length < total ? ` These are ${listed.length}; failures.csv has all.` : "";
  return [aside(`${count(total, "match")} failed. A failed match is in no statistic.${more}`), ...items];
}
