"""Reads a game's board.toml, which gives a game on squares a ready board (docs/viewer.md).

The browser's half is web/viewer/grid.js. This half checks the file and the frames, and draws in a terminal.
"""

import re
import tomllib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from judger.games.watch import game_fault
from judger.text import one_line
from judger_logic.games import Span

MAX_SIDE = 256
FOG = "?"
SHAPES = ("disc", "square", "rhombus", "triangle")
COLOURS = {
    "black": "#1c1f26",
    "white": "#ffffff",
    "grey": "#7d8594",
    "gray": "#7d8594",
    "red": "#d64545",
    "orange": "#e8892b",
    "yellow": "#ecd444",
    "gold": "#d9a521",
    "green": "#3d9160",
    "blue": "#3f83d6",
    "purple": "#8a63d2",
    "brown": "#96694a",
}
_SEAT_STYLES = ("bright_blue", "yellow", "green", "magenta", "bright_yellow", "blue", "cyan", "white")

KeyTests = Mapping[str, tuple[Callable[[Any], object], str]]  # a test of each value, and that in words


def _is_text(value: object) -> bool:
    return isinstance(value, str)


def _is_index(value: object) -> bool:
    return type(value) is int and value >= 0


def _is_square(value: object) -> bool:
    return value is None or type(value) in (str, int, float)


def _is_colour(value: object) -> bool:
    return isinstance(value, str) and bool(value in COLOURS or re.fullmatch("#([0-9a-fA-F]{3}){1,2}", value))


def _is_row(value: object, is_item: Callable[[object], bool]) -> bool:
    return isinstance(value, str) or (isinstance(value, list) and all(map(is_item, value)))


_TEXT = _is_text, "text"
_TABLE = (lambda value: isinstance(value, dict)), "a table"
_COLOUR = _is_colour, f'a colour such as "#3d9160", or one of {", ".join(COLOURS)}'
_LABELS = (lambda value: _is_row(value, _is_text)), 'labels such as "abc" or ["9", "10"]'
_BOARD: KeyTests = {
    "color": _COLOUR,
    "checkered": _COLOUR,
    "columns": _LABELS,
    "rows": _LABELS,
    "heat": _TABLE,
    "legend": _TABLE,
}
_HEAT: KeyTests = {
    "name": _TEXT,
    "color": _COLOUR,
    "max": (lambda value: type(value) in (int, float) and 0 < value < 1e300, "a number above 0"),
}
_LOOK: KeyTests = {
    "name": _TEXT,
    "color": _COLOUR,
    "symbol": _TEXT,
    "shape": (SHAPES.__contains__, f"one of {', '.join(SHAPES)}"),
    "seat": (_is_index, "the number of a seat"),
}


class _Mistake(Exception):
    """What is wrong with board.toml, or with a frame."""


class Grid(NamedTuple):
    game: str
    declared: dict[str, Any]  # board.toml, checked, with every colour as "#..."

    def check(self, frame: Any) -> None:
        """Raise `GameFault` unless the board can show this parsed frame."""
        try:
            _check_frame(frame)
        except _Mistake as mistake:
            raise game_fault(self.game, f"shows a frame that board.toml cannot draw: {mistake}") from None

    def draw(self, frame: Any) -> list[list[Span]]:
        """Draw a parsed frame with the game's own letters, as lines that are safe to print."""
        self.check(frame)
        squares = [[self._span(value) for value in row] for row in frame["grid"]]
        for piece in frame.get("pieces") or ():
            seat = piece.get("seat")
            squares[piece["y"]][piece["x"]] = ("*", "bold") if seat is None else _seat_span(seat)
        width = 1 + max(len(text) for row in squares for text, _ in row)
        lines = [[(text.ljust(width), style) for text, style in row] for row in squares]
        for seat, figures in enumerate(frame.get("seats") or ()):
            words = ", ".join(f"{name} {value}" for name, value in (figures or {}).items())
            lines.append([_seat_span(seat), (f" is seat {seat}: {one_line(words, 64)}", "")])
        return lines

    def _span(self, value: str | float | None) -> Span:
        text, heat = "." if value is None else str(value), self.declared.get("heat")
        if look := self.declared["legend"].get(text):
            return one_line(text, 6) or " ", _seat_span(look["seat"])[1] if "seat" in look else "bold"
        if heat and isinstance(value, int | float):
            return str(round(9 * min(max(value, 0), heat["max"]) / heat["max"])), "dim"
        return one_line(text, 6) or " ", "dim" if text in (".", FOG) else ""


