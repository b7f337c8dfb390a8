"""Builds the seccomp filter, an allow-list in classic BPF (see seccomp(2))."""

import errno
import os
import struct
from functools import lru_cache
from typing import NamedTuple

from judger.sandbox.base import Unavailable
from judger.sandbox.syscalls import CONDITIONAL, EXTENDED_ATTRIBUTES, FILE_METADATA, HARMLESS

# For each machine: its column in the tables, and its AUDIT_ARCH value.
_MACHINES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}

_LOAD, _AND, _JUMP_IF_EQUAL, _JUMP_IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_NUMBER_OFFSET, _ARCH_OFFSET, _ARGUMENTS_OFFSET = 0, 4, 16

_CLONE_THREAD = 0x00010000
_CLONE_ESCAPES = 0x7E028080  # every CLONE_NEW* flag, and CLONE_PARENT
_SOCK_STREAM, _SOCK_TYPE_MASK = 1, 0xF
# Descriptor flags, duplicates, locks and the size of a pipe. Not F_SETOWN or leases, which reach others.
_FCNTLS = (0, 1, 2, 3, 4, 5, 6, 7, 36, 37, 38, 1030, 1032)
_IOCTLS = (0x541B, 0x5421, 0x5450, 0x5451)  # FIONREAD, FIONBIO, FIONCLEX, FIOCLEX
_PRCTLS = (15, 16, 23)  # PR_SET_NAME, PR_GET_NAME, PR_CAPBSET_READ


def _op(code: int, value: int, if_true: int = 0, if_false: int = 0) -> bytes:
    return struct.pack("=HBBI", code, if_true, if_false, value)


def _fail(number: int) -> bytes:
    return _op(_RETURN, 0x00050000 | number)


_ALLOW = _op(_RETURN, 0x7FFF0000)
_KILL = _op(_RETURN, 0x80000000)
_DENY = _fail(errno.EPERM)
_PRETEND = _fail(0)
# As on an old kernel, so that libraries fall back: clone3, whose flags we cannot see, to clone.
_UNKNOWN = _fail(errno.ENOSYS)


class Policy(NamedTuple):
    fork: bool
    namespaces: bool  # it sees no files or processes but its own
    truncate: bool = True
    file_metadata: bool = False
    only_signal: int | None = None  # the one process that it may signal, if nothing else confines signals


@lru_cache(maxsize=4)
def build_filter(policy: Policy) -> bytes:
    fork, namespaces, truncate, file_metadata, only_signal = policy
    # Before its third version Landlock lets a read-only open truncate a file.
    modes = (os.O_RDONLY, os.O_WRONLY, os.O_RDWR, os.O_WRONLY | os.O_TRUNC, os.O_RDWR | os.O_TRUNC)
    required_flags = 0 if fork else _CLONE_THREAD
    signals = _ALLOW if only_signal is None else _only_if(0, (only_signal, 0))
    rules = {
        **dict.fromkeys(HARMLESS, _ALLOW),
        # Linkers and `cp` stop if these fail, so they succeed and do nothing.
        **dict.fromkeys(FILE_METADATA, _ALLOW if file_metadata else _PRETEND),
        **dict.fromkeys(EXTENDED_ATTRIBUTES, _fail(errno.ENOTSUP)),
        **dict.fromkeys(("fork", "vfork"), _ALLOW if fork else _DENY),
        **dict.fromkeys(("setsid", "setpgid"), _ALLOW if namespaces else _DENY),
        **dict.fromkeys(("kill", "tkill", "tgkill"), signals),
        "clone": _only_if(0, (required_flags,), mask=_CLONE_ESCAPES | required_flags),
        "open": _only_if(1, modes, mask=os.O_ACCMODE | os.O_TRUNC),
        "openat": _only_if(2, modes, mask=os.O_ACCMODE | os.O_TRUNC),
        "truncate": _ALLOW if truncate else _DENY,
        "socket": _DENY,
        # A datagram pair could still write to any socket that has a path.
        "socketpair": _only_if(1, (_SOCK_STREAM,), mask=_SOCK_TYPE_MASK),
        "fcntl": _only_if(1, _FCNTLS),
        "ioctl": _only_if(1, _IOCTLS, otherwise=_fail(errno.ENOTTY)),
        "prctl": _only_if(0, _PRCTLS, otherwise=_fail(errno.EINVAL)),
        "prlimit64": _only_if(0, (0,)),
        "sched_setaffinity": _only_if(0, (0,)),
    }
    if namespaces and not file_metadata:
        # Of what is not its own it could change only the devices, and these modes leave them usable.
        for name, argument in {"chmod": 1, "fchmod": 1, "fchmodat": 2}.items():
            rules[name] = _only_if(argument, (0o666,), mask=0o7666, otherwise=_PRETEND)
    column, architecture = _machine()
    numbers = HARMLESS | FILE_METADATA | EXTENDED_ATTRIBUTES | CONDITIONAL
    by_number = {numbers[name][column]: rule for name, rule in rules.items()}
    runs: list[tuple[int, bytes]] = []
    for number in range(max(filter(None, by_number)) + 2):
        if not runs or by_number.get(number, _UNKNOWN) != runs[-1][1]:
            runs.append((number, by_number.get(number, _UNKNOWN)))
    check_architecture = _op(_LOAD, _ARCH_OFFSET) + _op(_JUMP_IF_EQUAL, architecture, if_true=1) + _KILL
    return check_architecture + _op(_LOAD, _NUMBER_OFFSET) + _search(runs)


def _search(runs: list[tuple[int, bytes]]) -> bytes:
    """Each run is its first call's number and a rule that ends in a return.

    A binary search, because the kernel tries a new filter on every call's number, at each bot's start.
    """
    if len(runs) == 1:
        return runs[0][1]
    middle = len(runs) // 2
    below = _search(runs[:middle])
    return _op(_JUMP_IF_AT_LEAST, runs[middle][0], if_true=len(below) // 8) + below + _search(runs[middle:])


def _only_if(
    argument: int, values: tuple[int, ...], mask: int = 0xFFFFFFFF, otherwise: bytes = _DENY
) -> bytes:
    """Looks at the low half of the argument, which is all that the kernel uses of these."""
    tests = [_op(_JUMP_IF_EQUAL, value, if_true=len(values) - index) for index, value in enumerate(values)]
    return b"".join(
        [_op(_LOAD, _ARGUMENTS_OFFSET + 8 * argument), _op(_AND, mask), *tests, otherwise, _ALLOW]
    )


def _machine() -> tuple[int, int]:
    machine = os.uname().machine
    if machine not in _MACHINES:
        raise Unavailable(f"there is no system call filter for {machine}")
    return _MACHINES[machine]
