"""Builds the seccomp filter, an allow-list in classic BPF (see seccomp(2))."""

import errno
import os
import struct
from functools import lru_cache
from typing import NamedTuple

from judger.sandbox import syscalls
from judger.sandbox.base import Unavailable

# For each machine: its column in the tables, and its AUDIT_ARCH value.
_MACHINES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}

_LOAD, _AND, _JUMP_IF_EQUAL, _JUMP_IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_NUMBER_OFFSET, _ARCH_OFFSET, _ARGUMENTS_OFFSET = 0, 4, 16

_CLONE_THREAD, _CLONE_FILES = 0x00010000, 0x400
_CLONE_ESCAPES = 0x7E028080  # every CLONE_NEW* flag, and CLONE_PARENT
_AF_UNIX, _SOCK_STREAM, _SOCK_SEQPACKET, _SOCK_TYPE_MASK = 1, 1, 5, 0xF
# Descriptor flags, duplicates, and questions. Not F_SETOWN or leases, which reach others.
_FCNTLS = (0, 1, 2, 3, 4, 5, 36, 1030, 1032, 1033, 1034)
_FCNTL_LOCKS = (6, 7, 37, 38)
_CLOSE_RANGE_CLOEXEC = 4
_MADV_EVICTIONS = (20, 21)  # MADV_COLD, MADV_PAGEOUT
_FUTEX_PRIVATE, _FUTEX_COMMAND, _FUTEX_WAITS = 0x80, 0x7F, (0, 9)
_CHMODS = ("chmod", "fchmod", "fchmodat", "fchmodat2")
_IOCTLS = (0x541B, 0x5421, 0x5450, 0x5451)  # FIONREAD, FIONBIO, FIONCLEX, FIOCLEX
_PRCTLS = (15, 16, 23)  # PR_SET_NAME, PR_GET_NAME, PR_CAPBSET_READ


def _op(code: int, value: int, if_true: int = 0, if_false: int = 0) -> bytes:
    return struct.pack("=HBBI", code, if_true, if_false, value)


def _fail(number: int) -> bytes:
    return _op(_RETURN, 0x00050000 | number)


_ALLOW = _op(_RETURN, 0x7FFF0000)
_KILL = _op(_RETURN, 0x80000000)
_ASK_LISTENER = _op(_RETURN, 0x7FC00000)
_DENY = _fail(errno.EPERM)
_UNSUPPORTED = _fail(95)  # EOPNOTSUPP
_PRETEND = _fail(0)
# As on an old kernel, so that libraries fall back: clone3, whose flags we cannot see, to clone.
_UNKNOWN = _fail(38)  # ENOSYS, by number since the judger itself may not run on Linux


class Policy(NamedTuple):
    fork: bool
    namespaces: bool  # it sees no files or processes but its own
    truncate: bool = True
    file_metadata: bool = False
    only_signal: int | None = None  # the one process that it may signal, if nothing else confines signals
    chmod: bool = False  # something else confines it
    chmod_for_all: bool = False  # but only to modes that let everyone read and write
    cgroup: bool = False
    machine: str = os.uname().machine


