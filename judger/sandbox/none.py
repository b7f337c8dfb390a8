"""No sandbox: for bots that you trust. The clocks and limits still apply."""

import os
import signal
import sys
from contextlib import ExitStack, suppress

from judger.sandbox.base import MAX_TASKS_IF_CORES_SHOW, Job, Process, Sandbox
from judger.sandbox.host import HostProcess
from judger.sandbox.runtime import Runtime, host_runtime


class NoSandbox(Sandbox):
    name = "none"
    guards_folder = False

    def _spawn(self, job: Job, cleanup: ExitStack) -> Process:
        process = _Unconfined(job, cleanup)
        process.launch(process.environment(process.make_disk_folder(), process.notices), _die_with_parent)
        return process

    def protections(self) -> dict[str, str]:
        polled = "polled" if sys.platform == "linux" else "open"
        return {
            "files": "open",
            "network": "open",
            "memory": polled,
            "processes": polled,
            "scratch": "polled",
        }

    def runtime(self, python: str | None) -> Runtime:
        runtime = host_runtime(python)
        search = f"{os.path.dirname(runtime.python)}:{os.environ.get('PATH', os.defpath)}"
        return runtime._replace(env={"PATH": search})


class _Unconfined(HostProcess):
    max_tasks = MAX_TASKS_IF_CORES_SHOW

    def kill(self) -> None:
        # Here a child can leave the group.
        self.meter.survey()
        for pid in self.meter.threads:
            with suppress(OSError):
                os.kill(pid, signal.SIGKILL)
        super().kill()


def _die_with_parent() -> None:
    if sys.platform == "linux":
        from judger.sandbox import linux

        linux.die_with_parent()


def open_sandbox() -> Sandbox:
    return NoSandbox()
