"""Connects a Python game to balance-sim.

balance-sim run external.toml -- python3 adapter.py
"""

import json
import random
import sys
from typing import Any


def play(seed: int, params: dict[str, Any]) -> dict[str, Any]:
    """Plays one match and returns its metrics. Replace the body with a call to your game."""
    random.seed(seed)
    damage = sum(max(0, random.randint(1, 10) - params["armour"]) for _ in range(10))
    return {"damage": damage, "win": damage < 40}


for line in sys.stdin:
    request = json.loads(line)
    reply = play(request["seed"], request["params"])
    print(json.dumps({"seed": request["seed"], **reply}), flush=True)
