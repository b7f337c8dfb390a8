"""A run as its pages show it. Templates get these and never a result, which holds secrets."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import NamedTuple

from judger.runs.progress import Results
from judger.runs.results import PlayedGame, Run
from judger.runs.splits import Splits
from judger.runs.standings import Standing
from judger.web.aliases import Aliases

_LABEL_WIDTH = 16
_SHORTEST = 3


class Side(NamedTuple):
    bot: "Bot"
    place: int | None
    score: float
    verdict: str
    detail: str  # empty unless the site is private


class ListedGame(NamedTuple):
    id: str
    sides: tuple[Side, ...]  # by seat
    reason: str
    rounds: int | None
    round: int | None  # of the tournament

    @property
    def order(self) -> tuple[str, int]:
        table, _, number = self.id.rpartition("-")
        return table, int(number)


class Row(NamedTuple):
    """A game from one seat."""

    game: ListedGame
    seat: int

    @property
    def own(self) -> Side:
        return self.game.sides[self.seat]

    @property
    def rivals(self) -> list[Side]:
        return [side for seat, side in enumerate(self.game.sides) if seat != self.seat]

    @property
    def outcome(self) -> str:
        if self.own.place != 1:
            return "loss"
        return "draw" if any(side.place == 1 for side in self.rivals) else "win"


@dataclass(eq=False)
class Bot:
    standing: Standing  # with its public name
    number: int  # in its page's name
    label: str = ""  # short, and still its own
    rows: list[Row] = field(default_factory=list)
    splits: Splits = field(default_factory=Splits)
    rivals: dict["Bot", Results] = field(default_factory=dict)  # best first

    @property
    def name(self) -> str:
        return self.standing.name

    @property
    def shortest_losses(self) -> list[Row]:
        losses = (row for row in self.rows if row.outcome == "loss" and row.game.rounds is not None)
        return sorted(losses, key=lambda row: row.game.rounds or 0)[:_SHORTEST]

    def games_by_rival(self) -> dict["Bot", list[Row]]:
        groups: dict[Bot, list[Row]] = {rival: [] for rival in self.rivals}
        for row in self.rows:
            for side in row.rivals:
                groups.setdefault(side.bot, []).append(row)
        return groups


class Records:
    """With aliases, nothing here is in the order of the real names or of the ids."""

    def __init__(self, run: Run, table: Sequence[Standing], aliases: Aliases, private: bool = False) -> None:
        self._aliases, self._private = aliases, private
        entrants = {bot.id: bot for bot in run.entrants}
        bots = [
            Bot(replace(row, name=aliases.name(entrants[row.id])), aliases.number(entrants[row.id]))
            for row in table
        ]
        if aliases:
            bots.sort(key=lambda bot: _merit(bot.standing))
        self.bots = {bot.standing.id: bot for bot in bots}  # best first
        for bot, label in zip(bots, labels([bot.name for bot in bots]), strict=True):
            bot.label = label
            met = ((rival, run.crosstable.get((bot.standing.id, id))) for id, rival in self.bots.items())
            bot.rivals = {rival: results for rival, results in met if results}
        self.rounds: dict[int, dict[str, list[ListedGame]]] = defaultdict(
            lambda: defaultdict(list)
        )  # by table
        for game in sorted(map(self._add, run.games()), key=lambda game: game.order):
            for seat, side in enumerate(game.sides):
                side.bot.rows.append(Row(game, seat))
            if game.round:
                self.rounds[game.round][game.order[0]].append(game)

    def _add(self, game: PlayedGame) -> ListedGame:
        result, bots = game.result, [self.bots[entrant.id] for entrant in game.seats]
        if self._aliases:
            result["reason"] = self._aliases.renaming(game)(result["reason"])
        sides = []
        for seat, (bot, player) in enumerate(zip(bots, result["players"], strict=True)):
            bot.splits.add(game, seat)
            detail = player["detail"].partition("\n")[0] if self._private else ""
            sides.append(Side(bot, player["place"], player["score"], player["verdict"], detail))
        return ListedGame(
            self._aliases.game_id(game), tuple(sides), result["reason"], result["rounds"], game.round
        )


def labels(names: Sequence[str]) -> Iterable[str]:
    """Each name, cut short around the place where it differs from the name that is most like it."""
    ordered, shared = sorted(names), dict.fromkeys(names, 0)
    for pair in pairwise(ordered):
        for name in pair:
            shared[name] = max(shared[name], len(os.path.commonprefix(pair)))  # noqa: RUF071
    for name in names:
        if len(name) <= _LABEL_WIDTH:
            yield name
        elif shared[name] < _LABEL_WIDTH - 4:
            yield f"{name[: _LABEL_WIDTH - 1]}…"
        else:
            end = min(shared[name] + 4, len(name))
            yield f"{name[:4]}…{name[end - _LABEL_WIDTH + 6 : end]}{'…' * (end < len(name))}"


def _merit(row: Standing) -> tuple[object, ...]:
    return row.is_baseline, row.rank or 0, -row.rating, -row.score, row.name
