"""Measures a large game in a tournament: `python -m benchmarks.large_game`.

The game is harvest/, and its bots are the C++ and Rust starters with the main files of bots/harvest/.
"""

import shutil
import statistics
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.matches import BOTS, JUDGER, REPEATS, children_cpu_seconds, cpu_seconds, run
from judger.bots.snapshot import find_source, take_snapshot
from judger.match.framing import frame_for_bot
from judger.match.launch import bot_seed, job_for
from judger.match.settings import Settings, make_settings
from judger_logic.matchlog import Record, read_log
from judger_logic.referee import Map, Message, Player, Start

GAME = str(Path(__file__).with_name("harvest"))
GAMES = 48
MAIN_FILES = {"cpp": "main.cpp", "rust": "src/main.rs"}


class Costs(NamedTuple):
    """The CPU seconds of one game."""

    referee: float
    bots: float
    ours: float  # all the rest: the loop, the checks, the log, the site, the sandboxes and the start-up


def costs(scratch: Path) -> Costs:
    """Play tournaments, and take from their CPU time what the referee and the bots need on their own."""
    for language, file in MAIN_FILES.items():
        run([JUDGER, "new", language, "--game", GAME, "--lang", language], scratch)
        shutil.copy(BOTS / "harvest" / Path(file).name, scratch / language / file)
    run([JUDGER, "match", "--game", GAME, *MAIN_FILES, *MAIN_FILES], scratch)  # which builds them
    entrants = [f"{language}{number}={language}" for number in (1, 2) for language in MAIN_FILES]
    command = [JUDGER, "tournament", "--game", GAME, *entrants, f"--games={GAMES}", "--seed=1", "--out=run"]
    settings, repeats = make_settings(GAME), []
    for _ in range(REPEATS):
        shutil.rmtree(scratch / "run", ignore_errors=True)
        whole = cpu_seconds(partial(run, command, scratch))
        logs = sorted(scratch.glob("run/logs/*.jsonl.gz"))
        alone = [_alone(settings, scratch, list(read_log(log))) for log in logs[::6]]
        referee, bots = map(statistics.mean, zip(*alone, strict=True))
        repeats.append(Costs(referee, bots, whole / len(logs) - referee - bots))
    return Costs(*map(statistics.median, zip(*repeats, strict=True)))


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


def _alone(settings: Settings, scratch: Path, records: list[Record]) -> tuple[float, float]:
    header, result = records[0], records[-1]["result"]
    assert all(player["verdict"] == "OK" and not player["refusals"] for player in result["players"])
    bots = sum(_bot_seconds(settings, scratch, records, seat) for seat in range(len(header["players"])))
    return _referee_seconds(settings, records), bots


def _referee_seconds(settings: Settings, records: list[Record]) -> float:
    """Tell a bare referee the logged events."""
    header, referee = records[0], settings.game.declaration().referee()
    players = [Player.at(seat, False) for seat in range(len(header["players"]))]
    start = Start(players, header["seed"], header["options"], Map(header["map"], header["map_text"]))
    messages = [Message(one["seat"], one["text"]) for one in records if one.get("type") == "message"]
    began = time.process_time()
    referee.handle(start, 0.0)
    for message in messages:
        referee.handle(message, 0.0)
    return time.process_time() - began


def _bot_seconds(settings: Settings, scratch: Path, records: list[Record], seat: int) -> float:
    """Give a bot all that it was sent at once, with no sandbox. So its waking up counts as our cost."""
    header = records[0]
    source = find_source(str(scratch / header["players"][seat]["name"][:-1]))
    job = job_for(take_snapshot(source), settings, bot_seed(header["seed"], seat))
    sent = (one["text"] for one in records if one.get("type") == "send" and one["seat"] == seat)
    data, before = b"".join(map(frame_for_bot, sent)), children_cpu_seconds()
    subprocess.run(job.command, input=data, cwd=job.folder, env=job.env, capture_output=True, check=True)
    return children_cpu_seconds() - before


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        referee, bots, ours = costs(Path(scratch))
        print(f"CPU for a game: the referee {referee:.2f} s, the bots {bots:.2f} s, and judger {ours:.2f} s")
        print(f"judger's share is {ours / referee:.2f} times the referee's")
        site, whole = seconds_to_open(Path(scratch))
        print(f"A site's replay opens in {site:.2f} s, and one with every view in {whole:.2f} s")


if __name__ == "__main__":
    main()
