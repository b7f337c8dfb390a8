"""Declares the options of runs, reports and checks. `match/settings.py` has those of a match."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any, TypedDict

from judger.api.bots import Bots
from judger.match.settings import GameOptions, LogOptions, Seed
from judger.option_kinds import BotList, FilePath, Function, Number, PathLike, Switch, WholeNumber, Words
from judger.runs import plan, tuning
from judger.runs.progress import Progress
from judger.stats.comparison import Criteria

_USUAL = Criteria()
_PROGRESS = Function("Called as the games are played.")

Jobs = Annotated[
    int | None, WholeNumber(1, 100_000, "Processes that work at a time.", default_words="one for each core")
]
Handins = Annotated[PathLike | None, FilePath("A folder or an archive with one item for each entrant.")]
Seats = Annotated[
    int | None, WholeNumber(1, 8, "Bots in each game.", default_words="the fewest that can meet")
]


def _games(help: str, default_words: object = "") -> WholeNumber:
    return WholeNumber(1, plan.MAX_GAMES, help, default_words=str(default_words))


class WorkerOptions(TypedDict, total=False):
    jobs: Jobs
    scheduler: Annotated[str | None, Words("Play on this Dask cluster.", "ADDRESS")]


class RunOptions(GameOptions, WorkerOptions, total=False):
    seed: Seed
    out: Annotated[
        PathLike | None,
        FilePath(
            "The run's folder; name it again to resume.", "DIR", default_words="a new one in judger-runs/"
        ),
    ]


class SiteOptions(TypedDict, total=False):
    private: Annotated[
        bool | None,
        Switch(
            "Write DIR/private-site instead, with the bots' prints, tracebacks and compiler output.",
            flag="--private/--public",
        ),
    ]
    anonymise: Annotated[
        bool | None,
        Switch("Show aliases on the site in place of names.", default_words="as last time, or else names"),
    ]


class CompareOptions(RunOptions, total=False):
    games: Annotated[int | None, _games("Play exactly this many, and do not stop early.")]
    max_games: Annotated[int | None, _games("Stop here even with no answer.", plan.USUAL_MAX_GAMES)]
    elo0: Annotated[float | None, Number(-1000, 1000, "A lead that is no gain.", "ELO", default=_USUAL.elo0)]
    elo1: Annotated[float | None, Number(-1000, 1000, "A lead worth finding.", "ELO", default=_USUAL.elo1)]
    alpha: Annotated[
        float | None, Number(1e-12, 0.499, 'The risk of a false "better".', "P", default=_USUAL.alpha)
    ]
    beta: Annotated[
        float | None, Number(1e-12, 0.499, 'The risk of a false "not better".', "P", default=_USUAL.beta)
    ]
    progress: Annotated[Callable[[Progress], object] | None, _PROGRESS]


class TuneOptions(RunOptions, total=False):
    games: Annotated[int | None, _games("Games to tune with.", tuning.USUAL_GAMES)]
    check_games: Annotated[
        int | None,
        _games("Games to check the result.", f"a fifth as many, and {tuning.LEAST_CHECK_GAMES} at least"),
    ]
    progress: Annotated[Callable[[tuning.TuningProgress], object] | None, _PROGRESS]


class TournamentOptions(RunOptions, SiteOptions, total=False):
    handins: Handins
    add: Annotated[Bots | None, BotList("Add these to the run in --out, which keeps the rest.")]
    format: Annotated[
        str | None,
        Words(
            "round-robin, swiss or knockout.",
            "NAME",
            default_words=f"round-robin; swiss for over {plan.MOST_FOR_A_ROUND_ROBIN} hand-ins",
        ),
    ]
    gauntlet: Annotated[
        bool | None, Switch("Play only the first bot against the rest.", flag="--gauntlet/--round-robin")
    ]
    baselines: Annotated[
        Bots | None,
        BotList("Play every entrant against each of these. Entrants meet each other only with --format."),
    ]
    games: Annotated[
        int | None,
        _games(
            "Games for each pairing, or bot that plays alone.",
            f"{plan.USUAL_GAMES}; one set in a Swiss round",
        ),
    ]
    seats: Seats
    rounds: Annotated[
        int | None, WholeNumber(1, 10_000, "Rounds of a Swiss tournament.", default=plan.USUAL_ROUNDS)
    ]
    seeding: Annotated[
        PathLike | None, FilePath("Seed a knockout from this run.", "DIR", default_words="the order given")
    ]
    tiebreaks: Annotated[
        int | None,
        WholeNumber(0, 10_000, "Extra pairs for a level duel in a knockout.", default=plan.USUAL_TIEBREAKS),
    ]
    site: Annotated[bool | None, Switch("Write the site to DIR/site.", default_words="site")]
    progress: Annotated[Callable[[Progress], object] | None, _PROGRESS]


class _RunShares(Words):
    expected = 'a list such as ["checkpoint=30"]'
    is_repeated = True

    def checked(self, value: Any) -> Any:
        words = value if isinstance(value, list | tuple) else [value]
        return [Words.checked(self, word) for word in words]


class MarkOptions(TypedDict, total=False):
    marks_into: Annotated[PathLike | None, FilePath("Fill in this gradebook from Moodle or Canvas.", "CSV")]
    column: Annotated[str | None, Words("Its column for the marks, if that is unclear.", "HEADING")]
    out_of: Annotated[float | None, Number(0.01, 1_000_000, "That column's maximum, if the file lacks it.")]
    with_run: Annotated[
        Sequence[str] | None, _RunShares("Take this share of each mark from another run.", "DIR=PERCENT")
    ]
    absent_as_zero: Annotated[
        bool | None, Switch("Count 0 for such a run that a student missed.", flag="--absent-as-zero")
    ]


class ReportOptions(SiteOptions, LogOptions, MarkOptions, total=False):
    feedback: Annotated[
        PathLike | None, FilePath("Also write private feedback for each entrant here.", "OUT")
    ]
    jobs: Jobs


class CheckOptions(GameOptions, total=False):
    handins: Handins
    seats: Seats
    jobs: Jobs
