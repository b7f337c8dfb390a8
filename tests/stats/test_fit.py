import math
import random

import numpy as np
import pytest

from judger.stats import model
from judger.stats.fit import Fit
from judger.stats.pairs import expected_score
from judger.stats.round_robin import round_robin
from judger.stats.tally import PairTally, Tally, meetings_in
from tests.stats.fields import (
    STYLES,
    accuracy,
    baseline_coverage,
    gauntlet_coverage,
    play_round_robin,
    play_set,
    play_swiss,
)


def tally_of(seats, sets):
    tally = Tally(seats)
    for games in sets:
        tally.add(games)
    return tally


def some_sets(bots, seats, times):
    rng = np.random.default_rng(bots)
    elos = rng.normal(0, 150, bots)
    return [play_set(rng, elos, table) for table in round_robin(range(bots), seats, times)]


def widths(fit):
    return np.array([high - low for low, high in fit.intervals.values()])


def test_ties_draw_and_bots_that_get_nothing_neither_win_nor_draw():
    found = {one[:2]: one[2:7] for one in meetings_in([{9: 1, 2: 1, 3: None, 4: None}])}
    assert found[2, 9] == (1, 0, 1, 0, 0)  # games, wins, draws, losses, whole sets
    assert found[2, 3] == (1, 1, 0, 0, 0)
    assert found[3, 4] == (1, 0, 0, 0, 0)
    assert found[4, 9] == (1, 0, 0, 1, 0)


def test_an_unfinished_set_counts_in_the_score_and_not_as_evidence():
    fit = Fit([1, 2], tally_of(2, [[{1: 0, 2: 1}]]))
    assert fit.ratings[1] == -fit.ratings[2] > 0
    assert (fit.games[1], fit.distinct_sets[1]) == (1, 0)


@pytest.mark.parametrize("swiss", [False, True])
@pytest.mark.parametrize("bots", [[], [7], [1, 2, 3]])
def test_bots_with_nothing_to_go_by_are_level(bots, swiss):
    fit = Fit(bots, tally_of(2, [[{1: None, 2: None}] * 2]), swiss=swiss)
    assert fit.ratings == dict.fromkeys(bots, 0)
    assert fit.rank_ranges() == dict.fromkeys(bots, (1, len(bots)))
    assert np.isfinite(widths(fit)).all()


def test_ratings_recover_the_differences_and_average_zero():
    wins = {(0, 1): round(1e5 * expected_score(300)), (1, 2): round(1e5 * expected_score(100))}
    tally = Tally(2, [PairTally(*key, 10**5, won, 0, 10**5 - won, 0, 0, 0, 0) for key, won in wins.items()])
    assert [*Fit(range(3), tally).ratings.values()] == pytest.approx([233.3, -66.7, -166.7], abs=0.1)
    assert [*Fit(range(3), tally, anchors=[1]).ratings.values()] == pytest.approx([300, 0, -100], abs=0.1)


def test_a_chain_of_unbeaten_bots_stays_finite_and_in_order():
    swept = [
        PairTally(bot, rival, 1000, 1000, 0, 0, 500, 500, 1000, 2000)
        for rival in range(30)
        for bot in range(rival)
    ]
    fit = Fit(range(30), Tally(2, swept))
    assert sorted(range(30), key=fit.ratings.get, reverse=True) == list(range(30))
    assert all(map(math.isfinite, widths(fit)))


def test_the_order_of_games_and_of_bots_changes_nothing():
    sets = some_sets(9, 4, 3)
    first = Fit(range(9), tally_of(4, sets))
    random.Random(1).shuffle(sets)
    second = Fit(reversed(range(9)), tally_of(4, [games[::-1] for games in sets]))
    assert (first.ratings, first.intervals) == (second.ratings, second.intervals)


@pytest.mark.parametrize("seats", [2, 3, 8])
def test_a_rating_never_falls_after_a_win(seats):
    rng, tally = random.Random(seats), Tally(seats)
    before = Fit(range(10), tally)
    for _ in range(60):
        winner, *others = rng.sample(range(10), seats)
        tally.add([{winner: 0} | {bot: rng.choice([1, 2, 3, None]) for bot in others}])
        after = Fit(range(10), tally)
        assert after.ratings[winner] > before.ratings[winner]
        before = after


def test_repeats_add_no_evidence():
    sets = some_sets(4, 3, 20)
    once, often = tally_of(3, sets), tally_of(3, sets)
    for games in sets * 20:
        often.add(games, is_new=False)
    assert widths(Fit(range(4), often)) == pytest.approx(widths(Fit(range(4), once)), rel=0.03)


@pytest.mark.parametrize("swiss", [False, True])
@pytest.mark.parametrize("place", [None, -1])
def test_a_bot_that_always_crashes_or_always_wins_widens_no_interval(place, swiss):
    sets = some_sets(5, 2, 50)
    without = Fit(range(5), tally_of(2, sets), swiss=swiss)
    fit = Fit(range(6), tally_of(2, sets + [[{bot: 0, 5: place}] * 2 for bot in range(5)] * 50), swiss=swiss)
    assert widths(fit)[:5] == pytest.approx(widths(without), rel=0.1)
    assert fit.rank_ranges()[5] == ((1, 1) if place else (6, 6))
    assert fit.rank_ranges(range(5)) == without.rank_ranges()


def test_grouping_a_large_field_changes_its_intervals_little(monkeypatch):
    tally = tally_of(2, some_sets(60, 2, 1))
    exact = widths(Fit(range(60), tally))
    monkeypatch.setattr(model, "_MAX_GROUPS", 12)
    assert widths(Fit(range(60), tally)) == pytest.approx(exact, rel=0.06)


@pytest.mark.parametrize("seats", [2, 3, 8])
@pytest.mark.parametrize(("play", "bots", "length"), [(play_round_robin, 10, 8), (play_swiss, 40, 8)])
def test_intervals_and_ranges_of_ranks_hold_the_truth(play, bots, length, seats):
    found = [accuracy(play, bots, seats, length, style, runs=240 // bots) for style in STYLES[:2]]
    held, ranked, _ = np.mean(found, axis=0)
    assert 0.925 <= held <= 0.997 and ranked >= 0.95


@pytest.mark.parametrize("shared", [0, 1])
def test_a_challengers_interval_holds_when_one_opening_decides_against_every_rival(shared):
    assert 0.9 <= gauntlet_coverage(8, 30, shared, runs=80) <= 0.99


@pytest.mark.parametrize(("entrants", "baselines"), [(1, 1), (5, 2)])
def test_an_interval_against_baselines_holds_however_few_enter(entrants, baselines):
    assert 0.92 <= baseline_coverage(entrants, baselines, 10, shared=0.5, runs=300 // entrants) <= 0.99
