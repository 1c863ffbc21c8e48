// The sweep that Rust wrote into the page. Each point is a row, and each axis column or metric is a field.

/** @import { Backdrop } from "../chart/heat.js" */
/** @import { Replay } from "./matches.js" */
/** @import { Estimate } from "../format.js" */
import { byId, readJson } from "../dom.js";
import { listOf, OWN_MARK } from "../format.js";

/**
 * A column of numbers with commas between. An empty cell is NaN, and a lone cell stands for every row.
 * @typedef {string} Packed
 */

/** @typedef {"mean" | "missing_share" | "ci_low" | "ci_high" | "min" | "p05" | "p50" | "p95" | "max"} Summary */
/** @typedef {Summary | "min_seed" | "max_seed" | "typical" | "typical_seed" | "missing_seed"} Statistic */

/**
 * Levels of one axis of a matrix that the level `by` dominates.
 * @typedef {{ axis: number, otherAxis: number, options: string[], by: string, isSure: boolean }} DominatedGroup
 */

/**
 * @typedef {object} MetricData
 * @property {string} name
 * @property {string} unit
 * @property {string} meaning
 * @property {boolean} isShare
 * @property {boolean} isTime whether having no value means "never", which ranks after every time
 * @property {boolean} isHeadline
 * @property {boolean} isAskedAbout whether the scenario itself marks it as a headline
 * @property {"Low" | "High" | null} better
 * @property {[category: string, value: string] | null} category if it is the share of one value of a category
 * @property {Partial<Record<Statistic, Packed>>} statistics
 * @property {number[][]} ties lists of points, in each of which the others cannot be told apart from the first
 * @property {boolean} mayHaveMoreTies whether the search for ties with the best point stopped at its limit
 * @property {{ points: number[], groups: DominatedGroup[] }[]} dominance the dominated options of each matrix
 * @property {Packed | null} matches its value in single matches, if the sweep has one point
 */

/**
 * @typedef {{ name: string, unit: string, own: string | null, cells: string[], codes: Packed }} ColumnData
 * @typedef {{ name: string, isTable: boolean, levels: number, stride: number, columns: ColumnData[] }} AxisData
 * @typedef {{ point: number, time_s: Packed, mean: Packed, low: Packed, high: Packed, n: Packed }} CurveData
 * @typedef {{ point: number, seed: number, cause: string, log: string, replay: string }} FailureData
 */

/**
 * @typedef {object} ReportData
 * @property {number} rows
 * @property {Packed} points each row's point, numbered from 1
 * @property {Packed} matches how many matches each row has
 * @property {Packed} failed how many more failed
 * @property {number[]} extraRows the best and worst points of a thinned sweep, which lie off the grid that was kept
 * @property {AxisData[]} axes
 * @property {MetricData[]} metrics headlines first
 * @property {{ name: string, unit: string, points: CurveData[] }[]} curves
 * @property {FailureData[]} failures
 * @property {{ x: string, y: string, backdrop: Backdrop | null, note: string } | null} map
 * @property {import("./matchups.js").MatchupsData | null} matchups
 * @property {{ point: number, seed: number, role: string, metrics: string[], replay: Replay }[]} replays
 * @property {string} traceCommand with POINT and SEED to fill in
 */

/** @type {ReportData} */
export const report = readJson(byId("data"));

/** @param {Packed | undefined} packed @param {number} length */
export function unpack(packed = "", length = report.rows) {
  const cells = packed.split(",");
  const numbers = new Float64Array(length);
  if (cells.length === 1) return numbers.fill(packed === "" ? Number.NaN : Number(packed));
  for (let row = 0; row < length; row++) numbers[row] = cells[row] === "" ? Number.NaN : Number(cells[row]);
  return numbers;
}

export const pointNumbers = unpack(report.points);
export const matchCounts = unpack(report.matches);
export const failedCounts = unpack(report.failed);
export const allRows = Array.from(pointNumbers, (_, row) => row);
export const rowOfPoint = new Map(allRows.map((row) => [pointNumbers[row], row]));
export const extraRows = new Set(report.extraRows);

/** One axis of the sweep's grid. */
export class Axis {
  /** @param {AxisData} data */
  constructor(data) {
    this.name = data.name;
    this.stride = data.stride;
    /** Whether its levels are the rows of a table or a sample, and not the values of one parameter. */
    this.isTable = data.isTable;
    this.levels = pointNumbers.map((point) => Math.floor((point - 1) / data.stride) % data.levels);
    this.columns = data.columns.map((column) => new Column(column, this));
    /** The column that names its levels. A table with no unique labels has none, and then `hasKey` is false. */
    this.key = this.columns[0];
    const label = this.columns.find((column) => column.name === "label");
    this.hasKey = !data.isTable || (label !== undefined && label.cells.length === new Set(this.levels).size);
    if (label) this.key = label;
  }
}

