"""Turns a snapshot into a program that can run. Builds run in the sandbox, on a copy, and are cached."""

import json
import os
import re
import stat
import time
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from judger import __version__
from judger.bots.advice import build_advice
from judger.bots.cache import cached, digest
from judger.bots.files import Files, is_program, write_files
from judger.bots.finder import find_recipe
from judger.bots.foreign import FOREIGN_LANGUAGES
from judger.bots.languages import LANGUAGES, RuntimeLimits
from judger.bots.params import params_json
from judger.bots.projects import is_test_target
from judger.bots.recipes import PYTHON, Recipe, ask_which, no_such_program
from judger.bots.sdk import compile_bytecode, lend_sdk, talks_through_sdk
from judger.bots.seal import walk
from judger.bots.shell_free import plain_commands, with_wildcards_filled, without_make
from judger.bots.snapshot import Snapshot, read_copy, read_snapshot
from judger.bots.sources import is_aside
from judger.bots.stale import USUAL_OUTPUTS, is_compiled, without_leftovers
from judger.bots.toolchains import bots_runtime
from judger.errors import BuildFailed
from judger.sandbox.base import MB, TMPDIR, Job, Sandbox
from judger.sandbox.batch import Finished, run_to_end
from judger.sandbox.machine import IS_LINUX, IS_WINDOWS, SHELL, stack_bytes
from judger.sandbox.native import deepen_stack

BUILD_SECONDS = 300  # for one step; all steps together have twice that
BUILD_MEMORY_MB = 4096
BUILD_DISK_MB = 1024
LAUNCHER = "judger_game/launcher.py"  # if a game lends it, it runs the Python bots that use no SDK

