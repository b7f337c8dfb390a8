"""Mean scores: their sums, intervals and test."""

import json
import random
from statistics import fmean, variance

import pytest

from judger.stats.comparison import Criteria
from judger.stats.pairs import Z_95
from judger.stats.score_field import ScoreField
from judger.stats.scores import ScoredSet, ScoreSums, SeatScore, student_t
from tests.stats.scores import alone, comparisons, round_robin, standings


def sums_of(sets):
    sums = ScoreSums()
    for own in sets:
        sums = sums.plus(own, is_new=True)
    return sums


@pytest.mark.parametrize(("freedom", "tabled"), [(3, 3.182), (4, 2.776), (10, 2.228), (120, 1.980)])
def test_students_t_is_that_of_the_tables(freedom, tabled):
    assert student_t(Z_95, freedom) == pytest.approx(tabled, abs=0.005)


@pytest.mark.parametrize("lowest", [0, -50])
def test_sums_give_what_the_sets_do_however_they_were_merged(lowest):
    rng = random.Random(1)
    sets = [[SeatScore(rng.expovariate(0.1), rng.random() < 0.2) for _ in range(2)] for _ in range(50)]
    stored = ScoreSums.from_json(json.loads(json.dumps(sums_of(sets[20:]).as_json())))
    sums = stored.merged(sums_of(sets[:20])).counted(lowest)
    means = [fmean(lowest if failed and lowest else value for value, failed in own) for own in sets]
    cubes = sum((mean - fmean(means)) ** 3 for mean in means)
    assert (sums.mean, sums.variance, sums.cubes) == pytest.approx((fmean(means), variance(means), cubes))


def test_repeats_do_not_narrow_an_interval():
    sets = [[SeatScore(score)] for score in (1, 2, 4, 8, 16)]
    often = once = sums_of(sets)
    for own in sets * 9:
        often = often.plus(own, is_new=False)
    assert often.counted().interval() == pytest.approx(once.counted().interval())
    assert sums_of(sets[:4]).counted().interval() is None


@pytest.mark.parametrize("format", [alone, round_robin])
@pytest.mark.parametrize("style", ["normal", "poker", "lognormal"])
def test_intervals_and_ranks_hold_the_truth(format, style):
    means, ranks = standings(format, style, 20, runs=150)
    assert 0.92 <= means < 1 and ranks >= 0.95


@pytest.mark.slow
@pytest.mark.parametrize("style", ["poker", "disaster"])
def test_the_sequential_test_keeps_its_risks(style):
    (false, covered, _), (found, *_) = (comparisons(Criteria(elo1=40), style, elo, 200) for elo in (0, 40))
    assert false <= 0.09 and found >= 0.91 and covered >= 0.95


def test_rounding_is_no_long_tail():
    sums = sums_of([SeatScore(0.3 if n else 0.1 + 0.2)] for n in range(9)).counted()
    assert sums.squares and (sums.variance, sums.skew) == (0, 0)


def test_one_more_set_on_a_rich_map_is_worth_nothing():
    def sets(bot, counts):
        maps = [map for map, count in zip((10, 1000), counts, strict=True) for _ in range(count)]
        return [ScoredSet(map + (-1) ** n, 2, True, (bot, n), map=str(map)) for n, map in enumerate(maps)]

    field = ScoreField({1: sets(1, (6, 4)), 2: sets(2, (4, 6))})
    assert field.means == pytest.approx({1: 505, 2: 505})
    assert field.rank_ranges([1, 2]) == {1: (1, 2), 2: (1, 2)}
    alike = ScoreField({1: sets(1, (6, 4)), 2: sets(2, (6, 4))})
    assert alike.means == {1: 406, 2: 406}  # the plain mean
