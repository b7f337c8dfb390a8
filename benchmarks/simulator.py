"""Miracle's C++ simulator, in the same kind of games as rules.py plays. `CXX` names the compiler."""

import os
import subprocess
import tempfile
from pathlib import Path

from benchmarks import rules

GAMES = 300
SOURCE = Path(__file__).with_suffix(".cpp")


def cpp_figures() -> dict[str, float]:
    """Time a `playout_step`, `quick_step`, `copy` and `hash`, and count the mean number of `actions`."""
    with tempfile.TemporaryDirectory() as folder:
        program, headers = Path(folder, "simulator"), SOURCE.parent.parent / "sdk/cpp"
        compiler = os.environ.get("CXX", "g++")
        subprocess.run([compiler, "-std=c++17", "-O2", "-I", headers, SOURCE, "-o", program], check=True)
        outputs = [subprocess.check_output([program, str(GAMES)], text=True) for _ in range(rules.REPEATS)]
    runs = [dict(line.split() for line in output.splitlines()) for output in outputs]
    return {name: min(float(run[name]) for run in runs) for name in runs[0]}
