"""Two armies meet, as a program that balance-sim can play.

balance-sim run examples/factions.toml -- python3 examples/factions.py
"""

import json
import random
import sys
from typing import TypedDict


class Faction(TypedDict):
    soldiers: int
    hp: float
    damage: float
    armour: float


def strike(attacker: Faction, alive: int, defender: Faction, wounded: list[float], luck: random.Random) -> None:
    """Each of `alive` soldiers strikes a random one of the defenders, whose hit points are in `wounded`."""
    for _ in range(alive):
        if wounded and luck.random() < 0.5:
            target = luck.randrange(len(wounded))
            wounded[target] -= max(0.5, attacker["damage"] * luck.uniform(0.5, 1.5) - defender["armour"])
            if wounded[target] <= 0:
                del wounded[target]


def play(seed: int, first: str, second: str, factions: dict[str, Faction]) -> dict[str, int | bool]:
    """One battle to the last soldier. The armies take turns, and the first seat strikes first."""
    luck = random.Random(seed)
    sides = [factions[first], factions[second]]
    armies = [[side["hp"]] * side["soldiers"] for side in sides]
    turns = 0
    while all(armies):
        own, other = turns % 2, 1 - turns % 2
        strike(sides[own], len(armies[own]), sides[other], armies[other], luck)
        turns += 1
    return {"first_wins": bool(armies[0]), "turns": turns}


for line in sys.stdin:
    request = json.loads(line)
    print(json.dumps(play(request["seed"], **request["params"])), flush=True)
