"""Landlock, seccomp and rlimits: needs no install and no root (see landlock(7)).

Landlock guards the files. The seccomp filter closes what it leaves open: sockets, `chmod`, and signals
on older kernels. With no PID namespace to hold them, a bot may not start processes at all, and those of
a build or a logic may not leave its process group.

Where the user may have a mount namespace, a job also gets its own /tmp and /dev/shm, and read-only mounts,
on which reading a file leaves no access time for another bot to see.
"""

import os
import stat
import struct
from contextlib import ExitStack, suppress

from judger.sandbox import linux
from judger.sandbox.base import MAX_TASKS_IF_CORES_SHOW, SHARED_PLACES, Job, Process, Sandbox, Unavailable
from judger.sandbox.batch import check_confinement
from judger.sandbox.chmod import ChmodHelper
from judger.sandbox.host import HostProcess
from judger.sandbox.seccomp import Policy, build_filter

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_FOR_VERSION = _RULE_PATH_BENEATH = 1

_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR, _TRUNCATE = 1, 2, 4, 8, 1 << 14
_READ = _EXECUTE | _READ_FILE | _READ_DIR
_FOR_FILES = _EXECUTE | _WRITE_FILE | _READ_FILE | _TRUNCATE
_RIGHTS_BY_VERSION = {1: 13, 2: 14}  # how many bits; 15 from version 3
_SCOPED_FROM_VERSION = 6
_SCOPE_SOCKETS_AND_SIGNALS = 3

# Libraries cope if these are missing, but not if they are there and unreadable.
_MACHINE_FACTS = (
    "/proc/cpuinfo", "/proc/meminfo", "/proc/stat", "/sys/devices/system/cpu",
    "/etc/mime.types", "/etc/os-release", "/etc/passwd", "/etc/group", "/etc/nsswitch.conf",
)  # fmt: skip
_DEVICES = ("/dev/zero", "/dev/random", "/dev/urandom")


class Landlock(Sandbox):
    name = "landlock"

    def __init__(self, version: int, own_mounts: bool = False) -> None:
        self._own_mounts = own_mounts
        self._version = version
        self._scoped = version >= _SCOPED_FROM_VERSION
        self._all_rights = (1 << _RIGHTS_BY_VERSION.get(version, 15)) - 1

    def _spawn(self, job: Job, cleanup: ExitStack) -> Process:
        process = HostProcess(job, cleanup)
        process.can_fork, process.max_tasks = job.writable, MAX_TASKS_IF_CORES_SHOW
        scratch = process.make_disk_folder()
        env = process.environment(scratch, process.notices)
        if not job.writable:
            process.folder = process.copy_to_disk(job.folder)
            env["JUDGER_SHM"] = scratch  # Python's own use of /dev/shm needs more processes
        writable = {folder: folder for folder in process.disk_folders}
        if self._own_mounts:
            writable |= {place: process.make_disk_folder() for place in SHARED_PLACES}
        covered = [path for path in _lent(process) for place in SHARED_PLACES if path.startswith(f"{place}/")]
        helper = ChmodHelper(cleanup) if job.writable else None
        with ExitStack() as setup:
            ruleset = self._ruleset(process, setup)
            self._filter(job, chmod=job.writable)  # cached here, for every child that needs no id in it

            def confine() -> None:
                if self._own_mounts:
                    linux.mount_read_only(covered, but=writable)
                self._allow(ruleset, "/proc/self", _READ)
                linux.drop_privileges()
                linux.die_with_parent()
                linux.syscall(_RESTRICT_SELF, ruleset, 0)
                linux.install_filter(self._filter(job, chmod=helper is not None and helper.enlist()))

            process.launch(env, confine)
        if helper:
            helper.serve(process.disk_folders)
        return process

    def protections(self) -> dict[str, str]:
        return {
            "files": f"Landlock ABI {self._version}" + ", on read-only mounts" * self._own_mounts,
            "network": "seccomp",
            "memory": "polled",
            "processes": "no fork; threads polled",
            "scratch": "polled",
        }

    def _ruleset(self, process: Process, setup: ExitStack) -> int:
        # An older kernel accepts the longer structure as long as the rest is zero.
        attributes = struct.pack("QQQ", self._all_rights, 0, _SCOPE_SOCKETS_AND_SIGNALS * self._scoped)
        ruleset = linux.syscall(_CREATE_RULESET, attributes, len(attributes), 0)
        setup.callback(os.close, ruleset)
        for path in (*_lent(process), *_DEVICES, *filter(os.path.exists, _MACHINE_FACTS)):
            self._allow(ruleset, path, _READ)
        for path in (*process.disk_folders, "/dev/null"):
            self._allow(ruleset, path, self._all_rights)
        return ruleset

    def _allow(self, ruleset: int, path: str, rights: int) -> None:
        fd = os.open(path, os.O_PATH)
        try:
            if not stat.S_ISDIR(os.fstat(fd).st_mode):
                rights &= _FOR_FILES
            linux.syscall(_ADD_RULE, ruleset, _RULE_PATH_BENEATH, struct.pack("=Qi", rights, fd), 0)
        finally:
            os.close(fd)

    def _filter(self, job: Job, chmod: bool) -> bytes:
        only_signal = None if self._scoped else os.getpid()
        truncate = bool(self._all_rights & _TRUNCATE)
        return build_filter(
            Policy(job.writable, namespaces=False, truncate=truncate, only_signal=only_signal, chmod=chmod)
        )


def _lent(process: Process) -> tuple[str, ...]:
    return *process.job.readable, process.job.folder, process.notices


def open_sandbox() -> Sandbox:
    try:
        version = linux.syscall(_CREATE_RULESET, None, 0, _ASK_FOR_VERSION)
    except OSError as error:
        raise Unavailable(
            f"this kernel does not offer it ({error.strerror}); it came in Linux 5.13"
        ) from None
    with suppress(Unavailable):
        check_confinement(sandbox := Landlock(version, own_mounts=True))
        return sandbox
    check_confinement(sandbox := Landlock(version))
    return sandbox
