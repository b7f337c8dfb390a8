"""`judger tune` and `judger.tune`, mostly on a game of one move whose best values are known."""

import json
import re
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

import judger as api
from judger.match.settings import make_settings
from judger.runs.tuning_games import SelfPlay
from judger_logic.matchlog import read_log
from tests.runs.runs import log_times
from tests.support import JUDGER, ROOT, judger, judger_json, require, wait_until

DARTS = """
import random
from judger_logic.games import Game
from judger_logic.referee import Finish, Listen, Message, Send, Show, Start

class Darts:
    def handle(self, event, now):
        if isinstance(event, Start):
            self.luck, self.seats, self.scores = random.Random(event.seed), range(len(event.players)), {}
            asks = [one for seat in self.seats for one in (Send(seat, "go"), Listen(seat, 99, 5))]
            return [Show(str(event.seed)), *asks]
        self.scores[event.seat] = -abs(float(event.text) - 0.7) if isinstance(event, Message) else -9
        if len(self.scores) < len(self.seats):
            return []
        return [Finish([self.scores[seat] + self.luck.gauss(0, 0.05) for seat in self.seats], "thrown")]

GAME = Game("Darts", Darts, seats=range(SEATS, SEATS + 1))
"""
BOT = """
from judger_sdk.connection import read_text, send_text
from judger_sdk.params import param
read_text()
send_text(str(param("aim", 0.1) + 0 * param("steps", 2)))
read_text()
"""
TUNE = ["tune", "bot.py", "--game", "darts", "--param", "aim=0:1", "--jobs", 2, "--seed", 5]


def write_darts(seats=2, bot=BOT):
    Path("darts").mkdir()
    Path("darts/referee.py").write_text(DARTS.replace("SEATS", str(seats)))
    Path("bot.py").write_text(bot)


def seeds_in(folder, pattern="*"):
    return {next(read_log(log))["seed"] for log in Path(folder, "logs").glob(f"{pattern}.jsonl.gz")}


@pytest.mark.slow
def test_it_finds_the_best_value_and_resumes_exactly_after_a_kill():
    write_darts()
    command, journal = [*TUNE, "--games", 96, "--check-games", 24], Path("cut/tuning.journal")
    whole = judger_json(*command, "--out", "whole")
    assert abs(whole["values"]["aim"] - 0.7) < 0.1 and whole["verdict"] == "better" and whole["elo_low"] > 0
    with subprocess.Popen([*JUDGER, *map(str, command), "--out", "cut"], stderr=subprocess.DEVNULL) as tuning:
        try:
            wait_until(lambda: journal.exists() and journal.read_text().count("\n") > 12)
        finally:
            tuning.kill()
    with journal.open("a") as file:
        file.write('1234 {"set":')
    first = Path("cut/logs/tune-1-1.jsonl.gz").stat().st_mtime_ns
    assert judger_json(*command, "--out", "cut") == whole | {"out": "cut"}
    assert Path("cut/logs/tune-1-1.jsonl.gz").stat().st_mtime_ns == first


@pytest.mark.slow
def test_it_starts_from_the_bots_defaults_and_plays_the_openings_of_compare():
    write_darts()
    command = [*TUNE, "--param", "steps=0:5", "--games", 8, "--check-games", 2, "--out", "run"]
    done = judger(*command)
    assert re.search(r"games +aim +steps\n +0 +0.1 +2\n", done.stderr) and "whole numbers" in done.stderr
    result = json.loads(Path("run/results.json").read_text())
    assert result["start"] == {"aim": 0.1, "steps": 2} and [step["games"] for step in result["history"]] == [
        0,
        4,
        8,
    ]
    assert (
        done.stdout.split()[-1]
        == result["bot"]
        == "bot.py,aim={aim},steps={steps}".format(**result["values"])
    )
    api.compare(result["bot"], "bot.py", game="darts", games=8, seed=5, out="compared")
    assert seeds_in("run", "tune-*") == seeds_in("compared") and not seeds_in("run", "check-*") & seeds_in(
        "compared"
    )
    assert "another time scale" in judger(*command, "--time-scale", 2, status=2).stderr
    journal = Path("run/tuning.journal")
    journal.write_text(journal.read_text().replace('"tune-1"', '"tune-7"'))
    assert "damaged" in judger(*command, status=2).stderr


