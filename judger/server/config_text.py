"""Reads, writes and edits the text of contest.toml, and says what is wrong with it."""

import textwrap
from typing import Any

import tomlkit
from pydantic import ValidationError
from tomlkit.exceptions import TOMLKitError

from judger.errors import CallerError
from judger.server.config import Config, EventTerms

_HEADING = """# A judger contest. Changes take effect within a second, and the organiser's Settings page edits
# this file too. Those marked (restart) wait until `judger serve` is started again.
"""
_LAST_GOOD_HEADING = "# The settings in force, which the server writes. Edit contest.toml instead.\n"
_EVENT_EXAMPLE = """# Events come last, each under a key of its own. docs/events.md lists their settings.
# [events.final]
# name = "The final"
# at = 2030-03-01T18:00:00+01:00
# format = "knockout"
"""


class BadConfig(CallerError):
    """Some settings are wrong. `problems` says what is wrong with each."""

    def __init__(self, file: str, problems: dict[str, str]) -> None:
        super().__init__(*(f"{file}: `{key}`: {problem}." for key, problem in problems.items()))
        self.problems = problems


def parse(text: str, file: str) -> Config:
    try:
        return Config.model_validate(_document(text, file).unwrap())
    except ValidationError as error:
        raise BadConfig(file, {_place(one): _in_words(one) for one in error.errors()}) from None


def _place(problem: Any) -> str:
    """Name the setting that has a problem, which for an event is like `events.final.at`."""
    return ".".join(map(str, problem["loc"][: 3 if problem["loc"][0] == "events" else 1]))


def _document(text: str, file: str) -> tomlkit.TOMLDocument:
    try:
        return tomlkit.parse(text)
    except (TOMLKitError, ValueError, RecursionError) as error:
        raise CallerError(f"{file} is not valid TOML: {error}.") from None


def _in_words(problem: Any) -> str:
    settings = EventTerms.model_fields if problem["loc"][0] == "events" else Config.model_fields
    known = {
        "extra_forbidden": f"there is no such setting. They are: {', '.join(settings)}",
        "timezone_aware": "it needs a time and its zone, as in 2030-03-01T18:00:00+01:00",
    }
    if problem["loc"][0] == "events" and len(problem["loc"]) < 3:
        known |= dict.fromkeys(("dict_type", "model_type"), "each event needs a heading like [events.final]")
    message: str = known.get(problem["type"], problem["msg"])
    return message.removeprefix("Value error, ").replace("Input should", "it should")


def first_text() -> str:
    """Write a new contest.toml. A setting that has no default is an example, commented out."""
    parts = [_HEADING]
    for key, field in Config.model_fields.items():
        if key == "events":
            continue
        default = field.get_default(call_default_factory=True)
        line = f"# {_line(key, (field.examples or [])[0])}" if default is None else _line(key, default)
        parts.append("".join(f"# {words}\n" for words in textwrap.wrap(field.description or "", 98)) + line)
    return "\n".join([*parts, _EVENT_EXAMPLE])


def last_good_text(config: Config) -> str:
    values = config.model_dump(exclude_none=True)
    return _LAST_GOOD_HEADING + "".join(_line(key, value) for key, value in values.items())


def edited(text: str, file: str, changes: dict[str, Any]) -> str:
    """Change settings in the text of a file, and keep its comments. None takes a setting away.

    Under `events` are only the events that change, each with only its settings that change.
    """
    document = _document(text, file)
    for key, value in changes.items():
        if key == "events":
            _edit_events(document, value, file)
        elif value is None:
            document.pop(key, None)
        elif key in document:
            document[key] = _item(value)
        else:  # in its example's place, if that is still there
            top, bracket, tables = document.as_string().partition("\n[")
            before, example, after = top.partition(f"\n# {key} = ")
            line, rest = _line(key, value), after.partition("\n")[2]
            top = f"{before}\n{line}{rest}" if example else line + before
            document = tomlkit.parse(top + bracket + tables)
    return document.as_string()


def _edit_events(document: Any, changes: dict[str, dict[str, Any] | None], file: str) -> None:
    parse(document.as_string(), file)  # so that what is there has the right shape
    if not document.get("events"):
        document.pop("events", None)
        document["events"] = tomlkit.table(is_super_table=True)
    for key, terms in changes.items():
        if terms is None:
            document["events"].pop(key, None)
            continue
        if key not in document["events"]:
            document["events"][key] = {}
        for name, value in terms.items():
            if value is None:
                document["events"][key].pop(name, None)
            else:
                document["events"][key][name] = _item(value)


def _line(key: str, value: object) -> str:
    return f"{key} = {_item(value).as_string()}\n"


def _item(value: Any) -> tomlkit.items.Item:
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update(value)
        return table
    item: tomlkit.items.Item = tomlkit.item(value)
    return item
