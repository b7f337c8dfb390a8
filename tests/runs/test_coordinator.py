"""The coordinator and the store, with an executor that ends games in an order of our choosing."""

from collections import Counter
from pathlib import Path

import pytest

from judger import CallerError, JudgerFault
from judger.cli.tables import align, comparison_lines
from judger.runs.results import open_run
from judger.runs.summary import summary
from tests.runs.runs import digit_bot, records
from tests.runs.scripted import Scripted, games, play


def round_robin(games):
    return {"games": games}


SPRT = {"compare": True}


def test_the_sprt_stops_at_the_same_game_whatever_ends_first_and_after_any_break():
    alone = play(["strong", "weak"], SPRT)
    assert alone["verdict"] == "better" and alone["games"] == alone["scheduled_games"] < 1000
    assert play(["strong", "weak"], SPRT, Scripted(jobs=16), out="many") == alone
    with pytest.raises(KeyboardInterrupt):
        play(["strong", "weak"], SPRT, Scripted(jobs=5, stop_after=41), out="broken")
    assert play(["strong", "weak"], SPRT, Scripted(jobs=3), out="broken") == alone
    assert play(["strong", "weak"], SPRT, again := Scripted(), out="many") == alone and not again.tries


def test_the_weaker_bot_is_not_better_and_a_cap_gives_no_answer():
    result = play(["weak", "strong"], SPRT)
    assert result["verdict"] == "not better" and result["elo"] < 0
    assert [row["name"] for row in result["standings"]] == ["strong", "weak"]
    capped = play(["weak", "strong"], SPRT | {"max_games": 11})
    assert (capped["games"], capped["verdict"], capped["distinct_pairs"]) == (11, "can't tell yet", 5)
    with open_run(Path("run")) as run:
        assert (
            comparison_lines(run, summary(run))[-1]
            == "Can't tell yet whether weak is better than strong: raise --max-games to play on."
        )


def words(plan):
    result = play(["strong", "weak"], plan)
    with open_run(Path("run")) as run:
        return result, "\n".join(comparison_lines(run, summary(run)))


def test_the_sentence_answers_the_question_that_was_asked():
    def fixed(games, elo0, elo1):
        return words(SPRT | {"games": games, "elo0": elo0, "elo1": elo1})[1]

    assert fixed(300, 0, 20).endswith("\nstrong is better than weak.")
    assert fixed(300, 10, 20).endswith("\nstrong is better than weak by over 10 Elo.")
    assert fixed(300, 300, 400).endswith("\nstrong is not better than weak by as much as 400 Elo.")
    assert fixed(300, -20, 0).endswith("\nstrong is better than weak, or less than 20 Elo worse.")
    assert fixed(2, 10, 20).endswith("by over 10 Elo: leave out --games to play until there is an answer.")
    assert "and there is none." in fixed(1, 0, 20)
    assert "rules out" not in fixed(300, 0, 20)


def test_it_is_explained_when_only_the_test_or_only_the_interval_has_an_answer():
    result, text = words(SPRT | {"max_games": 1000, "elo1": 100, "alpha": 0.3})
    assert result["verdict"] == "better" and result["elo_low"] < 0
    assert "The test rules out a lead of 0 Elo, at a risk of 30%. The interval needs more proof." in text
    text = words(SPRT | {"max_games": 300, "elo1": 1})[1]
    assert text.endswith("cut short, but the interval has the answer.\n\nstrong is better than weak.")


def test_columns_line_up_under_wide_and_combining_characters():
    assert align([["中", 1], ["e\u0301", 2]], left=[0]) == ["中  1", "e\u0301   2"]


def test_repeats_count_in_the_score_but_give_no_interval():
    result = play(["strong", "weak", "third"], round_robin(100), Scripted(moves="always these"))
    assert (result["games"], result["distinct_games"]) == (300, 6)
    for row in result["standings"]:
        assert (row["games"], row["distinct_pairs"], row["rating_low"]) == (200, 2, None)


def test_each_seed_is_played_from_both_seats_and_an_odd_game_alone():
    assert play(["strong", "weak"], round_robin(5))["games"] == 5
    assert sorted(Counter(seed for _, _, seed in games()).values()) == [1, 2, 2]
    assert play(["strong", "weak"], round_robin(6))["standings"][0]["distinct_pairs"] == 3
    assert games() == {(second, first, seed) for first, second, seed in games()}


