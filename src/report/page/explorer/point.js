// Opens a point. The open point is a choice like any other, so its URL can be sent.

import { html } from "../dom.js";
import { pointNumbers } from "./data.js";
import { update } from "./state.js";

/** @param {number} row */
export function openPoint(row) {
  update({ point: String(pointNumbers[row]) });
}

/** A link that opens a point, and keeps the other choices. @param {number} row @param {string} text */
export function pointLink(row, text) {
  const click = (/** @type {Event} */ event) => {
    event.preventDefault();
    openPoint(row);
  };
  return html("a", { href: `#point=${pointNumbers[row]}`, click }, text);
}
