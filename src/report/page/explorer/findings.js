// A card that says in words what a metric does among the points in view.

/** @import { Metric } from "./data.js" */
import { aside, html, prose } from "../dom.js";
import { brief, count, intervalText, MOSTLY_MISSING, OWN_MARK, titleOf } from "../format.js";
import { bestFirst, byMean, distinctRows, leaders, relevantAxes, varyingAxes } from "./analysis.js";
import { axes, nameOfRow, ownRowTest, report } from "./data.js";
import { comparisons, meanWithLeftOut } from "./effects.js";
import { pointLink } from "./point.js";
import { betterOf, update } from "./state.js";

/** @param {Metric} metric @param {number[]} inView @param {boolean} isCharted */
export function findingsCard(metric, inView, isCharted) {
  const rows = distinctRows(inView, relevantAxes(metric));
  const ranked = bestFirst(metric, rows);
  const chartIt = () => update({ metric: metric.name, x: "", colour: "", panels: "" });
  const button = {
    type: "button",
    id: `chart-${metric.name}`,
    "aria-pressed": isCharted ? "true" : "false",
    click: chartIt,
  };
  const heading = html("h3", {}, html("button", button, titleOf(metric)));
  const card = html("article", { class: "card" }, heading, aside(prose(metric.data.meaning)));
  if (rows.length === 1 || ranked.length === 0) {
    card.classList.toggle("steady", report.rows > 1 && relevantAxes(metric).length === 0);
    card.append(...singleValue(metric, rows[0]));
    return card;
  }
  const sentences = [...comparisons(metric, rows), lostPoints(metric, rows)].filter((sentence) => sentence.length > 0);
  const items = sentences.map((sentence) => html("li", {}, sentence));
  card.append(html("dl", {}, extremes(metric, ranked).flat()), html("ul", {}, items));
  return card;
}

/** @param {Metric} metric @param {number} row */
function singleValue(metric, row) {
  const interval = intervalText(metric, metric.estimate(row));
  const [low, high] = [metric.statistic("p05")[row], metric.statistic("p95")[row]];
  const text = html(
    "p",
    {},
    interval && `95% interval ${interval}. `,
    low < high && !metric.isShare && `Nine matches in ten fall between ${brief(low)} and ${brief(high)}. `,
    axes.length > 0 && relevantAxes(metric).length === 0 && "No axis changes it. ",
    report.rows > 1 && pointLink(row, "See its matches"),
  );
  return [html("p", { class: "big" }, meanWithLeftOut(metric, metric.estimate(row))), text];
}

/** The best and worst points, and the scenario's own. @param {Metric} metric @param {number[]} ranked */
function extremes(metric, ranked) {
  const relevant = relevantAxes(metric);
  const entry = (/** @type {string} */ term, /** @type {number} */ row, remark = "") => [
    html("dt", {}, term),
    html(
      "dd",
      {},
      meanWithLeftOut(metric, metric.estimate(row)),
      " at ",
      pointLink(row, nameOfRow(row, relevant)),
      remark,
    ),
  ];
  const order = byMean(metric);
  const equalTo = (/** @type {number} */ row) => ranked.filter((other) => other !== row && order(row, other) === 0);
  const [best, worst] = [ranked[0], ranked[ranked.length - 1]];
  const top = leaders(metric, ranked);
  const tiedWith = (/** @type {number} */ row, /** @type {number[]} */ rows) => {
    if (rows.length === 0) return "";
    const differing = varyingAxes([row, rows[0]], relevant);
    const atLeast = row === best && top.tied.length > 0 && metric.data.mayHaveMoreTies ? "at least " : "";
    return `, tied with ${atLeast}${rows.length === 1 ? nameOfRow(rows[0], differing) : count(rows.length, "other")}`;
  };
  const own = ranked.find(ownRowTest(relevant));
  const [bestTerm, worstTerm] = betterOf(metric) ? ["Best", "Worst"] : ["Highest", "Lowest"];
  return [
    entry(bestTerm, best, tiedWith(best, [...top.best.slice(1), ...top.tied])),
    entry(worstTerm, worst, tiedWith(worst, equalTo(worst))),
    own === undefined ? [] : entry(`${OWN_MARK} Now`, own),
  ];
}

/** @param {Metric} metric @param {number[]} rows */
function lostPoints(metric, rows) {
  const lost = rows.filter((row) => metric.missing[row] > MOSTLY_MISSING).length;
  if (lost === 0) return [];
  const fate = { lost: "are lost", never: "never reach it" }[metric.absent] ?? "have no value";
  return [html("span", { class: "lost" }, `Most matches ${fate} at ${lost} of ${count(rows.length, "point")}.`)];
}
