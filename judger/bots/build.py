"""Turns a snapshot into a program that can run. Builds run in the sandbox, on a copy, and are cached."""

import json
import os
import re
import stat
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from judger import __version__
from judger.bots.advice import advice
from judger.bots.cache import cached, digest
from judger.bots.files import Files, is_program, write_files
from judger.bots.finder import find_recipe
from judger.bots.languages import LANGUAGES, RuntimeLimits
from judger.bots.params import params_json
from judger.bots.recipes import PYTHON, Recipe
from judger.bots.sdk import compile_bytecode, lend_sdk, talks_through_sdk
from judger.bots.seal import walk
from judger.bots.snapshot import Snapshot, read_copy, read_snapshot
from judger.bots.stale import USUAL_OUTPUTS, is_compiled, without_stale_outputs
from judger.bots.toolchains import bots_runtime
from judger.errors import BuildFailed
from judger.sandbox.base import MB, TMPDIR, Job, Sandbox
from judger.sandbox.batch import run_to_end
from judger.sandbox.limits import stack_bytes

BUILD_SECONDS = 300
BUILD_MEMORY_MB = 4096
BUILD_DISK_MB = 1024

_LONG_AGO = 1_000_000_000  # the date of what a bot came with: older than its sources, and than what is built
_ENV = {"USER": "bot", "LANG": "C.UTF-8"}


