"""Answers what the rest of judger asks about the machine that it runs on."""

import os
import sys
from pathlib import Path

from judger.errors import CallerError

IS_LINUX, IS_WINDOWS = sys.platform == "linux", sys.platform == "win32"
SHELL = "/bin/sh"  # on Windows, this stands for the one that comes with Git or MSYS2
HOW_TO_GET_CPP = {
    "win32": "install MinGW-w64, as from WinLibs or MSYS2, and put its bin folder on the PATH",
    "darwin": "run `xcode-select --install`",
}.get(sys.platform, "install g++, as with `apt install g++`")
_USUAL_STACK_MB = 1 if IS_WINDOWS else 8  # what a program that we did not build can count on


def cores() -> int:
    """Return how many cores this process may use."""
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def stack_bytes(memory_mb: int) -> int:
    """Return how deep a job's stack may grow. It is less than its memory, so that endless recursion shows."""
    if sys.platform != "linux":
        return min(memory_mb * 7 // 8, _USUAL_STACK_MB) << 20
    # Each thread reserves as much, and Linux refuses a reservation larger than the machine.
    machine = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return min(memory_mb * 7 // 8, machine // 2 >> 20) << 20


def own_wait() -> float:
    """Return the seconds that the calling thread has waited for a core, or 0 where nothing counts them."""
    if sys.platform == "linux":
        from judger.sandbox import procfs

        return procfs.core_wait(procfs.read("/proc/thread-self/schedstat"))
    return 0.0


def config_folder() -> Path:
    """Return the folder in which the user's answers and tokens are remembered."""
    from platformdirs import user_config_path

    return Path(os.environ.get("JUDGER_CONFIG") or user_config_path("judger", appauthor=False))


def require_linux(command: str, or_macos: bool = False) -> None:
    """Refuse a command that cannot work on this system."""
    if IS_WINDOWS or not (IS_LINUX or or_macos):
        systems = "Linux or macOS" if or_macos else "Linux"
        raise CallerError(f"`judger {command}` needs {systems}, so run it there or in judger's Docker image.")
