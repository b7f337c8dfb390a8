"""The file from which a tuning resumes. Each line is a checksum and a JSON object, and is only ever added."""

import json
import os
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from judger.errors import CallerError, parameter, writing_to
from judger.runs.ranking import Encounter
from judger.runs.schedule import BOTS
from judger.stats.scores import SeatScore
from judger.stats.spsa import Parameter, Values

JOURNAL = "tuning.journal"
_FORMAT = 1


class TuningSetResult(NamedTuple):
    lead: int  # of the first side, from -2 to 2: in a pair, its wins less its losses
    moves: str  # its games' fingerprints
    key: str | None  # equal for repeats; empty if a game had no result, and None if judger 0.2.0 played it
    scores: Sequence[Sequence[SeatScore]] = ((), ())  # of each side, if the tuning goes by them

    def encounter(self, is_new: bool = True) -> Encounter:
        return Encounter(self.lead, True, self.scores[0], self.scores[1], is_new)


class Setup(NamedTuple):
    terms: dict[str, Any]  # what a call must repeat to go on with it, and its seed
    parameters: list[Parameter]
    start: Values
    batch: int


class Journal:
    """A tuning's file. It has a line for how the tuning was set up, and then one for each finished set."""

    def __init__(self, folder: Path) -> None:
        self.setup: Setup | None = None
        self.results: dict[str, TuningSetResult] = {}
        self._folder, self._path = folder, folder.absolute() / JOURNAL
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
                scores = [[SeatScore(*one) for one in side] for side in fields.get("scores", ((), ()))]
                self.results[fields["set"]] = TuningSetResult(
                    fields["lead"], fields["games"], fields.get("key"), scores
                )
            elif fields.pop("format") == _FORMAT:
                self.setup = Setup(
                    **fields | {"parameters": [Parameter(*one) for one in fields["parameters"]]}
                )
            else:
                raise CallerError(f"{self._path} is from a newer judger. Upgrade judger to go on with it.")

    def check_terms(self, terms: dict[str, Any]) -> None:
        stored = self.setup.terms if self.setup else terms
        if changed := next((name for name in terms if terms[name] != stored.get(name)), None):
            folder = self._folder
            copy = f", or name its copy of the bot, {folder / BOTS / stored['bot']}" * (changed == "bot")
            raise CallerError(
                f"{folder} holds a tuning with another {changed}. Choose another {parameter('out')}{copy}."
            )

    def begin(self, setup: Setup) -> None:
        self.setup = setup
        self._append({"format": _FORMAT, **setup._asdict()})

    def add(self, name: str, result: TuningSetResult) -> None:
        self.results[name] = result
        scores = {"scores": result.scores} if any(result.scores) else {}
        self._append({"set": name, "lead": result.lead, "games": result.moves, "key": result.key, **scores})

    def _append(self, line: dict[str, Any]) -> None:
        with writing_to(self._path), self._path.open("ab") as file:
            text = json.dumps(line).encode()
            file.write(b"%s %s\n" % (_checksum(text), text))
            file.flush()
            os.fsync(file.fileno())


def _checksum(text: bytes) -> bytes:
    return b"%08x" % zlib.crc32(text)
