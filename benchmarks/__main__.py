"""`python -m benchmarks` measures each figure beside its yardstick. docs/performance.md has the method."""

import os
import platform
import tempfile
from pathlib import Path

from benchmarks import matches, rules, simulator
from judger.sandbox import choose_sandbox

MICROSECONDS, MILLISECONDS, RATE = (1e6, "µs"), (1e3, "ms"), (1, "games/s")


def row(what: str, figures: tuple[float, float], unit: tuple[float, str], target: str) -> None:
    ours, yardstick = (f"{figure * unit[0]:.1f} {unit[1]}" for figure in figures)
    print(f"| {what} | {ours} | {yardstick} | {figures[0] / figures[1]:.2f}x | {target} |", flush=True)


def main() -> None:
    machine = f"{platform.machine()}, {os.cpu_count()} cores, {platform.system()} {platform.release()}"
    print(f"{machine}, Python {platform.python_version()}, sandbox {choose_sandbox('auto').name}\n")
    print("| what | ours | yardstick | ratio | target |\n|---|---|---|---|---|")
    row("referee step", rules.referee_step(), MICROSECONDS, "at most 0.4x")
    row("playout step", rules.playout_step(), MICROSECONDS, "at most 1.5x")
    row("simulator `copy()`", rules.simulator_copy(), MICROSECONDS, "at most 0.3x")
    row("playout steps, C++ and Python", simulator.playout_steps(), (1e-3, "thousand/s"), "at least 40x")
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        idle, thinkers = matches.IDLE, ["sample:search", "sample:rush"]
        row("`judger match` from cold", matches.cold_match(scratch), MILLISECONDS, "at most 12x")
        row("CPU per game, idle bots", matches.cpu_per_game(scratch, idle), MILLISECONDS, "at most 2x")
        row("the same, `--no-site`", matches.cpu_per_game(scratch, idle, "--no-site"), MILLISECONDS, "")
        row("the same, SDK bots", matches.cpu_per_game(scratch, "sample:idle"), MILLISECONDS, "at most 3x")
        row("2 jobs, idle bots", matches.games_per_second(scratch, [idle, idle]), RATE, "at least 1.7x")
        row(
            "2 jobs, `search` and `rush`",
            matches.games_per_second(scratch, thinkers, 60),
            RATE,
            "at least 1.7x",
        )
        row("CPU over wall time, 1 job", matches.cores_of_one_job(scratch), (1, "s"), "")
        row("peak memory, long match", matches.peak_memory(scratch), (1, "MB"), "at most 1.2x")


if __name__ == "__main__":
    main()
