import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judger.stats.comparison import Criteria, compare
from judger.stats.pairs import ELO_LIMIT, Pairs, elo_for, expected_score, fixed_interval, log_likelihood_ratio
from tests.stats.simulation import STYLES, comparisons, points


def distinct(*counts):
    return Pairs(counts, sum(counts))


def test_elo_and_score():
    assert elo_for(0.75) == pytest.approx(190.85, abs=0.01)
    assert expected_score(-400) == pytest.approx(1 / 11)
    assert (elo_for(0), elo_for(1)) == (-ELO_LIMIT, ELO_LIMIT)


def test_with_two_outcomes_the_llr_is_walds_and_the_interval_is_wilsons():
    pairs, p1 = distinct(40, 0, 0, 0, 60), expected_score(20)
    walds = 60 * math.log(p1 / 0.5) + 40 * math.log((1 - p1) / 0.5)
    assert log_likelihood_ratio(pairs, 0, 20) == pytest.approx(walds)
    assert list(map(expected_score, fixed_interval(pairs))) == pytest.approx([0.5020, 0.6906], abs=1e-4)


def test_over_many_pairs_the_llr_is_the_normal_one():
    pairs, p1 = distinct(50, 240, 400, 250, 60), expected_score(5)
    mean = sum(score * weight for score, weight in pairs.samples()) / 1000
    variance = sum((score - mean) ** 2 * weight for score, weight in pairs.samples()) / 1000
    normal = 1000 * (p1 - 0.5) * (2 * mean - 0.5 - p1) / (2 * variance)
    assert log_likelihood_ratio(pairs, 0, 5) == pytest.approx(normal, rel=0.01)


@pytest.mark.slow
def test_the_sprt_keeps_its_error_rates_and_its_interval_stays_valid():
    """Hypotheses 50 Elo apart take a sixth of the games that the usual ones do."""
    false_better, false_not_better = [], []
    for style in STYLES:
        for elo, errors in ((0, false_better), (50, false_not_better)):
            better, covered, _ = comparisons(Criteria(0, 50), style, elo, runs=150)
            errors.append(1 - better if elo else better)
            assert covered >= 0.95
    for errors in (false_better, false_not_better):
        assert 0.025 <= sum(errors) / len(errors) <= 0.068  # at most 5%, within sampling error


@pytest.mark.parametrize("games", [20, 200])
def test_intervals_after_a_fixed_number_of_games_cover_95_percent(games):
    criteria = Criteria(sequential=False)
    covered = [comparisons(criteria, style, elo, 100, games)[1] for style in STYLES for elo in (0, 150)]
    assert 0.935 <= sum(covered) / len(covered) <= 0.985


@given(st.tuples(*[st.sampled_from([0, 0, 1, 3, 10, 5000])] * 5), st.floats(0, 1), st.booleans())
def test_any_result_is_finite_and_lies_in_its_interval(counts, share, sequential):
    pairs = Pairs(counts, math.ceil(share * sum(counts)))
    found = compare(Criteria(sequential=sequential), pairs, points(pairs), 2 * sum(counts))
    assert abs(found.lead) <= ELO_LIMIT and math.isfinite(found.criteria.llr(pairs))
    if pairs.distinct < 5:
        assert (found.interval, found.verdict) == (None, "can't tell yet")
    else:
        assert -ELO_LIMIT <= found.interval[0] <= found.lead <= found.interval[1] <= ELO_LIMIT


def test_twenty_to_nothing_and_all_draws():
    swept = compare(Criteria(sequential=False), distinct(0, 0, 0, 0, 10), 20, 20)
    assert swept.verdict == "better" and swept.interval == pytest.approx((166, ELO_LIMIT), abs=1)
    drawn = compare(Criteria(sequential=False), distinct(0, 0, 10, 0, 0), 10, 20)
    assert (drawn.lead, drawn.verdict) == (0, "can't tell yet")
    assert drawn.interval == pytest.approx((-99, 99), abs=1)
    assert Criteria().test(distinct(0, 0, 50, 0, 0)) == "not better"
    assert Criteria().test(distinct(0, 0, 0, 0, 53)) == "better"


def test_a_test_that_is_cut_short_agrees_with_its_interval():
    swept = distinct(0, 0, 0, 0, 10)
    found = compare(Criteria(), swept, 20, 20)
    assert Criteria().test(swept) == "can't tell yet"
    assert found.interval[0] > 0 and found.verdict == "better"
    assert compare(Criteria(), swept.for_rival(), 0, 20).verdict == "not better"
    assert compare(Criteria(alpha=0.001), swept, 20, 20).verdict == "can't tell yet"
    assert comparisons(Criteria(), "the opening decides", 0, runs=200, games=40)[0] <= 0.025


def test_repeats_add_no_evidence():
    once, often = distinct(1, 1, 2, 2, 4), Pairs((100, 100, 200, 200, 400), distinct=10)
    assert fixed_interval(often) == pytest.approx(fixed_interval(once))
    assert Criteria().llr(often) == pytest.approx(Criteria().llr(once))
