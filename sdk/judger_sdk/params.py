"""Values that a bot is given from outside, as a JSON object in JUDGER_PARAMS."""

from __future__ import annotations

import json
import math
import os
from functools import cache

from judger_sdk.annotate import tell_judger

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeVar

    Value = TypeVar("Value")

_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}
_read: set[str] = set()
_reported: list[str] | None = None


def param(name: str, default: Value) -> Value:
    """Return the value that this bot was given for `name`, with the type of `default`; or else `default`."""
    given = _parse(os.environ.get("JUDGER_PARAMS", ""))
    if name not in given:
        return default
    if name not in _read and isinstance(default, int | float):  # where `judger tune` starts
        tell_judger({"param": name, "default": default + 0, "whole": isinstance(default, int)})
    _read.add(name)
    kind = next((kind for kind in _KINDS if isinstance(default, kind)), None)
    try:
        value: Value = _convert(given[name], kind) if kind else given[name]
    except (ValueError, OverflowError):
        assert kind
        raise ValueError(
            f"The parameter {name} must be {_KINDS[kind]}, like its default {default!r}, "
            f"but is {json.dumps(given[name])}."
        ) from None
    return value


def report_unread() -> None:
    """Keep the judger told which parameters were never asked for, as their names may be misspelt."""
    global _reported
    given = _parse(os.environ.get("JUDGER_PARAMS", ""))
    if given and (unread := [name for name in given if name not in _read]) != _reported:
        _reported = unread
        tell_judger({"unread_params": unread})


@cache
def _parse(text: str) -> dict[str, Any]:
    try:
        given = json.loads(text or "{}")
    except ValueError:
        given = None
    if not isinstance(given, dict):
        raise ValueError(f'JUDGER_PARAMS must be a JSON object, such as {{"depth": 3}}, but is {text!r}.')
    return given


def _convert(value: object, kind: type) -> Any:
    text = value if isinstance(value, str) else json.dumps(value)
    if kind is str:
        return text
    if kind is bool:
        return bool(("false", "true", "0", "1").index(text.lower()) % 2)
    if kind is int and text.lstrip("+-").isdigit():
        return int(text)  # a float would round a long one
    number = float(text)
    if not math.isfinite(number) or kind(number) != number:
        raise ValueError
    return kind(number)
