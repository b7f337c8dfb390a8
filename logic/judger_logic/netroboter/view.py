"""netRoboter in a terminal. Frames are described in `frame`."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from judger_logic.games import Span
from judger_logic.netroboter.frame import position_in
from judger_logic.netroboter.rules import (
    COLOUR_NAMES,
    DIRECTION_NAMES,
    SIZE,
    Cell,
    Position,
    token_name,
)
from judger_logic.netroboter.wire import decode_request

LETTERS = {"r": "R", "v": "G", "b": "B", "j": "Y", "s": "*"}
STYLES = {"r": "bright_red", "v": "bright_green", "b": "bright_blue", "j": "bright_yellow", "s": "magenta"}
_SHAPES = {"t": "▲", "c": "■", "r": "●", "h": "◆", "s": "@"}
_BOARD_WIDTH = 55
_LISTED = 10


def draw(frame: Any) -> list[list[Span]]:
    position = position_in(frame)
    panel = [[(f"Round {frame['round']} of {frame['rounds']}", "bold")], *draw_target(position), []]
    bids, scores = dict(frame["bids"]), frame["scores"]
    for seat in sorted(range(len(scores)), key=lambda seat: (seat not in bids, -scores[seat]))[:_LISTED]:
        state = "out" if seat in frame["out"] else "passed" if seat in frame["passed"] else ""
        if seat in bids:
            state = f"{position.moves}/{bids[seat]} used" if seat == frame["player"] else f"bid {bids[seat]}"
        panel.append([(f"seat {seat}: {scores[seat]:2} pt {state}", "bold" * (seat == frame["player"]))])
    return draw_board(position, frame["selected"], panel)


def draw_target(position: Position) -> list[list[Span]]:
    x, y = position.goal
    style = "bold " + STYLES[position.target[0]]
    return [[(f"Target X at ({x},{y})", style)], [(token_name(position.target), style)]]


def draw_board(position: Position, selected: str | None, panel: Sequence[list[Span]]) -> list[list[Span]]:
    """Draw one line for each row, so that it fits a small terminal, with `panel` on the right.

    A wall below a cell is an underscore in it, and an underline too where styles show.
    """
    marks = {cell: (_SHAPES[token[1]], STYLES[token[0]]) for token, cell in position.tokens.items()}
    marks[position.goal] = ("X", "bold reverse " + STYLES[position.target[0]])
    for colour, cell in position.robots.items():
        letter = LETTERS[colour]
        marks[cell] = (letter, f"bold reverse {'italic ' * (colour == selected)}{STYLES[colour]}")
    lines = [[("   " + "_" * (3 * SIZE + 1), "")]]
    for y in range(SIZE, 0, -1):
        cells = [span for x in range(1, SIZE + 1) for span in _draw_cell(position, (x, y), marks)]
        lines.append([(f"{y:2} ", "dim"), ("│", ""), *cells])
    lines.append([("   " + "".join(f"{x:^3}" for x in range(1, SIZE + 1)), "dim")])
    return [_beside(line or [], side or []) for line, side in zip_longest(lines, panel)]


def _draw_cell(position: Position, cell: Cell, marks: dict[Cell, Span]) -> list[Span]:
    x, y = cell
    floor = "_" if ("H", x, y - 1) in position.board.walls else " "
    text, style = marks.get(cell, ("_", "") if floor == "_" else ("·", "dim"))
    if floor == "_" and cell in marks:
        style += " underline"
    return [(text, style), (floor + ("│" if ("V", x, y) in position.board.walls else " "), "")]


def _beside(line: list[Span], side: list[Span]) -> list[Span]:
    gap = _BOARD_WIDTH - sum(len(text) for text, _ in line)
    return [*line, (" " * gap, ""), *side] if side else line


def describe(before: Any | None, seat: int, message: str, after: Any | None) -> str:
    try:
        verb, rest = decode_request(message)
    except ValueError:  # the message that puts a flooder out is not read, and so not refused
        return "sends one message too many"
    if verb == "CS_DIR" and before and after and after["moves"] > before["moves"]:
        colour, _, (x, y) = after["trail"][-1]
        scored = ", and scores" * (after["scores"] != before["scores"])
        return f"slides {COLOUR_NAMES[colour]} {DIRECTION_NAMES[int(rest)]} to ({x},{y}){scored}"
    return {
        "CS_PRO": f"bids {rest}",
        "CS_ABD": "gives up" if before and before["player"] == seat else "passes",
        "CS_SEL": f"picks {COLOUR_NAMES.get(rest)}",
        "CS_RAZ": "puts the robots back",
        "CS_NICK": f"takes the name {rest}",
        "CS_CHAT": f"says {rest}",
        "CS_DIR": "slides a robot",
    }[verb]


def describe_change(before: Any, after: Any) -> str:
    if (seat := before["player"]) is None or after["player"] == seat:
        return "The game goes on"
    turn = f"Seat {seat} misses the target within its bid"
    return turn if after["player"] is None else f"{turn}, so the robots go back for seat {after['player']}"
