"""The download for a plagiarism checker, and its hints on bots that play alike."""

import zipfile
from pathlib import Path

import pytest

from judger.bots.files import write_files
from judger.bots.pack import pack
from judger.bots.snapshot import Snapshot, Source, freeze
from judger.games import find_game
from judger.kits.starters import starter_files
from judger.runs.probes import PROBES, Course, alike
from judger.runs.sources import SourcePlan, write_sources
from tests.support import judger

ORIGINAL = """from judger_sdk.diamond import AiClient
class Bot(AiClient):
    def play(self):
        cells = self.simulator().legal_actions()
        return cells[len(cells) // 3]
Bot().run()
"""
DISGUISED = """import judger_sdk.diamond as kit

class Mine(kit.AiClient):
  def play(me):
    print("all my own work")
    free = list(me.simulator().legal_actions())
    third, _ = divmod(len(free), 3)
    return free[third]

Mine().run()
"""


def games(style, variety=6):
    steps = frozenset(bytes([step]) for step in range(variety))
    return [Course(f"{style}{number}".encode(), steps) for number in range(PROBES)]


@pytest.mark.parametrize(
    ("field", "samples", "pairs"),
    [
        ([games("a"), games("a"), games("b")], [], [("0", "1", 6)]),
        ([games("a"), games("a")], [games("s")], [("0", "1", 6)]),
        ([games("a"), games("a")[:3] + games("c")[3:], games("b")], [], [("0", "1", 3)]),  # by the clock
        ([games("a"), games("a")[:2] + games("c")[2:], games("b")], [], []),  # by chance
        ([games("s"), games("s"), games("b")], [games("s")], []),  # the starter
        ([games("a")] * 3, [], []),  # forced moves
        ([*[games("a")] * 5, games("b")], [games("s")], []),  # the plain best play
        ([games("a", 2), games("a", 2), games("b")], [], []),  # one move, again and again
        ([[None] * PROBES, [None] * PROBES, games("b")], [], []),  # crashes
    ],
)
def test_only_a_free_choice_is_a_hint(field, samples, pairs):
    assert list(alike({str(number): one for number, one in enumerate(field)}, samples)) == pairs


def test_names_stay_apart_and_inside_on_any_system():
    files = {"a.py": b"1", "A.py": b"2", "..\\x.py": b"3", "weights": b"\0\1", "kit.py": b" \r\n"}
    bots = [freeze(name, files, Path("bots")) for name in ("..", "a/b", "A:B", "con")]
    hints = write_sources(
        SourcePlan([*bots, Snapshot("none", "", "")], {}, set(), [], {}), {}, Path("out.zip")
    )
    paths = [name.split("/") for name in zipfile.ZipFile("out.zip").namelist() if name != "README.txt"]
    assert {path[1] for path in paths} == {"._", "a_b", "_A_B", "_con"}
    assert {path[2].lower() for path in paths} == {"a.py", "_a.py", ".._x.py"}
    assert hints[1] == "  .. = a/b = A:B = con" and hints[-1] == "  none"


def test_source_that_is_left_out_is_named():
    bot = freeze("ada", {"main.py": b"#" * (1 << 20) + b"\n1", "a.py": b"1", "weights": b"\0"}, Path("bots"))
    hints = write_sources(SourcePlan([bot], {}, set(), [], {}), {}, Path("out.zip"))
    assert "left out" in hints[-2] and hints[-1] == "  ada: main.py"


@pytest.mark.slow
def test_a_disguised_copy_is_found_and_nothing_else():
    starter = starter_files(find_game("diamond"))
    bots = {
        "ada": ORIGINAL,
        "bo": DISGUISED,
        "cy": ORIGINAL.replace("// 3", "// 2"),
        "crash1": "raise KeyError",
        "crash2": "import nothing",
        "lazy1": starter["main.py"].decode().replace("\n", "\r\n"),
        "lazy2": starter["main.py"].decode() + "# mine",
        "lazy3": starter["main.py"].decode().replace("danger", "risk"),
    }
    for name, source in bots.items():
        write_files({"main.py": source.encode()}, Path("in", name))
    pack(Source("ada", Path("in/ada").resolve()), {}, Path("in/packed.zip"))
    judger("tournament", "--game", "diamond", "--handins", "in", "--rounds", 1, "--out", "run", "--no-site")
    assert judger("sources", "run", "out.zip").stdout.splitlines()[:-1] == [
        "The same source:",
        "  ada = packed",
        "Other source, but the same moves:",
        "  ada = packed and bo, in 6 of 6 games",
        "Not compared, as they finished too few of the games:",
        "  crash1",
        "  crash2",
        "No source of their own:",
        "  lazy1",
    ]
    with zipfile.ZipFile("out.zip") as archive:
        own = {f"entrants/{name}/main.py" for name in bots.keys() - {"lazy1"}} | {
            "entrants/packed/bot_main.py"
        }
        assert {name for name in archive.namelist() if name.startswith("entrants")} == own
        assert archive.read("starter/python/main.py") == starter["main.py"]
        assert b"never a verdict" in archive.read("README.txt")
    assert "must be a new file" in judger("sources", "run", "out.zip", status=2).stderr
    assert "moves were not compared" in judger("sources", "run", "two.zip", "--no-games").stdout
