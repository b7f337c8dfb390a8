"""Plays a bot with one lot of values against itself with another."""

import logging
import math
from collections.abc import Iterable, Iterator
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from judger.bots.params import checked_params, spell_params
from judger.bots.snapshot import Snapshot
from judger.match.log import LOG_SUFFIX
from judger.match.spec import MatchResult, MatchSpec, PlayerResult, Settings
from judger.runs.schedule import LOGS
from judger.runs.tuning_journal import TrialResult
from judger.runs.wording import failure_words
from judger.stats.spsa import Values
from judger.workers.pool import Pool
from judger_logic.referee import Verdict

log = logging.getLogger(__name__)


class Trial(NamedTuple):
    """One seed, in each rotation of the seats. With more than two, the seats alternate between the sides."""

    name: str
    seed: int
    first: Values
    second: Values


class SelfPlay:
    def __init__(self, pool: Pool, settings: Settings, bot: Snapshot, folder: Path) -> None:
        seats = settings.game.seats
        count = next((count for count in seats if count >= 2), 1)
        ring = [seat % 2 for seat in range(count)]
        # For each game of a set, the side in each seat. In a game for one, each side plays alone.
        self.seatings = [ring[turn:] + ring[:turn] for turn in range(count)] if count > 1 else [[0], [1]]
        self._pool, self._settings, self._bot = pool, settings, bot
        self._logs = folder.resolve() / LOGS
        self._has_warned = False

    def results(self, trials: Iterable[Trial]) -> Iterator[tuple[str, list[MatchResult]]]:
        """Each set's name and games, as the sets finish."""
        games: dict[str, dict[int, MatchResult]] = {}
        tasks = (
            ((trial.name, n), self._spec(trial, n)) for trial in trials for n in range(len(self.seatings))
        )
        for (name, number), result in self._pool.perform(tasks):
            if isinstance(result, Exception):
                raise result
            games.setdefault(name, {})[number] = result
            if len(games[name]) == len(self.seatings):
                yield name, [result for _, result in sorted(games.pop(name).items())]

    def sets_for(self, games: int) -> int:
        return math.ceil(games / len(self.seatings))

    def trial_result(self, games: list[MatchResult]) -> TrialResult:
        self._warn_of_failure(games)
        return TrialResult(self._lead(games), " ".join(sorted(game["fingerprint"] for game in games)))

    def _spec(self, trial: Trial, number: int) -> MatchSpec:
        bots = tuple(
            with_values(self._bot, (trial.first, trial.second)[side]) for side in self.seatings[number]
        )
        path = f"{self._logs}/{trial.name}-{number + 1}{LOG_SUFFIX}"
        return MatchSpec(self._settings, bots, trial.seed, path)

    def _lead(self, games: list[MatchResult]) -> int:
        tables = [
            list(zip(sides, game["players"], strict=True))
            for sides, game in zip(self.seatings, games, strict=True)
        ]
        if len(tables[0]) == 1:
            tables = [tables[0] + tables[1]]
        leads = (
            _ahead(one, other)
            for table in tables
            for side, one in table
            for its, other in table
            if side < its
        )
        return round(2 * fmean(leads))

    def _warn_of_failure(self, games: list[MatchResult]) -> None:
        for game in games:
            for player in game["players"]:
                if player["verdict"] != Verdict.OK and not self._has_warned:
                    self._has_warned = True
                    what = f"{player['name']} {failure_words(player['verdict'])} in {game['log']}"
                    log.warning("%s. Tuning goes on, and moves away from values that lose.", what)


def with_values(bot: Snapshot, values: Values) -> Snapshot:
    params = checked_params({**bot.params, **values})
    return bot._replace(name=bot.name.partition(",")[0] + spell_params(params), params=params)


def _ahead(one: PlayerResult, other: PlayerResult) -> int:
    """1, 0 or -1. Those that died before their first answer are behind all others."""
    ours, theirs = ((True, player["score"]) if player["place"] else (False, 0) for player in (one, other))
    return (ours > theirs) - (ours < theirs)
