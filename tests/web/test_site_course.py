"""From a folder of hand-ins to marks and feedback."""

import csv
import json
import os
import pickle
import re
import shutil
import zipfile
from pathlib import Path

import pytest

from judger.api import CallerError, check, report
from judger.bots import build
from judger.bots.snapshot import Source, take_snapshot
from judger.conformance import trial
from judger.errors import BuildFailed
from judger.match.play import play_match
from judger.match.settings import make_settings
from judger.match.spec import MatchSpec
from judger.runs.results import open_run
from judger.workers.tasks import Build
from tests.runs.runs import LOGIC, digit_bot, digit_game
from tests.runs.scripted import Scripted, play
from tests.support import BOTS, judger, judger_json
from tests.web.test_site import contents

OWNERS = ["=Ada Lovelace", "Alan Turing", "Émilie", "学生 03", "Grace Hopper", "Nobody"]


def handin(owner):
    return f"{owner}_{100 + OWNERS.index(owner)}_assignsubmission_file_"


def rows(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return {row["name"].removeprefix("'"): row for row in csv.DictReader(file)}


@pytest.fixture
def export():
    for owner, digit in zip(OWNERS, (9, 9, 0), strict=False):
        digit_bot(f"export/{handin(owner)}/bot.sh", digit)
    with zipfile.ZipFile("export.zip", "w") as archive:
        for file in Path("export").glob("*/*"):
            archive.write(file, file.relative_to("export"))
        archive.writestr(f"{handin('学生 03')}/main.py", "import absent")
        archive.writestr(f"{handin('学生 03')}/requirements.txt", "absent\n")
        archive.writestr(f"{handin('Grace Hopper')}/main.py", "\ndef (:")
        archive.writestr(f"{handin('Nobody')}/report.pdf", "%PDF-1.4")
    return ["--handins", "export.zip", *digit_game()]


def test_check_gives_causes_and_flags_copies(export):
    found = {row.pop("name"): row for row in judger_json("check", *export)["entrants"]}
    assert {name for name, row in found.items() if row["ok"]} == set(OWNERS[:3])
    assert found["Alan Turing"] == {"ok": True, "problem": None, "same_as": "=Ada Lovelace"}
    assert "lacks absent, which is in requirements.txt" in found["学生 03"]["problem"]
    assert re.search(r"SyntaxError.*main.py, line 2", found["Grace Hopper"]["problem"])
    assert "only report.pdf" in found["Nobody"]["problem"]


def test_a_named_bot_that_fails_sets_the_status():
    Path("bot.py").write_text("raise KeyError('\\x1b[31m')")
    table = judger("check", "bot.py", *digit_game(), status=1).stdout
    assert "FAIL" in table and "KeyError" in table and "\x1b" not in table


def test_a_fault_of_the_game_is_not_the_bots():
    digit_game()
    Path("digits/main.py").write_text(LOGIC.replace("scores = []", "raise SystemExit(3)"))
    [row] = check([digit_bot("bot", 1)], logic="digits").entrants
    assert row.ok is None and "no fault of its own" in row.problem


def test_a_long_trial_is_ended_early(monkeypatch):
    Path("late").mkdir()
    shutil.copy(BOTS / "wire.py", "late")
    Path("late/main.py").write_text(
        "import wire\nwire.act(wire.first_round(), 'endround')\n"
        "for _ in range(10):\n    wire.act(wire.read(), 'endround')\n"
        "raise KeyError('late')\n"
    )
    trying = make_settings(), take_snapshot(Source("late", Path("late").resolve())), 2
    assert "KeyError: 'late' (main.py, line 5)" in trial.try_bot(*trying).cause
    monkeypatch.setattr(trial, "_ENOUGH_SECONDS", 0)
    assert trial.try_bot(*trying) is None


@pytest.mark.slow
def test_a_course_gets_marks_feedback_and_aliases_that_stay(export):
    course = ["tournament", *export, "--games", 2, "--baselines", digit_bot("house", 5), "--out", "run"]
    judger(*course)
    marks = rows("run/marks.csv")
    assert {name: float(row["mark"]) for name, row in marks.items()} == dict(
        zip(OWNERS, (100, 100, 0, 0, 0, 0), strict=True)
    )
    assert marks["Grace Hopper"]["problem"] == "crashed in 2 games"
    assert marks["Nobody"]["status"] == "did not build" and marks["=Ada Lovelace"]["name"][0] == "'"
    assert Path("run/marks.csv").read_bytes().startswith(b"\xef\xbb\xbf")

    judger("report", "run", "--anonymise", "--feedback", "out")
    assert set(os.listdir("out")) == set(map(handin, OWNERS))
    key = rows("run/aliases.csv")
    for owner in OWNERS:
        page = Path("out", handin(owner), "feedback.html").read_text()
        assert key[owner]["alias"] in page and [name for name in OWNERS if name in page] == [owner]
    assert "lacks absent" in contents(Path("out", handin("学生 03")))

    os.remove("run/aliases.csv")
    for again in (["report", "run", "--feedback", "out"], course):
        judger(*again)
        public = contents(Path("run/site"))
        assert not [name for name in OWNERS if name in public or json.dumps(name)[1:-1] in public]
        assert all(row["alias"] in public for row in key.values()) and "house" in public
        assert not any(re.match(r"(bot-)?\d\D", file.name) for file in Path("run/site").rglob("*"))
    assert rows("run/aliases.csv") == key
    assert "Alan Turing" in contents(report("run", anonymise=False).site)


def test_a_bot_that_never_runs_gets_no_more_than_one_that_does_not_build():
    play(["strong", "weak", "dead"], {"games": 2})
    assert rows("run/marks.csv")["dead"]["mark"] == "0"


def test_an_unseeded_knockout_of_hand_ins_is_drawn_by_lot_and_once():
    names = [f"b{n:02}" for n in range(12)]
    for name in names:
        digit_bot(f"export/{name}/bot.sh", name)
    orders = []
    for seed in (7, None):
        play([], {"handins": "export", "format": "knockout", "games": 2}, seed=seed)
        with open_run(Path("run")) as run:
            orders.append([bot.name for bot in run.entrants])
    assert orders[0] == orders[1] != names


def test_a_missing_compiler_costs_no_marks(monkeypatch):
    Path("main.cpp").write_text("int main() {}  // for a machine without g++")
    real = build.bots_runtime
    monkeypatch.setattr(
        build,
        "bots_runtime",
        lambda *given: (found := real(*given))._replace(env=found.env | {"PATH": "/no"}),
    )
    bot = take_snapshot(Source("cpp", Path("main.cpp").resolve()))
    with pytest.raises(BuildFailed) as caught:
        play_match(MatchSpec(make_settings(), (bot, bot), 1, "game.jsonl.gz"))
    failure = pickle.loads(pickle.dumps(caught.value))  # as it comes from a worker
    assert trial.trial_problem(bot, failure).is_ours

    class Lacking(Scripted):
        def collect(self, seconds):
            is_cpp = isinstance(task := self.held[0][1], Build) and task.program.name == "cpp"
            [(ticket, result)] = super().collect(seconds)
            for player in result["players"] if result else ():
                player["refusals"] = {}
            return [(ticket, failure if is_cpp else result)]

    play(["strong", "weak", "cpp"], {"games": 2}, Lacking())
    row = rows("run/marks.csv")["cpp"]
    assert (row["mark"], row["status"]) == ("", "not played") and "needs g++" in row["problem"]
    assert "no fault of yours" in contents(report("run", feedback="out").feedback["cpp"])


def test_feedback_goes_neither_over_other_files_nor_into_the_site():
    play(["strong", "weak"], {"games": 2})
    Path("out/weak").mkdir(parents=True)
    Path("out/weak/main.py").touch()
    for out in ("out", "run/site/feedback"):
        with pytest.raises(CallerError, match="new folder"):
            report("run", feedback=out)
    assert os.listdir("out") == ["weak"]
