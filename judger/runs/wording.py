"""A run's results in words and tables. Every line is safe to print."""

from collections.abc import Sequence

from rich.cells import cell_len

from judger.runs.results import Run
from judger.runs.standings import Standing, comparison, why_no_interval
from judger.stats.comparison import Comparison, Question, only_repeats
from judger.stats.pairs import ELO_LIMIT, MIN_SAMPLES, Pairs
from judger.text import one_line, printable
from judger_logic.referee import Verdict

_FAILURES: dict[str, str] = {
    Verdict.RE: "crashed",
    Verdict.TLE: "timed out",
    Verdict.MLE: "ran out of memory",
    Verdict.OLE: "sent a bad frame",
    Verdict.IA: "lost by an illegal action",
}
_MAX_CROSSTABLE = 16  # bots
_MAX_FAULTS = 5
_MAX_BUILD_LINES = 12


def short(name: str) -> str:
    """Long names tend to differ at their ends."""
    return one_line(name if len(name) <= 40 else f"{name[:19]}…{name[-20:]}")


def plural(count: int, noun: str, many: str = "") -> str:
    return f"{count:,} {noun if count == 1 else many or noun + 's'}"


def align(rows: Sequence[Sequence[object]], left: Sequence[int] = (1,)) -> list[str]:
    """Columns are flush right, except those in `left`."""
    widths = [max(cell_len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]

    def pad(column: int, cell: object) -> str:
        gap = " " * (widths[column] - cell_len(str(cell)))
        return f"{cell}{gap}" if column in left else f"{gap}{cell}"

    return ["  ".join(pad(column, cell) for column, cell in enumerate(row)).rstrip() for row in rows]


def evidence(question: Question, pairs: Pairs) -> str:
    lower, upper = question.bounds
    return (
        f"SPRT of {question.elo0:g} against {question.elo1:+g} Elo: "
        f"LLR {question.llr(pairs):.2f}, to stop at {lower:.2f} or {upper:.2f}"
    )


def tournament_lines(run: Run, table: Sequence[Standing]) -> list[str]:
    rows: list[list[object]] = [["#", "bot", "Elo", "95% interval", "score", "wins", "draws", "losses"]]
    for row in table:
        rating = f"{round(row.rating):+}", interval_words(row.rating_low, row.rating_high)
        rows.append([row.rank, short(row.name), *rating, f"{row.score:.1%}", row.wins, row.draws, row.losses])
    lines = [_headline(run), "", *align(rows)]
    if unsure := [row for row in table if row.distinct_pairs < MIN_SAMPLES]:
        reason = why_no_interval(unsure[0].distinct_pairs, unsure[0].games)
        others = f" and {plural(len(unsure) - 1, 'other')}" if unsure[1:] else ""
        lines.append(f"No interval for {short(unsure[0].name)}{others}: {reason}.")
    lines += ["", *_crosstable(run, table), ""]
    return [*lines, *(_failures(table) or ["No bot crashed or timed out."]), *_mishaps(run)]


def comparison_lines(run: Run, table: Sequence[Standing]) -> list[str]:
    found = comparison(run)
    new = next(row for row in table if row.id == run.entrants[0].id)
    record = plural(new.wins, "win"), plural(new.draws, "draw"), plural(new.losses, "loss", "losses")
    lines = [_headline(run), f"{short(new.name)} against {short(run.entrants[1].name)}: {', '.join(record)}"]
    if found.interval:
        lines.append(f"Elo difference: {round(found.elo):+}, 95% interval {interval_words(*found.interval)}")
    else:
        lines.append(f"Elo difference: {round(found.elo):+}")
        lines.append(f"No interval: {why_no_interval(found.pairs.distinct, run.played)}.")
    if found.question.sequential:
        lines.append(evidence(found.question, found.pairs))
    return [*lines, *_why_they_differ(found), *_failures(table), *_mishaps(run)]


def conclusion(run: Run) -> str:
    found, (new, old) = comparison(run), (short(entrant.name) for entrant in run.entrants)
    elo0, elo1 = found.question.elo0, found.question.elo1
    claim = f"better than {old}" + f" by over {elo0:g} Elo" * (elo0 > 0)
    if elo0 < 0:
        claim = f"better than {old}, or less than {-elo0:g} Elo worse"
    if found.verdict == "better":
        return f"{new} is {claim}."
    if found.verdict == "not better":
        may_gain = found.interval and min(elo1, found.interval[1]) > 0
        return f"{new} is not better than {old}" + (f" by as much as {elo1:g} Elo." if may_gain else ".")
    return f"Can't tell yet whether {new} is {claim}: {_what_next(run, found)}."


def _why_they_differ(found: Comparison) -> list[str]:
    """Either the test or the interval can have an answer before the other does."""
    if not found.interval or found.verdict == "can't tell yet":
        return []
    (low, high), question = found.interval, found.question
    if question.sequential and question.test(found.pairs) != found.verdict:
        return ["The test was cut short, but the interval has the answer."]
    if found.verdict == "better":
        lead, risk, is_inside = question.elo0, question.alpha, low <= question.elo0
    else:
        lead, risk, is_inside = question.elo1, question.beta, high >= question.elo1
    ruling = f"The test rules out a lead of {lead:g} Elo, at a risk of {100 * risk:g}%."
    return [f"{ruling} The interval needs more proof."] if is_inside else []


def _what_next(run: Run, found: Comparison) -> str:
    pairs = found.pairs
    if only_repeats(pairs) or (not found.interval and pairs.streak >= MIN_SAMPLES - 1):
        has_openings_off = run.settings.options.get("opening") == 0
        remedy = "leave out --no-opening" if has_openings_off else "have a bot break ties at random"
        return f"they only repeat the same games, so {remedy}"
    if found.question.sequential:
        return "raise --max-games to play on"
    return "leave out --games to play until there is an answer"  # raising it by degrees would break the 95%


def _headline(run: Run) -> str:
    games = plural(run.played, "game")
    return (
        f"{games} of {short(run.settings.game.name)}, {run.distinct_games:,} distinct, from seed {run.seed}"
    )


def interval_words(low: float | None, high: float | None) -> str:
    if low is None or high is None:
        return "none"
    if (low, high) == (-ELO_LIMIT, ELO_LIMIT):
        return "unbounded"
    if high == ELO_LIMIT:
        return f"{round(low):+} or more"
    return f"{round(high):+} or less" if low == -ELO_LIMIT else f"{round(low):+} to {round(high):+}"


def _crosstable(run: Run, table: Sequence[Standing]) -> list[str]:
    if len(table) > _MAX_CROSSTABLE:
        return ["The crosstable is too wide to show. It is in crosstable.csv."]
    rows: list[list[object]] = [["", "wins-draws-losses", *range(1, len(table) + 1)]]
    for number, row in enumerate(table, start=1):
        records = (run.crosstable.get((row.id, rival.id)) for rival in table)
        rows.append(
            [number, short(row.name), *(f"{r.wins}-{r.draws}-{r.losses}" if r else "." for r in records)]
        )
    return align(rows)


def _failures(table: Sequence[Standing]) -> list[str]:
    def phrase(verdict: str, count: int) -> str:
        return f"{_FAILURES.get(verdict, 'failed')} ({short(verdict)}) in {plural(count, 'game')}"

    return [
        f"{short(row.name)} {', '.join(phrase(*failure) for failure in row.failures.items())}."
        for row in table
        if row.failures
    ]


def _mishaps(run: Run) -> list[str]:
    lines = []
    for bot in run.unbuilt():
        lines.append(one_line(bot.summary, 400))
        lines += [f"  {one_line(line, 400)}" for line in bot.output.splitlines()[:_MAX_BUILD_LINES]]
    for fault in run.faults()[:_MAX_FAULTS]:
        lines.append(f"Game {fault.game} is not scored. " + printable(fault.message).replace("\n", "\n  "))
    return lines
