"""Reads zip and tar archives, in bounded time and memory, and never onto the disk by their own names."""

import posixpath
import stat
import struct
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from importlib import import_module
from pathlib import PurePosixPath
from typing import IO, NamedTuple

from judger.bots.files import MAX_MEGABYTES, Files, check_size, folder_of, is_clutter, is_generated
from judger.errors import CallerError

_UTF8_NAMES = 0x800
_UNICODE_PATH = 0x7075
_DECOMPRESSORS = {b"\x1f\x8b": "gzip", b"BZh": "bz2", b"\xfd7zXZ": "lzma"}
_UNREADABLE = {b"Rar!": "RAR", b"7z\xbc\xaf": "7-Zip", b"\x28\xb5\x2f\xfd": "Zstandard"}
_MAX_MEMBERS = 200_000
_MAX_MANIFEST_BYTES = 100_000


class Member(NamedTuple):
    """One file or folder of an archive, not yet read."""

    name: str  # a folder's ends in "/"
    size: int
    read: Callable[[], bytes]
    fault: str = ""  # why it cannot be read


@contextmanager
def open_archive(label: str, file: IO[bytes], megabytes: int = 2 * MAX_MEGABYTES) -> Iterator[list[Member]]:
    """List an archive's members. Its content tells its format, and a tar may unpack to `megabytes`."""
    start = file.read(512)
    file.seek(0)
    for magic, kind in _UNREADABLE.items():
        if start.startswith(magic):
            raise CallerError(f"{label} is a {kind} archive, which cannot be read here. Make a zip instead.")
    with ExitStack() as stack:
        with _explained(label):
            if module := next(
                (name for magic, name in _DECOMPRESSORS.items() if start.startswith(magic)), ""
            ):
                packed = stack.enter_context(import_module(module).open(file))
                file = stack.enter_context(tempfile.TemporaryFile())
                while piece := packed.read(1 << 20):
                    if file.tell() > megabytes << 20:
                        raise CallerError(
                            f"{label} unpacks to more than {megabytes} MB. Leave something out."
                        )
                    file.write(piece)
                file.seek(0)
            if module or start[257:262] == b"ustar":
                members = list(_tar_members(stack.enter_context(tarfile.TarFile(fileobj=file))))
            else:
                members = list(_zip_members(stack.enter_context(zipfile.ZipFile(file))))
        yield members


def read_archive(label: str, file: IO[bytes]) -> Files:
    with open_archive(label, file) as members:
        return read_members(label, members)


def read_members(label: str, members: Sequence[Member]) -> Files:
    names = {member.name: member for member in members}

    def holds(folder: str, name: str) -> bool:
        return posixpath.normpath(folder + name) in names

    def read(folder: str, name: str) -> bytes:
        member = names[posixpath.normpath(folder + name)]
        with _explained(label):
            return b"" if member.fault or member.size > _MAX_MANIFEST_BYTES else member.read()

    inner = set(map(folder_of, names)) - {""}
    generated = tuple(one for one in inner if is_generated(partial(holds, one), partial(read, one)))
    wanted = (member for member in members if not member.name.startswith(generated))
    kept = {name: member for member in wanted if (name := _safe_name(label, member))}
    check_size(label, (0 if name.endswith("/") else member.size for name, member in kept.items()))
    with _explained(label):
        files = {name: b"" if name.endswith("/") else member.read() for name, member in kept.items()}
    folders = {str(parent) for name in files for parent in PurePosixPath(name).parents}
    if clash := (folders | {name[:-1] for name in files if name.endswith("/")}) & files.keys():
        raise CallerError(f"{label} holds both a file and a folder named {min(clash)}. Zip the bot again.")
    return {name: content for name, content in files.items() if name.rstrip("/") not in folders}


@contextmanager
def _explained(label: str) -> Iterator[None]:
    try:
        yield
    except CallerError:
        raise
    except Exception as error:  # each format's module has errors of its own for damage, and leaks others
        raise CallerError(
            f"{label} cannot be unzipped, as it is damaged, cut short or locked ({error}). Zip it again."
        ) from None


def _safe_name(label: str, member: Member) -> str | None:
    path = PurePosixPath(member.name)
    if path.is_absolute() or ".." in path.parts or member.name[1:3] == ":/":
        raise CallerError(f"{label} is refused: {member.name} would land outside its folder. Zip it again.")
    sizes = [len(part.encode(errors="replace")) for part in path.parts]
    if len(sizes) > 50 or sum(sizes) > 1000 or max(sizes, default=0) > 255 or "\0" in member.name:
        raise CallerError(f"{label} is refused: the name {member.name[:60]}… is too long. Shorten it.")
    for count in range(len(path.parts)):
        if is_clutter("/".join(path.parts[: count + 1])):
            # Its folder stays: a build may write to a `bin` that holds only `.gitkeep`.
            return "".join(f"{part}/" for part in path.parts[:count])
    if member.fault:
        raise CallerError(f"{label} is refused: {member.name} {member.fault}.")
    return f"{path}{'/' * member.name.endswith('/')}" if path.parts else None


_IS_LINK = "is a link. Zip the file that it points to"


def _tar_members(archive: tarfile.TarFile) -> Iterator[Member]:
    def read(member: tarfile.TarInfo) -> bytes:
        content = archive.extractfile(member)
        assert content
        return content.read()

    for count, member in enumerate(archive):
        if count > _MAX_MEMBERS:
            raise ValueError(f"it has more than {_MAX_MEMBERS} files")
        name = _decoded(member.name.encode(errors="surrogateescape")) + "/" * member.isdir()
        name = name.removeprefix("./")
        yield Member(
            name, member.size, partial(read, member), _IS_LINK * (not (member.isfile() or member.isdir()))
        )


def _zip_members(archive: zipfile.ZipFile) -> Iterator[Member]:
    def read(member: zipfile.ZipInfo) -> bytes:
        with archive.open(member) as content:
            # With a length, a member that lies about its size is never inflated whole.
            return content.read(member.file_size + 1)

    for member in archive.infolist():
        fault = _IS_LINK * stat.S_ISLNK(member.external_attr >> 16)
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # Only deflate can be unpacked a bounded piece at a time.
            fault = "is not compressed with deflate. Zip it the usual way"
        yield Member(_zip_name(member).replace("\\", "/"), member.file_size, partial(read, member), fault)


def _zip_name(member: zipfile.ZipInfo) -> str:
    if member.flag_bits & _UTF8_NAMES:
        return member.filename
    raw, extra = member.orig_filename.encode("cp437"), member.extra
    while len(extra) >= 4:
        kind, size = struct.unpack_from("<HH", extra)
        field, extra = extra[4 : 4 + size], extra[4 + size :]
        # The checksum shows that no tool has renamed the file since (PKWARE's APPNOTE, 4.6.9).
        if kind == _UNICODE_PATH and field[:5] == struct.pack("<BI", 1, zlib.crc32(raw)) and field[5:]:
            return field[5:].partition(b"\0")[0].decode(errors="replace")
    return _decoded(raw.partition(b"\0")[0])


def _decoded(name: bytes) -> str:
    """Decode a name of unstated encoding: UTF-8 from macOS and Linux, or GBK from Windows in China."""
    try:
        return name.decode()
    except UnicodeDecodeError:
        return name.decode("gb18030", errors="replace")
