"""The coordinator's own memory and CPU time per game, in a short tournament and a long one.

The matches are real, but between bots that leave at once: a game's length costs the workers, not the
coordinator. The exports are counted; the site, which is built afterwards, is not.
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

_BOTS = 5
_PAIRINGS = _BOTS * (_BOTS - 1) // 2
# VmHWM, since `ru_maxrss` starts from that of the parent.
_COORDINATOR = """
import json, re, sys, time
from judger.cli import judger
judger(standalone_mode=False)
peak = re.search(r"VmHWM:\\s+(\\d+)", open("/proc/self/status").read())[1]
print(json.dumps([time.process_time(), int(peak) / 1024]))
"""


class Cost(NamedTuple):
    games: int
    peak_mb: float
    seconds_per_game: float  # less the start-up


def coordinator_costs(sizes: Sequence[int] = (1000, 10_000), options: Sequence[str] = ()) -> list[Cost]:
    start_up, _ = _run(_PAIRINGS, options)
    costs = []
    for games in sizes:
        seconds, peak_mb = _run(games, options)
        costs.append(Cost(games, peak_mb, (seconds - start_up) / (games - _PAIRINGS)))
    return costs


def _run(games: int, options: Sequence[str]) -> tuple[float, float]:
    """CPU seconds and peak megabytes."""
    with tempfile.TemporaryDirectory() as folder:
        bots = [Path(folder, f"bot{number}") for number in range(_BOTS)]
        for bot in bots:
            bot.write_text(f"#!/bin/sh\n# {bot.name}\n")
        call = ["tournament", *map(str, bots), "--games", str(games // _PAIRINGS), "--no-site", *options]
        done = subprocess.run(
            [sys.executable, "-c", _COORDINATOR, *call], cwd=folder, capture_output=True, check=True
        )
    seconds, peak_mb = json.loads(done.stdout.splitlines()[-1])
    return seconds, peak_mb
