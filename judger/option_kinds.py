"""The kinds of option that commands take.

An option is declared once, as a field of a `TypedDict` that is annotated with one of these kinds. Its keyword
in Python, its flag, its key in a TOML file and its stored form all follow from that. `match/settings.py`
declares those of a match, and `api/options.py` those of a run.
"""

import os
from collections.abc import Mapping, Sequence
from functools import cache
from numbers import Integral, Real
from typing import Any

from judger.errors import CallerError, parameter
from judger.text import one_line
from judger_logic.referee import Map, OptionValue

PathLike = str | os.PathLike[str]


class OptionKind:
    """An option that takes any value, which whoever uses it checks. None always means "not given"."""

    metavar = "TEXT"
    expected = ""  # the values that it takes, in words that follow "must be"
    is_repeated = False  # its flag may be given several times

    def __init__(
        self,
        help: str,
        metavar: str = "",
        *,
        default: Any = None,
        default_words: str = "",
        flag: str = "",
        field: str = "",
        noun: str = "",
    ) -> None:
        """Declare an option. The last three are needed only where they do not follow from its name."""
        self.help, self.metavar, self.default = help, metavar or self.metavar, default
        self.default_words = default_words or (f"{default:g}" if isinstance(default, float) else default)
        self.flag = flag
        self.field = field  # of `Settings`, under which it is stored too
        self.noun = noun  # what a sentence calls it

    def checked(self, value: Any) -> Any:
        """Return the value in its plain form. Raises ValueError if it is not of this kind."""
        return value


class Number(OptionKind):
    metavar = "X"

    def __init__(self, least: float, most: float, help: str, metavar: str = "", **details: Any) -> None:
        super().__init__(help, metavar, **details)
        self.least, self.most = least, most
        self.expected = f"a {'whole ' * isinstance(self, WholeNumber)}number from {least} to {most}"

    def checked(self, value: Any) -> Any:
        _require(isinstance(value, Real) and not isinstance(value, bool))
        _require(self.least <= value <= self.most)
        return float(value)


class WholeNumber(Number):
    metavar = "N"

    def checked(self, value: Any) -> int:
        super().checked(value)
        _require(isinstance(value, Integral))
        return int(value)


class Switch(OptionKind):
    """An option that is on or off. Its flags are --NAME and --no-NAME, unless it gives its own."""

    expected = "true or false"

    def checked(self, value: Any) -> bool:
        _require(value in (True, False))
        return bool(value)


class Words(OptionKind):
    expected = "text"

    def checked(self, value: Any) -> str:
        _require(isinstance(value, str) and "\0" not in value)
        return str(value)


class OneOf(OptionKind):
    def __init__(self, choices: Sequence[str], help: str, **details: Any) -> None:
        super().__init__(help, f"[{'|'.join(choices)}]", **details)
        self.choices, self.expected = choices, f"one of {', '.join(choices)}"

    def checked(self, value: Any) -> str:
        _require(value in self.choices)
        return str(value)


class FilePath(OptionKind):
    metavar = "PATH"
    expected = "a path"

    def checked(self, value: Any) -> str:
        _require(isinstance(value, str | os.PathLike) and (path := os.fsdecode(value)) and "\0" not in path)
        return os.path.expanduser(path)


class ProgramPath(FilePath):
    """A path, or a bare name that is left for the sandbox to find."""

    def checked(self, value: Any) -> str:
        path = super().checked(value)
        return os.path.abspath(path) if os.path.dirname(path) else path  # a venv's link is not followed


class BotList(OptionKind):
    metavar = "BOT..."
    is_repeated = True


class MapList(OptionKind):
    """Maps, of which each is a name, a file, a folder or a `Map`."""

    metavar = "MAP"
    expected = "a list of maps' names or paths"
    is_repeated = True

    def checked(self, value: Any) -> list[PathLike | Map]:
        maps = [value] if isinstance(value, str | os.PathLike | Map) else value
        _require(isinstance(maps, list | tuple))
        for one in maps:
            if isinstance(one, Map):
                _require(isinstance(one.name, str) and isinstance(one.text, str))
            else:
                _require(
                    isinstance(one, str | os.PathLike) and os.fspath(one) and "\0" not in os.fsdecode(one)
                )
        return list(maps)


class GameValues(OptionKind):
    """The values of a game's own options, by name."""

    metavar = "NAME=VALUE"
    expected = "whole numbers or words by name, such as {'rounds': 5}"
    is_repeated = True

    def checked(self, value: Any) -> dict[str, OptionValue]:
        _require(isinstance(value, Mapping))
        plain = plain_values(value)
        _require(all(isinstance(name, str) and isinstance(one, OptionValue) for name, one in plain.items()))
        return {name: int(one) if isinstance(one, int) else str(one) for name, one in plain.items()}

    @staticmethod
    def parsed(text: str) -> tuple[str, OptionValue]:
        """Read the NAME=VALUE of a flag."""
        name, equals, value = (part.strip() for part in text.partition("="))
        if not (name and equals):
            raise CallerError(f"--option {text} should be a name and a value, such as rounds=5.")
        try:
            return name, int(value)
        except ValueError:
            return name, value


class Function(OptionKind):
    """A function, which only a caller in Python can give."""

    expected = "a function"

    def checked(self, value: Any) -> Any:
        _require(callable(value))
        return value


@cache
def declared(options: type) -> dict[str, OptionKind]:
    """Return the options of a `TypedDict`, by name."""
    kinds = {name: annotation.__metadata__[0] for name, annotation in options.__annotations__.items()}
    for name, kind in kinds.items():
        word = name.replace("_", "-")
        kind.flag = kind.flag or f"--{word}" + f"/--no-{word}" * isinstance(kind, Switch)
        kind.field, kind.noun = kind.field or name, kind.noun or name.replace("_", " ")
    return kinds


def checked(given: Mapping[str, object], options: type) -> dict[str, Any]:
    """Check what a caller gave for the `options`, and return those that are not None, in their plain form."""
    kinds, values = declared(options), {}
    for name, value in given.items():
        if name not in kinds:
            raise TypeError(f"`{name}` is not an option. {suggestion(name, list(kinds))}")
        try:
            if value is not None:
                values[name] = kinds[name].checked(value)
        except ValueError:
            raise CallerError(f"{parameter(name)} {refusal(kinds[name], value)}") from None
    return values


def among(given: Mapping[str, Any], *names: str) -> dict[str, Any]:
    return {name: given[name] for name in names if name in given}


def plain_values(values: Mapping[str, Any]) -> dict[str, Any]:
    """Put Python's own numbers in place of NumPy's, which optimisers hand out."""
    return {name: value.tolist() if hasattr(value, "tolist") else value for name, value in values.items()}


def refusal(kind: OptionKind, value: object) -> str:
    """Say why a value is not of a kind, in words that follow the option's name."""
    is_huge = isinstance(value, int) and value.bit_length() > 200  # Python refuses to print some
    return f"must be {kind.expected}, not {'so large a number' if is_huge else one_line(repr(value), 60)}."


def suggestion(name: str, known: Sequence[str]) -> str:
    """Return a sentence for whoever gave a name that is not among the `known`."""
    import difflib

    close = difflib.get_close_matches(name.lower(), known, 1)
    return f"Did you mean `{close[0]}`?" if close else f"They are: {', '.join(known)}."


def _require(condition: object) -> None:
    if not condition:
        raise ValueError
