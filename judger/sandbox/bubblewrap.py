"""bubblewrap: fresh namespaces that hold only the runtime and the bot, with cgroups where we may make them.

Three processes stand in a line: bwrap, its PID 1 inside the namespaces, and the bot. The first two are in
the group that we kill, and the kernel ends everything in a namespace when its PID 1 goes.
"""

import fcntl
import os
import shutil
from contextlib import ExitStack, suppress

from judger.errors import JudgerFault
from judger.sandbox import inside
from judger.sandbox.base import MAX_TASKS, MB, SEE_DOCTOR, SHARED_PLACES, Job, Process, Sandbox, Unavailable
from judger.sandbox.batch import check_confinement, shell_status
from judger.sandbox.cgroup import Cgroup, find_parent
from judger.sandbox.host import HostProcess
from judger.sandbox.seccomp import Policy, build_filter

_HELPERS = 2
_ISOLATION = (
    "--unshare-all", "--unshare-user", "--cap-drop", "ALL", "--die-with-parent",
    "--hostname", "judger", "--proc", "/proc", "--dev", "/dev",
)  # fmt: skip
# bwrap keeps its own stdout open to the end, so the bot's travels as descriptor 3.
_RUN_BWRAP = 'exec "$@" 3>&1 >&2'
_RUN_BOT = 'exec "$@" >&3 3>&-'
_FIRST_FREE_FD = 10


class Bubblewrap(Sandbox):
    name = "bubblewrap"

    def __init__(self, program: str, cgroups: Cgroup | None) -> None:
        self._program = program
        self._cgroups = cgroups
        self._root = os.getuid() == 0
        # RLIMIT_NPROC does not bind root, so only a cgroup could hold back its fork bomb.
        self._bots_fork = cgroups is not None or not self._root

    def _spawn(self, job: Job, cleanup: ExitStack) -> Process:
        process = _Wrapped(job, cleanup)
        process.can_fork = self._bots_fork or job.writable
        if self._cgroups:
            process.cgroup = self._cgroups.make_child(job.memory_mb * MB, MAX_TASKS + _HELPERS, cleanup)
        # bwrap lends the machine's own device files. Anyone could change their dates, and root their modes.
        policy = Policy(
            process.can_fork,
            namespaces=True,
            file_metadata=job.writable and not self._root,
            chmod=not self._root,
            chmod_for_all=job.writable,
            cgroup=bool(self._cgroups),
        )
        inside.write_notices(process, (os.getuid(), os.getgid()), build_filter(policy))
        mounts, fill = _mounts(process)
        with ExitStack() as setup:
            filter_file = _passed_on(os.open(f"{process.notices}/filter", os.O_RDONLY), setup)
            process.status_out, status_in = os.pipe()
            cleanup.callback(os.close, process.status_out)
            status_in = _passed_on(status_in, setup)
            os.set_blocking(process.status_out, False)
            command = [self._program, *_ISOLATION, *mounts, "--chdir", job.folder]
            command += ["--seccomp", str(filter_file), "--json-status-fd", str(status_in), "--"]
            if not self._cgroups:
                # Set outside, it would count all of the user's processes.
                command += ["prlimit", f"--nproc={MAX_TASKS + 1}", "--"]
            command += ["/bin/sh", "-c", fill + _RUN_BOT, "sh", *job.command]
            script = process.cgroup.join_script() if process.cgroup else ""
            if self._root and job.writable:
                script += "umask 0;"  # so that the filter lets a linker make its output executable
            env = process.environment("/tmp", inside.NOTICES)
            process.launch_wrapped(script + _RUN_BWRAP, command, env, (filter_file, status_in))
        return process

    def protections(self) -> dict[str, str]:
        cgroup = f"cgroup v{self._cgroups.version}" if self._cgroups else None
        return {
            "files": "mount namespace",
            "network": "namespace and seccomp",
            "memory": cgroup or "polled",
            "processes": cgroup or ("rlimit" if self._bots_fork else "no fork; threads polled"),
            "scratch": "tmpfs",
        }


class _Wrapped(HostProcess):
    helpers = _HELPERS
    status_out: int

    def exit_status(self) -> int | None:
        status = super().exit_status()
        return status and shell_status(status)

    def check_our_faults(self, ending: str, output: str) -> None:
        if self.exit_status() in (1, 2, 126, 127):
            # bwrap reports an exit code only for a program that it started, and no bot can stop it.
            with suppress(BlockingIOError):
                if b"exit-code" not in os.read(self.status_out, 4096):
                    raise JudgerFault(f"The sandbox did not start: {output.strip()}.{SEE_DOCTOR}")
        super().check_our_faults(ending, output)


def _passed_on(fd: int, setup: ExitStack) -> int:
    """Move a descriptor clear of those that a shell script can name."""
    moved = fcntl.fcntl(fd, fcntl.F_DUPFD_CLOEXEC, _FIRST_FREE_FD)
    os.close(fd)
    setup.callback(os.close, moved)
    return moved


def _mounts(process: HostProcess) -> tuple[list[str], str]:
    """Return bwrap's arguments, and the script that fills the working folder."""
    job, arguments, fill = process.job, [], ""

    def tmpfs(path: str, size: int) -> list[str]:
        process.memory_folders.append(path)
        return ["--size", str(size), "--tmpfs", path]

    for scratch in SHARED_PLACES:
        arguments += tmpfs(scratch, job.scratch_mb * MB)
    for path in job.readable:
        if path.endswith("/include") and not job.writable:
            continue  # each mount takes time, and only builds need headers
        arguments += (
            ["--symlink", os.readlink(path), path] if os.path.islink(path) else ["--ro-bind", path, path]
        )
    arguments += ["--ro-bind", process.notices, inside.NOTICES]
    for name in ("passwd", "group"):
        arguments += ["--symlink", f"{inside.NOTICES}/{name}", f"/etc/{name}"]
    if os.path.exists(inside.ONLINE_CPUS):
        cpus = os.path.dirname(inside.ONLINE_CPUS)
        arguments += ["--ro-bind", cpus, cpus, "--ro-bind", f"{process.notices}/online", inside.ONLINE_CPUS]
    if job.writable:
        arguments += ["--bind", job.folder, job.folder]
    else:
        arguments += ["--ro-bind", job.folder, inside.FILES]
        if process.can_fork:
            start, size = inside.stage_folder(process)
            arguments += tmpfs(job.folder, size)
            fill = f"cp -dR {start}/. .;"  # with hard links kept, as Cargo gives a program two names
        else:  # nor can its shell start `cp`
            arguments += ["--bind", process.copy_to_disk(inside.FILES), job.folder]
    # Through /proc a bot could reset its peak memory, and root could change files of the machine's.
    for path in ("/dev", "/proc", "/"):
        arguments += ["--remount-ro", path]
    return arguments, fill


def open_sandbox() -> Sandbox:
    program = shutil.which("bwrap")
    if program is None:
        raise Unavailable("bwrap is not installed; most Linux systems have it as the package `bubblewrap`")
    if cgroups := find_parent():
        with suppress(Unavailable):
            check_confinement(sandbox := Bubblewrap(program, cgroups))
            return sandbox
    check_confinement(sandbox := Bubblewrap(program, None))
    return sandbox
