"""Decides which files on disk make up a bot, and reads them."""

import os
import posixpath
import re
import unicodedata
import zlib
from collections.abc import Callable, Iterator, Set
from contextlib import suppress
from functools import cache
from itertools import product, tee
from pathlib import Path

from judger.bots.files import (
    CPP_SUFFIXES,
    HEADER_SUFFIXES,
    Files,
    check_size,
    folder_of,
    is_clutter,
    is_generated,
    is_python,
    under,
)
from judger.bots.languages import language_of
from judger.bots.recipes import EXTERN_C
from judger.bots.sources import INCLUDE, code_of, imports, java_package
from judger.bots.stale import is_compiled
from judger_logic.matchlog import FORMAT

LOGIC_REPLAY_SUFFIX = ".logic-replay"
PAGE_MARKER = b'<meta name="generator" content="judger">'  # in the first kilobyte of our pages

_INCLUDED_SUFFIXES = (".inl", ".inc", ".ipp", ".tpp", ".tcc", ".def", ".c", *HEADER_SUFFIXES, *CPP_SUFFIXES)

_STRING = re.compile(r"""(?=["']([^"'\n\0]{1,200})["'])""")
_LEADING_FOLDER = re.compile(r"^(\{[^/]*\}|%s)?/+")  # as in f"{HERE}/Data.json"
_DEFINES_MAIN = re.compile(r"\bmain\s*\(")


