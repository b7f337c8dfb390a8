"""Reads a bot's message. Whatever the text, the result is an action or an `IllegalAction`."""

import json
import re
from typing import Any, NoReturn

from judger_logic.miracle.actions import (
    Action,
    Attack,
    Deck,
    EndRound,
    IllegalAction,
    Move,
    Summon,
    Surrender,
    Use,
)
from judger_logic.miracle.board import BOARD, Pos, name_cell
from judger_logic.miracle.cards import ARTIFACT_NAMES, DECK_CREATURES, DECK_SIZE
from judger_logic.miracle.limits import MAX_BYTES

_LARGEST = 10**9  # no id, round or coordinate comes near, and reasons stay short

Fields = dict[str, Any]


def parse_action(text: str, camp: int, round_number: int) -> Action:
    operation, parameters = _open_envelope(text, camp, round_number)
    if operation == "endround":
        return EndRound()
    if operation == "surrender":
        return Surrender()
    if operation == "move":
        return Move(_number(parameters, "mover"), _position(parameters, "position"))
    if operation == "attack":
        return Attack(_number(parameters, "attacker"), _number(parameters, "target"))
    if operation == "summon":
        name = parameters.get("type")
        if not isinstance(name, str):
            _refuse_field(parameters, "type", "a creature's name")
        return Summon(name, _number(parameters, "level"), _position(parameters, "position"))
    if operation == "use":
        read_target = _position if isinstance(parameters.get("target"), list) else _number
        return Use(_number(parameters, "card"), read_target(parameters, "target"))
    raise IllegalAction(
        "unknown operation",
        f"{_quote(operation)} is not an action in a round; "
        "send summon, move, attack, use, endround or surrender.",
    )


def parse_deck(text: str, camp: int) -> Deck:
    operation, parameters = _open_envelope(text, camp, 0)
    if operation != "init":
        raise IllegalAction("bad deck", f'The first message must be "init", not {_quote(operation)}.')
    (artifact,) = _names(parameters, "artifacts", 1, ARTIFACT_NAMES)
    return Deck(artifact, _names(parameters, "creatures", DECK_SIZE, DECK_CREATURES))


def _not_json(constant: str) -> NoReturn:
    raise ValueError(constant)


_decode = json.JSONDecoder(parse_constant=_not_json).raw_decode


def _open_envelope(text: str, camp: int, round_number: int) -> tuple[str, Fields]:
    if len(text) > MAX_BYTES:
        raise IllegalAction("malformed", f"The message is longer than {MAX_BYTES} bytes.")
    try:
        message, end = _decode(stripped := text.strip(" \t\n\r"))
    except (ValueError, RecursionError):
        message = None
    if not isinstance(message, dict) or end < len(stripped):
        raise IllegalAction("malformed", f"The message must be one JSON object, not {_quote(text)}.")
    if (player := _number(message, "player")) != camp:
        raise IllegalAction("wrong player", f'"player" is {player}, but you are camp {camp}.')
    if (claimed := _number(message, "round")) != round_number:
        raise IllegalAction(
            "wrong round",
            f'"round" is {claimed}, but this is round {round_number}; read each state before you act.',
        )
    operation = message.get("operation_type")
    if not isinstance(operation, str):
        _refuse_field(message, "operation_type", "an action's name")
    parameters = message.get("operation_parameters")
    return operation.lower(), parameters if isinstance(parameters, dict) else {}


def _number(fields: Fields, key: str) -> int:
    value = fields.get(key)
    if type(value) is int and 0 <= value < _LARGEST:
        return value
    if (number := _whole(value)) is None:
        _refuse_field(fields, key, "a whole number of at most 9 digits")
    return number


def _whole(value: object) -> int | None:
    if type(value) is int or type(value) is float:
        return int(value) if abs(value) < _LARGEST and value % 1 == 0 else None
    if isinstance(value, str) and re.fullmatch(r"[-+]?[0-9]{1,9}", value):
        return int(value)
    return None


def _position(fields: Fields, key: str) -> Pos:
    value = fields.get(key)
    x, y, z = value if isinstance(value, list) and len(value) == 3 else (None, None, None)
    if type(x) is type(y) is type(z) is int and (x, y, z) in BOARD:  # as nearly all are
        return x, y, z
    x, y, z = _whole(x), _whole(y), _whole(z)
    if x is None or y is None or z is None:
        _refuse_field(fields, key, "three whole numbers [x,y,z]")
    if x + y + z:
        raise IllegalAction("malformed", f"{name_cell((x, y, z))} is no cell: x + y + z must be 0.")
    return x, y, z


def _names(fields: Fields, key: str, count: int, allowed: list[str]) -> tuple[str, ...]:
    names = fields.get(key)
    known = isinstance(names, list) and all(name in allowed for name in names)
    if not (known and isinstance(names, list) and len(names) == len(set(names)) == count):
        amount = "one name" if count == 1 else f"{count} different names"
        _refuse_field(fields, key, f"a list of {amount} from {', '.join(allowed)}", code="bad deck")
    return tuple(names)


def _refuse_field(fields: Fields, key: str, wanted: str, code: str = "malformed") -> NoReturn:
    if key in fields:
        raise IllegalAction(code, f'"{key}" must be {wanted}, not {_quote(fields[key])}.')
    place = "The message" if key in ("player", "round", "operation_type") else '"operation_parameters"'
    raise IllegalAction(code, f'{place} needs "{key}": {wanted}.')


def _quote(value: object) -> str:
    """Quote a value briefly and in ASCII, so that it is safe in any log or terminal."""
    text = json.dumps(value).replace("\x7f", "\\u007f")
    return text if len(text) <= 80 else text[:77] + "..."
