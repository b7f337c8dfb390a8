"""Writes the messages that a player sends, for a person or a model in its seat."""

import json

from judger_logic.miracle.actions import Action, Deck
from judger_logic.miracle.state import State


def encode_deck(camp: int, deck: Deck) -> str:
    return _encode(camp, 0, "init", {"artifacts": [deck.artifact], "creatures": deck.creatures})


def encode_action(state: State, action: Action) -> str:
    return _encode(state.camp, state.round, type(action).__name__.lower(), action._asdict())


def _encode(camp: int, round_number: int, operation: str, parameters: dict[str, object]) -> str:
    envelope = {"player": camp, "round": round_number, "operation_type": operation}
    return json.dumps(envelope | {"operation_parameters": parameters})
