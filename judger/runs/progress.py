"""Follows a run as it is played, for the caller's callback."""

import logging
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from judger.match.spec import MatchRecord
from judger.runs.rules import Results
from judger.runs.schedule import Entrant, Fixture
from judger.stats.comparison import Criteria
from judger.stats.pairs import Pairs

_GAMES_TO_READ_A_PARAMETER = 20  # a short game may not reach the code that reads it

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class SequentialTest:
    llr: float  # the evidence so far
    bounds: list[float]  # it stops at either


@dataclass(frozen=True)
class Progress:
    games: int  # with those of earlier calls
    scheduled_games: int  # for a sequential test, the most that it may take
    seconds_left: float | None
    results: Mapping[str, Results]  # by name
    sprt: SequentialTest | None


def sequential_test(criteria: Criteria | None, pairs: Pairs) -> SequentialTest | None:
    if not (criteria and criteria.sequential):
        return None
    return SequentialTest(criteria.llr(pairs), list(criteria.bounds))


class Tracker:
    """Counts a run's games, and warns of parameters that a bot never reads."""

    def __init__(self, callback: Callable[[Progress], object] | None) -> None:
        self.games = 0
        self.pairs = Pairs()  # of a sequential test
        self._callback = callback
        self._unread: dict[str, set[str]] = {}
        self._fresh = 0  # games that were played since `begin`
        self.begin([], lambda: 0, None)

    def begin(self, bots: Sequence[Entrant], scheduled: Callable[[], int], criteria: Criteria | None) -> None:
        """Start the clock, now that the bots are built. `scheduled` gives the games planned so far."""
        self._results = {bot.name: Results() for bot in bots}
        self._scheduled, self._criteria = scheduled, criteria
        self._began = time.monotonic()

    def count(self, fixture: Fixture, result: MatchRecord, is_fresh: bool) -> None:
        self.games += 1
        self._fresh += is_fresh
        places = [player["place"] for player in result["players"]]
        for bot, player in zip(fixture.seats, result["players"], strict=True):
            self._results[bot.name] = self._results[bot.name].plus(player["place"], places)
            if bot.params and player["place"]:
                unread = set(player["unread_params"])
                self._unread[bot.name] = self._unread.get(bot.name, unread) & unread
                if self._results[bot.name].games == _GAMES_TO_READ_A_PARAMETER:
                    self._warn_of_unread(bot.name)

    def progress(self) -> Progress:
        scheduled, test = self._scheduled(), sequential_test(self._criteria, self.pairs)
        seconds = (time.monotonic() - self._began) * (scheduled - self.games)
        left = seconds / self._fresh if self._fresh else None
        return Progress(self.games, scheduled, left, dict(self._results), test)

    def report(self) -> None:
        if self._callback:
            self._callback(self.progress())

    def finish(self) -> None:
        for name in self._unread:
            self._warn_of_unread(name)

    def _warn_of_unread(self, name: str) -> None:
        warn_of_unread(name, sorted(self._unread[name]))
        self._unread[name] = set()


def warn_of_unread(bot: str, params: Sequence[str]) -> None:
    for name in params:
        log.warning("%s has never read its parameter %s. Check the spelling.", bot, name)
