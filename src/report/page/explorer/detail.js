// All that the page knows of one point.

/** @import { Metric } from "./data.js" */
import { hideTooltip } from "../chart/pointer.js";
import { html, refill, simpleTable } from "../dom.js";
import { count, estimateText, formatValue, intervalText, leftOutText, OWN_MARK, titleOf } from "../format.js";
import { columns, matchCounts, metrics, pointNumbers, rowOfPoint } from "./data.js";
import { metricChooser } from "./explore.js";
import { figureWidth } from "./figure.js";
import { notableMatches, spreadOf, stopReplay } from "./matches.js";
import { categoryFigures, curveFigures, failureList } from "./sections.js";
import { choices, update } from "./state.js";

/** @param {number} row */
function settingsList(row) {
  const entries = columns.flatMap((column) => {
    const code = column.codes[row];
    const own =
      column.ownCode >= 0 &&
      (code === column.ownCode ? ` ${OWN_MARK}` : ` (${OWN_MARK} is ${column.text(column.ownCode)})`);
    return [html("dt", {}, titleOf(column)), html("dd", {}, html("b", {}, column.cells[code]), own)];
  });
  return html("dl", { class: "settings" }, entries);
}

/** @param {number} row */
function everyMetric(row) {
  const rows = metrics.map((metric) => {
    const estimate = metric.estimate(row);
    const leftOut = html("small", { class: "lost" }, leftOutText(metric, { ...estimate, failed: 0 }));
    return [
      html("span", { title: metric.data.meaning }, titleOf(metric)),
      [formatValue(metric, estimate.value), leftOut],
      intervalText(metric, estimate),
    ];
  });
  return simpleTable(["metric", "mean", "95% interval"], rows);
}

/**
 * One metric's matches at a point, and then every metric.
 * @param {Metric} metric @param {number} row @param {number} width
 */
export function pointDetail(metric, row, width) {
  return [
    html("div", { class: "controls" }, metricChooser("Matches by", metric)),
    html(
      "p",
      {},
      `${count(matchCounts[row], "match")}. Mean: `,
      html("b", {}, estimateText(metric, metric.estimate(row))),
    ),
    ...spreadOf(metric, row, width),
    ...notableMatches(metric, row),
    html("h3", {}, "Every metric"),
    everyMetric(row),
  ];
}

const dialog = document.body.appendChild(html("dialog", { "aria-labelledby": "point-title" }));
dialog.addEventListener("close", () => {
  stopReplay();
  hideTooltip();
  if (choices.has("point") && !dialog.open) update({ point: "" });
});
// A click on the backdrop has the dialog itself as its target, as the content fills the dialog.
dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());

/** Shows the point that the choices name, or closes the dialog. @param {Metric} metric */
export function refreshDialog(metric) {
  const row = rowOfPoint.get(Number(choices.get("point")));
  if (row === undefined) return dialog.close();
  const close = html("button", { type: "button", class: "plain", click: () => dialog.close() }, "Close");
  const content = html(
    "div",
    { class: "content" },
    html("header", {}, html("h2", { id: "point-title" }, `Point ${pointNumbers[row]}`), close),
  );
  refill(dialog, content);
  if (!dialog.open) dialog.showModal();
  const width = figureWidth(content);
  content.append(
    settingsList(row),
    ...failureList([row]),
    ...pointDetail(metric, row, width),
    ...categoryFigures([row], width),
    ...curveFigures([row], width),
  );
}
