// Plays a replay: panels of timed marks, under one play button and one slider. `mod.rs` writes the data.
// It imports nothing, so that a page can hold it in a script element of its own.

/**
 * @typedef {"area" | "circle" | "line" | "band" | "dot" | "cross" | "square" | "label"} MarkKind
 *
 * @typedef {object} Mark
 * @property {MarkKind} k Its kind.
 * @property {number[]} p Its coordinates on the panel's grid, as x, y, x, y and so on, and then a circle's radius.
 * @property {string} [s] A label's text.
 * @property {number} [f] The first tick in which it is shown.
 * @property {number} [u] The first tick in which it is no longer shown.
 * @property {number[]} [m] The path of its origin, as tick, x, y, tick, x, y and so on.
 *
 * @typedef {{ label: string, colour: string, marks: Mark[] }} Layer
 * @typedef {{ label: string, values: [number, number][] }} Counter Each pair is a tick and the value from then on.
 *
 * @typedef {object} Panel
 * @property {string} title
 * @property {[number, number]} size Its width and height on its grid.
 * @property {number} tickSeconds
 * @property {[number, number][]} clock Pairs of seconds of playback and the panel's tick then.
 * @property {Layer[]} layers From the back to the front.
 * @property {Counter[]} counters
 *
 * @typedef {{ title: string, panels: Panel[] }} Replay
 */

const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4];
const SLIDER_STEPS = 1000;
/** The most of the window's height that a panel takes. */
const TALLEST_SHARE = 0.62;
const LINE_HEIGHT = 14;

/**
 * Shows a replay, paused at its start, in place of an element's children.
 * @param {Element} element
 * @param {Replay} replay
 * @returns {() => void} A function that stops it for good.
 */
export function mountReplay(element, replay) {
  const panels = replay.panels.map(createPanel);
  const length = Math.max(...replay.panels.map(({ clock }) => clock[clock.length - 1][0]));
  const { controls, button, slider, speed } = createControls();
  const views = html("div", "replay-panels", ...panels.map((panel) => panel.element));
  const root = html("div", "replay", html("p", "replay-title", replay.title), controls, views);
  element.replaceChildren(root);

  let position = 0;
  /** The animation frame that has been requested, or 0 while paused. */
  let request = 0;

  /** @param {number} seconds */
  function seek(seconds) {
    position = Math.min(seconds, length);
    slider.value = String((position / length) * SLIDER_STEPS);
    const clocks = panels.map((panel) => panel.show(position));
    slider.setAttribute("aria-valuetext", clocks[0]);
  }

  function pause() {
    cancelAnimationFrame(request);
    request = 0;
    button.textContent = "Play";
  }

  /** @param {number} previous The time of the frame before, in milliseconds. */
  function playFrom(previous) {
    request = requestAnimationFrame((now) => {
      // A hidden tab gets no frames, and should not skip ahead when it is shown again.
      const elapsed = Math.min(Math.max(now - previous, 0) / 1000, 0.25);
      seek(position + elapsed * Number(speed.value));
      if (position < length) playFrom(now);
      else pause();
    });
  }

  function toggle() {
    if (request) return pause();
    if (position >= length) seek(0);
    button.textContent = "Pause";
    playFrom(performance.now());
  }

  button.addEventListener("click", toggle);
  slider.addEventListener("input", () => {
    pause();
    seek((slider.valueAsNumber / SLIDER_STEPS) * length);
  });
  slider.addEventListener("keydown", (event) => {
    if (event.key !== " ") return;
    event.preventDefault();
    toggle();
  });

  let width = -1;
  function layOut() {
    if (root.clientWidth === width) return;
    width = root.clientWidth;
    for (const panel of panels) panel.layOut();
    seek(position);
  }
  // Laying out changes the height, which an observer may not do within its own callback.
  const observer = new ResizeObserver(() => requestAnimationFrame(layOut));
  observer.observe(root);
  layOut();

  return () => {
    pause();
    observer.disconnect();
  };
}

function createControls() {
  const button = html("button", "", "Play");
  button.type = "button";
  const slider = Object.assign(html("input", ""), { type: "range", min: "0", max: String(SLIDER_STEPS), value: "0" });
  slider.setAttribute("aria-label", "Time");
  const options = SPEEDS.map((factor) => new Option(`${factor}×`, String(factor), factor === 1, factor === 1));
  const speed = html("select", "", ...options);
  speed.setAttribute("aria-label", "Speed");
  return { controls: html("div", "replay-controls", button, slider, speed), button, slider, speed };
}

