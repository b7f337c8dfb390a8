"""Finds the threads that wait for a time to pass, through Linux's /proc."""

import re
from functools import cache
from typing import NamedTuple

from judger.sandbox import procfs, seccomp
from judger.sandbox.meter import Meter

# Which argument of each call is its timeout. For none, that is a null pointer or -1.
_TIMEOUTS = {
    "futex": 4, "epoll_wait": 4, "epoll_pwait": 4, "epoll_pwait2": 4,
    "poll": 3, "ppoll": 3, "select": 5, "pselect6": 5,
}  # fmt: skip
_NO_TIMEOUT = re.compile(rb"0x(0|(f{8})+)")
# Runtimes have timers of their own. Java names those threads, and Go uses a futex call that libc does not.
_JAVAS_OWN = re.compile(rb"C\d Compiler|VM |G1 |GC |Monitor Defl|Sweeper|Service Thread|Common-Cleaner")
_GOS_OWN = b"0x80"


class Nap(NamedTuple):
    """It stays the same until its thread next runs."""

    thread: int
    runs: bytes
    is_main_sleep: bool  # `sleep` in a main thread, which no input can end


def naps(meter: Meter) -> set[Nap]:
    found = set()
    for pid, threads in meter.threads.items():
        for thread in threads:
            task = f"/proc/{pid}/task/{thread}"
            sleeps = b"nanosleep" in procfs.read(f"{task}/wchan")
            if (sleeps or _has_timeout(task)) and not _JAVAS_OWN.match(procfs.read(f"{task}/comm")):
                found.add(Nap(thread, procfs.read(f"{task}/schedstat"), sleeps and thread == pid))
    return found


def _has_timeout(task: str) -> bool:
    call = procfs.read(f"{task}/syscall").split()  # its number, and then its arguments
    if len(call) < 7 or not (name := _names().get(call[0])):
        return False
    return not (_NO_TIMEOUT.fullmatch(call[_TIMEOUTS[name]]) or (name == "futex" and call[2] == _GOS_OWN))


@cache
def _names() -> dict[bytes, str]:
    try:
        return {b"%d" % seccomp.number(name): name for name in _TIMEOUTS}
    except KeyError:  # a machine whose numbers we do not know
        return {}
