"""Reads netRoboter's messages, and writes its board. messages.py declares them all."""

from __future__ import annotations

import re
from functools import lru_cache

from judger_logic.netroboter.rules import COLOURS, Board, Cell, Move, Position

DEFAULT_NAME = "player "  # and a number
MAX_BID = 999
MAX_NAME = 32
MAX_PHRASE = 200

_CHARACTER = r"(?:[^\W_]| )"  # a letter, a digit or a space
# What follows each verb that a player may send, as a pattern and in words.
_GRAMMAR = {
    "CS_PRO": ("0*[1-9][0-9]{0,2}", f"a number from 1 to {MAX_BID}"),
    "CS_SEL": (f"[{''.join(COLOURS)}]", "a colour: r, v, b or j"),
    "CS_DIR": ("[0-3]", "a direction: 0 up, 1 down, 2 left or 3 right"),
    "CS_RAZ": ("", "nothing"),
    "CS_ABD": ("", "nothing"),
    "CS_NICK": (
        f'"(?! *"){_CHARACTER}{{1,{MAX_NAME}}}"',
        f"a name in double quotes, of 1 to {MAX_NAME} letters, digits and spaces",
    ),
    "CS_CHAT": (
        rf'"{_CHARACTER}{{0,{MAX_PHRASE}}}"|\w{{1,{MAX_PHRASE}}}',
        f"one word, or up to {MAX_PHRASE} letters, digits and spaces in double quotes",
    ),
}


def decode_request(text: str) -> tuple[str, str]:
    """Return a player's message as its verb and the rest. Raises ValueError if it is malformed."""
    verb, _, rest = text.strip(" \r\n").partition(" ")
    if verb not in _GRAMMAR:
        raise ValueError(f"A message starts with one of {', '.join(_GRAMMAR)}")
    pattern, expected = _GRAMMAR[verb]
    rest = rest.lstrip(" ")
    if not re.fullmatch(pattern, rest):
        raise ValueError(f"{verb} takes {expected}")
    return verb, rest


def quote(text: str, limit: int) -> str:
    """Turn any text into a name or a phrase. What the grammar does not allow becomes a space."""
    return '"' + re.sub(r"[\W_]+", " ", text).strip()[:limit] + '"'


def split(text: str) -> list[str]:
    """Return the words of a server's message, where a quoted name is one word."""
    return [word.strip('"') for word in re.findall(r'"[^"]*"|\S+', text)]


def encode_position(position: Position) -> str:
    words = ["PPR", _encode_walls(position.board)]
    for token, cell in position.tokens.items():
        words.append(f"{'C' if token == position.target else 'P'}{token}{_encode_cell(cell)}")
    words += [f"R{colour}{_encode_cell(cell)}" for colour, cell in position.robots.items()]
    return " ".join(words)


def decode_position(text: str) -> Position:
    words = text.split()[1:]
    return Position(
        _decode_walls(" ".join(word for word in words if word[0] in "VH")),
        tokens={word[1:3]: decode_cell(word) for word in words if word[0] in "PC"},
        target={word[0]: word[1:3] for word in words}["C"],
        robots={word[1]: decode_cell(word) for word in words if word[0] == "R"},
    )


def slide_word(move: Move, cell: Cell) -> str:
    return f"{move[0]}{move[1]}{_encode_cell(cell)}"


def decode_cell(word: str) -> Cell:
    return int(word[-4:-2]), int(word[-2:])


def _encode_cell(cell: Cell) -> str:
    return f"{cell[0]:02}{cell[1]:02}"


@lru_cache(maxsize=2)
def _encode_walls(board: Board) -> str:
    # In reverse, since the grammar puts every V before the first H.
    return " ".join(kind + _encode_cell((x, y)) for kind, x, y in sorted(board.walls, reverse=True))


@lru_cache(maxsize=2)
def _decode_walls(text: str) -> Board:
    return Board((word[0], *decode_cell(word)) for word in text.split())
