"""Writes a small complete game for its author to edit."""

import os
from pathlib import Path

from judger.bots.files import write_files
from judger.bots.snapshot import read_snapshot
from judger.errors import CallerError, writing_to

_TEMPLATE = Path(__file__).with_name("template")


def write_new_game(folder: Path) -> None:
    files = read_snapshot(str(_TEMPLATE))
    files["rules.md"] = files["rules.md"].replace(b"lanterns", os.fsencode(folder.resolve().name))
    with writing_to(folder, "folder"):
        if taken := [name for name in sorted(files) if os.path.lexists(folder / name)]:
            raise CallerError(f"{folder / taken[0]} exists already. Name a new folder.")
        write_files(files, folder)