/** @param {Panel} panel */
function createPanel(panel) {
  const layers = panel.layers.map(createLayer);
  const stage = svg("svg", { class: "replay-stage", role: "img", "aria-label": panel.title });
  stage.append(...layers.map((layer) => layer.element));
  const clock = html("span", "replay-clock");
  const values = panel.counters.map(() => html("b", ""));
  const counters = panel.counters.map(({ label }, index) => html("span", "", label, values[index]));
  const element = html(
    "div",
    "replay-panel",
    html("div", "replay-caption", html("span", "", panel.title), clock),
    stage,
    html("div", "replay-counters", ...counters),
    html("div", "replay-legend", ...panel.layers.filter(({ label }) => label).map(legendEntry)),
  );
  const lastSecond = panel.clock[panel.clock.length - 1][1] * panel.tickSeconds;
  let scale = 1;

  function layOut() {
    const [across, down] = panel.size;
    scale = Math.min(element.clientWidth / across, (innerHeight * TALLEST_SHARE) / down);
    setAttributes(stage, { width: across * scale, height: down * scale });
    for (const layer of layers) layer.drawStill(scale);
  }

  /**
   * @param {number} seconds Of playback.
   * @returns {string} The panel's own time, in words.
   */
  function show(seconds) {
    const [tick] = interpolate(panel.clock.flat(), 2, seconds);
    for (const layer of layers) layer.drawTimed(scale, tick);
    panel.counters.forEach((counter, index) => {
      const latest = lastAtOrBefore(counter.values.length, (nth) => counter.values[nth][0], tick);
      values[index].textContent = formatNumber(latest < 0 ? 0 : counter.values[latest][1]);
    });
    const time = `${formatTime(Math.max(tick, 0) * panel.tickSeconds, lastSecond)} of ${formatTime(lastSecond, lastSecond)}`;
    clock.textContent = time;
    return time;
  }

  return { element, layOut, show };
}

/**
 * Marks that never change are drawn only when the panel's size does.
 * @param {Layer} layer
 */
function createLayer(layer) {
  /** @param {Mark} mark */
  const isStill = (mark) => mark.f === undefined && mark.u === undefined && !mark.m;
  const stillMarks = layer.marks.filter(isStill);
  const timedMarks = layer.marks.filter((mark) => !isStill(mark));
  const [still, timed] = [svg("g", {}), svg("g", {})];
  const element = svg("g", {}, still, timed);
  element.style.color = layer.colour;
  return {
    element,
    /** @param {number} scale */
    drawStill: (scale) => still.replaceChildren(...drawMarks(stillMarks, scale, 0)),
    /**
     * @param {number} scale
     * @param {number} tick
     */
    drawTimed(scale, tick) {
      const shown = timedMarks.filter(({ f = 0, u = Infinity }) => f <= tick && tick < u);
      timed.replaceChildren(...drawMarks(shown, scale, tick));
    },
  };
}

/**
 * One path for each kind of mark, and then the labels.
 * @param {Mark[]} marks
 * @param {number} scale Pixels for each step of the grid.
 * @param {number} tick
 * @returns {SVGElement[]}
 */
function drawMarks(marks, scale, tick) {
  /** @type {Map<MarkKind, string>} */
  const paths = new Map();
  /** @type {SVGElement[]} */
  const labels = [];
  for (const mark of marks) {
    const origin = mark.m ? interpolate(mark.m, 3, tick) : [0, 0];
    const pixels = mark.p.map((number, index) => {
      const isRadius = mark.k === "circle" && index === 2;
      return Math.round((number + (isRadius ? 0 : origin[index % 2])) * scale * 10) / 10;
    });
    if (mark.k === "label") labels.push(...drawLabel(mark.s ?? "", pixels));
    else paths.set(mark.k, (paths.get(mark.k) ?? "") + outline(mark.k, pixels));
  }
  return [...Array.from(paths, ([kind, d]) => svg("path", { class: `replay-${kind}`, d })), ...labels];
}

