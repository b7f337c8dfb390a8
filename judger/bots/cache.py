"""The folder where copies of bots and their builds are kept, named by their content."""

import errno
import hashlib
import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from judger.errors import CallerError
from judger.sandbox.workspace import remove_tree, workspace

_KEEP_SECONDS = 30 * 24 * 3600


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
        return _made(user_cache_path("judger") / kind)
    except OSError:  # a user with no home to write in builds afresh each time
        return _made(Path(workspace().path, "cache", kind))


def _made(folder: Path) -> Path:
    folder = folder.resolve()
    if ":" in str(folder):
        raise OSError(errno.EINVAL, "PYTHONPATH cannot hold a path with a colon")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not os.access(folder, os.W_OK):
        raise OSError(errno.EACCES, os.strerror(errno.EACCES))
    return folder


def digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="surrogateescape")).hexdigest()[:32]


def cached(kind: str, key: str, fill: Callable[[Path], None]) -> Path:
    """`make_once` in the cache, which forgets whatever has not been used for a month."""
    entry = cache_folder(kind) / key
    try:
        os.utime(entry)
    except FileNotFoundError:
        _forget_unused(entry.parent)
        make_once(entry, fill)
    return entry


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


def _forget_unused(parent: Path) -> None:
    for entry in parent.iterdir():
        with suppress(FileNotFoundError):
            if entry.stat().st_mtime < time.time() - _KEEP_SECONDS:
                # Renamed first, so that a half-removed entry is never taken for a whole one.
                remove_tree(str(entry.rename(parent / f".{workspace().unique_name()}")))
