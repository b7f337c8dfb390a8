"""An author's day on a laptop: every command that they use, and the same games as on Linux."""

import json
import re
import subprocess
import urllib.request
import zipfile
from pathlib import Path

from tests.support import JUDGER, ROOT, judger, judger_json, reserved_port, wait_until

PLAYER = """\
from judger_sdk.diamond import AiClient


class Bot(AiClient):
    def play(self):
        print("我的", open("说明.txt").read())
        cells = self.simulator().legal_actions()
        if len(cells) == 17:
            breakpoint()
        return cells[self.param("pick", 0) % len(cells)]


Bot().run()
"""


def write_player(folder="机器 人"):
    Path(folder).mkdir()
    Path(folder, "main.py").write_text(PLAYER.replace("breakpoint()", "pass"), newline="\r\n")
    Path(folder, "说明.txt").write_text("机器人", encoding="utf-8")
    return folder


def test_a_new_bot_plays_the_same_game_as_on_linux_and_each_verifies_the_others_log(laptop):
    laptop.judger("new", "my bot")
    words = ["match", "my bot", "sample:random", "--seed", 7, "--opening"]
    here, there = laptop.judger_json(*words, "--out", "laptop.gz"), judger_json(*words, "--out", "linux.gz")
    assert [player["verdict"] for player in here["players"]] == ["OK", "OK"]
    assert (here["sandbox"], here["fingerprint"]) == ("none", there["fingerprint"])
    assert "Verified" in judger("replay", "laptop.gz", "--verify").stdout
    assert "Verified" in laptop.judger("replay", "linux.gz", "--verify", "--html", "page.html").stdout
    judger("replay", "linux.gz", "--html", "linux.html")
    assert (
        Path("page.html").read_text().partition("H4sI")[0]
        == Path("linux.html").read_text().partition("H4sI")[0]
    )


def test_a_path_with_a_drive_spaces_and_chinese_takes_a_name_and_a_parameter(laptop):
    bot = f"小明={laptop.path(write_player())},pick=3"
    result = laptop.judger_json("match", "--game", "diamond", bot, "sample:random")
    assert [result["players"][0][key] for key in ("name", "verdict", "unread_params")] == ["小明", "OK", []]
    assert "我的 机器人\n" in laptop.judger("replay").stdout
    assert "Round 1" in laptop.judger("replay", PYTHONIOENCODING="cp437").stdout


def test_the_cpp_starter_builds_and_plays_as_on_linux(laptop):
    laptop.judger("new", "fast", "--lang", "cpp")
    words = ["match", "fast", "sample:random", "--seed", 3]
    result = laptop.judger_json(*words)
    assert (result["players"][0]["verdict"], result["fingerprint"]) == (
        "OK",
        judger_json(*words)["fingerprint"],
    )


def test_a_new_game_passes_its_check_and_its_log_verifies_on_linux(laptop):
    laptop.judger("new-game", "cycles")
    laptop.judger("check", "--game", "cycles", "--time-scale", 3)
    laptop.judger(
        "match", "--game", "cycles", "sample:seeker", "sample:random", "--time-scale", 3, "--out", "log"
    )
    assert "Verified" in judger("replay", "log", "--game", "cycles", "--verify").stdout


def test_an_outside_logic_plays(laptop):
    for name in ("nim_logic.py", "nim_bot.py"):
        Path(name).write_bytes((ROOT / "docs" / "examples" / name).read_bytes())
    result = laptop.judger_json("match", "--logic", "nim_logic.py", "nim_bot.py", "nim_bot.py", "--seed", 1)
    assert result["winner"] == 0


