"""Frees what is still noted in the workspace of a judger that has gone. workspace.py starts it."""

import os
import signal
import sys
import time
from contextlib import suppress

from judger.sandbox.workspace import notes_in, remove_tree

_SECONDS_FOR_BOTS_TO_END = 1  # Windows cannot remove a folder while a process is in it


def sweep(path: str) -> None:
    notes = notes_in(path)

    def noted(kind: str) -> list[str]:
        return [value for other, value in notes if other == kind]

    if sys.platform != "win32":  # there the system itself ends the bots
        from judger.sandbox.cgroup import remove_cgroup

        for group in noted("group"):
            with suppress(OSError):
                os.killpg(int(group), signal.SIGKILL)
        for container in noted("container"):
            from judger.sandbox.docker import remove_container

            remove_container(container)
        for cgroup in noted("cgroup"):
            remove_cgroup(cgroup)
    else:
        time.sleep(_SECONDS_FOR_BOTS_TO_END)
    for folder in [*noted("folder"), path]:
        remove_tree(folder)


if __name__ == "__main__":
    sweep(sys.argv[1])
