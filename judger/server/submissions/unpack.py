"""Finds the bot in an upload. A stranger made the archive, so this runs in a worker, within limits."""

import errno
import hashlib
import json
import signal
from pathlib import Path
from typing import NamedTuple

from judger.bots.cache import digest
from judger.bots.files import MANIFEST, Files
from judger.bots.finder import find_recipe
from judger.bots.manifest import declared_framing
from judger.bots.snapshot import Snapshot, Source, content_hash, freeze, read_copy, read_source
from judger.errors import CallerError, JudgerFault

CPU_SECONDS = 30
_OUR_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.EMFILE, errno.ENFILE, errno.ENOMEM)


class Contents(NamedTuple):
    """What an upload holds."""

    hash: str
    fingerprint: str
    size: int


def examine(upload: Path, sha256: str) -> Contents:
    """Read an upload, and write nothing. A `CallerError` is the upload's own mistake."""
    files = _read(upload, sha256)
    return Contents(content_hash(files), fingerprint(files), sum(map(len, files.values())))


def unpack(upload: Path, sha256: str, into: Path) -> None:
    """Write the bot's files to the folder under `into` that is named by their hash."""
    freeze(upload.name, _read(upload, sha256), into)


def is_whole(bot: Snapshot) -> bool:
    try:
        read_copy(bot)
    except JudgerFault:
        return False
    return True


def fingerprint(files: Files) -> str:
    """Return a hash of the files and of how they are run, which does not depend on how they were sent.

    So it leaves out empty folders, the wording of bot.toml, and the name of the file that is started.
    """
    try:
        recipe = find_recipe(files)
    except ValueError:
        return content_hash(files)
    own = {name: content for name, content in files.items() if name != MANIFEST and not name.endswith("/")}
    commands = [recipe.run or [], *recipe.build]
    started = [name for name in own if len(own) == 1 or (name in commands[0] and "/" not in name)]
    if len(started) == 1:
        [name] = started
        own[plain := f"\0{Path(name).suffix}"] = own.pop(name)
        commands = [[plain if word in (name, f"./{name}") else word for word in one] for one in commands]
    return digest(content_hash(own), json.dumps(commands), declared_framing(files))


def _read(upload: Path, sha256: str) -> Files:
    _check_is_as_received(upload, sha256)
    signal.signal(signal.SIGPROF, _give_up)
    signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
    try:
        return read_source(Source(upload.name, upload))
    except CallerError as error:
        cause = error.__context__
        if isinstance(cause, MemoryError) or (isinstance(cause, OSError) and cause.errno in _OUR_ERRORS):
            raise JudgerFault(f"Cannot unpack an upload: {cause!r}.") from None
        raise CallerError(str(error).replace(f"{upload.parent}/", "")) from None
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def _check_is_as_received(upload: Path, sha256: str) -> None:
    if upload.exists():
        with upload.open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() == sha256:
                return
    raise JudgerFault(f"{upload} is damaged or missing. Restore it from a backup.")


def _give_up(*_: object) -> None:
    raise CallerError("It takes too long to unpack. Upload only the bot's own files.")
