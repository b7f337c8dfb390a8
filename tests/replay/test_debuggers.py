"""`judger debug` stops a compiled bot in a real debugger."""

import re
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from judger.bots.snapshot import find_source, take_snapshot
from judger.errors import CallerError
from judger.games import find_game
from judger.match.launch import job_for
from judger.match.settings import make_settings
from judger.replay.debug_process import DebuggedBot
from judger.replay.debuggers import choose_debugger
from tests.match.test_lines import folder, game, play
from tests.support import judger, require

CPP = """#include <iostream>
int main() {
    for (int turn; std::cin >> turn;) {
        int twice = 2 * turn;
        std::cout << twice << std::endl;
    }
}
"""
RUST = """fn main() {
    for line in std::io::stdin().lines() {
        let turn: i32 = line.unwrap().parse().unwrap();
        let twice = 2 * turn;
        println!("{twice}");
    }
}
"""
BOTS = {
    "g++": {"main.cpp": CPP},
    "make": {"main.cpp": CPP, "makefile": "main:\n\tg++ -O3 main.cpp -o main\n"},
    "cmake": {"main.cpp": CPP, "CMakeLists.txt": "project(a CXX)\nadd_executable(a main.cpp)\n"},
    "rustc": {"main.rs": RUST},
    "cargo": {
        "src/main.rs": RUST,
        "Cargo.toml": '[package]\nname = "a"\nversion = "0.1.0"\nedition = "2021"\n',
    },
}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("debugger", "tool"), [*(("gdb", tool) for tool in BOTS), ("lldb", "g++"), ("lldb", "rustc")]
)
def test_a_breakpoint_stops_in_that_round_with_source_and_variables(debugger, tool):
    require(shutil.which(debugger) and shutil.which(tool), f"needs {debugger} and {tool}")
    play(game("lines"), bot := folder("bot", BOTS[tool]))
    place = "main.cpp:5" if "main.cpp" in BOTS[tool] else "main.rs:5"
    typed = f"{'p' if debugger == 'gdb' else 'v'} twice\nquit\n"
    done = judger("debug", bot, "log", "--round", 5, "--debugger", debugger, "--break", place, input=typed)
    assert re.search(r"5\s+(std::cout <<|println)", done.stdout), done.stdout + done.stderr
    assert "= 8\n" in done.stdout and "No difference in round 5" in done.stdout


def test_a_paused_bot_is_not_taken_to_be_waiting_where_the_system_cannot_tell(monkeypatch):
    bot = folder("bot", {"main.py": "import time\ninput()\ntime.sleep(0.3)\nprint(7)\ninput()\n"})
    settings = make_settings(find_game(game("lines")))._replace(sandbox="none")
    debugger = SimpleNamespace(env={}, is_open=lambda: True)
    with DebuggedBot(job_for(take_snapshot(find_source(bot)), settings, 1), Path(bot), debugger) as debugged:
        debugged.restart()
        monkeypatch.setattr(debugged._process, "sees_pauses", False)
        monkeypatch.setattr(debugged._process, "is_stuck_on_input", lambda: True)
        debugged.hear("1")
        assert debugged.answer() == "7"
        debugger.is_open = lambda: False
        assert debugged.answer() is None


def test_a_missing_debugger_is_named(monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert choose_debugger(None, ()) is None
    with pytest.raises(CallerError, match="no gdb or lldb"):
        choose_debugger(None, ["main"])
