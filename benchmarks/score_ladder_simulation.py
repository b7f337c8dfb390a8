"""How often the ladder's interval holds a version's true mean score, with the ladder's own matchmaking.

    python benchmarks/score_ladder_simulation.py

Teams upload throughout, and each upload tends to be stronger, so early and late versions meet different
fields. Some teams upload far more often than others. The truth is a version's expected score against the
versions that are active at that moment. docs/ladder.md has the figures.
"""

import itertools
import random
from collections.abc import Callable, Iterator
from statistics import fmean

from judger.server.ladder.mean_scores import ScoreFit, ScoreTally, next_score_table
from judger.stats.scores import SeatScore
from judger.stats.tally import TableIds

Luck = Callable[[random.Random], float]
LUCKS: dict[str, Luck] = {  # each has a mean of 0
    "normal": lambda rng: rng.gauss(0, 2),
    "slight": lambda rng: rng.gauss(0, 0.2),
    "rare large loss": lambda rng: rng.gauss(0, 0.5) + (-19.4 if rng.random() < 0.03 else 0.6),
}


class SimulatedLadder:
    def __init__(self, teams: int, seats: int, luck: Luck, enough: int, seed: int) -> None:
        self.rng, self.luck, self.enough = random.Random(seed), luck, enough
        self.tally, self.teams, self.active = ScoreTally(seats), dict[int, int](), dict[int, int]()
        self.strengths, self.styles = list[float](), list[int]()
        for team in range(teams):
            self.upload(team, self.rng.gauss(0, 1))

    def upload(self, team: int, strength: float) -> None:
        self.teams[version := len(self.strengths)] = team
        self.strengths.append(strength)
        self.styles.append(self.rng.randrange(3))
        self.active = {one: owner for one, owner in self.active.items() if owner != team} | {version: team}
        self.tally.change_field(self.active)

    def edge(self, version: int, rival: int) -> float:
        """Return what a version wins from a rival on average. Styles beat each other in a circle."""
        circle = (self.styles[version] - self.styles[rival] + 1) % 3 - 1
        return self.strengths[version] - self.strengths[rival] + circle

    def truth(self, version: int) -> float:
        if self.tally.seats == 1:
            return self.strengths[version]
        return fmean(self.edge(version, rival) for rival in self.active if rival != version)

    def play(self, table: TableIds) -> None:
        scores = {}
        for version in table:
            edges = [self.edge(version, rival) for rival in table if rival != version]
            mean = fmean(edges) if edges else self.strengths[version]
            scores[version] = [SeatScore(mean + self.luck(self.rng)) for _ in table]
        self.tally.add(scores)

    def run(self, batches: int | None = None) -> ScoreFit:
        """Play so many batches of sets, with a fit before each, or play until the ladder rests."""
        uploads = {team: list(self.teams.values()).count(team) for team in self.active.values()}
        size = 40 if batches else 200
        for batch in itertools.count():
            fit, tables = ScoreFit(self.tally, self.active, self.enough), list[TableIds]()
            while batch != batches and len(tables) < size:
                seed = self.rng.getrandbits(32)
                table = next_score_table(
                    fit, self.active, tables, {}, seed, uploads=uploads, enough=self.enough
                )
                if not table:
                    break
                tables.append(table)
            if not tables:
                break
            for table in tables:
                self.play(table)
        return fit

    def season(self, uploads: int) -> Iterator[tuple[int, ScoreFit]]:
        """Yield the newest version and the fit, at a random moment after each upload."""
        self.run()
        for _ in range(uploads):
            versions = sorted(self.active, key=self.active.__getitem__)
            [old] = self.rng.choices(versions, [1 / (1 + at) for at in range(len(versions))])
            self.upload(self.active[old], self.strengths[old] + self.rng.gauss(0.2, 0.3))
            yield max(self.active), self.run(self.rng.choice([1, 2, 4, None]))


def coverage(teams: int, seats: int, luck: Luck, seasons: int, uploads: int, enough: int) -> dict[str, float]:
    """Return how often intervals held, for all and for the newest, and the mean errors of new and old."""
    checks = []
    for seed in range(seasons):
        ladder = SimulatedLadder(teams, seats, luck, enough, seed)
        for newest, fit in ladder.season(uploads):
            for version, interval in fit.intervals.items():
                if interval:
                    truth = ladder.truth(version)
                    checks.append(
                        (version, newest, interval[0] <= truth <= interval[1], fit.means[version] - truth)
                    )
    return {
        "held": fmean(held for _, _, held, _ in checks),
        "held, newest": fmean(held for version, newest, held, _ in checks if version == newest),
        "error, newest": fmean(error for version, newest, _, error in checks if version == newest),
        "error, oldest": fmean(error for version, _, _, error in checks if version < teams),
    }


def main() -> None:
    for (teams, seats, seasons), name in itertools.product(
        [(4, 2, 20), (20, 2, 8), (120, 2, 1), (5, 3, 15), (40, 4, 3), (20, 1, 8)], LUCKS
    ):
        found = coverage(teams, seats, LUCKS[name], seasons, uploads=25, enough=400)
        figures = (
            f"{title} {value:{'.1%' if 'held' in title else '+.3f'}}" for title, value in found.items()
        )
        print(f"{teams:>3} teams, {seats} seats, {name:<16}", *figures, sep="  ", flush=True)


if __name__ == "__main__":
    main()
