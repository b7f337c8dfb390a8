"""Whole commands, with the default sandbox and logging on. Each function returns (ours, yardstick)."""

import json
import resource
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from judger.match.framing import frame_for_bot
from judger_logic.matchlog import read_log

BOTS = Path(__file__).with_name("bots")
IDLE = str(BOTS / "idle.py")
JUDGER = str(Path(sys.executable).with_name("judger"))
GAMES = 200
USUAL_MESSAGES = 6  # in a round; games between the samples have about this many


def cold_match(scratch: Path, runs: int = 21) -> tuple[float, float]:
    """Median wall seconds of a new `judger match` process, and of Python importing json."""
    commands = [[JUDGER, "match", IDLE, IDLE], [sys.executable, "-c", "import json"]]
    times = [[_wall_seconds(command, scratch) for command in commands] for _ in range(runs)]
    return statistics.median(ours for ours, _ in times), statistics.median(bare for _, bare in times)


def cpu_per_game(scratch: Path, bot: str) -> tuple[float, float]:
    """CPU seconds of all processes for one game of a tournament, and of the bare loop."""
    out = scratch / "run"
    ours = _cpu_seconds(lambda: _run(_tournament(bot, out), scratch))
    records = read_log(next(out.rglob("*.jsonl.gz")))
    frames = [(r["seat"], frame_for_bot(r["text"])) for r in records if r.get("type") == "send"]
    return ours / GAMES, _cpu_seconds(lambda: _bare_games(frames)) / GAMES


def games_per_second(scratch: Path) -> tuple[float, float]:
    """With two jobs, and with one."""
    two, one = (_wall_seconds([*_tournament(IDLE, scratch / "run"), "--jobs", n], scratch) for n in "21")
    return GAMES / two, GAMES / one


def peak_memory(scratch: Path) -> tuple[float, float]:
    """Megabytes of the judger's own process in a match with ten times the usual messages, and the usual."""
    # ru_maxrss would start from this process's size.
    report = "import atexit; from judger.cli import main; "
    report += "peak = lambda: open('/proc/self/status').read().split('VmHWM:')[1].split()[0]; "
    report += "atexit.register(lambda: print(peak())); main()"
    bot = str(shutil.copy(BOTS / "dawdler.py", scratch))
    peaks = []
    for messages in (10 * USUAL_MESSAGES, USUAL_MESSAGES):
        (scratch / "padding.txt").write_text(str(messages))
        command = [sys.executable, "-c", report, "match", bot, bot, "--json"]
        _run(command, scratch)  # so that the measured run has nothing to build
        result, peak = _run(command, scratch).splitlines()
        assert all(player["verdict"] == "OK" for player in json.loads(result)["players"])
        peaks.append(int(peak) / 1024)
    return peaks[0], peaks[1]


def _tournament(bot: str, out: Path) -> list[str]:
    shutil.rmtree(out, ignore_errors=True)
    return [JUDGER, "tournament", f"a={bot}", f"b={bot}", "--games", str(GAMES), "--out", str(out)]


def _bare_games(frames: list[tuple[int, bytes]]) -> None:
    """Start the two standard-library bots and feed them the states, with no rules, clocks, log or sandbox."""
    for _ in range(GAMES):
        pipe = subprocess.PIPE
        bots = [
            subprocess.Popen([sys.executable, IDLE], stdin=pipe, stdout=pipe, bufsize=0) for _ in range(2)
        ]
        for seat, frame in frames:
            to_bot, from_bot = bots[seat].stdin, bots[seat].stdout
            assert to_bot and from_bot
            to_bot.write(frame)
            from_bot.read(4096)
        for bot in bots:
            with bot:
                bot.kill()


def _run(command: list[str], folder: Path) -> str:
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout


def _wall_seconds(command: list[str], folder: Path) -> float:
    began = time.perf_counter()
    _run(command, folder)
    return time.perf_counter() - began


def _cpu_seconds(work: Callable[[], object]) -> float:
    """The judger waits for every process that it starts, so all of them count as our descendants."""

    def so_far() -> float:
        usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
        return sum(usage.ru_utime + usage.ru_stime for usage in usages)

    before = so_far()
    work()
    return so_far() - before
