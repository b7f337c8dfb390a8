"""A process group, which holds a program and all that it starts, on a system such as macOS."""

import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from typing import Any

import psutil

from judger.sandbox.workspace import workspace

assert sys.platform != "win32"

_SECONDS_BETWEEN_SEARCHES = 0.25  # each reads the list of all the machine's processes


class Family:
    """A program and all that it starts. If we are killed, the janitor ends its group."""

    def __init__(self, command: list[str], **options: Any) -> None:
        # In a session of its own, so that Ctrl-C reaches only us.
        self.child = subprocess.Popen(command, start_new_session=True, **options)
        self._note = ExitStack()
        self._note.enter_context(workspace().noted("group", str(self.child.pid)))
        self._known = {psutil.Process(self.child.pid)}
        self._cpu: dict[psutil.Process, float] = {}
        self._searched = time.monotonic()

    def members(self) -> list[psutil.Process]:
        """Return those that were alive at the last search."""
        if time.monotonic() > self._searched + _SECONDS_BETWEEN_SEARCHES:
            self._search()
        return list(self._known)

    def cpu_seconds(self) -> float:
        """Return the CPU time of all that were ever seen."""
        for process in self._known:
            with suppress(psutil.Error):
                self._cpu[process] = max(self._cpu.get(process, 0.0), sum(process.cpu_times()[:2]))
        return sum(self._cpu.values())

    def kill(self) -> None:
        self._search()
        for process in self._known:  # some may have left the group
            with suppress(psutil.Error):
                process.kill()
        with suppress(ProcessLookupError, PermissionError):  # macOS refuses a group of zombies
            os.killpg(self.child.pid, signal.SIGKILL)

    def close(self) -> None:
        """End them all."""
        self.kill()
        self.child.wait()
        self._note.close()

    def _search(self) -> None:
        self._known = {process for process in self._known if process.is_running()}
        covered: set[psutil.Process] = set()
        for process in sorted(self._known, key=lambda process: process.pid != self.child.pid):
            with suppress(psutil.Error):
                covered.update(() if process in covered else process.children(recursive=True))
        self._known |= covered
        self._searched = time.monotonic()


def idle_seconds() -> float:
    """Return how long the machine's cores have stood idle, in all."""
    return psutil.cpu_times().idle
