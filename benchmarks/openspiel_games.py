"""Runs `judger check --game` on every game of OpenSpiel, and counts those that pass.

    python -m benchmarks.openspiel_games [--quick] [NAME ...]

--quick leaves out the browser and the five starters that are not Python's. They are the same in every game,
and take most of the time.
"""

import sys
import time
from collections import Counter

import pyspiel

from judger.conformance.checks import check_game
from judger.errors import CallerError
from judger.match.settings import make_settings


def is_quick(check: str) -> bool:
    return "board" not in check and ("starter" not in check or "python" in check)


def outcome(name: str, quick: bool) -> tuple[str, str]:
    try:
        settings = make_settings(f"openspiel:{name}")
    except CallerError as refusal:
        return "refused", str(refusal).partition(": ")[2]
    report = check_game(settings, is_wanted=lambda check: not quick or is_quick(check))
    problems = [f"{check.name}: {check.problem}" for check in report.checks if not check.ok]
    return ("FAILED", "\n".join(problems)) if problems else ("passed", f"{len(report.checks)} checks")


def main(arguments: list[str]) -> int:
    counts: Counter[str] = Counter()
    for name in [word for word in arguments if word != "--quick"] or sorted(pyspiel.registered_names()):
        began = time.process_time()
        word, detail = outcome(name, "--quick" in arguments)
        counts[word] += 1
        print(f"{name:30} {word:8} {time.process_time() - began:5.1f} s  {detail}", flush=True)
    print(", ".join(f"{count} {word}" for word, count in counts.items()))
    return bool(counts["FAILED"])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
