"""Dominion, played by two of the five example bots of pyminion 0.4.0.

balance-sim run dominion_bots.toml -- python3 dominion_bots.py
"""

import json
import random
import sys

from pyminion.bots import examples
from pyminion.expansions.base import bandit, base_set, chapel, smithy
from pyminion.game import Game


def play(seed: int, first: str, second: str) -> dict[str, float]:
    random.seed(seed)
    bots = [getattr(examples, name)() for name in (first, second)]
    game = Game(list(bots), [base_set], [bandit, chapel, smithy], random_order=False, log_stdout=False)
    winners = game.play().winners
    return {"first_score": (bots[0] in winners) / len(winners)}


for line in sys.stdin:
    request = json.loads(line)
    print(json.dumps(play(request["seed"], **request["params"])), flush=True)
