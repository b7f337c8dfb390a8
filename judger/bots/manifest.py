"""Reads and writes bot.toml, in which a bot says how it is built and run."""

import json

from judger.bots.files import MANIFEST
from judger.bots.recipes import Recipe

_EXAMPLE = 'It should look like:\n  build = "cargo build --release"\n  run = "target/release/bot"'


def manifest_for(recipe: Recipe) -> bytes:
    """For a recipe with at most one step."""
    commands = {"build": recipe.build[0], "run": recipe.run} if recipe.build else {"run": recipe.run}
    lines = (f"{key} = {json.dumps(words, ensure_ascii=False)}\n" for key, words in commands.items())
    return "".join(lines).encode(errors="replace")


def parse_manifest(content: bytes) -> Recipe:
    import tomllib

    try:
        table = tomllib.loads(content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise ValueError(f"{MANIFEST} is not UTF-8. Save it as UTF-8.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise ValueError(f"{MANIFEST} is not valid TOML: {error}. {_EXAMPLE}") from None
    except ValueError:  # Python converts no more than 4300 digits
        raise ValueError(f"{MANIFEST} holds a number that is too long. {_EXAMPLE}") from None
    if unknown := table.keys() - {"build", "run"}:
        raise ValueError(f"{MANIFEST} has the unknown key `{min(unknown)[:60]}`. {_EXAMPLE}")
    build = table.get("build")
    if build and isinstance(build, str) and "\0" not in build:
        steps = [["/bin/sh", "-ec", build.replace("\r\n", "\n")]]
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
