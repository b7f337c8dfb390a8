import json
import random
import sys
import tarfile
from importlib import import_module
from pathlib import Path

import numpy
import pytest
from playwright.sync_api import expect

from judger.conformance.checks import check_game
from judger.match.settings import make_settings
from judger.replay.timeline import load_timeline
from judger.web.page import render_page
from judger_families.kaggle import library
from judger_logic.referee import Send, Show, Verdict
from tests.browser import HOSTILE, played
from tests.families.support import commands_of, require_library
from tests.support import judger, judger_json

pytest_plugins = ["tests.browser"]

SEED = 20_000_123
# The game, its seats, one of its agents, and an action that is invalid there.
GAMES = [
    ("connectx", 2, "random", 7),
    ("hungry_geese", 4, "greedy", "UP"),
    ("halite", 4, "random", {"0-1": "UP"}),
    ("kore_fleets", 2, "balanced", None),
    ("orbit_wars", 2, "starter", None),
    ("planet_wars", 2, "random", None),
]


@pytest.fixture(autouse=True)
def kaggle():
    require_library("kaggle_environments")
    library.defer_package()
    return sys.modules[library.PACKAGE]


def make(kaggle, name, steps):
    """Make Kaggle's runner as `kaggle_environments.make` does, which would first import every game."""
    game = import_module(f"{library.PACKAGE}.envs.{name}.{name}")
    parts = {key: getattr(game, key) for key in ("agents", "html_renderer", "interpreter", "renderer")}
    kaggle.core.register(name, parts | {"specification": game.specification})
    seeds = {key: SEED for key in ("randomSeed", "seed") if key in game.specification["configuration"]}
    return kaggle.core.make(name, {"episodeSteps": steps, **seeds})


def without_times(state):
    state = json.loads(json.dumps(state))
    for agent in state:
        agent["observation"].pop("remainingOverageTime", None)
    return state


def compare_with_the_runner(kaggle, name, seats, agent, mishap, steps):
    """Seat 0 meets with `mishap` in its third turn. Both must tell the same, and reach the same states."""
    env, turns = make(kaggle, name, steps), [[] for _ in range(seats)]

    def recorded(seat):
        def act(observation, configuration):
            told, luck, function = json.loads(json.dumps(observation)), random.getstate(), env.agents[agent]
            action = function(*[observation, configuration][: function.__code__.co_argcount])
            random.setstate(luck)  # here an agent would share the game's generator
            action = mishap if mishap is not None and (seat, len(turns[seat])) == (0, 2) else action
            turns[seat].append((told, action))
            if action is Verdict.RE:
                raise ValueError
            return kaggle.errors.DeadlineExceeded() if action is Verdict.TLE else action

        return act

    random.seed(SEED)
    theirs = env.run([recorded(seat) for seat in range(seats)])

    def answer(seat, text):
        told, action = turns[seat].pop(0)
        assert json.loads(text)["observation"] | {"remainingOverageTime": 0} == told | {
            "remainingOverageTime": 0
        }
        return action if isinstance(action, Verdict) else json.dumps(action)

    commands = commands_of(f"kaggle:{name}", seats, SEED, answer, episodeSteps=steps)
    frames = [json.loads(show.frame)["state"] for show in commands if type(show) is Show]
    assert frames == [without_times(state) for state in theirs]
    assert commands[-1].summary["rewards"] == [one.reward for one in theirs[-1]]
    assert not any(str(SEED) in repr(command) for command in commands)
    return commands[-1]


@pytest.mark.slow
@pytest.mark.parametrize(("name", "seats", "agent", "invalid"), GAMES)
def test_every_state_equals_that_of_kaggles_runner(kaggle, name, seats, agent, invalid):
    compare_with_the_runner(kaggle, name, seats, agent, None, 60)
    for mishap in filter(None, (invalid, Verdict.RE, Verdict.TLE)):
        finish = compare_with_the_runner(kaggle, name, seats, agent, mishap, 8)
        assert finish.summary["rewards"][0] is not None or finish.scores[0] < min(finish.scores[1:])


