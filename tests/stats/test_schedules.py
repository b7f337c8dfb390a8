from collections import Counter
from itertools import combinations

import numpy as np
import pytest

from judger.stats.knockout import Duel, bracket, duel_winner, knockout_ranks
from judger.stats.round_robin import round_robin
from judger.stats.swiss import swiss_round
from judger.stats.tally import Tally
from tests.stats.fields import STYLES, accuracy, play_set, play_swiss


def meetings(tables, bots):
    met = Counter(frozenset(two) for table in tables for two in combinations(table, 2))
    return [met[frozenset(two)] for two in combinations(bots, 2)]


@pytest.mark.parametrize("seats", range(2, 9))
@pytest.mark.parametrize("others", [0, 1, 2, 9, 22])
def test_a_round_robin_is_even_at_every_moment_and_can_grow(seats, others):
    bots = range(100, 100 + seats + others)
    tables, played = list(round_robin(bots, seats, 3)), Counter(dict.fromkeys(bots, 0))
    for table in tables:
        assert len(set(table)) == seats
        played.update(table)
        assert max(played.values()) - min(played.values()) <= (2 if seats == 2 else 3)
    met = meetings(tables, bots)
    assert min(met) == 3 and max(met) <= (3 if seats == 2 else 6)
    assert list(round_robin(bots, seats, 4))[: len(tables)] == tables
    assert list(round_robin(bots, seats, 3, tables)) == []

    more = list(round_robin([*bots, 7], seats, 3, tables))
    assert all(7 in table for table in more) and min(meetings(tables + more, [*bots, 7])) >= 3


def test_too_few_bots_are_refused():
    with pytest.raises(ValueError, match="3 bots cannot fill a table of 4"):
        round_robin(range(3), 4, 1)
    with pytest.raises(ValueError, match="3 bots cannot fill a table of 4"):
        swiss_round(range(3), Tally(4), 1, 0)


@pytest.mark.parametrize(("bots", "seats"), [(2, 2), (7, 2), (10, 3), (15, 8), (16, 8)])
def test_swiss_rounds_repeat_from_a_seed_and_share_the_rests(bots, seats):
    rng, tally, played = np.random.default_rng(1), Tally(seats), Counter(dict.fromkeys(range(bots), 0))
    for number in range(8):
        tables = swiss_round(range(bots), tally, 5, number)
        assert tables == swiss_round(range(bots), tally, 5, number)
        assert len({bot for table in tables for bot in table}) == len(tables) * seats > bots - seats
        for table in tables:
            tally.add(play_set(rng, 50.0 * np.arange(bots), table))
            played.update(table)
        assert max(played.values()) - min(played.values()) <= 1


@pytest.mark.slow
def test_swiss_ranks_120_bots_to_within_five_places():
    assert accuracy(play_swiss, 120, 2, 30, STYLES[0], runs=6)[2] <= 5.0


def test_a_bracket_has_standard_seeding_and_gives_byes_to_the_best():
    assert bracket([1, 2, 3, 4, 5, 6], lambda *_: None) == [
        [Duel(1, None, 1), Duel(4, 5, None), Duel(2, None, 2), Duel(3, 6, None)],
        [Duel(1, None, None), Duel(2, None, None)],
        [Duel(None, None, None)],
    ]
    assert knockout_ranks(bracket(range(6), min)) == {0: 1, 1: 2, 2: 3, 3: 3, 4: 5, 5: 5}
    assert bracket([1, 2, 3, 4], max)[-1] == [Duel(3, 4, 4)]


@pytest.mark.parametrize("bots", [2, 3, 8, 9, 120])
def test_every_bot_but_the_champion_loses_one_duel(bots):
    duels = [duel for duels in bracket(range(bots), min) for duel in duels]
    assert sorted(duel.second for duel in duels if duel.second is not None) == list(range(1, bots))


def test_a_level_duel_goes_on_up_to_its_cap():
    def winner(*leads):
        return duel_winner(7, 8, leads, pairs=2, cap=4)

    assert [winner(2), winner(2, -2), winner(2, -2, 0)] == [None] * 3
    assert [winner(2, -1), winner(2, -2, -1), winner(0, 0, 0, 0)] == [7, 8, 7]
    assert winner(0, -1, 2, 2) == 8  # pairs that were played ahead change nothing
