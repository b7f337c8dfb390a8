"""The seam between the coordinator and whatever plays its matches."""

from typing import NamedTuple, Protocol

from judger.bots.snapshot import Snapshot
from judger.errors import CallerError, JudgerFault
from judger.match.spec import MatchResult, MatchSpec, Settings


class Build(NamedTuple):
    settings: Settings
    program: Snapshot  # a bot or the logic


Task = Build | MatchSpec
Outcome = MatchResult | CallerError | JudgerFault | None  # None: it built


class Executor(Protocol):
    def capacity(self) -> int:
        """How many tasks it should be holding."""

    def submit(self, ticket: int, task: Task) -> None:
        """A match replaces any log that an earlier try left."""

    def collect(self, seconds: float) -> list[tuple[int, Outcome]]:
        """Wait at most so long for tasks to end. By then a match's log is whole, at its spec's path."""

    def close(self) -> None:
        """End the tasks that are left."""
