"""Plays a bot with one lot of values against itself with another."""

import json
import logging
import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import permutations
from pathlib import Path
from typing import NamedTuple

from judger.bots.cache import digest
from judger.bots.params import checked_params, spell_params
from judger.bots.snapshot import Snapshot
from judger.match.log import LOG_SUFFIX
from judger.match.settings import Settings
from judger.match.spec import MatchRecord, MatchSpec
from judger.runs.plan import usual_seats
from judger.runs.ranking import BY_SCORE, ranking_for
from judger.runs.rules import head_to_head, nth_map, repeat_key, rotations, seat_score
from judger.runs.schedule import LOGS
from judger.runs.tuning_journal import TuningSetResult
from judger.runs.wording import failure_words
from judger.stats.scores import SeatScore
from judger.stats.spsa import Values
from judger.workers.pool import Pool
from judger_logic.referee import Map, Verdict, places_of

log = logging.getLogger(__name__)


class TuningSet(NamedTuple):
    """A set between two lots of values, on one seed. With more than two seats, the sides alternate."""

    name: str
    number: int  # which decides its map
    seed: int
    first: Values
    second: Values


class SelfPlay:
    def __init__(self, pool: Pool, settings: Settings, bot: Snapshot, folder: Path) -> None:
        count = usual_seats(settings.game)
        self.ranking = ranking_for(settings.game, count)
        self._maps = dict(sorted(settings.maps))
        # For each game of a set, the side in each seat. In a game for one, each side plays alone.
        self.seatings = rotations([seat % 2 for seat in range(count)]) if count > 1 else [(0,), (1,)]
        self._pool, self._settings, self._bot = pool, settings._replace(maps=()), bot
        self._logs = folder.resolve() / LOGS
        self._has_warned = False

    def results(self, trials: Iterable[TuningSet]) -> Iterator[tuple[str, list[MatchRecord]]]:
        """Play the sets, and yield each one's name and games as it finishes."""
        games: dict[str, dict[int, MatchRecord]] = {}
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

    def set_result(self, games: list[MatchRecord]) -> TuningSetResult:
        self._warn_of_failure(games)
        has_openings = bool(self._settings.all_options().get("opening"))
        seated = list(zip(self.seatings, games, strict=True))
        by_score = self.ranking is BY_SCORE
        key = digest(*sorted(json.dumps(repeat_key(*game, has_openings, by_score)) for game in seated))
        moves = " ".join(sorted(game["fingerprint"] for game in games))
        if by_score:
            scores: list[list[SeatScore]] = [[], []]
            for sides, game in seated:
                for side, player in zip(sides, game["players"], strict=True):
                    scores[side].append(seat_score(player["score"], player["verdict"]))
            return TuningSetResult(0, moves, key, scores)
        tables = [(sides, [player["place"] for player in game["players"]]) for sides, game in seated]
        if len(self.seatings[0]) == 1:  # the two games are judged as one
            players = [game["players"][0] for game in games]
            unplaced = [side for side, player in enumerate(players) if not player["place"]]
            tables = [((0, 1), places_of([player["score"] for player in players], unplaced))]
        is_evidence = all(any(places) for _, places in tables)
        return TuningSetResult(_lead(tables), moves, key if is_evidence else "")

    def _spec(self, trial: TuningSet, number: int) -> MatchSpec:
        bots = tuple(
            with_values(self._bot, (trial.first, trial.second)[side]) for side in self.seatings[number]
        )
        path = f"{self._logs}/{trial.name}-{number + 1}{LOG_SUFFIX}"
        name = nth_map(list(self._maps), trial.number)
        map = Map(name, self._maps[name]) if name else None
        return MatchSpec(self._settings, bots, trial.seed, path, map=map, flushes_rounds=False)

    def _warn_of_failure(self, games: list[MatchRecord]) -> None:
        for game in games:
            for player in game["players"]:
                if player["verdict"] != Verdict.OK and not self._has_warned:
                    self._has_warned = True
                    what = f"{player['name']} {failure_words(player['verdict'])} in {game['log']}"
                    log.warning("%s. Tuning goes on, and moves away from values that lose.", what)


def with_values(bot: Snapshot, values: Values) -> Snapshot:
    params = checked_params({**bot.params, **values})
    return bot._replace(name=bot.name.partition(",")[0] + spell_params(params), params=params)


def _lead(games: Sequence[tuple[Sequence[int], Sequence[int | None]]]) -> int:
    """Return the first side's lead, from -2 to 2. Each game is the side and the place of each seat."""
    leads = [
        (head_to_head(own, other) == "win") - (head_to_head(other, own) == "win")
        for sides, places in games
        for (side, own), (its, other) in permutations(zip(sides, places, strict=True), 2)
        if side < its
    ]
    return round(2 * sum(leads) / len(leads))
