"""`python -m benchmarks [NAME...]` prints the table of docs/performance.md, which also has the method."""

import argparse
import os
import platform
import tempfile
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from benchmarks import chess_engines, large_game, matches, rules, simulator
from benchmarks.coordinator import coordinator_costs
from benchmarks.long_game import long_game, write_parrot
from judger.sandbox import choose_sandbox

UNITS = {"ns": 1e9, "µs": 1e6, "ms": 1e3}  # of figures in seconds

Row = tuple[str, ...]


def row(what: str, figures: tuple[float, float], unit: str, yardstick: str, target: str = "") -> Row:
    ours, theirs = (f"{_rounded(figure * UNITS.get(unit, 1))} {unit}".strip() for figure in figures)
    ratio = figures[0] / figures[1]
    shown = f"{ratio:.2f}x" if ratio < 10 else f"{ratio:,.0f}x"
    if target:
        bound = float(target.split()[-1])
        is_met = ratio <= bound if target.startswith("at most") else ratio >= bound
        shown, target = shown if is_met else f"**{shown}**", f"{target}x"
    return what, ours, f"{theirs}, {yardstick}", shown, target


def _rounded(figure: float) -> str:
    return f"{figure:,.0f}" if figure >= 100 else f"{figure:.3g}"


def rules_rows(_scratch: Path) -> Iterator[Row]:
    dumps = "`json.dumps` of the state"
    yield row("one step of Miracle's referee", rules.referee_step(), "µs", dumps, "at most 0.4")
    yield row("one playout step in Python", rules.playout_step(), "µs", dumps, "at most 1.5")
    yield row("the Python simulator's `copy()`", rules.simulator_copy(), "µs", dumps, "at most 0.3")


def cpp_rows(_scratch: Path) -> Iterator[Row]:
    cpp, python = simulator.cpp_figures(), 1 / rules.playout_step().seconds
    steps = "playout steps a second in C++"
    yield row(steps, (1 / cpp["playout_step"], python), "", "in Python", "at least 40")
    yield row(f"{steps}, with `random_action`", (1 / cpp["quick_step"], python), "", "in Python")
    yield row("a copy of the C++ simulator", (cpp["copy"], cpp["playout_step"]), "ns", "its playout step")
    yield row("its hash", (cpp["hash"], cpp["playout_step"]), "ns", "its playout step")


def learning_rows(_scratch: Path) -> Iterator[Row]:
    from benchmarks.learning import rates  # the other rows need none of its packages

    (yardstick, chess), *others = rates().items()
    for name, rate in others:
        target = "at least 100" if name == "a batch of 256" else ""
        yield row(f"steps a second of {name}", (rate, chess), "", yardstick, target)


def cold_rows(scratch: Path) -> Iterator[Row]:
    figures = matches.cold_match(scratch)
    yield row("`judger match` from cold, idle bots", figures, "ms", '`python -c "import json"`', "at most 9")


def relay_rows(scratch: Path) -> Iterator[Row]:
    bot = str(write_parrot(scratch, long_game()))
    usual, no_site = matches.cpu_per_game(
        scratch, bot, [bot, "--no-opening"], [bot, "--no-opening", "--no-site"]
    )
    yield row("CPU for a long game in a tournament", usual, "ms", "the bare relay", "at most 4.5")
    yield row("the same with `--no-site`", no_site, "ms", "the bare relay")


def idle_rows(scratch: Path) -> Iterator[Row]:
    plain, sdk = matches.cpu_per_game(scratch, matches.IDLE, [matches.IDLE], ["sample:idle"])
    yield row("CPU for a game of idle bots in a tournament", plain, "ms", "the bare relay", "at most 2.5")
    yield row("the same with `sample:idle`, which loads the SDK", sdk, "ms", "the bare relay", "at most 3")


def large_rows(scratch: Path) -> Iterator[Row]:
    (referee, bots, ours), alone = large_game.costs(scratch)
    yield row("judger's own CPU for a large game", (ours, referee), "ms", "its referee's", "at most 0.5")
    yield row(
        "the same, with the referee and the bots timed alone",
        (alone.ours, alone.referee),
        "ms",
        "its referee's",
    )
    yield row("its four bots' CPU", (bots, referee), "ms", "its referee's")
    site, whole = large_game.seconds_to_open(scratch)
    yield row("opening its replay on a site", (site, 2), "s", "the limit", "at most 1")
    yield row("opening its replay with every view", (whole, 2), "s", "the limit", "at most 1")


def chess_rows(scratch: Path) -> Iterator[Row]:
    figures = chess_engines.cpu_per_game(scratch)
    yield row(
        "CPU for a game of Stockfish, 2,000 nodes a move", figures, "ms", "the bare relay", "at most 1.1"
    )


def jobs_rows(scratch: Path) -> Iterator[Row]:
    figures = matches.games_per_second(scratch, ["sample:search", "sample:rush"], 40)
    what = "games a second with 2 jobs, `sample:search` against `sample:rush`"
    yield row(what, figures, "", "with 1 job", "at least 1.6")


def memory_rows(scratch: Path) -> Iterator[Row]:
    figures = matches.peak_memory(scratch)
    yield row("judger's peak memory in a tenfold match", figures, "MB", "in a usual one", "at most 1.2")


def coordinator_rows(_scratch: Path) -> Iterator[Row]:
    short, long = coordinator_costs((100, 1000))
    over, yardstick = f"over {long.games:,} games", f"over {short.games:,}"
    yield row(f"the coordinator's peak memory {over}", (long.peak_mb, short.peak_mb), "MB", yardstick)
    yield row(
        f"its CPU for each game, {over}", (long.seconds_per_game, short.seconds_per_game), "ms", yardstick
    )


ROWS = {
    "rules": rules_rows,
    "cpp": cpp_rows,
    "learning": learning_rows,
    "cold": cold_rows,
    "relay": relay_rows,
    "idle": idle_rows,
    "large": large_rows,
    "chess": chess_rows,
    "jobs": jobs_rows,
    "memory": memory_rows,
    "coordinator": coordinator_rows,
}


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description="Measure judger's speed.")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"only these rows: {', '.join(ROWS)}")
    names = parser.parse_args().names or list(ROWS)
    if unknown := [name for name in names if name not in ROWS]:
        parser.error(f"no rows are called {unknown[0]}. Choose from {', '.join(ROWS)}.")
    if "learning" in names and not all(map(find_spec, ("pettingzoo", "chess", "pygame"))):
        parser.error('the learning rows need more packages: pip install ".[learn]" chess pygame-ce')
    if "chess" in names and not (find_spec("chess") and chess_engines.STOCKFISH):
        parser.error("the chess row needs Stockfish, and: pip install chess")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed judger has its bytecode
    machine = f"{platform.machine()}, {os.cpu_count()} cores, {platform.system()} {platform.release()}"
    print(f"{machine}, Python {platform.python_version()}, sandbox {choose_sandbox('auto').name}\n")
    print("| name | what | judger | yardstick | ratio | target |\n|---|---|---|---|---|---|")
    for name in names:
        with tempfile.TemporaryDirectory() as scratch:
            for cells in ROWS[name](Path(scratch)):
                print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
