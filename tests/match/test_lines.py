"""Bots that speak in lines, in games of either framing."""

import shutil
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judger.bots.manifest import parse_manifest
from judger.bots.snapshot import find_source, take_snapshot
from judger.errors import JudgerError
from judger.games import find_game
from judger.match.framing import BrokenFrame, Lines, frame_for_bot, framing_for, framing_variables
from judger.match.play import play_match
from judger.match.settings import make_settings
from judger.match.spec import MatchSpec
from judger.replay.logs import verify_log
from tests.support import ROOT, judger, judger_json, require

REFEREE = """
from judger_logic.games import Game
from judger_logic.referee import *

class Doubles:
    def handle(self, event, now):
        match event:
            case Start():
                self.turn = 0
            case Message(seat, text) if text == str(2 * self.turn):
                self.turn += 1
            case Message(seat) | Failed(seat):
                return [Finish([seat, 1 - seat], "wrong")]
        if self.turn == 6:
            return [Finish([1, 1], "all right")]
        seat = self.turn % 2
        return [Round(self.turn + 1), Send(seat, {text}), Listen(seat, 8, 5)]

GAME = Game("Doubles", Doubles, range(2, 3), framing={framing!r})
"""
LINES = 'framing = "lines"\n'
BEGINNER = "while True:\n    print(2 * int(input()))\n"
WINDOWS = "while True:\n    print(2 * int(input()), end='\\r\\n')\n"
SDK = """from judger_sdk.connection import read_text, send_text
while True:
    print("this goes to the log")
    send_text(str(2 * int(read_text())))
"""
LENGTHS = """import os, sys
while True:
    answer = str(2 * int(sys.stdin.buffer.read(int(sys.stdin.buffer.read(6))))).encode()
    os.write(1, len(answer).to_bytes(4, "big") + answer)
"""


def folder(name, files):
    for path, text in files.items():
        Path(name, path).parent.mkdir(parents=True, exist_ok=True)
        Path(name, path).write_text(text)
    return f"./{name}"


def game(framing, text="str(self.turn)"):
    return folder("doubles", {"referee.py": REFEREE.format(framing=framing, text=text)})


def play(where, bot, **limits):
    bots = tuple(take_snapshot(find_source(one)) for one in (bot, folder("sdk", {"main.py": SDK})))
    return play_match(MatchSpec(make_settings(find_game(where), **limits), bots, 1, "log"))


@pytest.mark.parametrize(
    ("framing", "files"),
    [
        ("lines", {"main.py": BEGINNER}),
        ("lines", {"main.py": LENGTHS, "bot.toml": 'framing = "lengths"'}),
        ("lengths", {"main.py": WINDOWS, "bot.toml": LINES}),
        ("lengths", {"main.py": SDK, "bot.toml": LINES}),
        ("lengths", {"src/mine.py": BEGINNER, "bot.toml": LINES}),
        ("lengths", {"a.py": BEGINNER, "b.py": LENGTHS, "bot.toml": LINES + 'program = "a.py"'}),
        ("lengths", {"a.py": BEGINNER, "bot.toml": 'run = "python a.py"\n' + LINES}),
    ],
)
def test_a_bot_plays_by_its_own_framing_or_else_the_games(framing, files):
    result = play(game(framing), folder("bot", files))
    assert result["reason"] == "all right", result["players"]
    assert verify_log("log").status == "verified"


def test_a_single_file_obeys_the_manifest_beside_it():
    folder("bot", {"mine.py": BEGINNER, "bot.toml": LINES})
    assert play(game("lengths"), "bot/mine.py")["reason"] == "all right"


def test_a_game_in_lines_may_send_several_at_once():
    bot = folder("bot", {"main.py": "while input() == 'turn':\n    print(2 * int(input()))\n"})
    bots = (take_snapshot(find_source(bot)),) * 2
    settings = make_settings(find_game(game("lines", r'f"turn\n{self.turn}\n"')))
    assert play_match(MatchSpec(settings, bots, 1, "log"))["reason"] == "all right"


ONCE = "import sys\ninput()\nprint(0)\ninput()\n"