def test_a_match_neither_uses_nor_moves_the_global_generators():
    def geese():
        return commands_of("kaggle:hungry_geese", 8, 3, lambda seat, text: '"EAST"')

    random.seed(1), numpy.random.seed(1)
    first = geese()
    commands_of("kaggle:halite", 2, 3, lambda seat, text: "{}", episodeSteps=3)
    assert (random.random(), numpy.random.rand()) == (
        random.Random(1).random(),
        numpy.random.RandomState(1).rand(),
    )
    assert geese() == first


def test_a_hidden_field_is_in_no_message_or_frame(kaggle, monkeypatch):
    fields = import_module(f"{library.PACKAGE}.envs.connectx.connectx").specification["observation"]
    monkeypatch.setitem(fields, "secret", {"type": "integer", "default": 4711, "hidden": True})
    commands = commands_of("kaggle:connectx", 2, 1, lambda seat, text: "0", columns=9)
    assert "4711" not in repr([command for command in commands if type(command) in (Send, Show)])


@pytest.mark.parametrize(
    ("name", "action", "legal"),
    [
        ("connectx", "3.0", "3"),
        ("connectx", "NaN", "3"),
        ("kore_fleets", '{"0-1": 5}', "{}"),
        ("kore_fleets", '{"self": 1e999}', "{}"),
        ("kore_fleets", '{"0-1": ' + "[" * 600 + "]" * 600 + "}", "{}"),
    ],
    ids=lambda value: value[:16],
)
def test_an_action_that_would_stop_kaggles_runner_only_loses(name, action, legal):
    finish = commands_of(f"kaggle:{name}", 2, 1, lambda seat, text: legal if seat else action)[-1]
    assert finish.summary["statuses"] == ["INVALID", "DONE"]
    assert finish.scores[0] < finish.scores[1] and finish.verdicts[0][0] == Verdict.IA


HALITE_AGENT = """
from kaggle_environments.envs.halite.helpers import *
import sys
sys.path.append("/kaggle_simulations/agent/lib")
from ways import read
WAY = read() + open("/kaggle_simulations/agent/weights/end.txt").read()
print("loaded", "__file__" in globals())

def helper():
    raise ValueError

def agent(obs, config):
    print("step", obs.step, obs["step"], config.size)
    board = Board(obs, config)
    for ship in board.current_player.ships:
        ship.next_action = ShipAction[WAY]
    return board.current_player.next_actions

if __name__ == "__main__":
    helper()
"""


@pytest.mark.slow
def test_agents_run_unchanged_and_their_log_verifies():
    Path("main.py").write_text(HALITE_AGENT)
    Path("lib").mkdir(), Path("weights").mkdir()
    Path("lib/ways.py").write_text("read = lambda at='/kaggle_simulations/agent': open(f'{at}/w.bin').read()")
    Path("w.bin").write_text("NOR"), Path("weights/end.txt").write_text("TH")
    with tarfile.open("submission.tar.gz", "w:gz") as archive:
        for name in "main.py", "lib", "weights", "w.bin":
            archive.add(name)
    Path("one.py").write_text("def act(obs):\n    return {} if obs.step < 2 else 1 / 0\n")
    Path("whole.py").write_text("from kaggle_environments import make\nmake('connectx')\nact = lambda: {}\n")
    Path("none.py").write_text("x = 1\n")
    assert "1 file" in judger("pack", "whole.py", "--game", "kaggle:halite").stdout
    bots = ["submission.tar.gz", "one.py", "whole.zip", "none.py"]
    timeline = played(Path.cwd(), "--game", "kaggle:halite", "--option", "episodeSteps=5", *bots)
    players = timeline.result["players"]
    assert [player["verdict"] for player in players] == ["OK", "RE", "OK", "RE"]
    assert timeline.result["summary"]["rewards"] == [5000, None, 5000, None]
    assert "ZeroDivisionError" in players[1]["detail"] and "launcher" not in players[1]["detail"]
    assert "defines no function" in players[3]["detail"]
    assert timeline.seat_rounds[1, 0].prints == "loaded False\nstep 0 0 21\n"
    assert json.loads(timeline.steps[-1].frame)["state"][0]["action"] == {"0-1": "NORTH"}
    assert judger_json("replay", "match.jsonl.gz", "--verify")["status"] == "verified"


