// The frame that charts share: a canvas, its axes, and text that fits.
//
// A chart is drawn at the size at which it is shown, never scaled, so its text is as large on a phone as elsewhere.

/** @import { Domain } from "./scale.js" */
import { svg } from "../dom.js";
import { fraction } from "./scale.js";

const textMeasurer = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));
textMeasurer.font = `12px ${getComputedStyle(document.body).fontFamily}`;

/** The width of a chart's text, in pixels. @param {string} text */
export function textWidth(text) {
  return textMeasurer.measureText(text).width;
}

/**
 * Text cut to a width. If it starts with a parameter's path, the first keys of that go before its end does.
 * @param {string} text @param {number} width @returns {string}
 */
export function fitText(text, width) {
  if (textWidth(text) <= width) return text;
  const shorterPath = text.replace(/^…?[a-z_]\w*\.(?=[a-z_]\w*\.)/, "…");
  if (shorterPath !== text) return fitText(shorterPath, width);
  const letters = [...text].slice(0, Math.ceil(width / 3));
  while (letters.length > 1 && textWidth(`${letters.join("")}…`) > width) letters.pop();
  return `${letters.join("")}…`;
}

/** @param {string} text @param {number} x @param {number} y @param {"start" | "middle" | "end"} anchor */
export function chartText(text, x, y, anchor, className = "") {
  return svg("text", { x, y, "text-anchor": anchor, class: className || null }, text);
}

/** An empty chart. @param {number} width @param {number} height @param {string} label what a screen reader calls it */
export function chartCanvas(width, height, label) {
  const viewBox = `0 0 ${width} ${height}`;
  return svg("svg", { class: "chart", width, height, viewBox, role: "img", "aria-label": label });
}

/** Maps a domain onto a range of pixels. @param {Domain} domain @param {number} from @param {number} to */
export function pixelScale(domain, from, to) {
  return (/** @type {number} */ value) => {
    const along = domain.isLog && value <= 0 ? 0 : Math.max(0, Math.min(1, fraction(domain, value)));
    return Math.round((from + along * (to - from)) * 10) / 10;
  };
}

/** A title that says if its scale is not linear. @param {string} title @param {Domain} domain */
export function axisTitle(title, domain) {
  if (domain.ordinal) return `${title}, not to scale`;
  return domain.isLog ? `${title}, log scale` : title;
}

/**
 * Labels along the bottom of a chart, without those that would overlap.
 * @param {Domain} domain @param {(value: number) => number} x @param {number} y @param {number} width
 */
export function bottomLabels(domain, x, y, width) {
  const labels = [];
  const room = Math.max(64, width / domain.ticks.length - 16);
  let end = -Infinity;
  for (const tick of domain.ticks) {
    const text = fitText(tick.label, room);
    const half = textWidth(text) / 2;
    const middle = Math.max(half, Math.min(width - half, x(tick.value)));
    if (middle - half < end + 6) continue;
    end = middle + half;
    labels.push(chartText(text, middle, y, "middle"));
  }
  return labels;
}

/**
 * @typedef {object} Frame
 * @property {number} width
 * @property {number} [height] if left out, both axes have the same scale and y runs downwards, as on a map
 * @property {Domain} x
 * @property {Domain} y
 * @property {string} xTitle
 * @property {string} yTitle
 * @property {string} [strip] the label of a row above the plot, for marks that have no value
 */

/** A chart with two axes and no marks yet. @param {Frame} frame */
export function createPlot(frame) {
  const yLabels = frame.y.ticks.map((tick) => fitText(tick.label, frame.width / 3));
  const left = Math.ceil(yLabels.reduce((most, text) => Math.max(most, textWidth(text)), frame.strip ? 28 : 16)) + 10;
  const top = frame.strip ? 50 : 28;
  const aspect = (frame.y.max - frame.y.min) / (frame.x.max - frame.x.min);
  const right = Math.floor(frame.height ? frame.width - 8 : Math.min(frame.width - 8, left + 440 / aspect));
  const bottom = Math.round(frame.height ? frame.height - 40 : top + (right - left) * aspect);
  const x = pixelScale(frame.x, left, right);
  const y = frame.height ? pixelScale(frame.y, bottom, top) : pixelScale(frame.y, top, bottom);

  const chart = chartCanvas(frame.width, bottom + 40, `${frame.yTitle} by ${frame.xTitle}`);
  let lastLabelY = Infinity;
  frame.y.ticks.forEach(({ value, label }, index) => {
    if (Math.abs(y(value) - lastLabelY) < 15) return;
    lastLabelY = y(value);
    chart.append(svg("path", { class: label === "50%" ? "rule" : "grid", d: `M${left} ${y(value)}H${right}` }));
    chart.append(chartText(yLabels[index], left - 7, y(value) + 4, "end"));
  });
  chart.append(
    svg("path", { class: "baseline", d: `M${left} ${bottom}H${right}` }),
    ...bottomLabels(frame.x, x, bottom + 17, frame.width),
    chartText(fitText(axisTitle(frame.yTitle, frame.y), frame.width), 0, 13, "start", "title"),
    chartText(
      fitText(axisTitle(frame.xTitle, frame.x), frame.width - left),
      (left + right) / 2,
      bottom + 35,
      "middle",
      "title",
    ),
  );
  const stripY = top - 18;
  if (frame.strip) {
    chart.append(svg("rect", { class: "strip", x: left, y: stripY - 9, width: right - left, height: 18, rx: 3 }));
    chart.append(chartText(frame.strip, left - 7, stripY + 4, "end"));
  }
  return { chart, x, y, stripY };
}

/** Gathers strokes or fills into one path for each class and colour, which keeps 10,000 marks quick to draw. */
export class PathBatch {
  /** @type {Map<string, { className: string, colour: string, d: string }>} */
  #paths = new Map();

  /** @param {string} className @param {string} colour @param {string} d */
  add(className, colour, d) {
    const path = this.#paths.get(className + colour);
    if (path) path.d += d;
    else this.#paths.set(className + colour, { className, colour, d });
  }

  /** @param {Element} chart */
  drawOn(chart) {
    for (const { className, colour, d } of this.#paths.values()) {
      chart.append(svg("path", { class: className, style: `color: ${colour}`, d }));
    }
  }
}

/** The outline of a circle, as path data. @param {number} x @param {number} y @param {number} radius */
export function circlePath(x, y, radius) {
  return `M${x - radius} ${y}a${radius} ${radius} 0 1 0 ${2 * radius} 0a${radius} ${radius} 0 1 0 ${-2 * radius} 0`;
}

/** The outline of the diamond that marks the scenario's own values. @param {number} x @param {number} y */
export function diamondPath(x, y) {
  return `M${x} ${y - 9}l9 9l-9 9l-9-9z`;
}
