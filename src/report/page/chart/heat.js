// A grid of coloured cells, for a matrix too large for numbers and for places on a map.

/** @import { Estimate } from "../format.js" */
/** @import { Shading } from "./colour.js" */
/** @import { Frame } from "./plot.js" */
/** @import { Actions } from "./pointer.js" */
import { hasUsableMean, isIncomplete } from "../format.js";
import { chartText, circlePath, createPlot, diamondPath, PathBatch } from "./plot.js";
import { makeInteractive } from "./pointer.js";

/**
 * What stands on a map. An area is [left, top, right, bottom].
 * @typedef {object} Backdrop
 * @property {number[]} view the area that the map covers
 * @property {{ label: string, colour: string, areas: number[][] }[]} terrain
 * @property {{ label: string, at: number[] }[]} landmarks
 */

/**
 * @template T
 * @typedef {{ x: number, y: number, estimate: Estimate, item: T, isOwn?: boolean, isBest?: boolean }} HeatCell
 */

/**
 * @template T
 * @param {Frame & { cellSize: number[], backdrop?: Backdrop }} frame
 * @param {HeatCell<T>[]} cells @param {Shading} shades @param {Actions<T>} actions
 */
export function heatChart(frame, cells, shades, actions) {
  const { chart, x, y } = createPlot(frame);
  const rectangle = (/** @type {number[]} */ [left, top, right, bottom]) =>
    `M${x(left)} ${y(top)}H${x(right)}V${y(bottom)}H${x(left)}z`;
  const [halfWidth, halfHeight] = frame.cellSize.map((side) => side / 2);
  const [fills, terrain, symbols] = [new PathBatch(), new PathBatch(), new PathBatch()];
  const marks = cells.map((cell) => {
    const [left, top, right, bottom] = [
      cell.x - halfWidth,
      cell.y - halfHeight,
      cell.x + halfWidth,
      cell.y + halfHeight,
    ];
    const hasValue = hasUsableMean(cell.estimate);
    const mark = { x: x(cell.x), y: y(cell.y), item: cell.item };
    fills.add(
      "cell",
      hasValue ? shades.colour(cell.estimate.value) : "var(--absent)",
      rectangle([left, top, right, bottom]),
    );
    if (hasValue && isIncomplete(cell.estimate)) {
      symbols.add("hatch", "var(--ink)", `M${x(left)} ${y(top)}L${x(right)} ${y(bottom)}`);
    }
    if (cell.isOwn || cell.isBest) {
      const outline =
        (cell.isOwn ? diamondPath(mark.x, mark.y) : "") + (cell.isBest ? circlePath(mark.x, mark.y, 8) : "");
      symbols.add("outline halo", "var(--surface)", outline);
      symbols.add("outline", "var(--ink)", outline);
    }
    return mark;
  });

  const isCovered = coverage(cells, frame.cellSize);
  for (const { colour, areas } of frame.backdrop?.terrain ?? []) {
    for (const area of areas) {
      // Terrain under a cell is drawn smaller, so that the cell's colour shows around it.
      const inset = isCovered(area) ? Math.min(area[2] - area[0], area[3] - area[1], 1) * 0.24 : 0;
      terrain.add("cell", colour, rectangle([area[0] + inset, area[1] + inset, area[2] - inset, area[3] - inset]));
    }
  }
  for (const batch of [fills, terrain, symbols]) batch.drawOn(chart);
  const landmarks = new PathBatch();
  for (const { label, at } of frame.backdrop?.landmarks ?? []) {
    landmarks.add("area parted", "var(--ink)", `M${x(at[0]) - 5} ${y(at[1]) - 5}h10v10h-10z`);
    chart.append(chartText(label, x(at[0]), y(at[1]) - 9, "middle", "label"));
  }
  landmarks.drawOn(chart);
  makeInteractive(chart, marks, actions);
  return chart;
}

/**
 * A test of whether the middle of an area lies in one of the cells.
 * @param {{ x: number, y: number }[]} cells @param {number[]} cellSize
 */
function coverage(cells, [width, height]) {
  const keyOf = (/** @type {number} */ x, /** @type {number} */ y) =>
    `${Math.round((x - cells[0].x) / width)} ${Math.round((y - cells[0].y) / height)}`;
  /** @type {Set<string> | undefined} */
  let keys;
  return (/** @type {number[]} */ [left, top, right, bottom]) => {
    keys ??= new Set(cells.map((cell) => keyOf(cell.x, cell.y)));
    return keys.has(keyOf((left + right) / 2, (top + bottom) / 2));
  };
}
