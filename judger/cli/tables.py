"""A run's results for a terminal. Every line is safe to print."""

from collections.abc import Sequence

from rich.cells import cell_len

from judger.runs.dry_run import Estimate
from judger.runs.plan import BASELINES, GAUNTLET, KNOCKOUT, SWISS
from judger.runs.progress import SequentialTest
from judger.runs.ranking import BY_SCORE, RANKINGS
from judger.runs.ratings import comparison
from judger.runs.results import Run
from judger.runs.splits import ByEnding, BySeat, splits
from judger.runs.summary import ComparisonResult, CrosstableCell, MapResult, RunResult
from judger.runs.wording import (
    answer,
    failure_words,
    lead_words,
    plural,
    rank_words,
    round_name,
    short,
    why_no_interval,
    why_won,
)
from judger.sandbox.shell import quoted
from judger.stats.comparison import Comparison, only_repeats
from judger.stats.pairs import MIN_SAMPLES
from judger.text import one_line, printable

_MAX_CROSSTABLE = 16  # bots
_MAX_MAP_COLUMNS = 8
_MAX_FAILING = 20  # bots
_MAX_RESTING = 8  # bots
_MAX_FAULTS = 5
_MAX_BUILD_LINES = 12
_MAX_BUILDS_IN_FULL = 3


