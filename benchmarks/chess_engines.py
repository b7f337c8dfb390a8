"""Stockfish against itself at 2,000 nodes a move, in judger and through a bare relay of the same moves."""

import os
import shutil
import subprocess
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from benchmarks.matches import JUDGER, cpu_seconds, run
from judger_logic.matchlog import read_log

CHESS = Path(__file__).parent.with_name("docs") / "examples" / "chess"
STOCKFISH = shutil.which("stockfish") or shutil.which("stockfish", path="/usr/games")
GAMES = 100
_ANSWERS = {"uci": b"uciok", "isready": b"readyok", "go": b"bestmove"}

Sent = list[tuple[int, str]]  # each line of one game, with its seat


def cpu_per_game(scratch: Path) -> tuple[float, float]:
    """Measure the machine's CPU seconds for a game of `judger compare`, and of the bare relay."""
    assert STOCKFISH
    engines = [f"--game={CHESS}", f"new={STOCKFISH}", f"old={STOCKFISH}", "--option=nodes=2000"]
    run([JUDGER, "match", *engines], scratch)  # so that the measured runs have nothing to prepare
    command = [JUDGER, "compare", *engines, f"--games={GAMES}", "--seed=1", "--out=run"]
    ours = cpu_seconds(partial(run, command, scratch))
    games = [_sent_in(log) for log in scratch.glob("run/logs/*.jsonl.gz")]
    assert len(games) == GAMES
    return ours / GAMES, cpu_seconds(partial(_on_every_core, games)) / GAMES


def _sent_in(log: Path) -> Sent:
    _header, *records = read_log(log)
    assert all(player["verdict"] == "OK" for player in records[-1]["result"]["players"])
    return [(record["seat"], record["text"]) for record in records if record["type"] == "send"]


def _on_every_core(games: list[Sent]) -> None:
    """Relay a game on each core at once, as judger does, since engines slow each other down."""
    cores = sorted(os.sched_getaffinity(0))
    shares = [games[index :: len(cores)] for index in range(len(cores))]
    with ProcessPoolExecutor(len(cores)) as pool:
        list(pool.map(_bare_relay, cores, shares))


def _bare_relay(core: int, games: list[Sent]) -> None:
    """Start two engines for each game, and read up to each answer, with no rules, clocks, log or sandbox."""
    assert STOCKFISH
    os.sched_setaffinity(0, [core])
    for lines in games:
        engines = [
            subprocess.Popen(STOCKFISH, stdin=subprocess.PIPE, stdout=subprocess.PIPE) for _ in range(2)
        ]
        for seat, line in lines:
            to_engine, from_engine = engines[seat].stdin, engines[seat].stdout
            assert to_engine and from_engine
            to_engine.write(f"{line}\n".encode())
            if answer := _ANSWERS.get(line.partition(" ")[0]):
                to_engine.flush()
                next(heard for heard in from_engine if heard.startswith(answer))
        for engine in engines:
            with engine:
                engine.kill()
