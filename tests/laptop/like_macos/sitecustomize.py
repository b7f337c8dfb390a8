"""Makes this Python look like one for macOS: it lacks what only Linux has, and calls itself darwin."""

import builtins
import ctypes  # noqa: F401
import os
import resource
import select
import signal
import socket
import sys
import sysconfig
import urllib.request  # noqa: F401

# These choose their own code by the system's name, so they are loaded while that is still true.
_open = builtins.open
builtins.open = lambda path, *rest, **more: _open(
    path.replace("/proc", os.environ["ELSEWHERE_PROC"]), *rest, **more
)
psutil = __import__("psutil")
builtins.open = _open
psutil.PROCFS_PATH = os.environ["ELSEWHERE_PROC"]  # on macOS it has system calls for this
sysconfig.get_config_vars()

_ONLY_LINUX = {
    os: "O_PATH O_TMPFILE O_DIRECT copy_file_range eventfd fdatasync getxattr memfd_create pidfd_open pipe2 "
    "posix_fadvise posix_fallocate sched_getaffinity sched_setaffinity splice waitid",
    resource: "prlimit RLIMIT_SIGPENDING",
    select: "epoll poll",
    signal: "pidfd_send_signal sigtimedwait sigwaitinfo",
    socket: "SO_PEERCRED TCP_KEEPIDLE TCP_QUICKACK",
}
for module, names in _ONLY_LINUX.items():
    for name in names.split():
        vars(module).pop(name, None)
sys.platform = "darwin"
