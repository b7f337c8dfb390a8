"""Follows a run as it is played, for the caller's callback."""

import logging
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from judger.match.spec import MatchRecord
from judger.runs.ranking import BY_PLACE, BY_SCORE, Ranking
from judger.runs.rules import Results, seat_score
from judger.runs.schedule import Entrant, Fixture
from judger.stats.comparison import Criteria, Evidence
from judger.stats.scores import ScoreSums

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
    mean_scores: Mapping[str, float] | None = None  # by name, if the game is ranked by them


def sequential_test(criteria: Criteria | None, pairs: Evidence) -> SequentialTest | None:
    if not (criteria and criteria.sequential):
        return None
    return SequentialTest(criteria.llr(pairs), list(criteria.bounds))


class Tracker:
    """Counts a run's games, and warns of parameters that a bot never reads."""

    def __init__(self, callback: Callable[[Progress], object] | None) -> None:
        self.games = 0
        self._callback = callback
        self._unread: dict[str, set[str]] = {}
        self._fresh = 0  # games that were played since `begin`
        self.begin([], lambda: 0, None, BY_PLACE)

    def begin(
        self,
        bots: Sequence[Entrant],
        scheduled: Callable[[], int],
        criteria: Criteria | None,
        ranking: Ranking,
    ) -> None:
        """Start the clock, now that the bots are built. `scheduled` gives the games planned so far."""
        self._results = {bot.name: Results() for bot in bots}
        self.pairs = ranking.no_evidence  # of a sequential test
        self._scores: dict[str, ScoreSums] | None = {} if ranking is BY_SCORE else None
        self._scheduled, self._criteria = scheduled, criteria
        self._began = time.monotonic()

    def count(self, fixture: Fixture, result: MatchRecord, is_fresh: bool) -> None:
        self.games += 1
        self._fresh += is_fresh
        places = [player["place"] for player in result["players"]]
        for bot, player in zip(fixture.seats, result["players"], strict=True):
            self._results[bot.name] = self._results[bot.name].plus(player["place"], places)
            if self._scores is not None:
                score = seat_score(player["score"], player["verdict"])
                self._scores[bot.name] = self._scores.get(bot.name, ScoreSums()).plus([score], True)
            if bot.params and player["place"]:
                unread = set(player["unread_params"])
                self._unread[bot.name] = self._unread.get(bot.name, unread) & unread
                if self._results[bot.name].games == _GAMES_TO_READ_A_PARAMETER:
                    self._warn_of_unread(bot.name)

    def progress(self) -> Progress:
        scheduled, test = self._scheduled(), sequential_test(self._criteria, self.pairs)
        seconds = (time.monotonic() - self._began) * (scheduled - self.games)
        left = seconds / self._fresh if self._fresh else None
        return Progress(self.games, scheduled, left, dict(self._results), test, self._mean_scores())

    def _mean_scores(self) -> dict[str, float] | None:
        if self._scores is None:
            return None
        lowest = min((sums.lowest for sums in self._scores.values()), default=0)
        return {name: sums.counted(lowest).mean for name, sums in self._scores.items()}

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
