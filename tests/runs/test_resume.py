"""Nothing is lost: kills, locks, full disks, and folders that are not what they should be."""

import os
import resource
import shutil
import signal
import sqlite3
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from judger.errors import CallerError
from judger.runs.folder import open_store
from judger.runs.results import open_run
from judger.runs.standings import standings
from judger_logic.matchlog import read_log
from tests.runs import runs
from tests.runs.runs import digit_bot, digit_game, in_background, matches, records, stored_games, tournament
from tests.support import judger, judger_json, wait_until

SAMPLE = Path(__file__).parent / "data" / "run-format-1"


@pytest.mark.slow
def test_after_any_stop_the_same_command_plays_each_game_once():
    bots = [digit_bot(name, digit) for name, digit in zip("abc", (3, 4, 5), strict=True)]
    arguments = [*bots, *digit_game(), "--games", 4, "--seed", 1]
    whole = tournament(*arguments, out="whole")
    for number in (signal.SIGKILL, signal.SIGINT):
        before = stored_games()
        with in_background("tournament", *arguments, "--out", "run", "--no-site") as running:
            wait_until(lambda: stored_games() >= min(before + 2, 12))  # noqa: B023
            running.send_signal(number)
            assert "Traceback" not in running.communicate()[1]
    with open_run(Path("run")) as run:
        kept = {game.log.name: game.log.stat().st_mtime_ns for game in run.games()}
    assert tournament(*arguments)["standings"] == whole["standings"]
    assert kept and kept.items() <= runs.log_times().items()
    assert [match["fingerprint"] for match in matches()] == [
        match["fingerprint"] for match in matches("whole")
    ]
    assert all(list(read_log(f"run/{match['log']}"))[-1]["type"] == "result" for match in matches())


def test_editing_a_bot_or_killing_a_worker_in_mid_run_changes_nothing():
    arguments = [
        digit_bot("high", 9),
        digit_bot("low", 1),
        *digit_game(),
        "--games",
        16,
        "--no-site",
        "--jobs",
        1,
    ]
    with in_background("tournament", *arguments, "--out", "run") as running:
        wait_until(stored_games)
        running.send_signal(signal.SIGSTOP)
        digit_bot("high", 0)
        for process in psutil.Process(running.pid).children():
            if "serve" in "".join(process.cmdline()):
                process.kill()
        running.send_signal(signal.SIGCONT)
        assert "high . 16-0-0" in " ".join(running.communicate()[0].split())
    assert running.returncode == 0


@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_a_run_is_locked_while_it_lives_and_no_process_outlives_it(name):
    temp = Path("temp").resolve()
    temp.mkdir()
    with in_background(
        "compare", *runs.sleepers(), "--out", "run", env={**os.environ, "TMPDIR": str(temp)}
    ) as running:
        wait_until(lambda: runs.sleeping_bots(running.pid))
        with pytest.raises(CallerError, match="in use by another judger"), open_store(Path("run")):
            pass
        started = runs.descendants(running.pid)
        running.send_signal(getattr(signal, name))
        running.wait()
        with open_store(Path("run")):
            runs.wait_until_gone(started)
        assert ("The finished games are kept" in running.communicate()[1]) == (name == "SIGINT")
    wait_until(lambda: not any(temp.iterdir()))
    assert stored_games() == 0


@pytest.mark.slow
def test_a_store_that_cannot_grow_stops_the_run_and_loses_nothing():
    arguments = [
        digit_bot("high", 9),
        digit_bot("low", 1),
        *digit_game(),
        "--no-site",
        "--out",
        "run",
        "--games",
    ]
    judger("tournament", *arguments, 2)

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, resource.RLIM_INFINITY))

    done = judger("tournament", *arguments, 14, status=1, preexec_fn=limit_files)
    assert "Cannot use run/run.sqlite" in done.stderr and "disk has space" in done.stderr
    assert 2 <= stored_games() < 14
    assert records(judger_json("tournament", *arguments, 14))["high"] == (14, 0, 0)


