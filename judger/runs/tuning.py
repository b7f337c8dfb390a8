"""Tunes a bot's parameters by games against itself, and then checks the result (docs/tuning.md)."""

import json
import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from functools import reduce
from pathlib import Path
from typing import Any

from judger.bots.cache import digest
from judger.bots.params import Value, params_json
from judger.bots.snapshot import Snapshot, Source, as_argument, take_snapshot
from judger.errors import writing_to
from judger.match.settings import CONDITIONS, Settings
from judger.match.spec import choose_seed, derive_seed
from judger.runs.folder import claimed
from judger.runs.kept_maps import keep_maps
from judger.runs.ranking import BY_PLACE, RANKINGS
from judger.runs.rules import shared_seed
from judger.runs.schedule import BOTS, LOGS
from judger.runs.tuning_games import SelfPlay, TuningSet, with_values
from judger.runs.tuning_journal import JOURNAL, Journal, Setup, TuningSetResult
from judger.runs.tuning_start import check_ranges, find_start
from judger.runs.wording import why_no_interval
from judger.stats.comparison import Comparison, ComparisonVerdict, Criteria
from judger.stats.spsa import BATCH, Parameter, Values, start_tuning
from judger.workers.pool import Pool, open_pool
from judger.workers.tasks import Build

USUAL_GAMES = 2000
LEAST_CHECK_GAMES = 40
_LEAST_STEPS = 16  # a short tuning takes smaller batches
_SETS_TO_SEE_AN_EFFECT = 24

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class TuningStep:
    games: int
    values: Values


@dataclass(frozen=True)
class TuningProgress:
    games: int  # with those of earlier calls
    scheduled_games: int  # with those of the check
    seconds_left: float | None
    history: Sequence[TuningStep]
    is_checking: bool


@dataclass(frozen=True)
class TuningResult:
    """What a tuning found. The verdict and the lead are from the check alone, of `values` against `start`."""

    game: str
    seed: int
    out: str | None  # None if no folder was asked for
    bot: str  # the tuned bot, to be named like any other
    params: dict[str, Value]  # all that it is given
    values: Values
    start: Values
    ranges: dict[str, list[float]]
    history: list[TuningStep]
    games: int
    check_games: int  # 0 if the values are still those of the start
    verdict: ComparisonVerdict
    rank_by: str  # "place" or "score"
    lead: float  # in Elo, or in mean score
    lead_low: float | None
    lead_high: float | None
    elo: float | None  # the same three, but None by score
    elo_low: float | None
    elo_high: float | None
    why_no_interval: str | None

    def as_json(self) -> dict[str, Any]:
        return asdict(self)


