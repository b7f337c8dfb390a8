"""Puts into words how a program ended, on any system."""

import signal
import sys

_BAD_POINTER = "The usual causes are a bad pointer, an index out of range and a stack overflow"
_ABORTED = "The usual causes are a failed assertion, an uncaught exception and a damaged heap"
_DIVISION = "The usual cause is an integer division by zero"
_BAD_INSTRUCTION = (
    "The usual causes are a function that returns no value, and a program built for another processor"
)
ENDLESS_RECURSION = "That was a stack overflow: look for a recursion that never ends"

if sys.platform == "win32":
    # A crash shows as an exit status, which is one of these NTSTATUS values.
    _CRASHES = {
        0x80000003: ("a breakpoint", _BAD_INSTRUCTION),
        0xC0000005: ("an access violation", _BAD_POINTER),
        0xC000001D: ("an illegal instruction", _BAD_INSTRUCTION),
        0xC0000094: ("a division by zero", _DIVISION),
        0xC00000FD: ("a stack overflow", ENDLESS_RECURSION),
        0xC0000135: ("a missing DLL", "Put the DLL's folder on the PATH, or link with -static"),
        0xC0000374: ("a damaged heap", _BAD_POINTER),
        0xC0000409: ("an abort", _ABORTED),
    }
    _CAUSES = {status: cause for status, (_, cause) in _CRASHES.items()}
else:
    _CAUSES = {
        -signal.SIGSEGV: _BAD_POINTER,
        -signal.SIGBUS: "It used a mapped file past its end, or had filled its scratch space",
        -signal.SIGABRT: _ABORTED,
        -signal.SIGFPE: _DIVISION,
        -signal.SIGXFSZ: "It wrote a file larger than its scratch space",
        -signal.SIGILL: _BAD_INSTRUCTION,
        -signal.SIGTRAP: _BAD_INSTRUCTION,
    }


def describe_exit(status: int) -> str:
    """Return words that follow a program's name, such as "exited with status 1"."""
    if sys.platform == "win32":
        if status in _CRASHES:
            return f"was ended by {_CRASHES[status][0]} (0x{status:08X})"
    elif -status in signal.valid_signals():
        return f"was ended by signal {-status} ({signal.strsignal(-status)})"
    return f"exited with status {status}"


def usual_cause(status: int, stack_is_deep: bool) -> str | None:
    """Return a sentence on what usually leads to such a crash, or None if it was no crash."""
    return ENDLESS_RECURSION if status == -signal.SIGSEGV and stack_is_deep else _CAUSES.get(status)
