"""Does the ladder process's slow jobs, in a worker. Workers have no Django, so neither has this."""

from pathlib import Path
from typing import NamedTuple

from judger.bots.seal import walk
from judger.bots.snapshot import Snapshot
from judger.match.launch import build
from judger.match.settings import Settings


class Built(NamedTuple):
    folder: Path
    size: int


def bytes_in(folder: Path) -> int:
    return sum(status.st_size for _, status in walk(folder))


def build_and_measure(settings: Settings, bot: Snapshot) -> Built:
    folder = Path(build(bot, settings).folder)
    return Built(folder, bytes_in(folder))
