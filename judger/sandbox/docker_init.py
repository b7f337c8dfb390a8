"""PID 1 of a container, passed to its Python as text: runs the bot, and leaves when it or the judger does.

Arguments: the limits on reserved memory and on the size of a file, then the command.
"""

import ctypes
import os
import resource
import select
import signal
import sys
import threading

_PR_SET_DUMPABLE = 4


def become_bot(data_limit: int, file_limit: int, command: list[str]) -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (data_limit, data_limit))
    resource.setrlimit(resource.RLIMIT_FSIZE, (file_limit, file_limit))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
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
    ctypes.CDLL(None).prctl(_PR_SET_DUMPABLE, 0, 0, 0, 0)  # so that the bot cannot trace us
    bot = os.fork()
    if bot == 0:
        become_bot(int(sys.argv[1]), int(sys.argv[2]), sys.argv[3:])
    threading.Thread(target=leave_with_judger, daemon=True).start()
    while True:
        pid, status = os.wait()
        if pid == bot:
            os._exit(128 + os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status))


if __name__ == "__main__":
    main()
