import os
import pty
import shutil
import subprocess
from pathlib import Path

import pytest

from judger.replay.timeline import load_timeline
from judger_logic.miracle.board import ABYSS, BOARD, spawn_points
from judger_logic.miracle.cards import ARTIFACT_NAMES, CREATURE_NAMES, CREATURES
from tests.logic.miracle.games import self_play
from tests.sdk.cpp.driver import HERE, build
from tests.support import ROOT, judger, judger_json, require


@pytest.fixture(scope="module")
def probe(tmp_path_factory):
    require(shutil.which("g++"), "g++ is not installed")
    folder = tmp_path_factory.mktemp("cpp")
    (folder / "second.cpp").write_text('#include "judger/miracle.hpp"\n')  # no symbol may be defined twice
    return build(folder / "probe", HERE / "probe.cpp", folder / "second.cpp", "-D_GLIBCXX_ASSERTIONS")


def line(*parts):
    words = (str(list(part)).replace(" ", "") if isinstance(part, tuple) else part for part in parts)
    return " ".join(word if isinstance(word, str) else f"{word:d}" for word in words)


def test_cards_map_and_states_read_as_the_rules_have_them(probe):
    expected = ["before main"]
    for name in CREATURE_NAMES:
        for c in CREATURES[name][1:]:
            ranges = c.min_atk_range, c.max_atk_range
            expected.append(
                line(
                    "card",
                    name,
                    c.cost,
                    c.atk,
                    c.max_hp,
                    *ranges,
                    c.max_move,
                    c.cool_down,
                    c.flying,
                    c.atk_flying,
                )
            )
    expected += [line("artifact", name) for name in ARTIFACT_NAMES]
    expected += [line("cell", pos, pos in ABYSS) for pos in sorted(BOARD)]
    games = [
        game.copy() for seed in range(4) for step, (game, _) in enumerate(self_play(seed)) if step % 40 == 0
    ]
    games[-1].barracks = [0, 1, 0, 1]
    for game in games:
        for u in game.units.values():
            options = [action[1] for action in (*game.moves_of(u), *game.attacks_of(u))]
            figures = u.card.level, u.hp, u.max_hp, u.holy_shield, u.ready
            expected.append(line("unit", u.id, u.card.type, *figures, *options))
        for camp, side in enumerate(game.sides):
            figures = side.mana, side.artifact.name, side.artifact_wait, side.stocks[2].free
            expected.append(line("side", *figures, *spawn_points(camp, game.barracks)))
    texts = ['{"camp": 0}', *(game.to_state() for game in games)]
    stream = "".join(f"{len(text):06}{text}" for text in texts)
    done = subprocess.run([probe, "read"], input=stream.encode(), capture_output=True, timeout=60)
    assert done.returncode == 0, "it ends quietly with its input"
    assert done.stderr.decode().splitlines() == expected
    assert done.stdout[4:].startswith(b'{"player":0,"round":0,"operation_type":"init"')


def test_actions_tell_their_outcome_and_prints_marks_and_notes_reach_the_log(probe):
    result = judger_json("match", probe, "sample:idle")
    assert result["reason"] == "camp 0 surrendered in round 16"
    assert set(result["players"][0]["refusals"]) == {
        "not enough mana",
        "not ready",
        "out of range",
        "bad target",
    }
    rounds = [output for (_, seat), output in load_timeline(result["log"]).seat_rounds.items() if seat == 0]
    printed = "".join(output.prints for output in rounds)
    assert printed == "before main\noutcomes 010outcomes 0110\noutcomes 01\n"
    assert [annotation for output in rounds for annotation in output.annotations] == [
        {"mark": [1, 2, -3], "label": 'a "b"\n', "color": "red"},
        {"note": "é\\"},
    ]


def test_a_bot_explains_itself_in_a_terminal(probe):
    keyboard, terminal = pty.openpty()
    done = subprocess.run([probe], stdin=terminal, capture_output=True, text=True, timeout=60)
    os.close(keyboard)
    os.close(terminal)
    assert (done.returncode, "judger match" in done.stderr) == (1, True)


def test_the_starter_builds_and_beats_random_with_no_refusals():
    require(shutil.which("g++") and shutil.which("make"), "g++ or make is not installed")
    judger("new", "mybot", "--lang", "cpp")
    result = judger_json("match", "sample:random", "mybot", "--seed", 1)
    assert (result["winner"], result["players"][1]["verdict"], result["players"][1]["refusals"]) == (
        1,
        "OK",
        {},
    )


def test_the_first_example_in_the_docs_plays():
    require(shutil.which("g++"), "g++ is not installed")
    Path("bot.cpp").write_text((ROOT / "docs/cpp.md").read_text().split("```cpp")[1].split("```")[0])
    result = judger_json("match", "bot.cpp", "sample:idle")
    assert result["players"][0]["verdict"] == "OK"
    assert "a Swordsman at [-8,6,2]" in judger("replay", result["log"], "--round", 0).stdout
