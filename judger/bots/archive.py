"""Reads a zipped bot."""

import stat
import zipfile
import zlib
from itertools import takewhile
from pathlib import Path, PurePosixPath

from judger.bots.files import Files, check_size, is_clutter
from judger.errors import CallerError

_UTF8_NAMES = 0x800


def read_zip(path: Path) -> Files:
    try:
        with zipfile.ZipFile(path) as archive:
            check_size(path, (member.file_size for member in archive.infolist()))
            files = {}
            for member in archive.infolist():
                if name := _safe_name(path, member):
                    with archive.open(member) as content:
                        # With a length, a member that lies about its size is never inflated whole.
                        files[name] = b"" if name.endswith("/") else content.read(member.file_size + 1)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise CallerError(f"{path} cannot be unzipped: {error}. Zip the bot again.") from None
    folders = {str(parent) for name in files for parent in PurePosixPath(name).parents}
    if clash := folders & files.keys():
        raise CallerError(f"{path} holds both a file and a folder named {min(clash)}. Zip the bot again.")
    return _without_top_folders(
        {name: data for name, data in files.items() if name.rstrip("/") not in folders}
    )


def _safe_name(path: Path, member: zipfile.ZipInfo) -> str | None:
    text = _decoded_name(member).replace("\\", "/")
    name = PurePosixPath(text)
    if name.is_absolute() or ".." in name.parts or text[1:3] == ":/":
        raise CallerError(f"{path} is refused: {text} would land outside its folder. Zip the bot again.")
    if any(map(is_clutter, name.parts)):
        # Its folder stays: a build may write to a `bin` that holds only `.gitkeep`.
        name = PurePosixPath(*takewhile(lambda part: not is_clutter(part), name.parts))
        text = f"{name}/"
    if not name.parts:
        return None
    if stat.S_ISLNK(member.external_attr >> 16) and not text.endswith("/"):
        raise CallerError(f"{path} is refused: {text} is a link. Zip the file that it points to.")
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # Only deflate can be unpacked a bounded piece at a time.
        raise CallerError(f"{path} is refused: {text} is not compressed with deflate. Zip it the usual way.")
    if (
        len(name.parts) > 50
        or len(text.encode()) > 1000
        or any(len(part.encode()) > 255 for part in name.parts)
    ):
        raise CallerError(f"{path} is refused: the name {text[:60]}… is too long. Shorten it.")
    return f"{name}/" if text.endswith("/") else str(name)


def _decoded_name(member: zipfile.ZipInfo) -> str:
    """macOS and Linux write UTF-8 without saying so; Windows in China, where most bots come from, GBK."""
    if member.flag_bits & _UTF8_NAMES:
        return member.filename
    raw = member.orig_filename.partition("\0")[0].encode("cp437")
    try:
        return raw.decode()
    except UnicodeDecodeError:
        return raw.decode("gb18030", errors="replace")


def _without_top_folders(files: Files) -> Files:
    while len(tops := {name.partition("/")[:2] for name in files}) == 1 and (top := tops.pop())[1]:
        files = {inner: data for name, data in files.items() if (inner := name.removeprefix("".join(top)))}
    return files
