"""The PettingZoo environments, and the numbers that they give to actions and positions."""

import copy
import pickle
import random
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test

from judger import learn
from judger.errors import CallerError, GameFault
from judger.games import find_game
from judger_logic.diamond.rules import VALUES, Position
from judger_logic.miracle import learning
from judger_sdk.miracle import Deck, Move, Simulator, Surrender
from tests.support import ROOT

NIM = ROOT / "docs" / "examples" / "nim"
CREATURES = ("Swordsman", "BlackBat", "Archer")


def started(game, seed=1, **settings):
    env = learn.env(game, **settings)
    env.reset(seed=seed)
    return env


def legal(env):
    return np.flatnonzero(env.last()[0]["action_mask"])


def named(position, seat):
    return np.array(learning.observe(position, seat)).view(learning.LAYOUT)[0]


@pytest.mark.filterwarnings("ignore:Observation")  # its advice against dicts, which its own chess has too
@pytest.mark.parametrize("game", ["miracle", "diamond", NIM])
def test_pettingzoos_own_tests_pass(game):
    api_test(learn.env(game), num_cycles=1500)
    seed_test(lambda: learn.env(game), num_cycles=100)


@pytest.mark.parametrize("artifact", ["HolyLight", "SalamanderShield", "InfernoFlame", "WindBlessing"])
def test_every_legal_action_has_exactly_one_index(artifact):
    rng, position = random.Random(1), Simulator.from_seed(1, [Deck(artifact, CREATURES)] * 2)
    for _ in range(300):
        actions, indices = position.legal_actions(), learning.legal_indices(position)
        assert [learning.action_at(position, index) for index in indices] == actions
        assert len(set(indices)) == len(actions)
        action = rng.choice(actions)
        assert learning.index_of(position, action) == indices[actions.index(action)]
        position.apply(action)


def test_the_numbering_that_trained_models_rely_on_stays():
    assert (learning.ACTIONS, learning.OBSERVATION_SHAPE) == (2546, (689,))
    assert len(set(learning.MEANINGS)) == learning.ACTIONS
    assert learning.MEANINGS[0].kind == learning.END_ROUND
    assert learning.MEANINGS[-1] == (learning.MOVE, 18, 0, 0, 0, 5, 0)


def test_what_has_no_index_or_no_action_is_refused():
    position = Simulator()
    for action in (Surrender(), Move(3, (0, 0, 0))):
        with pytest.raises(ValueError, match="has no index"):
            learning.index_of(position, action)
    for index, complaint in [(-1, "from 0 to 2545"), (2546, "from 0 to 2545"), (2545, "no unit in slot 18")]:
        with pytest.raises(ValueError, match=complaint):
            learning.action_at(position, index)


def test_an_observation_names_its_numbers_and_turns_the_board_for_camp_1():
    position = Simulator()
    position.place(0, "Archer", 2, (-3, 5, -2))
    position.barracks[2], position.miracles[1] = 1, 17
    first, second = named(position, 0), named(position, 1)
    archer = (1, 0, 2, -3, 5, 2, 3, 3, 3, 4, 3, 0, 1, 1, 0, 0)
    assert first["units"][0, 0].item() == archer
    assert second["units"][1, 0].item() == (1, 0, 2, 3, -5, *archer[5:])
    assert first["units"]["present"].sum() == 1
    assert [seen["barracks"].tolist() for seen in (first, second)] == [[0, 0, -1, 0], [0, 0, 0, 1]]
    assert [seen["sides"]["miracle"].tolist() for seen in (first, second)] == [[30, 17], [17, 30]]
    assert first["sides"]["stocks"]["free"][0].tolist() == [2, 6, 3]
    assert [seen["to_act"] for seen in (first, second)] == [1, 0]


def test_decks_and_openings_are_set_or_drawn_from_the_seed():
    decks = [Deck("WindBlessing", CREATURES), ("InfernoFlame", ["Priest", "Archer", "FrostDragon"])]
    plain = [Deck(artifact, tuple(creatures)) for artifact, creatures in decks]
    env = started("miracle", 7, decks=decks)
    assert learning.frame(env.position) == Simulator.from_seed(7, plain).to_state()
    env.reset(options={"opening": False})
    assert learning.frame(env.position) == Simulator(plain).to_state()
    sides = [started("miracle", seed, decks=[decks[0], None]).position.sides for seed in range(30)]
    assert [len({pair[camp].artifact for pair in sides}) for camp in (0, 1)] == [1, 4]


def test_a_seed_fixes_the_later_games_too():
    def three_games():
        env = started("miracle", np.int64(5))
        return [env.reset() or learning.frame(env.position) for _ in range(3)]

    assert three_games() == three_games()
    assert len(set(three_games())) == 3


