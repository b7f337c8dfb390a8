"""What a match or a rerun needs of a game while it is played, whichever kind of game that is."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from judger.games.guard import GuardedReferee
from judger.match.clock import SeatClock
from judger_logic.referee import Command, Event


class RunningGame(ABC):
    """A game in play. The defaults suit a referee, and `LogicProcess` overrides them."""

    replies_at_once = True  # if not, its commands come late, in no fixed order between seats
    is_ending = False  # it has stopped listening, and wants only the seats' verdicts
    verified_records: tuple[str, ...] = ("send", "frame", "round", "refusal")  # must repeat, to verify a log
    essential_records: tuple[str, ...] = ("frame",)  # must repeat, to play on from a log

    @abstractmethod
    def handle(self, event: Event, now: float) -> list[Command]:
        """Tell it an event, as one tells a referee."""

    def late_commands(self, clocks: Sequence[SeatClock]) -> list[Command]:
        """Return the commands that have come since the last turn of a match's loop."""
        return []

    def wait(self, speaker: int | None) -> list[Command]:
        """Wait a moment for late commands in a rerun, in which `speaker` is the next to be heard."""
        return []

    def end(self, is_finished: bool) -> None:  # noqa: B027
        """Save what the game leaves behind, before the log gets its last record."""

    @abstractmethod
    def copy(self) -> "RunningGame | None":
        """Make a game that goes on from the same position, if that is possible."""


class RunningReferee(RunningGame):
    def __init__(self, referee: GuardedReferee) -> None:
        self.referee = referee

    def handle(self, event: Event, now: float) -> list[Command]:
        return self.referee.handle(event, now)

    def copy(self) -> RunningGame | None:
        referee = self.referee.copy()
        return RunningReferee(referee) if referee else None
