"""This process's temporary folder, and the janitor that cleans up if the process is killed.

Whatever would outlive us is noted as a link in the folder, until we have freed it ourselves.
The janitor is an idle shell, in a session of its own, that reads from a pipe that only we hold.
If the pipe closes without a goodbye, it runs janitor.py to free all that is still noted.
"""

import atexit
import itertools
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache

_JANITOR = 'read -r goodbye || exec "$@"'


class Workspace:
    def __init__(self) -> None:
        self.path = os.path.realpath(tempfile.mkdtemp(prefix="judger-"))
        self._numbers = itertools.count()
        sweep = [sys.executable, "-P", "-m", f"{__package__}.janitor", self.path]
        self._janitor = subprocess.Popen(
            ["/bin/sh", "-c", _JANITOR, "judger-janitor", *sweep],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        atexit.register(self._close)

    def unique_name(self) -> str:
        return f"{os.path.basename(self.path)}-{next(self._numbers)}"

    @contextmanager
    def noted(self, kind: str, value: str) -> Iterator[None]:
        """Have the janitor free `value` should we die in this block. janitor.py lists the kinds."""
        with self.blank_note(kind) as note:
            os.symlink(value, note)
            yield

    @contextmanager
    def blank_note(self, kind: str) -> Iterator[str]:
        """The path for a note whose value is not known yet."""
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
        # Unlike shutil, these cope with any depth and with folders that a bot has locked.
        script = 'rm -rf -- "$1" || { chmod -R u+rwx -- "$1"; rm -rf -- "$1"; }'
        subprocess.run(
            ["/bin/sh", "-c", script, "sh", path], env={"PATH": os.defpath}, stderr=subprocess.DEVNULL
        )


def notes_in(path: str) -> list[tuple[str, str]]:
    """Each note's kind and value."""
    with os.scandir(path) as entries:
        return [(entry.name.partition(".")[0], os.readlink(entry)) for entry in entries if entry.is_symlink()]
