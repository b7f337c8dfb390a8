"""The few Linux calls that Python's standard library lacks."""

import ctypes
import os
import signal
import struct
from collections.abc import Iterable, Mapping
from contextlib import suppress

_PR_SET_PDEATHSIG, _PR_SET_SECCOMP, _PR_SET_CHILD_SUBREAPER, _PR_SET_NO_NEW_PRIVS = 1, 22, 36, 38
_PR_SET_PTRACER = 0x59616D61
_SECCOMP_MODE_FILTER = 2
_SECCOMP_SET_MODE_FILTER, _SECCOMP_NEW_LISTENER = 1, 8
_CLONE_NEWNS, _CLONE_NEWUSER, _MS_BIND, _MS_REC = 0x20000, 0x10000000, 0x1000, 0x4000
_MOUNT_SETATTR, _AT_RECURSIVE, _MOUNT_READ_ONLY = 442, 0x8000, 1
_CAPABILITY_VERSION_3 = 0x20080522

_libc = ctypes.CDLL(None, use_errno=True)


def syscall(number: int, *arguments: int | bytes | None) -> int:
    return _call("syscall", number, *arguments)


def die_with_parent() -> None:
    _call("prctl", _PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)


def let_parent_debug() -> None:
    """Let a debugger that our parent starts attach to us, which Ubuntu's Yama module would forbid."""
    with suppress(OSError):  # there is no Yama
        _call("prctl", _PR_SET_PTRACER, os.getppid(), 0, 0, 0)


def adopt_orphans() -> None:
    """Make orphaned descendants our children, so that we can wait until they are gone."""
    _call("prctl", _PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def drop_privileges() -> None:
    """Give up all capabilities for good, so that not even root gets them back from an exec."""
    _call("prctl", _PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    _call("capset", struct.pack("Ii", _CAPABILITY_VERSION_3, 0), bytes(24))


def mount_read_only(covered: Iterable[str], but: Mapping[str, str]) -> None:
    """Give this process mounts of its own, all read-only `but` for some folders, each by where it shows.

    The paths in `covered` lie under those places, and still lead where they did.
    """
    working_folder = os.getcwd()
    maps = {
        "setgroups": "deny",
        "uid_map": f"{os.getuid()} " * 2 + "1",
        "gid_map": f"{os.getgid()} " * 2 + "1",
    }
    _call("unshare", _CLONE_NEWUSER | _CLONE_NEWNS)
    for name, text in maps.items():
        with open(f"/proc/self/{name}", "w") as file:
            file.write(text)
    sources = {path: path for path in covered} | dict(but)
    opened = {place: f"/proc/self/fd/{os.open(source, os.O_PATH)}" for place, source in sources.items()}
    links = {place: os.readlink(place) for place in sources.keys() - but.keys() if os.path.islink(place)}
    for place, source in sorted(opened.items()):
        os.makedirs(os.path.dirname(place), exist_ok=True)
        with suppress(FileExistsError):
            if place in links:
                os.symlink(links[place], place)
            else:
                (os.mkdir if os.path.isdir(source) else os.mknod)(place)
        if place not in links:
            _call("mount", os.fsencode(source), os.fsencode(place), None, _MS_BIND | _MS_REC, None)
    syscall(_MOUNT_SETATTR, -1, b"/", _AT_RECURSIVE, struct.pack("4Q", _MOUNT_READ_ONLY, 0, 0, 0), 32)
    for place in but:
        syscall(_MOUNT_SETATTR, -1, os.fsencode(place), 0, struct.pack("4Q", 0, _MOUNT_READ_ONLY, 0, 0), 32)
    os.chdir(working_folder)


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
