"""How places become results, and what the results say of rests and duels."""

import csv
from pathlib import Path

import pytest

import judger
from judger.api.runs import export_run, open_tournament
from judger.cli.tables import tournament_lines
from judger.runs.rules import head_to_head, outcome, repeat_key
from judger.runs.wording import round_name
from tests.runs.runs import records
from tests.runs.scripted import Scripted, play


def printed():
    return "\n".join(tournament_lines(judger.read_run("run")))


def rows(name):
    with open(Path("run", name), encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(
    ("places", "outcomes"),
    [
        ([1, 2], "win loss"),
        ([1, 1], "draw draw"),
        ([1, 1, 3, 3], "win win loss loss"),
        ([1, 1, None], "win win loss"),
        ([None, None], "loss loss"),
    ],
)
def test_a_shared_first_place_is_a_win_unless_every_seat_shares_it(places, outcomes):
    assert [outcome(place, places) for place in places] == outcomes.split()
    if len(places) == 2:
        assert [head_to_head(*places), head_to_head(*places[::-1])] == outcomes.split()


def test_allies_who_come_first_have_won_everywhere():
    seen = []
    allies = Scripted(scores=lambda names, _: [name in "ab" for name in names])
    result = play(list("abcd"), {"game": "netroboter", "seats": 4, "games": 4}, allies, progress=seen.append)
    assert (
        records(result) == seen[-1].results == dict.fromkeys("ab", (4, 0, 0)) | dict.fromkeys("cd", (0, 0, 4))
    )
    assert {row["winner"] for row in rows("games.csv")} <= {"a, b", "b, a"}
    assert [row["wins"] for row in rows("marks.csv")] == ["4", "4", "0", "0"]


def test_a_figure_is_rounded_only_where_it_is_shown():
    leads = iter([1] * 39 + [0] + [-1] * 26)

    def scores(names, luck):
        lead = next(leads)
        return [lead * (name == "a") for name in names]

    result = play(["a"], {"baselines": ["b"], "games": 66}, Scripted(scores=scores))
    assert result["standings"][0]["score"] == 39.5 / 66
    assert " 59.8% " in printed() and rows("marks.csv")[0]["mark"] == "59.8"


def test_the_same_moves_are_no_repeat_with_other_places_or_a_forfeit_on_another_opening():
    def key(places=(1, 2), verdict="OK", seed=1, has_openings=True):
        players = [{"place": place, "verdict": verdict} for place in places]
        return repeat_key([7, 8], {"players": players, "seed": seed, "fingerprint": "same"}, has_openings)

    assert key() == key(seed=2) != key(places=(2, 1))
    assert key(verdict="RE") != key(verdict="RE", seed=2)
    assert key(verdict="RE", has_openings=False) == key(verdict="RE", seed=2, has_openings=False)


def test_each_swiss_round_says_who_rests():
    result = play(list("abc"), {"format": "swiss", "rounds": 3, "baselines": ["base"], "games": 2})
    assert sorted(result["rests"]) == [["a"], ["b"], ["c"]]
    assert f"{result['rests'][1][0]} rested in round 2." in printed()


@pytest.mark.parametrize(
    ("leads", "decided_by", "words"),
    [
        ([1, 1], "games", "b beat a 2-0-0\n"),
        ([1, -1, 1, 0], "tie-break", "b beat a 2-1-1, after a tie-break"),
        ([1, -1, 0, 0], "seeding", "a beat b 1-2-1, as the better seed"),
    ],
)
def test_a_duel_says_what_decided_it(leads, decided_by, words):
    def scores(names, luck):
        lead = leads.pop(0)
        return [lead * (name == "b") for name in names]

    result = play(list("ab"), {"format": "knockout", "games": 2, "tiebreaks": 1}, Scripted(scores=scores))
    assert result["bracket"][0][0]["decided_by"] == decided_by and words in printed()


def test_a_duel_of_two_dead_bots_has_no_wins():
    play(["dead1", "dead2"], {"format": "knockout", "games": 2, "tiebreaks": 0})
    assert "dead1 beat dead2 0-0-2, as the better seed" in printed()


def test_every_knockout_round_has_a_name():
    assert [round_name(duels) for duels in (1, 4, 32)] == ["Final", "Quarter-finals", "Round of 64"]


def test_a_run_that_is_stepped_by_its_caller_gives_the_same_results():
    plan, executor = {"format": "swiss", "rounds": 3}, Scripted(4)
    whole = play(list("abcde"), plan, out="whole")
    with open_tournament(list("abcde"), out="run", seed=7, **plan) as run:
        builds = list(iter(run.take, None))
        assert [job.title for job in builds] == [f"Building {name}" for name in "abcde"]
        assert (run.under_way, run.progress().scheduled_games) == (5, 0)
        for job in builds:
            run.give(job, None)
        while not run.is_done:
            for job in iter(run.take, None):
                executor.submit(job, job.task)
            for job, result in executor.collect(0) if run.under_way else ():
                run.give(job, result)
        assert run.progress().games == run.progress().scheduled_games == 12
    assert export_run("run").as_json() | {"out": None} == whole and len(rows("games.csv")) == 12
