"""Trains the bot in this folder against random play, from weights of 0, and writes weights.npy."""

import argparse
from pathlib import Path

import numpy as np
from policy import DECK, FEATURES, KIND, LAYOUT, choose

import judger.learn
from judger_logic.miracle.learning import END_ROUND

GAMES = 128  # played at once
STEPS = 40  # of every game, between two changes of the weights
FADING = 0.85  # how much of an action's share in later rewards is left after each of the model's rounds
LEARNING_RATE = 0.05


def progress(step):
    """Return how well seat 0 is doing. Wins come late, so it also counts damage, kills and ground gained."""
    seen = step.observations.view(LAYOUT)[:, 0]
    games, own = np.arange(GAMES), step.seats  # seat 1 sees seat 0 as the second side, and turned round
    points = seen["sides"]["miracle"] + 0.1 * seen["sides"]["kill_points"]
    x, y, present = (seen["units"][name][games, own] for name in ("x", "y", "present"))
    ground = (np.where(own[:, None], y - x, x - y) + 12 * present).sum(1)  # x - y is -12 where it summons
    return points[games, own] - points[games, 1 - own] + 0.01 * ground


def train(updates, seed):
    batch = judger.learn.batch("miracle", GAMES, decks=[DECK, None])
    step, rng = batch.reset(seed), np.random.default_rng(seed)
    weights = np.zeros(len(FEATURES))
    credit = np.zeros(
        (GAMES, len(FEATURES))
    )  # the change that would make each game's latest actions likelier
    squares, results = np.zeros(len(FEATURES)), []

    for update in range(1, updates + 1):
        gradient = np.zeros(len(FEATURES))
        for _ in range(STEPS):
            actions = batch.random_actions()  # the rival's; the model replaces those of seat 0
            if (mine := step.seats == 0).any():
                actions[mine], change = choose(weights, step.observations[mine], step.masks[mine], rng)
                credit[mine] += change
                credit[mine & (KIND[actions] == END_ROUND)] *= FADING
            before, step = step, batch.step(actions)
            reward = np.where(step.done, 5 * step.rewards[:, 0], progress(step) - progress(before))
            gradient += (reward - reward.mean()) @ credit  # more of what came before a gain
            credit[step.done] = 0
            results.extend(step.rewards[step.done, 0] > 0)

        # Each weight moves at about the same pace, however rare its feature is (RMSProp).
        squares = 0.95 * squares + 0.05 * gradient**2
        weights += LEARNING_RATE * gradient / (np.sqrt(squares) + 1e-8)
        if update % 20 == 0 and results:
            print(f"update {update}: won {np.mean(results):.0%} of {len(results)} games", flush=True)
            results = []
    return weights


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--updates", type=int, default=120)
    parser.add_argument("--seed", type=int, default=0)
    weights = train(**vars(parser.parse_args()))
    np.save(Path(__file__).with_name("weights.npy"), weights)
    for name, weight in zip(FEATURES, weights, strict=True):
        print(f"{weight:6.2f}  {name}")
