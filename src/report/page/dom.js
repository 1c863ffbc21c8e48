// Builds elements. Strings become text nodes and nothing here parses markup, so a user's label stays text.

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => void)>} Attributes */

/**
 * Sets attributes and appends children. A function listens for the event of its name; false, null and undefined
 * are skipped.
 * @template {Element} T
 * @param {T} node @param {Attributes} attributes @param {(Child | Child[])[]} children
 */
function populate(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== false && value !== null && value !== undefined) node.setAttribute(name, String(value));
  }
  for (const child of children.flat()) if (child) node.append(child);
  return node;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag @param {Attributes} attributes @param {(Child | Child[])[]} children
 */
export function html(tag, attributes = {}, ...children) {
  return populate(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} K
 * @param {K} tag @param {Attributes} attributes @param {(Child | Child[])[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return populate(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** Replaces all that a node holds. @param {Element} node @param {(Child | Child[])[]} children */
export function refill(node, ...children) {
  node.replaceChildren();
  populate(node, {}, children);
}

/** An element of the page's skeleton. @param {string} id */
export function byId(id) {
  const node = document.getElementById(id);
  if (!node) throw new Error(`the page has no #${id}`);
  return node;
}

/** The JSON that Rust wrote into an element. @param {Element} node @returns {any} */
export function readJson(node) {
  return JSON.parse(node.textContent ?? "");
}

/** A sentence in which names stand between backticks. @param {string} text */
export function prose(text) {
  return text.split("`").map((part, index) => (index % 2 === 1 ? html("code", {}, part) : part));
}

/** Small print. @param {(Child | Child[])[]} children */
export function aside(...children) {
  return html("p", { class: "aside" }, ...children);
}

/**
 * A drop-down list under its label.
 * @param {string} label @param {[value: string, text: string, group?: string][]} options
 * @param {string} chosen @param {(value: string) => void} choose
 */
export function dropDown(label, options, chosen, choose) {
  const select = html("select", { id: `choose-${label.replaceAll(" ", "-")}`, change: () => choose(select.value) });
  for (const [group, members] of groupBy(options, (option) => option[2] ?? "")) {
    const parent = group ? select.appendChild(html("optgroup", { label: group })) : select;
    for (const [value, text] of members) parent.append(html("option", { value, selected: value === chosen }, text));
  }
  return html("label", { class: "choice" }, html("span", {}, label), select);
}

/**
 * A table that scrolls sideways when it is too wide. The first cell of each row is its heading.
 * @param {string[]} headings @param {(Child | Child[])[][]} rows
 */
export function simpleTable(headings, rows) {
  const head = headings.map((heading) => html("th", { scope: "col" }, heading));
  const body = rows.map((cells) =>
    html(
      "tr",
      {},
      cells.map((cell, index) => (index === 0 ? html("th", { scope: "row" }, cell) : html("td", {}, cell))),
    ),
  );
  const table = html("table", {}, html("thead", {}, html("tr", {}, head)), html("tbody", {}, body));
  return html("div", { class: "scroll", tabindex: 0 }, table);
}

/**
 * Calls `draw` now, and again whenever the element's width changes.
 * @param {Element} node @param {number} width its width now @param {(width: number) => void} draw
 */
export function drawToFit(node, width, draw) {
  let drawnWidth = width;
  const redraw = () => {
    if (node.clientWidth === drawnWidth) return;
    drawnWidth = node.clientWidth;
    draw(drawnWidth);
  };
  draw(width);
  new ResizeObserver(() => requestAnimationFrame(redraw)).observe(node);
}

/**
 * Groups items by a key, in order of first appearance.
 * @template T, K
 * @param {Iterable<T>} items @param {(item: T) => K} keyOf
 */
export function groupBy(items, keyOf) {
  /** @type {Map<K, T[]>} */
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}
