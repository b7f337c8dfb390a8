"""Writes Diamond's frames, and writes and reads a reply. messages.py declares the messages."""

from __future__ import annotations

import json

from judger_logic.diamond.rules import Position

BOT_SECONDS = 3.0  # for each pawn
REMOTE_SECONDS = 120.0


def encode(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


def encode_frame(position: Position, last: int | None, hides_pawn: bool = False) -> str:
    """Write the state, and then the outcome:

    camp, round  who places next, and how many pawns lie on the board (0 to 12)
    pawn         the value to be placed, or null at the end and for those who may not see it
    board        13 times null or [camp, value]
    last         the cell that was just filled, or null at the start
    totals       [blue, red] around the empty cell at the end, or null; the lower one wins
    """
    pawn = None if hides_pawn else position.pawn
    state = {"camp": position.camp, "round": position.round, "pawn": pawn, "board": position.board}
    return encode(state | {"last": last, "totals": position.totals})


def encode_reply(cell: int) -> str:
    return encode({"cell": cell})


def decode_reply(text: str) -> int | None:
    """Return the cell that a reply names, or None if it is malformed."""
    try:
        reply = json.loads(text)
    except (ValueError, RecursionError):
        return None
    cell = reply.get("cell") if isinstance(reply, dict) else None
    return cell if type(cell) is int else None
