"""The batched environment, against the Python one and against wrong calls."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from judger import learn
from judger.errors import CallerError, GameFault
from judger_logic.miracle import learning
from tests.support import ROOT, require

KINDS = np.array(learning.MEANINGS)[:, 0]
LARGEST_DECK = ("InfernoFlame", ["Swordsman", "BlackBat", "Archer"])


@pytest.fixture(autouse=True)
def compiler():
    require(shutil.which("c++"), "needs a C++ compiler")


def by_kind(masks, rng):
    """Each kind of action is as likely as the others, so games are short and have many fights."""
    kinds = [rng.choice(np.unique(KINDS[mask])) for mask in masks]
    return [
        rng.choice(np.flatnonzero(mask & (kind == KINDS))) for mask, kind in zip(masks, kinds, strict=True)
    ]


def peaceful(masks, rng):
    """Summons all that it can and never attacks, so the board fills up."""
    liking = np.select(
        [np.isin(KINDS, [learning.SUMMON, learning.USE_ON_CELL]), KINDS == learning.MOVE], [4, 2]
    )
    liking[0] = 1
    return np.argmax(masks * (liking + rng.random(masks.shape)), axis=1)


def play_beside_python(games, steps, choose, **settings):
    """Returns the actions that were ever legal, and how many games ended."""
    batch, rng = learn.batch("miracle", games, **settings), np.random.default_rng(0)
    step, envs = batch.reset(seed=steps), [learn.env("miracle", **settings) for _ in range(games)]
    for env, seed in zip(envs, step.seeds, strict=True):
        env.reset(seed=seed)
    offered, ended = np.zeros(learning.ACTIONS, bool), 0
    for _ in range(steps):
        actions = choose(step.masks, rng) if choose else batch.random_actions()
        for game, env in enumerate(envs):
            seen = env.last()[0]
            assert env.agent_selection == f"player_{step.seats[game]}"
            assert np.array_equal(seen["observation"], step.observations[game])
            assert np.array_equal(seen["action_mask"], step.masks[game])
            env.step(actions[game])
        offered |= step.masks.any(0)
        step = batch.step(actions)
        for game, env in enumerate(envs):
            assert list(env.rewards.values()) == step.rewards[game].tolist()
            assert env.terminations["player_0"] == step.done[game]
            if step.done[game]:
                ended += 1
                env.reset(seed=step.seeds[game])
    return offered, ended


@pytest.mark.slow
def test_it_agrees_with_the_python_environment():
    offered, ended = play_beside_python(6, 450, by_kind)
    assert ended
    assert set(KINDS[offered]) >= set(KINDS) - {learning.ATTACK_MIRACLE}


@pytest.mark.slow
def test_it_agrees_over_many_games_and_on_the_fullest_board():
    offered, ended = play_beside_python(16, 2000, None)
    assert ended >= 16
    assert set(KINDS[offered]) == set(KINDS)
    play_beside_python(16, 800, by_kind, opening=False, decks=[None, LARGEST_DECK])
    offered, _ = play_beside_python(4, 1600, peaceful, decks=[LARGEST_DECK] * 2)
    assert offered[-90:].any()  # the moves of the last slot


def test_the_number_of_threads_changes_nothing():
    batches = [learn.batch("miracle", 777, threads=threads) for threads in (1, 3, None)]
    steps, ended = [batch.reset(seed=3) for batch in batches], 0
    for turn in range(130):
        assert all(np.array_equal(*pair) for step in steps[1:] for pair in zip(steps[0], step, strict=True))
        steps = [batch.step(batch.random_actions() * (turn % 8 == 0)) for batch in batches]
        ended += steps[0].done.sum()
    assert ended == 777


def test_a_seed_fixes_the_games_and_arrays_can_be_kept():
    batch = learn.batch("miracle", 8)
    first = batch.reset(seed=1)
    kept = first.observations.copy()
    batch.step(batch.random_actions())
    assert np.array_equal(first.observations, kept)
    assert len({*first.seeds, *batch.reset().seeds, *batch.reset(seed=2).seeds}) == 24
    assert np.array_equal(batch.reset(seed=1).observations, kept)


def test_random_actions_are_the_legal_ones_equally_often():
    batch = learn.batch("miracle", 1)
    mask = batch.reset(seed=1).masks[0]
    counts = np.bincount([batch.random_actions()[0] for _ in range(100 * mask.sum())], minlength=len(mask))
    assert np.array_equal(counts > 0, mask)
    assert 55 < counts[mask].min() < counts.max() < 145


@pytest.mark.parametrize(
    ("actions", "complaint"),
    [
        ([0, 2545], "Action 2545 is not legal in game 1"),
        ([-1, 0], "Action -1 is not legal in game 0"),
        ([0, 65536], "not legal in game 1"),
        (np.array([0, 2**63], np.uint64), "not legal in game 1"),
        ([0, 10**30], "object"),
        ([0], r"each of the 2 games.*\(1,\)"),
        ([[0], [0]], r"\(2, 1\)"),
        ([[0], [0, 0]], "uneven"),
        ([0.0, 0.0], "float64"),
        ([False, False], "bool"),
        (None, "object"),
    ],
)
def test_bad_actions_are_explained_and_no_game_is_stepped(actions, complaint):
    batch = learn.batch("miracle", 2)
    batch.reset(seed=1).masks[:] = True  # it does not rely on what it has handed out
    with pytest.raises(learn.IllegalAction, match=complaint):
        batch.step(actions)
    every_other = np.array([0, 9, 0, 9], ">i2")[::2]
    assert batch.step(every_other).observations[:, 0].tolist() == [1, 1]


@pytest.mark.parametrize(
    ("call", "complaint"),
    [
        (lambda: learn.batch("diamond"), "no rules in C"),
        (lambda: learn.batch("miracle", 0), "`games`"),
        (lambda: learn.batch("miracle", 10**9), "`games`"),
        (lambda: learn.batch("miracle", 2, threads=0), "`threads`"),
        (lambda: learn.batch("miracle", 2, decks=[None, ("HolyLight", ["Archer"] * 3)]), "three different"),
        (lambda: learn.batch("miracle", 2).reset(seed=-1), "`seed`"),
        (lambda: learn.batch("miracle", 2).step([0, 0]), "Call reset"),
        (lambda: learn.batch("miracle", 2).random_actions(), "Call reset"),
    ],
)
def test_a_wrong_call_is_explained(call, complaint):
    with pytest.raises(CallerError, match=complaint):
        call()


def test_only_the_first_batch_needs_a_compiler(monkeypatch, tmp_path):
    learn.batch("miracle", 1)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert learn.batch("miracle", 1).reset().masks[0, 0]
    monkeypatch.setenv("JUDGER_CACHE", str(tmp_path))
    learn.env("miracle").reset()
    with pytest.raises(CallerError, match=r"needs a C\+\+17 compiler"):
        learn.batch("miracle", 1)


def test_a_folder_game_can_have_batches():
    batch = learn.batch(ROOT / "docs/examples/nim", 10)
    step = batch.reset(seed=1)
    piles = step.observations[:, 0]
    assert np.array_equal(piles, 20 + step.seeds % 10)
    for _ in range(piles[0]):
        step = batch.step([0] * 10)
    assert step.rewards[0].tolist() == ([1, -1] if piles[0] % 2 else [-1, 1])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("new", "error", "complaint"),
    [
        ("ACTIONS = 4", GameFault, "other sizes"),
        ("ACTIONS = three", CallerError, "(?s)could not build.*three"),
    ],
)
def test_a_faulty_header_is_explained(new, error, complaint):
    header = Path(shutil.copytree(ROOT / "docs/examples/nim", "nim"), "learning.hpp")
    header.write_text(header.read_text().replace("ACTIONS = 3", new))
    with pytest.raises(error, match=complaint):
        learn.batch("nim")
