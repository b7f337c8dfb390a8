"""`AiClient`, the base of a bot. It keeps the original SDK's names, so old bots port by their imports."""

from __future__ import annotations

import json
from collections.abc import Sequence, Sized

from judger_logic.miracle.board import ABYSS, spawn_points
from judger_logic.miracle.cards import ARTIFACTS, ArtifactCard
from judger_logic.miracle.limits import INIT_SECONDS, ROUND_SECONDS
from judger_sdk import connection
from judger_sdk.client import Client
from judger_sdk.miracle import calculator
from judger_sdk.miracle.calculator import Cell
from judger_sdk.miracle.gameunit import Artifact, Map, Miracle, Player, Pos, Unit
from judger_sdk.miracle.session import Outcome, Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

    from judger_logic.miracle.actions import Action
    from judger_sdk.miracle.simulator import Simulator

NO_WAY = 999  # the distance between cells that no path joins


def read_opt() -> Any:
    """Wait for the next message and parse it. When the match is over, the bot ends here."""
    return json.loads(connection.read_text())


def send_opt(text: str) -> None:
    """Send one message as it is."""
    connection.send_text(text)


class AiClient(Client):
    """A bot for Miracle. Set `artifacts` and `creatures`, write `play`, and call `run`."""

    artifacts: Sequence[str] = ("HolyLight",)
    creatures: Sequence[str] = ("Archer", "Swordsman", "VolcanoDragon")

    def __init__(self) -> None:
        """Wait for the judger to name the camp."""
        self._session = Session()
        self.start_clock(INIT_SECONDS)
        self.my_camp = self._session.camp
        self.round = 0
        self.map = Map()
        self.players = [Player(0), Player(1)]
        self.artifacts = list(self.artifacts)
        self.creatures = list(self.creatures)

    def choose_cards(self) -> None:
        """Override this to choose a deck by camp: set `artifacts` and `creatures`, then call `init`."""
        self.init()

    def play(self) -> None:
        """Override this to play one round."""
        self.end_round()

    def run(self) -> NoReturn:
        """Play the whole match. Calls `init` and `end_round` if `choose_cards` and `play` did not."""
        self.choose_cards()
        if not self._session.sent_deck:
            self.init()
        while True:
            self.update_game_info()
            self.play()
            self.end_round()

    def update_game_info(self) -> None:
        """Wait for the next state, and put it in `map`, `players` and `round`."""
        frame = self._session.read_state()
        if self._session.round_is_new:
            self.start_clock(ROUND_SECONDS)
        self.round = frame["round"]
        self.map.update(frame["map"])
        self.players[:] = [Player(camp, fields) for camp, fields in enumerate(frame["players"])]

    def simulator(self) -> Simulator:
        """Return a simulator at the current state, scores included. What happens in it is not sent."""
        return self._session.position().copy()

    # Actions. Those that return an `Outcome` have read the next state by then.

    def init(self) -> None:
        """Send the deck: one of `artifacts` and three different `creatures`. A bad deck loses."""
        self._session.send(0, "init", {"artifacts": self.artifacts, "creatures": self.creatures})
        self._session.sent_deck = True
        self.stop_clock()

    def summon(self, _type: str, level: int, position: Cell) -> Outcome:
        """Summon a creature of the deck, such as "Archer", on one of `get_summon_pos_by_camp`."""
        return self.__act("summon", {"position": position, "type": _type, "level": level})

    def move(self, mover: int, position: Cell) -> Outcome:
        """Move the unit with that id."""
        return self.__act("move", {"mover": mover, "position": position})

    def attack(self, attacker: int, target: int) -> Outcome:
        """Attack with one unit another, both by id. The enemy miracle's id is `1 - my_camp`."""
        return self.__act("attack", {"attacker": attacker, "target": target})

    def use(self, artifact: int, target: Cell | int) -> Outcome:
        """Use the artifact, whose id is `my_camp`, on a position or, for SalamanderShield, a unit's id."""
        return self.__act("use", {"card": artifact, "target": target})

    def end_round(self) -> None:
        """End the round, and read no state. A second call in the same round does nothing."""
        self.__finish("endround")

    def surrender(self) -> None:
        """Give up the game, with a score of 0."""
        self.__finish("surrender")

    def perform(self, action: Action) -> Outcome:
        """Play one of a simulator's actions in the real game."""
        operation, parameters = type(action).__name__.lower(), action._asdict()
        return self.__act(operation, parameters) if parameters else self.__finish(operation)

    def __act(self, operation: str, parameters: dict[str, Any]) -> Outcome:
        session = self._session
        if session.ended_round == self.round:
            return _round_over()
        before = session.text
        text = session.send(self.round, operation, parameters)
        self.update_game_info()
        # Every accepted action changes the state, and a refused one never does.
        return session.explain_refusal(text) if before and session.text == before else Outcome()

    def __finish(self, operation: str) -> Outcome:
        if self._session.ended_round == self.round:
            return _round_over()
        self._session.send(self.round, operation, {})
        self._session.ended_round = self.round
        self.stop_clock()
        return Outcome()

    # Queries

    def get_unit_by_pos(self, pos: Cell, flying: bool) -> Unit | None:
        """Return the unit in the air, or on the ground, of that cell."""
        return next(
            (unit for unit in self.map.units if unit.pos == tuple(pos) and unit.flying == flying), None
        )

    def get_unit_by_id(self, unit_id: int) -> Unit | None:
        """Return the unit with that id, or None if it is dead."""
        return next((unit for unit in self.map.units if unit.id == unit_id), None)

    def get_units_by_camp(self, unit_camp: int) -> list[Unit]:
        """Return a camp's units, in id order."""
        return [unit for unit in self.map.units if unit.camp == unit_camp]

    def get_summon_pos_by_camp(self, camp: int) -> list[Pos]:
        """Return its spawn points, free or not: those at home, then those of its barracks."""
        return list(spawn_points(camp, [barrack.camp for barrack in self.map.barracks]))

    def check_barrack(self, pos: Cell) -> int:
        """Return the camp that owns the barrack there; -1 if it is neutral, -2 if there is none."""
        return next((barrack.camp for barrack in self.map.barracks if barrack.pos == tuple(pos)), -2)

    def can_attack(self, attacker: Unit, target: Unit | Miracle) -> bool:
        """Tell whether it could hit that enemy from where it stands, whatever its readiness."""
        near, far = attacker.atk_range
        return (
            attacker.atk > 0
            and attacker.camp != target.camp
            and (attacker.atk_flying or not target.flying)
            and near <= calculator.cube_distance(attacker.pos, target.pos) <= far
        )

    def can_use_artifact(
        self, artifact: Artifact | ArtifactCard, target: Unit | int | Cell, camp: int
    ) -> bool:
        """Tell whether that camp could aim it at that unit, id or position, whatever its mana and cooling."""
        from judger_logic.miracle.actions import IllegalAction
        from judger_logic.miracle.checks import check_artifact_target

        target = target.id if isinstance(target, Unit) else target
        aim = (target[0], target[1], target[2]) if isinstance(target, Sized) else int(target)
        try:
            check_artifact_target(self._session.position(), camp, ARTIFACTS[artifact.name], aim)
        except IllegalAction:
            return False
        return True

    def get_distance_on_ground(self, pos_a: Cell, pos_b: Cell, camp: int) -> int:
        """Count the cells on the shortest way round the abyss and that camp's ground enemies.

        Both ends count.
        """
        return self.__cells_between(pos_a, pos_b, camp, flying=False)

    def get_distance_in_sky(self, pos_a: Cell, pos_b: Cell, camp: int) -> int:
        """Count the cells on the shortest way round that camp's flying enemies. Both ends count."""
        return self.__cells_between(pos_a, pos_b, camp, flying=True)

    def __cells_between(self, start: Cell, end: Cell, camp: int, flying: bool) -> int:
        blocked = {unit.pos for unit in self.map.units if unit.camp != camp and unit.flying == flying}
        blocked.update(calculator.MAPBORDER(), () if flying else ABYSS)
        way = calculator.search_path(start, end, blocked - {tuple(end)})
        return len(way) if way else NO_WAY


def _round_over() -> Outcome:
    # Sent, it would be read in the next round, and from then on each answer would be one state behind.
    return Outcome("round over", "You have already ended this round, so the action was not sent.")
