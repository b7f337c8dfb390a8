"""Offers Diamond's legal moves to a person."""

import json
from collections.abc import Sequence

from judger_logic.diamond.rules import Position
from judger_logic.diamond.wire import encode_reply
from judger_logic.menu import Choice, Menu


def menu(seat: int, heard: Sequence[str]) -> Menu:
    state = json.loads(heard[-1])
    cells = Position.as_seen(state["board"], state["pawn"]).legal_actions()
    return Menu(f"Place your {state['pawn']}", [Choice(f"Cell {n}", encode_reply(n), n) for n in cells])
