from collections import Counter

import numpy as np
import pytest

from judger.stats.fit import Fit
from judger.stats.ladder import ladder_rating, next_tables
from judger.stats.tally import Tally
from tests.stats.fields import play_set

ELOS = np.array([*range(0, 1000, 100), 450, 450, -5000.0])
TEAMS = {version: version for version in range(10)}


def play_until_rest(teams, tally, play=None, **options):
    rng = np.random.default_rng(1)
    for seed in range(500):
        fit = Fit(range(len(ELOS)), tally)
        if not (tables := next_tables(fit, teams, [], {}, 40, seed, **options)):
            return fit
        for table in tables:
            assert len(set(table) & teams.keys()) == tally.seats
            tally.add(play(table) if play else play_set(rng, ELOS, table))
    pytest.fail("the ladder never rested")


@pytest.fixture
def rested():
    play_until_rest(TEAMS, tally := Tally(2))
    return tally


@pytest.mark.parametrize("seats", [2, 3, 8])
def test_it_finds_the_order_and_rests_even_with_a_hopeless_version(seats):
    teams = TEAMS | {12: 12}
    fit = play_until_rest(teams, Tally(seats))
    assert sorted(teams, key=lambda version: ladder_rating(fit, version)) == [12, *range(10)]


def test_it_rests_when_no_game_gives_anyone_anything_or_no_table_can_be_filled():
    fit = play_until_rest({0: 0, 1: 1}, Tally(2), lambda table: [dict.fromkeys(table)] * 2)
    assert fit.games[0] == 1600
    assert next_tables(fit, {5: 5}, [], {}, 4, 1) == []


def test_a_new_version_plays_first_and_then_against_its_equals(rested):
    teams, fit = TEAMS | {10: 10}, Fit(range(11), rested)
    assert {table[0] for table in next_tables(fit, teams, [], {}, 20, 1)} == {10}
    assert next_tables(fit, teams, [(10, 4)] * 200, {}, 20, 1) == []
    fit = play_until_rest(teams, rested)
    near = sum(rested.meetings[rival, 10].games for rival in (3, 4, 5, 6))
    assert near > 0.7 * fit.games[10]


def test_teams_share_the_workers_and_one_that_keeps_uploading_waits(rested):
    teams, fit = TEAMS | {10: 10, 11: 11}, Fit(range(12), rested)
    shared = Counter(table[0] for table in next_tables(fit, teams, [], {}, 40, 1))
    assert abs(shared[10] - shared[11]) <= 2
    assert [table[0] for table in next_tables(fit, teams, [], {10: 400}, 40, 1)] == [11, 10] * 5 + [11] * 30


def test_new_versions_get_their_first_games_in_turn_whatever_their_teams_have_had(rested):
    teams, fit = {version: version for version in range(27)}, Fit(range(27), rested)
    assert 10 in {version for table in next_tables(fit, teams, [], {10: 400}, 17, 1) for version in table}


def test_a_lucky_start_does_not_pay_and_many_tries_mean_more_games(rested):
    for games in ([{10: 0, 5: 1}] * 2, [{10: 0, 6: 1}, {10: 1, 6: 0}]):
        rested.add(games)
    fit = Fit(range(11), rested)
    assert ladder_rating(fit, 10) < ladder_rating(fit, 5) == fit.ratings[5] < fit.ratings[10]
    assert play_until_rest(TEAMS | {10: 10}, rested, uploads={10: 9}).even_games[10] >= 1200
