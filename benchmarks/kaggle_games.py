"""Compares a tournament on one core with Kaggle's own runner, which has no sandbox and writes no log.

    python -m benchmarks.kaggle_games [NAME ...]

Both play the same agent files, and neither is charged for starting up. Games differ in length, so each figure
is for the same number of steps. The wall figure is the one that counts, and needs an idle machine. The CPU
figure is a low estimate for a busy one: it adds the bots' clocks to `getrusage`, which may miss them.
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from judger.games import find_game
from judger_logic.matchlog import read_log

# The game, the sample, the seats and the games. `random` takes no time, which is the worst case for us.
CASES = [
    ("connectx", "random", 2, 60),
    ("connectx", "negamax", 2, 4),
    ("hungry_geese", "greedy", 4, 16),
    ("halite", "random", 4, 4),
    ("kore_fleets", "balanced", 2, 2),
]
_RUNNER = """
import sys, kaggle_environments
name, agent, seats, games = sys.argv[1:]
print(sum(len(kaggle_environments.make(name).run([agent] * int(seats))) - 1 for _ in range(int(games))))
"""


class Played(NamedTuple):
    steps: int
    sandboxed_seconds: float


class Cost(NamedTuple):
    wall: float
    cpu: float
    steps: int


def _run(*command: object) -> str:
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, check=True).stdout


def kaggles(name: str, agent: Path, seats: int, games: int) -> Played:
    return Played(int(_run(sys.executable, "-c", _RUNNER, name, agent, seats, games).split()[-1]), 0)


def ours(name: str, agent: Path, seats: int, games: int) -> Played:
    with tempfile.TemporaryDirectory() as folder:
        bots = [f"{number}={agent},n={number}" for number in range(seats)]
        options = ["--game", f"kaggle:{name}", "--seats", seats, "--games", games, "--jobs", 1]
        _run(sys.executable, "-m", "judger", "tournament", *bots, *options, "--out", f"{folder}/run")
        results = [list(read_log(log))[-1]["result"] for log in Path(folder).rglob("*.jsonl.gz")]
    clocks = sum(player["time"] for result in results for player in result["players"])
    return Played(sum(result["rounds"] for result in results), clocks)


def cost(
    play: Callable[[str, Path, int, int], Played], name: str, agent: Path, seats: int, games: int
) -> Cost:
    """Measure so many games, as the difference between a longer and a shorter run."""

    def measured(count: int) -> Cost:
        before, began = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
        steps, sandboxed = play(name, agent, seats, count)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return Cost(time.monotonic() - began, sum(after[:2]) - sum(before[:2]) + sandboxed, steps)

    few, many = measured(seats), measured(seats + games)
    return Cost(many.wall - few.wall, many.cpu - few.cpu, many.steps - few.steps)


def main(names: list[str]) -> None:
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    for name, sample, seats, games in (case for case in CASES if not names or case[0] in names):
        agent = find_game(f"kaggle:{name}").samples[sample] / "main.py"
        _run(sys.executable, "-m", "judger", "check", agent, "--game", f"kaggle:{name}")  # which builds it
        own, theirs = (cost(play, name, agent, seats, games) for play in (ours, kaggles))
        scale = theirs.steps / own.steps
        by_wall, by_cpu = theirs.wall / (own.wall * scale), theirs.cpu / (own.cpu * scale)
        print(
            f"{name} with {seats} x {sample}: {by_wall:.2f} times the runner's games a second, "
            f"and {by_cpu:.2f} by CPU time. A game of {theirs.steps / games:.0f} steps takes us "
            f"{own.cpu * scale / games:.3f} s of CPU, and it {theirs.cpu / games:.3f} s.",
            flush=True,
        )


if __name__ == "__main__":
    main(sys.argv[1:])