class Program(NamedTuple):
    """A bot that is built, with all that it needs to start."""

    command: list[str]
    folder: str
    env: dict[str, str]
    readable: tuple[str, ...]

    def job(self, memory_mb: int) -> Job:
        """Return the job that runs it, with each runtime told its limits."""
        limits = RuntimeLimits(memory_mb, stack_bytes(memory_mb) // MB, TMPDIR)
        return Job(
            limits.with_runtime_flags(self.command),
            self.folder,
            limits.env() | self.env,
            self.readable,
            memory_mb,
        )


def prepare(bot: Snapshot, sandbox: Sandbox, python: str | None, lent: Path | None = None) -> Program:
    """Build the bot, unless a whole build of it is cached. Raise `BuildFailed` if it does not build.

    `lent` is the folder of what the game lends to bots, named by its content.
    """
    runtime = bots_runtime(sandbox, python)
    libraries = [str(path) for path in (lend_sdk(sandbox, python), lent) if path]
    env = {**_ENV, **runtime.env, "PYTHONPATH": ":".join([*libraries, *runtime.libraries])}
    tools = Program([], "", env, (*runtime.shown, *libraries))
    # The bot's hash comes first, so that all its builds can be found and removed.
    key = f"{bot.hash}-{digest(__version__, *libraries, _compilers(sandbox, python))}"
    entry = cached("builds", key, lambda entry: _Build(bot, sandbox, python, tools, lent, entry).run())
    env["PATH"] = f"{libraries[0]}/wrappers:{env['PATH']}"
    built = json.loads((entry / "program.json").read_text())
    return tools._replace(
        command=_with_python(built["command"], runtime.python),
        folder=str(entry / "bot"),
        env={**env, "JUDGER_PRELUDE": built["prelude"], "JUDGER_PARAMS": params_json(bot.params)},
    )


@cache
def _compilers(sandbox: Sandbox, python: str | None) -> str:
    tools = {tool for language in LANGUAGES for tool in language.tools} | {"c++", "cc", "clang++"}
    return bots_runtime(sandbox, python).identify(*sorted(tools))


def _with_python(command: list[str], python: str) -> list[str]:
    return [python, *command[1:]] if command[0] in (PYTHON, "python3") else command


class _Build:
    def __init__(
        self,
        bot: Snapshot,
        sandbox: Sandbox,
        python: str | None,
        tools: Program,
        lent: Path | None,
        entry: Path,
    ) -> None:
        self._bot = bot
        self._sandbox = sandbox
        self._runtime = bots_runtime(sandbox, python)
        self._lent = lent
        sdk = lend_sdk(sandbox, python)
        includes = ":".join(str(path) for path in (sdk / "include", lent) if path)
        env = {**tools.env, "CPLUS_INCLUDE_PATH": includes, "C_INCLUDE_PATH": includes}
        env["PATH"] = f"{sdk}/bin:{env['PATH']}"
        self._entry = entry
        self._folder = entry / "bot"
        self._tools = tools._replace(folder=str(self._folder), env=env)

    def run(self) -> None:
        files = read_copy(self._bot)
        try:
            recipe = find_recipe(files)
        except ValueError as error:
            raise self._failure(str(error)) from None
        self._write(without_stale_outputs(files) if recipe.uses_make else files)
        command = self._build(recipe)
        if sum(name.endswith(".py") for name in files) > 1:
            compile_bytecode(self._sandbox, self._runtime, self._folder)
        # A file with holes fills no disk, but would take its whole size to check and to copy.
        if sum(status.st_size for _, status in walk(self._folder)) > 2 * BUILD_DISK_MB * MB:
            raise self._failure(f"its build wrote more than {BUILD_DISK_MB} MB.")
        lent = read_snapshot(str(self._lent)) if self._lent else {}
        prelude = "seed claim" if talks_through_sdk(lent | files, command) else "seed lines"
        # Beside the folder that the build could write to, not in it.
        (self._entry / "program.json").write_text(json.dumps({"command": command, "prelude": prelude}))

    def _write(self, files: Files) -> None:
        write_files(files, self._folder)
        for name, content in files.items():
            if is_compiled(name, content) or is_program(content):
                os.utime(self._folder / name, (_LONG_AGO, _LONG_AGO))
            elif name.endswith(".sh"):  # so that a shell runs it with no #! line
                (self._folder / name).chmod(0o755)
        self._folder.chmod(0o755)

    def _build(self, recipe: Recipe) -> list[str]:
        output = "".join(self._step(self._with_shell(step)) for step in recipe.build)
        programs = {name for name, start in self._file_starts() if is_program(start)}
        made = {name for name in programs if (self._folder / name).stat().st_mtime != _LONG_AGO}
        for name in made:
            # Where `chmod` cannot be confined, the build's own did nothing.
            (self._folder / name).chmod(0o755)
        command = self._with_shell(recipe.run or [f"./{self._pick_output(made, output)}"])
        if command[0] not in (PYTHON, "python3"):
            if "/" not in command[0] and command[0] in programs:
                command = [f"./{command[0]}", *command[1:]]
            complaint = f"{command[0]} is not a program that the sandbox has"
            test = 'found=$(command -v "$0") && test -f "$found" -a -x "$found" || { echo "$1"; exit 127; }'
            self._step(["/bin/sh", "-c", test, command[0], complaint], "its run command")
        return command

    def _with_shell(self, command: list[str]) -> list[str]:
        """Runs a script that has no #! line, as a shell does."""
        script = os.path.normpath(command[0])
        start = dict(self._file_starts()).get(script) if script.endswith(".sh") else None
        return command if start is None or is_program(start) else ["/bin/sh", f"./{script}", *command[1:]]

    def _step(self, command: list[str], title: str = "its build") -> str:
        job = self._tools._replace(command=_with_python(command, self._runtime.python)).job(BUILD_MEMORY_MB)
        job = job._replace(scratch_mb=BUILD_DISK_MB, writable=True)
        problem, output = run_to_end(self._sandbox, job, BUILD_SECONDS)
        if problem:
            output = re.sub(r"Picked up JAVA_TOOL_OPTIONS.*\n", "", output.replace(f"{self._folder}/", ""))
            missing = self._missing_tool(command[0])
            raise self._failure(missing or f"{title} {problem}.", output, lacks_tool=bool(missing))
        return output

    def _missing_tool(self, program: str) -> str | None:
        language = next((language for language in LANGUAGES if program in language.tools), None)
        if language and not self._runtime.find(program):
            return f"it needs {program}, which is not installed here. `judger doctor` lists the languages."
        return None

    def _pick_output(self, made: set[str], output: str) -> str:
        made = {name for name in made if not re.search(r"CMakeFiles/|^target/release/.*/|\.(o|so)\b", name)}
        usual = [name for name in USUAL_OUTPUTS if name in made]
        named_main = sorted(name for name in made if Path(name).stem == "main")
        if choices := usual or named_main or (list(made) if len(made) == 1 else []):
            return choices[0]
        found = f"several programs ({', '.join(sorted(made)[:5])})" if made else "no program"
        raise self._failure(f"its build made {found}. Have it make one called `main`.", output)

    def _file_starts(self) -> Iterator[tuple[str, bytes]]:
        """Each file's name and first bytes. Never follows a link: the build could point it at anything."""
        for name, status in walk(self._folder):
            if stat.S_ISREG(status.st_mode) and os.access(self._folder / name, os.R_OK):
                with open(self._folder / name, "rb") as file:
                    yield name, file.read(4)

    def _failure(self, cause: str, output: str = "", lacks_tool: bool = False) -> BuildFailed:
        # With the output, since it may quote the source and the summary is public.
        if hint := advice(self._bot, output):
            output = f"{output.rstrip()}\n{hint}"
        return BuildFailed(f"{self._bot.name} does not build: {cause}", output, lacks_tool)
