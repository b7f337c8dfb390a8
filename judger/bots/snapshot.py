"""Turns what the user names into a private copy of the bot, whose hash is its identity."""

import hashlib
import os
import re
import stat
from collections.abc import Iterator, Mapping, Sequence, Set
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from judger.bots.cache import cached, digest, make_once
from judger.bots.files import MANIFEST, Files, folder_of, write_files
from judger.bots.finder import ARCHIVE, PROJECT_FILES, find_program, starting_from
from judger.bots.gather import Gatherer, gather_file
from judger.bots.manifest import declared_framing, with_framing
from judger.bots.markers import warn_if_unbuilt
from judger.bots.params import Params, params_json, parse_params, spell_params
from judger.bots.seal import walk
from judger.errors import CallerError, JudgerFault
from judger.sandbox.workspace import remove_tree

SAMPLE_PREFIX = "sample:"


class Source(NamedTuple):
    """A bot where the user keeps it."""

    name: str
    path: Path  # a folder, an archive or a single file; never a folder's main.py
    params: Params = {}  # noqa: RUF012


class Snapshot(NamedTuple):
    """A frozen copy of a bot. Its folder is itself a bot, with the same hash."""

    name: str
    hash: str  # of its files alone, so that all its variants share one copy and one build
    folder: str
    params: Params = {}  # noqa: RUF012

    @property
    def identity(self) -> str:
        """Identify the files and the parameters together. Results of equal identities may be pooled."""
        return digest(self.hash, params_json(self.params)) if self.params else self.hash


def find_source(argument: str, samples: Mapping[str, Path] = {}) -> Source:
    """Find the bot that a command's argument names, among files and the game's `samples`.

    `argument` is a path or `sample:NAME`, perhaps after `NAME=` and before `,PARAMETER=VALUE`s.
    """
    if source := _locate(argument, samples):
        return source
    name, equals, rest = argument.partition("=")
    if name and equals and (source := _locate(rest, samples)):
        return source._replace(name=name)
    missing = re.split(r",\s*[\w.-]+=", rest if name and equals and "," not in name else argument)[0]
    if missing.startswith(SAMPLE_PREFIX):
        raise CallerError(f"The game has no {missing}. Its samples are: {', '.join(samples) or 'none'}.")
    raise CallerError(f"There is no file or folder {missing}. Check the path, or try sample:random.")


def _locate(text: str, samples: Mapping[str, Path]) -> Source | None:
    """Find the bot that the longest start of `text` names, so that a path may hold commas."""
    for end in [len(text), *reversed([comma.start() for comma in re.finditer(",", text)])]:
        where = text[:end]
        if where.startswith(SAMPLE_PREFIX) and (name := where.removeprefix(SAMPLE_PREFIX)) in samples:
            path = samples[name].resolve()
        elif os.path.isfile(where) or os.path.isdir(where):
            path = Path(where).resolve()
            path = path.parent if path.name in PROJECT_FILES and path.is_file() else path
            name = path.name if path.is_dir() else stem_of(Path(where).name)
        else:
            continue
        params = parse_params(text[end:])
        return Source(name + spell_params(params), path, params)
    return None


def stem_of(file_name: str) -> str:
    return ARCHIVE.sub("", file_name) if ARCHIVE.search(file_name) else Path(file_name).stem


def as_argument(source: Source, samples: Mapping[str, Path] = {}) -> str:
    """Return the word, unquoted, that `find_source` reads back as `source` from the current folder."""
    sample = next((name for name, path in samples.items() if path.resolve() == source.path), None)
    is_near = source.path.is_relative_to(os.getcwd())
    where = (
        SAMPLE_PREFIX + sample if sample else os.path.relpath(source.path) if is_near else str(source.path)
    )
    word = "./" * where.startswith("-") + where + spell_params(source.params)
    found = _locate(word, samples)
    return word if "=" in source.name or (found and found.name == source.name) else f"{source.name}={word}"


def read_source(source: Source, rivals: Set[Path] = frozenset()) -> Files:
    path = source.path
    with reading(path):
        if path.is_dir():
            return find_program(str(path), Gatherer(path, rivals).whole_folder())
        if ARCHIVE.search(path.name):
            from judger.bots.archive import read_archive

            with path.open("rb") as file:
                return find_program(str(path), read_archive(str(path), file))
        beside = path.with_name(MANIFEST)
        framing = declared_framing({MANIFEST: beside.read_bytes()}) if beside.is_file() else ""
        return with_framing(starting_from(str(path), *gather_file(path, rivals)), framing)


def read_snapshot(folder: str) -> Files:
    """Read the files of a folder as they are, whether or not it is a bot."""
    with reading(folder):
        return Gatherer(Path(folder).resolve(), frozenset()).whole_folder()


def read_copy(bot: Snapshot) -> Files:
    """Read the files that `bot` was made of. Damage to them is our fault, and never the bot's."""
    with suppress(OSError, CallerError):
        if content_hash(files := _every_file(Path(bot.folder))) == bot.hash:
            return files
        if content_hash(files := read_snapshot(bot.folder)) == bot.hash:  # a file browser left its clutter
            return files
    raise JudgerFault(f"The copy of {bot.name} in {bot.folder} is damaged. Name the bot again to renew it.")


@contextmanager
def reading(path: object) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise CallerError(f"Cannot read {error.filename or path}: {error.strerror}.") from None


def _every_file(folder: Path) -> Files:
    found = dict(walk(folder))
    filled = set(map(folder_of, found))
    files = {
        name: (folder / name).read_bytes() for name, status in found.items() if stat.S_ISREG(status.st_mode)
    }
    return files | {f"{name}/": b"" for name in found.keys() - files.keys() if f"{name}/" not in filled}


def content_hash(files: Files) -> str:
    return digest(*(f"{name}\0{hashlib.sha256(files[name]).hexdigest()}" for name in sorted(files)))


def take_snapshot(source: Source, entrants: Sequence[Source] = (), into: Path | None = None) -> Snapshot:
    """Copy `source`, leaving out the other `entrants`, to a folder under `into` or else the cache."""
    files = read_source(source, {other.path for other in entrants} - {source.path})
    warn_if_unbuilt(source.name, files)
    return freeze(source.name, files, into)._replace(params=source.params)


def freeze(name: str, files: Files, into: Path | None = None) -> Snapshot:
    """Store files as a snapshot. A copy that is there already is kept if it is whole, and else renewed."""
    key = content_hash(files)
    if into is None:
        return Snapshot(name, key, str(cached("bots", key, lambda folder: write_files(files, folder))))
    bot = Snapshot(name, key, str(into.resolve() / key))
    try:
        read_copy(bot)
    except JudgerFault:
        if os.path.lexists(bot.folder):
            remove_tree(bot.folder)
        make_once(Path(bot.folder), lambda draft: write_files(files, draft))
    return bot


def tell_apart(sources: Sequence[Source]) -> list[Source]:
    """Give each a name of its own: by the folder that it is in if that helps, or else by a number."""

    def with_folder(source: Source) -> str:
        namesakes = [other for other in sources if other.name == source.name and other.path != source.path]
        if any(other.path.parent == source.path.parent for other in namesakes):
            return source.path.name
        return f"{source.path.parent.name}/{source.name}" if namesakes else source.name

    named: dict[str, Source] = {}
    for source in sources:
        name = base = with_folder(source)
        number = 1
        while name in named:
            name = f"{base}#{(number := number + 1)}"
        named[name] = source._replace(name=name)
    return list(named.values())
