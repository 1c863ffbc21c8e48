// Numbers and lists, as a reader sees them.

/**
 * What a number measures. `absent` is the word for a match that has no value, such as "lost".
 * @typedef {{ name: string, unit: string, isShare?: boolean, absent?: string }} Measure
 */

/**
 * A mean with its 95% interval, the share of matches that it leaves out, and how many matches failed.
 * NaN is a number that is not known.
 * @typedef {{ value: number, low: number, high: number, missing: number, failed: number }} Estimate
 */

/** Above this missing share, a mean is marked as incomplete. It equals `MOST_MISSING` in Rust. */
export const OFTEN_MISSING = 0.01;
/** Above this missing share, a mean stands for a minority of the matches, and is not drawn as a value. */
export const MOSTLY_MISSING = 0.5;
/** Marks the scenario's own values. */
export const OWN_MARK = "◆";

const wholeFormat = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });

/** A number to four digits, or a dash. @param {number} value */
export function brief(value) {
  const size = Math.abs(value);
  if (!Number.isFinite(value)) return "–";
  if (size >= 1e12 || (size > 0 && size < 1e-4)) return Number(value.toPrecision(3)).toExponential();
  return size >= 1000 ? wholeFormat.format(value) : String(Number(value.toPrecision(4)));
}

/** A share as a percentage that reads as 0% or 100% only if it is. @param {number} share */
export function percent(share) {
  if (!Number.isFinite(share)) return "–";
  if (share > 0 && share < 0.0005) return "<0.1%";
  if (share > 0.9995 && share < 1) return ">99.9%";
  return `${Math.round(share * 1000) / 10}%`;
}

/** @param {Measure} measure @param {number} value */
export function formatValue(measure, value) {
  return measure.isShare ? percent(value) : brief(value);
}

/** A count with its noun, as in "12,000 matches". @param {number} number @param {string} noun */
export function count(number, noun) {
  const ending = noun.endsWith("ch") ? "es" : "s";
  return `${wholeFormat.format(number)} ${noun}${number === 1 ? "" : ending}`;
}

/** As in "a, b and c", or past `most` items "a, b and 5 more". @param {string[]} items */
export function listOf(items, most = 6) {
  const shown = items.length > most ? [...items.slice(0, most - 1), `${items.length - most + 1} more`] : items;
  return shown.length < 2 ? shown.join("") : `${shown.slice(0, -1).join(", ")} and ${shown.at(-1)}`;
}

/** A name with its unit, unless the name already says it. @param {Measure} measure @param {string} name */
export function titleOf(measure, name = measure.name) {
  const { unit, isShare } = measure;
  if (isShare && !unit) return `${name} (share of matches)`;
  // So "credits a minute" is the ending of `credits_per_minute`.
  const ending = unit.toLowerCase().replace(/ an? /, " per ").replaceAll(" ", "_");
  return name.toLowerCase().endsWith(ending) ? name : `${name} (${unit})`;
}

/** As in "11.5 to 12.5", or empty. @param {Measure} measure @param {{ low: number, high: number }} estimate */
export function intervalText(measure, { low, high }) {
  return low < high ? `${formatValue(measure, low)} to ${formatValue(measure, high)}` : "";
}

/** The matches that a mean leaves out, as in "12% lost, 3 failed". @param {Measure} measure @param {Estimate} estimate */
export function leftOutText(measure, { missing, failed }) {
  const absent = measure.absent ?? "no value";
  const share = missing === 1 ? absent : `${percent(missing)} ${absent}`;
  return [missing > 0 && share, failed > 0 && `${wholeFormat.format(failed)} failed`].filter(Boolean).join(", ");
}

/** As in "12 (11.5 to 12.5), 3% lost". @param {Measure} measure @param {Estimate} estimate */
export function estimateText(measure, estimate) {
  const interval = intervalText(measure, estimate);
  const value = Number.isNaN(estimate.value)
    ? ""
    : formatValue(measure, estimate.value) + (interval && ` (${interval})`);
  return [value, leftOutText(measure, estimate)].filter(Boolean).join(", ");
}

/** Whether an estimate's mean stands for most of its matches. @param {Estimate} estimate */
export function hasUsableMean({ value, missing }) {
  return !Number.isNaN(value) && !(missing > MOSTLY_MISSING);
}

/** Whether an estimate's mean leaves out enough matches to be marked. @param {Estimate} estimate */
export function isIncomplete({ missing, failed }) {
  return missing > OFTEN_MISSING || failed > 0;
}

/** An estimate with nothing missing. @param {number} value @returns {Estimate} */
export function completeEstimate(value, low = Number.NaN, high = Number.NaN) {
  return { value, low, high, missing: 0, failed: 0 };
}
