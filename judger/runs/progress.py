"""Follows a run as it is played, for the caller's callback."""

import logging
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from judger.match.spec import MatchResult
from judger.runs.rules import Results as Results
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
    def __init__(self, bots: Sequence[Entrant], callback: Callable[[Progress], object] | None) -> None:
        self.games = 0
        self._callback = callback
        self._results = {bot.name: Results() for bot in bots}
        self._unread: dict[str, set[str]] = {}
        self._fresh = 0
        self._began = time.monotonic()

    def count(self, fixture: Fixture, result: MatchResult, is_fresh: bool) -> None:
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

    def report(self, scheduled: int, criteria: Criteria | None = None, pairs: Pairs = Pairs()) -> None:  # noqa: B008
        if self._callback:
            seconds = (time.monotonic() - self._began) * (scheduled - self.games)
            left = seconds / self._fresh if self._fresh else None
            test = sequential_test(criteria, pairs)
            self._callback(Progress(self.games, scheduled, left, dict(self._results), test))

    def finish(self) -> None:
        for name in self._unread:
            self._warn_of_unread(name)

    def _warn_of_unread(self, name: str) -> None:
        warn_of_unread(name, sorted(self._unread[name]))
        self._unread[name] = set()


def warn_of_unread(bot: str, params: Sequence[str]) -> None:
    for name in params:
        log.warning("%s has never read its parameter %s. Check the spelling.", bot, name)
