"""Which games of a run are under way together. A bot could signal to itself between two of one seed."""

from statistics import fmean

import pytest

from tests.runs.scripted import Scripted, play

JOBS = 16


class Watched(Scripted):
    def __init__(self):
        super().__init__(JOBS)
        self.moments = []

    def collect(self, seconds):
        if matches := [task for _, task in self.held if hasattr(task, "seed")]:
            self.moments.append(matches)
        return super().collect(seconds)


@pytest.mark.parametrize(
    ("bots", "plan", "busy"),
    [
        (4, {"gauntlet": True, "games": 200}, JOBS),
        (21, {"gauntlet": True, "games": 40}, JOBS),
        (21, {"gauntlet": True, "games": 20}, 10),  # one for each seed
        (30, {"baselines": ["base1", "base2"], "games": 6}, JOBS),
        (8, {"format": "round robin", "games": 10}, JOBS),
    ],
)
def test_no_entrant_plays_a_seed_twice_at_once_and_the_workers_stay_busy(bots, plan, busy):
    play([f"b{number}" for number in range(bots)], plan, executor := Watched())
    for matches in executor.moments:
        playing = [(spec.seed, bot.hash) for spec in matches for bot in spec.bots if "base" not in bot.name]
        assert len(set(playing)) == len(playing)
    assert fmean(map(len, executor.moments[: len(executor.moments) * 3 // 4])) > 0.95 * busy
