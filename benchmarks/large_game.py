"""Measures a large game in a tournament.

The game is harvest/, and its bots are the C++ and Rust starters with the main files of bots/harvest/.
"""

import shutil
import statistics
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen
from typing import NamedTuple

from benchmarks.matches import BOTS, JUDGER, children_cpu_seconds, cpu_seconds, on_one_core, run
from judger.bots.snapshot import find_source, take_snapshot
from judger.match.framing import HEADER, frame_for_bot
from judger.match.launch import bot_seed, job_for
from judger.match.settings import Settings, make_settings
from judger.sandbox.base import Job
from judger_logic.matchlog import Record, read_log
from judger_logic.referee import Map, Message, Player, Start

GAME = str(Path(__file__).with_name("harvest"))
GAMES = 100
MAIN_FILES = {"cpp": "main.cpp", "rust": "src/main.rs"}


class Costs(NamedTuple):
    """The CPU seconds of one game."""

    referee: float  # with the encoding and decoding of its messages
    bots: float
    ours: float  # all the rest: the loop, the checks, the log, the site, the sandboxes and the start-up


def costs(scratch: Path) -> tuple[Costs, Costs]:
    """Play a tournament, and split its CPU time in two ways.

    The first is by what the referee and the bots used in it. The second is by what they need on their own,
    which is less, as nothing else then passes through the core's caches.
    """
    for language, file in MAIN_FILES.items():
        run([JUDGER, "new", language, "--game", GAME, "--lang", language], scratch)
        shutil.copy(BOTS / "harvest" / Path(file).name, scratch / language / file)
    run([JUDGER, "match", "--game", GAME, *MAIN_FILES, *MAIN_FILES], scratch)  # which builds them
    entrants = [f"{language}{number}={language}" for number in (1, 2) for language in MAIN_FILES]
    command = [JUDGER, "tournament", "--game", GAME, *entrants, f"--games={GAMES}", "--seed=1", "--out=run"]
    whole = cpu_seconds(partial(run, command, scratch))
    settings, logs = make_settings(GAME), sorted(scratch.glob("run/logs/*.jsonl.gz"))

    def split(games: list[tuple[float, float]]) -> Costs:
        referee, bots = map(statistics.mean, zip(*games, strict=True))
        return Costs(referee, bots, whole / len(logs) - referee - bots)

    alone = [_alone(settings, scratch, list(read_log(log))) for log in logs[::7]]
    return split([_reported(list(read_log(log))) for log in logs]), split(alone)


def seconds_to_open(scratch: Path) -> tuple[float, float]:
    """Time Chromium up to a drawn board: for a replay of the site that `costs` left, and with all views."""
    from playwright.sync_api import sync_playwright

    log = min(scratch.glob("run/logs/*.jsonl.gz"))
    run([JUDGER, "replay", str(log), "--html", "whole.html"], scratch)
    moves = sum(record.get("type") == "message" for record in read_log(log))
    site = f"{(scratch / 'run/site/replay.html').as_uri()}#game={log.name.partition('.')[0]}"
    seconds = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for address in (site, (scratch / "whole.html").as_uri()):
            page, began = browser.new_page(), time.perf_counter()
            page.goto(address)
            page.locator("#pieces [data-pick]").first.wait_for()
            seconds.append(time.perf_counter() - began)
            assert int(page.locator("#scrubber").get_attribute("max") or 0) > moves, "moves are missing"
            page.close()
    return seconds[0], seconds[1]


def _reported(records: list[Record]) -> tuple[float, float]:
    """Return the CPU seconds that the referee and the bots say they used in a logged game."""
    prints = [record["text"] for record in records if record.get("type") == "stderr"]
    assert len(prints) == len(records[0]["players"])
    return records[-1]["result"]["summary"]["seconds"], sum(float(text.split()[0]) for text in prints) / 1e9


def _alone(settings: Settings, scratch: Path, records: list[Record]) -> tuple[float, float]:
    """Go through a logged game with a bare referee and bare bots, and return the CPU seconds of each."""
    header, result = records[0], records[-1]["result"]
    assert all(player["verdict"] == "OK" and not player["refusals"] for player in result["players"])
    seats, referee = range(len(header["players"])), settings.game.declaration().referee()
    players = [Player.at(seat, False) for seat in seats]
    start = Start(players, header["seed"], header["options"], Map(header["map"], header["map_text"]))
    jobs = [_job(settings, scratch, header, seat) for seat in seats]

    def tell(event: Start | Message) -> float:
        began = time.process_time()
        referee.handle(event, 0.0)
        return time.process_time() - began

    before = children_cpu_seconds()
    with on_one_core(), ExitStack() as running:
        bots = [
            running.enter_context(
                Popen(job.command, 0, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, cwd=job.folder, env=job.env)
            )
            for job in jobs
        ]
        seconds = tell(start)
        for record in (record for record in records[1:] if record["type"] in ("send", "message")):
            to_bot, from_bot = bots[record["seat"]].stdin, bots[record["seat"]].stdout
            assert to_bot and from_bot
            if record["type"] == "send":
                to_bot.write(frame_for_bot(record["text"]))
            else:
                assert from_bot.read(1 << 16)[HEADER:].decode() == record["text"]
                seconds += tell(Message(record["seat"], record["text"]))
    return seconds, children_cpu_seconds() - before


def _job(settings: Settings, scratch: Path, header: Record, seat: int) -> Job:
    source = find_source(str(scratch / header["players"][seat]["name"][:-1]))
    return job_for(take_snapshot(source), settings, bot_seed(header["seed"], seat))
