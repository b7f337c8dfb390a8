"""Reads a course's hand-ins, as a folder or an archive of them, into one entrant for each owner."""

import io
import logging
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from judger.bots.archive import Member, open_archive, read_members
from judger.bots.files import OUTPUT_MARKER, Files, check_size
from judger.bots.finder import ARCHIVE, DOCUMENT, find_program
from judger.bots.languages import language_of
from judger.bots.markers import is_bot, warn_if_unbuilt
from judger.bots.owners import Owner, find_owners, is_listing
from judger.bots.platforms import Platform, Submitters, is_from_a_platform, platform_of
from judger.bots.snapshot import Snapshot, Source, freeze, read_snapshot, reading
from judger.errors import CallerError
from judger.text import one_line

_MAX_EXPORT_MEGABYTES = 8192
_MAX_WRAPPERS = 10
_LABEL = "The hand-in"
_NOT_HANDINS = ("__macosx", "__pycache__", "thumbs.db", "desktop.ini", "readme", "readme.md", "readme.txt")

log = logging.getLogger(__name__)


class Handin(NamedTuple):
    """What one student or group handed in."""

    name: str  # its owner's, and no other hand-in's
    original: str  # the file or folder's exact name in the export, which is never a path
    bot: Snapshot | None
    problem: str | None = None  # why there is no bot, for its owner to read
    ids: tuple[str, ...] = ()  # what the platform knows its owners by

    @property
    def source(self) -> Source | None:
        """Return its snapshot as a source, which holds nothing of the other hand-ins."""
        return self.bot and Source(self.name, Path(self.bot.folder))


def read_handins(path: Path, into: Path | None = None) -> list[Handin]:
    """Read an export, and copy each bot to a folder under `into`, or else the cache.

    A hand-in that cannot be read gets a `problem`. Only a fault of the export itself raises `CallerError`.
    """
    with _opened(path) as export, ExitStack() as archives:
        title, children = _unwrapped(export, archives)
        by_name = {child.name: child for child in children}
        platform = platform_of(by_name)
        is_folder = {child.name: child.is_folder for child in children}
        owners = find_owners(title, is_folder, platform, _submitters(platform, children))
        if not owners:
            raise CallerError(
                f"{path} holds no hand-ins. It should have a file or a folder for each entrant."
            )
        return [_take(owner, by_name, platform, into) for owner in owners]


class _OnDisk:
    """A file or folder of an export that is a folder."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.name = path.name
        self.is_folder = os.path.isdir(path) and not path.is_symlink()

    def children(self) -> Sequence["_Child"]:
        with reading(self.name):
            return [
                _OnDisk(path) for path in self._path.iterdir() if not os.path.exists(path / OUTPUT_MARKER)
            ]

    def read(self) -> Files:
        if self.is_folder:
            return read_snapshot(str(self._path))
        if self._path.is_symlink() or not self._path.is_file():
            raise CallerError(f"{_LABEL} is a link or a special file. Hand in the files themselves.")
        with reading(self.name):
            check_size(_LABEL, [self._path.stat().st_size])
            return {self.name: self._path.read_bytes()}


class _InArchive:
    """A file or folder of an export that is an archive."""

    def __init__(self, name: str, is_folder: bool, members: list[Member]) -> None:
        self.name = name
        self.is_folder = is_folder
        self._members = members

    def children(self) -> Sequence["_Child"]:
        children: dict[str, _InArchive] = {}
        for member in self._members:
            name, slash, rest = member.name.removeprefix("./").lstrip("/").partition("/")
            child = children.setdefault(name, _InArchive(name, bool(slash), []))
            child._members.append(member._replace(name=rest or name * (not slash)))
        return [child for child in children.values() if OUTPUT_MARKER not in (m.name for m in child._members)]

    def read(self) -> Files:
        return read_members(_LABEL, self._members)


_Child = _OnDisk | _InArchive


@contextmanager
def _opened(path: Path) -> Iterator[_Child]:
    if os.path.isdir(path):
        yield _OnDisk(path.resolve())
        return
    if not os.path.isfile(path):
        raise CallerError(f"There is no folder or archive {path}. Check the path.")
    with reading(path):
        file = path.open("rb")
    with file, open_archive(str(path), file, _MAX_EXPORT_MEGABYTES) as members:
        yield _InArchive(ARCHIVE.sub("", path.name), True, members)


def _handed_in(folder: _Child) -> list[_Child]:
    def is_handin(name: str) -> bool:
        # A student's name may start with a dot, but not with the "._" of a Mac's side files.
        is_hidden = name.startswith((".", "~$")) and not name.startswith(". ")
        is_hidden &= name.startswith("._") or not is_from_a_platform(name)
        return bool(name) and not is_hidden and name.lower() not in _NOT_HANDINS

    return [child for child in folder.children() if is_handin(child.name)]


def _unwrapped(folder: _Child, archives: ExitStack, depth: int = 0) -> tuple[str, list[_Child]]:
    """Return the hand-ins' folder name and the hand-ins, from under whatever only wraps or groups them."""
    children = _handed_in(folder)
    if sheets := sorted(one.name for one in children if not one.is_folder and is_listing(one.name)):
        log.warning("These are not taken for hand-ins: %s.", one_line(", ".join(sheets), 500))
        children = [child for child in children if child.name not in sheets]
    if depth > _MAX_WRAPPERS or any(is_from_a_platform(child.name) for child in children):
        return folder.name, children
    if len(children) == 1 and _is_wrapper(children[0]):
        return _unwrapped(children[0], archives, depth + 1)
    found = [child for child in children if not _may_hold_a_program(child)]
    for child in sorted(filter(_may_hold_a_program, children), key=lambda child: child.name):
        if not (group := _export_in(child, archives)):
            return folder.name, children
        found += _unwrapped(group, archives, depth + 1)[1]
    return folder.name, found


