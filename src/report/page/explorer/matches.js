// Single matches: how they spread, which are worth a look, and replays.

/** @import { Metric } from "./data.js" */
import { boxPlot } from "../chart/bars.js";
import { extent, valueDomain } from "../chart/scale.js";
import { histogram } from "../chart/xy.js";
import { aside, html } from "../dom.js";
import { brief, count, percent } from "../format.js";
import { nameOfRow, pointNumbers, report, rowOfPoint, unpack } from "./data.js";
import { betterOf } from "./state.js";

/** @typedef {typeof import("../../replay/player.js")} Player */

/** Stops the replay that is playing. @type {(() => void) | undefined} */
let stopPlayer;

export function stopReplay() {
  stopPlayer?.();
  stopPlayer = undefined;
}

/** A button that plays an embedded match in `stage`. @param {unknown} replay @param {HTMLElement} stage @param {string} text */
function watchButton(replay, stage, text) {
  const click = () => {
    stopReplay();
    const screen = html("div");
    stage.replaceChildren(screen);
    const stop = /** @type {Player} */ (/** @type {unknown} */ (globalThis)).mountReplay(
      screen,
      /** @type {any} */ (replay),
    );
    stopPlayer = () => {
      stop();
      screen.remove();
    };
    stage.scrollIntoView({ block: "nearest" });
  };
  return html("button", { type: "button", class: "plain watch", click }, `▶ ${text}`);
}

/** @param {string} text */
export function command(text) {
  return html("code", { class: "command" }, text);
}

/** How a metric spreads over a point's matches. @param {Metric} metric @param {number} row @param {number} width */
export function spreadOf(metric, row, width) {
  const [min, p05, p50, p95, max] = /** @type {const} */ (["min", "p05", "p50", "p95", "max"]).map(
    (name) => metric.statistic(name)[row],
  );
  if (metric.isShare || Number.isNaN(metric.values[row])) return [];
  if (metric.data.statistics.min === undefined)
    return [aside("The page had no room for this metric's spread. stats.csv has it.")];
  if (min === max) return [aside(`Every match with a value gave ${brief(min)}.`)];
  const text = (/** @type {number} */ value) => (Number.isNaN(value) ? metric.absent : brief(value));
  const words = aside(
    `Least ${text(min)} · 5% ${text(p05)} · median ${text(p50)} · 95% ${text(p95)} · greatest ${text(max)}`,
  );
  const { matches } = metric.data;
  if (matches) return [histogram(width, metric, [...unpack(matches, matches.split(",").length)]), words];
  const domain = valueDomain(metric, extent([min, p05, p50, p95, max, metric.values[row]]));
  return [boxPlot({ width, measure: metric, domain }, { min, p05, p50, p95, max }), words];
}

/** A point's best, typical and worst matches, each with a replay or the command for one. @param {Metric} metric @param {number} row */
export function notableMatches(metric, row) {
  const better = betterOf(metric);
  const [low, high] = better ? (better === "Low" ? ["Best", "Worst"] : ["Worst", "Best"]) : ["Lowest", "Highest"];
  const ends = /** @type {const} */ ([
    [low, "min", "min_seed"],
    ["Typical", "typical", "typical_seed"],
    [high, "max", "max_seed"],
  ]);
  const matches = (better === "Low" ? ends : ends.toReversed()).map(([role, value, seed]) => ({
    role,
    value: metric.statistic(value)[row],
    seed: metric.statistic(seed)[row],
  }));
  const absent = { role: "No value", value: Number.NaN, seed: metric.statistic("missing_seed")[row] };
  if (metric.absent === "lost") absent.role = `One of the ${percent(metric.missing[row])} lost`;

  const stage = html("div", { class: "stage" });
  const items = [...matches, absent]
    .filter(({ seed }) => !Number.isNaN(seed))
    .map(({ role, value, seed }) => {
      const embedded = report.replays.find((match) => match.point === pointNumbers[row] && match.seed === seed);
      const outcome = Number.isNaN(value) ? "" : metric.isShare ? `${value ? "yes" : "no"}, ` : `${brief(value)}, `;
      const trace = report.traceCommand.replace("POINT", String(pointNumbers[row])).replace("SEED", String(seed));
      return html(
        "li",
        {},
        html("b", {}, `${role}: `),
        `${outcome}seed ${seed} `,
        embedded ? watchButton(embedded.replay, stage, "Watch") : command(trace),
      );
    });
  return items.length > 0
    ? [html("ul", { class: "matches" }, items), stage, aside("Run a command in the folder that holds this page.")]
    : [];
}

/** The embedded replays of the points in view. @param {number[]} rows */
export function replaySection(rows) {
  const inView = new Set(rows);
  const replays = report.replays
    .map((match) => ({ ...match, row: rowOfPoint.get(match.point) ?? -1 }))
    .filter(({ row }) => inView.has(row));
  if (replays.length === 0) return [];
  const stage = html("div", { class: "stage" });
  const items = replays.map(({ replay, role, row, seed }) =>
    html("li", {}, watchButton(replay, stage, role), ` ${report.rows > 1 ? `${nameOfRow(row)}, ` : ""}seed ${seed}`),
  );
  const more = `The page holds ${count(report.replays.length, "match")}. Choose a point for the commands that replay others.`;
  return [html("h2", {}, "Watch a match"), html("ul", { class: "matches" }, items), stage, aside(more)];
}
