"""Runs that are ranked by score, and runs with one seat."""

import csv
import re
import shutil
from pathlib import Path
from statistics import fmean

import pytest

import judger as api
from judger.cli.tables import comparison_lines, tournament_lines
from judger.runs.results import open_run
from judger.runs.summary import summary
from tests.runs.dice import dice_bot, dice_game
from tests.runs.scripted import Scripted, games, play
from tests.support import judger, judger_json

BOTS = ["strong", "weak", "third", "fourth"]
SKILL = {"strong": 3, "weak": -3, "third": 1, "fourth": -1, "gambler": 0, "dead": 0}


def chips(names, luck):
    """One wins what the other loses. A dead bot's games end at 0, and the gambler seldom wins, but much."""
    if "dead" in names:
        return [0] * len(names)
    if "gambler" in names:
        won = 100 if luck.random() < 0.2 else -1
        return [won if name == "gambler" else -won for name in names]
    own = [SKILL[name] + luck.gauss(0, 1) for name in names]
    return own if len(own) == 1 else [score - fmean(own) for score in own]


def by_score(bots, plan, seats=2, jobs=1, moves=None, **options):
    return play(bots, plan, Scripted(jobs, scores=chips, moves=moves), game=dice_game(seats), **options)


def column(result, key):
    return {row["name"]: row[key] for row in result["standings"]}


