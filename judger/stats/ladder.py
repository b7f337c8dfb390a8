"""What a ladder plays next, and how it ranks a version that has few games (docs/statistics.md)."""

import math
import random
from collections import Counter
from collections.abc import Iterable, Mapping

import numpy as np

from judger.stats.fit import Fit
from judger.stats.model import logistic
from judger.stats.pairs import ELO_PER_LOGIT
from judger.stats.tally import TableIds

ENOUGH_GAMES = 400  # against equals; they fix a rating to about 35 Elo either way
FIRST_GAMES = 10  # new versions get so many in turn, before any other plays
PROVISIONAL_GAMES = 40  # with fewer, a rating says more about luck than about the version
_LEAST_WORTH = 0.25  # of a game, so that a version that wins or loses everything comes to rest too
_MOST_FOR_TRIES = 4  # times as many games
_ERROR_OF_A_GAME = 2 * ELO_PER_LOGIT  # the standard error of a rating, times the root of its even games


def is_provisional(games: int, enough: int = ENOUGH_GAMES) -> bool:
    """Tell whether a version has too few games for its rating to be shown."""
    return games < min(PROVISIONAL_GAMES, enough)


def ladder_rating(fit: Fit, version: int, enough: int = ENOUGH_GAMES) -> float:
    """Return what a ladder shows and ranks by: the rating, less what luck could have added to it so far.

    The deduction goes by the number of games, since the low end of an interval can fall after a win.
    """
    luck = 2 * _ERROR_OF_A_GAME * (1 / math.sqrt(1 + fit.games[version]) - 1 / math.sqrt(1 + enough))
    return fit.ratings[version] - max(luck, 0)


def games_wanted(enough: int, tries: int) -> float:
    """Return how many even games a version gets, whose team has had so many `tries` rated."""
    return enough * min(max(math.sqrt(tries), 1), _MOST_FOR_TRIES)


def next_tables(
    fit: Fit,
    teams: Mapping[int, int],
    under_way: Iterable[TableIds],
    recent_games: Mapping[int, float],
    count: int,
    seed: int,
    *,
    uploads: Mapping[int, int] | None = None,
    enough: int = ENOUGH_GAMES,
) -> list[TableIds]:
    """Choose up to `count` tables, of one set each. None at all means that the ladder rests.

    `teams` has the team of each active version. `under_way` has every set that `fit` does not know of yet.
    A table is played for its first version, and `recent_games` has, by team, the games that were lately
    played for any of its versions. `uploads` has how many versions each team has had rated: the best of
    many tries is likely to be a lucky one, so it plays longer. Give each call a new `seed`.
    """
    versions = sorted(teams)
    if len(versions) < fit.seats:
        return []
    rng, index = random.Random(f"ladder {seed}"), {version: at for at, version in enumerate(versions)}
    ratings = np.array([fit.ratings[version] for version in versions])
    games = np.array([fit.games[version] for version in versions])
    known = np.clip([fit.even_games[version] for version in versions], _LEAST_WORTH * games, games)
    wanted = np.array([games_wanted(enough, (uploads or {}).get(teams[version], 1)) for version in versions])
    coming = np.zeros(len(versions))
    used = Counter[int]()

    def book(table: TableIds) -> None:
        coming[[index[version] for version in table if version in index]] += fit.seats
        if table[0] in teams:
            used[teams[table[0]]] += fit.seats

    for table in under_way:
        book(table)
    tables: list[TableIds] = []
    while len(tables) < count and len(wanting := np.flatnonzero(known + coming < wanted)):
        use = [recent_games.get(teams[versions[at]], 0) + used[teams[versions[at]]] for at in wanting]
        turn = np.minimum(games + coming, FIRST_GAMES)[wanting]
        seated = [wanting[np.lexsort(((known + coming)[wanting] + use, turn))[0]]]
        guess = rng.gauss(ratings[seated[0]], _ERROR_OF_A_GAME / 2 / math.sqrt(1 + known[seated[0]]))
        # A game tells most against a rival that is about as strong, and whose own rating is known.
        expected = logistic((guess - ratings) / ELO_PER_LOGIT)
        weights = (expected * (1 - expected)) ** 4 * (known + 1) / (known + 10) / (
            fit.seats + coming
        ) + 1e-300
        while len(seated) < fit.seats:
            weights[seated] = 0
            seated += rng.choices(range(len(versions)), weights.tolist())
        tables.append(tuple(versions[at] for at in seated))
        book(tables[-1])
    return tables