def test_a_tuning_of_format_1_opens_whole_and_goes_on():
    """Every release must pass this with the sample as it is."""
    shutil.copytree(Path(__file__).parent / "data" / "tuning-format-1", "run")
    (bot,), (referee,) = (Path("run/bots").glob(f"*/{name}.py") for name in ("bot", "referee"))
    tune = partial(api.tune, bot.parent, {"aim": (0, 1)}, game=referee.parent, games=4, out="run")
    before = log_times()
    result = tune(check_games=10)
    assert (result.values, result.verdict, round(result.elo_low, 1)) == ({"aim": 0.16}, "better", 45.8)
    assert log_times() == before
    assert tune(check_games=12).check_games == 12 and len(log_times().items() - before.items()) == 2


@pytest.mark.parametrize(("places", "distinct"), [([1, 2], 5), ([None, None], 0)])
def test_the_check_counts_evidence_as_a_comparison_does(places, distinct):
    """Forfeits leave the moves equal, though the openings differ."""
    play, keys = SelfPlay(None, make_settings(usual_opening=True), None, Path()), set()
    for seed in range(5):
        players = [{"name": "bot", "place": place, "verdict": "RE"} for place in places]
        keys.add(play.set_result([{"players": players, "seed": seed, "fingerprint": "", "log": ""}] * 2).key)
    assert len(keys - {""}) == distinct


@pytest.mark.parametrize("seats", [1, pytest.param(3, marks=pytest.mark.slow)])
def test_any_number_of_seats_moves_the_value_the_right_way(seats):
    write_darts(seats)
    seen = []
    bot = api.Bot("bot.py", params={"aim": 0.3, "steps": 4})
    result = api.tune(
        bot, {"aim": (0, 1)}, game="darts", games=12, check_games=1, seed=1, progress=seen.append
    )
    assert result.values["aim"] > 0.35 and result.params["steps"] == 4 and result.out is None
    assert seen[-1].games == seen[-1].scheduled_games == result.games + result.check_games


@pytest.mark.parametrize(
    ("bot", "params", "words"),
    [
        ("bot.py", ["aim=0:1", "stpes=0:4"], "never read its parameter stpes"),
        ("bot.py,steps=0.5", ["aim=0:1"], "must be a whole number"),
        ("bot.py", {"steps": (0.1, 0.9)}, "decimal point|whole number"),
        ("bot.py,aim=2", "aim=0:1", "outside 0:1"),
        ("bot.py,aim=high", "aim=0:1", "Only numbers"),
        ("bot.py", {"aim": (1, 0)}, "lower number"),
        ("bot.py", {"aim": 1}, "Give ranges"),
        ("bot.py", ["aim=0:1", "aim=0:2"], "more than one range"),
        ("bot.py", ["a,b=0:1"], "cannot be a parameter's name"),
        ("bot.py", {}, "at least one"),
    ],
)
def test_a_hopeless_tuning_stops_at_once(bot, params, words):
    write_darts()
    with pytest.raises(api.CallerError, match=words):
        api.tune(bot, params, game="darts")


@pytest.mark.slow
def test_values_without_effect_are_pointed_out(caplog):
    write_darts(
        bot="import sys; sys.stdout.buffer.write(b'\\0\\0\\0\\x010'); sys.stdout.flush(); sys.stdin.read()"
    )
    result = api.tune("bot.py", {"aim": (0, 1)}, game="darts", games=48)
    assert "decided none of the first 48 games" in caplog.text
    assert (result.values, result.check_games, result.verdict) == ({"aim": 0.5}, 0, "not better")


@pytest.mark.slow
def test_a_cluster_tunes_a_cpp_bot_as_this_machine_does():
    require(shutil.which("g++"), "needs g++")
    from distributed import LocalCluster

    tune = partial(api.tune, "sample:search_cpp", {"step": (0, 1)}, games=4, check_games=2, seed=3)
    local = {"processes": False, "protocol": "tcp://", "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(n_workers=1, threads_per_worker=2, **local) as cluster:
        result = tune(scheduler=cluster.scheduler_address)
    assert result == tune() and result.start == {"step": 0.1}


@pytest.mark.slow
def test_the_optuna_example_runs():
    require(shutil.which("g++"), "needs g++")
    code = re.search(r"```python\n(# study.py.*?)```", (ROOT / "docs/tuning.md").read_text(), re.DOTALL)[1]
    done = subprocess.run(
        [sys.executable, "-c", code.replace("20, 20", "2, 2")], capture_output=True, text=True, timeout=150
    )
    assert re.fullmatch(r"\{'attack': .*'step': .*\} [a-z' ]+ -?[\d.]+\n", done.stdout), done.stderr
