"""The few Linux calls that Python's standard library lacks."""

import ctypes
import os
import signal
import struct

_PR_SET_PDEATHSIG, _PR_SET_SECCOMP, _PR_SET_CHILD_SUBREAPER, _PR_SET_NO_NEW_PRIVS = 1, 22, 36, 38
_SECCOMP_MODE_FILTER = 2
_SECCOMP_SET_MODE_FILTER, _SECCOMP_NEW_LISTENER = 1, 8
_CAPABILITY_VERSION_3 = 0x20080522

_libc = ctypes.CDLL(None, use_errno=True)


def syscall(number: int, *arguments: int | bytes | None) -> int:
    return _call("syscall", number, *arguments)


def die_with_parent() -> None:
    _call("prctl", _PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)


def adopt_orphans() -> None:
    """Orphaned descendants become our children, so that we can wait until they are gone."""
    _call("prctl", _PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def drop_privileges() -> None:
    """For good: not even root gets capabilities back from an exec."""
    _call("prctl", _PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    _call("capset", struct.pack("Ii", _CAPABILITY_VERSION_3, 0), bytes(24))


def install_filter(program: bytes) -> None:
    buffer = ctypes.create_string_buffer(program)
    _call("prctl", _PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, _sock_fprog(buffer), 0, 0)


def install_listener(seccomp_call: int, program: bytes) -> int:
    """Install a filter, and return the descriptor on which the calls that it passes on arrive."""
    buffer = ctypes.create_string_buffer(program)
    return syscall(seccomp_call, _SECCOMP_SET_MODE_FILTER, _SECCOMP_NEW_LISTENER, _sock_fprog(buffer))


def _sock_fprog(buffer: "ctypes.Array[ctypes.c_char]") -> bytes:
    return struct.pack("HP", len(buffer) // 8, ctypes.addressof(buffer))


def _call(function: str, *arguments: int | bytes | None) -> int:
    # Variadic functions read whole registers, and ctypes would pass a plain int as 32 bits.
    result: int = getattr(_libc, function)(
        *(ctypes.c_long(x) if isinstance(x, int) else x for x in arguments)
    )
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result
