"""Takes turns at building what teams send. Uploads and drafts are checked alike, in queues of their own."""

import time
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from pathlib import Path

from judger.conformance.trial import Problem
from judger.match.settings import Settings
from judger.sandbox.machine import cores
from judger.server.contest import config
from judger.server.process.work import Aside, Pauses, RecentUse, TaskGenerator, Work, outcome_of
from judger.workers.tasks import Build

_GROWTH = 5  # how many times the upload limit an archive may unpack to
_BUILDERS = max(3, cores() // 2)
_FIRST_TURN_SECONDS = 3
_TURN_GROWTH = 10


@dataclass
class BuildTurn:
    """A team's turn to have one bot built and played."""

    pk: int  # of the upload, or of the practice game
    team: int
    work: Work = field(init=False)
    is_building: bool = True
    began: float | None = None  # when its own build began, after the game's

    @property
    def seconds_building(self) -> float:
        return time.monotonic() - self.began if self.began and self.is_building else 0


class BuildQueue(ABC):
    """A queue in which each team has one turn at a time, and a few teams build at once.

    So that an endless build holds up nobody, the longest one gives way to a team that waits, and starts again
    later. It does so after a few seconds. If that team's own build has given way, it does so only after many
    times as long as that one ran. The same holds between the bots of one team.
    """

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._use, self._pauses = RecentUse(), Pauses()
        self._under_way: dict[int, BuildTurn] = {}  # by team
        self._waiting: dict[int, int] = {}  # each one's team
        self._had: dict[int, float] = {}  # for how long each had built when it last gave way

    @abstractmethod
    def look(self) -> None:
        """Read `_waiting` from the database."""

    @abstractmethod
    def _work(self, turn: BuildTurn, scratch: Path) -> Work:
        """Return the work of a turn. It calls `_build_game` just before it builds the team's bot."""

    def take(self, scratch: Path) -> Work | None:
        taken = {turn.pk for turn in self._under_way.values()}
        building = [turn for turn in self._under_way.values() if turn.is_building]
        longest = max(building, key=lambda one: one.seconds_building) if len(building) >= _BUILDERS else None
        team_had = {
            self._waiting.get(pk): self._had[pk] for pk in sorted(self._had, key=self._had.__getitem__)
        }
        turns = [
            (team_had.get(team, 0), self._had.get(pk, 0), self._use.of(team), pk, team)
            for pk, team in self._waiting.items()
            if pk not in taken and pk not in self._pauses
        ]
        for had_by_team, had_by_bot, _, pk, team in sorted(turns):
            if not (in_the_way := self._under_way.get(team, longest)):
                return self._start(BuildTurn(pk, team), scratch)
            had = had_by_bot if team in self._under_way else had_by_team
            if in_the_way.seconds_building > max(_FIRST_TURN_SECONDS, _TURN_GROWTH * had):
                self._had[in_the_way.pk] = in_the_way.seconds_building
                in_the_way.work.is_called_off = True
                break
        return None

    def _start(self, turn: BuildTurn, scratch: Path) -> Work:
        self._use.add(turn.team, 1)
        self._under_way[turn.team] = turn
        work = self._work(turn, scratch)
        turn.work = Work(work.title, self._during(turn, work.steps))
        return turn.work

    def _during(self, turn: BuildTurn, steps: TaskGenerator[None]) -> TaskGenerator[None]:
        try:
            yield from steps
        finally:
            del self._under_way[turn.team]
        self._waiting.pop(turn.pk, None)
        self._had.pop(turn.pk, None)

    def _build_game(self, turn: BuildTurn) -> TaskGenerator[None]:
        """Build the game first, so that neither its failure nor its time is taken for the bot's."""
        for program in self._settings.game.programs:
            yield from outcome_of(Aside(Build(self._settings, program), is_local=False))
        turn.began = time.monotonic()


def too_large_unpacked(size: int) -> Problem | None:
    most = min(_GROWTH * config().upload_mb, config().team_disk_mb)
    return (
        Problem(f"It unpacks to more than {most:,} MB. Leave something out.") if size > most << 20 else None
    )


def too_large_built(size: int) -> Problem | None:
    if size > (room := config().team_disk_mb) << 20:
        return Problem(f"Once it is built, it takes more than {room:,} MB. Have its build leave less.")
    return None
