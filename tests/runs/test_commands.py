"""`compare` and `tournament`, with real matches."""

import csv
import os
import pty
import shlex
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

from judger.api import report
from judger.runs.export import as_text
from tests.runs.runs import LOGIC, digit_bot, digit_game, matches, records, tournament
from tests.support import BOTS, JUDGER, judger, judger_json


def rows(name, out="run"):
    with open(f"{out}/{name}.csv", encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_compare_stops_at_its_answer():
    bots = [digit_bot("new", 9), digit_bot("old", 1), *digit_game(), "--elo1", 200, "--seed", 1]
    done = judger("compare", *bots)
    assert "new against old: 16 wins, 0 draws, 0 losses" in done.stdout
    assert done.stdout.endswith("\nnew is better than old.\n")
    (folder,) = Path("judger-runs").glob("*compare*")
    assert f"--out {folder}" in done.stderr and "\x1b" not in done.stderr
    result = judger_json("compare", *bots, "--out", folder)
    assert (result["games"], result["distinct_games"], result["verdict"]) == (16, 16, "better")
    assert result["elo_low"] < result["elo"] < result["elo_high"]
    assert records(result) == {"new": (16, 0, 0), "old": (0, 0, 16)}


def test_compare_leaves_a_tournaments_results_alone():
    bots = [digit_bot("new", 9), digit_bot("old", 1), *digit_game(), "--games", 2, "--out", "run"]
    judger("tournament", *bots)
    before = Path("run/results.json").read_bytes()
    assert "holds a tournament" in judger("compare", *bots, status=2).stderr
    assert Path("run/results.json").read_bytes() == before


def test_bots_that_repeat_themselves_end_early_with_no_interval():
    done = judger("compare", BOTS / "exits_mid_round.py", BOTS / "idle.py", "--no-opening")
    assert "32 games of miracle, 2 distinct" in done.stdout
    assert (
        "No interval: an interval needs 5 distinct pairs of games, and these 32 games hold only 1"
        in done.stdout
    )
    assert "exits_mid_round crashed (RE) in 32 games." in done.stdout
    assert done.stdout.endswith("they only repeat the same games, so leave out --no-opening.\n")


def test_a_bot_that_never_starts_loses_from_every_opening():
    result = judger_json("compare", BOTS / "idle.py", BOTS / "exits_at_once.py", "--games", 11, "--seed", 1)
    assert (result["games"], result["distinct_games"], result["verdict"]) == (11, 11, "better")
    assert result["standings"][0]["rating_high"] == -result["standings"][1]["rating_low"] == 1200  # no bound
    assert " or more" in (report(result["out"]).site / "index.html").read_text()


@pytest.mark.parametrize("game", ["miracle", "diamond"])
def test_the_printed_command_plays_a_game_again(game):
    bots = ["it's=sample:random", "sample:starter"]
    tournament(*bots, "--game", game, "--games", 2, "--memory", 500, out="a run")
    played = matches("a run")[1]
    either_way = {"miracle": played["id"], "diamond": played["id"][2::-1] + "-2"}[game]
    printed = judger("tournament", "--out", "a run", "--command-for", either_way).stdout
    assert printed == played["command"].replace(f"{os.getcwd()}/", "") + "\n" and "--memory 500" in printed
    row = rows("games", "a run")[1]
    assert (int(row["seed"]), int(row["rounds"])) == (played["seed"], played["rounds"])
    assert float(row["time1"]) == played["players"][1]["time"]
    figure = {"miracle": "miracle_hp", "diamond": "totals"}[game]
    assert int(row[f"summary.{figure}.1"]) == played["summary"][figure][1]
    assert ("opening=1" in printed) == (game == "miracle")
    again = judger_json(*shlex.split(printed)[1:])
    assert (again["fingerprint"], again["winner"]) == (played["fingerprint"], played["winner"])


def test_a_game_for_many_seats_is_played_two_at_a_time():
    result = tournament(*["sample:random"] * 3, "--game", "netroboter", "--option", "rounds=1", "--games", 1)
    assert [row["games"] for row in result["standings"]] == [2, 2, 2]
    assert [len(match["players"]) for match in matches()] == [2, 2, 2]
    assert "--option rounds=1 --option opening=1" in matches()[0]["command"]


@pytest.mark.slow
def test_lists_of_bots_follow_their_flags_and_a_dry_run_keeps_nothing():
    a, b, low, high = (digit_bot(name, digit) for name, digit in zip("ablh", (5, 6, 0, 9), strict=True))
    arguments = [a, "--baselines", low, high, "--games", 2, *digit_game()]
    before = sorted(os.listdir())
    estimate = tournament(*arguments, "--dry-run")
    assert (estimate["games"], estimate["games_left"], sorted(os.listdir())) == (4, 4, before)
    assert estimate["seconds"] >= 0 and estimate["disk_mb"] > 0
    assert judger_json("tournament", *arguments, "--dry-run")["disk_mb"] > estimate["disk_mb"]  # with a site
    assert records(tournament(*arguments)) == {"a": (2, 0, 2), "h": (2, 0, 0), "l": (0, 0, 2)}
    stored = Path("run/run.sqlite").read_bytes()
    printed = judger("tournament", "--out", "run", f"--add={b}", "c=b", "--dry-run").stdout
    assert "has 12 games.\nLeft to play: 8 games." in printed
    assert Path("run/run.sqlite").read_bytes() == stored


@pytest.mark.slow
def test_a_contest_with_awkward_entries():
    formula = "=SUM(1)\x1b[2J中文"
    entries = [
        digit_bot("alice/bot", 9),
        digit_bot("bob/bot", 5),
        digit_bot(formula, 1),
        "quitter",
        "typo",
        "notes.txt",
    ]
    Path("quitter").write_text("#!/bin/sh\n")
    Path("notes.txt").write_text("not a bot")
    Path("typo").mkdir()
    Path("typo/bot.toml").write_text('build = "echo my secret; exit 1"\nrun = "./main"')
    done = judger("tournament", *entries, *digit_game(), "--games", 2, "--out", "run")
    assert "\x1b" not in done.stdout + done.stderr
    assert "typo does not build" in done.stdout and "my secret" in done.stdout
    assert "notes cannot be read as a bot" in done.stdout
    assert "quitter crashed (RE) in 6 games." in done.stdout
    assert "alice/bot . 2-0-0 2-0-0 2-0-0" in " ".join(done.stdout.split())
    names = ["alice/bot", "bob/bot", "'=SUM(1)\\x1b[2J中文", "quitter"]
    assert [(row["name"], row["wins"], row["RE"]) for row in rows("standings")] == list(
        zip(names, "6420", "0006", strict=True)
    )
    assert [row["bob/bot"] for row in rows("crosstable")] == ["2.0", "", "0.0", "0.0"]
    assert {row["winner"] for row in rows("games")} == set(names[:3])
    assert formula in {player["name"] for match in matches() for player in match["players"]}
    assert all(Path("run", match["log"]).exists() for match in matches())
    assert "my secret" not in Path("run/site/index.html").read_text()
    awkward = next(match for match in matches() if "SUM" in match["command"])
    assert judger_json(*shlex.split(awkward["command"])[1:])["fingerprint"] == awkward["fingerprint"]
    judger("tournament", *entries, *digit_game(), "--games", 2, "--out", "run", "--private")
    assert "my secret" in Path("run/private-site/index.html").read_text()


@pytest.mark.parametrize("name", ["=1+1", "+x", "-x", "@x", " =x", "007", "1e5", "3-1", "TRUE", "'x"])
def test_what_a_spreadsheet_would_work_out_stays_text(name):
    assert as_text(name) == f"'{name}"


def test_a_logic_that_fails_is_reported_and_scores_nothing():
    game = digit_game()
    Path("digits/main.py").write_text(LOGIC.replace("scores[0] +=", "assert scores[0] == 9\nscores[0] +="))
    arguments = ["tournament", digit_bot("nine", 9), digit_bot("one", 1), *game, "--games", 2, "--no-site"]
    done = judger(*arguments, status=1)
    assert "1 game of digits" in done.stdout and "is not scored. The logic digits" in done.stdout
    assert "1 game could not be played" in done.stderr and "got 3 tries each" in done.stderr


def test_a_terminal_gets_a_live_table():
    ours, theirs = pty.openpty()
    arguments = [
        "tournament",
        digit_bot("[red]a", 9),
        digit_bot("b", 1),
        *digit_game(),
        "--games",
        "2",
        "--no-site",
    ]
    shown = b""
    with subprocess.Popen(
        [*JUDGER, *arguments], stdout=theirs, stderr=theirs, env={**os.environ, "TERM": "xterm"}
    ) as running:
        os.close(theirs)
        with suppress(OSError):  # how a terminal says that its other end is closed
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    live, _, final = shown.decode().rpartition("\x1b[?25h")
    assert running.returncode == 0 and "95% interval" in final
    assert "[red]a" in live and "━" in live and "0 of 2 games" in live


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("compare sample:idle", "Name two bots"),
        ("compare sample:idle sample:idle --games 4 --alpha 0.1", "Give one or the other"),
        ("compare sample:idle sample:idle --elo1 0", "must be below --elo1"),
        ("tournament sample:idle missing.py", "There is no file or folder missing.py"),
        ("tournament --command-for 1v2-1 --out .", "holds no run"),
    ],
)
def test_a_wrong_call_makes_no_folder(arguments, message):
    assert message in judger(*arguments.split(), status=2).stderr
    assert os.listdir() == []
