"""Makes a row of marks for everyone who entered, whether or not they could play (docs/course.md)."""

from collections.abc import Iterator, Sequence

from judger.bots.advice import build_cause
from judger.runs.standings import Standing
from judger.runs.summary import RunResult
from judger.runs.wording import failure_words, plural

MARKS = "marks.csv"
_FIGURES = [
    *("rank", "rank_best", "rank_worst", "rating", "rating_low", "rating_high"),
    *("score", "baseline_score", "games", "wins", "draws", "losses"),
]


def marks(result: RunResult) -> dict[str, float | None]:
    """Return the mark out of 100 of each entrant that built, by name. It is None if it lacks the games."""
    entrants = [row for row in result.standings if not row.is_baseline]
    goes_by_baselines = len(entrants) < len(result.standings) and result.seats > 1
    figures = {
        row.name: row.baseline_score if goes_by_baselines else row.rating for row in entrants if row.games
    }
    best = max((figure for figure in figures.values() if figure is not None), default=0)

    def mark(row: Standing) -> float | None:
        if (figure := figures.get(row.name)) is None:
            return None
        always_failed = not row.score and sum(row.failures.values()) == row.games
        if result.bracket and not goes_by_baselines:  # a rating could put an early loser above a finalist
            return 0 if always_failed else _outlasted(row, entrants)
        # Its share of the way to the best entrant. From a failure's score, one crash would lift every mark.
        if (lowest := result.lowest_ok_score) is not None:
            if best > lowest:
                return round(100 * max(figure - lowest, 0) / (best - lowest), 1)
            return 0 if row.failures or not lowest else 100
        if always_failed:
            return 0  # like one that does not build. A rating is always finite, and would give it some
        # Not its plain score against entrants, since a Swiss tournament gives strong bots strong rivals.
        return round(100 * (figure if goes_by_baselines else 1 / (1 + 10 ** (-figure / 400))), 1)

    return {row.name: mark(row) for row in entrants}


def _outlasted(row: Standing, entrants: Sequence[Standing]) -> float:
    """Return the percentage of its rivals that left a knockout sooner. Those of its own round count half."""
    own, others = row.rank or 0, [one.rank or 0 for one in entrants if one is not row]
    return round(100 * (sum(rank > own for rank in others) + others.count(own) / 2) / len(others), 1)


def mark_rows(result: RunResult) -> Iterator[Sequence[object]]:
    """Yield the rows by name. Whoever could not play through no fault of their own has no mark, not 0."""
    entrants = sorted((row for row in result.standings if not row.is_baseline), key=lambda row: row.name)
    given = marks(result)
    rows: dict[str, list[object]] = {}
    firsts: dict[str, str] = {}
    for row in entrants:
        mark = given[row.name]
        first = firsts.setdefault(f"{row.hash} {row.params}", row.name)
        failed = ", ".join(
            f"{failure_words(kind)} in {plural(n, 'game')}" for kind, n in row.failures.items()
        )
        rows[row.name] = [
            *(mark, "not played" if mark is None else "played"),
            *(getattr(row, figure) for figure in _FIGURES),
            *(
                sum(row.failures.values()),
                None if first == row.name else first,
                failed,
                row.original,
                row.mean_score,
            ),
        ]
    for bot in result.did_not_build:
        rows[bot.name] = [
            *((None, "not played") if bot.lacks_tool else (0, "did not build")),
            *(0 if figure == "games" else None for figure in _FIGURES),
            *(None, None, build_cause(bot.summary, bot.output, bot.lacks_tool), bot.original, None),
        ]
    yield ["name", "mark", "status", *_FIGURES, "failures", "same_as", "problem", "handin", "mean_score"]
    yield from ([name, *rows[name]] for name in sorted(rows, key=str.casefold))
