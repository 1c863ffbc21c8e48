// Times the page of a sweep of 10,000 points in a headless browser, and prints a Markdown table.
//
// Usage: npm ci && node benches/page.mjs [BINARY [BROWSER]]
//
// Each time runs until the result has been laid out and painted, and is the median of five.

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { DESKTOP, launch, ROOT, urlOf } from "../tests/browser/harness.mjs";

const ROUNDS = 5;
const [binary = join(ROOT, "target/release/balance-sim"), browserName = "chromium"] = process.argv.slice(2);

const SWEEPS = {
  "100 × 100": `"economy.capacity" = { from = 5, to = 500, step = 5 }
"economy.ore_value" = { from = 5, to = 500, step = 5 }`,
  "10 × 10 × 10 × 10": `"economy.capacity" = { from = 50, to = 500, step = 50 }
"economy.ore_value" = { from = 10, to = 100, step = 10 }
"economy.speed" = { from = 0.5, to = 5, step = 0.5 }
"economy.harvesters" = { from = 1, to = 10, step = 1 }`,
};

/** @param {() => Promise<number>} measure */
async function median(measure) {
  const times = [];
  for (let round = 0; round < ROUNDS; round++) times.push(await measure());
  return times.sort((a, b) => a - b)[Math.floor(ROUNDS / 2)].toFixed(0);
}

/** In the page: lowers the end of the first range filter, and returns the milliseconds until that is painted. */
async function timeFilter() {
  const start = performance.now();
  const box = document.querySelector('input[aria-label^="Greatest"]');
  if (!(box instanceof HTMLInputElement)) throw new Error("the page has no range filter");
  // Few points are filtered out, so the page has the most to draw.
  box.value = String(Number(box.value || box.placeholder) * 0.99);
  box.dispatchEvent(new Event("change"));
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return performance.now() - start;
}

const work = mkdtempSync(join(tmpdir(), "balance-sim-page-"));
const browser = await launch(execFileSync("which", [browserName], { encoding: "utf8" }).trim());
try {
  const page = await browser.newPage();
  await page.setViewport(DESKTOP);
  const open = async (/** @type {string} */ url) => {
    await page.goto("about:blank");
    await page.goto(url);
    return page.evaluate(
      () => new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now())))),
    );
  };
  console.log("| 10,000 points | MB | `report`, ms | opens, ms | filters, ms | filters a scatter plot, ms |");
  console.log("| --- | --- | --- | --- | --- | --- |");
  for (const [name, axes] of Object.entries(SWEEPS)) {
    const folder = join(work, "results");
    writeFileSync(join(work, "s.toml"), `[run]\nseeds = 5\n[economy]\nminutes = 3\n[sweep]\n${axes}\n`);
    execFileSync(resolve(binary), ["run", "s.toml", "--out", folder, "--overwrite"], { cwd: work, stdio: "ignore" });
    const writing = await median(async () => {
      const start = performance.now();
      execFileSync(resolve(binary), ["report", folder]);
      return performance.now() - start;
    });
    const opening = await median(() => open(urlOf(folder)));
    const filtering = await median(() => page.evaluate(timeFilter));
    await open(urlOf(folder, { x: "cycle_s", panels: "none" }));
    const scatter = await median(() => page.evaluate(timeFilter));
    const megabytes = (statSync(join(folder, "report.html")).size / 1e6).toFixed(1);
    console.log(`| ${[name, megabytes, writing, opening, filtering, scatter].join(" | ")} |`);
  }
} finally {
  await browser.close();
  rmSync(work, { recursive: true });
}
