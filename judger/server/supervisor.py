"""Keeps one ladder process running."""

import os
import subprocess
import sys
import time

from django.db import connection

from judger.server.ladder.models import Fault

_SECONDS_TO_STOP = 25
_LONGEST_WAIT = 30  # before a restart; a process that lasted so long was healthy


class Supervisor:
    def __init__(self, jobs: int | None, scheduler: str | None) -> None:
        self._command = [sys.executable, "-P", "-m", "judger.server.process", str(jobs or 0), scheduler or ""]
        self._process: subprocess.Popen[bytes] | None = None
        self._started = self._due = self._wait = 0.0

    def keep_running(self) -> None:
        if self._process and self._process.poll() is not None:
            last_words = self._process.communicate()[0].decode(errors="replace").strip()
            status, self._process = self._process.returncode, None
            if status:
                self._failed(last_words or f"It ended with status {status}.")
        if not self._process and time.monotonic() >= self._due:
            self._started = time.monotonic()
            try:
                self._process = subprocess.Popen(
                    self._command,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    start_new_session=True,
                    env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},  # a fit leaves the cores to the bots
                )
            except OSError as error:
                self._failed(str(error))

    def _failed(self, cause: str) -> None:
        was_healthy = time.monotonic() - self._started > _LONGEST_WAIT
        self._wait = 0.5 if was_healthy else min(max(2 * self._wait, 0.5), _LONGEST_WAIT)
        self._due = time.monotonic() + self._wait
        connection.close()  # it may have been lost along with the ladder's
        Fault.note(f"The ladder stopped, and starts again by itself. {cause}")

    def stop(self) -> None:
        if self._process:
            self._process.terminate()
            try:
                self._process.wait(_SECONDS_TO_STOP)
            finally:  # also on a second Ctrl-C
                self._process.kill()
                self._process.communicate()
