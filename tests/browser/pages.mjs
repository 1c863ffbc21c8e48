// The HTML pages in a real browser. Figures are checked against those computed here from the CSVs.
// scripts/browser-test sets BALANCE_SIM, BROWSER and WORK.

/** @import { JSHandle, Page } from "puppeteer-core" */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach, test } from "node:test";
import { parse } from "csv-parse/sync";
import { awkward, compared, factions, outside, ranked, sample, seedless, shipped, traced, tuned } from "./folders.mjs";
import {
  assertShows,
  DESKTOP,
  findLayoutFaults,
  focus,
  launch,
  meanOf,
  numbersIn,
  PHONE,
  press,
  readCsv,
  TIMEOUT_MS,
  texts,
  tooltips,
  urlOf,
} from "./harness.mjs";

const browser = await launch(process.env.BROWSER ?? "");
const isChromium = !process.env.BROWSER?.includes("firefox");
const page = await browser.newPage();
page.setDefaultTimeout(TIMEOUT_MS);
/** @type {string[]} */
const errors = [];
page.on("pageerror", (error) => errors.push(String(error)));
page.on("console", (message) => errors.push(message.text()));
afterEach(() => assert.deepEqual(errors.splice(0), []));
after(() => browser.close());

/** @param {string} folder @param {Record<string, string> | string[][]} choices */
async function open(folder, choices = {}, viewport = DESKTOP) {
  if (page.viewport() !== viewport) {
    // The last page would otherwise redraw itself at the new width.
    await page.goto("about:blank");
    await page.setViewport(viewport);
  }
  await page.goto(urlOf(folder, choices));
}

const tablePoints = async () => (await texts(page, ".points tbody a")).map(Number);

test("every page reads on a phone, and opens on its findings", async () => {
  const sweeps = [...Object.values(shipped), awkward, sample, outside, seedless, factions];
  for (const folder of [...sweeps, tuned, ranked, compared]) {
    await open(folder, {}, PHONE);
    assert.deepEqual(await page.evaluate(findLayoutFaults), [], folder);
    const top = await page.$eval(".card, .big, figure", (node) => node.getBoundingClientRect().top);
    assert.ok(top < PHONE.height / 2, `${folder} has its findings ${top} px down`);
    assert.ok(await page.$(".chart, .matrix"), `${folder} has no chart`);
  }
});

test("the cards, the chart and the table follow the filters", async () => {
  const folder = shipped.capacity_ore;
  await open(folder, { colour: "none", panels: "none" });
  await press(page, ".chip", "forward");
  await press(page, ".chip", "halfway");
  await press(page, ".chip", "75");
  /** @type {(row: Record<string, string>) => boolean} */
  const isKept = (row) => row.depot !== "hq_only" && row["economy.ore_value"] === "75";
  const rows = readCsv(folder, "summary.csv").filter(isKept);
  assert.deepEqual(
    await tablePoints(),
    rows.map((row) => Number(row.point)),
  );

  const means = rows.map((row) => Number(row.credits_per_minute));
  const [best, worst] = (await texts(page, ".card dd b")).flatMap(numbersIn);
  assertShows(best, Math.max(...means));
  assertShows(worst, Math.min(...means));

  const stats = readCsv(folder, "stats.csv").filter((row) => isKept(row) && row.metric === "credits_per_minute");
  const said = await tooltips(page, "#explore .chart");
  assert.equal(said.length, 6);
  for (const text of said) {
    const [capacity, points, ...shown] = numbersIn(text);
    const averaged = stats.filter((row) => Number(row["economy.capacity"]) === capacity);
    assert.equal(points, averaged.length);
    for (const [index, column] of ["mean", "ci_low", "ci_high"].entries())
      assertShows(shown[index], meanOf(averaged, column));
  }
  assert.match((await texts(page, "#explore figure .aside"))[0], /same 2 settings of depot/);
});

test("a mean's interval is no narrower than shared seeds allow", async () => {
  const folder = shipped.capacity_ore;
  await open(folder, { colour: "none", panels: "none" });
  const [, , mean, , high] = numbersIn((await tooltips(page, "#explore .chart"))[0]);
  const matches = readCsv(folder, "matches.csv").filter((row) => row["economy.capacity"] === "100");
  const bySeed = Array.from({ length: 12 }, (_, index) =>
    meanOf(
      matches.filter((row) => Number(row.seed) === index + 1),
      "credits_per_minute",
    ),
  );
  const exact = 2.201 * Math.sqrt(bySeed.reduce((sum, value) => sum + (value - mean) ** 2, 0) / 11 / 12);
  assert.ok(high - mean >= exact && high - mean < 2 * exact, `${high - mean} against a half-width of ${exact}`);
});