_LONG_AGO = 1_000_000_000  # the date of what a bot came with: older than its sources, and than what is built
_TOOLS = {tool for language in LANGUAGES for tool in language.tools}
_TOOLS |= {tool for language in FOREIGN_LANGUAGES for tool in language.tools}
_TOOLS |= {"c++", "cc", "clang", "clang++", "ninja", "mvn", "gradle", "npm", "npx"}
_ONLY_A_STUB = re.compile(r"xcode-select: |xcrun: error|Unable to locate a Java Runtime")  # as macOS says
_NOT_FOUND = re.compile(r"([\w+]{1,40})(?:: (?:[Cc]ommand )?not found|: No such file| is not a program)")
_BY_PRODUCT = re.compile(r"CMakeFiles/|(^|/)release/(deps|build|examples)/|\.(o|so|dylib|dSYM|dll|class)\b")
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
    env = {**_ENV, **runtime.env, "PYTHONPATH": os.pathsep.join([*libraries, *runtime.libraries])}
    tools = Program([], "", env, (*runtime.shown, *libraries))
    # The bot's hash comes first, so that all its builds can be found and removed.
    key = f"{bot.hash}-{digest(__version__, *libraries, _compilers(sandbox, python))[:16]}"
    entry = cached("builds", key, lambda entry: _Build(bot, sandbox, python, tools, lent, entry).run())
    env["PATH"] = f"{libraries[0]}/wrappers{os.pathsep}{env['PATH']}"
    built = json.loads((entry / "program.json").read_bytes())
    command = built["command"]
    if lent and (lent / LAUNCHER).is_file() and "claim" not in built["prelude"] and command[0] == PYTHON:
        command = [PYTHON, str(lent / LAUNCHER), *command[1:]]
    return tools._replace(
        command=_with_python(command, runtime.python),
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
    """One build of one bot, into an entry of the cache."""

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
        self._files = read_copy(bot)
        self._sandbox = sandbox
        self._runtime = bots_runtime(sandbox, python)
        self._lent = lent
        sdk = lend_sdk(sandbox, python)
        includes = os.pathsep.join(str(path) for path in (sdk / "include", lent) if path)
        env = {**tools.env, "CPLUS_INCLUDE_PATH": includes, "C_INCLUDE_PATH": includes}
        if IS_LINUX:  # the wrappers there are for its compilers and sandboxes
            env["PATH"] = f"{sdk}/bin{os.pathsep}{env['PATH']}"
        self._entry = entry
        self._deadline = time.monotonic() + 2 * BUILD_SECONDS
        self._folder = entry / "bot"
        self._tools = tools._replace(folder=str(self._folder), env=env)

    def run(self) -> None:
        files = self._files
        try:
            recipe = find_recipe(files)
        except ValueError as error:
            raise self._failure(str(error)) from None
        if recipe.build == [["make"]] and not (IS_LINUX or self._runtime.find("make")):
            recipe = without_make(files) or recipe
        self._write({**without_leftovers(files, recipe), **recipe.added})
        command = self._build(recipe)
        if sum(name.endswith(".py") for name in files) > 1:
            compile_bytecode(self._sandbox, self._runtime, self._folder)
        # A file with holes fills no disk, but would take its whole size to check and to copy.
        if sum(status.st_size for _, status in walk(self._folder)) > 2 * BUILD_DISK_MB * MB:
            raise self._failure(f"its build wrote more than {BUILD_DISK_MB} MB.")
        lent = read_snapshot(str(self._lent)) if self._lent else {}
        prelude = "seed claim" if talks_through_sdk(lent | files, command) else "seed lines"
        # Beside the folder that the build could write to, not in it.
        (self._entry / "program.json").write_bytes(
            json.dumps({"command": command, "prelude": prelude}).encode()
        )

    def _write(self, files: Files) -> None:
        write_files(files, self._folder)
        for name, content in files.items():
            if is_compiled(name, content) or is_program(content):
                os.utime(self._folder / name, (_LONG_AGO, _LONG_AGO))
            elif name.endswith(".sh"):  # so that a shell runs it with no #! line
                (self._folder / name).chmod(0o755)
        self._folder.chmod(0o755)

    def _build(self, recipe: Recipe) -> list[str]:
        output = "".join(self._step(command) for step in recipe.build for command in self._commands(step))
        programs = {name for name, start in self._file_starts() if is_program(start)}
        made = {name for name in programs if (self._folder / name).stat().st_mtime != _LONG_AGO}
        for name in made:
            # Where `chmod` cannot be confined, the build's own did nothing.
            (self._folder / name).chmod(0o755)
            deepen_stack(self._folder / name)
        command = self._with_shell(recipe.run or [f"./{self._pick_output(recipe, made, output)}"])
        if command[0] not in (PYTHON, "python3"):
            if "/" not in command[0] and programs & {command[0], f"{command[0]}.exe"}:
                command = [f"./{command[0]}", *command[1:]]
            is_on_path = "/" not in command[0] and not self._runtime.image and self._runtime.find(command[0])
            if is_on_path or os.path.normpath(command[0]) in programs:
                return command
            complaint = f"{command[0]} is not a program that the sandbox has"
            if IS_WINDOWS:  # which may have no shell to ask
                if self._runtime.find(command[0], str(self._folder)):
                    return command
                lack = self._our_lack(command[0], "")
                raise self._failure(
                    lack or f"there is no program {command[0]} to run.", lacks_tool=bool(lack)
                )
            test = 'found=$(command -v "$0") && test -f "$found" -a -x "$found" || { echo "$1"; exit 127; }'
            self._step([SHELL, "-c", test, command[0], complaint], "its run command")
        return command

    def _commands(self, step: list[str]) -> Iterator[list[str]]:
        """Yield what a step comes to. On Windows, a script that only calls compilers needs no shell."""
        is_script = IS_WINDOWS and step[:2] == [SHELL, "-ec"] and len(step) == 3
        if is_script and (commands := plain_commands(step[2], {*_TOOLS, PYTHON, "python3"})):
            yield from (with_wildcards_filled(command, self._folder) for command in commands)
        else:
            yield self._with_shell(step)

    def _with_shell(self, command: list[str]) -> list[str]:
        """Give a script that has no #! line to sh, as a shell does."""
        script = os.path.normpath(command[0])
        start = dict(self._file_starts()).get(script) if script.endswith(".sh") else None
        return command if start is None or is_program(start) else [SHELL, f"./{script}", *command[1:]]

    def _step(self, command: list[str], title: str = "its build") -> str:
        problem, output = self._perform(command)
        if problem:
            output = re.sub(
                r"Picked up JAVA_TOOL_OPTIONS.*\n", "", output.replace(f"{self._folder}{os.sep}", "")
            )
            lack = self._our_lack(command[0], output)
            raise self._failure(lack or f"{title} {problem}.", output, lacks_tool=bool(lack))
        return output

    def _perform(self, command: list[str]) -> Finished:
        job = self._tools._replace(command=_with_python(command, self._runtime.python)).job(BUILD_MEMORY_MB)
        if (seconds := min(BUILD_SECONDS, self._deadline - time.monotonic())) <= 0:
            raise self._failure(f"its build took more than {2 * BUILD_SECONDS} s.")
        return run_to_end(self._sandbox, job._replace(scratch_mb=BUILD_DISK_MB, writable=True), seconds)

    def _our_lack(self, program: str, output: str) -> str | None:
        """Say which toolchain is missing or too old here, if that is why a step failed."""
        if program == SHELL and not self._runtime.find(SHELL):
            return "it needs a Unix shell, which is not installed here. Git for Windows brings one."
        named = _NOT_FOUND.findall(output)
        if "No CMAKE_CXX_COMPILER could be found" in output:
            named.append("g++")
        for tool in (program, *named):
            is_missing = tool in named if self._runtime.image else not self._runtime.find(tool)
            if tool in _TOOLS and (is_missing or (not IS_LINUX and _ONLY_A_STUB.search(output))):
                return f"it needs {tool}, which is not installed here. `judger doctor` lists the languages."
        for language in LANGUAGES:
            check = language.version_check(self._files) if program in language.tools else []
            if re.search(language.too_old, output) or (check and self._perform(check).problem):
                return f"it needs a newer {language.tools[0]} than the one that is installed here."
        return None

    def _pick_output(self, recipe: Recipe, made: set[str], output: str) -> str:
        """Return the one program of those that the build made which is the bot."""
        programs = sorted(name for name in made if not _BY_PRODUCT.search(name))
        shown = {name: name.removeprefix(".build/") for name in programs}
        stems = {name: Path(name).name.removesuffix(".exe") for name in programs}
        if recipe.program:
            if not (chosen := [name for name in programs if recipe.program in (shown[name], stems[name])]):
                raise self._failure(f"it {no_such_program(recipe.program, shown.values())}", output)
            return min(chosen, key=len)
        usual = [name for name in USUAL_OUTPUTS if name in made]
        programs = [
            name
            for name in programs
            if not (stems[name] in recipe.others or is_test_target(stems[name]) or is_aside(name))
        ] or programs
        if named_main := usual or [name for name in programs if Path(name).stem == "main"]:
            return named_main[0]
        if len(programs) > 1:
            raise self._failure(f"its build made {ask_which([shown[name] for name in programs])}")
        if not programs:
            raise self._failure("its build made no program. Have it make one called `main`.", output)
        return programs[0]

    def _file_starts(self) -> Iterator[tuple[str, bytes]]:
        """Yield each file's name and first bytes. Follow no link, since the build could point it anywhere."""
        for name, status in walk(self._folder):
            if stat.S_ISREG(status.st_mode) and os.access(self._folder / name, os.R_OK):
                with open(self._folder / name, "rb") as file:
                    yield name, file.read(4)

    def _failure(self, cause: str, output: str = "", lacks_tool: bool = False) -> BuildFailed:
        # With the output, since it may quote the source and the summary is public.
        if hint := build_advice(self._bot, output):
            output = f"{output.rstrip()}\n{hint}"
        return BuildFailed(f"{self._bot.name} does not build: {cause}", output, lacks_tool)
