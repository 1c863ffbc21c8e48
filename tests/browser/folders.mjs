// The results folders whose pages are tested. Loading this module makes those that are not yet in WORK, so
// scripts/browser-test runs it once before the browsers share them.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./harness.mjs";

const WORK = process.env.WORK ?? "";

/** Runs the tool unless it has written `folder`'s page already. @param {string} folder @param {string[]} words */
function make(folder, words) {
  const page = join(folder, "report.html");
  if (existsSync(page)) return folder;
  const ran = spawnSync(process.env.BALANCE_SIM ?? "", words, { cwd: ROOT, encoding: "utf8" });
  assert.ok(existsSync(page), `${words.join(" ")} wrote no page:\n${ran.stderr}`);
  return folder;
}

/** The folder that a command writes. @param {string} name @param {string[]} words */
function folderOf(name, ...words) {
  const [folder, end] = [join(WORK, name), words.includes("--") ? words.indexOf("--") : words.length];
  return make(folder, words.toSpliced(end, 0, "--out", folder));
}

/** The results of each scenario in configs/, on few seeds. @type {Record<string, string>} */
export const shipped = {};
for (const file of readdirSync(join(ROOT, "configs")).filter((file) => file.endsWith(".toml"))) {
  const name = file.replace(".toml", "");
  shipped[name] = folderOf(name, "run", `configs/${file}`, "--seeds", name === "refinery_position" ? "1" : "12");
}

const GAME = ["tests/browser/game.toml", "--", "python3", "tests/browser/game.py"];
const FACTIONS = ["examples/factions.toml", "--seeds", "40", "--", "python3", "examples/factions.py"];

export const awkward = folderOf("awkward", "run", "scripts/awkward.toml");
export const sample = folderOf("sample", "run", "tests/browser/sample.toml");
export const outside = folderOf("outside", "run", ...GAME);
export const seedless = folderOf("seedless", "run", ...GAME, "--ignore-seed");
export const factions = folderOf("factions", "run", ...FACTIONS);
export const tuned = folderOf("tuned", "tune", "configs/tune_boss.toml");
export const ranked = folderOf(
  "ranked",
  "sensitivity",
  "configs/tune_economy.toml",
  "--samples",
  "128",
  "--seeds",
  "2",
);
export const compared = folderOf("compared", "compare", shipped.capacity_ore, "--versus", "depot=hq_only");

export const traced = join(WORK, "traced");
mkdirSync(traced, { recursive: true });
make(traced, ["trace", "configs/siege.toml", "--seed", "1", "--html", join(traced, "report.html")]);
