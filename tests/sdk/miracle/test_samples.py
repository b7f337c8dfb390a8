import random

import pytest

from judger_sdk.miracle import Deck, Simulator
from judger_sdk.miracle.testing import play_round
from sample_bots.miracle.rush.main import Rush
from sample_bots.miracle.search.main import Search
from tests.support import judger_json


@pytest.mark.parametrize("seat", [0, 1])
@pytest.mark.slow
def test_search_beats_rush_at_least_four_times_in_five(seat):
    bots, wins = ([Rush, Search] if seat else [Search, Rush]), 0
    for seed in range(5):
        random.seed(seed)
        game = Simulator([Deck(bot.artifacts[0], bot.creatures) for bot in bots])
        while game.winner is None:
            play_round(bots[game.camp], game)
        wins += game.winner == seat
    assert wins >= 4


@pytest.mark.parametrize("name", ["rush", "starter"])
def test_samples_beat_random_with_no_refusals_and_a_seed_repeats_the_match(name):
    first, again = (judger_json("match", "sample:random", f"sample:{name}", "--seed", 1) for _ in range(2))
    assert (first["winner"], first["fingerprint"]) == (1, again["fingerprint"])
    assert [(player["verdict"], player["refusals"]) for player in first["players"]] == [("OK", {})] * 2
