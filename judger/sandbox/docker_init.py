"""PID 1 of a container, passed to its Python as text: runs the bot, and leaves when it or the judger does.

Arguments: the folder of notices, the folder to fill the working folder from, if any, then the command.
The first line of input is the core for a bot whose streams are the named pipes among the notices, or "relay".
"""

import ctypes
import os
import select
import signal
import struct
import sys
import threading

_PR_SET_DUMPABLE, _PR_SET_SECCOMP, _SECCOMP_MODE_FILTER = 4, 22, 2
_libc = ctypes.CDLL(None)


def become_bot(notices: str, start: str, command: list[str]) -> None:
    order = os.read(0, 64).strip()
    if start:
        os.system(f"cp -dR {start}/. . 2>/dev/null")  # what its build made unreadable is left out
    streams = [0, 1, 2]
    core = min(os.sched_getaffinity(0))
    if order != b"relay":
        streams = [os.open(f"{notices}/{fd}", os.O_WRONLY if fd else os.O_RDONLY) for fd in streams]
        core = int(order) if int(order) in os.sched_getaffinity(0) else core
    os.sched_setaffinity(0, (core,))
    with open(f"{notices}/filter", "rb") as file:
        program = ctypes.create_string_buffer(file.read())
    sock_fprog = struct.pack("HP", len(program) // 8, ctypes.addressof(program))
    if _libc.prctl(_PR_SET_SECCOMP, ctypes.c_long(_SECCOMP_MODE_FILTER), sock_fprog, 0, 0):
        sys.exit("the kernel refused the system call filter")
    os.write(1, b".")
    for fd, stream in enumerate(streams):
        os.dup2(stream, fd)
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    try:
        os.execvp(command[0], command)
    except OSError as error:
        os.write(2, f"{command[0]}: {error.strerror}\n".encode())
        os._exit(127)


def leave_with_judger() -> None:
    hang_up = select.poll()
    hang_up.register(0, select.POLLHUP)
    hang_up.poll()
    os._exit(1)


def main() -> None:
    _libc.prctl(_PR_SET_DUMPABLE, 0, 0, 0, 0)  # so that the bot cannot trace us
    bot = os.fork()
    if bot == 0:
        become_bot(sys.argv[1], sys.argv[2], sys.argv[3:])
    threading.Thread(target=leave_with_judger, daemon=True).start()
    while True:
        pid, status = os.wait()
        if pid == bot:
            os._exit(128 + os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status))


if __name__ == "__main__":
    main()
