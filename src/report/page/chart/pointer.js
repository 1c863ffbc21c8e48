// Lets the mouse, a finger and the keyboard reach the marks of a chart.

import { html, svg } from "../dom.js";

/**
 * What a chart says of its items, and what choosing one does.
 * @template T
 * @typedef {{ describe: (item: T) => string, pick?: (item: T) => void }} Actions
 */

/** A pointer further than this from every mark selects none. */
const REACH_PX = 28;
/** @type {Record<string, number>} */
const ARROW_STEPS = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1, PageDown: 20, PageUp: -20 };

const tooltip = document.body.appendChild(html("div", { class: "tooltip", role: "status", hidden: true }));
addEventListener("scroll", hideTooltip, { passive: true, capture: true });

export function hideTooltip() {
  tooltip.hidden = true;
}

/** Shows text above a place in the window. @param {Element} chart @param {string} text @param {number[]} place */
function showTooltip(chart, text, [x, y]) {
  // A modal dialog hides everything outside it.
  const host = chart.closest("dialog") ?? document.body;
  if (tooltip.parentNode !== host) host.append(tooltip);
  tooltip.textContent = text;
  tooltip.hidden = false;
  const { offsetWidth: width, offsetHeight: height } = tooltip;
  tooltip.style.left = `${Math.max(4, Math.min(x - width / 2, document.documentElement.clientWidth - width - 4))}px`;
  tooltip.style.top = `${y - height - 14 > 0 ? y - height - 14 : y + 18}px`;
}

/**
 * Pointing at a mark describes it, and a click or tap picks it. The arrow keys step through the marks; Enter picks.
 * @template T
 * @param {SVGSVGElement} chart @param {{ x: number, y: number, item: T }[]} marks @param {Actions<T>} actions
 * @param {number} xWeight how much horizontal distance counts: 0 makes each mark reach across the chart
 */
export function makeInteractive(chart, marks, { describe, pick }, xWeight = 1) {
  const ring = chart.appendChild(svg("circle", { class: "cursor", r: 0 }));
  let current = -1;
  const select = (/** @type {number} */ index) => {
    current = index;
    const mark = marks[index];
    ring.setAttribute("r", mark ? "7" : "0");
    chart.style.cursor = mark && pick ? "pointer" : "";
    if (!mark) return hideTooltip();
    ring.setAttribute("transform", `translate(${mark.x} ${mark.y})`);
    const box = chart.getBoundingClientRect();
    showTooltip(chart, describe(mark.item), [box.left + mark.x, box.top + mark.y]);
  };
  const selectNearest = (/** @type {MouseEvent} */ event) => {
    const box = chart.getBoundingClientRect();
    let [nearest, least] = [-1, REACH_PX];
    marks.forEach(({ x, y }, index) => {
      const distance = Math.hypot((event.clientX - box.left - x) * xWeight, event.clientY - box.top - y);
      if (distance < least) [nearest, least] = [index, distance];
    });
    select(nearest);
  };
  const pickCurrent = () => marks[current] && pick?.(marks[current].item);

  chart.setAttribute("tabindex", "0");
  chart.addEventListener("mousemove", selectNearest);
  chart.addEventListener("mouseleave", () => select(-1));
  chart.addEventListener("blur", () => select(-1));
  chart.addEventListener("click", (event) => {
    selectNearest(event);
    pickCurrent();
  });
  chart.addEventListener("keydown", (event) => {
    if (event.key === "Enter" || event.key === " ") pickCurrent();
    else if (event.key in ARROW_STEPS)
      select(Math.max(0, Math.min(marks.length - 1, current + ARROW_STEPS[event.key])));
    else return;
    event.preventDefault();
  });
}

/** Makes the buttons of a table one tab stop, within which the arrow keys move. @param {HTMLTableElement} table */
export function addArrowKeyNavigation(table) {
  const buttons = [...table.tBodies[0].querySelectorAll("button")];
  buttons.forEach((button, index) => {
    button.tabIndex = index === 0 ? 0 : -1;
  });
  table.tBodies[0].addEventListener("keydown", (event) => {
    const step = ARROW_STEPS[event.key];
    const from = /** @type {HTMLButtonElement} */ (event.target);
    if (!step) return;
    const columnOf = (/** @type {HTMLElement} */ button) => button.closest("td")?.cellIndex;
    const isSideways = event.key === "ArrowLeft" || event.key === "ArrowRight";
    const line = isSideways ? buttons : buttons.filter((button) => columnOf(button) === columnOf(from));
    line[line.indexOf(from) + step]?.focus();
    event.preventDefault();
  });
}
