"""Keeps a run's maps as files in its folder, to play a game again or go on without the originals."""

import logging
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from judger.errors import writing_to
from judger.games.maps import map_files
from judger.match.settings import choose_game
from judger.option_kinds import PathLike
from judger.sandbox.disks import usable_name
from judger_logic.referee import Map

MAPS = "maps"  # in a run's folder

log = logging.getLogger(__name__)


def kept_map(folder: Path, name: str) -> Path:
    return folder / MAPS / usable_name(f"{name}.txt")


def keep_maps(folder: Path, maps: Iterable[Map]) -> None:
    for one in maps:
        with writing_to(path := kept_map(folder, one.name)):
            path.parent.mkdir(mode=0o700, exist_ok=True)
            path.unlink(missing_ok=True)  # in a stranger's folder, it could be a link
            path.write_text(one.text, "utf-8", "replace", newline="")


def with_kept_maps(chosen: Mapping[str, Any], folder: PathLike | None) -> dict[str, Any]:
    """Return the game options that a caller has `chosen`, with the run's copies for maps that are gone."""
    if not (folder and chosen.get("maps") and (kept := map_files(Path(folder, MAPS)))):
        return dict(chosen)
    own = {path.stem for path in choose_game(chosen.get("game"), chosen.get("logic")).map_files}

    def found(entry: PathLike | Map) -> list[PathLike | Map]:
        if isinstance(entry, Map) or entry in own or os.path.exists(os.path.expanduser(entry)):
            return [entry]
        path = Path(entry)
        if not (copies := [one for one in kept if one.stem == path.stem] or kept * (not path.suffix)):
            return [entry]
        log.warning("There is no %s, so the run goes on with its copies in %s.", entry, kept[0].parent)
        return list(copies)

    return {**chosen, "maps": [one for entry in chosen["maps"] for one in found(entry)]}
