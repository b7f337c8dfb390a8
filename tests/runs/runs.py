"""A game that costs little to play, and helpers for watching a run."""

import json
import sqlite3
import subprocess
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import psutil

from tests.support import JUDGER, judger_json, wait_until

# Each bot says a digit, the seed adds up to 3 to seat 0's, and the higher number wins.
LOGIC = """
import os, json, time
def read():
    return json.loads(os.read(0, int.from_bytes(os.read(0, 4), "big")))
def say(**message):
    body = json.dumps(message).encode()
    os.write(1, len(body).to_bytes(4, "big") + b"\\xff" * 4 + body)
start, began = read(), time.time()
luck = start["config"]["random_seed"] % 1000
scores = []
for seat in (0, 1):
    say(state=seat + 1, listen=[seat], player=[seat], content=[f"{luck}\\n"])
    answer = read()
    scores.append(int(answer["content"]) if answer["player"] == seat else -9)
scores[0] += luck % 4
with open(start["replay"], "w") as replay:
    json.dump([began, time.time()], replay)
say(state=-1, end_info=json.dumps(dict(enumerate(scores))))
"""


def digit_game():
    Path("digits").mkdir(exist_ok=True)
    Path("digits/main.py").write_text(LOGIC)
    Path("digits/bot.toml").write_text('run = "python -S main.py"')
    return ["--logic", "digits"]


def digit_bot(path, digit):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(f"#!/bin/sh\nread luck\nprintf '\\0\\0\\0\\1%s' {digit}\n")
    return path


def tournament(*arguments, out="run", **popen):
    return judger_json("tournament", *arguments, "--out", out, "--no-site", **popen)


def records(result):
    return {row["name"]: (row["wins"], row["draws"], row["losses"]) for row in result["standings"]}


def matches(out="run"):
    return json.loads(Path(out, "results.json").read_text())["matches"]


def log_times(out="run"):
    return {log.name: log.stat().st_mtime_ns for log in Path(out, "logs").glob("*.gz")}


def stored_games(out="run"):
    with suppress(sqlite3.Error), closing(sqlite3.connect(f"file:{out}/run.sqlite?mode=ro", uri=True)) as db:
        return db.execute("SELECT count(*) FROM matches").fetchone()[0]
    return 0


@contextmanager
def in_background(*arguments, **popen):
    command = [*JUDGER, *map(str, arguments)]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **popen
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def descendants(pid):
    return psutil.Process(pid).children(recursive=True)


def sleepers():
    """Arguments for a run whose first match lasts a minute."""
    Path("sleeper").write_text("#!/bin/sh\nread luck\nexec sleep 60\n")
    return ["sleeper", "sleeper", *digit_game(), "--time-scale", 50, "--jobs", 1]


def sleeping_bots(pid):
    found = []
    for process in descendants(pid):
        with suppress(psutil.Error):
            if process.name() == "sleep":
                found.append(process)
    return found


def wait_until_gone(processes):
    def is_alive(process):
        with suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    wait_until(lambda: not any(map(is_alive, processes)), seconds=30)  # a sleeper would last for 60
