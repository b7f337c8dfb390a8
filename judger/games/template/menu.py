"""Offers the legal moves to a person in `judger play` (docs/play.md)."""

import json

from judger_logic.menu import Choice, Menu

from .rules import CELLS, HEDGE, MOVES, step


def menu(seat, heard):
    """List the seat's moves. `heard` is all that the referee has sent to this seat."""
    state = json.loads(heard[-1])
    choices = []
    for move in MOVES:
        x, y = step(state["players"][seat], move)
        if (x, y) in CELLS and state["rows"][y][x] != HEDGE:
            choices.append(Choice(move.title(), then=move, cell=(x, y)))
    return Menu("Step to a cell, or stay on yours", choices)
