"""Where logs go by default, and which one is the newest."""

import errno
import os
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from judger.bots.cache import cache_folder, digest
from judger.bots.files import OUTPUT_MARKER
from judger.errors import CallerError, writing_to
from judger.match.log import LOG_SUFFIX

LOG_FOLDER = Path("judger-logs")


def prepare_log_folder(folder: Path) -> None:
    with writing_to(f"logs in {folder}"):
        folder.mkdir(parents=True, exist_ok=True)
        if folder == LOG_FOLDER:  # one that the user names may hold a bot's own files too
            (folder / OUTPUT_MARKER).touch()
        if not os.access(folder, os.W_OK | os.X_OK):
            raise OSError(errno.EACCES, "It is not writable")


def new_log_path(names: Sequence[str], folder: Path = LOG_FOLDER) -> str:
    prepare_log_folder(folder)
    players = "-".join(re.sub(r"\W+", "_", name)[:16] for name in names[:3])
    return str(folder / f"{time.strftime('%Y%m%d-%H%M%S')}-{players}-{os.urandom(3).hex()}{LOG_SUFFIX}")


def remember_log(path: str) -> None:
    """Note a log that went elsewhere with --out, so that it still counts as this folder's newest."""
    with suppress(OSError):
        _pointer().write_bytes(os.fsencode(os.path.abspath(path)))


def newest_log() -> Path:
    logs = list(LOG_FOLDER.glob(f"*{LOG_SUFFIX}"))
    with suppress(OSError):
        logs.append(Path(os.fsdecode(_pointer().read_bytes())))
    if logs := [log for log in logs if log.is_file()]:
        return max(logs, key=lambda log: log.stat().st_mtime_ns)
    raise CallerError("No match has been played in this folder. Name a log, or run `judger match` first.")


def _pointer() -> Path:
    return cache_folder("latest") / digest(os.getcwd())
