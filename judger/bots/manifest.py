"""Reads and writes bot.toml, in which a bot says how it is built and run, and how its messages are framed."""

import json
import re
from codecs import BOM_UTF8
from contextlib import suppress
from typing import Any

from judger.bots.files import MANIFEST, Files
from judger.bots.recipes import Recipe
from judger.sandbox.machine import SHELL

FRAMINGS = LENGTHS, LINES = "lengths", "lines"
WRONG_FRAMING = '`framing` must be "lines" or "lengths"'

_WINDOWS_SLASH = re.compile(r"""('[^']*'|"[^"]*")|(?<=[\w.])\\(?=[\w.])""")  # quoted text is left as it is
_EXAMPLE = 'It should look like:\n  build = "cargo build --release"\n  run = "target/release/bot"'


def manifest_for(recipe: Recipe) -> bytes:
    build = recipe.build[0] if len(recipe.build) == 1 else recipe.build
    commands = {"build": build, "run": recipe.run} if build else {"run": recipe.run}
    lines = (f"{key} = {json.dumps(words, ensure_ascii=False)}\n" for key, words in commands.items())
    return "".join(lines).encode(errors="replace")


def chosen_program(files: Files) -> str:
    """Return the `program` that a bot's manifest names, or "". A faulty manifest is left to the build."""
    with suppress(ValueError):
        if b"program" in files.get(MANIFEST, b""):
            return parse_manifest(files[MANIFEST]).program
    return ""


def declared_framing(files: Files) -> str:
    """Return the `framing` that a bot's manifest names, or "". A faulty manifest is left to the build."""
    with suppress(ValueError):
        if b"framing" in files.get(MANIFEST, b""):
            return str(_read_table(files[MANIFEST]).get("framing", ""))
    return ""


def without_bare_manifest(files: Files) -> Files:
    """Leave out a manifest that holds only `framing`, and so does not say what the program is."""
    if declared_framing(files) and len(_read_table(files[MANIFEST])) == 1:
        return {name: content for name, content in files.items() if name != MANIFEST}
    return files


def with_framing(files: Files, framing: str) -> Files:
    """Put a `declared_framing` back into files whose manifest was left out or written anew."""
    if not framing or declared_framing(files):
        return files
    rest = files.get(MANIFEST, b"").removeprefix(BOM_UTF8)
    return {**files, MANIFEST: f'framing = "{framing}"\n'.encode() + rest}


def _read_table(content: bytes) -> dict[str, Any]:
    import tomllib

    try:
        table = tomllib.loads(content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise ValueError(f"{MANIFEST} is not UTF-8. Save it as UTF-8.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise ValueError(f"{MANIFEST} is not valid TOML: {error}. {_EXAMPLE}") from None
    except ValueError:  # Python converts no more than 4300 digits
        raise ValueError(f"{MANIFEST} holds a number that is too long. {_EXAMPLE}") from None
    if unknown := table.keys() - {"build", "run", "program", "framing"}:
        raise ValueError(f"{MANIFEST} has the unknown key `{min(unknown)[:60]}`. {_EXAMPLE}")
    if table.get("framing", LENGTHS) not in FRAMINGS:
        raise ValueError(f"in {MANIFEST}, {WRONG_FRAMING}.")
    return table


def parse_manifest(content: bytes) -> Recipe:
    """Return its commands, or a recipe that has only the `program` that it names."""
    table = _read_table(content)
    table.pop("framing", None)
    if "program" in table:
        if len(table) > 1 or not (isinstance(program := table["program"], str) and program):
            raise ValueError(
                f'`program` in {MANIFEST} is a name that stands alone, as in: program = "bot.py"'
            )
        return Recipe(None, program=program.replace("\\", "/").removeprefix("./") or ".")
    build = table.get("build")
    if build and isinstance(build, str) and "\0" not in build:
        steps = [[SHELL, "-ec", build.replace("\r\n", "\n")]]
    elif build and isinstance(build, list) and all(isinstance(step, list) for step in build):
        steps = [_words("build", step) for step in build]
    else:
        steps = [] if build in (None, "", []) else [_words("build", build)]
    return Recipe(_words("run", table.get("run")), steps)


def _words(key: str, command: object) -> list[str]:
    import shlex

    if isinstance(command, str):
        try:
            command = shlex.split(_WINDOWS_SLASH.sub(lambda found: found[1] or "/", command))
        except ValueError as error:
            raise ValueError(f"`{key}` in {MANIFEST} cannot be split into words: {error}.") from None
        if operators := {"&&", "||", "|", ";", "<", ">"}.intersection(command):
            raise ValueError(
                f"`{key}` in {MANIFEST} is one command, with no shell, so `{min(operators)}` cannot work."
            )
    is_words = isinstance(command, list) and all(
        isinstance(word, str) and "\0" not in word for word in command
    )
    if not (is_words and isinstance(command, list) and command and command[0]):
        raise ValueError(f"{MANIFEST} needs `{key}` as a command or a list of words. {_EXAMPLE}")
    return command
