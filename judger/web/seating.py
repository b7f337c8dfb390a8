"""Puts names on a match's seats when a page is made. What a game writes holds no names (docs/site.md)."""

import gzip
import json
import re
from base64 import b64decode, b64encode
from collections.abc import Mapping, Sequence
from typing import Any

from judger.replay.summary import headline
from judger.text import one_line

_TOO_PLAIN = re.compile(r"[ -~]?|\d{1,3}")  # in a game's words, such a name is far likelier to be a move
_WHOLE_WORD = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt]))(?:{})(?![A-Za-z0-9])"  # a caption may spell out JSON
_JSON_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')


class Seating:
    """The names that a page shows for one match's seats.

    An earlier judger told referees the entrants' names. If this match's referee wrote them down,
    `written` has them by seat, and each is turned into what a referee is told today, such as "seat 1".
    """

    def __init__(self, result: Mapping[str, Any], names: Sequence[str], written: Sequence[str] = ()) -> None:
        self.names = list(names)
        self._seats = {
            spelling: f"seat {seat}"
            for seat, name in enumerate(written)
            if not _TOO_PLAIN.fullmatch(name)
            for spelling in (name, one_line(name, 60), json.dumps(name)[1:-1])
        }
        players = [player | {"name": name} for player, name in zip(result["players"], names, strict=True)]
        self._headline = headline({**result, "players": players, "reason": self.nameless(result["reason"])})

    def put_on(self, packed: str) -> str:
        """Return a match that `pack_for` packed, with these names on its seats."""
        first, *frames = gzip.decompress(b64decode(packed)).decode().split("\n")
        document, names = json.loads(first), list(map(one_line, self.names))
        if self._seats:
            document, frames = self._nameless_values(document), list(map(self._nameless_frame, frames))
        elif (document["names"], document["result"]["headline"]) == (names, self._headline):
            return packed
        document["names"], document["result"]["headline"] = names, self._headline
        text = "\n".join([json.dumps(document, separators=(",", ":")), *frames])
        return b64encode(gzip.compress(text.encode(), compresslevel=3, mtime=0)).decode()

    def nameless(self, text: str) -> str:
        """Return the game's words without the `written` names."""
        if not any(name in text for name in self._seats):
            return text
        choices = "|".join(map(re.escape, sorted(self._seats, key=len, reverse=True)))
        return re.sub(_WHOLE_WORD.format(choices), lambda name: self._seats[name[0]], text)

    def _nameless_values(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self._nameless_values(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return [self._nameless_values(inner) for inner in value]
        return self.nameless(value) if isinstance(value, str) else value

    def _nameless_frame(self, frame: str) -> str:
        """Change only a frame's strings, so that it stays JSON. A frame that is not JSON is plain text."""
        try:
            plain = json.dumps(json.loads(frame), separators=(",", ":"))
        except (ValueError, RecursionError):
            return self.nameless(frame)
        return _JSON_STRING.sub(lambda string: json.dumps(self.nameless(json.loads(string[0]))), plain)
