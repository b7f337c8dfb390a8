"""Plays the sets of the comparisons that teams have asked for, until each has its answer."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from judger.runs.rules import nth_map
from judger.server.ladder import comparisons
from judger.server.ladder.models import GameSet, Rules, VersionComparison
from judger.server.process.copies import Copies
from judger.server.process.work import Pauses, TaskGenerator, Work
from judger.server.submissions.models import Submission

_TRIES = 3  # faults in a row
PlaySet = Callable[[GameSet, list[Submission], Path], TaskGenerator[bool]]


@dataclass
class _OpenComparison:
    asked: VersionComparison
    stored: int  # sets
    playing: int = 0
    copies: ExitStack = field(default_factory=ExitStack)  # or an inactive version is built for each set

    @property
    def has_room(self) -> bool:
        """Tell whether another set may start. The first plays alone, so that each version is built once."""
        return 2 * (self.stored + self.playing + 1) <= self.asked.most_games and self.playing <= self.stored


class ComparisonQueue:
    def __init__(self, rules: Rules, copies: Copies, play: PlaySet) -> None:
        self._rules, self._copies, self._play_set = rules, copies, play
        self._open: dict[int, _OpenComparison] = {}
        self._pauses = Pauses()

    def look(self) -> None:
        unended = VersionComparison.objects.filter(ended=None).select_related("new__team", "old__team")
        found = {asked.pk: asked for asked in unended.defer("new__output", "old__output")}
        for pk in self._open.keys() - found.keys():
            self._close(pk)
        for pk, asked in found.items():
            if asked.rules_id != self._rules.pk:
                comparisons.give_up(pk, "The contest's rules changed.")
            elif asked.new.team.is_disqualified:
                comparisons.give_up(pk, "The team was disqualified.")
            elif pk not in self._open and not comparisons.judge(pk):  # a kill may have come before its end
                self._open[pk] = one = _OpenComparison(asked, asked.sets.count())
                one.copies.enter_context(self._copies.holding([asked.new, asked.old]))

    def ready(self) -> list[tuple[int, int]]:
        """List the comparisons that can take a set now, with their teams."""
        return [
            (pk, one.asked.team_id)
            for pk, one in self._open.items()
            if one.has_room and pk not in self._pauses
        ]

    def take(self, pk: int, seed: int, scratch: Path) -> Work:
        one = self._open[pk]
        versions = [one.asked.new, one.asked.old]
        games = GameSet(rules=self._rules, versions=[version.pk for version in versions], seed=seed)
        games.comparison, games.map = (
            one.asked,
            nth_map(self._rules.map_names, one.stored + one.playing) or "",
        )
        one.playing += 1
        return Work(
            f"Comparison: {versions[0]} against {versions[1]}", self._play(one, games, versions, scratch)
        )

    def _play(
        self, one: _OpenComparison, games: GameSet, versions: list[Submission], scratch: Path
    ) -> TaskGenerator[None]:
        pk, is_stored = one.asked.pk, (yield from self._play_set(games, versions, scratch))
        one.playing, one.stored = one.playing - 1, one.stored + is_stored
        self._pauses.note([pk], is_fault=not is_stored)
        if self._pauses.faults[pk] >= _TRIES:
            comparisons.give_up(pk, "The server could not play its games, and the organiser has been told.")
        if comparisons.judge(pk):
            self._close(pk)

    def _close(self, pk: int) -> None:
        if one := self._open.pop(pk, None):
            one.copies.close()