class Gatherer:
    """Reads files under `root`, except other entrants, clutter, our own output and links that lead out."""

    def __init__(self, root: Path, rivals: Set[Path]) -> None:
        self._root = root
        self._rivals = {rival for rival in rivals if not root.is_relative_to(rival)}
        # A rival that is this whole folder is at least its main.py.
        self._rivals |= {root / "main.py"} if root in rivals else set()

    def whole_folder(self) -> Files:
        measured, paths = tee(self._walk(self._root))  # lazily, so that a huge folder is refused early
        check_size(self._root, (path.stat().st_size for path in measured))
        return self._read(set(paths))

    def file_and_helpers(self, entry: Path) -> Files:
        self._names_in: Callable[[Path], list[str]] = cache(os.listdir)
        self._implementations = (".c",) if entry.suffix == ".c" else CPP_SUFFIXES
        # A folder that a rival lies in may hold that rival's helpers.
        self._rivals |= {rival.parent for rival in self._rivals if self._root in rival.parent.parents}
        taken, pending = {entry}, [entry]
        while pending:
            path = pending.pop()
            is_source = path == entry or language_of(path.name) or path.suffix.lower() in _INCLUDED_SUFFIXES
            if is_source and path.is_file() and not _is_machine_code(path):
                check_size(entry, [path.stat().st_size])
                needs = self._needs(path, path.read_text("utf-8", errors="replace"))
                found = set(filter(None, map(self._as_on_disk, needs))) - taken
                taken |= found
                pending += found
        check_size(entry, (path.stat().st_size for path in taken))
        return self._read(taken)

    def _as_on_disk(self, path: Path) -> Path | None:
        """Spell a path as the disk does, since Windows and macOS find a file by its name in any case."""
        found = self._root
        for part in path.relative_to(self._root).parts:
            if not (name := _spelled_as_in(self._names_in(found), part)):
                return None
            found /= name
        return found

    def _needs(self, path: Path, source: str) -> Iterator[Path]:
        bases = {self._root, path.parent}
        strings = (text.replace("\\", "/") for text in _STRING.findall(source))
        named = {posixpath.normpath(_LEADING_FOLDER.sub("", text)) for text in strings}
        places = {base / name for base in bases for name in named if "/" not in name}
        if is_python(path.name, source.encode()):
            for name, base in product(imports(source), bases):
                yield from self._module(base, name.split("."))
        else:
            needed = [name for name in INCLUDE.findall(source) if name.lower().endswith(_INCLUDED_SUFFIXES)]
            if (language := language_of(path.name)) and path.suffix.lower() not in _INCLUDED_SUFFIXES:
                needed = list(language.needs(source))
            for name in needed:
                base = self._root if name.startswith("/") else path.parent
                places.add(Path(os.path.normpath(base / name.lstrip("/"))))
        for candidate in places:
            if os.path.isfile(candidate) and self._admits(candidate):
                yield candidate
                if candidate.suffix in HEADER_SUFFIXES:
                    yield from self._implementation(candidate, source)

    def _module(self, base: Path, parts: list[str]) -> Iterator[Path]:
        for part in parts:
            if not (part.isidentifier() and len(part) < 200 and base.is_dir()):
                return
            for candidate in (base / f"{part}.py", *_extensions(base, part)):
                if candidate.is_file() and self._admits(candidate):
                    yield candidate
            base /= part
            if os.path.isfile(base / "__init__.py") and self._admits(base):
                yield from self._walk(base)
                return

    def _implementation(self, header: Path, includer: str) -> Iterator[Path]:
        is_c = EXTERN_C in includer.encode() or EXTERN_C in header.read_bytes()
        for source in map(header.with_suffix, {*self._implementations, *[".c"] * is_c}):
            is_ours = source.is_file() and self._admits(source)
            if is_ours and not _DEFINES_MAIN.search(source.read_text("utf-8", errors="replace")):
                yield source

    def _walk(self, folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
        """Yield the files and the empty folders under `folder`."""
        above = (*above, folder.resolve())
        admitted = [path for path in folder.iterdir() if self._admits(path)]
        if not admitted and folder != self._root:
            yield folder
        for path in admitted:
            if path.is_file():
                yield path
            elif path.is_dir() and path.resolve() not in above and len(above) < 50:
                yield from self._walk(path, above)

    def _admits(self, path: Path) -> bool:
        real = Path(os.path.realpath(path))
        if not (path.is_relative_to(self._root) and real.is_relative_to(self._root)):
            return False
        names = {form.relative_to(self._root) for form in (path, real)}
        if any(is_clutter(part.as_posix()) for name in names for part in (name, *name.parents)):
            return False
        inside = [real, *real.parents][: len(real.parts) - len(self._root.parts)]
        return not any(place in self._rivals or _is_not_source(place) for place in inside)

    def _read(self, paths: Set[Path]) -> Files:
        files = {}
        for path in paths:
            name = path.relative_to(self._root).as_posix()
            files[name + "/" * path.is_dir()] = b"" if path.is_dir() else path.read_bytes()
        return files


def _spelled_as_in(names: list[str], name: str) -> str | None:
    """Return the one of a folder's `names` that a laptop's disk takes `name` for."""

    def folded(text: str) -> str:
        return unicodedata.normalize("NFC", text).casefold()

    return name if name in names else next((one for one in names if folded(one) == folded(name)), None)


def gather_file(entry: Path, rivals: Set[Path]) -> tuple[str, Files]:
    """Read a lone file and what it needs. Return its own name among them too."""
    root = entry.parent
    if entry.suffix == ".java":
        check_size(entry, [entry.stat().st_size])
        package = java_package(code_of(entry.name, entry.read_bytes()))
        if package and list(root.parts[-len(package) :]) == package:
            root = root.parents[len(package) - 1]
    name, files = entry.relative_to(root).as_posix(), Gatherer(root, rivals).file_and_helpers(entry)
    own_folder = under(folder_of(name), files)
    return (entry.name, own_folder) if len(own_folder) == len(files) else (name, files)


def _extensions(folder: Path, module: str) -> list[Path]:
    """List the compiled files that Python on any system may load for a module."""
    return [path for path in folder.glob(f"{module}.*") if path.suffix in (".so", ".pyd")]


def _is_machine_code(path: Path) -> bool:
    """Say whether a file is compiled, and so no source that could name other files."""
    with path.open("rb") as file:
        return is_compiled(path.name, file.read(16))


def _is_not_source(path: Path) -> bool:
    """Say whether a tool generated this, or judger wrote it, whatever its name."""
    if path.is_dir():
        return is_generated(lambda name: os.path.exists(path / name), lambda name: (path / name).read_bytes())
    if not path.is_file() or path.name.endswith(LOGIC_REPLAY_SUFFIX):
        return True
    with path.open("rb") as file:
        start = file.read(1024)
    with suppress(zlib.error):
        return (
            zlib.decompressobj(wbits=31).decompress(start, 64).startswith(b'{"format":"%s"' % FORMAT.encode())
        )
    return is_our_page(start)


def is_our_page(content: bytes) -> bool:
    return content[:14].lower() == b"<!doctype html" and PAGE_MARKER in content[:1024]
