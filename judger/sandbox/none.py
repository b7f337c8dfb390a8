"""Runs a job with no sandbox on Linux. The clocks and the polled limits still apply."""

import os
import signal
from contextlib import ExitStack, suppress

from judger.sandbox import linux
from judger.sandbox.base import MAX_TASKS_IF_CORES_SHOW, Job, Process, Sandbox, Unconfining
from judger.sandbox.host import HostProcess


class NoSandbox(Unconfining):
    def _spawn(self, job: Job, cleanup: ExitStack) -> Process:
        process = _Unconfined(job, cleanup)
        process.launch(process.environment(process.make_disk_folder(), process.notices), _tie_to_parent)
        return process


def _tie_to_parent() -> None:
    linux.die_with_parent()
    linux.let_parent_debug()


class _Unconfined(HostProcess):
    max_tasks = MAX_TASKS_IF_CORES_SHOW

    def kill(self) -> None:
        # Here a child can leave the group.
        self.meter.survey()
        for pid in self.meter.threads:
            with suppress(OSError):
                os.kill(pid, signal.SIGKILL)
        super().kill()


def open_sandbox() -> Sandbox:
    return NoSandbox()
