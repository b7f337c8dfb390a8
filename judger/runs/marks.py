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


def _mark(row: Standing) -> float | None:
    """Return a mark out of 100: the score against the baselines, or else against an average entrant.

    A plain score will not do, since a Swiss tournament gives strong bots strong rivals.
    """
    if not row.games:
        return None
    if not row.score and sum(row.failures.values()) == row.games:
        return 0  # like one that does not build. A rating is always finite, and would give it some
    expected: float = 1 / (1 + 10 ** (-row.rating / 400))
    return round(100 * (expected if row.baseline_score is None else row.baseline_score), 1)


def mark_rows(result: RunResult) -> Iterator[Sequence[object]]:
    """Yield the rows by name. Whoever could not play through no fault of their own has no mark, not 0."""
    entrants = sorted((row for row in result.standings if not row.is_baseline), key=lambda row: row.name)
    has_baselines = len(entrants) < len(result.standings)
    rows: dict[str, list[object]] = {}
    firsts: dict[str, str] = {}
    for row in entrants:
        mark = None if has_baselines and row.baseline_score is None else _mark(row)
        first = firsts.setdefault(f"{row.hash} {row.params}", row.name)
        failed = ", ".join(
            f"{failure_words(kind)} in {plural(n, 'game')}" for kind, n in row.failures.items()
        )
        rows[row.name] = [
            *(mark, "not played" if mark is None else "played"),
            *(getattr(row, figure) for figure in _FIGURES),
            *(sum(row.failures.values()), None if first == row.name else first, failed, row.original),
        ]
    for bot in result.did_not_build:
        rows[bot.name] = [
            *((None, "not played") if bot.lacks_tool else (0, "did not build")),
            *(0 if figure == "games" else None for figure in _FIGURES),
            *(None, None, build_cause(bot.summary, bot.output, bot.lacks_tool), bot.original),
        ]
    yield ["name", "mark", "status", *_FIGURES, "failures", "same_as", "problem", "handin"]
    yield from ([name, *rows[name]] for name in sorted(rows, key=str.casefold))
