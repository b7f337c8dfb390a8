"""A bot's files as a value, and the limits on them."""

import codecs
import re
from collections.abc import Iterable
from pathlib import Path

from judger.errors import CallerError

Files = dict[str, bytes]  # by relative path; a name that ends in "/" is an empty folder

MAX_MEGABYTES = 256
MAX_FILES = 10_000
MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
_PROGRAM_STARTS = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"#!")


def is_clutter(name: str) -> bool:
    return name.startswith(".") or name in ("__pycache__", "__MACOSX")


def is_program(content: bytes) -> bool:
    """Told by content, since zips and Windows lose the executable bit."""
    return content.startswith(_PROGRAM_STARTS)


def is_python(name: str, content: bytes) -> bool:
    return name.lower().endswith(".py") or bool(re.match(rb"#![^\n]*python", content))


def check_size(bot: Path, sizes: Iterable[int]) -> None:
    total = 0
    for count, size in enumerate(sizes, start=1):
        total += size
        if count > MAX_FILES or total > MAX_MEGABYTES << 20:
            raise CallerError(
                f"{bot} holds more than {MAX_MEGABYTES} MB or {MAX_FILES} files. "
                "Put the bot in a folder with only what it needs."
            )


def with_unix_lines(name: str, content: bytes) -> bytes:
    """Compilers and Python take CRLF and a BOM; make, the shell and the kernel's `#!` do not."""
    bare = content.removeprefix(codecs.BOM_UTF8)
    is_script = bare.startswith(b"#!") and b"\0" not in bare
    if is_script or name.endswith((*MAKEFILES, ".mk", ".sh")):
        return bare.replace(b"\r\n", b"\n")
    return content


def write_files(files: Files, folder: Path) -> None:
    """Modes ignore the umask, as a container's user is not us. The folder above keeps others out."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        path = folder / name
        for inner in reversed(Path(name, "_" if name.endswith("/") else "").parents[:-1]):
            (folder / inner).mkdir(exist_ok=True)
            (folder / inner).chmod(0o755)
        if not name.endswith("/"):
            path.write_bytes(content)
            path.chmod(0o755 if is_program(content) else 0o644)
