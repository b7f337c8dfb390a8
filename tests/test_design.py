"""The rules that keep the packages apart, and the guide that relies on them."""

import ast
import os
import re
import shutil
import sys
from pathlib import Path

import pytest

from judger_logic.games import game_names
from tests.support import ROOT, judger, judger_json

EXAMPLES = ROOT / "docs" / "examples"


def imported(folder):
    nodes = (
        node for path in (ROOT / folder).rglob("*.py") for node in ast.walk(ast.parse(path.read_bytes()))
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
