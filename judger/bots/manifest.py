"""Reads and writes bot.toml, in which a bot says how it is built and run."""

import json
from contextlib import suppress

from judger.bots.files import MANIFEST, Files
from judger.bots.recipes import Recipe
from judger.sandbox.machine import SHELL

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


def parse_manifest(content: bytes) -> Recipe:
    """Return its commands, or a recipe that has only the `program` that it names."""
    import tomllib

    try:
        table = tomllib.loads(content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise ValueError(f"{MANIFEST} is not UTF-8. Save it as UTF-8.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise ValueError(f"{MANIFEST} is not valid TOML: {error}. {_EXAMPLE}") from None
    except ValueError:  # Python converts no more than 4300 digits
        raise ValueError(f"{MANIFEST} holds a number that is too long. {_EXAMPLE}") from None
    if unknown := table.keys() - {"build", "run", "program"}:
        raise ValueError(f"{MANIFEST} has the unknown key `{min(unknown)[:60]}`. {_EXAMPLE}")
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
            command = shlex.split(command)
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