def test_more_bots_and_games_play_only_what_is_missing_and_fewer_play_nothing():
    first = play(["strong", "weak"], round_robin(4))
    play(["third", "weak", "strong"], round_robin(6), more := Scripted(), seed=None)
    assert more.tries.total() == 2 + 6 + 6
    play(["strong", "third", "weak"], round_robin(6), out="at once")
    assert games() == games("at once")
    assert play(["strong", "weak"], round_robin(4), fewer := Scripted()) == first and not fewer.tries


def test_a_changed_bot_starts_afresh_and_gets_its_games_back_when_changed_back(caplog):
    bots = ["strong", "weak", "third"]
    first = play(bots, round_robin(4))
    digit_bot("weak", 9)
    changed = play(bots, round_robin(4), executor := Scripted())
    assert (changed["games"], executor.tries.total()) == (12, 8)
    assert "weak has changed" in caplog.text
    digit_bot("weak", 1)
    assert play(bots, round_robin(4), back := Scripted()) == first and not back.tries


def test_a_bot_keeps_its_games_when_a_file_in_its_folder_enters():
    Path("mine").mkdir()
    for name in ("main", "second", "helper"):
        Path(f"mine/{name}.py").write_text(f"print('{name}')")
    play(["mine/main.py", "weak"], round_robin(2))
    Path("mine/new.py").write_text("print('new')")
    bots = ["mine/main.py", "weak", "mine/second.py", "mine/new.py"]
    for missing in (10, 0):
        assert play(bots, round_robin(2), executor := Scripted())["games"] == 12
        assert executor.tries.total() == missing
    Path("mine/helper.py").unlink()
    play(bots, round_robin(2), executor := Scripted())
    assert executor.tries.total() == 6


def test_a_renamed_bot_keeps_its_games_and_duplicates_keep_theirs():
    first = records(play(["a=weak", "b=weak", "third"], round_robin(10)))
    assert records(play(["third", "b=weak", "a=weak"], round_robin(10))) == first
    renamed = records(play(["c=weak", "a=weak", "third"], round_robin(10), executor := Scripted()))
    assert (renamed["c"], renamed["a"], executor.tries.total()) == (first["b"], first["a"], 0)


def test_a_gauntlet_plays_the_first_bot_only():
    result = play(["weak", "strong", "third", "fourth"], {"gauntlet": True, "games": 2})
    assert {name: sum(record) for name, record in records(result).items()} == {
        "weak": 6,
        "strong": 2,
        "third": 2,
        "fourth": 2,
    }


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"game": "diamond"}, "`game` miracle, not diamond"),
        ({"opening": False}, "`opening` at 1, not 0"),
        ({"time_scale": 2}, "`time_scale` 1.0, not 2.0"),
        ({"python": "/bin/python"}, "`python` unset, not /bin/python"),
        ({"seed": 8}, "`seed` 7, not 8"),
        ({"format": "swiss"}, "`format` round robin, not swiss"),
    ],
)
def test_other_settings_are_refused_and_change_nothing(change, message):
    first = play(["strong", "weak"], round_robin(2))
    with pytest.raises(CallerError, match=message):
        play(["strong", "weak"], round_robin(2), **change)
    assert play(["strong", "weak"], round_robin(2), seed=None) == first


def test_a_fault_is_tried_again_then_reported_and_never_scored():
    clean = play(["strong", "weak"], round_robin(6), out="clean")
    assert (
        play(["strong", "weak"], round_robin(6), Scripted(fails=lambda _, attempt: attempt < 3), "flaky")
        == clean
    )
    executor = Scripted(fails=lambda log, _: "-3." in log)
    result = play(["strong", "weak"], round_robin(6), executor)
    assert (result["games"], sum(records(result)["weak"]), max(executor.tries.values())) == (5, 5, 3)
    assert [fault["message"] for fault in result["faults"]] == ["the sandbox broke"]
    assert play(["strong", "weak"], round_robin(6)) == clean


def test_the_sprt_goes_on_past_a_game_that_cannot_be_played():
    result = play(["strong", "weak"], SPRT, Scripted(jobs=4, fails=lambda log, _: "-3." in log))
    assert (result["verdict"], result["scheduled_games"] - result["games"]) == ("better", 1)


def test_a_run_in_which_nothing_works_gives_up_and_takes_new_settings():
    with pytest.raises(JudgerFault, match="6 games in a row"):
        play(["strong", "weak"], round_robin(1000), Scripted(fails=lambda *_: True))
    assert play(["strong", "weak"], round_robin(2), sandbox="none")["games"] == 2
