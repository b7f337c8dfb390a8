"""The two ways of ranking bots, by place and by score. Each answers for itself what differs between them."""

import math
import sys
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from judger.games import ResolvedGame
from judger.runs.wording import interval_words
from judger.stats.comparison import Comparison, Criteria, Evidence, compare, compare_scores
from judger.stats.pairs import ELO_LIMIT, Pairs
from judger.stats.scores import Leads, SeatScore, mean_score


class Encounter(NamedTuple):
    """One whole set between two sides, from the first side. With one seat, it is their games on one seed."""

    lead: int  # its wins less its losses, from -2 to 2
    is_decided: bool  # some side had a place in each game
    own: Sequence[SeatScore]
    rival: Sequence[SeatScore]
    is_new: bool = True


class Ranking(ABC):
    """A way of ranking. A rating, and a lead, is in Elo by place, and is a mean score by score."""

    name: str  # as a game declares it
    title: str  # of a column of ratings
    lead_title: str
    no_bound: float  # an interval that ends here has no end
    no_evidence: Evidence
    seats_equals_together: bool  # in a Swiss round

    @abstractmethod
    def figure(self, rating: float) -> str:
        """Put a rating into figures."""

    @abstractmethod
    def interval(self, low: float | None, high: float | None) -> str:
        """Put an interval into words."""

    @abstractmethod
    def result(self, figure: float) -> str:
        """Put into figures how a bot did in some games: its share of the points, or its mean score."""

    def lead(self, lead: float) -> str:
        figure = self.figure(lead)
        return figure if figure[0] in "+-" else f"+{figure}"

    @abstractmethod
    def with_set(self, evidence: Evidence, met: Encounter) -> Evidence:
        """Add a set to the evidence of a comparison."""

    @abstractmethod
    def judge(self, criteria: Criteria, evidence: Evidence, points: float, games: int) -> Comparison:
        """Judge a comparison, in which the first side took `points` from `games`."""

    @abstractmethod
    def duel_leads(self, sets: Sequence[Encounter], planned: int) -> list[float]:
        """List the leads that decide a duel. Tie-breaks follow the `planned` sets, and change none."""

    @abstractmethod
    def tuning_leads(self, sets: Sequence[Encounter], so_far: Evidence) -> list[float]:
        """List leads of about -2 to 2, by which a tuning steps. `so_far` has these sets and all before."""


class ByPlace(Ranking):
    name, title, lead_title = "place", "Elo", "Elo difference"
    no_bound = ELO_LIMIT
    no_evidence = Pairs()
    seats_equals_together = True  # an obvious result tells nothing

    def figure(self, rating: float) -> str:
        return f"{round(rating):+}"

    def interval(self, low: float | None, high: float | None) -> str:
        return interval_words(low, high)

    def result(self, figure: float) -> str:
        return f"{figure:.1%}"

    def with_set(self, evidence: Evidence, met: Encounter) -> Evidence:
        assert isinstance(evidence, Pairs)
        if not met.is_decided:
            return evidence._replace(streak=evidence.streak + 1)
        return evidence.plus(2 + met.lead, met.is_new)

    def judge(self, criteria: Criteria, evidence: Evidence, points: float, games: int) -> Comparison:
        assert isinstance(evidence, Pairs)
        return compare(criteria, evidence, points, games)

    def duel_leads(self, sets: Sequence[Encounter], planned: int) -> list[float]:
        return [met.lead for met in sets]

    def tuning_leads(self, sets: Sequence[Encounter], so_far: Evidence) -> list[float]:
        return [met.lead for met in sets]


class ByScore(Ranking):
    name, title, lead_title = "score", "mean score", "Difference in mean score"
    no_bound = math.inf
    no_evidence = Leads()
    seats_equals_together = False  # means are comparable only if all have had rivals of the same kind

    def figure(self, rating: float) -> str:
        if 0 < abs(rating) < 1 and rating != round(rating, 2):
            return f"{rating:.3g}"
        return f"{rating + 0.0:,.{2 if abs(rating) < 1e5 else 0}f}"

    def interval(self, low: float | None, high: float | None) -> str:
        return "none" if low is None or high is None else f"{self.figure(low)} to {self.figure(high)}"

    def result(self, figure: float) -> str:
        return self.figure(figure)

    def with_set(self, evidence: Evidence, met: Encounter) -> Evidence:
        assert isinstance(evidence, Leads)
        return evidence.plus(met.own, met.rival, met.is_new) if met.own and met.rival else evidence

    def judge(self, criteria: Criteria, evidence: Evidence, points: float, games: int) -> Comparison:
        assert isinstance(evidence, Leads)
        return compare_scores(criteria, evidence)

    def duel_leads(self, sets: Sequence[Encounter], planned: int) -> list[float]:
        def lowest(some: Sequence[Encounter]) -> float:
            return min((score.value for met in some for score in (*met.own, *met.rival)), default=0)

        def least_lead(met: Encounter) -> float:
            """Decide what is otherwise level against the side that failed more."""
            return sys.float_info.min * (sum(s.failed for s in met.rival) - sum(s.failed for s in met.own))

        floor = lowest(sets[:planned])
        return [_lead_in_score(met, min(floor, lowest([met]))) or least_lead(met) for met in sets]

    def tuning_leads(self, sets: Sequence[Encounter], so_far: Evidence) -> list[float]:
        assert isinstance(so_far, Leads)
        # Scaled to the leads of pairs without draws, and not cut off, since the large ones make the mean.
        scale = math.sqrt(2) / (so_far.usual_size or 1)
        return [scale * _lead_in_score(met, so_far.scores.lowest) for met in sets]


BY_PLACE, BY_SCORE = ByPlace(), ByScore()
RANKINGS: dict[str, Ranking] = {ranking.name: ranking for ranking in (BY_PLACE, BY_SCORE)}


def ranking_for(game: ResolvedGame, seats: int) -> Ranking:
    return BY_SCORE if game.ranks_by_score(seats) else BY_PLACE


def _lead_in_score(met: Encounter, lowest: float) -> float:
    return mean_score(met.own, lowest) - mean_score(met.rival, lowest) if met.own and met.rival else 0.0
