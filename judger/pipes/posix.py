"""Pipes and the keyboard on Linux and macOS, where any descriptor can be polled."""

import fcntl
import os
import struct
import sys
import termios
import tty
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, BinaryIO

assert sys.platform != "win32"

read, write = os.read, os.write


def unblock(fd: int) -> None:
    os.set_blocking(fd, False)


def unread_bytes(fd: int) -> int:
    """Return how much waits in a pipe. Only Linux tells that at the writing end too."""
    count: int = struct.unpack("i", fcntl.ioctl(fd, termios.FIONREAD, bytes(4)))[0]
    return count


def read_waiting(fd: int, size: int) -> bytes:
    """Return what waits in a plain pipe, up to `size` bytes, and never wait for more."""
    return os.read(fd, size) if unread_bytes(fd) else b""


def pollable(fd: int) -> BinaryIO:
    """Turn a plain pipe's reading end into a file that a poller can watch."""
    return open(fd, "rb")


def hand_on(fds: Sequence[int]) -> tuple[list[int], dict[str, Any]]:
    """Return the numbers that a child gives to `take_over`, and the keywords for starting it."""
    return list(fds), {"pass_fds": fds}


def take_over(number: int) -> int:
    """Return the descriptor that the parent handed on. This process's own children do not get it."""
    os.set_inheritable(number, False)
    return number


class ChildPipes:
    """The three streams of a child: `theirs` are for starting it, and the others are for a poller."""

    def __init__(self) -> None:
        (their_in, self.stdin), (self.stdout, their_out), (self.stderr, their_err) = [
            os.pipe() for _ in range(3)
        ]
        self.theirs = their_in, their_out, their_err
        self._open = [self.stdin, self.stdout, self.stderr, *self.theirs]

    def started(self) -> None:
        """Let go of the child's output, so that its end can be seen."""
        for fd in self.theirs[1:]:
            self._open.remove(fd)
            os.close(fd)

    def has_read(self, written: int) -> bool:
        """Tell whether the child has taken all the `written` bytes of its input."""
        return not unread_bytes(self.theirs[0])

    def await_output(self) -> None:
        """Wait until all that an ended child wrote can be read, which here it can at once."""

    def close(self) -> None:
        while self._open:
            os.close(self._open.pop())


@contextmanager
def single_keys() -> Iterator[int]:
    """Give a descriptor on which keys come as they are pressed, and are not echoed."""
    before = termios.tcgetattr(sys.stdin)
    tty.setcbreak(sys.stdin)
    try:
        yield sys.stdin.fileno()
    finally:
        termios.tcsetattr(sys.stdin, termios.TCSAFLUSH, before)