def test_runs_and_their_site(laptop):
    Path("entries").mkdir()
    for name in ("a", "b"):
        write_player(f"entries/{name}")
    Path("entries/b/note.txt").write_text("b")
    common = ["--game", "diamond", "--games", 2, "--jobs", 2]
    run = laptop.judger_json("tournament", "entries/*", "sample:random", *common, "--out", "run")
    assert sorted((row["name"], row["games"]) for row in run["standings"]) == [
        ("a", 4),
        ("b", 4),
        ("random", 4),
    ]
    laptop.judger("report", "run", "--anonymise", "--feedback", "feedback")
    assert "Bot " in Path("run/site/index.html").read_text()
    assert judger_json("tournament", "--out", "run")["standings"] == run["standings"]
    assert laptop.judger_json("compare", "entries/a", "entries/a,pick=1", *common)["games"] == 2
    assert (
        "pick"
        in laptop.judger("tune", "entries/a", "--param", "pick=0:5:int", *common, "--check-games", 2).stdout
    )


def test_from_python(laptop):
    code = "import judger; print(judger.match('sample:random', 'sample:starter', game='diamond').sandbox)"
    assert laptop.python("-c", code).stdout.strip() == "none"
    assert "version" in laptop.python("-m", "judger", "--version").stdout


def test_help_and_doctor(laptop):
    assert "For bot authors" in laptop.judger("--help").stdout
    report = laptop.judger_json("doctor")
    assert report["auto"] is None and report["languages"]["Python"]["works"]


def test_what_needs_linux_says_so_in_one_sentence(laptop):
    assert re.fullmatch(r"Error: [^.]*Linux[^.]*\.\n", laptop.judger("serve", "contest", status=2).stderr)


def test_replay_and_debug_at_a_terminal(laptop):
    bot = write_player()
    judger("match", "--game", "diamond", bot, "sample:random")
    with laptop.at_a_terminal("replay") as terminal:
        terminal.expect("q quit")
        terminal.type("G")
        terminal.expect("wins")
        terminal.type("q")
        assert terminal.status() == 0
    Path(bot, "main.py").write_text(PLAYER)
    with laptop.at_a_terminal("debug", bot, "--round", 2) as terminal:
        terminal.expect("(Pdb)")
        terminal.type("p len(cells) * 1000\r")
        terminal.expect("17000")
        terminal.type("c\r")
        assert terminal.status() == 0


def test_playing_by_hand(laptop):
    with laptop.at_a_terminal("play", "--game", "diamond", "sample:random", "--no-open") as terminal:
        address = wait_until(lambda: re.search(r"http://127.0.0.1:\d+/[\w-]{22}/", terminal.text), 120)[0]
        seen = 0
        while "wins" not in terminal.text and "draw" not in terminal.text:
            state = json.load(urllib.request.urlopen(f"{address}news?seen={seen}"))
            move = {"version": (seen := state["version"]), "move": 0}
            urllib.request.urlopen(f"{address}move", json.dumps(move).encode())
            if not state["menu"] and list(Path("judger-logs").glob("*.gz")) and seen > 9:
                break
        terminal.type("\x03")
        terminal.status()
    assert "human" in judger("replay").stdout


def test_joining_a_game_that_linux_hosts(laptop):
    with reserved_port() as port:
        command = [*JUDGER, "host", "diamond", "--port", str(port), "--bot", "sample:random", "--games", "1"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as host:
            try:
                host.stdout.readline()
                laptop.judger("join", port, "--bot", write_player(), "--nick", "ada")
                assert "ada" in host.communicate(timeout=60)[0]
            finally:
                host.kill()
    assert "Verified" in judger("replay", "--verify").stdout


def test_a_packed_bot_plays_on_linux(laptop):
    Path(bot := write_player(), "data").mkdir()
    Path(bot, "data", "table.bin").write_bytes(b"\r\n\x1a\n")
    laptop.judger("pack", bot, "--game", "diamond", "--out", "entry.zip")
    assert zipfile.ZipFile("entry.zip").read("data/table.bin") == b"\r\n\x1a\n"
    assert (
        judger_json("match", "--game", "diamond", "entry.zip", "sample:random")["players"][0]["verdict"]
        == "OK"
    )
