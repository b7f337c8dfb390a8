"""The Gymnasium environment, against random play, a function and real bots."""

import shutil

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from judger import learn
from judger.errors import CallerError, GameFault
from judger_logic.miracle.learning import LAYOUT
from tests.support import ROOT

NIM = ROOT / "docs" / "examples" / "nim"
NIM_BOT = NIM.with_name("nim_bot.py")
# It takes one stone each time, in the bot protocol, and fails once the pile is small.
TIRED_BOT = """
import sys
while (pile := int(sys.stdin.read(int(sys.stdin.read(6))))) > {}:
    sys.stdout.buffer.write(b"\\0\\0\\0\\x011")
    sys.stdout.flush()
raise SystemExit("too tired")
"""


def first_legal(seen):
    return int(np.flatnonzero(seen["action_mask"])[0])


def play_out(env, policy, seed):
    """Return every observation of one game, and its last reward and info."""
    seen, _ = env.reset(seed=seed)
    observations, is_over = [seen["observation"].tolist()], False
    while not is_over:
        assert env.action_masks().tolist() == seen["action_mask"].astype(bool).tolist()
        seen, reward, is_over, is_cut, info = env.step(policy(seen))
        assert info["was_legal"] and not is_cut and (is_over or reward == 0)
        observations.append(seen["observation"].tolist())
    return observations, reward, info


def tired_bot(tmp_path, pile):
    (tmp_path / "tired.py").write_text(TIRED_BOT.format(pile))
    return tmp_path / "tired.py"


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("game", "rival"),
    [
        ("miracle", None),
        ("diamond", first_legal),
        (NIM, NIM_BOT),
        pytest.param("miracle", "sample:rush", marks=pytest.mark.slow),
        pytest.param("diamond", "sample:random", marks=pytest.mark.slow),
    ],
)
def test_gymnasiums_own_checker_passes(game, rival):
    with learn.gym_env(game, rival) as env:
        check_env(env)


@pytest.mark.parametrize("seat", [0, 1])
def test_a_bot_and_a_function_that_play_alike_give_the_same_game(tmp_path, seat):
    with learn.gym_env(NIM, tired_bot(tmp_path, 0), seat=seat) as against_bot:
        for seed in (1, 2):
            games = [
                play_out(env, first_legal, seed)
                for env in (against_bot, learn.gym_env(NIM, first_legal, seat=seat))
            ]
            assert games[0] == games[1]
            assert games[0][1] == (1 if (seed + seat) % 2 else -1)


def test_miracle_against_a_bot_is_the_match_of_that_seed_with_the_chosen_deck():
    deck = ("HolyLight", ["Archer", "Swordsman", "Priest"])
    with learn.gym_env("miracle", "sample:rush", seat=0, decks=[deck, None]) as env:
        observations, reward, info = play_out(env, lambda seen: 0, 7)  # it ends every round
    alone = learn.env("miracle", decks=[deck, None])
    alone.reset(seed=7)
    ours, theirs = (
        np.array(one, np.int16).view(LAYOUT)[0] for one in (observations[0], alone.last()[0]["observation"])
    )
    assert ours["sides"][0] == theirs["sides"][0] and (ours["units"][0] == theirs["units"][0]).all()
    assert reward == -1 and "rival_failure" not in info


def test_an_illegal_action_is_replaced_and_said_to_be():
    env = learn.gym_env("diamond", seat=1)
    seen, _ = env.reset(seed=1)
    seen, reward, is_over, _, info = env.step(int(np.flatnonzero(seen["action_mask"] == 0)[0]))
    assert (reward, is_over, info, seen["action_mask"].sum()) == (0, False, {"was_legal": False}, 10)
    with pytest.raises(learn.IllegalAction, match="13 is not in"):
        env.step(13)


def test_a_rival_that_fails_loses_and_its_failure_is_told(tmp_path):
    with learn.gym_env(NIM, tired_bot(tmp_path, 15), seat=0) as env:
        _, reward, info = play_out(env, first_legal, 1)
        assert reward == 1 and "too tired" in info["rival_failure"]
        with pytest.raises(CallerError, match="Call reset"):
            env.step(0)
    env = learn.gym_env(NIM, tired_bot(tmp_path, 99), seat=1)
    with env, pytest.raises(CallerError, match=r"(?s)before your first turn.*too tired"):
        env.reset()


def test_by_score_a_forfeit_is_worth_the_score_and_a_setting_is_checked_as_an_option(tmp_path):
    game = shutil.copytree(NIM, tmp_path / "nim")
    for name, old, new in (
        ("referee.py", "[seat, 1 - seat]", "[70 * seat, 70 - 70 * seat]"),
        ("referee.py", "import Game", "import Game, Option"),
        (
            "referee.py",
            "range(2, 3)",
            'range(2, 3), rank_by="score", options={"sky": Option("day", ["day"], "")}',
        ),
        ("learning.py", "seed, seats", 'seed, seats, *, sky="day"'),
    ):
        (game / name).write_text((game / name).read_text().replace(old, new))
    with learn.gym_env(game, tired_bot(tmp_path, 15), seat=0) as env:
        assert play_out(env, first_legal, 1)[1] == 70
        with pytest.raises(CallerError, match="The option `sky` of nim"):
            env.reset(options={"sky": "dya"})


def test_a_learning_file_that_cannot_meet_a_bot_says_why(tmp_path):
    game = shutil.copytree(NIM, tmp_path / "nim")
    text = (game / "learning.py").read_text()
    (game / "learning.py").write_text(text.replace("def message_for", "def other"))
    with pytest.raises(CallerError, match="needs message_for"):
        learn.gym_env(game, NIM_BOT)
    assert play_out(learn.gym_env(game), first_legal, 1)[1] in (1, -1)
    (game / "learning.py").write_text(text.replace("str(index + 1)", "str(index + 4)"))
    with learn.gym_env(game, NIM_BOT) as env, pytest.raises(GameFault, match=r"its own learning\.py"):
        play_out(env, first_legal, 1)


@pytest.mark.slow
def test_several_environments_step_side_by_side_in_processes_of_their_own():
    envs = gymnasium.vector.AsyncVectorEnv([lambda: learn.gym_env(NIM, NIM_BOT)] * 2, context="spawn")
    envs.reset(seed=1)
    rewards = [envs.step([0, 0])[1] for _ in range(30)]
    envs.close()
    assert np.abs(rewards).sum(axis=0).min() >= 2
