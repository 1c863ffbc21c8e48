"""Dominion, played by the bots of pyminion 0.4.0. One buys a copy of a card and then only money, the other only money.

balance-sim run dominion_cards.toml -- python3 dominion_cards.py
"""

import json
import random
import sys
from collections.abc import Iterator
from typing import Any

from pyminion.bots.optimized_bot import OptimizedBot, OptimizedBotDecider
from pyminion.expansions.base import base_set, gold, province, silver
from pyminion.expansions.intrigue import intrigue_set
from pyminion.game import Game

CARDS = {card.name: card for card in base_set + intrigue_set}


class MoneyAnd(OptimizedBotDecider):
    def __init__(self, cards: list[Any]) -> None:
        super().__init__()
        self.cards = cards

    def action_priority(self, player: Any, game: Any) -> Iterator[Any]:
        yield from (card for card in self.cards if hasattr(card, "play"))

    def buy_priority(self, player: Any, game: Any) -> Iterator[Any]:
        wanted = [card for card in self.cards if player.get_card_count(card) == 0]
        for card in [province, *wanted, gold, silver]:
            if card.get_cost(player, game) <= player.state.money:
                yield card


def play(seed: int, card: str) -> dict[str, Any]:
    random.seed(seed)
    buyer, rival = OptimizedBot(MoneyAnd([CARDS[card]])), OptimizedBot(MoneyAnd([]))
    result = Game([buyer, rival], [base_set, intrigue_set], [CARDS[card]], log_stdout=False).play()
    return {"win": result.winners == [buyer], "turns": result.turns}


for line in sys.stdin:
    request = json.loads(line)
    print(json.dumps(play(request["seed"], **request["params"])), flush=True)
