"""Seats, formats and growing a run, with made-up results."""

import csv
import logging
from collections import Counter
from itertools import combinations
from pathlib import Path

import pytest

import judger
from judger.cli.tables import tournament_lines
from judger.runs.marks import marks
from judger.runs.results import open_run
from tests.runs.runs import digit_bot, records
from tests.runs.scripted import Scripted, games, play


def field(count):
    return [f"b{number}" for number in range(count)]


def by_number(names, luck):
    """b0 is the strongest."""
    return [-int(name[1:]) for name in names]


def roughly_by_number(names, luck):
    return [luck.gauss(-int(name[1:3]), 5) for name in names]


def ranks(result):
    return {row["name"]: row["rank"] for row in result["standings"]}


@pytest.mark.parametrize(("bots", "seats"), [(3, 3), (7, 4), (9, 8)])
def test_each_set_is_played_in_every_rotation_and_all_meet(bots, seats):
    plan = {"game": "netroboter", "seats": seats, "games": 2 * seats}
    result = play(field(bots), plan, Scripted(3, scores=by_number))
    assert ranks(result) == {name: place for place, name in enumerate(field(bots), start=1)}
    assert records(result)["b0"][1:] == (0, 0) and records(result)[f"b{bots - 1}"][:2] == (0, 0)
    sets, met = {}, Counter()
    with open_run(Path("run")) as run:
        for game in run.games():
            (table, _, number), names = game.id.partition("-"), tuple(bot.name for bot in game.seats)
            sets.setdefault((table, (int(number) - 1) // seats), set()).add(names)
            met.update(combinations(sorted(names), 2))
    for played in sets.values():
        one = min(played)
        assert played == {one[n:] + one[:n] for n in range(seats)}
    assert (
        len(met) == bots * (bots - 1) // 2
        and 2 * seats <= min(met.values()) <= max(met.values()) <= 4 * seats
    )
    before = games()
    assert play([], {"add": ["b50"]}, more := Scripted(scores=by_number))["seats"] == seats
    assert before < games() and more.tries.total() == len(games() - before)
    assert play(field(bots), plan, again := Scripted()) == result and not again.tries


@pytest.mark.parametrize(
    "plan",
    [
        {"format": "swiss", "rounds": 6},
        {"format": "swiss", "rounds": 4, "game": "netroboter", "seats": 3, "baselines": ["b99"], "games": 6},
        {"format": "knockout", "games": 2},
        {"game": "netroboter", "seats": 4, "games": 4},
    ],
)
def test_a_format_resumes_exactly_wherever_it_was_stopped(plan):
    def executor(*arguments, **keywords):
        return Scripted(*arguments, scores=roughly_by_number, **keywords)

    whole = play(field(11), plan, executor(), out="whole")
    for jobs in (1, 5, 3):
        with pytest.raises(KeyboardInterrupt):
            play(field(11), plan, executor(jobs, stop_after=5))
        assert not (partly := judger.read_run("run")).finished and partly.games < partly.scheduled_games
    assert play([], {}, rest := executor(4)) == whole and whole["finished"]
    assert games() == games("whole") and rest.tries.total() == whole["games"] - 15


def test_a_run_with_no_games_yet_takes_a_new_seed_and_seats():
    plan = {"format": "swiss", "rounds": 2, "game": "netroboter"}
    for earlier in ({"seats": 3}, {"seats": 2}):
        with pytest.raises(KeyboardInterrupt):
            play(field(4), plan | earlier, Scripted(stop_after=0), seed=1)
    assert play(field(4), plan) == play(field(4), plan, out="fresh") and games() == games("fresh")


def test_a_round_robin_is_balanced_whenever_it_is_stopped():
    with pytest.raises(KeyboardInterrupt):
        play(field(40), {"games": 2}, Scripted(2, stop_after=136))
    played = [row.games for row in judger.read_run("run").standings]
    assert min(played) >= 5 and max(played) <= 8


def test_an_odd_number_of_games_shares_the_first_seat_also_when_bots_join():
    for count in (5, 7):
        play(field(count), {"games": 1})
        assert set(Counter(first for first, *_ in games()).values()) == {count // 2}
    play(field(7), {"games": 3, "gauntlet": True}, out="gauntlet")
    assert sum(first == "b0" for first, *_ in games("gauntlet")) == 9


def test_a_late_bot_costs_a_swiss_tournament_only_its_own_games():
    play(field(20), {"format": "swiss", "rounds": 8}, Scripted(scores=roughly_by_number))
    before = games()
    play([], {"add": ["b20"]}, more := Scripted(scores=roughly_by_number))
    assert before < games() and all("b20" in game for game in games() - before)
    assert 12 <= more.tries.total() <= 16
    assert play([], {}, again := Scripted())["games"] == len(games()) and not again.tries


def test_a_knockout_is_seeded_in_order_or_from_an_earlier_run():
    plan, executor = {"format": "knockout", "games": 2}, Scripted(scores=by_number)
    result = play(field(5)[::-1], plan, executor)
    assert [(duel["first"], duel["second"]) for duel in result["bracket"][0]] == [
        ("b4", None), ("b1", "b0"), ("b3", None), ("b2", None),
    ]  # fmt: skip
    assert ranks(result) == {"b0": 1, "b2": 2, "b3": 3, "b4": 3, "b1": 5} and result["games"] == 8
    play(field(5)[::-1], {"games": 2}, executor, out="league")
    seeded = play(field(6)[::-1], plan | {"seeding": "league"}, executor, out="cup")
    assert ranks(seeded) == {"b0": 1, "b1": 2, "b2": 3, "b3": 3, "b4": 5, "b5": 5}
    assert "Final\n  b0 beat b1 2-0-0" in "\n".join(tournament_lines(judger.read_run("cup")))


def test_a_knockouts_marks_follow_its_bracket():
    play(field(5)[::-1], {"format": "knockout", "games": 2}, Scripted(scores=by_number))
    assert marks(judger.read_run("run")) == {"b0": 100, "b2": 75, "b3": 37.5, "b4": 37.5, "b1": 0}


def test_a_level_duel_goes_on_to_its_cap_and_then_to_the_better_seed():
    plan = {"format": "knockout", "games": 4, "tiebreaks": 3}
    result = play(["b1", "b0"], plan, Scripted(scores=lambda *_: [1, 0]))
    assert (result["games"], ranks(result)) == (10, {"b1": 1, "b0": 2})
    assert "  b1 beat b0 5-0-5, as the better seed" in tournament_lines(judger.read_run("run"))


def test_baselines_give_marks_that_do_not_depend_on_classmates():
    plan = {"baselines": ["b3", "b6"], "games": 10}
    names = ["b1", "b4", "b9"]
    result = play(names, plan, Scripted(scores=roughly_by_number))
    seeds = {}
    for *table, seed in games():
        seeds.setdefault(frozenset(table), set()).add(seed)
    assert seeds.keys() == {frozenset([bot, rival]) for bot in names for rival in plan["baselines"]}
    assert len({frozenset(each) for each in seeds.values()}) == 1 and result["games"] == 60
    assert [(row["is_baseline"], row["rank"]) for row in result["standings"][2:]] == [
        (False, 3),
        *[(True, None)] * 2,
    ]
    alone = play(["b4"], plan, Scripted(scores=roughly_by_number), out="alone")["standings"][0]
    assert [row["baseline_score"] for row in result["standings"] if row["name"] == "b4"] == [alone["score"]]
    assert play(names, plan | {"format": "round-robin"}, both := Scripted())["games"] == 90
    assert both.tries.total() == 30


def test_one_seed_gives_the_same_openings_against_any_one_rival():
    play(["b1", "b0"], {"compare": True, "games": 6}, out="one")
    play(["weak,depth=2", "b0"], {"compare": True, "max_games": 6}, out="two")
    play(["b0", "b1", "b2"], {"gauntlet": True, "games": 6}, out="three")
    play(["b1"], {"baselines": ["b0"], "games": 6}, out="four")
    assert len({frozenset(seed for *_, seed in games(out)) for out in ("one", "two", "three", "four")}) == 1


def test_a_league_remembers_its_settings_and_bots():
    play(["v1=weak", "v2=third,depth=2"], {"games": 4, "game": "diamond", "time_scale": 3})
    for name in ("weak", "third"):
        digit_bot(name, 8)
    result = play([], {"add": ["v3=third,depth=2"]}, more := Scripted(), seed=None)
    assert (result["game"], result["games"], more.tries.total()) == ("diamond", 12, 8)
    with open_run(Path("run")) as run:
        assert run.settings.time_scale == 3
        assert [bot.params for bot in run.entrants] == [{}, {"depth": 2}, {"depth": 2}]
    with pytest.raises(judger.CallerError, match=r"`time_scale` 3\.0, not 2\.0"):
        play([], {"add": ["strong"], "time_scale": 2})


@pytest.mark.slow
def test_a_large_course_gets_a_sensible_plan_and_keeps_every_hand_in(caplog):
    caplog.set_level(logging.INFO)
    for name in field(119):
        digit_bot(f"export/{name}_123_assignsubmission_file/bot", name)
    Path("export/Ann Lee_7_assignsubmission_file").mkdir()
    Path("export/Ann Lee_7_assignsubmission_file/report.pdf").write_text("%PDF")
    with pytest.raises(KeyboardInterrupt):
        play([], {"handins": "export"}, Scripted(8, stop_after=240))
    assert "This is a long run: 3,540 games to play" in caplog.text
    result = play([], {"rounds": 2}, again := Scripted())
    assert (result["format"], result["games"], again.tries.total()) == ("swiss", 236, 0)
    assert [(bot["name"], bot["original"]) for bot in result["did_not_build"]] == [
        ("Ann Lee", "Ann Lee_7_assignsubmission_file")
    ]
    lines = tournament_lines(judger.read_run("run"))
    assert len(lines) < 135 and max(map(len, lines[2:122])) < 80


def test_bots_that_never_answer_get_nothing_and_end_a_comparison():
    result = play(["dead1", "dead2", "weak"], {"games": 2})
    assert records(result) == {"weak": (4, 0, 0), "dead1": (0, 0, 4), "dead2": (0, 0, 4)}
    result = play(["dead1", "dead2"], {"compare": True}, out="two")
    assert (result["games"], result["verdict"], result["elo"]) == (30, "can't tell yet", 0)


def test_an_entrant_that_always_breaks_the_game_spoils_nothing_for_the_rest():
    def fails(log, attempt):
        return "1" in log.partition("-")[0]

    for _ in range(2):
        result = play(field(4), {"format": "swiss", "rounds": 3, "games": 8}, Scripted(fails=fails))
        assert (result["games"], len(result["faults"]), result["finished"]) == (24, 24, False)


def test_a_comparison_is_split_by_seat_and_ending_and_leads_to_short_losses():
    result = play(["strong", "weak"], {"compare": True, "games": 60}, Scripted(scores=lambda *_: [1, 0]))
    assert [tuple(row.values()) for row in result["by_seat"]] == [(0, 30, 0, 0), (1, 0, 0, 30)]
    assert [tuple(row.values()) for row in result["by_ending"]] == [("it ended", 30, 0, 30)]
    with open("run/games.csv", encoding="utf-8-sig") as file:
        lost = {row["id"]: int(row["rounds"]) for row in csv.DictReader(file) if row["winner"] == "weak"}
    assert [lost[loss["game"]] for loss in result["shortest_losses"]] == sorted(lost.values())[:3]


def test_too_many_games_are_refused_at_once():
    with pytest.raises(judger.CallerError, match="60,000,000 games"):
        play(field(4), {"games": 10_000_000})


def test_more_rivals_that_lose_on_the_same_openings_do_not_narrow_a_challengers_interval():
    class ByOpening(Scripted):
        def collect(self, seconds):
            self.moves = str(getattr(self.held[0][1], "seed", ""))
            return super().collect(seconds)

    def scores(names, luck):
        return [luck.random() - 0.5 if name == "b0" else 0 for name in names]

    def width(rivals):
        plan = {"gauntlet": True, "games": 40}
        result = play(field(1 + rivals), plan, ByOpening(scores=scores), out=f"against{rivals}")
        (row,) = (row for row in result["standings"] if row["name"] == "b0")
        return (row["rating_high"] - row["rating_low"]) * (1 + rivals) / rivals  # it is part of the average

    assert width(8) == pytest.approx(width(1), rel=0.1)


def test_the_standings_keep_their_first_columns_in_place():
    play(["strong", "dead"], {"games": 2})
    header, _, last = Path("run/standings.csv").read_text("utf-8-sig").splitlines()
    assert header.startswith(
        "rank,name,hash,games,wins,draws,losses,score,rating,rating_low,rating_high,distinct_pairs,RE,"
    )
    assert last.split(",")[12] == "2"


def test_hand_ins_are_seeded_by_lot_and_keep_their_seeds():
    Path("class").mkdir()
    for name in field(8):
        Path(digit_bot(name, name)).rename(f"class/{name}.py")
    plan = {"format": "knockout", "handins": "class", "games": 2, "tiebreaks": 0}
    bracket = play([], plan)["bracket"]
    assert (bracket[0][0]["first"], bracket[0][0]["second"]) != ("b0", "b7")
    assert play([], plan, again := Scripted(), seed=None)["bracket"] == bracket and not again.tries
