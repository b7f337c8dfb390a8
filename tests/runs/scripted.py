"""Runs through the API, with an executor that makes results up and ends games in an order of its own."""

import random
from collections import Counter
from pathlib import Path
from unittest import mock

import judger
from judger.runs.results import open_run
from judger.workers.pool import Pool
from judger.workers.tasks import Build
from judger_logic.referee import places_of, winner_of
from tests.runs.runs import digit_bot


def by_luck(names, luck):
    """A bot called "strong" wins most games."""
    winner = luck.choice([*range(len(names)), None, *(names.index(n) for n in names if n == "strong")])
    return [int(seat == winner) for seat in range(len(names))]


class Scripted:
    """`fails` says which tries end in a fault. A bot whose name starts with "dead" never answers."""

    def __init__(self, jobs=1, fails=lambda log, attempt: False, stop_after=None, moves=None, scores=by_luck):
        self.jobs, self.fails, self.stop_after, self.moves = jobs, fails, stop_after, moves
        self.held, self.tries, self.order, self.scores = [], Counter(), random.Random(jobs), scores

    def capacity(self):
        return self.jobs

    def submit(self, ticket, task):
        self.held.append((ticket, task))

    def collect(self, seconds):
        ticket, task = self.held.pop(self.order.randrange(len(self.held)))
        if isinstance(task, Build):
            return [(ticket, None)]
        if self.tries.total() == self.stop_after:
            raise KeyboardInterrupt
        log, names = Path(task.log).name, [bot.name for bot in task.bots]
        self.tries[log] += 1
        if self.fails(log, self.tries[log]):
            return [(ticket, judger.JudgerFault("the sandbox broke"))]
        moves = self.moves or f"{task.seed} {[bot.identity for bot in task.bots]}"
        scores = self.scores(names, random.Random(moves))
        places = places_of(scores, [seat for seat, name in enumerate(names) if name.startswith("dead")])
        usual = {"detail": "", "time": 0.1, "longest_clock": 0.1, "unread_params": []}
        usual |= {"logic_verdict": None, "memory_mb": None, "refusals": {}}
        players = [
            {"name": name, "score": score, "place": place, "verdict": "OK" if place else "RE", **usual}
            for name, score, place in zip(names, scores, places, strict=True)
        ]
        Path(task.log).write_text(moves)
        result = {"seed": task.seed, "winner": winner_of(places), "players": players, "fingerprint": moves}
        result |= {"game": "", "game_version": "", "sandbox": "", "map": task.map and task.map.name}
        return [(ticket, result | {"reason": "it ended", "rounds": 1 + task.seed % 50, "summary": {}})]

    def close(self):
        pass


def play(bots, plan, executor=None, out="run", seed=7, **options):
    """Makes the bots that are missing, and returns the JSON."""
    options |= plan
    for digit, name in enumerate(["strong", "weak", "third", "fourth"]):
        if not Path(name).exists():
            digit_bot(name, digit)
    for name in [*bots, *options.get("baselines", ()), *options.get("add", ())]:
        if name.isalnum() and not Path(name).exists():
            digit_bot(name, name)
    with mock.patch("judger.api.runs.open_pool", lambda *_: Pool(executor or Scripted())):
        if options.pop("compare", False):
            result = judger.compare(*bots, out=out, seed=seed, **options)
        else:
            result = judger.tournament(bots, out=out, seed=seed, **options)
    return result.as_json() | {"out": None}


def games(out="run"):
    """Each one's names by seat, and then its seed."""
    with open_run(Path(out)) as run:
        return {(*(bot.name for bot in game.seats), game.result["seed"]) for game in run.games()}