@pytest.mark.parametrize(
    ("framing", "code", "verdict", "words"),
    [
        ("lines", ONCE + "sys.stdout.buffer.write(b'4\\n')\nsys.stdin.read()", "TLE", "forgotten to flush"),
        ("lines", ONCE + "print(4, end='', flush=True)\ninput()", "TLE", "1 bytes into a line"),
        ("lines", "print('4' * 9)\ninput()", "OLE", "line of more than 8 bytes"),
        ("lines", "print('\\0\\0\\0\\x010')\ninput()", "OLE", 'framing = "lengths"'),
        ("lengths", "print(0)\ninput()", "OLE", 'framing = "lines"'),
        pytest.param("lengths", BEGINNER, "TLE", 'framing = "lines"', marks=pytest.mark.slow),
        pytest.param("lines", LENGTHS, "TLE", 'framing = "lengths"', marks=pytest.mark.slow),
    ],
)
def test_a_bot_is_told_what_was_wrong_with_its_lines(framing, code, verdict, words):
    player = play(game(framing), folder("bot", {"main.py": code}), time_scale=0.1)["players"][0]
    assert player["verdict"] == verdict and words in player["detail"], player


def test_a_bot_in_lines_is_told_of_a_message_that_is_no_line():
    bot = folder("bot", {"main.py": BEGINNER, "bot.toml": LINES})
    player = play(game("lengths", r'"0\n0"'), bot)["players"][0]
    assert player["verdict"] == "RE" and "several lines" in player["detail"]


@given(st.lists(st.text("aé \0", min_size=1).map("x{}".format), max_size=5), st.integers(1, 9), st.booleans())
def test_lines_survive_any_chunking_at_the_very_limit(texts, chunk, is_windows):
    bodies = [text.encode() for text in texts]
    stream = b"\xef\xbb\xbf" * is_windows + b"".join(body + b"\r" * is_windows + b"\n" for body in bodies)
    buffer, received, limit = b"", [], max([3, *map(len, bodies)])
    for start in range(0, len(stream), chunk):
        buffer += stream[start : start + chunk]
        while length := Lines().length(buffer, limit):
            received.append(Lines().body(buffer[:length]))
            buffer = buffer[length:]
    assert received == bodies


@given(st.lists(st.text("01é "), max_size=5), st.integers(1, 30))
def test_a_logics_frames_become_lines_however_it_cuts_them(texts, chunk):
    framing, stream = framing_for(framing_variables("lines", "lengths")), b"".join(map(frame_for_bot, texts))
    sent = b"".join(framing.frame(stream[start : start + chunk]) for start in range(0, len(stream), chunk))
    assert sent.decode() == "".join(f"{text}\n" for text in texts)


def test_a_bot_with_lengths_cannot_slip_a_second_line_into_a_game_of_lines():
    with pytest.raises(BrokenFrame, match="line break"):
        framing_for(framing_variables("lengths", "lines")).length(b"\0\0\0\3a\nb", 9)


@pytest.mark.parametrize("word", ['"line"', "1", "[]"])
def test_an_unknown_framing_is_refused(word):
    with pytest.raises(ValueError, match='"lines" or "lengths"'):
        parse_manifest(f"framing = {word}".encode())
    with pytest.raises(JudgerError, match='"lines" or "lengths"'):
        find_game(game(word))


@pytest.mark.parametrize("declares", [False, True])
def test_an_outside_logic_plays_bots_in_lines(declares):
    source = (ROOT / "docs/examples/nim_logic.py").read_text()
    bare = {"main.py": source.replace("{len(str(pile)):06}", ""), "game.toml": LINES}
    logic = folder("nim", bare if declares else {"main.py": source})
    own, other = ({}, {"bot.toml": 'framing = "lengths"'}) if declares else ({"bot.toml": LINES}, {})
    bot = folder("bot", {"main.py": "while True:\n    print(int(input()) % 4 or 1)\n", **own})
    rival = folder("rival", {"main.py": (ROOT / "docs/examples/nim_bot.py").read_text(), **other})
    result = judger_json("match", "--logic", logic, bot, rival)
    assert [player["verdict"] for player in result["players"]] == ["OK", "OK"]


@pytest.mark.slow
def test_a_bot_in_lines_is_debugged_packed_and_played_on():
    where, bot = game("lengths"), folder("bot", {"mine.py": BEGINNER, "bot.toml": LINES})
    judger("pack", bot, "--out", "bot.zip")
    assert zipfile.ZipFile("bot.zip").read("bot.toml").decode() == LINES
    assert play(where, "bot.zip")["reason"] == "all right"
    assert "No difference" in judger("debug", bot, "log", "--round", 3, "--seat", 0).stdout
    assert judger_json("match", bot, bot, "--from", "log", "--round", 4)["reason"] == "all right"


@pytest.mark.slow
def test_the_cpp_sdk_follows_the_games_framing():
    require(shutil.which("g++"), "needs g++")
    code = """#include "judger/connection.hpp"
        int main() { for (;;) judger::send_text(std::to_string(2 * std::stoi(judger::read_text()))); }"""
    assert play(game("lines"), folder("bot", {"main.cpp": code}))["reason"] == "all right"
