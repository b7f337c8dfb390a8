"""Chooses how a run writes to its disk, and checks the logs that it finds there."""

import gzip
import os
import re
import zlib
from contextlib import suppress
from pathlib import Path

from judger.errors import CallerError, parameter
from judger.sandbox.disks import file_system_of

_SHARED = re.compile(r"nfs4?|cifs|smb3|lustre|gpfs|ceph|beegfs|gfs2|ocfs2|9p|virtiofs|vboxsf|fuse\.gluster.*")
_WITHOUT_LOCKS = re.compile(r"afs|davfs|fuse\.(sshfs|rclone|s3fs|gcsfuse|gvfsd-fuse|mountpoint-s3)")
_LOCKS_OFF = re.compile(r"nolock|nobrl|(no|local)flock|local_lock=(all|posix|flock)")
_CHUNK = 1 << 20


def journal_mode(folder: Path) -> str:
    """Return SQLite's safe mode for a file in `folder`, or raise `CallerError` if there is none.

    A write-ahead log needs shared memory, which a network does not carry. A plain journal needs only locks.
    """
    kind, options = file_system_of(folder)
    if _WITHOUT_LOCKS.fullmatch(kind) or (
        _SHARED.fullmatch(kind) and any(map(_LOCKS_OFF.fullmatch, options))
    ):
        raise CallerError(
            f"{folder} is on a network file system ({kind}) without locks, where results could be damaged. "
            f"Choose a folder on a local disk for {parameter('out')}, and copy it afterwards."
        )
    return "DELETE" if _SHARED.fullmatch(kind) else "WAL"


def log_checksum(path: Path) -> int | None:
    """Return a file's CRC-32, or None if it cannot be read."""
    checksum = 0
    with suppress(OSError), open(path, "rb", buffering=0) as file:
        while chunk := file.read(_CHUNK):
            checksum = zlib.crc32(chunk, checksum)
        return checksum
    return None


def is_whole_log(path: Path) -> bool:
    with suppress(OSError, EOFError, zlib.error), gzip.open(path) as file:
        return file.seek(0, os.SEEK_END) > 0
    return False
