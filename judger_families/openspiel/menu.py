"""Offers the legal actions to a person in `judger play`."""

import json
from collections.abc import Sequence

from judger_logic.menu import Choice, Menu

_MOST_BUTTONS = 40


def menu(seat: int, heard: Sequence[str]) -> Menu:
    state = json.loads(heard[-1])
    pairs = zip(state["actions"], state["names"], strict=True)
    return _grouped([Choice(name.strip() or str(action), str(action)) for action, name in pairs])


def _grouped(choices: list[Choice]) -> Menu:
    """Put many actions behind a few buttons, each for a run of them."""
    if len(choices) <= _MOST_BUTTONS:
        return Menu("Choose an action", choices)
    size = round(len(choices) ** 0.5)
    runs = [choices[start : start + size] for start in range(0, len(choices), size)]
    return Menu(
        "Choose a group", [Choice(f"{run[0].label} … {run[-1].label}", _grouped(run)) for run in runs]
    )
