"""A job's rlimits. They are all set, so that none comes from the shell that started the judger."""

import math
import re
import resource
import sys
from contextlib import suppress

from judger.sandbox.base import MB
from judger.sandbox.machine import stack_bytes

_UNLIMITED = resource.RLIM_INFINITY

Limits = dict[int, tuple[int, int]]  # the soft and the hard value of each

# For each limit: its letter for `ulimit`, and how a program ends that has met it.
_SYMPTOMS = {
    resource.RLIMIT_STACK: ("s", "Segmentation fault"),
    resource.RLIMIT_NOFILE: ("n", "Too many open files"),
    resource.RLIMIT_FSIZE: ("f", "File too large|File size limit"),
    resource.RLIMIT_CPU: ("t", "CPU time limit|Killed"),
    resource.RLIMIT_DATA: ("d", "(?i)memory|alloc|thread"),
    resource.RLIMIT_AS: ("v", "(?i)memory|alloc|thread"),
}


def wanted_limits(memory_mb: int, file_mb: int) -> Limits:
    """Return a job's rlimits.

    Memory is not among them, as a limit on reserving it would stop Java and the sanitizers.
    """
    return {
        resource.RLIMIT_CORE: (0, 0),
        resource.RLIMIT_NOFILE: (1024, 1024),
        resource.RLIMIT_FSIZE: (file_mb * MB, file_mb * MB),
        # Programs that recurse deeply often lift this one themselves, and stop if they may not.
        resource.RLIMIT_STACK: (stack_bytes(memory_mb), _UNLIMITED),
        **dict.fromkeys((resource.RLIMIT_CPU, resource.RLIMIT_DATA, resource.RLIMIT_AS), (_UNLIMITED,) * 2),
    }


def granted_limits(wanted: Limits) -> Limits:
    """Return as much of `wanted` as this user may give."""
    granted = {}
    for limit, (soft, hard) in wanted.items():
        own, highest = resource.getrlimit(limit)
        if _least(highest, hard) != hard:
            with suppress(ValueError, OSError):
                resource.setrlimit(limit, (own, hard))
                highest = hard
        granted[limit] = _least(soft, highest), _least(hard, highest)
    # These count over all of a user's programs, so they are as high as they go.
    for limit in [resource.RLIMIT_NPROC, *([resource.RLIMIT_SIGPENDING] if sys.platform == "linux" else [])]:
        granted[limit] = (resource.getrlimit(limit)[1],) * 2
    return granted


def shell_limit_met(wanted: Limits, ending: str) -> str | None:
    """Return the `ulimit` letter of a limit that we could not raise, if `ending` may be due to it."""
    granted = granted_limits(wanted)
    for limit, (letter, symptom) in _SYMPTOMS.items():
        if granted[limit][0] != wanted[limit][0] and re.search(symptom, ending):
            return letter
    return None


def _least(*values: int) -> int:
    return min(values, key=lambda value: math.inf if value == _UNLIMITED else value)