def rows(path):
    with open(path, encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_the_size_of_the_scores_decides_and_not_their_number():
    result = by_score(["gambler", "weak"], {"games": 100})
    best = result["standings"][0]
    assert (result["rank_by"], best["name"]) == ("score", "gambler") and best["wins"] < best["losses"]
    scores = [p.score for match in api.read_matches("run") for p in match.players if p.name == "gambler"]
    assert best["mean_score"] == best["rating"] == pytest.approx(fmean(scores))
    assert 0 < best["rating_low"] < best["mean_score"] < best["rating_high"]
    assert float(rows("run/standings.csv")[0]["mean_score"]) == best["mean_score"]
    assert float(rows("run/crosstable.csv")[0]["weak"]) == pytest.approx(best["mean_score"])
    cup = by_score(["weak", "gambler"], {"format": "knockout", "games": 100}, out="cup")
    assert [(duel["winner"], duel["decided_by"]) for duel in cup["bracket"][0]] == [("gambler", "games")]


@pytest.mark.parametrize(
    "plan", [{}, {"seats": 3}, {"format": "swiss"}, {"baselines": ["third"], "format": "round-robin"}]
)
def test_each_format_finds_the_order(plan):
    bots = [bot for bot in BOTS if bot not in plan.get("baselines", ())]
    result = by_score(bots, plan, seats=plan.get("seats", 2))
    ranks = {name: rank for name, rank in column(result, "rank").items() if rank}
    assert list(ranks) == sorted(bots, key=lambda name: -SKILL[name])
    assert column(result, "rank_worst")["strong"] == 1


def test_a_gauntlet_ranks_a_rival_above_the_challenger_that_it_beat():
    result = by_score(["third", "strong", "weak", "fourth"], {"gauntlet": True, "games": 40})
    assert list(column(result, "rank")) == ["strong", "third", "fourth", "weak"]


@pytest.mark.parametrize("seats", [1, 2])
def test_a_crash_is_no_gain_where_scores_are_negative(seats):
    result = by_score(["dead", "weak", "fourth"], {}, seats)
    assert list(column(result, "rank")) == ["fourth", "weak", "dead"]
    assert column(result, "mean_score")["dead"] == pytest.approx(result["lowest_score"])
    assert {row["name"]: float(row["mark"]) for row in rows("run/marks.csv")}.items() >= {
        ("dead", 0),
        ("fourth", 100),
    }


def test_a_classmate_that_crashes_lifts_no_mark():
    def marks(bots, out):
        def scores(names, luck):
            return [{"dead": -1000, "weak": 20, "strong": 80}[name] for name in names]

        play(bots, {}, Scripted(1, scores=scores), game=dice_game(1), out=out)
        return {row["name"]: float(row["mark"]) for row in rows(f"{out}/marks.csv")}

    assert marks(["strong", "weak"], "before") == {"strong": 100, "weak": 25}
    assert marks(["strong", "weak", "dead"], "after") == {"strong": 100, "weak": 25, "dead": 0}


def test_a_terminal_shows_scores_and_counts_no_wins():
    by_score(["gambler", "weak"], {"compare": True, "games": 40})
    with open_run(Path("run")) as run:
        result = summary(run)
        shown = "\n".join([*comparison_lines(run, result), *tournament_lines(result)])
    assert not re.search("wins|losses|Elo", shown)
    own = [match.players[0] for match in api.read_matches("run") if match.players[0].name == "gambler"]
    assert re.search(rf"in seat 0 +20 +{fmean(player.score for player in own):.2f}\n", shown)
    assert re.search(r"Its worst scores:\n  judger replay \S+  # -1.00\n", shown)


def test_a_comparison_of_too_many_seats_says_what_to_do():
    with pytest.raises(api.CallerError, match=r"takes at least 4\. Play a tournament"):
        by_score(["strong", "weak"], {"compare": True}, seats=4)


def test_a_crash_wins_no_duel_and_no_comparison():
    cup = by_score(["dead", "weak"], {"format": "knockout"})
    assert cup["bracket"][0][0]["winner"] == "weak"
    assert by_score(["dead", "weak"], {"compare": True, "games": 40}, 1, out="alone")["lead"] < 0


def test_repeats_give_no_interval():
    result = by_score(["strong", "weak"], {"games": 40}, moves="always the same")
    assert set(column(result, "distinct_pairs").values()) == {1}
    assert set(column(result, "rating_low").values()) == {None}


@pytest.mark.parametrize("seats", [1, 2])
def test_a_comparison_has_one_answer_for_any_number_of_jobs(seats):
    found, again = (by_score(["third", "fourth"], {"compare": True}, seats, n, out=f"r{n}") for n in (1, 5))
    assert found == again
    assert (found["verdict"], found["games"], found["elo"]) == ("better", 200, None)
    assert found["lead_low"] < 2 < found["lead_high"]


def test_with_one_seat_all_meet_the_same_seeds_also_if_they_come_late():
    by_score(["strong", "weak"], {"games": 6, "baselines": ["third"]}, seats=1)
    result = by_score([], {"add": ["fourth"]}, seats=1)
    seeds = [{seed for name, seed in games() if name == bot} for bot in BOTS]
    assert len(seeds[0]) == 6 and seeds == [seeds[0]] * 4
    assert column(result, "rank") == {"strong": 1, "fourth": 2, "weak": 3, "third": None}
    assert (result["games"], result["crosstable"], set(column(result, "wins").values())) == (24, [], {0})


@pytest.mark.parametrize("plan", [{"format": "swiss"}, {"format": "knockout"}, {"gauntlet": True}])
def test_bots_that_play_alone_cannot_be_paired(plan):
    with pytest.raises(api.CallerError, match="With one seat, all bots play the same seeds"):
        by_score(BOTS, plan, seats=1)


@pytest.mark.slow
def test_a_puzzle_from_its_file_to_its_feedback():
    game = dice_game(1, maps={"hill": "10 SECRET", "lake": "20 SECRET"})
    for name, skill in (("ada", 2), ("ben", 1), ("cy", "no number")):
        dice_bot(name, skill)
    Path("cup.toml").write_text(
        f'game = "{game}"\nbots = ["ada", "ben", "cy"]\ngames = 12\n[options]\nsky = "night"'
    )
    shown = judger("tournament", "cup.toml", "--out", "run").stdout
    assert "(sky=night)" in shown and "mean score by map" in shown and "Elo" not in shown
    result = api.read_run("run")
    # The seeds hide a gap of 1 in each bot's own interval, but not between the two.
    ada, ben, _ = result.standings
    assert ada.rating_low < ben.rating_high and (ada.rank_worst, ben.rank_best) == (1, 2)
    assert result.options == {"sky": "night"}
    api.report("run", feedback="feedback")
    assert "Its best score" in Path("feedback/ada/feedback.html").read_text()
    index = Path("run/site/index.html").read_text()
    assert all(words in index for words in ("Mean score", "sky: night", "lake")) and "Elo" not in index
    assert "replay.html#game=1-12" in Path("run/site/bot-1.html").read_text()
    assert "is better than ben" in judger("compare", "ada", "ben", "--game", game, "--games", 40).stdout


@pytest.mark.slow
@pytest.mark.parametrize("seats", [1, 2])
def test_tuning_seeks_the_mean_and_not_the_most_wins(seats):
    """A bet loses 1 nine times in ten, and otherwise wins 30."""
    game = dice_game(seats, maps={"flat": "0"}, gain="number * (30 if self.luck % 10 == 0 else -1)")
    Path("bot.py").write_text(
        "from judger_sdk.connection import read_text, send_text\nfrom judger_sdk.params import param\n"
        "read_text()\nsend_text(str(param('bet', 0.3)))\n"
    )
    shutil.copy(f"{game}/maps/flat.txt", "own.txt")
    tune = ["tune", "bot.py", "--game", game, "--map", "own.txt", "--param", "bet=0:1", "--seed", 1]
    tune += ["--games", 120, "--check-games", 12, "--out", "run"]
    result = judger_json(*tune)
    assert result["values"]["bet"] > 0.35 and (result["rank_by"], result["elo"]) == ("score", None)
    Path("own.txt").unlink()
    assert judger_json(*tune) == result
    assert "points a game" in judger(*tune).stdout
    Path("own.txt").write_text("1")
    assert "another list of maps" in judger(*tune, status=2).stderr
