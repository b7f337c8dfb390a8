"""This process's temporary folder, and the janitor that cleans up if the process is killed.

Whatever would outlive us is noted in a file in the folder, until we have freed it ourselves.
The janitor is an idle process, which Ctrl-C does not reach, and which reads from a pipe that only we
hold. If the pipe closes without a goodbye, it runs janitor.py to free all that is still noted.
"""

import atexit
import itertools
import os
import shutil
import stat
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

if sys.platform == "win32":
    _WAIT = "import os, sys; os.read(0, 1) or __import__('subprocess').run(sys.argv[1:])"
    _JANITOR = [sys.executable, "-I", "-S", "-c", _WAIT]
    _APART: dict[str, Any] = {"creationflags": subprocess.CREATE_NO_WINDOW}
else:
    _JANITOR = ["/bin/sh", "-c", 'read -r goodbye || exec "$@"', "judger-janitor"]  # a shell starts quicker
    _APART: dict[str, Any] = {"start_new_session": True}


class Workspace:
    def __init__(self) -> None:
        self.path = os.path.realpath(tempfile.mkdtemp(prefix="judger-"))
        self._numbers = itertools.count()
        sweep = [sys.executable, "-P", "-m", f"{__package__}.janitor", self.path]
        self._janitor = subprocess.Popen(
            [*_JANITOR, *sweep],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            **_APART,
        )
        atexit.register(self._close)

    def unique_name(self) -> str:
        return f"{os.path.basename(self.path)}-{next(self._numbers)}"

    @contextmanager
    def noted(self, kind: str, value: str) -> Iterator[None]:
        """Have the janitor free `value` should we die in this block. janitor.py lists the kinds."""
        with self.blank_note(kind) as note:
            write_note(note, value)
            yield

    @contextmanager
    def blank_note(self, kind: str) -> Iterator[str]:
        """Give the path for a note whose value is not known yet."""
        note = os.path.join(self.path, f"{kind}.{next(self._numbers)}")
        try:
            yield note
        finally:
            with suppress(FileNotFoundError):
                os.unlink(note)

    @contextmanager
    def folder(self) -> Iterator[str]:
        # Landlock lets a bot `stat` any path that it can guess.
        path = os.path.join(self.path, os.urandom(8).hex())
        os.mkdir(path)
        os.chmod(path, 0o755)
        try:
            yield path
        finally:
            remove_tree(path)

    def _close(self) -> None:
        if notes_in(self.path):
            self._janitor.communicate()
        else:
            remove_tree(self.path)
            self._janitor.communicate(b"\n")


@cache
def workspace() -> Workspace:
    return Workspace()


def remove_tree(path: str) -> None:
    try:
        shutil.rmtree(path)
    except (OSError, RecursionError):
        if not os.path.lexists(path):
            return
        _remove_stubborn(path)


def _remove_stubborn(path: str) -> None:
    """Remove a tree of any depth, in which a bot may have locked files and folders."""
    if sys.platform == "win32":
        long_form = path if path.startswith("\\\\") else f"\\\\?\\{os.path.abspath(path)}"  # of any length
        for folder, _, names in os.walk(long_form):
            for name in names:
                with suppress(OSError):
                    os.chmod(os.path.join(folder, name), stat.S_IWRITE)
        shutil.rmtree(long_form, ignore_errors=True)
    else:
        script = 'rm -rf -- "$1" || { chmod -R u+rwx -- "$1"; rm -rf -- "$1"; }'
        subprocess.run(
            ["/bin/sh", "-c", script, "sh", path], env={"PATH": os.defpath}, stderr=subprocess.DEVNULL
        )


def write_note(note: str, value: str) -> None:
    with open(note, "wb", buffering=0) as file:
        file.write(os.fsencode(value))


def notes_in(path: str) -> list[tuple[str, str]]:
    """Return each note's kind and value."""
    notes = []
    for name in os.listdir(path):
        if "." in name:
            with open(os.path.join(path, name), "rb") as file:
                notes.append((name.partition(".")[0], os.fsdecode(file.read())))
    return [(kind, value) for kind, value in notes if value]