NUMPY_ACTIONS = [
    ("connectx", "numpy.int64(3)"),
    ("hungry_geese", "numpy.str_('EAST')"),
    ("orbit_wars", "[[numpy.int64(home[0]), numpy.float32(0.5), numpy.int32(2)]]"),
    ("orbit_wars", "[numpy.array([home[0], 1, 2])]"),
    ("orbit_wars", "numpy.array([[home[0], 1, 2]])"),
    ("planet_wars", "[(numpy.int64(home[0]), numpy.int64(0), numpy.int64(2))]"),
    ("planet_wars", "([home[0], 0, 2],)"),
]


@pytest.mark.parametrize(("name", "action"), NUMPY_ACTIONS)
def test_numpys_values_and_tuples_count_as_in_the_runner(kaggle, monkeypatch, name, action):
    monkeypatch.setitem(sys.modules, "judger_game.library", library)
    encoded = import_module("judger_families.kaggle.launcher").encoded

    def act(observation):
        owner = {"orbit_wars": 1, "planet_wars": 3}.get(name)
        homes = [one for one in observation.get("planets", []) if one[owner] == observation["player"]]
        return eval(action, {"numpy": numpy, "home": homes and homes[0]})

    def outcome(state):
        return state[0]["status"], state[0]["reward"], state[0]["observation"].get("fleets")

    env = make(kaggle, name, 2)
    random.seed(SEED)
    theirs = outcome(env.run([act, act])[-1])
    commands = commands_of(
        f"kaggle:{name}",
        2,
        SEED,
        lambda _, text: encoded(act(json.loads(text)["observation"])),
        episodeSteps=2,
    )
    assert outcome(json.loads(commands[-2].frame)["state"]) == theirs


@pytest.mark.slow
def test_a_slow_turn_is_paid_from_the_bank_until_that_is_empty():
    Path("slow.py").write_text(
        "import time\n\ndef act(obs):\n    print(obs.remainingOverageTime)\n"
        "    time.sleep({0: 0, 2: 0.6}.get(obs.step, 60))\n    return 0\n"
    )
    timeline = played(
        Path.cwd(), "--game", "kaggle:connectx", "--time-scale", 0.02, "slow.py", "sample:random"
    )
    banks = [float(timeline.seat_rounds[number, 0].prints) for number in (3, 5)]
    assert banks[1] < banks[0] <= 60
    assert timeline.result["summary"] == {"rewards": [None, 0], "statuses": ["TIMEOUT", "DONE"]}


@pytest.mark.slow
@pytest.mark.parametrize("name", ["connectx", "hungry_geese"])
def test_it_passes_the_checks(name):
    settings = make_settings(f"kaggle:{name}", options={"episodeSteps": 10})
    assert [check for check in check_game(settings).checks if not check.ok] == []


@pytest.mark.slow
def test_the_games_own_player_follows_the_viewer_and_reaches_nothing(browser_tab):
    played(Path.cwd(), "--game", "kaggle:hungry_geese", "sample:greedy", "sample:greedy", "--seed", 1)
    timeline, loaded = load_timeline("match.jsonl.gz"), []
    timeline.names[0] = HOSTILE
    Path("page.html").write_text(render_page(timeline, start_round=1), encoding="utf-8")
    browser_tab.on("requestfinished", lambda request: loaded.append(request.url[:5]))
    browser_tab.goto(Path("page.html").absolute().as_uri())
    player = browser_tab.locator("#own-player").element_handle().content_frame()
    expect(player.locator("canvas").first).to_be_attached()
    picture = "[...document.querySelectorAll('canvas')].map((canvas) => canvas.toDataURL()).join()"
    before = player.evaluate(picture)
    browser_tab.keyboard.press("End")
    player.wait_for_function(f"(before) => {picture} !== before", arg=before)
    assert player.evaluate("origin") == "null"
    assert (
        player.evaluate("() => { try { return parent.document.title } catch (error) { return error.name } }")
        == "SecurityError"
    )
    assert set(loaded) <= {"file:", "data:"}
