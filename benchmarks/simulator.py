"""Miracle's C++ simulator beside the Python one, in the same kind of games as rules.py plays.

Run `python -m benchmarks.simulator` for these rows alone. `CXX` names the compiler.
"""

import os
import subprocess
import tempfile
from pathlib import Path

from benchmarks import rules

GAMES = 300
SOURCE = Path(__file__).with_suffix(".cpp")


def cpp_figures() -> dict[str, float]:
    """Seconds of CPU for a `playout_step`, `quick_step`, `copy` and `hash`; the mean number of `actions`."""
    with tempfile.TemporaryDirectory() as folder:
        program, headers = Path(folder, "simulator"), SOURCE.parent.parent / "sdk/cpp"
        compiler = os.environ.get("CXX", "g++")
        subprocess.run([compiler, "-std=c++17", "-O2", "-I", headers, SOURCE, "-o", program], check=True)
        outputs = [subprocess.check_output([program, str(GAMES)], text=True) for _ in range(rules.REPEATS)]
    runs = [dict(line.split() for line in output.splitlines()) for output in outputs]
    return {name: min(float(run[name]) for run in runs) for name in runs[0]}


def playout_steps() -> tuple[float, float]:
    """Steps a second in C++ and in Python: list every legal action, pick one, apply it. Target: 40x."""
    return 1 / cpp_figures()["playout_step"], 1 / rules.playout_step().seconds


if __name__ == "__main__":
    figures, python = cpp_figures(), rules.playout_step().seconds
    print(f"{'Python playout_step':20}{python * 1e9:8.0f} ns, about {figures.pop('actions'):.0f} actions")
    for name, seconds in figures.items():
        ratio = f"  {python / seconds:.0f} times as fast" if name.endswith("step") else ""
        print(f"C++ {name:16}{seconds * 1e9:8.0f} ns{ratio}")
