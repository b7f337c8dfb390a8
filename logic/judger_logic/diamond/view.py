"""Diamond in a terminal. Frames are described in `wire.encode_frame`."""

from collections.abc import Sequence
from typing import Any

from judger_logic.diamond.rules import CAMPS, CELLS, ROWS, Position
from judger_logic.games import Span

STYLES = ("bold bright_blue", "bold bright_red")
_CELL_WIDTH = 6


def draw(frame: Any) -> list[list[Span]]:
    lines = draw_board(frame["board"], [str(cell) for cell in CELLS], frame["last"])
    if totals := frame["totals"]:
        return [*lines, [(f"Blue has {totals[0]} and red {totals[1]}; the lower total wins.", "bold")]]
    camp = frame["camp"]
    return [*lines, [(f"{CAMPS[camp].title()} must place a {frame['pawn'] or 'pawn'}.", STYLES[camp])]]


def draw_board(board: Any, labels: Sequence[str], last: int | None) -> list[list[Span]]:
    """Draw the cells, with a label on each free one, and below them the pawns that each side has left."""
    lines: list[list[Span]] = []
    for row in ROWS:
        line = [(" " * ((5 - len(row)) * _CELL_WIDTH // 2), "")]
        for cell in row:
            if pawn := board[cell]:
                text = f"{CAMPS[pawn[0]][0].upper()}{pawn[1]}"
                line.append((f"<{text}>" if cell == last else f"[{text}]", STYLES[pawn[0]]))
            else:
                line.append((f"({labels[cell]:>2})", "dim"))
            line.append(("  ", ""))
        lines += [line, []]
    position = Position.as_seen(board, None)
    for camp, name in enumerate(CAMPS):
        left = " ".join(map(str, position.unplaced(camp))) or "none"
        lines.append([(f"{name.title():4}", STYLES[camp]), (f" pawns left: {left}", "")])
    return lines


def describe(before: Any | None, seat: int, message: str, after: Any | None) -> str:
    if after is None:
        return message
    camp, value = after["board"][after["last"]]
    return f"{CAMPS[camp].title()} places its {value} on cell {after['last']}"
