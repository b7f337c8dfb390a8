"""Writes files so that they survive a power cut."""

import os
import secrets
from collections.abc import Iterable
from pathlib import Path


def write_safely(path: Path, pieces: Iterable[bytes]) -> None:
    """Write a file that appears whole or not at all, and is on the disk when this returns."""
    draft = path.with_name(f".{secrets.token_hex(8)}")
    try:
        make_folders(path.parent)
        with open(draft, "wb") as file:
            file.writelines(pieces)
        move_safely(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def move_safely(source: Path, target: Path) -> None:
    flush(source)
    make_folders(target.parent)
    source.replace(target)
    flush(target.parent)


def make_folders(folder: Path) -> None:
    if not folder.is_dir():
        make_folders(folder.parent)
        folder.mkdir(exist_ok=True)
        flush(folder.parent)


def flush_tree(folder: Path) -> None:
    for path in (*folder.rglob("*"), folder, folder.parent):
        flush(path)


def flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
