"""Keeps copies of bots and their builds, named by their content.

An entry is a folder, and beside it a seal that says what the folder held when it was made. An entry that
does not match its seal is made again. One that no running process has used goes after a month.
"""

import errno
import hashlib
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from judger.bots.seal import is_intact, write_seal
from judger.errors import CallerError, JudgerFault
from judger.sandbox.locks import locked, mark_in_use, unmark
from judger.sandbox.workspace import remove_tree, workspace

_KEEP_SECONDS = 30 * 24 * 3600
_SEAL = ".seal"

_held: set[Path] = set()  # a process does not see its own locks
_holding = threading.Lock()


def cache_folder(kind: str) -> Path:
    if chosen := os.environ.get("JUDGER_CACHE"):
        try:
            return _made(Path(chosen) / kind)
        except OSError as error:
            raise CallerError(
                f"Cannot keep the cache in {chosen}: {error.strerror}. Change JUDGER_CACHE."
            ) from None
    from platformdirs import user_cache_path

    try:
        return _made(user_cache_path("judger", appauthor=False) / kind)
    except OSError:  # a user with no home to write in builds afresh each time
        return _made(Path(workspace().path, "cache", kind))


def _made(folder: Path) -> Path:
    folder = folder.resolve()
    if os.pathsep in str(folder):
        raise OSError(errno.EINVAL, f"PYTHONPATH cannot hold a path with `{os.pathsep}` in it")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not os.access(folder, os.W_OK):
        raise OSError(errno.EACCES, os.strerror(errno.EACCES))
    return folder


def digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="surrogateescape")).hexdigest()[:32]


def cached(kind: str, key: str, fill: Callable[[Path], None]) -> Path:
    """Return an entry's folder, made by `fill` unless it is there and whole.

    Ask each time that it is needed, since the check reads none of its files.
    `fill` works in the very folder that is returned, so the paths that a build records stay true.
    """
    entry = cache_folder(kind) / key
    with _open_seal(entry) as seal:
        if not is_intact(entry, seal):
            _forget_unused(entry.parent)
            remove_tree(str(entry))
            try:
                entry.mkdir()
                entry.chmod(0o755)
                fill(entry)
                write_seal(entry, seal)
            except BaseException:
                remove_tree(str(entry))
                raise
    return entry


def find_cached(kind: str, key: str) -> Path | None:
    """Return the entry's folder, if it is there and whole."""
    entry = cache_folder(kind) / key
    with _open_seal(entry) as seal:
        return entry if is_intact(entry, seal) else None


@contextmanager
def _open_seal(entry: Path) -> Iterator[BinaryIO]:
    """Open and lock the entry's seal. Other threads and processes wait meanwhile, so it is made once."""
    try:
        with _holding:
            mark_in_use(entry)
            _held.add(entry)
        (path := Path(f"{entry}{_SEAL}")).touch(0o600)
        with locked(path), path.open("r+b", buffering=0) as seal:
            yield seal
    except OSError as error:
        raise JudgerFault(
            f"Cannot use the cache in {entry.parent}: {error.strerror}. Mend that, or set JUDGER_CACHE."
        ) from None


def forget(kind: str, prefix: str) -> bool:
    """Remove the entries whose keys start with `prefix`, except those in use. Return whether none is left."""
    removed = [_remove(entry) for entry in _entries(cache_folder(kind)) if entry.name.startswith(prefix)]
    return all(removed)


def release(kind: str) -> None:
    """Let go of the entries of this kind that this process has used, so that they can be removed."""
    with _holding:
        for entry in [entry for entry in _held if entry.parent.name == kind]:
            unmark(entry)
            _held.remove(entry)


def _forget_unused(parent: Path) -> None:
    for entry in _entries(parent):
        with suppress(OSError):
            seal = Path(f"{entry}{_SEAL}")
            if (seal if seal.exists() else entry).stat().st_mtime < time.time() - _KEEP_SECONDS:
                _remove(entry)


def _entries(parent: Path) -> set[Path]:
    """List the entries, with those that failed and left only a seal."""
    return {parent / name.removesuffix(_SEAL) for name in os.listdir(parent)}


def _remove(entry: Path) -> bool:
    """Remove an entry unless a process uses it, without waiting. Return whether it was removed."""
    with _holding, suppress(OSError):
        if entry not in _held:
            mark_in_use(entry, alone=True)
            try:
                remove_tree(str(entry))
                Path(f"{entry}{_SEAL}").unlink(missing_ok=True)
            finally:
                unmark(entry)
            return True
    return False


def make_once(folder: Path, fill: Callable[[Path], None]) -> None:
    """Make `folder` unless it exists. It appears whole or not at all, even with rivals and kills."""
    if folder.exists():
        return
    draft = folder.with_name(f".{workspace().unique_name()}")
    with workspace().noted("folder", str(draft)):
        try:
            draft.mkdir(parents=True)
            draft.chmod(0o755)
            fill(draft)
            try:
                draft.rename(folder)
            except OSError:
                if not folder.exists():
                    raise
        finally:
            remove_tree(str(draft))
