"""The rules that keep the packages apart, and the guide that relies on them."""

import ast
import graphlib
import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from importlib.util import find_spec
from pathlib import Path

import pytest

from judger_logic.games import game_names
from tests.support import ROOT, judger, judger_json, require

EXAMPLES = ROOT / "docs" / "examples"
LAYERS = [
    "text", "errors", "option_kinds pipes", "sandbox", "bots", "games", "kits match", "replay",
    "workers stats", "runs", "network web", "conformance", "api learn", "cli server", "__main__",
]  # fmt: skip


def imported(folder):
    nodes = (
        node
        for path in (ROOT / folder).rglob("*.py")
        if "template" not in path.parts
        for node in ast.walk(ast.parse(path.read_bytes()))
    )
    names = set()
    for node in nodes:
        if isinstance(node, ast.Import):
            names.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            names.add(node.module)
    return {name.partition(".")[0] for name in names} - sys.stdlib_module_names


def test_imports_run_one_way():
    assert imported("logic") == {"judger_logic"}
    assert imported("sdk") == {"judger_logic", "judger_sdk"}
    assert "judger_sdk" not in imported("judger")


def modules_imported():
    """For each module of judger, those that it imports anywhere, also inside functions."""
    paths = {
        ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
        for path in (ROOT / "judger").rglob("*.py")
        if "template" not in path.parts and "prelude" not in path.parts
    }
    graph = {}
    for module, path in paths.items():
        found = graph[module] = set()
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                found.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                names = (f"{node.module}.{alias.name}" for alias in node.names)
                found.update(name if name in paths else node.module for name in names)
        found &= paths.keys() - {"judger", module}  # `judger` itself gives only its version
    return graph


def test_each_package_imports_only_those_below_it():
    height = {package: level for level, layer in enumerate(LAYERS) for package in layer.split()}
    upward = [
        f"{module} imports {other}"
        for module, others in modules_imported().items()
        for other in others
        if module != "judger"
        and (own := module.split(".")[1]) != (theirs := other.split(".")[1])
        and height[own] <= height[theirs]
        and (own, theirs) != ("cli", "server")  # `judger serve` starts it
    ]
    assert upward == []


SYSTEM_MODULES = (
    "ctypes fcntl filelock grp msvcrt psutil pty pwd resource select selectors signal termios tty"
)
SYSTEM_WORDS = re.compile(
    r"sys\.platform|os\.(name|uname|fork|kill|killpg|getuid|sched_\w+|pread|pwrite|set_blocking|O_N\w+)\b"
    r"|pass_fds|preexec_fn|start_new_session|creationflags|/proc\b|/bin/sh"
)
# The server is for Linux, `judger logic` runs under Saiblo's judgers, a batch loads its own library,
# and one part of the prelude belongs to Landlock.
MAY_KNOW = {
    "judger/sandbox/": None,
    "judger/pipes/": None,
    "judger/server/": None,
    "logic/judger_logic/stdio_wire.py": {"select"},
    "judger/learn/": {"ctypes"},
    "judger/bots/prelude/judger_shm.py": {"ctypes"},
}


def test_only_the_sandbox_and_the_pipes_know_the_operating_system():
    found = {}
    for path in (path for top in ("judger", "logic", "sdk") for path in (ROOT / top).rglob("*.py")):
        name, source = path.relative_to(ROOT).as_posix(), path.read_text()
        allowed = next((words for start, words in MAY_KNOW.items() if name.startswith(start)), set())
        modules = set(re.findall(r"(?m)^\s*(?:import|from) (\w+)", source)) & set(SYSTEM_MODULES.split())
        words = modules | {word[0] for word in SYSTEM_WORDS.finditer(source)}
        if allowed is not None and words - allowed:
            found[name] = words - allowed
    assert found == {}


LINUX_ONLY = re.compile(
    r"benchmarks/|judger/server/(?!client)|judger/sandbox/"
    r"(bubblewrap|cgroup|chmod|docker\w*|hidden|host|inside|landlock|limits|linux|measured|meter|none|procfs"
    r"|seccomp)\."
)


@pytest.mark.slow
@pytest.mark.parametrize("system", ["win32", "darwin"])
def test_no_call_is_made_that_pythons_stubs_say_another_system_lacks(system):
    require(find_spec("mypy"), "mypy is not installed")
    command = [sys.executable, "-m", "mypy", "--platform", system, "--cache-dir", os.devnull]
    *errors, total = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout.splitlines()
    assert "source files" in total
    assert [error for error in errors if not LINUX_ONLY.match(error)] == []


FOR_EACH_SYSTEM = {"ChildPipes", "Family"}


def test_a_type_name_means_one_thing_in_the_platform_and_the_referees_interface():
    paths = [*(ROOT / "judger").rglob("*.py"), *(ROOT / "logic" / "judger_logic").glob("*.py")]
    sources = (path.read_text() for path in paths if not {"migrations", "template"} & set(path.parts))
    names = Counter(
        name
        for text in sources
        for name in re.findall(r"(?m)^(?:class )?([A-Z][a-z]\w*)(?:[(:]| = (?!TypeVar))", text)
    )
    # Designers know a referee's `Event`, and organisers a season's. No file uses both.
    assert {name for name, count in names.items() if count > 1} == {*FOR_EACH_SYSTEM, "Event"}


def test_no_imports_form_a_cycle():
    assert "judger.cli" in graphlib.TopologicalSorter(modules_imported()).static_order()


@pytest.mark.parametrize("game", game_names())
def test_the_platform_names_no_game(game):
    files = [path for path in (ROOT / "judger").rglob("*.*") if "__pycache__" not in path.parts]
    assert [path for path in files if re.search(game, path.read_text(), re.IGNORECASE)] == []


def test_the_guides_outside_logic():
    result = judger_json(
        "match", "--logic", EXAMPLES / "nim_logic.py", *[EXAMPLES / "nim_bot.py"] * 2, "--seed", 1
    )
    assert result["winner"] == 0
    assert "Verified" in judger("replay", "--verify").stdout


def test_a_new_game_is_only_a_folder():
    shutil.copytree(ROOT / "logic" / "judger_logic", "extended/judger_logic")
    shutil.copytree(EXAMPLES / "nim", "extended/judger_logic/nim")
    env = {**os.environ, "PYTHONPATH": str(Path("extended").resolve())}
    bots = [EXAMPLES / "nim_bot.py"] * 2
    assert judger_json("match", "--game", "nim", *bots, "--seed", 1, env=env)["winner"] == 0
    assert "takes 1" in judger("replay", env=env).stdout
    assert "Verified" in judger("replay", "--verify", "--html", "nim.html", env=env).stdout
