import os
import pty
import select
import socket
import subprocess
import termios
from contextlib import contextmanager
from pathlib import Path

import pytest

from judger.pipes.keys import key_names
from tests.support import JUDGER, judger


@pytest.mark.parametrize(
    ("game", "options", "outcome"),
    [
        ("diamond", [], "around the empty cell"),
        ("miracle", [], "ada (seat 0) wins"),
        ("netroboter", ["--option", "rounds=3"], "ada has"),
    ],
)
def test_an_unchanged_bot_plays_a_hosted_bot(host, game, options, outcome):
    rival = "sample:idle" if game == "miracle" else "sample:random"
    server = host(game, "--bot", rival, "--time-scale", 20, "--seed", 1, *options)
    mine = "sample:solver" if game == "netroboter" else "sample:starter"
    said = judger("join", server.address, "--bot", mine, "--nick", "ada").stdout
    assert f"a game of {game}" in said and outcome in said
    assert server.next_verdicts() == ["OK", "OK"]


@pytest.mark.parametrize(("move", "cause"), [("4", "IA: Cell 4 is taken"), ("1 / 0", "ZeroDivisionError")])
def test_a_bot_that_would_lose_a_match_leaves(host, move, cause):
    Path("mine.py").write_text(
        "from judger_sdk.diamond import AiClient\n"
        f"class Bot(AiClient):\n    def play(self): print('hmm'); return {move}\n"
        "Bot().run()\n"
    )
    server = host("diamond", "--bot", "mine=sample:random")
    done = judger("join", server.address, "--bot", "mine.py")
    assert "mine 2 left the game" in done.stdout and cause in done.stdout
    assert "hmm" in done.stdout + done.stderr
    assert server.next_verdicts() == ["RE disconnected", "OK"]


@pytest.mark.slow
def test_wrong_calls_are_explained(host):
    def refusal(address, *args):
        return judger("join", address, "--bot", "sample:random", *args, status=2).stderr

    server = host("diamond", "--tables", 1)
    assert "in a terminal" in judger("join", server.address, status=2).stderr
    assert "HOST:PORT" in refusal("127.0.0.1")
    assert "does not host netroboter" in refusal(server.address, "--game", "netroboter")
    server.player("ann")
    assert "in use" in refusal(server.address, "--nick", "ann")
    server.player("bob")
    assert "no table free" in refusal(server.address)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        assert "Cannot connect" in refusal(closed.getsockname()[1])


@contextmanager
def in_terminal(*args):
    """Yields a function that types keys, and waits for some text to be drawn."""
    master, slave = pty.openpty()
    before = termios.tcgetattr(slave)
    env = {**os.environ, "TERM": "xterm", "COLUMNS": "80", "LINES": "24"}
    process = subprocess.Popen([*JUDGER, *args], stdin=slave, stdout=slave, stderr=slave, env=env)

    def type_until(keys, *texts):
        os.write(master, keys.encode())
        seen = b""
        while not all(text.encode() in seen for text in texts):
            assert select.select([master], [], [], 60)[0], seen
            seen += os.read(master, 1 << 16)

    try:
        yield type_until
        assert process.wait(60) == 0
        assert termios.tcgetattr(slave) == before
    finally:
        process.kill()
        process.wait()
        os.close(master)
        os.close(slave)


def test_a_person_plays_diamond(host):
    server = host("diamond")
    blue = server.player("blue")
    with in_terminal("join", server.address, "--nick", "ada") as type_until:
        blue.line()
        blue.send({"cell": 0})
        type_until("", "Press a letter")
        type_until("m", "Waiting for your rival")
        assert blue.json()["board"][12][0] == 1
        blue.close()
        type_until("", "ada (seat 1) wins")


def test_a_person_is_told_the_rival_and_sees_its_last_move(host):
    server = host("diamond")
    with in_terminal("join", server.address, "--nick", "ada") as type_until:
        type_until("", "Waiting for your first turn")
        red = server.player("bob")
        type_until("", "ada has seat 0, against bob.", "Press a letter")
        for turn in range(6):
            type_until("abcdef"[turn], "Waiting for your rival")
            pawn = red.json()["pawn"]
            red.send({"cell": 6 + turn})
            type_until("", "Press a letter" if turn < 5 else f"<R{pawn}>")


def test_a_person_plays_netroboter(host):
    up, down, right, left = (f"\x1b[{letter}" for letter in "ABCD")
    with in_terminal("join", host("netroboter", "--option", "rounds=1").address) as type_until:
        type_until("", "is now guest")
        type_until("7\n", "YOUR TURN")
        type_until(f"g{up}{left}y{left}{up}{left}{down}{right}", "guest has 1")


def test_keys_that_mean_nothing_are_dropped():
    assert key_names("é\x1bOA\x1b[15~\x01\r\x7f\x1b") == ["é", "up", "enter", "backspace", "escape"]
