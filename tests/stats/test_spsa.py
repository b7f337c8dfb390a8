import random
from statistics import mean

import pytest

from judger.stats.pairs import expected_score
from judger.stats.spsa import Parameter, parse_parameter, start_tuning
from tests.stats.fields import elo_left_after_tuning


def test_ranges_are_read():
    assert parse_parameter("threat=0:1") == Parameter("threat", 0, 1, whole=False)
    assert parse_parameter("depth = -2:6:int") == Parameter("depth", -2, 6, whole=True)


@pytest.mark.parametrize(
    "text", ["a", "a=1", "=0:1", "a=x:1", "a=1:1", "a=2:1", "a=0:inf", "a=0:1:2", "a=.5:3:int"]
)
def test_bad_ranges_are_refused(text):
    with pytest.raises(ValueError, match="range"):
        parse_parameter(text)


def test_bad_starts_are_refused():
    with pytest.raises(ValueError, match="a starts at 3, outside 0:1"):
        start_tuning([Parameter("a", 0, 1)], {"a": 3}, 1)
    with pytest.raises(ValueError, match="more than one range"):
        start_tuning([Parameter("a", 0, 1)] * 2, {}, 1)


def test_it_wins_back_most_of_what_spoilt_weights_lost():
    assert mean(elo_left_after_tuning(4, 200, 1024, seed) for seed in range(5)) < 10


def test_it_finds_whole_numbers_and_an_optimum_at_an_end_and_resumes_exactly():
    def elo(values):
        assert type(values["depth"]) is int and 1 <= values["depth"] <= 6 and 0 <= values["rate"] <= 0.001
        return -20 * (values["depth"] - 4) ** 2 + 60 * values["flag"] + 2e5 * values["rate"]

    def lead(trial):
        return sum(
            1 if rng.random() < expected_score(elo(trial.plus) - elo(trial.minus)) else -1 for _ in trial
        )

    parameters = [*map(parse_parameter, ["depth=1:6:int", "flag=0:1:int", "rate=0:0.001"])]
    rng, results = random.Random(1), []
    tuning, resumed = (start_tuning(parameters, {"depth": 1, "flag": 0}, seed=3) for _ in range(2))
    for _ in range(50):
        results.append([*map(lead, tuning.trials())])
        tuning = tuning.after(results[-1])
    assert tuning.best() == {"depth": 4, "flag": 1, "rate": pytest.approx(0.001, rel=0.1)}
    assert tuning.history()[0] == {"depth": 1, "flag": 0, "rate": 0.0005}
    for leads in results:
        resumed = resumed.after(leads)
    assert resumed.trials() == tuning.trials()
