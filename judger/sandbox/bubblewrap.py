"""bubblewrap: fresh namespaces that hold only the runtime and the bot, with cgroups where we may make them.

Three processes stand in a line: bwrap, its PID 1 inside the namespaces, and the bot. The first two are in
the group that we kill, and the kernel ends everything in a namespace when its PID 1 goes.
"""

import os
import shutil
import tempfile
from contextlib import ExitStack, suppress

from judger.sandbox.base import MAX_TASKS, MB, Breach, Job, Process, Sandbox, Unavailable
from judger.sandbox.batch import check_confinement, shell_status
from judger.sandbox.cgroup import Cgroup, Parents, find_parents
from judger.sandbox.host import HostProcess
from judger.sandbox.seccomp import Policy, build_filter

_HELPERS = 2
_ISOLATION = (
    "--unshare-all", "--unshare-user", "--cap-drop", "ALL", "--die-with-parent",
    "--hostname", "judger", "--proc", "/proc", "--dev", "/dev",
)  # fmt: skip


class Bubblewrap(Sandbox):
    name = "bubblewrap"

    def __init__(self, program: str, cgroups: Parents | None) -> None:
        self._program = program
        self._cgroups = cgroups
        self._root = os.getuid() == 0
        # RLIMIT_NPROC does not bind root, so only a cgroup could hold back its fork bomb.
        self._bots_fork = cgroups is not None or not self._root

    def _spawn(self, job: Job, cleanup: ExitStack) -> Process:
        process = _Wrapped(job, cleanup)
        process.can_fork = self._bots_fork or job.writable
        with ExitStack() as setup:
            if self._cgroups:
                process.cgroup = Cgroup(self._cgroups, job.memory_mb * MB, MAX_TASKS + _HELPERS, cleanup)
            # Root owns the device files that bwrap lends, and could change their modes for everyone.
            program = build_filter(Policy(process.can_fork, namespaces=True, file_metadata=not self._root))
            # Not memfd_create, which conda's builds of Python lack.
            filter_file = setup.enter_context(tempfile.TemporaryFile(buffering=0)).fileno()
            os.pwrite(filter_file, program, 0)
            process.status_out, status_in = os.pipe()
            cleanup.callback(os.close, process.status_out)
            setup.callback(os.close, status_in)
            os.set_blocking(process.status_out, False)
            command = [self._program, *_ISOLATION, *_mounts(job), "--chdir", job.folder]
            command += ["--seccomp", str(filter_file), "--json-status-fd", str(status_in), "--"]
            if not self._cgroups:
                # Set outside, it would count all of the user's processes.
                command += ["prlimit", f"--nproc={MAX_TASKS + 1}", "--"]
            script = process.cgroup.join_script() if process.cgroup else ""
            if self._root and job.writable:
                script += "umask 0;"  # so that the filter lets a linker make its output executable
            process.launch_wrapped(script, [*command, *job.command], (filter_file, status_in))
        return process

    def protections(self) -> dict[str, str]:
        cgroup = f"cgroup v{self._cgroups.version}" if self._cgroups else None
        return {
            "files": "mount namespace",
            "network": "namespace and seccomp",
            "memory": cgroup or "polled, with an rlimit behind it",
            "processes": cgroup or ("rlimit" if self._bots_fork else "no fork; threads polled"),
            "scratch": "tmpfs",
        }


class _Wrapped(HostProcess):
    helpers = _HELPERS
    cgroup: Cgroup | None = None
    status_out: int
    _bot_ran = False

    def exit_status(self) -> int | None:
        status = super().exit_status()
        if status in (1, 2) and not self._bot_ran:
            # The shell or bwrap failed, or the bot did.
            # bwrap reports an exit code only for a program that it started, and no bot can stop it.
            with suppress(BlockingIOError):
                self._bot_ran = b"exit-code" in os.read(self.status_out, 4096)
            self.never_ran = not self._bot_ran
        return status and shell_status(status)

    def check_limits(self) -> Breach | None:
        if self.cgroup:
            self.meter.raise_cpu_to(self.cgroup.cpu_seconds())
        return super().check_limits()

    def _killed_for_memory(self) -> bool:
        return self.cgroup is not None and self.cgroup.killed_for_memory()


def _mounts(job: Job) -> list[str]:
    arguments = []
    for scratch in ("/tmp", "/dev/shm"):
        arguments += ["--size", str(job.scratch_mb * MB), "--tmpfs", scratch]
    for path in job.readable:
        if path.endswith("/include") and not job.writable:
            continue  # each mount takes time, and only builds need headers
        arguments += (
            ["--symlink", os.readlink(path), path] if os.path.islink(path) else ["--ro-bind", path, path]
        )
    arguments += ["--bind" if job.writable else "--ro-bind", job.folder, job.folder]
    return [*arguments, "--remount-ro", "/dev", "--remount-ro", "/"]


def open_sandbox() -> Sandbox:
    program = shutil.which("bwrap")
    if program is None:
        raise Unavailable("bwrap is not installed; most Linux systems have it as the package `bubblewrap`")
    if cgroups := find_parents():
        with suppress(Unavailable):
            check_confinement(sandbox := Bubblewrap(program, cgroups))
            return sandbox
    check_confinement(sandbox := Bubblewrap(program, None))
    return sandbox
