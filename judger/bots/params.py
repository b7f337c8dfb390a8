"""Reads and writes a bot's parameters, as they follow its name: `mybot,threat=0.5,depth=3`."""

import json
import math
import re
from collections.abc import Mapping

from judger.errors import CallerError
from judger.text import one_line

Value = bool | int | float | str
Params = Mapping[str, Value]

_NAME = r"[^\W\d][\w.-]*"
_NUMBER = re.compile(r"[+-]?(?:(0|[1-9]\d*)|((?:0|[1-9]\d*)(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?)", re.ASCII)
# In double quotes, a value may hold commas.
_PARAM = re.compile(rf',\s*({_NAME})=("(?:[^"\\]|\\.)*"|[^,]*)(?=,|\Z)', re.DOTALL)
_MAX_BYTES = 32_000


def parse_params(text: str) -> dict[str, Value]:
    """Read the parameters in all that follows a bot's name, from the first comma on."""
    params: dict[str, Value] = {}
    end = 0
    while end < len(text):
        found = _PARAM.match(text, end)
        if not found:
            raise CallerError(
                f"`{one_line(text[end:], 60)}` is not a parameter. Write them as in mybot,threat=0.5,depth=3."
            )
        if found[1] in params:
            raise CallerError(f"The parameter {found[1]} is given twice. Give it once.")
        params[found[1]], end = _value(found[2]), found.end()
    return checked_params(params)


def checked_params(params: Mapping[str, object]) -> dict[str, Value]:
    """Check values from any source, and sort them, since their order is no part of a bot's identity."""
    checked: dict[str, Value] = {}
    for name, value in params.items():
        if not (isinstance(name, str) and re.fullmatch(_NAME, name)):
            raise CallerError(f"{name!r} cannot be a parameter's name. Use letters, digits and underscores.")
        if not isinstance(value, Value):
            raise CallerError(f"The parameter {name} must be a number, a boolean or text.")
        if not isinstance(value, str) and not -math.inf < value < math.inf:
            raise CallerError(f"The parameter {name} must be a finite number.")
        if isinstance(value, int) and value.bit_length() > 64:
            raise CallerError(f"The parameter {name} is too large a number. Put it in double quotes as text.")
        checked[name] = value
    if len(params_json(checked)) > _MAX_BYTES:
        raise CallerError(f"A bot's parameters hold at most {_MAX_BYTES} bytes. Put the rest in a file.")
    return dict(sorted(checked.items()))


def params_json(params: Params) -> str:
    """Return the text that the bot gets. Compare this, since to a mapping 1, 1.0 and True are equal."""
    return json.dumps(dict(params), sort_keys=True)


def spell_params(params: Params) -> str:
    """Return the text that `parse_params` reads back as `params`."""
    return "".join(f",{name}={_spelled(value)}" for name, value in sorted(params.items()))


def _value(text: str) -> Value:
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    if number := _NUMBER.fullmatch(text.strip()):
        return int(text[:100]) if number[1] else float(text)  # a longer one is refused as too large
    if len(text) > 1 and text[0] == text[-1] == '"':
        try:
            return str(json.loads(text, strict=False))
        except ValueError:
            return text[1:-1]
    return text


def _spelled(value: Value) -> str:
    if isinstance(value, str) and re.fullmatch(r"[\w./:+-]+", value) and _value(value) == value:
        return value
    return json.dumps(value, ensure_ascii=False)
