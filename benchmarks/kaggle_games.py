"""Compares a tournament on one core with Kaggle's own runner, which has no sandbox and writes no log.

    python -m benchmarks.kaggle_games [NAME ...]

The runner plays the tournament's games again, with the same files in the same seats and the same seeds, and
must get the same rewards in as many steps. It is not charged for its imports, nor we for what the command
takes with no game to play. The wall figure is the one that counts, and needs an idle machine. For a busy one
there is a range by CPU time, with and without the bots' clocks, as `getrusage` counts only some bots.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

from judger_logic.matchlog import read_log

# The game, its agent, the seats, the bots and each table's games. A quick agent is the worst case for us.
CASES = [
    ("connectx", "random", 2, 9, 2),
    ("connectx", "negamax", 2, 3, 2),
    ("hungry_geese", "greedy", 4, 4, 48),
    ("halite", "random", 4, 4, 4),
    ("kore_fleets", "balanced", 2, 2, 4),
]
# In the runner, agents share the game's generator and its module. This one plays the same there as alone.
_AGENT = """
import random
from kaggle_environments.envs.{name} import {name} as game

luck = random.Random({number})


def agent(observation, configuration):
    if observation.step == 0 and "{name}" == "hungry_geese":
        game.cached_greedy_agents.pop(observation.index, None)
    play, games_luck = game.agents["{agent}"], random.getstate()
    random.seed(luck.random())
    action = play(*[observation, configuration][: play.__code__.co_argcount])
    random.setstate(games_luck)
    return action
"""
_RUNNER = """
import json, random, sys, time, kaggle_environments
name, games, outcomes = sys.argv[1], json.loads(sys.argv[2]), []
wall, cpu = time.monotonic(), time.process_time()
for seed, agents in games:
    env = kaggle_environments.make(name, {"randomSeed": seed % 2**32} if name in sys.argv[3:] else {})
    random.seed(seed)
    steps = env.run(agents)
    outcomes.append([len(steps) - 1, [agent.reward for agent in steps[-1]]])
print("\\n" + json.dumps([time.monotonic() - wall, time.process_time() - cpu, outcomes]))
"""
_TAKE_A_SEED = ("halite", "kore_fleets")


class Cost(NamedTuple):
    wall: float
    cpu: float


def _run(*command: object) -> str:
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, check=True).stdout


def _tournament(*arguments: object) -> Cost:
    before, began = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
    _run(sys.executable, "-m", "judger", "tournament", *arguments, "--jobs", 1, "--json")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return Cost(time.monotonic() - began, sum(after[:2]) - sum(before[:2]))


def ours(name: str, agents: list[Path], seats: int, games: int, out: Path) -> tuple[Cost, list[Any]]:
    game = ["--game", f"kaggle:{name}", "--seats", seats, "--seed", 1]
    whole = _tournament(*agents, *game, "--games", games, "--out", out)
    idle = _tournament("--out", out)
    results = [list(read_log(log))[-1]["result"] for log in out.rglob("*.jsonl.gz")]
    return Cost(whole.wall - idle.wall, whole.cpu - idle.cpu), results


def kaggles(name: str, results: list[Any], folder: Path) -> Cost:
    games = [(one["seed"], [f"{folder}/{seat['name']}.py" for seat in one["players"]]) for one in results]
    said = _run(sys.executable, "-c", _RUNNER, name, json.dumps(games), *_TAKE_A_SEED)
    wall, cpu, outcomes = json.loads(said.splitlines()[-1])
    if outcomes != [[result["rounds"], result["summary"]["rewards"]] for result in results]:
        sys.exit(f"The runner's games of {name} went otherwise.")
    return Cost(wall, cpu)


def main(names: list[str]) -> None:
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    for name, agent, seats, bots, games in (case for case in CASES if not names or case[0] in names):
        with tempfile.TemporaryDirectory() as folder:
            agents = [Path(folder, f"agent{number}.py") for number in range(bots)]
            for number, file in enumerate(agents):
                file.write_text(_AGENT.format(name=name, agent=agent, number=number))
            own, results = ours(name, agents, seats, games, Path(folder, "run"))
            theirs, count = kaggles(name, results, Path(folder)), len(results)
        steps = sum(result["rounds"] for result in results) / count
        most = own.cpu + sum(player["time"] for result in results for player in result["players"])
        print(
            f"{name}, {count} games of {seats} x {agent}: {theirs.wall / own.wall:.2f} times the runner's "
            f"games a second ({theirs.cpu / most:.2f} to {theirs.cpu / own.cpu:.2f} by CPU time). A game of "
            f"{steps:.0f} steps takes us {own.wall / count:.3f} s, and it {theirs.wall / count:.3f} s.",
            flush=True,
        )


if __name__ == "__main__":
    main(sys.argv[1:])
