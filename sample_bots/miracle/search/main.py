"""Tries actions in the simulator and plays those that leave the best position.

It counts nodes, not seconds, so that a seed gives the same game on any machine.
"""

import random
from collections.abc import Sequence
from heapq import nlargest

from judger_sdk.miracle import (
    Action,
    AiClient,
    Move,
    Piece,
    Pos,
    Simulator,
    Summon,
    Use,
    calculator,
    mark,
    note,
)
from judger_sdk.miracle.calculator import cube_distance

NODES_PER_ROUND = 500
TRIES_PER_CHOICE = 20

# The evaluation's weights. A point of a unit's attack or hp is worth 1.
MIRACLE_HP = 1.5
OWN_THREAT = 0.2  # on damage that we could deal in our next round
ENEMY_THREAT = 0.7  # higher, as the enemy strikes first
STEP = 0.15
BARRACK = 3.0
HOME_RADIUS = 9  # enemies this close to our miracle draw our units to them


class Search(AiClient):
    artifacts = ("InfernoFlame",)
    creatures = ("Swordsman", "Archer", "BlackBat")

    def __init__(self) -> None:
        super().__init__()
        self.nodes = 0
        self.home = self.map.miracles[self.my_camp].pos
        self.goal = self.map.miracles[1 - self.my_camp].pos
        abyss = [obstacle.pos for obstacle in self.map.ground_obstacles]
        layers = calculator.cube_reachable(self.goal, 40, abyss)
        self.walk = {cell: steps for steps, layer in enumerate(layers) for cell in layer}

    def play(self) -> None:
        self.nodes = 0
        game = self.simulator()
        while self.improve(game, [a for unit in self.ready_units(game) for a in game.attacks_of(unit)]):
            pass
        self.improve(game, self.promising_uses(game))
        for unit in sorted(self.ready_units(game), key=lambda unit: cube_distance(unit.pos, self.goal)):
            self.improve(game, self.promising_moves(game, unit))
        while self.improve(game, self.promising_summons(game)):
            pass
        for intruder in self.intruders(game):
            mark(intruder.pos, "intruder", "red")
        note(f"evaluation {self.evaluate(game):+.1f} after {self.nodes} nodes")

    def improve(self, game: Simulator, actions: Sequence[Action]) -> bool:
        """Play the best of them, if it beats doing nothing. Ties fall at random."""
        # Past the budget there is still one try each time, so that no unit or mana lies idle.
        actions = actions[: max(1, NODES_PER_ROUND - self.nodes)]
        if not actions:
            return False
        self.nodes += len(actions)
        value, _, best = max(
            (self.evaluate(game.after(action)), random.random(), action) for action in actions
        )
        if value <= self.evaluate(game):
            return False
        self.perform(best)
        game.apply(best)
        return True

    def ready_units(self, game: Simulator) -> list[Piece]:
        return [unit for unit in game.units.values() if unit.camp == self.my_camp and unit.ready]

    def intruders(self, game: Simulator) -> list[Piece]:
        enemies = [unit for unit in game.units.values() if unit.camp != self.my_camp]
        return [unit for unit in enemies if cube_distance(unit.pos, self.home) <= HOME_RADIUS]

    def promising_moves(self, game: Simulator, unit: Piece) -> list[Move]:
        intruders = self.intruders(game)

        def promise(move: Move) -> float:
            return self.place_value(unit, move.position, intruders) + STEP * random.random()

        return nlargest(TRIES_PER_CHOICE, game.moves_of(unit), key=promise)

    def promising_summons(self, game: Simulator) -> list[Summon]:
        summons = [action for action in game.legal_actions() if isinstance(action, Summon)]
        top_level = {summon.type: summon.level for summon in summons}
        return [summon for summon in summons if summon.level == top_level[summon.type]]

    def promising_uses(self, game: Simulator) -> list[Use]:
        enemies = [unit.pos for unit in game.units.values() if unit.camp != self.my_camp]

        def promise(use: Use) -> float:
            assert not isinstance(use.target, int)
            burnt = sum(cube_distance(use.target, pos) <= 2 for pos in enemies)
            return burnt - STEP * self.walk[use.target]

        uses = [action for action in game.legal_actions() if isinstance(action, Use)]
        return nlargest(TRIES_PER_CHOICE, uses, key=promise)

    def evaluate(self, game: Simulator) -> float:
        if game.winner is not None:
            return 1000 if game.winner == self.my_camp else -1000
        value = MIRACLE_HP * (game.miracles[self.my_camp] - game.miracles[1 - self.my_camp])
        intruders = self.intruders(game)
        for unit in game.units.values():
            worth, threat = 3 + unit.card.atk + unit.hp, self.threat(game, unit)
            if unit.camp == self.my_camp:
                value += worth + OWN_THREAT * threat + self.place_value(unit, unit.pos, intruders)
            else:
                value -= worth + ENEMY_THREAT * threat
        return value

    def threat(self, game: Simulator, unit: Piece) -> float:
        """Return what its best attack from where it stands would gain."""
        best = 0.0
        for _, target_id in game.attacks_of(unit):
            if target := game.units.get(target_id):
                best = max(
                    best, loss(target, unit.atk) - (loss(unit, target.atk) if target.can_hit(unit) else 0)
                )
            else:
                best = max(best, MIRACLE_HP * unit.atk)
        return best

    def place_value(self, unit: Piece, pos: Pos, intruders: list[Piece]) -> float:
        reach = unit.card.max_atk_range
        steps = abs((cube_distance(pos, self.goal) if unit.card.flying else self.walk[pos]) - reach)
        for intruder in intruders:
            if unit.card.atk_flying or not intruder.card.flying:
                steps = min(steps, abs(cube_distance(pos, intruder.pos) - reach))
        takes_barrack = any(b.pos == pos and b.camp != self.my_camp for b in self.map.barracks)
        return BARRACK * takes_barrack - STEP * steps


def loss(unit: Piece, damage: int) -> int:
    return damage if damage < unit.hp else 3 + unit.card.atk + unit.hp


if __name__ == "__main__":
    Search().run()
