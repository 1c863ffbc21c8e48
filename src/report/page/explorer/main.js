// Starts the page of a sweep, and redraws it whenever a choice or its width changes.

/** @import { Child } from "../dom.js" */
import { hideTooltip } from "../chart/pointer.js";
import { byId, drawToFit, html, refill } from "../dom.js";
import { relevantAxes } from "./analysis.js";
import { report } from "./data.js";
import { pointDetail, refreshDialog } from "./detail.js";
import { exploreSection } from "./explore.js";
import { figureWidth } from "./figure.js";
import { createFilters, filtersInWords } from "./filters.js";
import { findingsCard } from "./findings.js";
import { replaySection, stopReplay } from "./matches.js";
import { matchupSection } from "./matchups.js";
import { categoryFigures, curveFigures, failureList } from "./sections.js";
import { choices, onUpdate, rowsInView } from "./state.js";
import { tableSection } from "./table.js";
import { currentView, orderedHeadlines } from "./view.js";

const MOST_CARDS = 6;

const results = byId("results");
const filters = createFilters();
if (report.rows > 1) byId("filters").append(filters.panel);

/** @param {string} title @param {Child[]} content */
function titled(title, content) {
  return content.length > 0 ? [html("h2", {}, title), ...content] : [];
}

/**
 * The metrics whose cards go above the charts, and those whose cards go below. Above go the headlines that the scenario
 * asks about; failing that, those that some axis changes; failing that, all.
 */
function cardMetrics() {
  // The score of matchups is the first seat's, so its best point would say little.
  const all = orderedHeadlines.filter((metric) => metric.name !== report.matchups?.score).slice(0, MOST_CARDS);
  const changing = all.filter((metric) => relevantAxes(metric).length > 0);
  const askedAbout = all.filter((metric) => metric.data.isAskedAbout);
  const leading = [askedAbout, changing].find((some) => some.length > 0 && report.rows > 1) ?? all;
  return [leading, all.filter((metric) => !leading.includes(metric))];
}

/**
 * Each section's content, by its id.
 * @param {number[]} rows @param {number} width @returns {Record<string, Child[]>}
 */
function sections(rows, width) {
  if (rows.length === 0) return { empty: [html("p", { class: "big" }, "No point passes these filters.")] };
  const view = report.metrics.length > 0 ? currentView(rows) : undefined;
  const [leading, others] = cardMetrics().map((some) => {
    const cards = some.map((metric) => findingsCard(metric, rows, metric === view?.metric));
    return cards.length > 0 ? [html("div", { class: "cards" }, cards)] : [];
  });
  const categories = titled("Categories", categoryFigures(rows, width));
  return {
    // A game with no numeric metric opens on its categories.
    ...(orderedHeadlines.length === 0 && { categories }),
    matchups: matchupSection(rows, width),
    findings: leading,
    explore: view
      ? report.rows > 1
        ? exploreSection(view, width)
        : pointDetail(view.metric, 0, Math.min(width, 720))
      : [],
    "other-findings": others,
    categories,
    curves: titled("Over time", curveFigures(rows, width)),
    replays: report.rows > 1 ? replaySection(rows) : [],
    failures: titled("Failed matches", failureList(rows)),
    points: report.rows > 1 ? tableSection(rows) : [],
  };
}

/** Redraws the results, and keeps the reader's place in them. */
function drawResults() {
  const focused = document.activeElement?.id;
  const scrolled = document.getElementById("points-scroll")?.scrollLeft;
  const rows = rowsInView();
  const drawn = Object.entries(sections(rows, figureWidth(results))).filter(([, content]) => content.length > 0);
  hideTooltip();
  stopReplay();
  filters.refresh(rows);
  refill(
    results,
    html("p", { class: "print-only" }, filtersInWords()),
    drawn.map(([id, content]) => html("section", { id }, content)),
  );
  if (scrolled) document.getElementById("points-scroll")?.scrollTo(scrolled, 0);
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

function drawDialog() {
  const focused = document.activeElement?.id;
  if (report.metrics.length > 0) refreshDialog(currentView([]).metric);
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

/** The choices that the results depend on. Opening a point leaves them as they are, with the focus where it was. */
function resultChoices() {
  return [...choices].filter(([key]) => key !== "point").join();
}

let drawnChoices = resultChoices();
drawToFit(results, results.clientWidth, drawResults);
drawDialog();
onUpdate(() => {
  if (resultChoices() !== drawnChoices) drawResults();
  drawnChoices = resultChoices();
  drawDialog();
});
