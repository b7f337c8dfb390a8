"""Does `chmod` for a build under Landlock, which cannot confine that call itself.

A linker makes its output executable that way. The kernel hands each such call to a thread of ours
(see seccomp_unotify(2)), which carries it out if the file is in one of the job's own folders.
"""

import errno
import fcntl
import os
import select
import socket
import struct
import threading
from collections.abc import Sequence
from contextlib import ExitStack, suppress

from judger.sandbox import linux, seccomp

_RECEIVE, _SEND = 0xC0502100, 0xC0182101
_REQUEST = struct.Struct("=QIIiIQ6Q")
_ANSWER = struct.Struct("=QqiI")
_AT_FDCWD = -100
_PATH_MAX = 4096


class ChmodHelper:
    def __init__(self, cleanup: ExitStack) -> None:
        self._cleanup = cleanup
        self._ours, self._childs = map(cleanup.enter_context, socket.socketpair())

    def enlist(self) -> bool:
        """Have the child's `chmod` calls sent to us, and return whether that worked.

        Call it in the child. It fails where something above us has the kernel's one listener already.
        """
        try:
            listener = linux.install_listener(seccomp.number("seccomp"), seccomp.build_chmod_filter())
        except OSError:
            return False
        socket.send_fds(self._childs, [b"."], [listener])
        return True

    def serve(self, folders: Sequence[str]) -> None:
        """Start answering the child's calls. Call it in the parent, once the child has started."""
        self._childs.close()
        for listener in socket.recv_fds(self._ours, 1, 1)[1]:
            self._cleanup.callback(os.close, listener)
            stop, stopper = os.pipe()
            self._cleanup.callback(os.close, stop)
            own = tuple(os.path.realpath(folder) + "/" for folder in folders)
            thread = threading.Thread(
                target=_serve, args=(listener, stop, own), name="judger-chmod", daemon=True
            )
            thread.start()
            self._cleanup.callback(thread.join)
            self._cleanup.callback(os.close, stopper)


def _serve(listener: int, stop: int, folders: tuple[str, ...]) -> None:
    waiting = select.poll()
    waiting.register(listener, select.POLLIN)
    waiting.register(stop, select.POLLIN)
    while waiting.poll() == [(listener, select.POLLIN)]:
        with suppress(OSError):  # the caller has gone
            request = bytearray(_REQUEST.size)
            fcntl.ioctl(listener, _RECEIVE, request)
            key, pid, _, call, _, _, *arguments = _REQUEST.unpack(request)
            error = 0
            try:
                _change_mode(*_target(pid, call, arguments), folders)
            except (OSError, OverflowError, ValueError) as problem:
                error = getattr(problem, "errno", None) or errno.EFAULT
            fcntl.ioctl(listener, _SEND, _ANSWER.pack(key, 0, -error, 0))


def _target(pid: int, call: int, arguments: list[int]) -> tuple[str, int]:
    """Return the file as we can reach it, and the mode."""
    if call == seccomp.number("chmod"):
        arguments = [_AT_FDCWD, *arguments]
    fd = (arguments[0] + 2**31) % 2**32 - 2**31
    start = f"/proc/{pid}/cwd" if fd == _AT_FDCWD else f"/proc/{pid}/fd/{fd}"
    if call == seccomp.number("fchmod"):
        return start, arguments[1]
    with open(f"/proc/{pid}/mem", "rb", buffering=0) as memory:
        path = os.fsdecode(os.pread(memory.fileno(), _PATH_MAX, arguments[1]).partition(b"\0")[0])
    return os.path.join(start, path.replace("/proc/self/", f"/proc/{pid}/")) if path else start, arguments[2]


def _change_mode(path: str, mode: int, folders: tuple[str, ...]) -> None:
    # Opened first, so that the file which is checked is the file which is changed.
    fd = os.open(path, os.O_PATH)
    try:
        if not (os.readlink(opened := f"/proc/self/fd/{fd}") + "/").startswith(folders):
            raise OSError(errno.EPERM, "not its own")
        os.chmod(opened, mode & 0o777)
    finally:
        os.close(fd)
