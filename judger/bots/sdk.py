"""Lends the SDK to bots: a copy with bytecode, since they can write none and must not see our own tree."""

import os
import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from judger.bots.cache import cached, digest
from judger.bots.files import Files, is_clutter, is_python, write_files
from judger.bots.gather import imports
from judger.errors import JudgerFault
from judger.sandbox.base import Job, Sandbox
from judger.sandbox.batch import Outcome, run_to_end
from judger.sandbox.runtime import Runtime

PACKAGES = ("judger_sdk", "judger_logic")
PRELUDE = Path(__file__).with_name("prelude")
# Taking only the rules or the simulator from the SDK leaves a bot's own framing alone.
_TALKS_THROUGH_SDK = re.compile(
    r"judger_sdk(\.\w+\.(AiClient|ai_client|read_opt|send_opt|\*).*|\.connection.*)"
)
_SDK_MODULE = re.compile(r"\bimport\s+judger_sdk\b|\bfrom\s+judger_sdk\s+import\b")


def python_sdk_paths() -> dict[str, str]:
    """The SDK's files, by their names beside a bot."""
    paths = {}
    for package in PACKAGES:
        found = _tree(_package_folder(package), skip="cpp")
        paths.update({f"{package}/{name}": path for name, path in found.items() if not name.endswith(".js")})
    return paths


def cpp_sdk_paths() -> dict[str, str]:
    in_wheel = _package_folder("judger_sdk") / "cpp"
    return _tree(in_wheel if in_wheel.is_dir() else in_wheel.parent.with_name("cpp"))


def read_paths(paths: dict[str, str]) -> Files:
    return {name: Path(path).read_bytes() for name, path in paths.items()}


def talks_through_sdk(files: Files) -> bool:
    return any(
        _SDK_MODULE.search(source) or any(map(_TALKS_THROUGH_SDK.fullmatch, imports(source)))
        for name, content in files.items()
        if is_python(name, content) and not name.startswith(PACKAGES) and b"judger_sdk" in content
        for source in [content.decode(errors="replace")]
    )


def prelude_steps(files: Files) -> str:
    """What prelude/sitecustomize.py should do for this bot."""
    uses_random = any(b"random" in content for name, content in files.items() if is_python(name, content))
    return ("claim" if talks_through_sdk(files) else "lines") + " seed" * uses_random


@cache
def lend_sdk(sandbox: Sandbox, python: str | None) -> Path:
    """A folder for PYTHONPATH, with the C++ headers in `include`."""
    runtime = sandbox.runtime(python)
    paths = python_sdk_paths() | _tree(PRELUDE)
    paths |= {f"include/{name}": path for name, path in cpp_sdk_paths().items()}
    stamps = [
        f"{name} {(s := os.stat(path)).st_size} {s.st_mtime_ns}" for name, path in sorted(paths.items())
    ]

    def fill(draft: Path) -> None:
        write_files(read_paths(paths), draft)
        problem, output = compile_bytecode(sandbox, runtime, draft)
        if problem:
            raise JudgerFault(f"{runtime.python} does not run in the sandbox: it {problem}.\n{output}")

    return cached("sdk", digest(runtime.identify(runtime.python), *stamps), fill)


def compile_bytecode(sandbox: Sandbox, runtime: Runtime, folder: Path) -> Outcome:
    """Files that do not compile are passed over: the bot will fail on them, if it loads them."""
    script = "import compileall as c, py_compile as p;"
    script += "c.compile_dir('.', quiet=2, invalidation_mode=p.PycInvalidationMode.UNCHECKED_HASH)"
    command = [runtime.python, "-I", "-S", "-c", script]
    return run_to_end(sandbox, Job(command, str(folder), runtime.env, runtime.shown, 2048, 1024, True), 120)


def _package_folder(package: str) -> Path:
    spec = find_spec(package)
    assert spec and spec.origin
    return Path(spec.origin).parent


def _tree(root: Path, skip: str = "") -> dict[str, str]:
    paths = {}
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = [name for name in subfolders if name != skip and not is_clutter(name)]
        for path in (os.path.join(folder, name) for name in names if not is_clutter(name)):
            paths[path.removeprefix(f"{root}/")] = path
    return paths
