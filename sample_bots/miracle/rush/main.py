"""Runs at the enemy miracle and hits whatever comes in range. docs/tutorial.md leads up to it."""

import random

from judger_sdk.miracle import AiClient, Pos, Unit, calculator, card


class Rush(AiClient):
    artifacts = ("SalamanderShield",)
    creatures = ("Swordsman", "BlackBat", "Archer")

    def play(self) -> None:
        for unit in self.get_units_by_camp(self.my_camp):
            if not self.strike(unit):
                self.advance(unit)
        for creature in self.creatures:
            self.recruit(creature)

    def strike(self, unit: Unit) -> bool:
        miracle = self.map.miracles[1 - self.my_camp]
        if self.can_attack(unit, miracle):
            return self.attack(unit.id, miracle.id).accepted
        targets = [other for other in self.map.units if self.can_attack(unit, other)]
        return bool(targets) and self.attack(unit.id, random.choice(targets).id).accepted

    def advance(self, unit: Unit) -> None:
        cells = [cell for step in calculator.reachable(unit, self.map)[1:] for cell in step]
        if cells:
            self.move(unit.id, self.closest(cells, unit.atk_range[1]))

    def recruit(self, creature: str) -> None:
        for level in (3, 2, 1):
            figures = card.CARD_DICT[creature][level]
            me = self.players[self.my_camp]
            copies = me.creature_capacity[self.creatures.index(creature)].available_count
            points = self.get_summon_pos_by_camp(self.my_camp)
            free = [point for point in points if not self.get_unit_by_pos(point, figures.flying)]
            if copies and free and figures.cost <= me.mana:
                self.summon(creature, level, self.closest(free, 0))

    def closest(self, cells: list[Pos], reach: int) -> Pos:
        """Return the cell nearest to being `reach` away from the enemy miracle. Ties fall at random."""
        goal = self.map.miracles[1 - self.my_camp].pos
        return min(
            cells, key=lambda cell: (abs(calculator.cube_distance(cell, goal) - reach), random.random())
        )


if __name__ == "__main__":
    Rush().run()
