"""Declares what trials, sets and events have in common as work for the ladder process."""

import time
from collections import Counter
from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol, TypeVar

from judger.errors import JudgerError
from judger.workers.tasks import Task, TaskResult

_HALF_LIFE = 600  # seconds
_LONGEST_PAUSE = 600


class Aside(NamedTuple):
    """A task that gets a worker of its own, so that no game waits for it."""

    task: Task
    is_local: bool = True  # it needs the contest's folder, so it cannot go to a cluster


_Result = TypeVar("_Result")
# It yields tasks for the shared pool, or one to do aside, and is sent their outcomes.
TaskGenerator = Generator[Sequence[Task] | Aside, Sequence[TaskResult], _Result]


@dataclass(eq=False)
class Work:
    """One thing that a queue wants done, such as a trial or a set."""

    title: str
    steps: TaskGenerator[None]
    is_called_off: bool = False  # set it to end the work, the next time that it has a task aside


class Queue(Protocol):
    def look(self) -> None:
        """Read the database again."""

    def take(self, scratch: Path) -> Work | None:
        """Return the next work, if any is ready. `scratch` is a folder that is there while it lasts."""


def outcome_of(step: Task | Aside) -> TaskGenerator[TaskResult]:
    """Have one task done, and raise its error if it fails."""
    [outcome] = yield step if isinstance(step, Aside) else [step]
    if isinstance(outcome, JudgerError):
        raise outcome
    return outcome


class RecentUse:
    """Counts how much each team has had of the workers lately."""

    def __init__(self) -> None:
        self.by_team: dict[int, float] = {}
        self._faded = time.monotonic()

    def add(self, team: int, amount: float) -> None:
        if (seconds := time.monotonic() - self._faded) > _HALF_LIFE / 10:
            left = 0.5 ** (seconds / _HALF_LIFE)
            self.by_team, self._faded = (
                {one: left * use for one, use in self.by_team.items()},
                self._faded + seconds,
            )
        self.by_team[team] = self.of(team) + amount

    def of(self, team: int) -> float:
        return self.by_team.get(team, 0)


class Pauses:
    """Makes whatever met a fault wait, twice as long each time, so that it never holds up the rest."""

    def __init__(self) -> None:
        self.faults = Counter[int]()
        self._until: dict[int, float] = {}

    def __contains__(self, key: int) -> bool:
        return key in self._until and time.monotonic() < self._until[key]

    def note(self, keys: Iterable[int], is_fault: bool) -> None:
        for key in keys:
            if is_fault:
                self.faults[key] += 1
                self._until[key] = time.monotonic() + min(2 ** self.faults[key], _LONGEST_PAUSE)
            else:
                del self.faults[key]
                self._until.pop(key, None)