def _may_hold_a_program(child: _Child) -> bool:
    return child.is_folder or bool(ARCHIVE.search(child.name) or language_of(child.name))


def _export_in(child: _Child, archives: ExitStack) -> _Child | None:
    """Open the child as a folder, if it is a platform's export, such as one for each lab group."""
    try:
        with ExitStack() as opened:
            if not child.is_folder:
                if not ARCHIVE.search(child.name):
                    return None
                content = io.BytesIO(b"".join(child.read().values()))
                members = opened.enter_context(open_archive(child.name, content))
                child = _InArchive(ARCHIVE.sub("", child.name), True, members)
            if not any(is_from_a_platform(one.name) for one in _handed_in(child)):
                return None
            archives.push(opened.pop_all())
            return child
    except CallerError:  # then it is a hand-in, whose owner will be told
        return None


def _is_wrapper(only: _Child, depth: int = 0) -> bool:
    """Say whether a folder that is all alone holds the hand-ins, rather than being the only one."""
    if not only.is_folder or is_from_a_platform(only.name) or depth > _MAX_WRAPPERS:
        return False
    children = _handed_in(only)
    if any(is_from_a_platform(child.name) for child in children):
        return True
    if len(children) == 1:
        return _is_wrapper(children[0], depth + 1)
    return sum(map(_may_hold_a_program, children)) > 1 and not is_bot({child.name: b"" for child in children})


def _submitters(platform: Platform | None, children: list[_Child]) -> Submitters:
    """Read the platform's index, of which exports that lie side by side have one each."""
    return {
        folder: submitters
        for child in children
        if platform and child.name == platform.index_file
        for folder, submitters in platform.read_index(child.name, b"".join(child.read().values())).items()
    }


def _take(owner: Owner, children: dict[str, _Child], platform: Platform | None, into: Path | None) -> Handin:
    handin = Handin(owner.name, owner.original, None, owner.problem, owner.ids)
    if owner.problem:
        return handin
    files: Files = {}
    try:
        for name, own_name in owner.parts.items():
            if (child := children[name]).is_folder:
                folder = f"{own_name}/" * (len(owner.parts) > 1)
                files |= {folder + inner: content for inner, content in child.read().items()}
            else:
                files[own_name] = b"".join(child.read().values())
            check_size(_LABEL, map(len, files.values()))
        program = find_program(_LABEL, _renamed(files, platform.own_names(files)) if platform else files)
    except CallerError as error:
        return handin._replace(problem=str(error))
    warn_if_unbuilt(owner.name, program)
    # Reports are left out, so that the same program has the same hash.
    program = {name: content for name, content in program.items() if not DOCUMENT.search(name)}
    return handin._replace(bot=freeze(owner.name, program, into))


def _renamed(files: Files, new_names: dict[str, str]) -> Files:
    """Rename files, except those that would then share a name."""
    wanted = {name: new_names.get(name, name) for name in files}
    counts = Counter(wanted.values())
    return {new if counts[new] == 1 and new not in files else old: files[old] for old, new in wanted.items()}
