"""From what the user names to a private copy of the bot, whose hash is its identity."""

import hashlib
import os
from collections.abc import Mapping, Sequence, Set
from pathlib import Path
from typing import NamedTuple

from judger.bots.cache import cached, digest, make_once
from judger.bots.files import Files, with_unix_lines, write_files
from judger.bots.gather import Gatherer
from judger.bots.recipe import MANIFEST, check_is_bot, manifest_for
from judger.errors import CallerError

SAMPLE_PREFIX = "sample:"


class Source(NamedTuple):
    """A bot where the user keeps it."""

    name: str
    path: Path  # a folder, a zip or a single file; never a folder's main.py


class Snapshot(NamedTuple):
    """A frozen copy. Its folder is itself a bot, with the same hash."""

    name: str
    hash: str
    folder: str


def find_source(argument: str, samples: Mapping[str, Path] = {}) -> Source:
    """`argument` is a path or `sample:NAME`, perhaps after `NAME=`. `samples` are the game's."""
    name, equals, rest = argument.partition("=")
    if name and equals and not os.path.lexists(argument):
        return find_source(rest, samples)._replace(name=name)
    if argument.startswith(SAMPLE_PREFIX):
        if (name := argument.removeprefix(SAMPLE_PREFIX)) not in samples:
            raise CallerError(f"The game has no {argument}. Its samples are: {', '.join(samples) or 'none'}.")
        return Source(name, samples[name].resolve())
    if not (os.path.isfile(argument) or os.path.isdir(argument)):
        raise CallerError(f"There is no file or folder {argument}. Check the path, or try sample:random.")
    path = Path(argument).resolve()
    if path.name == "main.py":
        path = path.parent
    return Source(path.name if path.is_dir() else Path(argument).stem, path)


def read_source(source: Source, rivals: Set[Path] = frozenset()) -> Files:
    path = source.path
    try:
        if path.is_dir():
            files = Gatherer(path, rivals).whole_folder()
        elif path.suffix.lower() == ".zip":
            from judger.bots.archive import read_zip

            files = read_zip(path)
        else:
            files = Gatherer(path.parent, rivals).file_and_helpers(path)
    except OSError as error:
        raise CallerError(f"Cannot read {error.filename or path}: {error.strerror}.") from None
    files = {name: with_unix_lines(name, content) for name, content in files.items()}
    if path.is_file() and path.suffix.lower() != ".zip":
        files[MANIFEST] = manifest_for(path, path.name, files)
    return check_is_bot(path, files)


def read_snapshot(folder: str) -> Files:
    """The files of a folder as they are, whether or not it is a bot."""
    try:
        return Gatherer(Path(folder).resolve(), frozenset()).whole_folder()
    except OSError as error:
        raise CallerError(f"Cannot read {error.filename or folder}: {error.strerror}.") from None


def content_hash(files: Files) -> str:
    return digest(*(f"{name}\0{hashlib.sha256(files[name]).hexdigest()}" for name in sorted(files)))


def take_snapshot(source: Source, entrants: Sequence[Source] = (), into: Path | None = None) -> Snapshot:
    """Copy `source`, leaving out the other `entrants`, to a folder under `into` or else the cache."""
    files = read_source(source, {other.path for other in entrants} - {source.path})
    key = content_hash(files)
    if into is None:
        folder = cached("bots", key, lambda draft: write_files(files, draft))
    else:
        make_once(folder := into.resolve() / key, lambda draft: write_files(files, draft))
    return Snapshot(source.name, key, str(folder))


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
