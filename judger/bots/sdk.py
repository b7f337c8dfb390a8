"""Lends the SDK to bots: a copy with bytecode, since they can write none and must not see our own tree."""

import os
import re
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from judger.bots.cache import cached, digest
from judger.bots.files import Files, is_clutter, is_python, with_unix_lines, write_files
from judger.bots.sources import Imports, code_of, imports
from judger.errors import CallerError, JudgerFault, parameter
from judger.sandbox.base import Job, Sandbox
from judger.sandbox.batch import run_to_end
from judger.sandbox.runtime import Runtime

PACKAGES = ("judger_sdk", "judger_logic")
PRELUDE = Path(__file__).with_name("prelude")
# Taking only the rules or the simulator from the SDK leaves a bot's own framing alone.
_CLIENT_MODULES = r"judger_sdk\.(connection\b|client\b|\w+\.\*)"
_CLIENT_NAMES = r"\b(AiClient|ai_client|read_opt|send_opt)\b"


def python_sdk_paths() -> dict[str, str]:
    """List the SDK's files, and the published rules of its games, by their names beside a bot."""
    sdk = _tree(_package_folder("judger_sdk"), skip="cpp")
    served = {name.partition("/")[0].removesuffix(".py") for name in sdk}
    paths = {f"judger_sdk/{name}": path for name, path in sdk.items()}
    for name, path in _tree(_package_folder("judger_logic")).items():
        game, slash, _ = name.partition("/")
        if (game in served or not slash) and not name.endswith((".js", ".css", ".md")):
            paths[f"judger_logic/{name}"] = path
    return paths


def cpp_sdk_paths() -> dict[str, str]:
    in_wheel = _package_folder("judger_sdk") / "cpp"
    return _tree(in_wheel if in_wheel.is_dir() else in_wheel.parent.with_name("cpp"))


def read_paths(paths: dict[str, str]) -> Files:
    return {name: Path(path).read_bytes() for name, path in paths.items()}


def talks_through_sdk(files: Files, command: Sequence[str]) -> bool:
    """Say whether the bot imports the SDK's client, from a file that it really loads.

    This cannot wait for the import itself: stdout is claimed before the first line, which may be a print.
    """
    python = {name for name, content in files.items() if is_python(name, content)}
    entries = {word.removeprefix("./") for word in command} & python
    loaded = {name for entry in entries for name in Imports(files).reached(entry)} or python
    for source in (code_of(name, files[name]) for name in loaded if not name.startswith(PACKAGES)):
        from_sdk = " ".join(name for name in imports(source) if name.startswith("judger_sdk"))
        if from_sdk and (re.search(_CLIENT_MODULES, from_sdk) or re.search(_CLIENT_NAMES, source)):
            return True
    return False


def lend_sdk(sandbox: Sandbox, python: str | None) -> Path:
    """Return a folder for PYTHONPATH, with the C++ headers in `include` and the builds' wrappers in `bin`."""
    runtime = sandbox.runtime(python)
    key, paths = _lent_sdk(sandbox, python)

    def fill(folder: Path) -> None:
        write_files({name: with_unix_lines(name, data) for name, data in read_paths(paths).items()}, folder)
        failure = compile_bytecode(sandbox, runtime, folder)
        if python and (failure or not (folder / "__pycache__").exists()):
            advice = f"Give {parameter('python')} one that does."
            raise CallerError(f"{python} is not a Python that runs in the sandbox. {advice}\n{failure or ''}")
        if failure:
            raise JudgerFault(f"{runtime.python} does not run in the sandbox: {failure}")

    return cached("sdk", key, fill)


@cache
def _lent_sdk(sandbox: Sandbox, python: str | None) -> tuple[str, dict[str, str]]:
    runtime = sandbox.runtime(python)
    paths = python_sdk_paths() | _tree(PRELUDE)
    paths |= {f"include/{name}": path for name, path in cpp_sdk_paths().items()}
    stamps = [
        f"{name} {(s := os.stat(path)).st_size} {s.st_mtime_ns}" for name, path in sorted(paths.items())
    ]
    return digest(runtime.identify(runtime.python), *stamps), paths


def compile_bytecode(sandbox: Sandbox, runtime: Runtime, folder: Path) -> str | None:
    """Compile a folder's Python files, passing over those with errors. Return how Python failed, if so."""
    script = "import compileall as c, py_compile as p;"
    script += "c.compile_dir('.', quiet=2, invalidation_mode=p.PycInvalidationMode.UNCHECKED_HASH)"
    command = [runtime.python, "-I", "-S", "-c", script]
    job = Job(command, str(folder), runtime.env, runtime.shown, 2048, 1024, True)
    problem, output = run_to_end(sandbox, job, 120)
    return problem and f"it {problem}.\n{output}"


def _package_folder(package: str) -> Path:
    spec = find_spec(package)
    assert spec and spec.origin
    return Path(spec.origin).parent


def _tree(root: Path, skip: str = "") -> dict[str, str]:
    paths = {}
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = [name for name in subfolders if name != skip and not is_clutter(name)]
        for path in (os.path.join(folder, name) for name in names if not is_clutter(name)):
            paths[path[len(str(root)) + 1 :].replace(os.sep, "/")] = path
    return paths