def test_a_diamond_seat_sees_no_pawn_but_the_one_that_it_must_place():
    env = started("diamond")
    env.position = Position([VALUES, (4, 1, 2, 3, 5, 6)])
    assert not env.observe("player_1")["observation"][:-1].any()
    env.step(12)
    assert env.observe("player_0")["observation"].tolist() == [0] * 12 + [1] + [0] * 13 + [0, 0]
    assert env.observe("player_1")["observation"].tolist() == [0] * 13 + [0] * 12 + [1] + [4, 1]
    assert not env.observe("player_0")["action_mask"].any()


def test_the_winner_gets_1_and_a_draw_0():
    seen = set()
    for seed in range(40):
        env, rewards = started("diamond", seed), {}
        for agent in env.agent_iter():
            _, rewards[agent], done, _, _ = env.last()
            env.step(None if done else random.Random(seed).choice(legal(env)))
        seen.add((env.position.winner, rewards["player_0"], rewards["player_1"]))
    assert seen == {(0, 1, -1), (1, -1, 1), (None, 0, 0)}
    with pytest.raises(CallerError, match="Call reset"):
        env.step(0)


@pytest.mark.parametrize("game", ["miracle", "diamond"])
@pytest.mark.parametrize("action", [2545, -1, 10**30, 1.0, "1", None, [0, 1]])
def test_an_illegal_action_is_explained_and_changes_nothing(game, action):
    env = started(game)
    with pytest.raises(learn.IllegalAction, match=r"not legal for player_0|one whole number"):
        env.step(action)
    assert env.position == started(game).position


@pytest.mark.parametrize(
    ("game", "arguments", "complaint"),
    [
        ("netroboter", {}, "has no learning.py"),
        ("chess", {}, "no game chess"),
        ("diamond", {"decks": 1}, "no setting `decks`. It has none"),
        ("miracle", {"deck": 1}, "It has decks, opening"),
        ("miracle", {"decks": None}, "one deck for each"),
        ("miracle", {"decks": ("HolyLight", CREATURES)}, "one deck for each"),
        ("miracle", {"decks": [("Light", CREATURES), None]}, "not 'Light'"),
        ("miracle", {"decks": [None, ("HolyLight", ["Archer"] * 3)]}, "three different"),
        ("miracle", {"decks": [None, ("HolyLight", ["Archer", "Priest", "Inferno"])]}, "three different"),
        ("miracle", {"opening": 7}, "True or False"),
        ("miracle", {"seats": 3}, "takes 2"),
        ("miracle", {"render_mode": "rgb_array"}, "ansi"),
    ],
)
def test_a_wrong_call_is_explained(game, arguments, complaint):
    with pytest.raises(CallerError, match=complaint):
        learn.env(game, **arguments)


def test_a_step_before_the_first_reset_is_explained():
    with pytest.raises(AttributeError, match="Call reset"):
        learn.env("diamond").step(0)


@pytest.mark.parametrize(("game", "text"), [("miracle", "30"), ("diamond", "Blue must place")])
def test_the_board_is_drawn(game, text, capsys):
    drawn = started(game, render_mode="ansi").render()
    started(game, render_mode="human")
    assert text in drawn
    assert capsys.readouterr().out == drawn + "\n"


@pytest.mark.parametrize("game", ["miracle", "diamond", NIM])
def test_an_environment_is_copied_and_pickled(game):
    env = started(game)
    for copied in (copy.deepcopy(env), pickle.loads(pickle.dumps(env))):
        assert copied.position == env.position
        copied.step(legal(copied)[0])
        assert copied.position != env.position


def test_faults_in_a_folders_declaration_are_named_and_leave_its_rules_version_alone():
    source = Path(shutil.copytree(NIM, "nim"), "learning.py")
    source.write_text(source.read_text().replace("(2,)", "(3,)"))
    with pytest.raises(GameFault, match="OBSERVATION_SHAPE"):
        started("nim").last()
    source.write_text(source.read_text().replace("def rewards", "def prizes"))
    with pytest.raises(GameFault, match="lacks rewards"):
        learn.env("nim")
    assert find_game("nim").version == find_game(NIM).version


def test_fractions_are_never_cut_off():
    source = Path(shutil.copytree(NIM, "nim"), "learning.py")
    source.write_text(source.read_text().replace('[position["pile"],', "[0.5,"))
    with pytest.raises(GameFault, match="two floats"):
        started("nim").last()
    source.write_text(source.read_text().replace("(0, 29)", "(0.0, 1.0)"))
    assert started("nim").last()[0]["observation"].tolist() == [0.5, 1]


def test_without_the_extra_it_says_how_to_install_it():
    script = "import sys, judger; assert 'numpy' not in sys.modules;"
    script += "sys.modules['pettingzoo'] = sys.modules['gymnasium'] = None; judger.learn.env('diamond')"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "pip install 'judger[learn]'" in done.stderr.splitlines()[-1]
