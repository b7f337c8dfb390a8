import json
import re
import shlex
import socket
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest

from judger_logic.matchlog import read_log
from tests.support import JUDGER


class Client:
    def __init__(self, port, source="127.0.0.1"):
        self.socket = socket.create_connection(("127.0.0.1", port), 60, (source, 0))
        self._file = self.socket.makefile("rb")

    def send(self, *lines, end="\n"):
        texts = [line if isinstance(line, str) else json.dumps(line) for line in lines]
        self.socket.sendall("".join(text + end for text in texts).encode())

    def line(self):
        """Empty once the server has closed."""
        try:
            return self._file.readline().decode().removesuffix("\n")
        except ConnectionResetError:
            return ""

    def json(self):
        return json.loads(self.line())

    def until(self, start):
        while not (line := self.line()).startswith(start):
            assert line, f"closed before {start}"
        return line

    def rest(self):
        return list(iter(self.line, ""))

    def close(self):
        self._file.close()
        self.socket.close()


class Host:
    def __init__(self, process, cleanup):
        self.process = process
        self.address = re.search(r"127\.0\.0\.1:\d+", process.stdout.readline())[0]
        self._cleanup = cleanup

    def connect(self, **where):
        client = Client(int(self.address.partition(":")[2]), **where)
        self._cleanup.callback(client.close)
        return client

    def player(self, nick):
        client = self.connect()
        assert client.json() == {"can_play": True}
        client.send({"nick": nick})
        assert client.json() == {"accepted": True}
        return client

    def until(self, text):
        while text not in (line := self.process.stdout.readline()):
            assert line, "the server stopped"
        return line.strip()

    def next_log(self):
        """Waits for a game to end."""
        return Path(shlex.split(self.until("judger replay"))[-1])

    def next_verdicts(self):
        *_, last = read_log(self.next_log())
        return [f"{player['verdict']} {player['detail']}".strip() for player in last["result"]["players"]]


@pytest.fixture
def host():
    """Starts `judger host`, which must never have printed an error by the end of the test."""
    errors = Path("host-errors.txt")
    with ExitStack() as cleanup:

        def start(*args):
            command = [*JUDGER, "host", "--port", "0", *map(str, args)]
            with errors.open("a") as stderr:
                process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=stderr, text=True)
            cleanup.enter_context(process)
            cleanup.callback(process.terminate)
            return Host(process, cleanup)

        yield start
    assert errors.read_text() == ""
