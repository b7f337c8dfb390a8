"""A Windows job object, which holds a program and all that it starts.

Windows ends them all when our handle closes, so they cannot outlive us, however we end.
"""

import ctypes
import os
import subprocess
import sys
import time
from contextlib import suppress
from ctypes import wintypes
from typing import Any

import psutil

assert sys.platform == "win32"

_CREATE_SUSPENDED = 0x4
_ACCOUNTING, _PROCESS_IDS, _EXTENDED_LIMITS = 1, 3, 9  # JOBOBJECTINFOCLASS
_NO_CRASH_DIALOG, _KILL_ON_CLOSE = 0x400, 0x2000
_PROCESS_SET_QUOTA_AND_TERMINATE = 0x101
_NO_ERROR_DIALOGS = 0x8003  # for SetErrorMode, which children inherit
_THREAD_QUERY = 0x40
_MOST_LISTED = 1024
_SECONDS_BETWEEN_THREAD_LISTS = 2  # each lists all the machine's threads

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateJobObjectW.restype = _kernel.OpenProcess.restype = _kernel.OpenThread.restype = wintypes.HANDLE


class _Limits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION, of which we set only the flags."""

    _fields_ = (
        ("times", ctypes.c_int64 * 2),
        ("flags", wintypes.DWORD),
        ("working_set", ctypes.c_size_t * 2),
        ("processes", wintypes.DWORD),
        ("affinity", ctypes.c_size_t),
        ("classes", wintypes.DWORD * 2),
        ("io", ctypes.c_uint64 * 6),
        ("memory", ctypes.c_size_t * 4),
    )


class _ProcessIds(ctypes.Structure):
    """JOBOBJECT_BASIC_PROCESS_ID_LIST."""

    _fields_ = (
        ("assigned", wintypes.DWORD),
        ("listed", wintypes.DWORD),
        ("ids", ctypes.c_size_t * _MOST_LISTED),
    )


class Family:
    """A program and all that it starts."""

    def __init__(self, command: list[str], **options: Any) -> None:
        self._members: dict[int, psutil.Process] = {}
        self._threads = _ThreadTimes()
        _kernel.SetErrorMode(_NO_ERROR_DIALOGS)
        # It waits until it is in the job. Its console is its own and hidden, so Ctrl-C reaches only us.
        flags = _CREATE_SUSPENDED | subprocess.CREATE_NO_WINDOW
        if os.path.isabs(command[0]) and not os.path.splitext(command[0])[1]:
            options["executable"] = command[0]  # Windows would add .exe, which Go and Rust may leave off
        self.child = subprocess.Popen(command, creationflags=flags, **options)
        try:
            self._job = wintypes.HANDLE(_checked(_kernel.CreateJobObjectW(None, None)))
            limits = _Limits(flags=_KILL_ON_CLOSE | _NO_CRASH_DIALOG)
            size = ctypes.sizeof(limits)
            _checked(_kernel.SetInformationJobObject(self._job, _EXTENDED_LIMITS, ctypes.byref(limits), size))
            process = wintypes.HANDLE(
                _kernel.OpenProcess(_PROCESS_SET_QUOTA_AND_TERMINATE, 0, self.child.pid)
            )
            _checked(_kernel.AssignProcessToJobObject(self._job, process))
            _kernel.CloseHandle(process)
            psutil.Process(self.child.pid).resume()
        except BaseException:
            self.child.kill()
            raise

    def members(self) -> list[psutil.Process]:
        """Return those that are alive."""
        found = _ProcessIds()
        self._query(_PROCESS_IDS, found)
        known, self._members = self._members, {}
        for pid in found.ids[: found.listed]:
            with suppress(psutil.Error):
                self._members[pid] = known.get(pid) or psutil.Process(pid)
        return list(self._members.values())

    def cpu_seconds(self) -> float:
        """Return the CPU time of all that were ever in the job."""
        totals = (ctypes.c_int64 * 6)()  # JOBOBJECT_BASIC_ACCOUNTING_INFORMATION starts with the two times
        self._query(_ACCOUNTING, totals)
        return sum(totals[:2]) / 1e7 or self._threads.seconds(list(self._members.values()))

    def kill(self) -> None:
        _kernel.TerminateJobObject(self._job, 1)

    def close(self) -> None:
        """End them all, and wait, since a folder cannot be removed while a process is in it."""
        members = self.members()
        self.kill()
        psutil.wait_procs(members, timeout=5)
        self.child.wait()
        self._threads.close()
        _kernel.CloseHandle(self._job)

    def _query(self, kind: int, answer: Any) -> None:
        _kernel.QueryInformationJobObject(self._job, kind, ctypes.byref(answer), ctypes.sizeof(answer), None)


class _ThreadTimes:
    """Adds up the CPU time of threads, which is all that Wine counts. A job's total is always 0 there."""

    def __init__(self) -> None:
        self._handles: dict[int, wintypes.HANDLE] = {}
        self._ticks: dict[int, int] = {}
        self._next_list = 0.0

    def seconds(self, processes: list[psutil.Process]) -> float:
        if processes and time.monotonic() > self._next_list:
            self._next_list = time.monotonic() + _SECONDS_BETWEEN_THREAD_LISTS
            for process in processes:
                with suppress(psutil.Error):
                    for thread in {thread.id for thread in process.threads()} - self._handles.keys():
                        self._handles[thread] = wintypes.HANDLE(_kernel.OpenThread(_THREAD_QUERY, 0, thread))
        for thread, handle in self._handles.items():
            _, _, kernel, user = times = [ctypes.c_uint64() for _ in range(4)]
            _kernel.GetThreadTimes(handle, *map(ctypes.byref, times))
            self._ticks[thread] = max(self._ticks.get(thread, 0), kernel.value + user.value)
        return sum(self._ticks.values()) / 1e7

    def close(self) -> None:
        while self._handles:
            _kernel.CloseHandle(self._handles.popitem()[1])


def idle_seconds() -> float:
    """Return how long the machine's cores have stood idle, in all."""
    idle = ctypes.c_uint64()  # in steps of 100 ns
    _kernel.GetSystemTimes(ctypes.byref(idle), None, None)
    return idle.value / 1e7


def _checked(result: int) -> int:
    if not result:
        raise ctypes.WinError(ctypes.get_last_error())
    return result
