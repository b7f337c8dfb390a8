"""How soon a new version finds its place, on judger's ladder and on an online OpenSkill one.

    python benchmarks/ladder_simulation.py

It needs the `openskill` package. docs/statistics.md has the method and the figures.
"""

import random
from collections.abc import Iterator
from copy import deepcopy
from statistics import fmean, median

from openskill.models import PlackettLuce

from judger.stats.fit import Fit
from judger.stats.ladder import ladder_rating, next_tables
from judger.stats.pairs import expected_score
from judger.stats.tally import Tally

TEAMS, SPREAD, CHANGE = 120, 300, 150  # the standard deviations, in Elo, of teams and of an upload's change
FIELDS, UPLOADS = 4, 25
CHECKS = (10, 20, 40, 60, 100, 150, 200, 300, 400)  # numbers of the new version's games
NEW = TEAMS  # the new version's id; the others have their team's

Scores = dict[int, float]  # by active version


def play(rng: random.Random, elos: list[float], bot: int, rival: int) -> dict[int, int]:
    won = rng.random() < expected_score(elos[bot] - elos[rival])
    return {bot: 1 - won, rival: int(won)}


def run_ladder(rng: random.Random, elos: list[float], teams: dict[int, int], tally: Tally) -> Iterator[Fit]:
    """Fits again after every few tables, and ends when the ladder rests."""
    while True:
        yield (fit := Fit(range(len(elos)), tally))
        count = 1 + fit.games[NEW] // 20 if NEW in teams else TEAMS
        if not (tables := next_tables(fit, teams, [], {}, count, rng.getrandbits(32))):
            return
        for table in tables:
            tally.add([play(rng, elos, *table) for _ in table])


class OnlineLadder:
    """Updates two ratings after each game. A rival is one of the ten nearest in rating."""

    def __init__(self) -> None:
        self.model = PlackettLuce()
        self.ratings = {version: self.model.rating() for version in range(TEAMS)}

    def upload(self, team: int) -> None:
        """Give the new version the team's rating, with a newcomer's uncertainty."""
        self.ratings[NEW] = self.model.rating(mu=self.ratings.pop(team).mu)

    def play_pair(self, rng: random.Random, elos: list[float], bot: int) -> None:
        ratings = self.ratings
        nearest = sorted(ratings.keys() - {bot}, key=lambda other: abs(ratings[other].mu - ratings[bot].mu))
        rival = rng.choice(nearest[:10])
        for _ in range(2):
            ranks = [float(place) for place in play(rng, elos, bot, rival).values()]
            [ratings[bot]], [ratings[rival]] = self.model.rate([[ratings[bot]], [ratings[rival]]], ranks)


def rank(scores: Scores) -> int:
    return sum(score > scores[NEW] for score in scores.values())


def one_upload(
    rng: random.Random, elos: list[float], tally: Tally, online: OnlineLadder
) -> dict[str, list[int]]:
    """Return how many places too low each way of ranking puts a new version, at each of CHECKS."""
    team = rng.randrange(TEAMS)
    elos = [*elos, rng.gauss(elos[team], CHANGE)]
    teams = {version: version for version in range(TEAMS) if version != team} | {NEW: team}
    fits = list(run_ladder(rng, elos, teams, Tally(2, tally.meetings.values())))
    fits = [next((fit for fit in fits if fit.games[NEW] >= games), fits[-1]) for games in CHECKS]
    online, means, ordinals = deepcopy(online), [], []
    online.upload(team)
    for games in range(2, CHECKS[-1] + 1, 2):
        online.play_pair(rng, elos, NEW)
        if games in CHECKS:
            means.append({version: one.mu for version, one in online.ratings.items()})
            ordinals.append({version: one.ordinal() for version, one in online.ratings.items()})
    ways = {
        "judger, the fit": [{version: fit.ratings[version] for version in teams} for fit in fits],
        "judger, as shown": [{version: ladder_rating(fit, version) for version in teams} for fit in fits],
        "OpenSkill, the mean": means,
        "OpenSkill, as shown": ordinals,
    }
    true = rank({version: elos[version] for version in teams})
    return {way: [rank(scores) - true for scores in checks] for way, checks in ways.items()}


def main() -> None:
    rng, uploads = random.Random(1), []
    for _ in range(FIELDS):
        elos, tally, online = [rng.gauss(0, SPREAD) for _ in range(TEAMS)], Tally(2), OnlineLadder()
        *_, fit = run_ladder(rng, elos, {version: version for version in range(TEAMS)}, tally)
        games = sum(fit.games.values()) // 2
        print(f"The ladder rested after {games:,} games.")
        for pair in range(games // 2):
            online.play_pair(rng, elos, pair % TEAMS)
        uploads += [one_upload(rng, elos, tally, online) for _ in range(UPLOADS)]

    print(f"{'games':<40}", *(f"{games:>5}" for games in CHECKS))
    for way in uploads[0]:
        errors = [upload[way] for upload in uploads]
        checks = list(zip(*errors, strict=True))
        print(f"{way + ', within 5':<40}", *(f"{fmean(abs(e) <= 5 for e in at):>5.0%}" for at in checks))
        print(f"{'  more than 5 too high':<40}", *(f"{fmean(e < -5 for e in at):>5.0%}" for at in checks))
        stays = [
            next((games for at, games in enumerate(CHECKS) if max(map(abs, one[at:])) <= 5), float("inf"))
            for one in errors
        ]
        print(f"  median games until it stays within 5: {median(stays):g}")


if __name__ == "__main__":
    main()
