"""A job that runs on Linux as a child of the judger, as in every back end but Docker.

The child leads a session of its own, so that a terminal's Ctrl-C reaches only the judger, and one
signal to its group ends it all. It stays unreaped until the end, so the group's id cannot be reused.
"""

import errno
import os
import resource
import signal
import subprocess
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

from judger.errors import JudgerFault
from judger.sandbox import linux, procfs
from judger.sandbox.base import SEE_DOCTOR, failing
from judger.sandbox.cgroup import Cgroup
from judger.sandbox.limits import Limits, granted_limits, shell_limit_met, wanted_limits
from judger.sandbox.measured import MeasuredProcess
from judger.sandbox.meter import ProcMeter
from judger.sandbox.workspace import workspace, write_note

_MACHINE_ERRORS = (errno.ENOMEM, errno.EAGAIN, errno.EIO, errno.EMFILE, errno.ENFILE)


class HostProcess(MeasuredProcess):
    helpers = 0  # the sandbox's own processes, above the job's
    cgroup: Cgroup | None = None

    def launch(self, env: Mapping[str, str], confine: Callable[[], None]) -> None:
        """Start it. `confine` runs in the child, between fork and exec, which spares us an interpreter."""
        command = self.job.command
        try:
            self._fork(command, env, confine)
        except OSError as error:
            if error.errno in _MACHINE_ERRORS or error.filename != command[0]:
                raise
            self._fork(failing(f"{command[0]}: {error.strerror}"), env, confine)
        except subprocess.SubprocessError:
            raise JudgerFault(f"The kernel refused to set the sandbox up.{SEE_DOCTOR}") from None

    def launch_wrapped(
        self, script: str, command: Sequence[str], env: Mapping[str, str], pass_fds: Sequence[int]
    ) -> None:
        """Start a `command` that confines the job by itself. A shell runs `script` on our word, to exec it.

        That is 4 ms quicker than `launch`, as the judger's memory need not be forked.
        """
        note = self.cleanup.enter_context(workspace().blank_note("group"))
        self._start(["/bin/sh", "-ec", f"read -r go; {script}", "sh", *command], env, pass_fds=pass_fds)
        write_note(note, str(self._child.pid))
        for limit, values in granted_limits(self._limits()).items():
            resource.prlimit(self._child.pid, limit, values)
        self._rein_in(self._child.pid)
        os.write(self.stdin, b"\n")

    def exit_status(self) -> int | None:
        ended = os.waitid(os.P_PID, self._child.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT)
        if ended is None:
            return None
        return ended.si_status if ended.si_code == os.CLD_EXITED else -ended.si_status

    def check_our_faults(self, ending: str, output: str) -> None:
        super().check_our_faults(ending, output)
        if letter := shell_limit_met(self._limits(), f"{ending}\n{output}"):
            raise JudgerFault(
                f"A program {ending}, perhaps because the hard limit `ulimit -H{letter}` is too low. "
                "Start judger from a shell without that limit."
            )

    def kill(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._child.pid, signal.SIGKILL)

    def _fork(self, command: Sequence[str], env: Mapping[str, str], confine: Callable[[], None]) -> None:
        note = self.cleanup.enter_context(workspace().blank_note("group"))
        limits = granted_limits(self._limits())

        def prepare_child() -> None:
            # The child holds the janitor's pipe until it execs, so this note cannot come too late.
            write_note(note, str(os.getpid()))
            self._rein_in(os.getpid())
            confine()
            for limit, values in limits.items():
                resource.setrlimit(limit, values)

        self._start(command, env, prepare_child=prepare_child)

    def _start(
        self,
        command: Sequence[str],
        env: Mapping[str, str],
        prepare_child: Callable[[], None] | None = None,
        pass_fds: Sequence[int] = (),
    ) -> None:
        linux.adopt_orphans()
        self._child = child = subprocess.Popen(
            command,
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd=self.folder,
            env=env,
            umask=0o022,
            start_new_session=True,
            pass_fds=pass_fds,
            preexec_fn=prepare_child,
        )
        self.pid = child.pid
        self.meter = ProcMeter(child.pid, self.files, self.helpers, self.cgroup)
        self.meter.hold_to(self.core)
        self.cleanup.callback(self._end)
        assert child.stdin and child.stdout and child.stderr
        self.stdin, self.stdout, self.stderr = (
            child.stdin.fileno(),
            child.stdout.fileno(),
            child.stderr.fileno(),
        )

    def _limits(self) -> Limits:
        return wanted_limits(self.job.memory_mb, self.job.scratch_mb)

    def _rein_in(self, pid: int) -> None:
        if self.core is not None:
            os.sched_setaffinity(pid, (self.core,))
        with suppress(OSError):
            procfs.write(f"/proc/{pid}/oom_score_adj", 1000)  # if the machine runs out, it goes first

    def _end(self) -> None:
        self.kill()
        with self._child:
            self._child.wait()
        with suppress(ChildProcessError):
            while True:
                os.waitpid(-self._child.pid, 0)