def tune_in(
    folder: Path,
    settings: Settings,
    source: Source,
    parameters: Sequence[Parameter],
    *,
    seed: int | None,
    games: int | None,
    check_games: int | None,
    jobs: int | None,
    scheduler: str | None,
    progress: Callable[[TuningProgress], object] | None,
) -> TuningResult:
    """Play what the tuning in `folder` still lacks, and return its result."""
    bot, results = take_snapshot(source), folder.absolute() / "results.json"
    check_ranges(bot, parameters)
    with claimed(folder, JOURNAL), open_pool(jobs, scheduler) as pool:
        journal, terms = Journal(folder), _terms(settings, bot, parameters)
        journal.check_terms(terms | ({} if seed is None else {"seed": seed}))
        play = _self_play(folder, pool, settings, source)
        if journal.setup is None:
            seed = choose_seed(seed)
            found, start = find_start(play, bot, parameters, seed)
            batch = min(max(play.sets_for(games or USUAL_GAMES) // _LEAST_STEPS, 2), BATCH)
            journal.begin(Setup(terms | {"seed": seed, "ranking": play.ranking.name}, found, start, batch))
        keep_maps(folder, settings.maps)
        tuner = _Tuner(play, journal, games, check_games, progress)
        values = tuner.tune()
        checked = tuner.check(values)
        tuned = with_values(bot, values)
        source = source._replace(name=tuned.name, params=tuned.params)
        result = tuner.result(checked, values, settings, source, folder)
        with writing_to(folder):
            results.write_text(json.dumps(result.as_json(), indent=1) + "\n", "utf-8", newline="\n")
        return result


def _terms(settings: Settings, bot: Snapshot, parameters: Sequence[Parameter]) -> dict[str, object]:
    """List all that must stay the same for a tuning to go on, by the words for it."""
    return {
        "bot": bot.hash,
        "start": params_json(bot.params),
        "list of ranges": [list(one) for one in parameters],
        "game": settings.game.identity,
        "choice of options": settings.all_options(),
        "list of maps": digest(json.dumps(sorted(settings.maps))) if settings.maps else None,
        **{CONDITIONS[name].noun: value for name, value in settings.values_of(CONDITIONS).items()},
    }


def _self_play(folder: Path, pool: Pool, settings: Settings, source: Source) -> SelfPlay:
    with writing_to(folder):
        for secrets in (BOTS, LOGS):
            (folder / secrets).mkdir(mode=0o700, exist_ok=True)
    bot = take_snapshot(source, into=folder.resolve() / BOTS)
    settings = settings._replace(game=settings.game.kept_in(folder / BOTS))
    for _, failure in pool.perform((0, Build(settings, one)) for one in (*settings.game.programs, bot)):
        if failure:
            raise failure
    return SelfPlay(pool, settings, bot, folder)


class _Tuner:
    def __init__(
        self,
        play: SelfPlay,
        journal: Journal,
        games: int | None,
        check_games: int | None,
        progress: Callable[[TuningProgress], object] | None,
    ) -> None:
        assert journal.setup
        self._play, self._journal, self._setup, self._progress = play, journal, journal.setup, progress
        # A tuning keeps the ranking that it began with, and judger 0.2.0 knew only one.
        self._ranking = play.ranking = RANKINGS[self._setup.terms.get("ranking", BY_PLACE.name)]
        self._size = len(play.seatings)
        self._sets = play.sets_for(games or USUAL_GAMES)
        self._check_sets = play.sets_for(check_games or max((games or USUAL_GAMES) // 5, LEAST_CHECK_GAMES))
        self._history: list[TuningStep] = []
        self._done = self._fresh = 0  # sets
        self._check_games = self._judged_games = 0
        self._began = time.monotonic()

    def tune(self) -> Values:
        setup, seed = self._setup, self._setup.terms["seed"]
        inside = {one.name: min(max(setup.start[one.name], one.low), one.high) for one in setup.parameters}
        tuning, leads = start_tuning(setup.parameters, inside, seed, setup.batch), []
        so_far = self._ranking.no_evidence
        self._history.append(TuningStep(0, tuning.latest()))
        for first in range(0, self._sets, setup.batch):
            numbered = zip(range(first, self._sets), tuning.trials(), strict=False)
            trials = [TuningSet(f"tune-{n + 1}", n, shared_seed(seed, n), *nudged) for n, nudged in numbered]
            sets = [result.encounter() for result in self._results(trials)]
            so_far = reduce(self._ranking.with_set, sets, so_far)
            latest = self._ranking.tuning_leads(sets, so_far)
            tuning = tuning.after(latest + [0] * (setup.batch - len(latest)))  # the last may be short
            self._history.append(TuningStep(self._done * self._size, tuning.latest()))
            leads += latest
            if first < _SETS_TO_SEE_AN_EFFECT <= len(leads) and not any(leads):
                log.warning(
                    "The values have decided none of the first %d games. Check that the bot uses them, "
                    "or widen their ranges.",
                    len(leads) * self._size,
                )
        return tuning.best()

    def check(self, values: Values) -> Comparison:
        """Play `values` against the start on fresh seeds, which change when the tuning is made longer."""
        start, pairs, seen = self._setup.start, self._ranking.no_evidence, set()
        names = [f"check-{self._sets}-{n + 1}" for n in range(self._check_sets * (values != start))]
        trials = [
            TuningSet(name, n, derive_seed(self._setup.terms["seed"], name), values, start)
            for n, name in enumerate(names)
        ]
        results = self._results(trials)
        by_moves = any(result.key is None for result in results)  # a check keeps the rule that it began with
        points = 0.0
        for result in results:
            if key := result.moves if by_moves else result.key:
                pairs = self._ranking.with_set(pairs, result.encounter(is_new=key not in seen))
                points += (result.lead + 2) / 4 * self._size
                self._judged_games += self._size
            seen.add(key)
        self._check_games = len(results) * self._size
        return self._ranking.judge(Criteria(elo1=0, sequential=False), pairs, points, self._judged_games)

    def result(
        self, found: Comparison, values: Values, settings: Settings, tuned: Source, folder: Path
    ) -> TuningResult:
        low, high = found.interval or (None, None)
        elo, elo_low, elo_high = (found.lead, low, high) if self._ranking is BY_PLACE else (None, None, None)
        why_none = why_no_interval(found.pairs.distinct, self._judged_games, self._size)
        return TuningResult(
            game=settings.game.name,
            seed=self._setup.terms["seed"],
            out=str(folder),
            bot=as_argument(tuned, settings.game.samples),
            params=dict(tuned.params),
            values=values,
            start=self._setup.start,
            ranges={one.name: [one.low, one.high] for one in self._setup.parameters},
            history=self._history,
            games=self._sets * self._size,
            check_games=self._check_games,
            verdict=found.verdict if self._check_games else "not better",
            rank_by=self._ranking.name,
            lead=found.lead,
            lead_low=low,
            lead_high=high,
            elo=elo,
            elo_low=elo_low,
            elo_high=elo_high,
            why_no_interval=None if found.interval else why_none,
        )

    def _results(self, trials: Sequence[TuningSet]) -> list[TuningSetResult]:
        """Return the sets' results in their order, playing only those that the journal lacks."""
        missing = [trial for trial in trials if trial.name not in self._journal.results]
        is_checking = self._done >= self._sets
        self._done += len(trials) - len(missing)
        self._report(is_checking)
        for name, games in self._play.results(missing):
            self._journal.add(name, self._play.set_result(games))
            self._done, self._fresh = self._done + 1, self._fresh + 1
            self._report(is_checking)
        return [self._journal.results[trial.name] for trial in trials]

    def _report(self, is_checking: bool) -> None:
        if self._progress:
            sets = self._sets + self._check_sets
            left = (
                (time.monotonic() - self._began) / self._fresh * (sets - self._done) if self._fresh else None
            )
            history = tuple(self._history)
            self._progress(
                TuningProgress(self._done * self._size, sets * self._size, left, history, is_checking)
            )
