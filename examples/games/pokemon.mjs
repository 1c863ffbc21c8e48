// One Pokémon against another in @pkmn/sim 0.10, each choosing its moves at random.
//
// balance-sim tune pokemon.toml -- node pokemon.mjs

import { createRequire } from "node:module";
import { createInterface } from "node:readline";

const { Battle, PRNG } = createRequire(import.meta.url)("@pkmn/sim");

/** @typedef {{ level: number, moves: string[] }} Species */

/**
 * @param {number} seed
 * @param {{ first: string, second: string, species: Record<string, Species> }} params
 * @returns {{ first_score: number }}
 */
function play(seed, { first, second, species }) {
  const luck = new PRNG(`sodium,${seed.toString(16).padStart(32, "0")}`);
  const battle = new Battle({ formatid: "gen4customgame", prng: luck });
  battle.setPlayer("p1", { name: "first", team: [{ species: first, ...species[first] }] });
  battle.setPlayer("p2", { name: "second", team: [{ species: second, ...species[second] }] });
  /** @type {(name: string) => string} */
  const randomMove = (name) => `move ${luck.sample(species[name].moves)}`;
  while (!battle.ended) battle.makeChoices(randomMove(first), randomMove(second));
  return { first_score: battle.winner ? Number(battle.winner === "first") : 0.5 };
}

for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  console.log(JSON.stringify(play(request.seed, request.params)));
}
