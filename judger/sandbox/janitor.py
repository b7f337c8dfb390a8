"""Frees what is still noted in the workspace of a judger that has gone. workspace.py starts it."""

import os
import signal
import sys
from contextlib import suppress

from judger.sandbox.cgroup import remove_cgroup
from judger.sandbox.workspace import notes_in, remove_tree


def sweep(path: str) -> None:
    notes = notes_in(path)

    def noted(kind: str) -> list[str]:
        return [value for other, value in notes if other == kind]

    for group in noted("group"):
        with suppress(OSError):
            os.killpg(int(group), signal.SIGKILL)
    for container in noted("container"):
        from judger.sandbox.docker import remove_container

        remove_container(container)
    for cgroup in noted("cgroup"):
        remove_cgroup(cgroup)
    for folder in [*noted("folder"), path]:
        remove_tree(folder)


if __name__ == "__main__":
    sweep(sys.argv[1])
