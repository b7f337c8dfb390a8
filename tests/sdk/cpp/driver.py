"""Builds C++ for the tests, and holds the C++ simulator to scripts of commands and expected answers."""

import subprocess
from itertools import groupby, zip_longest
from pathlib import Path

from judger_logic.miracle.cards import ARTIFACT_NAMES, CREATURE_NAMES
from judger_sdk.miracle import Attack, EndRound, Move, Summon, Surrender, Use
from tests.support import ROOT

HERE = Path(__file__).parent
STRICT = ["-std=c++17", "-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror", "-I", ROOT / "sdk/cpp"]
SANITIZED = ["-O1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all", "-D_GLIBCXX_ASSERTIONS"]


def build(program, *sources_and_flags, compiler="g++"):
    subprocess.run([compiler, *STRICT, *sources_and_flags, "-o", program], check=True)
    return program


def first_difference(driver, script):
    """`script` has pairs of a command and its expected answer. Returns "" if the driver agrees."""
    commands = "".join([f"{command}\n" for command, _ in script])
    env = {"ASAN_OPTIONS": "detect_leaks=0"}  # the search for leaks takes seconds at each exit on aarch64
    done = subprocess.run([driver], input=commands.encode(), env=env, capture_output=True, timeout=600)
    if done.returncode:
        return done.stderr.decode() or f"the driver ended with status {done.returncode}"
    state = ""
    for (command, expected), answer in zip_longest(script, done.stdout.decode().splitlines()):
        if answer != expected:
            return f"After {state}\n{command!r} gave\n{answer!r}, not\n{expected!r}"
        state = expected if command == "state" else state
    return ""


def new_game(decks, opening_seed=""):
    codes = [
        (ARTIFACT_NAMES.index(deck.artifact), *map(CREATURE_NAMES.index, deck.creatures)) for deck in decks
    ]
    return _words("new", *codes[0], *codes[1], opening_seed), ""


def spell(action):
    match action:
        case Summon(name, level, (x, y, _)):
            return _words(
                "s", CREATURE_NAMES.index(name if name in CREATURE_NAMES else "Inferno"), level, x, y
            )
        case Move(mover, (x, y, _)):
            return _words("m", mover, x, y)
        case Attack(attacker, target):
            return _words("a", attacker, target)
        case Use(card, (x, y, _)):
            return _words("c", card, x, y)
        case Use(card, target):
            return _words("u", card, target)
    return {EndRound: "e", Surrender: "q"}[type(action)]


class _Spellings(dict):
    """By an action's fields as a plain tuple, which is many times quicker to look up than the action."""

    def __init__(self, kind):
        self.kind = kind

    def __missing__(self, fields):
        self[fields] = text = spell(self.kind(*fields)) + ","
        return text


_SPELLINGS = {kind: _Spellings(kind).__getitem__ for kind in (Summon, Move, Attack, Use)}


def spell_all(actions):
    runs = groupby(actions, type)
    return "".join(
        ["e," if kind is EndRound else "".join(map(_SPELLINGS[kind], map(tuple, run))) for kind, run in runs]
    )


def _words(*parts):
    return " ".join(map(str, parts))
