"""Builds the seccomp filter, an allow-list in classic BPF (see seccomp(2))."""

import errno
import os
import struct
from functools import cache

from judger.sandbox.base import Unavailable
from judger.sandbox.syscalls import CONDITIONAL, EXTENDED_ATTRIBUTES, FILE_METADATA, HARMLESS, Table

# For each machine: its column in the tables, and its AUDIT_ARCH value.
_MACHINES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}

_LOAD, _AND, _JUMP_IF_EQUAL, _RETURN = 0x20, 0x54, 0x15, 0x06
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


def build_filter(*, fork: bool, leave_group: bool, file_metadata: bool, only_signal: int | None) -> bytes:
    """`only_signal` is the one process that may be signalled, where nothing else confines signals."""
    signals = _ALLOW if only_signal is None else _only_if(0, (only_signal, 0))
    rules = {
        "clone": _only_if(0, (0,), mask=_CLONE_ESCAPES)
        if fork
        else _only_if(0, (_CLONE_THREAD,), mask=_CLONE_ESCAPES | _CLONE_THREAD),
        **dict.fromkeys(("fork", "vfork"), _ALLOW if fork else _DENY),
        **dict.fromkeys(("setsid", "setpgid"), _ALLOW if leave_group else _DENY),
        **dict.fromkeys(("kill", "tkill", "tgkill"), signals),
    }
    return (
        _common_rules(file_metadata)
        + _dispatch(CONDITIONAL, rules)
        # As on an old kernel, so that libraries fall back: clone3, whose flags we cannot see, to clone.
        + _fail(errno.ENOSYS)
    )


@cache
def _common_rules(file_metadata: bool) -> bytes:
    # Before its third version Landlock lets a read-only open truncate a file.
    modes = (os.O_RDONLY, os.O_WRONLY, os.O_RDWR, os.O_WRONLY | os.O_TRUNC, os.O_RDWR | os.O_TRUNC)
    rules = {
        "open": _only_if(1, modes, mask=os.O_ACCMODE | os.O_TRUNC),
        "openat": _only_if(2, modes, mask=os.O_ACCMODE | os.O_TRUNC),
        "socket": _DENY,
        # A datagram pair could still write to any socket that has a path.
        "socketpair": _only_if(1, (_SOCK_STREAM,), mask=_SOCK_TYPE_MASK),
        "fcntl": _only_if(1, _FCNTLS),
        "ioctl": _only_if(1, _IOCTLS, otherwise=_fail(errno.ENOTTY)),
        "prctl": _only_if(0, _PRCTLS, otherwise=_fail(errno.EINVAL)),
        "prlimit64": _only_if(0, (0,)),
        "sched_setaffinity": _only_if(0, (0,)),
    }
    return b"".join(
        [
            _op(_LOAD, _ARCH_OFFSET),
            _op(_JUMP_IF_EQUAL, _machine()[1], if_true=1),
            _KILL,
            _op(_LOAD, _NUMBER_OFFSET),
            _dispatch(CONDITIONAL, rules),
            _dispatch(HARMLESS, dict.fromkeys(HARMLESS, _ALLOW)),
            # Linkers and `cp` stop if these fail, so they succeed and do nothing.
            _dispatch(FILE_METADATA, dict.fromkeys(FILE_METADATA, _ALLOW if file_metadata else _PRETEND)),
            _dispatch(EXTENDED_ATTRIBUTES, dict.fromkeys(EXTENDED_ATTRIBUTES, _fail(errno.ENOTSUP))),
        ]
    )


def _dispatch(table: Table, rules: dict[str, bytes]) -> bytes:
    """Every rule ends in a return, so the call's number stays loaded for the next test."""
    column = _machine()[0]
    return b"".join(
        _op(_JUMP_IF_EQUAL, number, if_false=len(rule) // 8) + rule
        for name, rule in rules.items()
        if (number := table[name][column]) is not None
    )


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
