"""Splits a bot's games by seat and by how they ended, and finds its shortest losses."""

import re
from collections import defaultdict
from dataclasses import dataclass

from judger.runs.results import PlayedGame, Run
from judger.runs.rules import Results, seat_score
from judger.runs.wording import failure_words
from judger_logic.referee import Verdict

_MAX_ENDINGS = 12  # a game's reasons may all differ
_SHORTEST = 3


@dataclass(frozen=True)
class BySeat:
    seat: int
    wins: int
    draws: int
    losses: int


@dataclass(frozen=True)
class ByEnding:
    ending: str  # a failure, or the game's own reason with N for each number
    wins: int
    draws: int
    losses: int


@dataclass(frozen=True)
class Loss:
    game: str  # its id
    rounds: int
    reason: str
    log: str  # relative to the run's folder


class Splits:
    """One bot's results by seat and by ending. It holds no secrets, and its size is bounded."""

    def __init__(self, lowest: float | None = None) -> None:
        """Give the run's `lowest` score if it is ranked by score, and the mean scores are kept too."""
        self._lowest = lowest
        self._totals = defaultdict[int | str, float](float)  # of the scores, by seat or ending
        self.worst_scores: list[tuple[float, str]] = []  # each with its log
        self._seats: dict[int, Results] = {}
        self._endings: dict[str, Results] = {}
        self.shortest_losses: list[Loss] = []

    def add(self, game: PlayedGame, seat: int) -> None:
        result = game.result
        places, ending = [player["place"] for player in result["players"]], _ending(game, seat)
        if ending not in self._endings and len(self._endings) >= _MAX_ENDINGS:
            ending = "other endings"
        self._seats[seat] = self._seats.get(seat, Results()).plus(places[seat], places)
        self._endings[ending] = self._endings.get(ending, Results()).plus(places[seat], places)
        if places[seat] != 1 and result["rounds"] is not None:
            losses = [*self.shortest_losses, Loss(game.id, result["rounds"], result["reason"], result["log"])]
            self.shortest_losses = sorted(losses, key=lambda loss: loss.rounds)[:_SHORTEST]
        if self._lowest is not None:
            own = result["players"][seat]
            score = seat_score(own["score"], own["verdict"]).counted(self._lowest)
            self._totals[seat] += score
            self._totals[ending] += score
            self.worst_scores = sorted([*self.worst_scores, (score, result["log"])])[:_SHORTEST]

    @property
    def mean_scores(self) -> dict[int | str, float]:
        """The mean score in each seat and with each ending. It is empty for a run that is ranked by place."""
        return {
            key: total / (self._seats[key] if isinstance(key, int) else self._endings[key]).games
            for key, total in self._totals.items()
        }

    @property
    def by_seat(self) -> list[BySeat]:
        return [BySeat(seat, *results) for seat, results in sorted(self._seats.items())]

    @property
    def by_ending(self) -> list[ByEnding]:
        """The results for each way that games ended, with the commonest first."""
        endings = sorted(self._endings.items(), key=lambda item: (-item[1].games, item[0]))
        return [ByEnding(ending, *results) for ending, results in endings]


def splits(run: Run) -> dict[int, Splits]:
    """Split the games of every entrant, and return them by its id."""
    found = {bot.id: Splits(run.scores.lowest if run.is_by_score else None) for bot in run.entrants}
    for game in run.games():
        for seat, bot in enumerate(game.seats):
            found[bot.id].add(game, seat)
    return found


def _ending(game: PlayedGame, seat: int) -> str:
    verdicts = [player["verdict"] for player in game.result["players"]]
    if (own := verdicts.pop(seat)) != Verdict.OK:
        return f"it {failure_words(own)}"
    if len(verdicts) == 1 and verdicts[0] != Verdict.OK:
        return f"its rival {failure_words(verdicts[0])}"
    return re.sub(r"-?\d+(\.\d+)?", "N", game.result["reason"])
