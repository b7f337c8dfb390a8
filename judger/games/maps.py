"""Reads a game's own maps, and those that a user names."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from judger.errors import CallerError
from judger.option_kinds import PathLike, suggestion
from judger.text import one_line
from judger_logic.referee import Map

MAX_MAP_BYTES = 1 << 20
MAX_TOTAL_BYTES = 16 << 20
MAX_MAPS = 1000


def map_files(folder: Path) -> list[Path]:
    """List the maps in a folder, which are its files that are not hidden."""
    paths = (path for path in folder.glob("[!.]*") if path.is_file())
    return sorted(paths, key=lambda path: (path.stem, path.name))


def choose_maps(own: Sequence[Path], given: Iterable[PathLike | Map]) -> tuple[Map, ...]:
    """Read the `given` maps. Each is the name of one of a game's `own`, a file, a folder or a `Map`."""
    by_name = {path.stem: path for path in own}
    maps: dict[str, Map] = {}
    size = 0
    for entry in given:
        for one in [entry] if isinstance(entry, Map) else map(_read, _files(entry, by_name)):
            _check(one)
            if maps.get(one.name, one) != one:
                raise CallerError(f"Two different maps are named {one.name}. Rename one of the files.")
            size += len(one.text) * (one.name not in maps)
            maps[one.name] = one
            if len(maps) > MAX_MAPS or size > MAX_TOTAL_BYTES:
                raise CallerError(
                    f"There may be {MAX_MAPS} maps at most, of {MAX_TOTAL_BYTES >> 20} MB in all."
                )
    return tuple(maps.values())


def _files(entry: PathLike, own: dict[str, Path]) -> list[Path]:
    if isinstance(entry, str) and entry in own:
        return [own[entry]]
    path = Path(os.path.expanduser(entry))
    if os.path.isfile(path):
        return [path]
    if not os.path.isdir(path):
        hint = suggestion(path.stem, list(own))
        raise CallerError(f"{one_line(str(entry))} is no file, and none of the game's maps. {hint}")
    if not (files := map_files(path)):
        raise CallerError(f"The folder {entry} holds no maps.")
    return files


def _read(path: Path) -> Map:
    try:
        with open(path, encoding="utf-8-sig") as file:
            return Map(path.stem, file.read(MAX_MAP_BYTES + 1))
    except UnicodeDecodeError:
        raise CallerError(f"The map {path} is not UTF-8. Save it as UTF-8.") from None
    except OSError as error:
        raise CallerError(f"Cannot read the map {path}: {error.strerror}.") from None


def _check(one: Map) -> None:
    if not (one.name.isprintable() and 0 < len(one.name) <= 100):
        raise CallerError(
            f"{one_line(ascii(one.name))} is no name for a map. Use 1 to 100 printable characters."
        )
    if len(one.text.encode(errors="replace")) > MAX_MAP_BYTES:
        raise CallerError(f"The map {one.name} is larger than {MAX_MAP_BYTES >> 20} MB.")
