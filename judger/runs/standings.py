"""A run's table, with ratings. Like `results`, this only reads."""

from typing import NamedTuple

from judger.runs.results import Record, Run
from judger.stats.comparison import Comparison, compare
from judger.stats.pairs import ELO_LIMIT, MIN_SAMPLES

Rating = tuple[float, float, float]  # with the ends of its interval


class Standing(NamedTuple):
    rank: int  # from 1; shared by bots with the same rating
    id: int  # the entrant's, as in `Run.crosstable` and `Game.seats`
    name: str
    hash: str
    games: int
    wins: int
    draws: int
    losses: int
    score: float  # its share of the points, from 0 to 1
    rating: float  # Elo above the average entrant
    rating_low: float | None  # the 95% interval; None with too few distinct pairs
    rating_high: float | None
    distinct_pairs: int
    failures: dict[str, int]  # games by verdict, other than OK


def standings(run: Run) -> list[Standing]:
    """Best first."""
    records: dict[int, list[Record]] = {entrant.id: [] for entrant in run.entrants}
    for (bot, _), record in run.crosstable.items():
        records[bot].append(record)
    failures, rows = run.failures(), []
    for entrant, rating in zip(run.entrants, _ratings(run), strict=True):
        own = records[entrant.id]
        total = Record(sum(r.wins for r in own), sum(r.draws for r in own), sum(r.losses for r in own))
        distinct = sum(record.pairs.distinct for record in own)
        elo, low, high = map(rounded, rating)
        rows.append(
            Standing(
                rank=0,
                id=entrant.id,
                name=entrant.name,
                hash=entrant.hash,
                games=total.games,
                wins=total.wins,
                draws=total.draws,
                losses=total.losses,
                score=round(total.points / max(total.games, 1), 4),
                rating=elo,
                rating_low=low if distinct >= MIN_SAMPLES else None,
                rating_high=high if distinct >= MIN_SAMPLES else None,
                distinct_pairs=distinct,
                failures=dict(sorted(failures[entrant.id].items())),
            )
        )
    rows.sort(key=lambda row: (-row.rating, -row.score, row.name))
    return [row._replace(rank=1 + sum(other.rating > row.rating for other in rows)) for row in rows]


def comparison(run: Run) -> Comparison:
    """For a run of `judger compare`, whose first entrant is the new bot."""
    assert run.question
    new, old = run.entrants
    record = run.crosstable.get((new.id, old.id), Record())
    return compare(run.question, record.pairs, record.points, record.games)


def why_no_interval(distinct_pairs: int, games: int) -> str:
    """The reason, to follow "No interval: "."""
    reason = f"an interval needs {MIN_SAMPLES} distinct pairs of games, and "
    if distinct_pairs < games // 2 and games >= 2 * MIN_SAMPLES:
        return reason + f"these {games} games hold only {distinct_pairs}, since the bots repeat their moves"
    return reason + {0: "there is none", 1: "there is only 1"}.get(
        distinct_pairs, f"there are only {distinct_pairs}"
    )


def rounded(elo: float) -> float:
    return round(elo, 1) + 0.0  # never -0.0


def _ratings(run: Run) -> list[Rating]:
    if run.question:  # its interval must allow for the way that it stopped
        found = comparison(run)
        low, high = (end if abs(end) == ELO_LIMIT else end / 2 for end in found.interval or (0, 0))
        return [(found.elo / 2, low, high), (-found.elo / 2, -high, -low)]
    from judger.stats.ratings import Meeting, fit_ratings

    index = {entrant.id: number for number, entrant in enumerate(run.entrants)}
    meetings = [
        Meeting(index[bot], index[rival], record.points, record.games, record.pairs)
        for (bot, rival), record in run.crosstable.items()
        if bot < rival
    ]
    return [(elo, elo - margin, elo + margin) for elo, margin in fit_ratings(len(index), meetings)]
