"""Prepares what a person's page is sent: the match so far, and the moves on offer."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from judger.games import ResolvedGame
from judger.games.watch import Misbehaviour, run_game_code
from judger.replay.timeline import SeatRound, Step, Timeline, is_cell
from judger.replay.views import seen_by
from judger.web.payload import MatchView, pack_views
from judger_logic.menu import Choice, Menu


def pack_live(timeline: Timeline, seat: int) -> str:
    """Pack what the seat may see of the game, with all that the bots print and mark."""
    count = len(timeline.steps) if timeline.result else _steps_before_secret_moves(timeline.steps, seat)
    seen, seats = seen_by(timeline, seat), range(len(timeline.names))
    output, now = dict(timeline.seat_rounds), timeline.steps[-1].round
    earlier = next((step.round for step in reversed(timeline.steps) if step.round != now), now)
    for bot in seats:  # a round's output is logged when it ends, so the one before stays on view
        if (last := output.get((earlier, bot))) and not timeline.result:
            output.setdefault((now, bot), SeatRound(last.prints, last.annotations))
    shown = replace(seen, steps=seen.steps[:count], seat_rounds=output, result=timeline.result)
    return pack_views([MatchView(list(seats), shown)], is_live=True)


def _steps_before_secret_moves(steps: list[Step], seat: int) -> int:
    """Count the steps that the seat may see. A bot's move is secret until a position shows it."""
    count = len(steps)
    for index in reversed(range(len(steps))):
        if steps[index].show or steps[index].kind == "round" or steps[index].seat == seat:
            break
        if steps[index].kind == "message":
            count = index
    return count


def menu_of(game: ResolvedGame, seat: int, heard: Sequence[str]) -> tuple[dict[str, Any], list[str]]:
    """Return the game's menu as JSON, and the messages that its choices send."""
    module: Any = game.module("menu")
    messages: list[str] = []
    menu = run_game_code(
        game.name, game.folder, lambda: _menu_as_json(module.menu(seat, tuple(heard)), messages)
    )
    return menu, messages


def _menu_as_json(menu: object, messages: list[str]) -> dict[str, Any]:
    """Check and convert a menu. Each message is appended to `messages`, and replaced by its index."""
    if not (isinstance(menu, Menu) and (choices := list(menu.choices))):
        raise Misbehaviour(f"has a menu.py that gave {menu!r:.100}, and not a `Menu` with choices")
    return {"prompt": str(menu.prompt), "choices": [_choice_as_json(one, messages) for one in choices]}


def _choice_as_json(choice: object, messages: list[str]) -> dict[str, Any]:
    if not isinstance(choice, Choice):
        raise Misbehaviour(f"has a menu.py that gave {choice!r:.100}, and not a `Choice`")
    cell = list(choice.cell) if isinstance(choice.cell, tuple) else choice.cell
    if not (cell is None or is_cell(cell)):
        raise Misbehaviour(f"has a menu.py with the cell {cell!r:.100}, and not one to four whole numbers")
    if not isinstance(choice.then, str):
        return {"label": str(choice.label), "cell": cell, "menu": _menu_as_json(choice.then, messages)}
    messages.append(choice.then)
    return {"label": str(choice.label), "cell": cell, "move": len(messages) - 1}
