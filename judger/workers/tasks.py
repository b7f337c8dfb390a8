"""What a worker can be asked to do, and the interface between a pool and wherever its workers are."""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

from judger.bots.snapshot import Snapshot
from judger.match.settings import Settings
from judger.match.spec import MatchSpec


class Build(NamedTuple):
    settings: Settings
    program: Snapshot  # a bot or the logic


class Call(NamedTuple):
    """A call of a function at the top of a module. A cluster is sent the bots and games in it."""

    function: Callable[..., object]
    arguments: tuple[object, ...] = ()


Task = Build | MatchSpec | Call  # a match replaces any log that is at its path
# A match's result, None for a build, or what a call returned. A task that failed gives its `JudgerError`.
TaskResult = Any


class Executor(Protocol):
    def capacity(self) -> int:
        """Tell how many tasks it should be holding."""

    def submit(self, ticket: int, task: Task) -> None: ...

    def collect(self, seconds: float) -> list[tuple[int, TaskResult]]:
        """Wait at most so long for tasks to end. By then a match's log is whole, at its spec's path."""

    def close(self) -> None:
        """End the tasks that are left."""
