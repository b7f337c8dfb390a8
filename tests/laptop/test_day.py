"""An author's day on a laptop: every command that they use, and the same games as on Linux."""

import json
import os
import re
import subprocess
import sys
import urllib.request
import zipfile
from pathlib import Path

from tests.laptop.laptops import Windows
from tests.server.live import Server, bot
from tests.support import JUDGER, ROOT, judger, judger_json, reserved_port, wait_until

EXAMPLES = ROOT / "docs" / "examples"
PLAYER = """\
from judger_sdk.diamond import AiClient


class Bot(AiClient):
    def play(self):
        print("我的", open("说明.txt").read())
        cells = self.simulator().legal_actions()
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
    laptop.judger("new", "my bot", "--game", "diamond")
    words = ["match", "my bot", "sample:random", "--seed", 7, "--game", "diamond"]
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
    laptop.judger("new", "fast", "--lang", "cpp", "--game", "diamond")
    words = ["match", "fast", "sample:random", "--seed", 3, "--game", "diamond"]
    result = laptop.judger_json(*words)
    assert (result["players"][0]["verdict"], result["fingerprint"]) == (
        "OK",
        judger_json(*words)["fingerprint"],
    )


def test_a_new_games_log_verifies_on_linux(laptop):
    laptop.judger("new-game", "cycles")
    laptop.judger(
        "match", "--game", "cycles", "sample:seeker", "sample:random", "--time-scale", 10, "--out", "log"
    )
    assert "Verified" in judger("replay", "log", "--game", "cycles", "--verify").stdout


RUN = ["--game", "diamond", "--games", 2, "--jobs", 1, "--time-scale", 10]


def test_a_tournament_and_its_report(laptop):
    Path("entries").mkdir()
    write_player("entries/a")
    run = laptop.judger_json("tournament", "entries/*,pick=1", "CON=sample:random", *RUN, "--out", "run")
    assert {row["name"]: row["games"] for row in run["standings"]} == {"a,pick=1": 2, "CON": 2}
    laptop.judger("report", "run", "--anonymise", "--feedback", "feedback", "--jobs", 1)
    assert "Bot " in Path("run/site/index.html").read_text()
    assert len(list(Path("feedback").glob("*/*.html"))) > 2
    assert judger_json("tournament", "--out", "run", "--sandbox", "none")["standings"] == run["standings"]


def test_comparing_and_tuning(laptop):
    assert laptop.judger_json("compare", write_player("a"), "a,pick=1", *RUN)["games"] == 2
    assert "pick" in laptop.judger("tune", "a", "--param", "pick=0:5:int", *RUN, "--check-games", 2).stdout


def test_from_python(laptop):
    code = "import judger; print(judger.play_match(['sample:random'] * 2, game='diamond').sandbox)"
    assert laptop.python("-c", code).stdout.strip() == "none"


def test_help_and_doctor(laptop):
    assert "For bot authors" in laptop.python("-m", "judger", "--help").stdout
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
        terminal.type("p cells and 17 * 1000\r")
        terminal.expect("17000")
        terminal.type("c\r")
        assert terminal.status() == 0


def test_playing_by_hand(laptop):
    with laptop.at_a_terminal("play", "--game", "diamond", "sample:random", "--no-open") as terminal:
        address = wait_until(lambda: re.search(r"http://127.0.0.1:\d+/[\w-]{22}/", terminal.text), 200)[0]

        def move_until_it_is_over():
            state = json.load(urllib.request.urlopen(f"{address}news?seen=0"))
            move = {"version": state["version"], "move": 0}
            urllib.request.urlopen(f"{address}move", json.dumps(move).encode()).close()
            return "whenyouaredone" in terminal.text

        wait_until(move_until_it_is_over)
        terminal.type("\x03")
        assert terminal.status() == 0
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


# Its answer is ten bytes long, which text mode would spoil, and it first needs 40 MB of stack.
PLAIN_C = r"""#include <stdio.h>
#include <string.h>
int dive(int n) { volatile char pad[4000]; pad[0] = 1; return n ? dive(n - 1) + pad[0] : 0; }
int main(void) {
    char text[4096];
    int size;
    dive(10000);
    while (scanf("%6d", &size) == 1 && fread(text, 1, size, stdin)) {
        fwrite("\0\0\0\n1         ", 1, 14, stdout);
        fflush(stdout);
    }
}
"""


def test_a_plain_c_bot_has_binary_streams_and_a_deep_stack(laptop):
    Path("plain").mkdir()
    Path("plain/bot.c").write_text(PLAIN_C, newline="\r\n")
    Path("plain/bot.toml").write_text('build = "g++ -x c *.c -o bot"\nrun = "bot"\n', newline="\r\n")
    Path("script").write_text(
        "#!/usr/bin/env python3\n" + (EXAMPLES / "nim_bot.py").read_text(), newline="\r\n"
    )
    logic = (EXAMPLES / "nim_logic.py").read_text()
    Path("nim_logic.py").write_text(
        logic.replace('["content"] not', '["content"].strip() not'), newline="\r\n"
    )
    words = ["match", "--logic", "nim_logic.py", "plain", "script", "--seed", 1]
    result = laptop.judger_json(*words)
    assert [player["verdict"] for player in result["players"]] == ["OK", "OK"]
    assert result["fingerprint"] == judger_json(*words)["fingerprint"]


def test_check_says_what_will_fail_on_a_server(laptop):
    main = Path(write_player("careless"), "main.py")
    main.write_text(f"def later():\n    open('Weights.bin')\n{main.read_text()}")
    Path("careless/weights.bin").touch()
    said = laptop.judger("check", "careless", "--game", "diamond", status=1).stdout
    assert "It will fail on a Linux server. main.py, line 2: It names Weights.bin" in said


NEW_CONTEST = """
import os, tests.server.conftest
from tests.server import support
with support.using(os.path.abspath("contest")):
    support.begin()
    support.change(share_game=True)
    print(support.Token.issue(support.person("ann", "Ants").user))
