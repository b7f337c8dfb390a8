"""Pipes and the keyboard on Windows, where only sockets can be polled.

A thread copies between each pipe and a pair of sockets, so every descriptor that a poller sees is a socket.
posix.py says what each of these names does.
"""

import _winapi
import ctypes
import msvcrt
import os
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, BinaryIO

assert sys.platform == "win32"

_CHUNK = 1 << 16
_SECONDS_FOR_LAST_OUTPUT = 0.5  # a copier waits for ever if we have stopped reading
_SECONDS_BETWEEN_KEYS = 0.02
_ARROWS = {"H": "\x1b[A", "P": "\x1b[B", "M": "\x1b[C", "K": "\x1b[D"}  # as other terminals send them


def read(fd: int, size: int) -> bytes:
    with _borrowed(fd) as end:
        try:
            return end.recv(size)
        except ConnectionError:
            return b""


def write(fd: int, data: bytes | bytearray) -> int:
    with _borrowed(fd) as end:
        return end.send(data[:_CHUNK])  # Windows would take any amount, and hide a reader that is stuck


def unblock(fd: int) -> None:
    with _borrowed(fd) as end:
        end.setblocking(False)


def read_waiting(fd: int, size: int) -> bytes:
    with suppress(BrokenPipeError):
        if _winapi.PeekNamedPipe(msvcrt.get_osfhandle(fd))[0]:
            return os.read(fd, size)
    return b""


def pollable(fd: int) -> BinaryIO:
    ours, far = _socket_pair()
    _in_thread(_copy_from_pipe, fd, far)
    with ours:  # the file keeps it open
        return ours.makefile("rb")


def hand_on(fds: Sequence[int]) -> tuple[list[int], dict[str, Any]]:
    handles = [msvcrt.get_osfhandle(fd) for fd in fds]
    for handle in handles:
        os.set_handle_inheritable(handle, True)
    return handles, {"startupinfo": subprocess.STARTUPINFO(lpAttributeList={"handle_list": handles})}


def take_over(number: int) -> int:
    os.set_handle_inheritable(number, False)
    return msvcrt.open_osfhandle(number, os.O_NOINHERIT)


class ChildPipes:
    def __init__(self) -> None:
        (their_in, to_child), (out, their_out), (err, their_err) = [os.pipe() for _ in range(3)]
        self.theirs = their_in, their_out, their_err
        self._open = list(self.theirs)
        self._ours, far = zip(*(_socket_pair() for _ in range(3)), strict=True)
        self.stdin, self.stdout, self.stderr = (end.fileno() for end in self._ours)
        self._taken = 0
        _in_thread(self._feed, far[0], to_child)
        self._copiers = [_in_thread(_copy_from_pipe, out, far[1]), _in_thread(_copy_from_pipe, err, far[2])]

    def started(self) -> None:
        while self._open:
            os.close(self._open.pop())

    def has_read(self, written: int) -> bool:
        return self._taken >= written

    def await_output(self) -> None:
        while self._copiers:
            self._copiers.pop().join(_SECONDS_FOR_LAST_OUTPUT)

    def close(self) -> None:
        self.started()
        for end in self._ours:
            end.close()

    def _feed(self, source: socket.socket, fd: int) -> None:
        with suppress(OSError), source, open(fd, "wb") as pipe:
            while data := source.recv(_CHUNK):
                pipe.write(data)
                pipe.flush()
                os.fsync(fd)  # on a pipe, FlushFileBuffers waits until the reader has taken it all
                self._taken += len(data)


@contextmanager
def single_keys() -> Iterator[int]:
    ours, far = _socket_pair()
    is_over = threading.Event()
    # Wine's console starts to pass keys on at the first look into its queue, which `kbhit` never takes.
    console, event = ctypes.c_void_p(msvcrt.get_osfhandle(0)), ctypes.create_string_buffer(20)
    ctypes.WinDLL("kernel32").PeekConsoleInputW(console, event, 1, ctypes.byref(ctypes.c_ulong()))

    def copy_keys() -> None:
        while not is_over.is_set():
            if not msvcrt.kbhit():
                time.sleep(_SECONDS_BETWEEN_KEYS)
            elif (key := msvcrt.getwch()) in "\0\xe0":  # a special key, whose code follows
                far.sendall(_ARROWS.get(msvcrt.getwch(), "").encode())
            else:
                far.sendall(key.encode(errors="ignore"))

    with ours, far:
        copier = _in_thread(copy_keys)
        try:
            yield ours.fileno()
        finally:
            is_over.set()
            copier.join(1)


def _copy_from_pipe(fd: int, sink: socket.socket) -> None:
    with suppress(OSError), sink, open(fd, "rb", buffering=0) as pipe:
        while data := pipe.read(_CHUNK):
            sink.sendall(data)


def _socket_pair() -> tuple[socket.socket, socket.socket]:
    pair = socket.socketpair()  # it is TCP here, which would hold small messages back
    for end in pair:
        end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return pair


@contextmanager
def _borrowed(fd: int) -> Iterator[socket.socket]:
    end = socket.socket(socket.AF_INET, socket.SOCK_STREAM, fileno=fd)
    try:
        yield end
    finally:
        end.detach()


def _in_thread(work: Callable[..., None], *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=work, args=arguments, name="judger-pipe", daemon=True)
    thread.start()
    return thread
