"""The learning environments beside PettingZoo's chess: steps a second of CPU time, on one core.

Each step makes an observation and a mask, and draws one of the legal actions at random.
Chess needs `pip install chess pygame-ce`.
"""

import time
from collections.abc import Callable
from typing import Any

import numpy as np

from judger import learn

REPEATS = 3


def turn_rate(env: Any, steps: int) -> Callable[[], float]:
    rng = np.random.default_rng(0)
    env.reset(seed=0)

    def measure() -> float:
        start = time.process_time()
        for _ in range(steps):
            if env.terminations[env.agent_selection]:
                env.reset()
            legal = np.flatnonzero(env.observe(env.agent_selection)["action_mask"])
            env.step(legal[rng.integers(len(legal))])
        return steps / (time.process_time() - start)

    return measure


def batch_rate(games: int, steps: int, in_numpy: bool = False) -> Callable[[], float]:
    """Measure a batch's steps a second.

    `in_numpy` draws the actions from the masks, where `random_actions` draws them in C++.
    """
    batch, rng = learn.batch("miracle", games, threads=1), np.random.default_rng(0)

    def from_masks(masks: Any) -> Any:
        legal = np.flatnonzero(masks)
        starts = np.searchsorted(legal, np.arange(games + 1) * masks.shape[1])
        return legal[rng.integers(starts[:-1], starts[1:])] % masks.shape[1]

    def measure() -> float:
        start = time.process_time()
        step = batch.reset(seed=0)
        for _ in range(steps):
            step = batch.step(from_masks(step.masks) if in_numpy else batch.random_actions())
        return games * steps / (time.process_time() - start)

    return measure


def rates() -> dict[str, float]:
    """Return the best rate of each. They take turns, so that a busy machine slows them alike."""
    from pettingzoo.classic.chess.chess import raw_env  # without the wrappers, which would slow it

    measures = {
        "PettingZoo's chess": turn_rate(raw_env(), 600),
        "`learn.env`": turn_rate(learn.env("miracle"), 1200),
        "a batch of 256": batch_rate(256, 1500),  # about the length of a random game
        "a batch of 256, with actions drawn in NumPy": batch_rate(256, 1500, in_numpy=True),
        "a batch of 16": batch_rate(16, 3000),
    }
    runs = [{name: measure() for name, measure in measures.items()} for _ in range(REPEATS)]
    return {name: max(run[name] for run in runs) for name in measures}
