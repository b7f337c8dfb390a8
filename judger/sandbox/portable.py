"""Runs a job with no sandbox on Windows and macOS. The clocks and the polled limits still apply."""

import os
import time
from contextlib import ExitStack

from judger.pipes.system import ChildPipes
from judger.sandbox.base import (
    MAX_TASKS_IF_CORES_SHOW,
    MB,
    Breach,
    Job,
    Process,
    Sandbox,
    Unconfining,
    failing,
)
from judger.sandbox.native import native_command, native_variables
from judger.sandbox.portable_meter import Family, PortableMeter

_STUCK_SECONDS = 3.0
_NOT_INHERITED = ("JUDGER_", "PYTHON")  # a bot must play as it would on a server


class Portable(Unconfining):
    def _spawn(self, job: Job, cleanup: ExitStack) -> Process:
        return _PortableProcess(job, cleanup)


class _PortableProcess(Process):
    max_tasks = MAX_TASKS_IF_CORES_SHOW
    meter: PortableMeter

    def __init__(self, job: Job, cleanup: ExitStack) -> None:
        super().__init__(job, cleanup)
        self._cpu = self._asked = self._quiet_since = 0.0
        env = self._users_environment()
        self._pipes = pipes = ChildPipes()
        cleanup.callback(pipes.close)
        self.stdin, self.stdout, self.stderr = pipes.stdin, pipes.stdout, pipes.stderr
        options = dict(zip(("stdin", "stdout", "stderr"), pipes.theirs, strict=True), cwd=job.folder, env=env)
        try:
            self._family = Family(native_command(job.command, env["PATH"], job.folder), **options)
        except OSError as error:
            self._family = Family(failing(f"{job.command[0]}: {error.strerror}"), **options)
        cleanup.callback(self._family.close)
        self.pid = self._family.child.pid
        pipes.started()
        self.meter = PortableMeter(self._family)

    def exit_status(self) -> int | None:
        if (status := self._family.child.poll()) is not None:
            self._family.kill()
            self._pipes.await_output()
        return status

    def kill(self) -> None:
        self._family.kill()

    def has_read(self, written: int) -> bool:
        return self._pipes.has_read(written)

    def is_stuck_on_input(self) -> bool:
        """Tell whether it has used no CPU for some seconds in which we kept asking."""
        now, before, self._cpu = time.monotonic(), self._cpu, self.meter.usage()[0]
        if self._cpu > before or now > self._asked + _STUCK_SECONDS / 4:
            self._quiet_since = now
        self._asked = now
        self.meter.survey()
        return now > self._quiet_since + _STUCK_SECONDS

    def check_limits(self) -> Breach | None:
        self.meter.survey()
        if self.meter.peak_bytes > self.job.memory_mb * MB:
            return self._memory_breach()
        return self._task_breach() or self._if_due(self._disk_breach)

    def _users_environment(self) -> dict[str, str]:
        """Return the job's variables over the user's own, which toolchains such as rustup's need."""
        scratch = self.make_disk_folder()
        own = self.environment(scratch, self.notices) | {"TEMP": scratch, "TMP": scratch, "PYTHONUTF8": "1"}
        del own["HOME"]
        users = {name: value for name, value in os.environ.items() if not name.startswith(_NOT_INHERITED)}
        return native_variables({"PATH": os.defpath} | users | own)


def open_sandbox() -> Sandbox:
    return Portable()
