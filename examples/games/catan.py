"""Catan, played by two bots of Catanatron 3.2.1. Its matches do not repeat, even with the same seed.

balance-sim check catan.toml -- python3 catan.py
"""

import json
import sys

from catanatron import Color, Game
from catanatron.players.weighted_random import WeightedRandomPlayer

for line in sys.stdin:
    request = json.loads(line)
    game = Game(
        [WeightedRandomPlayer(Color.RED), WeightedRandomPlayer(Color.BLUE)], request["seed"], **request["params"]
    )
    winner = game.play()
    print(json.dumps({"first_seat_won": winner == game.state.colors[0], "turns": game.state.num_turns}), flush=True)
