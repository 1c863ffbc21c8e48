// Single matches: how they spread, which are worth a look, and replays.

/** @import { Metric } from "./data.js" */
import { boxPlot } from "../chart/bars.js";
import { valueDomain } from "../chart/scale.js";
import { histogram } from "../chart/xy.js";
import { aside, html } from "../dom.js";
import { brief } from "../format.js";
import { nameOfRow, pointNumbers, report, rowOfPoint, unpack } from "./data.js";
import { betterOf } from "./state.js";

/**
 * The replay player is a script of its own, which puts `mountReplay` on the global object.
 * @typedef {typeof import("../../replay/player.js")} Player
 * @typedef {Parameters<Player["mountReplay"]>[1]} Replay
 */

/** Stops the replay that is playing. @type {(() => void) | undefined} */
let stopPlayer;

export function stopReplay() {
  stopPlayer?.();
  stopPlayer = undefined;
}

/**
 * A button that plays an embedded match in `stage`.
 * @param {Replay} replay @param {HTMLElement} stage @param {string} text
 */
function watchButton(replay, stage, text) {
  const click = () => {
    stopReplay();
    const screen = html("div");
    stage.replaceChildren(screen);
    const player = /** @type {Player} */ (/** @type {unknown} */ (globalThis));
    const stop = player.mountReplay(screen, replay);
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
  const domain = valueDomain(metric, [min, p05, p50, p95, max, metric.values[row]]);
  return [boxPlot({ width, measure: metric, domain }, { min, p05, p50, p95, max }), words];
}

/**
 * A point's best, typical and worst matches, and one with no value.
 * @param {Metric} metric @param {number} row
 */
function notableSeeds(metric, row) {
  const match = (/** @type {string} */ role, /** @type {"min" | "typical" | "max"} */ statistic) => ({
    role,
    value: metric.statistic(statistic)[row],
    seed: metric.statistic(`${statistic}_seed`)[row],
  });
  const byDirection = {
    Low: [match("Best", "min"), match("Typical", "typical"), match("Worst", "max")],
    High: [match("Best", "max"), match("Typical", "typical"), match("Worst", "min")],
    neither: [match("Highest", "max"), match("Typical", "typical"), match("Lowest", "min")],
  };
  const areAlike = metric.statistic("min")[row] === metric.statistic("max")[row];
  const matches = areAlike ? [match("Typical", "min")] : byDirection[betterOf(metric) ?? "neither"];
  const role = metric.absent === "lost" ? "Lost" : "No value";
  const absent = { role, value: Number.NaN, seed: metric.statistic("missing_seed")[row] };
  return [...matches, absent].filter(({ seed }) => !Number.isNaN(seed));
}

/**
 * A point's notable matches, each with its replay or the command that makes one.
 * @param {Metric} metric @param {number} row
 */
export function notableMatches(metric, row) {
  const stage = html("div", { class: "stage" });
  const point = pointNumbers[row];
  const replays = report.replays.filter((match) => match.point === point && match.metrics.includes(metric.name));
  const items = notableSeeds(metric, row).map(({ role, value, seed }) => {
    const embedded = replays.find((match) => match.seed === seed);
    const trace = report.traceCommand.replace("POINT", String(point)).replace("SEED", String(seed));
    const outcome = metric.isShare ? (value ? "yes" : "no") : brief(value);
    const text = Number.isNaN(value) ? `seed ${seed} ` : `${outcome}, seed ${seed} `;
    const wayToWatch = embedded ? watchButton(embedded.replay, stage, "Watch") : command(trace);
    return html("li", {}, html("b", {}, `${role}: `), text, wayToWatch);
  });
  const list = html("ul", { class: "matches" }, items);
  const hint = list.querySelector(".command") && aside("Run a command in the folder that holds this page.");
  return [list, stage, hint ?? ""];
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
  const more = "Choose a point for the commands that replay other matches.";
  return [html("h2", {}, "Watch a match"), html("ul", { class: "matches" }, items), stage, aside(more)];
}
