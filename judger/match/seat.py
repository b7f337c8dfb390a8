"""The interface between a match and a player, which takes bytes and yields messages."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from judger_logic.referee import Player, Verdict


class Failure(NamedTuple):
    verdict: Verdict
    detail: str


class Seat(ABC):
    """A player in a match. Only `halt` may block. The defaults suit a player whose process we cannot see."""

    player: Player
    hash: str | None = None  # of the bot's files
    has_clock = True  # if not, it may take as long as it likes
    answers_at_once = False  # if so, its answers cost no time, and only its silence runs out
    startup_seconds = 0.0  # added to its first clock
    cause_of_death: Failure | None = None  # reported once its earlier answers are used up
    early_death: Failure | None = None  # set by `halt`, if it died before it had written anything
    departure: Failure | None = None  # once set, the referee hears of it whether it listens or not

    @abstractmethod
    def send(self, body: str | bytes) -> None:
        """Queue a message. Text is framed here, and bytes come in the game's framing already."""

    @abstractmethod
    def receive(self, max_bytes: int) -> bytes | Failure | None:
        """Return the next whole message, or why none will ever come, or else None."""

    def usage(self) -> tuple[float, float]:
        """Return its CPU seconds so far, and the share of the time up to the last `check_limits` it slept."""
        return 0.0, 1.0

    def core_wait(self) -> float:
        """Return the seconds that it is known to have waited for a core."""
        return 0.0

    def is_working(self) -> bool:
        """Whether it wanted a core at the last `check_limits`."""
        return False

    def may_be_waiting(self) -> bool:
        """Whether it may have nothing to do until it is sent more."""
        return True

    def tell_wait(self, seconds: float) -> None:  # noqa: B027
        """Tell the player how long it has waited for a core, over all its clocks."""

    def move_to(self, place: int) -> None:  # noqa: B027
        """Run on this one of the match's cores."""

    def has_message(self) -> bool:
        """Whether it has sent anything that was not yet received."""
        return False

    def may_have_news(self) -> bool:
        """Whether `receive` may give anything before the poller brings more."""
        return True

    def crash(self) -> Failure | None:
        """Say how it died, unless it lives or left with status 0."""
        return None

    def unread_params(self) -> list[str]:
        """List the parameters that it was given and never asked for."""
        return []

    def check_limits(self) -> None:  # noqa: B027
        """Check that it keeps to its limits. A match calls this some twenty times a second."""

    def take_stderr(self, last: bool) -> str:
        """Return what it printed since the previous call. `last` says that the match is over."""
        return ""

    def peak_memory_mb(self) -> float | None:
        return None

    def unfinished(self) -> str | None:
        """Say what may have kept its answer from arriving whole, to explain a timeout."""
        return None

    def halt(self) -> None:  # noqa: B027
        """Stop the player's process, if it has one, once the verdicts are fixed."""
