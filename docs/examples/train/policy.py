"""The model, which training and the bot share: it rates each legal action, and draws one by its rating."""

import numpy as np

from judger_logic.miracle import learning

DECK = ("InfernoFlame", ["Swordsman", "Archer", "FrostDragon"])
ENEMY_MIRACLE = (7, -7)  # as both seats see it
LAYOUT = np.dtype(learning.LAYOUT)
KIND, UNIT, TARGET, STOCK, LEVEL, X, Y = np.array(learning.MEANINGS).T  # by index

# What the model knows of an action. Whether each is good or bad, it has to learn.
FEATURES = [
    "end the round",
    "summon: its level",
    "summon: a Swordsman",
    "summon: an Archer",
    "use the artifact",
    "attack the miracle",
    "attack a unit",
    "attack a unit: it dies",
    "move: steps nearer the enemy miracle",
    "move: steps nearer the nearest enemy",
]


def distance(x, y):
    return np.maximum(np.maximum(abs(x), abs(y)), abs(x + y))


def describe(observations, game, action):
    """Return a row for each feature, and a column for each pair of a game and an action in it."""
    units = observations.view(LAYOUT)["units"][:, 0]
    friends, enemies = units[:, 0], units[:, 1]
    kind, unit = KIND[action], UNIT[action]
    summons, attacks, moves = kind == learning.SUMMON, kind == learning.ATTACK, kind == learning.MOVE

    def steps_nearer(to_x, to_y):
        """Measure each action's approach, where `to_x` and `to_y` lead from each friend to its goal."""
        x, y = to_x[game, unit], to_y[game, unit]
        return moves * (distance(x, y) - distance(x - X[action], y - Y[action]))

    to_x, to_y = (enemies[axis][:, None, :] - friends[axis][:, :, None] for axis in "xy")
    nearest = np.where(enemies["present"][:, None, :], distance(to_x, to_y), 99).argmin(2)[..., None]
    to_nearest = (np.take_along_axis(to, nearest, 2)[..., 0] for to in (to_x, to_y))
    features = [
        kind == learning.END_ROUND,
        LEVEL[action],
        summons & (STOCK[action] == 0),
        summons & (STOCK[action] == 1),
        kind == learning.USE_ON_CELL,
        kind == learning.ATTACK_MIRACLE,
        attacks,
        attacks & (friends["atk"][game, unit] >= enemies["hp"][game, TARGET[action]]),
        steps_nearer(ENEMY_MIRACLE[0] - friends["x"], ENEMY_MIRACLE[1] - friends["y"]),
        steps_nearer(*to_nearest) * enemies["present"][game, 0],
    ]
    return np.array(features, np.float32)


def choose(weights, observations, masks, rng):
    """Return an action for each game, and the change of the weights that would make that action likelier."""
    game, action = np.divmod(np.flatnonzero(masks), learning.ACTIONS)  # all legal ones, game after game
    starts = np.searchsorted(game, range(len(masks)))
    features = describe(observations, game, action)

    ratings = weights @ features
    chances = np.exp(ratings - np.maximum.reduceat(ratings, starts)[game])
    chances /= np.add.reduceat(chances, starts)[game]  # those of each game now add up to 1
    # In their running total, game 0 owns the stretch from 0 to 1, game 1 that from 1 to 2, and so on.
    points = np.arange(len(masks)) + rng.uniform(1e-6, 1 - 1e-6, len(masks))
    chosen = np.searchsorted(np.cumsum(chances), points)

    expected = np.add.reduceat(features * chances, starts, axis=1)
    return action[chosen], (features[:, chosen] - expected).T