/** One column of an axis. Its distinct cells are in order: numbers rising, and names as written. */
export class Column {
  /** @param {ColumnData} data @param {Axis} axis */
  constructor(data, axis) {
    this.name = data.name;
    /** The shortest ending of its path that no other field shares, such as `capacity` for `economy.capacity`. */
    this.shortName = data.name;
    this.unit = data.unit;
    this.isShare = false;
    this.axis = axis;
    this.isNumeric = data.name !== "label" && data.cells.every((cell) => /^-?\d+(\.\d+)?$/.test(cell));
    this.cells = this.isNumeric ? data.cells.toSorted((a, b) => Number(a) - Number(b)) : data.cells;
    const places = new Map(this.cells.map((cell, place) => [cell, place]));
    /** Each row's code: the index of its cell in `cells`. */
    this.codes = unpack(data.codes).map((code) => places.get(data.cells[code]) ?? 0);
    this.values = this.isNumeric ? this.codes.map((code) => Number(this.cells[code])) : this.codes;
    /** The code of the scenario's own value, or -1. */
    this.ownCode = places.get(data.own ?? "\0") ?? -1;
  }

  /** Whether it names the levels of its axis, so that choosing one of its cells chooses one level. */
  get isAxisKey() {
    return this.axis.hasKey && this.axis.key === this;
  }

  /** A cell as it reads in a sentence, with a factor as ×2. @param {number} code */
  text(code) {
    const cell = this.cells[code];
    return this.unit === "times" ? `×${cell}` : cell || "–";
  }

  /** A cell's text, marked if it is the scenario's own. @param {number} code */
  label(code) {
    return code === this.ownCode ? `${this.text(code)} ${OWN_MARK}` : this.text(code);
  }

  /** As in "capacity 400". @param {number} code */
  setting(code) {
    return this.name === "label" ? this.text(code) : `${this.shortName} ${this.text(code)}`;
  }

  /** The codes that some rows have, in order. @param {number[]} rows */
  codesIn(rows) {
    const isPresent = new Uint8Array(this.cells.length);
    for (const row of rows) isPresent[this.codes[row]] = 1;
    return [...isPresent.keys()].filter((code) => isPresent[code]);
  }
}

export class Metric {
  /** @type {Partial<Record<Statistic, Float64Array>>} */
  #unpacked = {};
  /** @type {string | undefined} */
  #absent;

  /** @param {MetricData} data */
  constructor(data) {
    this.data = data;
    this.name = data.name;
    this.shortName = data.name;
    this.unit = data.unit;
    this.isShare = data.isShare;
    this.isNumeric = true;
  }

  /** One statistic at every row. It is NaN throughout if the page had no room for it. @param {Statistic} name */
  statistic(name) {
    this.#unpacked[name] ??= unpack(this.data.statistics[name] ?? (name === "missing_share" ? "0" : ""));
    return this.#unpacked[name];
  }

  get values() {
    return this.statistic("mean");
  }

  get missing() {
    return this.statistic("missing_share");
  }

  /** The word for a match with no value. It is "lost" if those are exactly the matches that were not won. */
  get absent() {
    const explainsMissing = (/** @type {Metric} */ { name, isShare, values }) =>
      isShare &&
      /(^|[_.])(wins?|won|victory)$/.test(name) &&
      this.missing.every((share, row) => !(Math.abs(1 - values[row] - share) > 1e-6));
    this.#absent ??= metrics.some(explainsMissing) ? "lost" : this.data.isTime ? "never" : "no value";
    return this.#absent;
  }

  /** @param {number} row @returns {Estimate} */
  estimate(row) {
    const [low, high] = [this.statistic("ci_low")[row], this.statistic("ci_high")[row]];
    return { value: this.values[row], low, high, missing: this.missing[row], failed: failedCounts[row] };
  }
}

/** @typedef {Column | Metric} Field */

export const axes = report.axes.map((data) => new Axis(data));
export const columns = axes.flatMap((axis) => axis.columns);
export const varyingColumns = columns.filter((column) => column.cells.length > 1);
export const metrics = report.metrics.map((data) => new Metric(data));
export const headlines = metrics.filter((metric) => metric.data.isHeadline);
/** @type {Map<string, Field>} */
export const fields = new Map([...columns, ...metrics].map((field) => [field.name, field]));

for (const column of columns) {
  const keys = column.name.split(".");
  const endings = keys.map((_, index) => keys.slice(-1 - index).join("."));
  const isShared = (/** @type {string} */ ending) =>
    [...fields.values()].some((other) => other !== column && `.${other.name}`.endsWith(`.${ending}`));
  column.shortName = endings.find((ending) => !isShared(ending) && /^\p{L}/u.test(ending)) ?? column.name;
}

/** The columns that say which level of an axis a row has. @param {Axis} axis */
export function namingColumns(axis) {
  return (axis.hasKey ? [axis.key] : axis.columns).filter((column) => column.cells.length > 1);
}

/** A row's settings on some axes, always in the order of the axes. @param {number} row @param {Axis[]} among */
export function nameOfRow(row, among = axes) {
  const named = axes.filter((axis) => among.includes(axis)).flatMap(namingColumns);
  if (named.length === 0) return `point ${pointNumbers[row]}`;
  const settings = named.map((column) => column.setting(column.codes[row]));
  return settings.length > 8 ? `point ${pointNumbers[row]} (${listOf(settings, 4)})` : settings.join(", ");
}

/** A test of whether a row has the scenario's own values on some axes. @param {Axis[]} among */
export function ownRowTest(among) {
  const parameters = varyingColumns.filter(({ name, axis }) => name !== "label" && among.includes(axis));
  return (/** @type {number} */ row) =>
    parameters.length > 0 && parameters.every(({ codes, ownCode }) => codes[row] === ownCode);
}