def read_grid(game: str, file: Path) -> Grid:
    try:
        declared = _checked(tomllib.loads(file.read_text("utf-8-sig")), _BOARD, "the file")
        looks = declared.get("legend", {}).items()
        declared["legend"] = {key: _checked(look, _LOOK, f'the legend\'s "{key}"') for key, look in looks}
        if "heat" in declared:
            declared["heat"] = {"color": COLOURS["gold"]} | _checked(declared["heat"], _HEAT, "`heat`")
            if "max" not in declared["heat"]:
                raise _Mistake("`heat` needs `max`, the number that has the full colour")
    except (_Mistake, ValueError, OSError) as mistake:
        raise game_fault(game, f"has a wrong board.toml: {one_line(str(mistake), 400)}") from None
    return Grid(game, declared)


def _checked(table: object, rules: KeyTests, where: str) -> dict[str, Any]:
    """Check a table of board.toml, and return it with the names of colours looked up."""
    if not isinstance(table, dict):
        raise _Mistake(f'{where} must be a table, such as {{ name = "A wall", color = "grey" }}')
    for key, value in table.items():
        if key not in rules:
            raise _Mistake(f"{where} has the key `{key}`, which is none of {', '.join(rules)}")
        is_right, wanted = rules[key]
        if not is_right(value):
            raise _Mistake(f"`{key}` in {where} must be {wanted}")
    return table | {key: COLOURS.get(table[key], table[key]) for key in table if rules[key] is _COLOUR}


def _check_frame(frame: Any) -> None:
    rows = frame.get("grid") if isinstance(frame, dict) else None
    if not (rows and isinstance(rows, list) and all(_is_row(row, _is_square) for row in rows)):
        raise _Mistake('it needs a "grid" of rows, as in {"grid": ["X.O", ...]} or {"grid": [[0, 25], ...]}')
    width, height = len(rows[0]), len(rows)
    if any(len(row) != width for row in rows):
        raise _Mistake('the rows of its "grid" are not all of one length')
    if not (0 < width <= MAX_SIDE and height <= MAX_SIDE):
        raise _Mistake(f'its "grid" is {width} by {height}, and a side may have 1 to {MAX_SIDE} squares')
    pieces, seats = frame.get("pieces") or [], frame.get("seats") or []
    for piece in pieces if isinstance(pieces, list) else [None]:
        if not _is_piece(piece, width, height):
            raise _Mistake(
                '"pieces" must be a list of such as {"x": 0, "y": 2, "kind": "ship", "seat": 1}, all on '
                f"the grid, and not {one_line(repr(piece or pieces), 80)}"
            )
    if not (isinstance(seats, list) and all(isinstance(figures, dict | None) for figures in seats)):
        raise _Mistake(
            '"seats" must be a list with figures for each seat, such as [{"Gold": 3}, {"Gold": 5}]'
        )


def _is_piece(piece: object, width: int, height: int) -> bool:
    if not (isinstance(piece, dict) and _is_index(piece.get("x")) and _is_index(piece.get("y"))):
        return False
    has_sound_owner = piece.get("seat") is None or _is_index(piece["seat"])
    return piece["x"] < width and piece["y"] < height and has_sound_owner and _is_text(piece.get("kind", ""))


def _seat_span(seat: int) -> Span:
    """Write a seat as a letter, which stands out among the numbers of a map."""
    return chr(ord("A") + seat % 26), f"bold {_SEAT_STYLES[seat % len(_SEAT_STYLES)]}"
