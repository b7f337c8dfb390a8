"""Finds the lines of a draft that a compiler's message or a traceback names."""

import re
from collections.abc import Collection
from typing import NamedTuple

# As in `File "main.py", line 3`, or `src/main.rs:3:5`, which is how the other languages put it.
_PLACE = re.compile(
    r'File "(?P<quoted>[^"\n]{1,300})", line (?P<row>\d{1,7})'
    r"|(?<![\w./+-])(?:file://)?(?P<path>[\w./+-]{1,300}):(?P<line>\d{1,7})(?::(?P<column>\d{1,7}))?"
)
_FIRST_ERROR = re.compile(r"(?m)^(?:error\b|.{0,300}?: (?:fatal )?error\b)")


class SourcePlace(NamedTuple):
    """A place in a file, and the part of the message that names it."""

    file: str
    line: int
    column: int
    start: int
    end: int


def places_in(message: str, files: Collection[str]) -> list[SourcePlace]:
    places = []
    for found in _PLACE.finditer(message):
        if file := _file_meant(found["quoted"] or found["path"], files):
            line, column = int(found["row"] or found["line"]), int(found["column"] or 1)
            places.append(SourcePlace(file, line, column, *found.span()))
    return places


def place_to_mend(message: str, places: list[SourcePlace], written: Collection[str]) -> SourcePlace | None:
    """Choose the first error, or the innermost call, and if possible one in a file that the team wrote."""
    if calls := [place for place in places if message.startswith('File "', place.start)]:
        places = calls[::-1]  # Python's innermost call comes last
    elif error := _FIRST_ERROR.search(message):  # warnings may come before it
        places = [place for place in places if place.start >= error.start()] or places
    return min(places, key=lambda place: place.file not in written, default=None)


def _file_meant(path: str, files: Collection[str]) -> str | None:
    """Find a file by its path from the bot's folder. Java's stack traces give only the last part."""
    inside = path.rpartition("/bot/")[2] if path.startswith("/") else path.removeprefix("./")
    if inside in files:
        return inside
    alike = [name for name in files if name.endswith(f"/{inside}")]
    return alike[0] if len(alike) == 1 else None
