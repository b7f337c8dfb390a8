"""Plays a bot with one lot of values against itself with another, and keeps each set's result on disk."""

import json
import logging
import math
import os
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from judger.bots.params import checked_params, spell_params
from judger.bots.snapshot import Snapshot
from judger.errors import CallerError, parameter, writing_to
from judger.match.log import LOG_SUFFIX
from judger.match.spec import MatchResult, MatchSpec, PlayerResult, Settings
from judger.runs.schedule import BOTS, LOGS
from judger.runs.wording import failure_words
from judger.stats.spsa import Parameter, Values
from judger.workers.pool import Pool
from judger_logic.referee import Verdict

JOURNAL = "tuning.journal"
_FORMAT = 1

log = logging.getLogger(__name__)


class Trial(NamedTuple):
    """One seed, in each rotation of the seats. With more than two, the seats alternate between the sides."""

    name: str
    seed: int
    first: Values
    second: Values


class Outcome(NamedTuple):
    lead: int  # of the first side, from -2 to 2: in a pair, its wins less its losses
    fingerprint: str  # equal for sets with the same games


class Setup(NamedTuple):
    terms: dict[str, Any]  # what a call must repeat to go on with it, and its seed
    parameters: list[Parameter]
    start: Values
    batch: int


class Journal:
    """A line for how the tuning was set up, and then one for each finished set."""

    def __init__(self, folder: Path) -> None:
        self.setup: Setup | None = None
        self.outcomes: dict[str, Outcome] = {}
        self._path = folder / JOURNAL
        with writing_to(self._path):
            self._path.touch()
            whole = b"".join(self._path.read_bytes().rpartition(b"\n")[:2])
            os.truncate(self._path, len(whole))  # a kill may have cut the last line short
        for line in whole.splitlines():
            checksum, _, text = line.partition(b" ")
            if checksum != _checksum(text):
                raise CallerError(f"{self._path} is damaged. Choose another {parameter('out')}.")
            fields = json.loads(text)
            if self.setup:
                self.outcomes[fields["set"]] = Outcome(fields["lead"], fields["games"])
            elif fields.pop("format") == _FORMAT:
                self.setup = Setup(
                    **fields | {"parameters": [Parameter(*one) for one in fields["parameters"]]}
                )
            else:
                raise CallerError(f"{self._path} is from a newer judger. Upgrade judger to go on with it.")

    def check_terms(self, terms: dict[str, Any]) -> None:
        stored = self.setup.terms if self.setup else terms
        if changed := next((name for name in terms if terms[name] != stored[name]), None):
            folder = self._path.parent
            copy = f", or name its copy of the bot, {folder / BOTS / stored['bot']}" * (changed == "bot")
            raise CallerError(
                f"{folder} holds a tuning with another {changed}. Choose another {parameter('out')}{copy}."
            )

    def begin(self, setup: Setup) -> None:
        self.setup = setup
        self._append({"format": _FORMAT, **setup._asdict()})

    def add(self, name: str, outcome: Outcome) -> None:
        self.outcomes[name] = outcome
        self._append({"set": name, "lead": outcome.lead, "games": outcome.fingerprint})

    def _append(self, line: dict[str, Any]) -> None:
        with writing_to(self._path), self._path.open("ab") as file:
            text = json.dumps(line).encode()
            file.write(b"%s %s\n" % (_checksum(text), text))
            file.flush()
            os.fsync(file.fileno())


class SelfPlay:
    def __init__(self, pool: Pool, settings: Settings, bot: Snapshot, folder: Path) -> None:
        seats = settings.game.seats
        count = next((count for count in seats if count >= 2), 1)
        ring = [seat % 2 for seat in range(count)]
        # For each game of a set, the side in each seat. In a game for one, each side plays alone.
        self.seatings = [ring[turn:] + ring[:turn] for turn in range(count)] if count > 1 else [[0], [1]]
        self._pool, self._settings, self._bot = pool, settings, bot
        self._logs = folder.resolve() / LOGS
        self._has_warned = False

    def results(self, trials: Iterable[Trial]) -> Iterator[tuple[str, list[MatchResult]]]:
        """Each set's name and games, as the sets finish."""
        games: dict[str, dict[int, MatchResult]] = {}
        tasks = (
            ((trial.name, n), self._spec(trial, n)) for trial in trials for n in range(len(self.seatings))
        )
        for (name, number), result in self._pool.perform(tasks):
            if isinstance(result, Exception):
                raise result
            result["log"] = self._log(name, number)  # and not where a cluster's worker wrote it
            games.setdefault(name, {})[number] = result
            if len(games[name]) == len(self.seatings):
                yield name, [result for _, result in sorted(games.pop(name).items())]

    def sets_for(self, games: int) -> int:
        return math.ceil(games / len(self.seatings))

    def outcome(self, games: list[MatchResult]) -> Outcome:
        self._warn_of_failure(games)
        return Outcome(self._lead(games), " ".join(sorted(game["fingerprint"] for game in games)))

    def _spec(self, trial: Trial, number: int) -> MatchSpec:
        bots = tuple(
            with_values(self._bot, (trial.first, trial.second)[side]) for side in self.seatings[number]
        )
        return MatchSpec(self._settings, bots, trial.seed, self._log(trial.name, number))

    def _log(self, name: str, number: int) -> str:
        return f"{self._logs}/{name}-{number + 1}{LOG_SUFFIX}"

    def _lead(self, games: list[MatchResult]) -> int:
        tables = [
            list(zip(sides, game["players"], strict=True))
            for sides, game in zip(self.seatings, games, strict=True)
        ]
        if len(tables[0]) == 1:
            tables = [tables[0] + tables[1]]
        leads = (
            _ahead(one, other)
            for table in tables
            for side, one in table
            for its, other in table
            if side < its
        )
        return round(2 * fmean(leads))

    def _warn_of_failure(self, games: list[MatchResult]) -> None:
        for game in games:
            for player in game["players"]:
                if player["verdict"] != Verdict.OK and not self._has_warned:
                    self._has_warned = True
                    what = f"{player['name']} {failure_words(player['verdict'])} in {game['log']}"
                    log.warning("%s. Tuning goes on, and moves away from values that lose.", what)


def with_values(bot: Snapshot, values: Values) -> Snapshot:
    params = checked_params({**bot.params, **values})
    return bot._replace(name=bot.name.partition(",")[0] + spell_params(params), params=params)


def _checksum(text: bytes) -> bytes:
    return b"%08x" % zlib.crc32(text)


def _ahead(one: PlayerResult, other: PlayerResult) -> int:
    """1, 0 or -1. Those that died before their first answer are behind all others."""
    ours, theirs = ((True, player["score"]) if player["place"] else (False, 0) for player in (one, other))
    return (ours > theirs) - (ours < theirs)
