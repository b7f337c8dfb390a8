"""Does without the shell and `make`, which a laptop may lack, where a build needs neither."""

import re
import shlex
from collections.abc import Collection
from glob import glob
from pathlib import Path

from judger.bots import recipes
from judger.bots.files import MAKEFILES, Files, source_text
from judger.bots.recipes import Recipe

_NEEDS_A_SHELL = re.compile(r"[$|&;<>()`~{}#\\]")


def plain_commands(script: str, tools: Collection[str]) -> list[list[str]]:
    """Split a script that only calls `tools`, one after the other. For any other, return no commands."""
    lines = [line for line in re.split(r"&&|\n", script) if line.strip()]
    try:
        commands = [shlex.split(line) for line in lines]
    except ValueError:
        return []
    is_plain = not any(map(_NEEDS_A_SHELL.search, lines)) and all(words[0] in tools for words in commands)
    return commands if is_plain else []


def with_wildcards_filled(command: list[str], folder: Path) -> list[str]:
    """Put the matching files in the place of each pattern, as a shell does."""
    return [name for word in command for name in sorted(glob(word, root_dir=folder)) or [word]]


def without_make(files: Files) -> Recipe | None:
    """Return how to compile main.cpp directly, unless its makefile defines macros or links libraries."""
    rules = "\n".join(source_text(files[name]) for name in MAKEFILES if name in files)
    if "main.cpp" not in files or re.search(r"[\s=]-(D|l(?!m\b|pthread\b))", rules):
        return None
    recipe = recipes.cpp(files, "main.cpp")
    *earlier, link = recipe.build
    return recipe._replace(build=[*earlier, [*link, *re.findall(r"-std=\w+\+\+\w+", rules)[:1]]])
