"""A compiled bot's crash names its source line, with no SDK."""

import shutil

import pytest

from tests.match.test_lines import folder, game, play
from tests.support import require

pytestmark = pytest.mark.slow

CPP = """#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <vector>
int main() {
    long turn = 0;
    if (scanf("%%ld", &turn) != 1) return 0;
    %s;
}
"""
MAKE = {"makefile": "main: main.o\n\t$(CXX) main.o -o main\n"}
CMAKE = {"CMakeLists.txt": "project(a CXX)\nadd_executable(a main.cpp)\n"}
BAD_POINTER = "*(volatile int*)turn = 1"


@pytest.mark.parametrize(
    ("deed", "project", "signal"),
    [
        (BAD_POINTER, {}, 11),
        (BAD_POINTER, CMAKE, 11),
        ("abort()", MAKE, 6),
        ("assert(turn)", {}, 6),
        ("return std::vector<int>().at(turn)", {}, 6),
    ],
)
def test_a_cpp_crash_names_its_line(deed, project, signal):
    require(shutil.which("g++") and shutil.which("cmake"), "needs g++ and CMake")
    player = play(game("lines"), folder("bot", {"main.cpp": CPP % deed, **project}))["players"][0]
    assert player["verdict"] == "RE" and f"signal {signal} " in player["detail"]
    assert "\nCrashed at main.cpp:8" in player["detail"]


def test_a_rust_panic_names_its_line():
    require(shutil.which("rustc"), "needs Rust")
    code = 'fn main() {\n    println!("{}", vec![1][std::env::args().count()]);\n}\n'
    assert "main.rs:2" in play(game("lines"), folder("bot", {"main.rs": code}))["players"][0]["detail"]