"""


def test_a_contest_on_a_linux_server(laptop):
    env = os.environ | {"PYTHONPATH": str(ROOT)}
    token = subprocess.check_output([sys.executable, "-c", NEW_CONTEST], env=env, text=True).split()[-1]
    Path("出价.py").write_bytes(bot(50).replace(b"\n", b"\r\n"))
    with Server("contest") as server:
        words = ["--server", server.address, "--token", token, "--note", "* %PATH% 好"]
        version = laptop.judger_json("submit", "出价.py", *words)
        assert (version["is_active"], version["note"]) == (True, "* %PATH% 好")
        assert "Received as v2" in laptop.judger("submit", "出价.py", "--no-wait").stdout
        assert "not the server's" not in laptop.judger("start", server.address, "比 赛").stdout
        assert "up to date" in laptop.judger("start", server.address, "比 赛").stdout
        os.chdir("比 赛")
        assert laptop.judger_json("match", "mybot", "sample:random")["game"] == "bids"
        server.wait_for_games("Ants")
        assert "Fetched 1 game" in laptop.judger("fetch", "--last", 1).stderr
        assert "Round 1" in laptop.judger("replay").stdout
        assert "Received as v3" in laptop.judger("submit", "--no-wait").stdout
    # Wine shows no access lists. On Windows the file is in the user's own AppData.
    assert isinstance(laptop, Windows) or (laptop.home / "config/tokens.json").stat().st_mode & 0o077 == 0


def test_a_batch_for_learning(laptop):
    code = "import judger.learn as l; b = l.batch(games=4); b.reset(seed=1); print(b.random_actions())"
    assert laptop.python("-c", code).stdout == subprocess.check_output(
        [sys.executable, "-c", code], text=True
    )
