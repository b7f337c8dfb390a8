"""Which games share a seed, and that nothing keeps games from being played at once."""

import shutil
from collections import Counter, defaultdict
from pathlib import Path
from statistics import fmean

import pytest

from judger.match.spec import derive_seed
from judger.runs.results import open_run
from judger.runs.rules import game_seed
from tests.runs.scripted import Scripted, games, play

DATA = Path(__file__).parent / "data"
JOBS = 16
HIDDEN = {"game": "netroboter"}


def field(count):
    return [f"b{number}" for number in range(count)]


def level(names, luck):
    return [0] * len(names)


def most_meetings_with_a_deal(out="run"):
    """How often any entrant has met any one seed."""
    with open_run(Path(out)) as run:
        met = [
            (bot.id, game.result["seed"]) for game in run.games() for bot in game.seats if not bot.is_baseline
        ]
    return max(Counter(met).values())


@pytest.mark.parametrize(
    "plan",
    [
        {"games": 3},
        {"seats": 3, "games": 6},
        {"gauntlet": True, "games": 4},
        {"gauntlet": True, "seats": 4, "games": 8},
        {"format": "swiss", "rounds": 8},
        {"format": "knockout", "games": 2, "tiebreaks": 3},
        {"baselines": ["base1", "base2", "base2"], "games": 5},
        {"baselines": ["base1", "base2"], "format": "swiss", "rounds": 2, "seats": 3, "games": 6},
    ],
)
def test_no_entrant_meets_a_hidden_deal_twice_also_when_bots_join(plan):
    play(field(5), HIDDEN | plan, Scripted(3, scores=level))
    assert most_meetings_with_a_deal() == 1
    play([], {"add": ["b50"]}, Scripted(scores=level))
    assert most_meetings_with_a_deal() == 1


@pytest.mark.parametrize(("seats", "count"), [(2, 5), (4, 8)])
def test_every_entrant_meets_each_baseline_on_the_same_deals_from_the_same_seats(seats, count):
    def deals(out):
        found = defaultdict(set)
        with open_run(Path(out)) as run:
            for game in run.games():
                ((seat, entrant),) = (
                    (seat, bot) for seat, bot in enumerate(game.seats) if not bot.is_baseline
                )
                found[entrant.name].add((game.seats[seat - 1].hash, seat, game.result["seed"]))
        return {frozenset(own) for own in found.values()}

    plan = HIDDEN | {"baselines": ["base1", "base2"], "seats": seats, "games": count}
    play(["b0"], plan, out="alone")
    play([*field(6), "copy=base1"], plan)
    play([], {"add": ["b50"]})
    (shared,) = deals("run")
    assert len(shared) == 2 * count and deals("alone") == {shared}


def test_a_bot_that_becomes_a_baseline_or_an_entrant_gets_the_deals_of_its_new_role():
    plan = HIDDEN | {"games": 2}
    play([*field(6), "house"], plan)
    play(field(6), plan | {"baselines": ["house"]})
    assert len({seed for *_, seed in games()}) == 2
    play([*field(6), "house"], plan, again := Scripted())
    assert not again.tries

    play(field(6), plan | {"baselines": ["house"]}, out="other")
    play([*field(6), "house"], plan, out="other")
    assert most_meetings_with_a_deal("other") == 1


def test_a_games_seed_leads_to_no_other_games():
    play(field(3), HIDDEN | {"seats": 3, "games": 6})
    seeds = {seed for *_, seed in games()}
    guesses = {game_seed(seed, rotation, False) for seed in seeds for rotation in range(3)}
    assert len(seeds) == 6 and not seeds & (guesses | {derive_seed(seed, "set 0") for seed in seeds})


def test_a_set_shares_its_seed_in_a_comparison_and_in_a_game_that_says_so():
    play(field(2), {"game": "miracle", "games": 4}, out="declared")
    play(field(2), HIDDEN | {"compare": True, "games": 4})
    for out in ("declared", "run"):
        assert sorted(Counter(seed for *_, seed in games(out)).values()) == [2, 2]
    before = games()
    play([], {"add": ["b2"], "games": 4})
    assert len({seed for *_, seed in games() - before}) == 8


@pytest.mark.parametrize(("version", "games_of_a_seed"), [(2, 2), (3, 1)])
def test_a_stored_run_goes_on_by_the_rule_that_it_began_with(version, games_of_a_seed):
    """Every release must pass this with the samples as they are."""
    shutil.copytree(DATA / f"run-format-{version}", "run")
    before = games()
    play([], {"add": ["b0"]}, seed=None)
    assert before < games()
    assert {count for (name, _), count in _meetings().items() if name == "b0"} == {games_of_a_seed}


def _meetings():
    return Counter((name, seed) for *names, seed in games() for name in names)


class Watched(Scripted):
    def __init__(self):
        super().__init__(JOBS)
        self.under_way = []

    def collect(self, seconds):
        if matches := sum(hasattr(task, "seed") for _, task in self.held):
            self.under_way.append(matches)
        return super().collect(seconds)


@pytest.mark.parametrize("plan", [{"gauntlet": True, "games": 4}, {"baselines": ["base1"], "games": 4}])
def test_a_run_with_few_seeds_fills_every_worker(plan):
    play(field(21), plan, executor := Watched())
    assert fmean(executor.under_way[:-JOBS]) == JOBS