def align(rows: Sequence[Sequence[object]], left: Sequence[int] = (1,)) -> list[str]:
    """Lay rows out in columns, which are flush right except for those in `left`."""
    widths = [max(cell_len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]

    def pad(column: int, cell: object) -> str:
        gap = " " * (widths[column] - cell_len(str(cell)))
        return f"{cell}{gap}" if column in left else f"{gap}{cell}"

    return ["  ".join(pad(column, cell) for column, cell in enumerate(row)).rstrip() for row in rows]


def duration(seconds: float) -> str:
    whole = round(seconds)
    return f"{whole // 3600}:{whole // 60 % 60:02}:{whole % 60:02}"


def evidence(test: SequentialTest) -> str:
    return f"LLR {test.llr:.2f}, to stop at {test.bounds[0]:.2f} or {test.bounds[1]:.2f}"


def estimate_lines(estimate: Estimate) -> list[str]:
    format = {SWISS: "Swiss tournament", BASELINES: "run against baselines"}.get(
        estimate.format, estimate.format
    )
    ties = ", and any tie-breaks" * (estimate.format == KNOCKOUT)
    lines = [f"This {format} of {plural(estimate.bots, 'bot')} has {plural(estimate.games, 'game')}{ties}."]
    if estimate.games_left < estimate.games:
        lines.append(f"Left to play: {plural(estimate.games_left, 'game')}.")
    if estimate.sampled_games:
        lines += [
            f"Judging by {plural(estimate.sampled_games, 'sample game')}, it would take:",
            f"  time: about {duration(estimate.seconds)} (h:mm:ss), playing {estimate.jobs} at once",
            f"  disk: about {estimate.disk_mb:,.1f} MB",
        ]
    return [*lines, "This was a dry run, so nothing was kept."]


def tournament_lines(result: RunResult) -> list[str]:
    table, ranking = result.standings, RANKINGS[result.rank_by]
    columns: dict[str, list[object]] = {
        "#": [row.rank or "-" for row in table],
        "bot": [short(row.name) + " (baseline)" * row.is_baseline for row in table],
        ranking.title: [ranking.figure(row.rating) for row in table],
        "95% interval": [ranking.interval(row.rating_low, row.rating_high) for row in table],
        "ranks": [rank_words(row.rank_best, row.rank_worst) for row in table],
        "score": ["" if ranking is BY_SCORE else f"{row.score:.1%}" for row in table],
        "v baselines": [
            ""
            if row.baseline_score is None or result.format == BASELINES
            else ranking.result(row.baseline_score)
            for row in table
        ],
    }
    for count in ("wins", "draws", "losses") if ranking is not BY_SCORE else ("games",):
        columns[count] = [getattr(row, count) for row in table]
    shown = [[title, *cells] for title, cells in columns.items() if set(cells) != {""}]
    lines = [_headline(result), "", *align(list(zip(*shown, strict=True)))]
    if unsure := [row for row in table if row.distinct_pairs < MIN_SAMPLES]:
        reason = why_no_interval(unsure[0].distinct_pairs, unsure[0].games, result.seats)
        others = f" and {plural(len(unsure) - 1, 'other')}" if unsure[1:] else ""
        lines.append(f"No interval for {short(unsure[0].name)}{others}: {reason}.")
    if ranking is BY_SCORE and result.format == GAUNTLET:
        lines.append("Ranks go by each bot's lead over the challenger, since their rivals differ.")
    if result.seats > 1:
        lines += ["", *(_bracket(result) or _crosstable(result))]
    lines += [*_by_map(result), "", *_unplayed_maps(result), *_rests(result)]
    return [*lines, *(_failures(result) or ["No bot crashed or timed out."]), *_mishaps(result)]


def comparison_lines(run: Run, result: ComparisonResult) -> list[str]:
    found, ranking = comparison(run), run.ranking
    new, old = (
        next(row for row in result.standings if row.name == name) for name in (result.new, result.old)
    )
    record = [plural(new.wins, "win"), plural(new.draws, "draw"), plural(new.losses, "loss", "losses")]
    if run.is_by_score:
        record = [f"a mean score of {ranking.figure(new.rating)} against {ranking.figure(old.rating)}"]
    lines = _splits_by_score(run, result) if run.is_by_score else _splits(run, result)
    lines += _by_map(result) if lines else _by_map(result)[1:]
    lines += [""] * bool(lines) + [_headline(result)]
    lines.append(f"{short(result.new)} against {short(result.old)}: {', '.join(record)}")
    lead = f"{ranking.lead_title}: {ranking.lead(found.lead)}"
    if found.interval:
        lines.append(f"{lead}, 95% interval {ranking.interval(*found.interval)}")
    else:
        lines += [lead, f"No interval: {result.why_no_interval}."]
    if result.sprt:
        no_gain, gain = found.tested_leads
        tested = f"{no_gain:.3g} against {'+' * (gain >= 0)}{lead_words(found, gain)}"
        lines.append(f"SPRT of {tested}: {evidence(result.sprt)}")
    lines += [*_why_they_differ(found), *_unplayed_maps(result), *_failures(result), *_mishaps(result)]
    advice = f": {_what_next(run, found)}" if found.verdict == "can't tell yet" else ""
    return [*lines, "", f"{answer(found, result.new, result.old)}{advice}."]


def _splits(run: Run, result: ComparisonResult) -> list[str]:
    if not result.by_seat:
        return []
    rows: list[list[object]] = [[f"Games of {short(result.new)}", "wins", "draws", "losses"]]
    rows += [[f"  in seat {one.seat}", one.wins, one.draws, one.losses] for one in result.by_seat]
    rows += [
        [f"  ended: {one_line(one.ending, 50)}", one.wins, one.draws, one.losses] for one in result.by_ending
    ]
    lines = align(rows, left=[0]) + ["Its shortest losses:"] * bool(result.shortest_losses)
    for loss in result.shortest_losses:
        lines.append(f"  {_replay(run, loss.log)}  # {plural(loss.rounds, 'round')}")
    return lines


def _splits_by_score(run: Run, result: ComparisonResult) -> list[str]:
    own = splits(run)[run.entrants[0].id]

    def row(title: str, met: BySeat | ByEnding, key: int | str) -> list[object]:
        return [title, met.wins + met.draws + met.losses, BY_SCORE.figure(own.mean_scores[key])]

    rows: list[list[object]] = [[f"Games of {short(result.new)}", "games", BY_SCORE.title]]
    rows += [row(f"  in seat {one.seat}", one, one.seat) for one in result.by_seat]
    rows += [row(f"  ended: {one_line(one.ending, 50)}", one, one.ending) for one in own.by_ending]
    worst = [f"  {_replay(run, log)}  # {BY_SCORE.figure(score)}" for score, log in own.worst_scores]
    return [*align(rows, left=[0]), "Its worst scores:", *worst] if worst else []


def _replay(run: Run, log: str) -> str:
    return printable(f"judger replay {quoted(run.folder / log)}")


def _why_they_differ(found: Comparison) -> list[str]:
    """Explain why the test has an answer and the interval has none, or the other way round."""
    if not found.interval or found.verdict == "can't tell yet":
        return []
    (low, high), (no_gain, gain), criteria = found.interval, found.tested_leads, found.criteria
    if criteria.sequential and criteria.test(found.pairs) != found.verdict:
        return ["The test was cut short, but the interval has the answer."]
    if found.verdict == "better":
        lead, risk, is_inside = no_gain, criteria.alpha, low <= no_gain
    else:
        lead, risk, is_inside = gain, criteria.beta, high >= gain
    ruling = f"The test rules out a lead of {lead_words(found, lead)}, at a risk of {100 * risk:g}%."
    return [f"{ruling} The interval needs more proof."] if is_inside else []


def _what_next(run: Run, found: Comparison) -> str:
    pairs = found.pairs
    if run.played and not any(results.points for results in run.totals.results.values()):
        return "neither of them answers, so mend them first"
    if only_repeats(pairs) or (not found.interval and pairs.streak >= MIN_SAMPLES - 1):
        has_openings_off = run.settings.options.get("opening") == 0
        remedy = "leave out --no-opening" if has_openings_off else "have a bot break ties at random"
        return f"they only repeat the same games, so {remedy}"
    if found.criteria.sequential:
        return "raise --max-games to play on"
    return "leave out --games to play until there is an answer"  # raising it by degrees would break the 95%


def _headline(result: RunResult) -> str:
    games = plural(result.games, "game")
    words = [one_line(f"{name}={value}") for name, value in result.options.items() if isinstance(value, str)]
    game = short(result.game) + f" ({', '.join(words)})" * bool(words)
    return f"{games} of {game}, {result.distinct_games:,} distinct, from seed {result.seed}"


def _cell(met: CrosstableCell | MapResult) -> str:
    return (
        f"{met.wins}-{met.draws}-{met.losses}" if met.mean_score is None else BY_SCORE.figure(met.mean_score)
    )


def _by_map(result: RunResult) -> list[str]:
    maps = list(dict.fromkeys(met.map for met in result.by_map))
    if len(maps) < 2:
        return ["", f"All games were on the map {short(maps[0])}."] if maps else []
    names = [row.name for row in result.standings]
    if min(len(maps), len(names)) > _MAX_MAP_COLUMNS:
        return ["", "The results by map are too wide to show. They are in maps.csv."]
    cells = {(met.name, met.map): _cell(met) for met in result.by_map}
    title = BY_SCORE.title if result.rank_by == BY_SCORE.name else "wins-draws-losses"
    rows: list[Sequence[str]] = [[f"{title} by map", *map(short, maps)]]
    rows += [[short(name), *(cells.get((name, one), ".") for one in maps)] for name in names]
    return ["", *align(rows if len(maps) <= _MAX_MAP_COLUMNS else list(zip(*rows, strict=True)), left=[0])]


def _unplayed_maps(result: RunResult) -> list[str]:
    if not (left := sorted(set(result.maps) - {met.map for met in result.by_map})):
        return []
    others = f" and {plural(len(left) - 1, 'other')}" if left[1:] else ""
    return [f"There were too few games to play the map {short(left[0])}{others}."]


def _crosstable(result: RunResult) -> list[str]:
    if len(table := result.standings) > _MAX_CROSSTABLE:
        return ["The crosstable is too wide to show. It is in crosstable.csv."]
    cells = _records(result)
    title = "wins-draws-losses" if result.seats == 2 else "ahead-level-behind"
    title = BY_SCORE.title if result.rank_by == BY_SCORE.name else title
    rows: list[list[object]] = [["", title, *range(1, len(table) + 1)]]
    for number, row in enumerate(table, start=1):
        rows.append([number, short(row.name), *(cells.get((row.name, rival.name), ".") for rival in table)])
    return align(rows)


def _bracket(result: RunResult) -> list[str]:
    lines, records = [], _records(result)
    for duels in result.bracket[-4:]:
        lines.append(round_name(len(duels)))
        for duel in duels:
            if duel.first and duel.second and duel.winner:
                loser = duel.second if duel.winner == duel.first else duel.first
                record = records.get((duel.winner, loser), "0-0-0")
                if result.rank_by == BY_SCORE.name:
                    record = f"by {record} to {records.get((loser, duel.winner), 0)}"
                line = f"  {short(duel.winner)} beat {short(loser)} {record}"
                lines.append(f"{line}, {why}" if (why := why_won(duel.decided_by)) else line)
            elif duel.winner:
                lines.append(f"  {short(duel.winner)} had a bye")
    return lines


def _records(result: RunResult) -> dict[tuple[str, str], str]:
    return {(met.name, met.rival): _cell(met) for met in result.crosstable}


def _rests(result: RunResult) -> list[str]:
    """Name those that rested in a Swiss tournament, which is why they have fewer games."""
    rounds: dict[str, list[str]] = {}
    for number, names in enumerate(result.rests, start=1):
        for name in names:
            rounds.setdefault(name, []).append(str(number))
    if len(rounds) > _MAX_RESTING:
        return [f"{len(rounds)} bots rested in some round. They are under `rests` in results.json."]
    return [
        f"{short(name)} rested in round{'s' * (len(own) > 1)} {', '.join(own)}."
        for name, own in rounds.items()
    ]


def _failures(result: RunResult) -> list[str]:
    def phrase(verdict: str, count: int) -> str:
        return f"{failure_words(verdict)} ({short(verdict)}) in {plural(count, 'game')}"

    failing = sorted(
        (row for row in result.standings if row.failures), key=lambda row: -sum(row.failures.values())
    )
    lines = [
        f"{short(row.name)} {', '.join(phrase(*one) for one in row.failures.items())}." for row in failing
    ]
    if more := len(lines[_MAX_FAILING:]):
        lines[_MAX_FAILING:] = [f"The failures of {plural(more, 'more bot')} are in standings.csv."]
    if lines and result.lowest_score:
        lines.append(f"A failure counts as the run's lowest score, {BY_SCORE.figure(result.lowest_score)}.")
    return lines


def _mishaps(result: RunResult) -> list[str]:
    lines = []
    shown = _MAX_BUILD_LINES if len(result.did_not_build) <= _MAX_BUILDS_IN_FULL else 1
    for bot in result.did_not_build:
        lines.append(one_line(bot.summary, 400))
        lines += [f"  {one_line(line, 400)}" for line in bot.output.splitlines()[:shown]]
    for fault in result.faults[:_MAX_FAULTS]:
        lines.append(f"Game {fault.game} is not scored. " + printable(fault.message).replace("\n", "\n  "))
    return lines