test("a range of a metric filters, survives a reload, and is saved as the summary's own rows", async () => {
  const folder = shipped.capacity_ore;
  await open(folder);
  await page.type('[aria-label="Least credits_per_minute"]', "600\n");
  await page.reload();
  const rows = readCsv(folder, "summary.csv").filter((row) => Number(row.credits_per_minute) >= 600);
  assert.deepEqual(
    await tablePoints(),
    rows.map((row) => Number(row.point)),
  );
  assert.deepEqual(await savedRows(page), rows);
});

/** The rows that the page saves as CSV. @param {Page} page */
async function savedRows(page) {
  const text = await page.evaluate(
    () =>
      new Promise((resolve) => {
        HTMLAnchorElement.prototype.click = () => {};
        URL.createObjectURL = (blob) => {
          resolve(/** @type {Blob} */ (blob).text());
          return "";
        };
        document.getElementById("save-csv")?.click();
      }),
  );
  return parse(text, { columns: true });
}

test("weapons that only start to win at high health make no trend", async () => {
  const folder = shipped.boss_fight;
  await open(folder, { metric: "ttk_s", x: "combat.player.health", colour: "none", panels: "none" });
  const rows = readCsv(folder, "summary.csv").filter((row) => Number(row.ttk_s_missing_share) <= 0.5);
  const drawn = (await tooltips(page, "#explore .chart")).filter((text) => /ttk_s: [\d.]+ \(/.test(text));
  const times = drawn.map((text) => numbersIn(text.split("ttk_s")[1])[0]);
  assert.ok(times.length >= 4 && Math.max(...times) / Math.min(...times) < 1.1, `${times}`);
  assert.ok(
    meanOf(
      rows.filter((row) => row["combat.player.health"] === "1600"),
      "ttk_s",
    ) >
      2 * times[0],
  );
  assert.match((await texts(page, "#explore figure .aside"))[0], /same \d of 8 settings of weapon/);
  assert.doesNotMatch((await texts(page, "#results")).join().replace("_missing_", ""), /missing/);
});

test("three axes are split into panels and matrices, not averaged", async () => {
  const folder = shipped.alien_hp_radius;
  await open(folder);
  assert.equal((await page.$$("#explore .chart")).length, 5);
  const shown = (await texts(page, ".matrix td button")).map((text) => numbersIn(text)[0]).sort((a, b) => a - b);
  const exact = readCsv(folder, "summary.csv")
    .map((row) => Number(row.ttk_s))
    .sort((a, b) => a - b);
  assert.equal(shown.length, exact.length);
  for (const [index, value] of shown.entries()) assertShows(value, exact[index]);
  assert.match((await texts(page, "#explore .chart .title"))[0], /log scale/);
});

test("the best trade-offs are those that no other point beats on both metrics", async () => {
  await open(sample, { x: "cycle_s", colour: "none", "better.cycle_s": "Low", "better.credits_per_minute": "High" });
  const points = readCsv(sample, "summary.csv")
    .filter((row) => Number(row.cycle_s_missing_share) <= 0.01)
    .map((row) => [Number(row.cycle_s), -Number(row.credits_per_minute)]);
  const front = points.filter(([x, y]) => !points.some(([a, b]) => a <= x && b <= y && (a < x || b < y)));
  const rings = await page.$eval("#explore .outline", (path) => path.getAttribute("d")?.split("M").length ?? 0);
  assert.ok(front.length > 1);
  assert.equal(rings - 1, front.length);
});

test("a second sort keeps the first, lost fights sort last, and a row's name stays in view", async () => {
  await open(awkward, {}, PHONE);
  const rows = readCsv(awkward, "summary.csv");
  const sorted = async () => (await tablePoints()).map((point) => rows[point - 1]);
  await press(page, ".points thead button", "hp");
  await press(page, ".points thead button", "hp");
  await press(page, ".points thead button", "rules");
  assert.deepEqual(
    (await sorted()).slice(0, 5).map((row) => row["combat.aliens.guard.hp"]),
    ["1000", "10", "5", "2", "1000"],
  );

  await press(page, ".points thead button", "ttk_s");
  const lost = (await sorted()).map((row) => Number(row.ttk_s_missing_share));
  assert.deepEqual(
    lost,
    lost.toSorted((a, b) => a - b),
  );
  await page.$eval("#points-scroll", (box) => box.scrollTo(9999, 0));
  const name = await page.$eval(".points tbody th", (cell) => cell.getBoundingClientRect().toJSON());
  assert.ok(name.left >= 0 && name.right < PHONE.width * 0.6, JSON.stringify(name));
});

test("labels stay text, in the page and in a saved CSV", async () => {
  await open(awkward, { point: "5" });
  assert.notEqual(await page.title(), "ran");
  assert.ok((await texts(page, "dialog dd")).includes("<script>document.title='ran'</script>"));
  assert.deepEqual(await savedRows(page), readCsv(awkward, "summary.csv"));
});

test("the keyboard opens a point, which has its spread and its seeds", async () => {
  const folder = shipped.capacity_ore;
  await open(folder);
  await focus(page, "#explore .chart");
  for (const key of /** @type {const} */ (["ArrowRight", "ArrowRight", "Enter"])) await page.keyboard.press(key);
  const point = new URLSearchParams(await page.evaluate(() => location.hash)).get("#point");
  const [stats] = readCsv(folder, "stats.csv").filter(
    (row) => row.point === point && row.metric === "credits_per_minute",
  );
  assert.equal(stats["economy.capacity"], "150");
  const seeds = (await texts(page, "dialog .matches li")).map((text) => text.match(/seed (\d+)/)?.[1]);
  assert.deepEqual([seeds.length, seeds[0], seeds[2]], [3, stats.max_seed, stats.min_seed]);
  const [spread] = (await texts(page, "dialog .aside")).filter((text) => text.startsWith("Least"));
  const shown = numbersIn(spread.replace(/\d+%/g, ""));
  for (const [index, column] of ["min", "p05", "p50", "p95", "max"].entries())
    assertShows(shown[index], Number(stats[column]));
  await page.keyboard.press("Escape");
  await page.waitForFunction(() => !location.hash.includes("point") && document.activeElement?.matches(".chart"));
});

test("every choice of axes draws, and a nonsensical URL is ignored", async () => {
  for (const folder of [awkward, sample, shipped.equal_cost_convoys]) {
    await open(folder, { x: "nothing", "min.win": "high", "is.gone": "1", point: "0", sort: "?", rows: "-" }, PHONE);
    const findFaults = /** @type {JSHandle<typeof findLayoutFaults>} */ (
      await page.evaluateHandle(`(${findLayoutFaults})`)
    );
    const views = await page.evaluate(tryEachView, findFaults);
    assert.equal(views.length, 25);
    assert.deepEqual(
      views.filter(({ hasFigure, faults }) => !hasFigure || faults.length > 0),
      [],
      folder,
    );
  }
});

/**
 * In the page: puts each of the first five fields across, with each on colour. The browser paints none of these views.
 * @param {typeof findLayoutFaults} findFaults
 */
function tryEachView(findFaults) {
  const options = [...document.querySelectorAll("#choose-Across option")].slice(0, 5);
  const names = options.map((option) => option.getAttribute("value") ?? "");
  return names.flatMap((x) =>
    names.map((colour) => {
      history.replaceState(null, "", `#${new URLSearchParams({ x, colour })}`);
      dispatchEvent(new Event("hashchange"));
      return { x, colour, hasFigure: document.querySelector("#explore figure") !== null, faults: findFaults() };
    }),
  );
}

for (const [name, folder] of Object.entries({ "an embedded replay": shipped.siege, "the page of trace": traced })) {
  test(`${name} plays, pauses and seeks`, async () => {
    await open(folder, {}, PHONE);
    if (folder !== traced) await page.click("#replays .watch");
    const clocks = () => texts(page, ".replay-clock");
    const start = await clocks();
    assert.equal(start.length, 3);
    await press(page, ".replay button", "Play");
    // Home does nothing until the slider has left its first step.
    await page.waitForFunction((slider) => Number(slider?.value) > 0, {}, await page.$(".replay input"));
    // On a busy machine the match may have ended by now, so one step both looks at the button and presses it.
    const label = await page.$eval(".replay button", (button) => {
      if (button.textContent === "Pause") button.click();
      return button.textContent;
    });
    assert.equal(label, "Play");
    assert.notDeepEqual(await clocks(), start);
    await page.focus(".replay input");
    await page.keyboard.press("Home");
    assert.deepEqual(await clocks(), start);
    assert.deepEqual(await page.evaluate(findLayoutFaults), []);
  });
}

test("a card says where a trend levels off, and which options are never best", async () => {
  await open(shipped.starcraft);
  const rows = readCsv(shipped.starcraft, "summary.csv");
  const saturated = rows.find((row) => row.credits_per_minute === rows.at(-1)?.credits_per_minute);
  const ending = `at ${saturated?.["economy.harvesters"]}, and the same up to 32`;
  assert.equal((await texts(page, ".card li"))[0].slice(-ending.length), ending);
  await open(shipped.convoy_mix);
  assert.match((await texts(page, ".card li"))[0], /^Best mix: wasp=8 .* ant=10 .*; never .*beetle=2 wasp=3$/);
  assert.match((await texts(page, ".dominated li"))[0], /^mix \S+ is at least as good as .+, whatever the distance/);
});

test("the metric that a scenario asks about leads, and a far level does not squeeze its chart", async () => {
  await open(shipped.expansion);
  assert.deepEqual(await texts(page, "#findings h3"), ["final_credits"]);
  assert.deepEqual(await texts(page, "#other-findings h3"), ["credits_per_minute"]);
  const labels = await texts(page, "#explore .chart text");
  for (const label of ["60", "600", "690", "9999", "at_s (seconds), not to scale"]) assert.ok(labels.includes(label));
});

test("a placement sweep is drawn over its map", async () => {
  await open(shipped.refinery_position);
  assert.match((await texts(page, "#explore .legend"))[0], /water.*ore.*gems/);
  assert.ok((await texts(page, "#explore .chart text")).includes("hq"));
  assert.equal(await page.$(".dominated"), null);
});

test("an outside game shows its categories, curves and failed matches", async () => {
  await open(outside);
  const [share] = readCsv(outside, "shares.csv").filter((row) => row.point === "3" && row.value === "timeout");
  const [said] = (await tooltips(page, "#categories .chart")).filter((text) =>
    /armour 2\nended_by = timeout/.test(text),
  );
  assert.equal(numbersIn(said)[1], Math.round(Number(share.share) * 1000) / 10);
  assert.match(said, /1 failed/);
  assert.match((await texts(page, ".card dd"))[0], /1 failed/);
  assert.match((await texts(page, "#failures"))[0], /seed 3.*<b>shield<\/b>/s);
  assert.match((await texts(page, "#curves"))[0], /gold over time.*lasted that long/s);
});

test("a game that ignores its seed gets a notice, and no intervals", async () => {
  await open(seedless);
  assert.match((await texts(page, "div.warnings"))[0], /No seed changed any reply/);
  const turns = readCsv(seedless, "summary.csv").map((row, armour) => `armour ${armour}\nturns: ${row.turns}`);
  assert.deepEqual(await tooltips(page, "#explore .chart"), turns);
});

test("every table of matchups has its conclusions on a phone's first screen", async () => {
  await open(shipped.fair_map, {}, PHONE);
  const bottoms = await page.$$eval("#matchups .card", (cards) => cards.map((it) => it.getBoundingClientRect().bottom));
  assert.ok(bottoms.length === 2 && bottoms[1] < PHONE.height, `${bottoms}`);
});

test("matchups show the scores of matchups.csv", async () => {
  await open(factions);
  const shown = await page.$$eval("#matchups .matrix button", (cells) => cells.map((cell) => cell.title));
  const rows = readCsv(factions, "matchups.csv");
  assert.equal(shown.length, rows.length);
  for (const { contestant, opponent, score } of rows) {
    const [title] = shown.filter((text) => text.startsWith(`${contestant} against ${opponent}:`));
    assert.ok(Math.abs(numbersIn(title)[0] - Number(score) * 100) < 0.051, title);
  }
});

test("the pages of tune and sensitivity show their answers", async () => {
  await open(tuned, {}, PHONE);
  assert.ok(await page.$eval(".scroll", (box) => box.scrollWidth <= box.clientWidth), "the values are out of view");
  const answer = JSON.parse(readFileSync(join(tuned, "answer.json"), "utf8"));
  assert.equal(numbersIn((await texts(page, "tbody td"))[1])[0], answer.parameters[0].tuned);
  assertShows(numbersIn((await tooltips(page, ".chart")).at(-1)?.split("\n")[1] ?? "")[0], answer.targets[0].value);
  await open(ranked, {}, PHONE);
  assert.match((await tooltips(page, ".chart")).join(), /economy\.speed: ↑ raises it \(0\.5 to 8/);
});

test("the page of compare draws the differences of compare.csv", async () => {
  await open(compared);
  const rows = readCsv(compared, "compare.csv").filter((row) => row.metric === "credits_per_minute");
  const said = await tooltips(page, ".chart");
  assert.equal(said.length, rows.length);
  for (const [index, row] of rows.entries()) {
    const shown = numbersIn(said[index].split("\n")[1])[0];
    assert.ok(Math.abs(shown - (Number(row.mean_b) - Number(row.mean_a))) < 0.06, said[index]);
  }
});

test("a tap opens a point, and the page follows a dark theme but prints light", { skip: !isChromium }, async () => {
  await open(shipped.convoy_mix, {}, { ...PHONE, ...{ hasTouch: true } });
  await page.emulateMediaFeatures([{ name: "prefers-color-scheme", value: "dark" }]);
  const inkLightness = async () => numbersIn(await page.$eval("h1", (title) => getComputedStyle(title).color))[0];
  assert.ok((await inkLightness()) > 200);
  await page.tap(".matrix button");
  await page.waitForSelector("dialog[open]");
  assert.deepEqual(await page.evaluate(findLayoutFaults), []);
  await page.emulateMediaType("print");
  assert.ok((await inkLightness()) < 50);
  await page.emulateMediaType();
});