@lru_cache(maxsize=8)
def build_filter(policy: Policy) -> bytes:
    # Before its third version Landlock lets a read-only open truncate a file.
    modes = (os.O_RDONLY, os.O_WRONLY, os.O_RDWR, os.O_WRONLY | os.O_TRUNC, os.O_RDWR | os.O_TRUNC)
    # A thread must share its process's descriptors, or we would not see them.
    thread = _CLONE_THREAD | _CLONE_FILES
    clones = (thread, 0, _CLONE_FILES) if policy.fork else (thread,)
    signals = _ALLOW if policy.only_signal is None else _only_if(0, (policy.only_signal, 0))
    local_sockets = policy.namespaces and policy.fork
    rules = {
        **dict.fromkeys(syscalls.HARMLESS, _ALLOW),
        **dict.fromkeys(syscalls.IGNORED, _PRETEND),
        **dict.fromkeys(syscalls.LOCAL_SOCKETS, _ALLOW if local_sockets else _DENY),
        **dict.fromkeys(syscalls.NAMELESS_MEMORY, _ALLOW if policy.cgroup else _UNKNOWN),
        # Linkers and `cp` stop if these fail, so they succeed and do nothing.
        **dict.fromkeys(syscalls.FILE_METADATA, _ALLOW if policy.file_metadata else _PRETEND),
        **dict.fromkeys((*syscalls.EXTENDED_ATTRIBUTES, "fallocate"), _UNSUPPORTED),
        **dict.fromkeys(("fork", "vfork"), _ALLOW if policy.fork else _DENY),
        **dict.fromkeys(("kill", "tkill", "tgkill"), signals),
        "setpgid": _ALLOW if policy.namespaces else _DENY,
        "clone": _only_if(0, clones, mask=_CLONE_ESCAPES | thread),
        "close_range": _only_if(2, (0, _CLOSE_RANGE_CLOEXEC), otherwise=_UNKNOWN),
        "open": _only_if(1, modes, mask=os.O_ACCMODE | os.O_TRUNC),
        "openat": _only_if(2, modes, mask=os.O_ACCMODE | os.O_TRUNC),
        "truncate": _ALLOW if policy.truncate else _DENY,
        "socket": _only_if(0, (_AF_UNIX,)) if local_sockets else _DENY,
        # A datagram pair could still write to any socket that has a path.
        "socketpair": _only_if(1, (_SOCK_STREAM, _SOCK_SEQPACKET), mask=_SOCK_TYPE_MASK),
        "fcntl": _only_if(1, _FCNTLS, otherwise=_only_if(1, _FCNTL_LOCKS, then=_PRETEND)),
        "ioctl": _only_if(1, _IOCTLS, otherwise=_fail(errno.ENOTTY)),
        "prctl": _only_if(0, _PRCTLS, otherwise=_fail(errno.EINVAL)),
        "prlimit64": _only_if(0, (0,)),
        "setpriority": _only_if(1, (0,), then=_PRETEND),
        # These would empty the page cache, or tell what is in it.
        "madvise": _only_if(2, _MADV_EVICTIONS, then=_PRETEND, otherwise=_ALLOW),
        "preadv2": _only_if(5, (0,), otherwise=_UNSUPPORTED),
        "futex": _ALLOW,
    }
    if not (policy.fork or policy.namespaces):
        # The only other process that it could wake is another bot, waiting on a library's page.
        wait = _only_if(1, _FUTEX_WAITS, mask=_FUTEX_COMMAND)
        rules["futex"] = _only_if(1, (_FUTEX_PRIVATE,), mask=_FUTEX_PRIVATE, otherwise=wait)
    if policy.chmod:
        rules |= dict.fromkeys(_CHMODS, _ALLOW)
    elif policy.chmod_for_all:
        # Of what is not its own it could change only the devices, and these modes leave them usable.
        for name, argument in {"chmod": 1, "fchmod": 1, "fchmodat": 2}.items():
            rules[name] = _only_if(argument, (0o666,), mask=0o7666, otherwise=_PRETEND)
    return _compile(rules, _UNKNOWN, policy.machine)


def build_chmod_filter() -> bytes:
    return _compile(dict.fromkeys(_CHMODS, _ASK_LISTENER), _ALLOW, os.uname().machine)


def number(name: str, machine: str = os.uname().machine) -> int:
    """Return a system call's number, or -1 if that machine has no such call."""
    found = syscalls.ALL[name][_MACHINES[machine][0]]
    return -1 if found is None else found


def _compile(rules: dict[str, bytes], otherwise: bytes, machine: str) -> bytes:
    if machine not in _MACHINES:
        raise Unavailable(f"there is no system call filter for {machine}")
    by_number = {number(name, machine): rule for name, rule in rules.items()}
    runs: list[tuple[int, bytes]] = []
    for call in range(max(by_number) + 2):
        if not runs or by_number.get(call, otherwise) != runs[-1][1]:
            runs.append((call, by_number.get(call, otherwise)))
    is_native = _op(_LOAD, _ARCH_OFFSET) + _op(_JUMP_IF_EQUAL, _MACHINES[machine][1], if_true=1) + _KILL
    return is_native + _op(_LOAD, _NUMBER_OFFSET) + _search(runs)


def _search(runs: list[tuple[int, bytes]]) -> bytes:
    """Compile a search for a call's rule.

    Each run is its first call's number and a rule that ends in a return.

    A binary search, because the kernel tries a new filter on every call's number, at each bot's start.
    """
    if len(runs) == 1:
        return runs[0][1]
    middle = len(runs) // 2
    below = _search(runs[:middle])
    return _op(_JUMP_IF_AT_LEAST, runs[middle][0], if_true=len(below) // 8) + below + _search(runs[middle:])


def _only_if(
    argument: int,
    values: tuple[int, ...],
    mask: int = 0xFFFFFFFF,
    then: bytes = _ALLOW,
    otherwise: bytes = _DENY,
) -> bytes:
    """Compile a test of an argument's low half, which is all that the kernel uses of these."""
    past = len(values) - 1 + len(otherwise) // 8
    tests = [_op(_JUMP_IF_EQUAL, value, if_true=past - index) for index, value in enumerate(values)]
    return b"".join([_op(_LOAD, _ARGUMENTS_OFFSET + 8 * argument), _op(_AND, mask), *tests, otherwise, then])
