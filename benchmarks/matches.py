"""Whole commands, with the default sandbox and logging on. Each function returns (ours, yardstick)."""

import json
import os
import resource
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from judger.match.framing import frame_for_bot
from judger_logic.matchlog import read_log

BOTS = Path(__file__).with_name("bots")
IDLE = str(BOTS / "idle.py")
JUDGER = str(Path(sys.executable).with_name("judger"))
GAMES = 100
_BARE_GAMES = 50  # fewer will do, as the bare relay has no start-up to spread
REPEATS = 3
USUAL_MESSAGES = 6  # in a round; games between the samples have about this many


def cold_match(scratch: Path, runs: int = 21) -> tuple[float, float]:
    """Measure the median wall seconds of a new `judger match`, and of Python importing json."""
    commands = [[JUDGER, "match", IDLE, IDLE], [sys.executable, "-c", "import json"]]
    run(commands[0], scratch)
    times = [[_wall_seconds(command, scratch) for command in commands] for _ in range(runs)]
    return statistics.median(ours for ours, _ in times), statistics.median(bare for _, bare in times)


def cpu_per_game(scratch: Path, bare_bot: str, *tournaments: list[str]) -> list[tuple[float, float]]:
    """Measure the machine's median CPU seconds for a game of each tournament, and of the bare relay.

    A tournament is a bot, which plays itself, and then its options.
    """
    for bot, *_ in tournaments:
        run([JUDGER, "match", bot, bot], scratch)  # so that the measured runs have nothing to build
    repeats = []
    for _ in range(REPEATS):
        seconds = [
            cpu_seconds(partial(run, _tournament(scratch, [bot, bot], GAMES, *options), scratch)) / GAMES
            for bot, *options in tournaments
        ]
        relay = partial(_bare_relay, Path(bare_bot), _sent_in_a_game(scratch))
        with on_one_core():
            repeats.append([*seconds, cpu_seconds(relay) / _BARE_GAMES])
    *ours, bare = map(statistics.median, zip(*repeats, strict=True))
    return [(seconds, bare) for seconds in ours]


def games_per_second(scratch: Path, bots: list[str], games: int) -> tuple[float, float]:
    """Measure the median games a second with two jobs, and with one."""

    def rate(jobs: str) -> float:
        return games / _wall_seconds(_tournament(scratch, bots, games, "--jobs", jobs), scratch)

    rates = [(rate("2"), rate("1")) for _ in range(REPEATS)]
    return statistics.median(two for two, _ in rates), statistics.median(one for _, one in rates)


def peak_memory(scratch: Path) -> tuple[float, float]:
    """Measure the judger's own megabytes in a match with ten times the usual messages, and the usual."""
    # ru_maxrss would start from this process's size.
    report = "import atexit; from judger.cli import main; "
    report += "peak = lambda: open('/proc/self/status').read().split('VmHWM:')[1].split()[0]; "
    report += "atexit.register(lambda: print(peak())); main()"
    bot = str(shutil.copy(BOTS / "dawdler.py", scratch))
    peaks = []
    for messages in (10 * USUAL_MESSAGES, USUAL_MESSAGES):
        (scratch / "padding.txt").write_text(str(messages))
        command = [sys.executable, "-c", report, "match", bot, bot, "--json"]
        run(command, scratch)  # so that the measured run has nothing to build
        result, peak = run(command, scratch).splitlines()
        assert all(player["verdict"] == "OK" for player in json.loads(result)["players"])
        peaks.append(int(peak) / 1024)
    return peaks[0], peaks[1]


def _bare_relay(bot: Path, frames: list[tuple[int, bytes]]) -> None:
    """Start two bots, and read an answer to each frame, with no rules, clocks, log or sandbox."""
    pipe = subprocess.PIPE
    for _ in range(_BARE_GAMES):
        bots = [
            subprocess.Popen([sys.executable, bot], stdin=pipe, stdout=pipe, bufsize=0, cwd=bot.parent)
            for _ in range(2)
        ]
        for seat, frame in frames:
            to_bot, from_bot = bots[seat].stdin, bots[seat].stdout
            assert to_bot and from_bot
            to_bot.write(frame)
            if not from_bot.read(4096):
                raise EOFError(f"{bot} left early")
        for process in bots:
            with process:
                process.kill()


@contextmanager
def on_one_core() -> Iterator[None]:
    """Hold the block to one core.

    Waking another core for each message can double the bare relay's cost, as the scheduler chooses.
    """
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(cores)])
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def _tournament(scratch: Path, bots: list[str], games: int, *options: str) -> list[str]:
    shutil.rmtree(scratch / "run", ignore_errors=True)
    entrants = f"a={bots[0]}", f"b={bots[1]}"
    return [JUDGER, "tournament", *entrants, f"--games={games}", "--seed=1", "--out=run", *options]


def _sent_in_a_game(scratch: Path) -> list[tuple[int, bytes]]:
    """Return what each seat was sent in a game of the last tournament."""
    _header, *records = read_log(next(scratch.glob("run/**/*.jsonl.gz")))
    assert records[-1]["result"]["rounds"] == 100, "a bot failed, so the game was cut short"
    return [(r["seat"], frame_for_bot(r["text"])) for r in records if r["type"] == "send"]


def run(command: list[str], folder: Path) -> str:
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout


def _wall_seconds(command: list[str], folder: Path) -> float:
    began = time.perf_counter()
    run(command, folder)
    return time.perf_counter() - began


def cpu_seconds(work: Callable[[], object]) -> float:
    """Return the whole machine's CPU seconds.

    `getrusage` would miss the kernel's own threads, and any bot that ends with its PID namespace.
    """

    def so_far() -> float:
        user, nice, system, _, _, irq, softirq = map(int, Path("/proc/stat").read_text().split()[1:8])
        return (user + nice + system + irq + softirq) / os.sysconf("SC_CLK_TCK")

    before = so_far()
    work()
    return so_far() - before


def children_cpu_seconds() -> float:
    """Return the CPU seconds so far of the children that this process has waited for."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
