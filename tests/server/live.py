"""A real `judger serve`, and the game and bots that the server's tests play."""

import json
import re
import secrets
import signal
import socket
import subprocess
import urllib.request
from contextlib import suppress
from pathlib import Path

import psutil

from tests.support import JUDGER, wait_until

BIDS = Path(__file__).parent / "data" / "bids"


def bot(bid, owner="NOBODY", first=""):
    """`bid` may be an expression, and `first` runs once it has its card."""
    return f"""# SOURCE-OF-{owner}
import os, sys, time
card = sys.stdin.buffer.read(int(sys.stdin.buffer.read(6)))
print("PRINT-OF-{owner}", file=sys.stderr, flush=True)
{first}
bid = str({bid}).encode()
sys.stdout.buffer.write(len(bid).to_bytes(4, "big") + bid)
sys.stdout.buffer.flush()
sys.stdin.buffer.read()
""".encode()


class Server:
    def __init__(self, folder, *args, port=0, **popen):
        signal.signal(
            signal.SIGINT, signal.default_int_handler
        )  # a background job passes on that it ignores it
        self.errors = Path(f"server-{id(self)}.log").absolute()
        with self.errors.open("w") as errors:
            command = [*JUDGER, "serve", folder, "--port", port, "--jobs", 2, *args]
            self.process = subprocess.Popen(
                list(map(str, command)), stdout=subprocess.PIPE, stderr=errors, text=True, **popen
            )
        self.said = ""
        while "Ctrl-C" not in self.said:
            self.said += (line := self.process.stdout.readline())
            assert line, self.errors.read_text()
        self.address, *links = re.findall(r"https?://\S+(?=/\n)", self.said)
        self.organiser_link = links and f"{links[0]}/"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process.poll() is None:
            self.process.send_signal(signal.SIGINT)
        try:
            self.said += self.process.communicate(timeout=60)[0]
        finally:
            self.process.kill()
        assert "Traceback" not in self.errors.read_text(), self.errors.read_text()

    def get(self, path):
        with urllib.request.urlopen(self.address + path, timeout=60) as reply:
            return json.load(reply)

    def standings(self):
        return {row["name"]: row for row in self.get("/api/leaderboard")["standings"]}

    def wait_for_games(self, name, games=1):
        return wait_until(lambda: (row := self.standings().get(name)) and row["games"] >= games and row)

    def family(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def ladder(self):
        return wait_until(lambda: _children(self.process, "server.process"))[0]

    def workers(self):
        return _children(self.ladder(), "judger.workers.worker")


def _children(parent, word):
    """Not their own children, which have the same command line for a moment, and may soon be gone."""
    found = []
    for process in psutil.Process(parent.pid).children():
        with suppress(psutil.Error):
            found += [process] * (word in " ".join(process.cmdline()))
    return found


def free_port():
    """For a server whose address is needed before it starts. The system picks none of these by itself."""
    while True:
        with (
            suppress(OSError),
            socket.create_server(("127.0.0.1", port := 20_000 + secrets.randbelow(10_000))),
        ):
            return port
