"""Works out what no single state message tells, from all that a bot has seen."""

from __future__ import annotations

from itertools import product

from judger_logic.miracle.cards import CREATURE_NAMES, CREATURES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_ID, _CAMP, _COST, _LEVEL = 0, 1, 3, 11  # of a unit's fields


class Ledger:
    """Keeps the kill points, which no message holds.

    It is exact, if it is shown at least the states that one seat receives, in order.

    A bot that catches up with a log also sees moves that are then thrown away. So a death is taken back when
    a later state shows the unit alive, or shows that its id has not been given out yet.
    """

    def __init__(self) -> None:
        self.kill_points = [0, 0]
        self.highest_id = 0
        self._units: dict[int, list[Any]] = {}
        self._dead: dict[int, list[Any]] = {}
        self._round: int | None = None

    def record(self, frame: Any) -> None:
        units = {fields[_ID]: fields for fields in frame["map"]["units"]}
        for dead in self._units.keys() - units.keys():
            fields = self._dead[dead] = self._units[dead]
            self.kill_points[1 - fields[_CAMP]] += fields[_LEVEL]
        self._units = units
        summoned = [player[4] for player in frame["players"]]
        for camp, player in enumerate(frame["players"]):
            if never_seen := [n for n in summoned[camp] if n > self.highest_id and n not in units]:
                self.kill_points[1 - camp] += self._levels_of_unseen(player, len(never_seen))
        if self._round not in (None, frame["round"]) and summoned[1 - frame["round"] % 2]:
            self.highest_id = 0  # the last round made the newest unit, so this state has its id
        self._round = frame["round"]
        self.highest_id = max([self.highest_id, *units, *summoned[0], *summoned[1]])
        for undone in [n for n in self._dead if n in units or n > self.highest_id]:
            fields = self._dead.pop(undone)
            self.kill_points[1 - fields[_CAMP]] -= fields[_LEVEL]

    def _levels_of_unseen(self, player: list[Any], count: int) -> int:
        """Work out the levels of units that came and died within the rival's round, by WindBlessing.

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
