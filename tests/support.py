"""Helpers for tests that use judger as its users do."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
BOTS = ROOT / "tests" / "bots"
JUDGER = [sys.executable, "-m", "judger"]


def judger(*args, status=0, **popen):
    """Run the command, and check its exit status and that it did not crash."""
    done = subprocess.run([*JUDGER, *map(str, args)], capture_output=True, text=True, timeout=150, **popen)
    assert done.returncode == status, done.stdout + done.stderr
    assert "judger/cli/__init__.py" not in done.stderr, done.stderr
    return done


def judger_json(*args, **popen):
    return json.loads(judger(*args, "--json", **popen).stdout)


def require(available, reason):
    """Skip for a missing tool, except in CI, where that is a failure."""
    if not available:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@contextmanager
def reserved_port():
    """One on which a server may listen, and which Linux gives to no other test meanwhile."""
    with socket.socket() as holder:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return value
