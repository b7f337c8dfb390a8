"""Plays recorded Miracle games through the C++ simulator, under the sanitizers, and compares every byte.

    python -m tests.sdk.cpp.recorded GAMES.jsonl.xz...

A line of a file is one game: {"steps": [[seat, received, sent], ...], "scores": [s0, s1]}.
`received` is what that seat's bot read, with its six digits of length, and `sent` is its reply.
"""

import json
import lzma
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from judger_logic.miracle.parser import parse_action, parse_deck
from judger_sdk.miracle import IllegalAction
from tests.sdk.cpp.driver import HERE, SANITIZED, build, first_difference, new_game, spell


def script_of(game):
    script = [new_game([parse_deck(sent, seat) for seat, _, sent in game["steps"][:2]])]
    for seat, received, sent in game["steps"][2:]:
        script += [("state", received[6:]), ("follow", "")]
        with suppress(IllegalAction):  # a message that is no action never reaches the rules
            script.append((f"try {spell(parse_action(sent, seat, json.loads(received[6:])['round']))}", ""))
    first, second = game["scores"]
    return [*script, ("scores", f"{first} {second} {int(second > first)}")]


def check(driver, path):
    with lzma.open(path, "rt") as lines:
        differences = [first_difference(driver, script_of(json.loads(line))) for line in lines]
    wrong = [f"Game {number}: {text}" for number, text in enumerate(differences) if text]
    print(
        *wrong[:3], f"{path}: {len(differences) - len(wrong)} of {len(differences)} games identical", sep="\n"
    )
    return bool(differences) and not wrong


def main(paths):
    with tempfile.TemporaryDirectory() as folder:
        driver = build(Path(folder, "driver"), HERE / "driver.cpp", *SANITIZED)
        passed = [check(driver, path) for path in paths]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]) if sys.argv[1:] else __doc__)
