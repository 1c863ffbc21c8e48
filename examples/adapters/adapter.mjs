// Connects a JavaScript game to balance-sim.
//
// balance-sim run external.toml -- node adapter.mjs
import { createHash } from "node:crypto";
import { createInterface } from "node:readline";

/**
 * Plays one match and returns its metrics. Replace the body with a call to your game.
 * @param {number} seed
 * @param {Record<string, any>} params
 * @returns {Promise<Record<string, unknown>>}
 */
async function play(seed, params) {
  // Math.random cannot be seeded, so the luck comes from a hash of the seed and a counter.
  let draws = 0;
  const random = () => createHash("sha256").update(`${seed}:${draws++}`).digest().readUInt32LE() / 2 ** 32;
  let damage = 0;
  for (let hit = 0; hit < 10; hit++) damage += Math.max(0, 1 + Math.floor(random() * 10) - params.armour);
  return { damage, win: damage < 40 };
}

for await (const line of createInterface({ input: process.stdin })) {
  const { seed, params } = JSON.parse(line);
  console.log(JSON.stringify({ seed, ...(await play(seed, params)) }));
}
