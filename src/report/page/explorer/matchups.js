// Contestants against each other. Rust works out every figure; the filters choose which are shown.

import { barChart } from "../chart/bars.js";
import { legend, seriesColour, shading } from "../chart/colour.js";
import { matrixTable } from "../chart/matrix.js";
import { valueDomain } from "../chart/scale.js";
import { aside, html, prose, simpleTable } from "../dom.js";
import { completeEstimate, count, estimateText, formatValue, intervalText } from "../format.js";
import { columns, report } from "./data.js";
import { figure } from "./figure.js";

/**
 * @typedef {(number | null)[]} EstimateData a value and the ends of its interval
 * @typedef {object} Contestant
 * @property {string} name
 * @property {EstimateData} field
 * @property {EstimateData} elo
 * @property {EstimateData} equilibrium
 * @property {string | null} verdict
 * @property {number} failed
 * @property {EstimateData[]} scores
 * @typedef {{ cells: string[], setting: string, conclusions: string[], contestants: Contestant[] }} MatchupTable
 * @typedef {{ score: string, tables: MatchupTable[], tablesLeftOut: number }} MatchupsData
 */

const MOST_TABLES = 6;
/** The width inside a figure from which `page.css` puts two side by side. */
const TWO_COLUMNS_PX = 858;
const SCORE = { name: "mean score against the others", unit: "others", isShare: true };

/** @param {EstimateData} numbers */
function estimateOf(numbers) {
  const [value, low, high] = numbers.map((number) => number ?? Number.NaN);
  return completeEstimate(value, low, high);
}

/** The tables of matchups that have a point in view. @param {number[]} rows @param {number} width */
export function matchupSection(rows, width) {
  if (!report.matchups) return [];
  // The two seats are the last columns.
  const settings = new Set(
    rows.map((row) => JSON.stringify(columns.slice(0, -2).map((column) => column.cells[column.codes[row]]))),
  );
  const [first, second] = columns.slice(-2).map((seat) => new Set(seat.codesIn(rows).map((code) => seat.cells[code])));
  const tables = report.matchups.tables.filter((table) => settings.has(JSON.stringify(table.cells)));
  const drawn = tables.slice(0, MOST_TABLES);
  const titleFor = (/** @type {MatchupTable} */ { setting }) => (setting ? `Matchups at ${setting}` : "Matchups");
  // The conclusions of every table come before any figure, so that the first screen compares them.
  const cards = drawn.map((table) => {
    const sentences = table.conclusions.map((sentence) => html("li", {}, prose(sentence)));
    return html("article", { class: "card" }, html("h3", {}, titleFor(table)), html("ul", {}, sentences));
  });
  const halfWidth = width >= TWO_COLUMNS_PX ? Math.floor(width / 2) - 24 : width;
  const figures = drawn.flatMap((table) => {
    const shown = table.contestants.filter(({ name }) => first.has(name));
    return [
      drawn.length > 1 && html("h2", {}, titleFor(table)),
      html("div", { class: "figures" }, scoresFigure(table, shown, second), fieldFigure(shown, halfWidth)),
      ratingsFigure(shown),
    ];
  });
  const hidden = Math.max(0, tables.length - MOST_TABLES) + report.matchups.tablesLeftOut;
  return [
    html("div", { class: "cards" }, cards),
    ...figures,
    hidden > 0 && aside(`${count(hidden, "more table")} not shown. Filter to see others; ratings.csv has all.`),
  ];
}

/** @param {MatchupTable} table @param {Contestant[]} shown @param {Set<string>} opponentNames */
function scoresFigure({ contestants }, shown, opponentNames) {
  const title = "Each row's score against each column";
  if (contestants[0].scores.length === 0)
    return figure(title, [], ["There are too many contestants. matchups.csv has their scores."]);
  const opponents = [...contestants.entries()].filter(([, { name }]) => opponentNames.has(name));
  const cell = (/** @type {number} */ row, /** @type {number} */ column) => {
    const [place, opponent] = opponents[column];
    const estimate = estimateOf(shown[row].scores[place]);
    const item = `${shown[row].name} against ${opponent.name}: ${estimateText(SCORE, estimate)}`;
    return Number.isNaN(estimate.value) ? undefined : { estimate, item };
  };
  const matrix = {
    rows: { title: "", labels: shown.map(({ name }) => name) },
    columns: { title: "against", labels: opponents.map(([, { name }]) => name) },
    cell,
  };
  const shades = shading(SCORE, [], "linear", true);
  const content = [legend([shades.legend]), matrixTable(matrix, SCORE, shades, { describe: (text) => text })];
  return figure(title, content, [`The mean of ${report.matchups?.score} over both seats.`]);
}

/** @param {Contestant[]} shown @param {number} width */
function fieldFigure(shown, width) {
  const bars = shown.map(({ name, field, failed }) => {
    const estimate = { ...estimateOf(field), failed };
    return { label: name, estimate, colour: seriesColour(0), item: `${name}: ${estimateText(SCORE, estimate)}` };
  });
  const frame = { width, measure: SCORE, domain: valueDomain(SCORE, [0, 1]), reference: 0.5 };
  return figure(
    "Against the whole field",
    [barChart(frame, bars, { describe: (text) => text })],
    ["In an even field, everyone scores 50%."],
  );
}

/** @param {Contestant[]} shown */
function ratingsFigure(shown) {
  const cell = (/** @type {EstimateData} */ numbers, /** @type {boolean} */ isShare) => {
    const measure = { ...SCORE, isShare };
    const estimate = estimateOf(isShare ? numbers : numbers.map((number) => number && Math.round(number) + 0));
    return [formatValue(measure, estimate.value), html("small", {}, intervalText(measure, estimate))];
  };
  const rows = shown.map(({ name, field, elo, equilibrium, verdict, failed }) => [
    [name, failed > 0 && html("small", { class: "lost" }, `${failed} failed`)],
    cell(field, true),
    cell(elo, false),
    cell(equilibrium, true),
    verdict,
  ]);
  const table = simpleTable(["contestant", "field", "Elo", "picked", "verdict"], rows);
  return figure(
    "Ratings",
    [table],
    ["“Picked” is how often well-informed players would choose it: the Nash equilibrium."],
  );
}