def refusal(folder):
    with pytest.raises(CallerError) as error, open_store(Path(folder)):
        pass
    return str(error.value)


def test_a_folder_that_is_not_a_run_is_left_alone():
    Path("thesis").mkdir()
    Path("thesis/draft.txt").write_text("mine")
    assert "holds other files and no run" in refusal("thesis")
    assert "A file is in the way" in refusal("thesis/draft.txt")
    assert os.listdir("thesis") == ["draft.txt"]
    Path("thesis/run.sqlite").write_text("not a database, " * 100)
    assert "is damaged" in refusal("thesis")


def test_a_run_from_a_newer_judger_is_refused_untouched():
    shutil.copytree(SAMPLE, "run")
    with closing(sqlite3.connect("run/run.sqlite")) as db:
        db.execute("PRAGMA user_version = 4")
    before = Path("run/run.sqlite").read_bytes()
    assert "has format 4, newer than the 3" in refusal("run")
    assert Path("run/run.sqlite").read_bytes() == before


def test_an_emptied_store_does_not_pass_for_a_new_one():
    shutil.copytree(SAMPLE, "run")
    Path("run/run.sqlite").write_bytes(b"")
    assert "is damaged" in refusal("run")


def test_a_run_of_format_1_opens_unchanged_and_grows_wherever_it_is():
    """Every release must pass this with the sample as it is."""
    shutil.copytree(SAMPLE, out := "moved ?#")
    judger("report", out)
    with open_run(Path(out)) as run:
        assert [(row.name, row.wins, row.draws, row.losses) for row in standings(run)] == [
            ("six", 3, 1, 0),
            ("three", 1, 1, 2),
            ("four", 1, 0, 3),
        ]
        assert run.is_finished
        assert all(list(read_log(game.log))[-1]["type"] == "result" for game in run.games())
        bots = [f"{bot.name}={run.folder}/bots/{bot.hash}" for bot in run.entrants]
        logic = f"digits={run.settings.game.folder}"
    assert Path(out, "run.sqlite").read_bytes() == (SAMPLE / "run.sqlite").read_bytes()
    before = runs.log_times(out)
    assert tournament(*bots, "--logic", logic, "--games", 1, out=out)["games"] == 3
    assert runs.log_times(out) == before
    Path(out, "logs", cut_short := "1v2-2.jsonl.gz").write_bytes(
        (SAMPLE / "logs" / cut_short).read_bytes()[:-9]
    )
    assert tournament("--games", 4, out=out)["games"] == 12
    assert {name for name, _ in before.items() - runs.log_times(out).items()} == {cut_short}
    # As the release that wrote format 1 played them.
    assert [(match["id"], match["seed"], match["winner"]) for match in matches(out)[:8]] == [
        ("1v2-1", 4969483246983954, 0),
        ("1v2-2", 4969483246983954, 0),
        ("1v2-3", 2742429304665961, None),
        ("1v2-4", 2742429304665961, 0),
        ("1v3-1", 4111118312934095, None),
        ("1v3-2", 4111118312934095, 0),
        ("1v3-3", 5250961340182928, 1),
        ("1v3-4", 5250961340182928, 0),
    ]


def test_a_run_of_format_2_opens_and_grows():
    """Every release must pass this with the sample as it is."""
    shutil.copytree(SAMPLE.with_name("run-format-2"), "run")
    with open_run(Path("run")) as run:
        assert (run.format, run.played, run.is_finished) == ("swiss", 10, True)
        assert [(row.name, row.rank, row.params) for row in standings(run)] == [
            ("nine", 1, {"depth": 2}),
            ("five", 2, {}),
            ("one", 3, {}),
            ("zero", None, {}),
        ]
        assert [bot.name for bot in run.unbuilt()] == ["broken"]
    before = runs.log_times()
    assert tournament("--rounds", 3)["games"] == 12 and before.items() < runs.log_times().items()
