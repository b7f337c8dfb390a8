"""A signal ends a command quietly, at whatever moment it comes."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import BOTS

MATCH = """
import atexit, signal
from judger.cli import main
def send(*_): signal.raise_signal({number})
class Finalized: __del__ = send
{moment}
main()
"""
MOMENTS = {
    "with a pipe half watched, which cannot be forgotten": """
import judger.match.play
class Poller(judger.match.play.Poller):
    on_readable = send
    def forget(self, fd): raise KeyError(fd)
judger.match.play.Poller = Poller
""",
    "in a finalizer": "import judger.match.log as log; log.LogWriter.round = lambda *_: Finalized() and None",
}


def play(number, moment, bot):
    (temp := Path("temp").absolute()).mkdir()
    command = [sys.executable, "-c", MATCH.format(number=int(number), moment=moment), "match", bot, bot]
    done = subprocess.run(
        [*command, "--sandbox", "none"], capture_output=True, text=True, env={**os.environ, "TMPDIR": temp}
    )
    assert not any(temp.iterdir())
    return done.returncode, done.stderr


@pytest.mark.parametrize("moment", MOMENTS)
@pytest.mark.parametrize(("number", "said"), [(signal.SIGINT, "Interrupted.\n"), (signal.SIGTERM, "")])
def test_in_a_match(moment, number, said):
    assert play(number, MOMENTS[moment], BOTS / "sleeps.py") == (128 + number, said)


def test_as_the_process_exits():
    assert play(signal.SIGINT, "atexit.register(send)", BOTS / "exits_at_once.py") == (-signal.SIGINT, "")
