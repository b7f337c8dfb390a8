"""What the public calls a run's bots and games: their own names and ids, or else aliases (docs/course.md)."""

import gzip
import json
import random
import re
from base64 import b64decode, b64encode
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from judger.errors import CallerError
from judger.runs.export import replacing, write_csv
from judger.runs.results import PlayedGame, Run
from judger.runs.schedule import Entrant
from judger.text import one_line

KEY = "aliases.csv"  # for the organiser, who may move or edit it
_CHOSEN = ".aliases.json"  # for us
_TOO_PLAIN = re.compile(r"[ -~]?|\d{1,3}")  # in a game's words, such a name is far likelier to be a move


class Aliases:
    """An entrant's number is drawn once. Ids follow the order of the names, so they are replaced too."""

    def __init__(self, numbers: Mapping[str, int] = {}) -> None:
        self._numbers = numbers

    def __bool__(self) -> bool:
        return bool(self._numbers)

    def of(self, name: str) -> str:
        return f"Bot {self._numbers[name]}" if self else name

    def name(self, bot: Entrant) -> str:
        return bot.name if bot.is_baseline else self.of(bot.name)

    def number(self, bot: Entrant) -> int:
        return self._numbers[bot.name] if self else bot.id

    def renaming(self, game: PlayedGame) -> "Renaming":
        """From what the game called its players, which may not be their names now."""
        without_nicknames = [re.sub(r' ".*"$', "", name) for name in game.played_as]
        return Renaming(game.played_as + without_nicknames, list(map(self.name, game.seats)) * 2)

    def game_id(self, game: PlayedGame) -> str:
        if not self:
            return game.id
        table = "v".join(map(str, sorted(map(self.number, game.seats))))
        return f"b{table}-{game.id.rpartition('-')[2]}"


def is_anonymous(folder: Path, wanted: bool | None = None) -> bool:
    """Whether the run's site hides names. What is `wanted` is remembered, and None leaves it as it was."""
    chosen = _read(folder)
    if wanted not in (None, chosen["anonymous"]):
        _write(folder, chosen := chosen | {"anonymous": wanted})
    return bool(chosen["anonymous"])


def drawn_aliases(run: Run) -> Aliases:
    """Those that the run has or once had, with new ones for new entrants. It also writes the key."""
    chosen = _read(run.folder)
    numbers: dict[str, int] = chosen["numbers"]
    if not (numbers or chosen["anonymous"]):
        return Aliases()
    originals = {bot.name: bot.original for bot in run.entrants} | {b.name: b.original for b in run.unbuilt()}
    # One that is renamed, as when a namesake hands in late, is known by its hand-in or its id.
    names = {f"/{bot.id}": bot.name for bot in run.entrants} | {b: a for a, b in originals.items() if b}
    for key, before in chosen.get("names", {}).items():
        if key in names and names[key] not in numbers and before in numbers and before not in originals:
            numbers[names[key]] = numbers.pop(before)
    new = [name for name in originals if name not in numbers]
    free = set(range(1000, 10_000 + len(numbers))) - set(numbers.values())
    numbers |= zip(new, random.SystemRandom().sample(sorted(free), len(new)), strict=True)
    _write(run.folder, chosen | {"names": names})
    aliases = Aliases(numbers)
    if chosen["anonymous"]:
        named = sorted(originals.keys() - {bot.name for bot in run.entrants if bot.is_baseline})
        rows = ([name, aliases.of(name), originals[name]] for name in named)
        write_csv(run.folder / KEY, [["name", "alias", "handin"], *rows])
    return aliases


class Renaming:
    """Replaces the players' names in a game's own words, which may have them anywhere."""

    def __init__(self, old: Sequence[str], new: Sequence[str]) -> None:
        self._new = {
            form: after
            for before, after in zip(old, new, strict=False)
            if before != after and not _TOO_PLAIN.fullmatch(before)
            for form in (before, one_line(before, 60), json.dumps(before)[1:-1])
        }
        choices = "|".join(map(re.escape, sorted(self._new, key=len, reverse=True))) or "(?!)"
        self._pattern = f"(?<![A-Za-z0-9])(?:{choices})(?![A-Za-z0-9])"

    def __call__(self, text: str) -> str:
        if not self._is_in(text):
            return text
        return re.sub(self._pattern, lambda found: self._new[found[0]], text)

    def in_values(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self.in_values(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return [self.in_values(inner) for inner in value]
        return self(value) if isinstance(value, str) else value

    def in_frame(self, frame: str) -> str:
        """Only within its strings, so that it stays JSON. A frame that is not JSON is plain text."""
        if not (self._is_in(frame) or "\\" in frame):
            return frame
        try:
            plain = json.dumps(json.loads(frame), separators=(",", ":"))
        except (ValueError, RecursionError):
            return self(frame)
        return re.sub(r'"(?:[^"\\]|\\.)*"', lambda found: json.dumps(self(json.loads(found[0]))), plain)

    def _is_in(self, text: str) -> bool:
        return any(name in text for name in self._new)


def renamed(packed: str, names: Sequence[str], everywhere: bool) -> str:
    """A match that `pack_for` packed, with these names for its seats. `everywhere` is for aliases."""
    first, *frames = gzip.decompress(b64decode(packed)).decode().split("\n")
    document = json.loads(first)
    if document["names"] == list(names):
        return packed
    result = document["result"]
    if result and (winner := result["winner"]) is not None:
        _, wins, rest = result["headline"].partition(f" (seat {winner}) wins")
        result["headline"] = one_line(names[winner], 60) + wins + rest
    if everywhere:
        rename = Renaming(document["names"], names)
        document, frames = rename.in_values(document), list(map(rename.in_frame, frames))
    document["names"] = list(map(one_line, names))
    text = "\n".join([json.dumps(document, separators=(",", ":")), *frames])
    return b64encode(gzip.compress(text.encode(), compresslevel=3, mtime=0)).decode()


def _read(folder: Path) -> dict[str, Any]:
    try:
        return dict(json.loads((folder / _CHOSEN).read_bytes()))
    except FileNotFoundError:
        return {"anonymous": (folder / KEY).exists(), "numbers": {}}  # `cp run/* copy` leaves only the key
    except (ValueError, TypeError):
        raise CallerError(f"{folder / _CHOSEN} is damaged. Remove it to draw new aliases.") from None


def _write(folder: Path, chosen: Mapping[str, Any]) -> None:
    with replacing(folder / _CHOSEN) as file:
        json.dump(chosen, file)
