"""Works out what no single state message tells, from all that a bot has seen."""

from __future__ import annotations

from itertools import product

from judger_logic.miracle.cards import CREATURE_NAMES, CREATURES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_ID, _CAMP, _COST, _LEVEL = 0, 1, 3, 11  # of a unit's fields


class Ledger:
    """Exact, if it is shown at least the states that one seat receives, in order."""

    def __init__(self) -> None:
        self.kill_points = [0, 0]
        self.highest_id = 0
        self._units: dict[int, list[Any]] = {}

    def record(self, frame: Any) -> None:
        units = {fields[_ID]: fields for fields in frame["map"]["units"]}
        for dead in self._units.keys() - units.keys():
            self.kill_points[1 - self._units[dead][_CAMP]] += self._units[dead][_LEVEL]
        self._units = units
        new_ids = list(units)
        for camp, player in enumerate(frame["players"]):
            if never_seen := [n for n in player[4] if n > self.highest_id and n not in units]:
                self.kill_points[1 - camp] += self._levels_of_unseen(player, len(never_seen))
                new_ids += never_seen
        self.highest_id = max([self.highest_id, *new_ids])

    def _levels_of_unseen(self, player: list[Any], count: int) -> int:
        """Units that came and died within the rival's round, which takes WindBlessing.

        The mana that nothing else explains is their cost, and so little is left that it fixes their levels.
        """
        ((_, _, artifact_cost, *_),), mana, max_mana, capacities, summoned = player
        survivors_cost = sum(self._units[n][_COST] for n in summoned if n in self._units)
        cost = max_mana - mana - artifact_cost - survivors_cost
        deck = [
            card
            for code, *_ in capacities
            for card in CREATURES[CREATURE_NAMES[code]][1:]
            if card.cost <= cost
        ]
        fitting = (cards for cards in product(deck, repeat=count) if sum(card.cost for card in cards) == cost)
        return sum(card.level for card in next(fitting, ())) or count
