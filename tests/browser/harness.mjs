// Opens pages in a browser, and reads them as a person would.

/** @import { Page } from "puppeteer-core" */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { parse } from "csv-parse/sync";
import puppeteer from "puppeteer-core";

export const ROOT = resolve(fileURLToPath(import.meta.url), "../../..");
export const DESKTOP = { width: 1280, height: 800 };
export const PHONE = { width: 390, height: 844 };

/** Long enough that only a hang reaches it, even on a busy machine. */
export const TIMEOUT_MS = 180_000;

/** @param {string} executablePath Chromium's or Firefox's */
export function launch(executablePath) {
  const options = { executablePath, timeout: TIMEOUT_MS };
  if (executablePath.includes("firefox")) return puppeteer.launch({ ...options, browser: "firefox" });
  // Chromium's sandbox refuses to start as root.
  return puppeteer.launch({ ...options, args: process.getuid?.() === 0 ? ["--no-sandbox"] : [] });
}

/** @param {string} folder @param {string} file @returns {Record<string, string>[]} */
export function readCsv(folder, file) {
  return parse(readFileSync(join(folder, file)), { columns: true });
}

let visits = 0;

/**
 * A new URL for a folder's page. Its query makes the browser load the page afresh, which a new fragment alone would not.
 * @param {string} folder @param {Record<string, string> | string[][]} choices
 */
export function urlOf(folder, choices = {}) {
  return `${pathToFileURL(join(folder, "report.html"))}?${visits++}#${new URLSearchParams(choices)}`;
}

/** The text of each element that a selector matches. @param {Page} page @param {string} selector */
export function texts(page, selector) {
  return page.$$eval(selector, (nodes) => nodes.map((node) => node.textContent ?? ""));
}

/**
 * Clicks the first element that a selector matches and whose text starts so.
 * @param {Page} page @param {string} selector @param {string} text
 */
export async function press(page, selector, text) {
  const index = (await texts(page, selector)).findIndex((found) => found.startsWith(text));
  assert.notEqual(index, -1, `no ${selector} starts with ${text}`);
  await (await page.$$(selector))[index].click();
}

/** Puppeteer's own `focus` refuses an SVG element. @param {Page} page @param {string} selector */
export function focus(page, selector) {
  return page.$eval(selector, (node) => /** @type {SVGElement} */ (node).focus());
}

/**
 * What a chart says of each of its marks, found by stepping through them with the arrow key. The key's events are made
 * in the page, as a round trip for each takes most of a test's time.
 * @param {Page} page @param {string} selector
 */
export function tooltips(page, selector) {
  return page.$eval(selector, (chart) => {
    /** @type {string[]} */
    const said = [];
    for (;;) {
      chart.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight" }));
      const text = document.querySelector(".tooltip")?.textContent ?? "";
      if (text === said.at(-1)) return said;
      said.push(text);
    }
  });
}

/** The numbers in some text. @param {string} text */
export function numbersIn(text) {
  return (text.replace(/(?<=\d),(?=\d{3})/g, "").match(/-?\d+(\.\d+)?/g) ?? []).map(Number);
}

/** Asserts that a number shown to four digits stands for `exact`. @param {number} shown @param {number} exact */
export function assertShows(shown, exact) {
  assert.ok(Math.abs(shown - exact) <= 5.1e-4 * Math.abs(exact), `${shown} is shown for ${exact}`);
}

/** @param {Record<string, string>[]} rows @param {string} column */
export function meanOf(rows, column) {
  return rows.reduce((sum, row) => sum + Number(row[column]), 0) / rows.length;
}

/**
 * What is wrong with how a page is laid out: text under 11 px, sideways scrolling, and text such as "NaN".
 * It runs in the page.
 */
export function findLayoutFaults() {
  const faults = [];
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const [parent, text] = [walker.currentNode.parentElement, walker.currentNode.textContent ?? ""];
    if (!parent || !text.trim() || parent.getClientRects().length === 0) continue;
    const scale = parent instanceof SVGGraphicsElement ? (parent.getScreenCTM()?.a ?? 1) : 1;
    const size = Number.parseFloat(getComputedStyle(parent).fontSize) * scale;
    if (size < 10.99) faults.push(`${size} px: ${text}`);
    if (/NaN|undefined|Infinity|\[object/.test(text)) faults.push(`text: ${text}`);
  }
  if (document.querySelector('path[d*="NaN"]')) faults.push("a path has NaN");
  const { scrollWidth, clientWidth } = document.documentElement;
  if (scrollWidth > clientWidth) faults.push(`the page is ${scrollWidth} px wide`);
  return faults;
}
