"""Measures how far a bot's results against different rivals go together, when all get the same openings."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from judger.stats.tally import Places, Tally, meetings_in


def variance_factors(tally: Tally, openings: Iterable[Iterable[Sequence[Places]]]) -> dict[int, float]:
    """Return, by a bot's id, how many times its variance is that of sets with openings of their own.

    `openings` are the sets of `tally`, in a group for each opening. It compares how a bot's results scatter
    from opening to opening with how they scatter from set to set (a design effect).
    """
    by_opening: dict[int, float] = defaultdict(float)
    by_set: dict[int, float] = defaultdict(float)
    for sets in openings:
        together: dict[int, float] = defaultdict(float)
        for games in sets:
            for bot, surprise in _surprises(tally, games).items():
                together[bot] += surprise
                by_set[bot] += surprise**2
        for bot, surprise in together.items():
            by_opening[bot] += surprise**2
    return {bot: max(by_opening[bot] / scatter, 1) for bot, scatter in by_set.items() if scatter > 1e-9}


def _surprises(tally: Tally, games: Sequence[Places]) -> dict[int, float]:
    """Measure how much better each bot did in a set than it usually does against those rivals."""
    surprises: dict[int, float] = defaultdict(float)
    for met in meetings_in(games):
        if met.sets:
            overall = tally.meetings[met.bot, met.rival]
            surprise = met.lead - overall.lead / overall.sets
            surprises[met.bot] += surprise
            surprises[met.rival] -= surprise
    return surprises
