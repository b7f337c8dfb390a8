"""From a snapshot to a program that is ready to run. Builds run in the sandbox, on a copy, and are cached."""

import json
import os
import re
import stat
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from judger import __version__
from judger.bots.cache import cached, digest
from judger.bots.files import is_program, write_files
from judger.bots.gather import Gatherer
from judger.bots.recipe import PYTHON, Recipe, find_recipe
from judger.bots.sdk import compile_bytecode, lend_sdk, prelude_steps
from judger.bots.snapshot import Snapshot
from judger.bots.stale import USUAL_OUTPUTS, is_compiled, without_stale_outputs
from judger.errors import BuildFailed
from judger.sandbox.base import Job, Sandbox
from judger.sandbox.batch import run_to_end

BUILD_SECONDS = 300
BUILD_MEMORY_MB = 4096
BUILD_DISK_MB = 1024

_TOOLS = ("g++", "gcc", "c++", "cc", "clang++", "make", "cmake", "rustc", "go", "javac")
_LONG_AGO = 1_000_000_000  # the date of what a bot came with: older than its sources, and than what is built
_ENV = {
    "USER": "bot",
    "OPENSSL_CONF": "/dev/null",  # node stops if it may not read the machine's
    "LANG": "C.UTF-8",
    "PYTHONUTF8": "1",
    "PYTHONDONTWRITEBYTECODE": "1",
    "PYTHONFAULTHANDLER": "1",
    # These libraries would start a thread for each core, and every thread's time is charged.
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
}


class Program(NamedTuple):
    command: list[str]
    folder: str
    env: dict[str, str]
    readable: tuple[str, ...]


@lru_cache(maxsize=256)
def prepare(bot: Snapshot, sandbox: Sandbox, python: str | None) -> Program:
    """Raises `BuildFailed` if the bot is at fault."""
    runtime = sandbox.runtime(python)
    sdk = lend_sdk(sandbox, python)
    env = {**_ENV, **runtime.env, "PYTHONPATH": ":".join([str(sdk), *runtime.libraries])}
    tools = Program([], "", env, (*runtime.shown, str(sdk)))
    key = digest(bot.hash, __version__, sdk.name, runtime.identify(*_TOOLS))
    entry = cached("builds", key, lambda draft: _Build(bot, sandbox, python, tools, draft).run())
    built = json.loads((entry / "program.json").read_text())
    return tools._replace(
        command=_with_python(built["command"], runtime.python),
        folder=str(entry / "bot"),
        env={**env, "JUDGER_PRELUDE": built["prelude"]},
    )


def _with_python(command: list[str], python: str) -> list[str]:
    return [python, *command[1:]] if command[0] in (PYTHON, "python3") else command


class _Build:
    def __init__(
        self, bot: Snapshot, sandbox: Sandbox, python: str | None, tools: Program, entry: Path
    ) -> None:
        self._bot = bot
        self._sandbox = sandbox
        self._runtime = sandbox.runtime(python)
        self._tools = tools
        self._include = str(lend_sdk(sandbox, python) / "include")
        self._entry = entry
        self._folder = entry / "bot"

    def run(self) -> None:
        files = Gatherer(Path(self._bot.folder), frozenset()).whole_folder()
        try:
            recipe = find_recipe(files)
        except ValueError as error:
            raise self._failure(str(error)) from None
        if recipe.uses_make:
            files = without_stale_outputs(files)
        write_files(files, self._folder)
        for name, content in files.items():
            if is_compiled(name, content) or is_program(content):
                os.utime(self._folder / name, (_LONG_AGO, _LONG_AGO))
        self._folder.chmod(0o755)
        command = self._build(recipe)
        if sum(name.endswith(".py") for name in files) > 1:
            compile_bytecode(self._sandbox, self._runtime, self._folder)
        # Beside the folder that the build could write to, not in it.
        (self._entry / "program.json").write_text(
            json.dumps({"command": command, "prelude": prelude_steps(files)})
        )

    def _build(self, recipe: Recipe) -> list[str]:
        output = "".join(self._step(step) for step in recipe.build)
        programs = set(self._programs())
        made = {name for name in programs if (self._folder / name).stat().st_mtime != _LONG_AGO}
        for name in made:
            # Where `chmod` cannot be confined, the build's own did nothing.
            (self._folder / name).chmod(0o755)
        command = recipe.run or [f"./{self._pick_output(made, output)}"]
        if command[0] not in (PYTHON, "python3"):
            if "/" not in command[0] and command[0] in programs:
                command = [f"./{command[0]}", *command[1:]]
            complaint = f"{command[0]} is not a program that the sandbox has"
            test = 'found=$(command -v "$0") && test -f "$found" -a -x "$found" || { echo "$1"; exit 127; }'
            self._step(["/bin/sh", "-c", test, command[0], complaint], "its run command")
        return command

    def _step(self, command: list[str], title: str = "its build") -> str:
        env = {**self._tools.env, "CPLUS_INCLUDE_PATH": self._include}
        command = _with_python(command, self._runtime.python)
        job = Job(command, str(self._folder), env, self._tools.readable, BUILD_MEMORY_MB, BUILD_DISK_MB, True)
        problem, output = run_to_end(self._sandbox, job, BUILD_SECONDS)
        if problem:
            raise self._failure(f"{title} {problem}.", output.replace(f"{self._folder}/", ""))
        return output

    def _pick_output(self, made: set[str], output: str) -> str:
        made = {name for name in made if "CMakeFiles/" not in name and not re.search(r"\.(o|so)\b", name)}
        usual = [name for name in USUAL_OUTPUTS if name in made]
        named_main = sorted(name for name in made if Path(name).stem == "main")
        if choices := usual or named_main or (list(made) if len(made) == 1 else []):
            return choices[0]
        found = f"several programs ({', '.join(sorted(made)[:5])})" if made else "no program"
        raise self._failure(f"its build made {found}. Have it make one called `main`.", output)

    def _programs(self) -> Iterator[str]:
        """Never follows a link: the build could point it at anything."""
        for folder, _, names in os.walk(self._folder):
            for path in (Path(folder, name) for name in names):
                if stat.S_ISREG(path.lstat().st_mode) and os.access(path, os.R_OK):
                    with path.open("rb") as file:
                        if is_program(file.read(4)):
                            yield path.relative_to(self._folder).as_posix()

    def _failure(self, cause: str, output: str = "") -> BuildFailed:
        return BuildFailed(f"{self._bot.name} does not build: {cause}", output)
