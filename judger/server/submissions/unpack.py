"""Finds the bot in an upload. A stranger made the archive, so this runs in a worker, within limits."""

import errno
import hashlib
import signal
from pathlib import Path

from judger.bots.snapshot import Source, freeze, read_source
from judger.errors import CallerError, JudgerFault
from judger.server.durable import flush_tree

CPU_SECONDS = 30
_OUR_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.EMFILE, errno.ENFILE, errno.ENOMEM)


def unpack(upload: Path, sha256: str, into: Path, megabytes: int) -> str:
    """Returns the bot's hash. A `CallerError` is the upload's own mistake."""
    with upload.open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() != sha256:
            raise JudgerFault(f"{upload} is damaged. Restore it from a backup.")
    signal.signal(signal.SIGPROF, _give_up)
    signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
    try:
        files = read_source(Source(upload.name, upload))
    except CallerError as error:
        cause = error.__context__
        if isinstance(cause, MemoryError) or (isinstance(cause, OSError) and cause.errno in _OUR_ERRORS):
            raise JudgerFault(f"Cannot unpack an upload: {cause!r}.") from None
        raise CallerError(str(error).replace(f"{upload.parent}/", "")) from None
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    if sum(map(len, files.values())) > megabytes << 20:
        raise CallerError(f"It unpacks to more than {megabytes} MB. Leave something out.")
    bot = freeze(upload.name, files, into)
    flush_tree(Path(bot.folder))
    return bot.hash


def _give_up(*_: object) -> None:
    raise CallerError("It takes too long to unpack. Upload only the bot's own files.")
