"""How a bot is built and run: from its bot.toml, or from the kind of files that it has."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from judger.bots.files import MAKEFILES, Files, is_program
from judger.bots.gather import CPP_SUFFIXES
from judger.errors import CallerError

MANIFEST = "bot.toml"
PYTHON = "python"  # as the first word of a command, the bots' interpreter
CPP_COMPILER = ["g++", "-std=c++17", "-O2", "-pthread"]
_MANIFEST_EXAMPLE = 'It should look like:\n  build = "cargo build --release"\n  run = "target/release/bot"'


class Recipe(NamedTuple):
    run: list[str] | None  # None: whichever program the build makes
    build: list[list[str]] = []  # noqa: RUF012

    @property
    def uses_make(self) -> bool:
        return any(re.search(r"\bc?make\b", word) for step in self.build for word in step)


# The folder is renamed after the build, so a program must find its own libraries by a relative path.
_CMAKE_SETTINGS = ("-DCMAKE_BUILD_TYPE=Release", "-DCMAKE_BUILD_RPATH_USE_ORIGIN=ON")
_MAKE = Recipe(None, [["make"]])
_CMAKE = Recipe(None, [["cmake", "-S.", "-B.build", *_CMAKE_SETTINGS], ["cmake", "--build", ".build"]])

# The first of these that a folder has decides.
_MARKERS: dict[str, Callable[[Files], Recipe]] = {
    MANIFEST: lambda files: _parse_manifest(files[MANIFEST]),
    "main.py": lambda _: Recipe([PYTHON, "main.py"]),
    **dict.fromkeys(MAKEFILES, lambda _: _MAKE),
    "CMakeLists.txt": lambda _: _CMAKE,
    "main.cpp": lambda files: Recipe(["./main"], [_compile_cpp(files)]),
}


def find_recipe(files: Files) -> Recipe:
    return next(recipe(files) for marker, recipe in _MARKERS.items() if marker in files)


def check_is_bot(path: Path, files: Files) -> Files:
    """Returns the files, with a manifest added if they are a lone source file or program."""
    if files.keys() & _MARKERS.keys():
        return files
    if len(files) == 1 and not (only := next(iter(files))).endswith("/"):
        return {**files, MANIFEST: manifest_for(path, only, files)}
    raise CallerError(
        f"{path} holds no bot.toml, main.py, makefile or CMakeLists.txt. Add one, or name the bot's own file."
    )


def manifest_for(path: Path, entry: str, files: Files) -> bytes:
    """The bot.toml that makes a folder of `files` mean the same as the single file `entry`."""
    suffix = Path(entry).suffix.lower()
    commands = {"run": [f"./{entry}"]}
    if suffix == ".py":
        commands = {"run": [PYTHON, f"./{entry}" if entry.startswith("-") else entry]}
    elif suffix in CPP_SUFFIXES:
        commands = {"build": _compile_cpp(files), "run": ["./main"]}
    elif not is_program(files[entry]):
        raise CallerError(
            f"{path} is not a Python file, a C++ file, a program or a zip. "
            f"For another language, name a folder with a {MANIFEST}."
        )
    lines = (f"{key} = {json.dumps(words, ensure_ascii=False)}\n" for key, words in commands.items())
    return "".join(lines).encode(errors="replace")


def _compile_cpp(files: Files) -> list[str]:
    included = {
        Path(name.decode(errors="replace")).name
        for content in files.values()
        for name in re.findall(rb'#\s*include\s*"([^"\n]+)"', content)
    }
    sources = [name for name in sorted(files) if name.lower().endswith(CPP_SUFFIXES)]
    units = [f"./{name}" for name in sources if Path(name).name not in included]
    return [*CPP_COMPILER, *units, "-o", "main"]


def _parse_manifest(content: bytes) -> Recipe:
    import tomllib

    try:
        table = tomllib.loads(content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise ValueError(f"{MANIFEST} is not UTF-8. Save it as UTF-8.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise ValueError(f"{MANIFEST} is not valid TOML: {error}. {_MANIFEST_EXAMPLE}") from None
    if unknown := table.keys() - {"build", "run"}:
        raise ValueError(f"{MANIFEST} has the unknown key `{min(unknown)}`. {_MANIFEST_EXAMPLE}")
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
        raise ValueError(f"{MANIFEST} needs `{key}` as a command or a list of words. {_MANIFEST_EXAMPLE}")
    return command
