"""A knight against a troll, as a program that balance-sim can play.

balance-sim run examples/duel.toml -- python3 examples/duel.py
"""

import json
import random
import sys


def play(seed: int, armour: int, skill: float) -> dict[str, float | bool | None]:
    """One duel. All its luck comes from the seed, so that it can be replayed."""
    luck = random.Random(seed)
    knight_hp, troll_hp, time_s = 40, 50, 0.0
    while knight_hp > 0 and troll_hp > 0:
        time_s += 1.5
        if luck.random() < skill:
            troll_hp -= luck.randint(4, 10)
        if troll_hp > 0:
            knight_hp -= max(1, luck.randint(2, 9) - armour)
    win = troll_hp <= 0
    return {"hp_left": max(knight_hp, 0), "ttk_s": time_s if win else None, "win": win}


for line in sys.stdin:
    request = json.loads(line)
    print(json.dumps(play(request["seed"], **request["params"])), flush=True)
