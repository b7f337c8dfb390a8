"""A job that runs as a child of the judger, which is how every back end but Docker runs it.

The child leads a session of its own, so that a terminal's Ctrl-C reaches only the judger, and one
signal to its group ends it all. It stays unreaped until the end, so the group's id cannot be reused.
"""

import errno
import os
import resource
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from judger.errors import JudgerFault
from judger.sandbox.base import MB, SEE_DOCTOR, Breach, Process, allocation_ceiling
from judger.sandbox.meter import Meter
from judger.sandbox.workspace import workspace

_MAX_FILES, _MAX_DEPTH = 10_000, 64


class HostProcess(Process):
    helpers = 0  # the sandbox's own processes, above the job's
    _next_count = 0.0

    def make_scratch(self) -> str:
        """A scratch folder on disk. `check_limits` watches its size."""
        scratch = self.cleanup.enter_context(workspace().folder())
        self.disk_folders.append(scratch)
        return scratch

    def launch(self, scratch: str, confine: Callable[[], None]) -> None:
        """`confine` runs in the child, between fork and exec, which spares us a second interpreter."""
        command = self.job.command
        try:
            self._fork(command, scratch, confine)
        except OSError as error:
            if error.errno not in (errno.ENOENT, errno.ENOEXEC, errno.EACCES) or error.filename != command[0]:
                raise
            # The program's own fault, so it fails as it would in a shell.
            complain = ["/bin/sh", "-c", 'echo "$0" >&2; exit 127', f"{command[0]}: {error.strerror}"]
            self._fork(complain, scratch, confine)
        except subprocess.SubprocessError:
            raise JudgerFault(f"The kernel refused to set the sandbox up.{SEE_DOCTOR}") from None

    def launch_wrapped(self, script: str, command: Sequence[str], pass_fds: Sequence[int]) -> None:
        """For a `command` that confines the job by itself. A shell runs `script` first, on our word.

        That is 4 ms quicker than `launch`, as the judger's memory need not be forked.
        """
        note = self.cleanup.enter_context(workspace().blank_note("group"))
        shell = ["/bin/sh", "-ec", f'read -r go; {script} exec "$@"', "sh"]
        self._start([*shell, *command], "/tmp", pass_fds=pass_fds)
        os.symlink(str(self._child.pid), note)
        for limit, value in self._limits().items():
            resource.prlimit(self._child.pid, limit, (value, value))
        os.write(self.stdin, b"\n")

    def exit_status(self) -> int | None:
        if not hasattr(os, "waitid"):  # macOS before Python 3.13
            return self._child.poll()
        ended = os.waitid(os.P_PID, self._child.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT)
        if ended is None:
            return None
        return ended.si_status if ended.si_code == os.CLD_EXITED else -ended.si_status

    def check_limits(self) -> Breach | None:
        breach = super().check_limits()
        if breach is None and self.disk_folders and (began := time.monotonic()) >= self._next_count:
            room = self.job.scratch_mb * MB - self.meter.nameless_file_bytes()
            if not _fit_in(room, self.disk_folders):
                limits = f"{self.job.scratch_mb} MB, {_MAX_FILES} files or {_MAX_DEPTH} nested folders"
                return Breach(f"wrote more than {limits}, or locked a folder")
            # Many files must not keep the judger counting for more than a fifth of its time.
            self._next_count = began + 5 * (time.monotonic() - began)
        return breach

    def kill(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._child.pid, signal.SIGKILL)

    def _fork(self, command: Sequence[str], scratch: str, confine: Callable[[], None]) -> None:
        note = self.cleanup.enter_context(workspace().blank_note("group"))
        limits = self._limits()

        def prepare_child() -> None:
            # The child holds the janitor's pipe until it execs, so this note cannot come too late.
            os.symlink(str(os.getpid()), note)
            confine()
            for limit, value in limits.items():
                resource.setrlimit(limit, (value, value))

        self._start(command, scratch, prepare_child=prepare_child)

    def _start(
        self,
        command: Sequence[str],
        scratch: str,
        prepare_child: Callable[[], None] | None = None,
        pass_fds: Sequence[int] = (),
    ) -> None:
        if sys.platform == "linux":
            from judger.sandbox import linux

            linux.adopt_orphans()
        self._child = child = subprocess.Popen(
            command,
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd=self.job.folder,
            env={**self.job.env, "HOME": scratch, "TMPDIR": scratch},
            umask=0o022,
            start_new_session=True,
            pass_fds=pass_fds,
            preexec_fn=prepare_child,
        )
        self.meter = Meter(child.pid, self.helpers)
        self.cleanup.callback(self._end)
        assert child.stdin and child.stdout and child.stderr
        self.stdin, self.stdout, self.stderr = (
            child.stdin.fileno(),
            child.stdout.fileno(),
            child.stderr.fileno(),
        )

    def _limits(self) -> dict[int, int]:
        limits = {
            resource.RLIMIT_CORE: 0,
            resource.RLIMIT_NOFILE: 1024,
            resource.RLIMIT_FSIZE: self.job.scratch_mb * MB,
        }
        if sys.platform == "linux":
            limits[resource.RLIMIT_DATA] = allocation_ceiling(self.job)
        for limit, value in limits.items():
            if (hard := resource.getrlimit(limit)[1]) != resource.RLIM_INFINITY:
                limits[limit] = min(value, hard)
        return limits

    def _end(self) -> None:
        self.kill()
        with self._child:
            self._child.wait()
        with suppress(ChildProcessError):
            while True:
                os.waitpid(-self._child.pid, 0)


def _fit_in(room: int, folders: list[str]) -> bool:
    pending, files = [(folder, 0) for folder in folders], 0
    while pending and room >= 0:
        folder, depth = pending.pop()
        try:
            with os.scandir(folder) as entries:
                for entry in entries:
                    room -= entry.stat(follow_symlinks=False).st_blocks * 512
                    if (files := files + 1) > _MAX_FILES or depth > _MAX_DEPTH:
                        return False
                    if entry.is_dir(follow_symlinks=False):
                        pending.append((entry.path, depth + 1))
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:  # locked, so it could hide anything
            return False
    return room >= 0
