"""Bots that a shell script starts, and bots that start programs."""

from pathlib import Path

import pytest

import sample_bots
from tests.sandboxes import each_backend, play_cleanly, require_backend
from tests.support import judger

PLAYER = Path(sample_bots.__file__).with_name("diamond").joinpath("starter/main.py").read_text()


def play(backend, script, manifest='run = "./run.sh"'):
    require_backend(backend)
    Path("bot").mkdir()
    Path("bot/bot.toml").write_text(manifest)
    Path("bot/build.sh").write_text("echo ai.py > built\n")
    Path("bot/run.sh").write_text(script)
    Path("bot/ai.py").write_text(PLAYER)
    return play_cleanly(backend, "--game", "diamond", "bot", "sample:random")["players"][0]


@each_backend
def test_a_script_needs_no_first_line(backend):
    assert play(backend, "exec python3 ai.py\n")["verdict"] == "OK"


@pytest.mark.parametrize("build", ['"./build.sh"', '["./build.sh"]', '["build.sh"]'])
def test_nor_does_a_build_script(build):
    manifest = f'build = {build}\nrun = "run.sh"'
    assert play("none", 'read -r ai < built; exec python3 "$ai"\n', manifest)["verdict"] == "OK"


def test_a_first_line_is_obeyed_however_the_path_is_spelled():
    assert play("none", f"#!/usr/bin/env python3\n{PLAYER}", 'run = "././run.sh"')["verdict"] == "OK"


def test_a_script_is_debugged_beside_what_was_built():
    play("none", 'read -r ai < built; exec python3 "$ai"\n', 'build = "sh build.sh"\nrun = "./run.sh"')
    assert "No difference" in judger("debug", "bot", "--seat", 0, "--round", 0).stdout


def test_a_script_that_cannot_fork_is_told_to_use_exec():
    assert "only with `exec`" in play("landlock", "#!/bin/sh\npython3 ai.py\n")["detail"]


@pytest.mark.parametrize("run", ["exec ./made", "exec python3 start.py"])
def test_a_file_that_cannot_be_run_is_explained(run):
    start = "echo \"import os; os.execv('./made', ['made'])\" > start.py"
    player = play("bubblewrap", f"#!/bin/sh\n: > made\n{start}\n{run}\n")
    assert player["verdict"] == "RE" and "`chmod` may do nothing" in player["detail"]
