"""Holds a run as its pages show it. Templates get these and never a result, which holds secrets."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import NamedTuple

from judger.runs.results import PlayedGame, Run
from judger.runs.rules import Results, SeatOutcome, outcome
from judger.runs.splits import Splits
from judger.runs.standings import Standing
from judger.web.aliases import Aliases

_LABEL_WIDTH = 16
_SHORTEST = 3


class ListedSeat(NamedTuple):
    """One seat of a listed game."""

    bot: "ListedBot"
    place: int | None
    score: float
    verdict: str
    detail: str  # empty unless the site is private


class ListedGame(NamedTuple):
    """A game as a list shows it."""

    id: str
    sides: tuple[ListedSeat, ...]  # by seat
    reason: str
    rounds: int | None
    round: int | None  # of the tournament
    map: str | None  # its name

    @property
    def order(self) -> tuple[str, int]:
        table, _, number = self.id.rpartition("-")
        return table, int(number)


class GameRow(NamedTuple):
    """A game as seen from one of its seats."""

    game: ListedGame
    seat: int

    @property
    def own(self) -> ListedSeat:
        return self.game.sides[self.seat]

    @property
    def rivals(self) -> list[ListedSeat]:
        return [side for seat, side in enumerate(self.game.sides) if seat != self.seat]

    @property
    def outcome(self) -> SeatOutcome:
        return outcome(self.own.place, [side.place for side in self.game.sides])


@dataclass(eq=False)
class ListedBot:
    """An entrant with all that its page shows."""

    standing: Standing  # with its public name
    number: int  # in its page's name
    label: str = ""  # short, and still its own
    rows: list[GameRow] = field(default_factory=list)
    splits: Splits = field(default_factory=Splits)
    rivals: dict["ListedBot", Results] = field(default_factory=dict)  # best first
    maps: dict[str, Results] = field(default_factory=dict)  # by name
    mean_scores: dict["ListedBot | str", float] = field(default_factory=dict)  # by rival or map, if ranked so

    @property
    def name(self) -> str:
        return self.standing.name

    @property
    def shortest_losses(self) -> list[GameRow]:
        losses = (row for row in self.rows if row.outcome == "loss" and row.game.rounds is not None)
        return sorted(losses, key=lambda row: row.game.rounds or 0)[:_SHORTEST]

    def games_by_rival(self) -> dict["ListedBot", list[GameRow]]:
        """Group its games by rival. Those that it played alone come under itself."""
        if self.rows and not self.rivals:
            return {self: self.rows}
        groups: dict[ListedBot, list[GameRow]] = {rival: [] for rival in self.rivals}
        for row in self.rows:
            for side in row.rivals:
                groups.setdefault(side.bot, []).append(row)
        return groups


class Records:
    """A run's bots and rounds. With aliases, nothing here is in the order of the real names or of the ids."""

    def __init__(self, run: Run, table: Sequence[Standing], aliases: Aliases, private: bool = False) -> None:
        self._aliases, self._private = aliases, private
        entrants = {bot.id: bot for bot in run.entrants}
        bots = [
            ListedBot(replace(row, name=aliases.name(entrants[row.id])), aliases.number(entrants[row.id]))
            for row in table
        ]
        if aliases:
            bots.sort(key=lambda bot: _merit(bot.standing))
        self.bots = {bot.standing.id: bot for bot in bots}  # best first
        for bot, label in zip(bots, labels([bot.name for bot in bots]), strict=True):
            bot.label = label
            met = ((rival, run.crosstable.get((bot.standing.id, id))) for id, rival in self.bots.items())
            bot.rivals = {rival: results for rival, results in met if results}
        for (name, id), results in sorted(run.totals.by_map.items()):
            self.bots[id].maps[name] = results
        if run.is_by_score:
            for bot in bots:
                bot.splits = Splits(run.scores.lowest)
            for (id, rival_id), mean in run.scores.by_rival.items():
                self.bots[id].mean_scores[self.bots[rival_id]] = mean
            for name, id in run.totals.by_map:
                self.bots[id].mean_scores[name] = run.scores.by_map[name, id]
        # Each round's games, by table.
        self.rounds: dict[int, dict[str, list[ListedGame]]] = defaultdict(lambda: defaultdict(list))
        for game in sorted(map(self._add, run.games()), key=lambda game: game.order):
            for seat, side in enumerate(game.sides):
                side.bot.rows.append(GameRow(game, seat))
            if game.round:
                self.rounds[game.round][game.order[0]].append(game)

    def _add(self, game: PlayedGame) -> ListedGame:
        result, bots = game.result, [self.bots[entrant.id] for entrant in game.seats]
        if game.id in self._aliases.games_with_names:
            result["reason"] = self._aliases.seating(game).nameless(result["reason"])
        sides = []
        for seat, (bot, player) in enumerate(zip(bots, result["players"], strict=True)):
            bot.splits.add(game, seat)
            detail = player["detail"].partition("\n")[0] if self._private else ""
            sides.append(ListedSeat(bot, player["place"], player["score"], player["verdict"], detail))
        return ListedGame(
            self._aliases.game_id(game),
            tuple(sides),
            result["reason"],
            result["rounds"],
            game.round,
            result.get("map"),
        )


def labels(names: Sequence[str]) -> Iterable[str]:
    """Cut each name short around the place where it differs from the name that is most like it."""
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
