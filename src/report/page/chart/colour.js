// Colours and legends. Colours are CSS expressions over the theme's variables, so a change of theme needs no redraw.

/** @import { Measure } from "../format.js" */
/** @import { ScaleKind } from "./scale.js" */
import { html } from "../dom.js";
import { formatValue } from "../format.js";
import { extent, fraction, usesLogScale } from "./scale.js";

/** How many series have a colour of their own. */
export const MOST_SERIES = 8;
/** Shades are rounded to this many steps, so that a chart can draw all the cells of one shade as one path. */
const SHADE_STEPS = 32;

/** The colour of one of several named things. @param {number} index */
export function seriesColour(index) {
  return `var(--series-${index % MOST_SERIES})`;
}

/** The colour of a line or dot that stands for a number, from 0 for the least to 1. @param {number} place */
export function orderedColour(place) {
  const along = (Math.round(place * SHADE_STEPS) / SHADE_STEPS) * 3;
  const stop = Math.min(2, Math.floor(along));
  return `color-mix(in oklab, var(--ramp-${stop + 1}) ${Math.round((along - stop) * 100)}%, var(--ramp-${stop}))`;
}

/** @typedef {{ colour: (value: number) => string, legend: HTMLElement }} Shading */

/**
 * Background colours for cells. A share is neutral at 50%, blue above and orange below. Other measures go from pale
 * to strong, on a log scale if they span decades.
 * @param {Measure} measure @param {number[]} values @param {ScaleKind} kind
 * @param {boolean} underText whether to keep the colours pale enough to read numbers on
 * @returns {Shading}
 */
export function shading(measure, values, kind, underText) {
  const [min, max] = measure.isShare ? [0, 1] : extent(values);
  const domain = { min, max, isLog: !measure.isShare && usesLogScale(values, kind) };
  const tint = (/** @type {string} */ hue, /** @type {number} */ strength) => {
    const rounded = Math.round(strength * SHADE_STEPS) / SHADE_STEPS;
    return `color-mix(in oklab, var(${hue}) ${underText ? 4 + 54 * rounded : 6 + 94 * rounded}%, var(--surface))`;
  };
  const atPlace = (/** @type {number} */ place) => {
    if (!measure.isShare) return tint(underText ? "--above" : "--heat", place);
    return tint(place < 0.5 ? "--below" : "--above", Math.abs(place - 0.5) * 2);
  };
  return { colour: (value) => atPlace(fraction(domain, value)), legend: rampKey(measure, domain, atPlace) };
}

/**
 * A legend entry for a continuous range of colours.
 * @param {Measure} measure @param {{ min: number, max: number, isLog: boolean }} domain
 * @param {(place: number) => string} colourAt
 */
export function rampKey(measure, { min, max, isLog }, colourAt) {
  const stops = [0, 0.25, 0.5, 0.75, 1].map(colourAt).join(", ");
  const ramp = html("i", { class: "ramp", style: `background: linear-gradient(to right, ${stops})` });
  return html("span", {}, formatValue(measure, min), ramp, formatValue(measure, max), isLog && " (log scale)");
}

/** A legend entry for one colour. @param {string} colour @param {string} meaning */
export function colourKey(colour, meaning) {
  return html("span", {}, html("i", { style: `background: ${colour}` }), meaning);
}

/** @param {(Node | string | false | undefined)[]} entries */
export function legend(entries) {
  const nodes = entries.map((entry) => entry && (typeof entry === "string" ? html("span", {}, entry) : entry));
  return html("div", { class: "legend" }, nodes);
}