/**
 * A mark's shape, as SVG path data.
 * @param {MarkKind} kind
 * @param {number[]} pixels
 * @returns {string}
 */
function outline(kind, pixels) {
  const [x, y, ...rest] = pixels;
  /** @param {number} r */
  const circle = (r) => `M${x - r} ${y}a${r} ${r} 0 0 1 ${2 * r} 0a${r} ${r} 0 0 1 ${-2 * r} 0`;
  switch (kind) {
    case "area": {
      const [right, bottom] = rest;
      return `M${x} ${y}H${Math.max(right, x + 1)}V${Math.max(bottom, y + 1)}H${x}z`;
    }
    case "circle": {
      const [radius] = rest;
      return circle(Math.max(radius, 2));
    }
    case "line":
    case "band":
      return pixels.length > 0 ? `M${pixels.join(" ")}` : "";
    case "cross":
      return `M${x - 4} ${y - 4}l8 8m0-8l-8 8`;
    case "square":
      return `M${x - 5} ${y - 5}h10v10h-10z`;
    default:
      return circle(4);
  }
}

/**
 * Lines of text, centred just above a position.
 * @param {string} text
 * @param {number[]} position
 */
function drawLabel(text, [x, y]) {
  const lines = text.split("\n");
  return lines.map((line, index) => svg("text", { x, y: y - 9 - LINE_HEIGHT * (lines.length - 1 - index) }, line));
}

/** @param {Layer} layer */
function legendEntry({ label, colour, marks: [{ k: kind }] }) {
  /** @type {Partial<Record<MarkKind, number[]>>} */
  const samples = { area: [2, 3, 14, 13], circle: [8, 8, 5], line: [1, 8, 15, 8], band: [2, 8, 14, 8] };
  const path = svg("path", { class: `replay-${kind}`, d: outline(kind, samples[kind] ?? [8, 8]) });
  const sample = svg("svg", { width: 16, height: 16, "aria-hidden": "true" }, path);
  sample.style.color = colour;
  return html("span", "", sample, label);
}

/**
 * The values at a time, by linear interpolation between keyframes. They hold still before the first and after the last.
 * @param {number[]} keyframes Each is a time and then its values, one after another, in order of time.
 * @param {number} stride How many numbers a keyframe has.
 * @param {number} time
 * @returns {number[]}
 */
function interpolate(keyframes, stride, time) {
  const count = keyframes.length / stride;
  const latest = lastAtOrBefore(count, (nth) => keyframes[nth * stride], time);
  const from = Math.max(latest, 0) * stride;
  const to = Math.min(latest + 1, count - 1) * stride;
  const share = from === to ? 0 : (time - keyframes[from]) / (keyframes[to] - keyframes[from]);
  return keyframes
    .slice(from + 1, from + stride)
    .map((value, nth) => value + (keyframes[to + 1 + nth] - value) * share);
}

/**
 * Binary search for the last of some ordered times that is not after `time`; -1 if there is none.
 * @param {number} count
 * @param {(nth: number) => number} timeOf
 * @param {number} time
 */
function lastAtOrBefore(count, timeOf, time) {
  let [low, high] = [0, count];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (timeOf(middle) <= time) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

/** @param {number} number */
function formatNumber(number) {
  // Adding zero turns -0 into 0.
  return (number + 0).toLocaleString("en", { maximumFractionDigits: number < 100 ? 1 : 0 });
}

/**
 * A time as `1.25 s`, `4:05` or `2:04:05`, whichever suits the longest that it will be shown beside.
 * @param {number} seconds
 * @param {number} longest
 */
function formatTime(seconds, longest) {
  if (longest < 100) return `${seconds.toFixed(2)} s`;
  const whole = Math.round(seconds);
  /** @param {number} number */
  const padded = (number) => String(number).padStart(2, "0");
  const minutes = Math.floor(whole / 60);
  const head = longest < 3600 ? minutes : `${Math.floor(minutes / 60)}:${padded(minutes % 60)}`;
  return `${head}:${padded(whole % 60)}`;
}

/**
 * An HTML element. Strings among its children become text, never markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
function html(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

/**
 * An SVG element. Strings among its children become text, never markup.
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  setAttributes(element, attributes);
  element.append(...children);
  return element;
}

/**
 * @param {Element} element
 * @param {Record<string, string | number>} attributes
 */
function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
}
