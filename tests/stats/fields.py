"""Seeded fields of bots whose true strength is known. `python -m tests.stats.fields` prints their figures."""

import numpy as np

from judger.stats.fit import Fit
from judger.stats.pairs import ELO_PER_LOGIT
from judger.stats.round_robin import round_robin
from judger.stats.shared_openings import variance_factors
from judger.stats.spsa import Parameter, start_tuning
from judger.stats.swiss import swiss_round
from judger.stats.tally import Tally

# The first is that of a game with hidden deals. The last two change the scale of Elo, so there the truth is
# known only for equal bots.
STYLES = ("luck in each game", "the opening decides", "strong first seat", "one winner")


def play_set(rng, elos, table, style=STYLES[0]):
    """Each bot performs at its strength plus Gumbel noise, so any two finish in order as Elo says."""
    seats = len(table)
    luck = rng.gumbel(size=(1 if style == "the opening decides" else seats, seats))
    form = np.broadcast_to(elos[list(table)] / ELO_PER_LOGIT + luck, (seats, seats))
    if style == "strong first seat":
        form = form + np.eye(seats)
    places = (-form).argsort().argsort()
    if style == "one winner":
        places = np.minimum(places, 1)
    return [dict(zip(table, game, strict=True)) for game in places.tolist()]


def play_round_robin(rng, elos, seats, times, style=STYLES[0]):
    tally = Tally(seats)
    for table in round_robin(range(len(elos)), seats, times):
        tally.add(play_set(rng, elos, table, style))
    return Fit(range(len(elos)), tally)


def play_swiss(rng, elos, seats, rounds, style=STYLES[0]):
    tally, seed = Tally(seats), rng.integers(2**32)
    for number in range(rounds):
        for table in swiss_round(range(len(elos)), tally, seed, number):
            tally.add(play_set(rng, elos, table, style))
    return Fit(range(len(elos)), tally, swiss=True)


def gauntlet_coverage(rivals, sets, shared, runs):
    """For the challenger. With chance `shared`, an opening decides its set against a rival, for all alike."""
    rng, held = np.random.default_rng([rivals, sets]), []
    for _ in range(runs):
        elos = rng.normal(0, 100, rivals + 1)
        tally, openings = Tally(2), []
        for common in rng.logistic(size=sets):
            luck = np.where(rng.random(rivals) < shared, common, rng.logistic(size=rivals))
            wins = (elos[0] - elos[1:]) / ELO_PER_LOGIT + luck > 0
            openings.append([[{0: 1 - won, rival: int(won)}] * 2 for rival, won in enumerate(wins, start=1)])
            for games in openings[-1]:
                tally.add(games)
        fit = Fit(range(rivals + 1), tally, variance_factors=variance_factors(tally, openings))
        low, high = fit.intervals[0]
        held.append(low <= elos[0] - elos.mean() <= high)
    return np.mean(held)


def hidden_gauntlet_coverage(rivals, sets, runs):
    """For a challenger whose every game has a deal of its own."""
    rng, held = np.random.default_rng([rivals, sets]), []
    for _ in range(runs):
        elos, tally = rng.normal(0, 100, rivals + 1), Tally(2)
        for rival in [*range(1, rivals + 1)] * sets:
            tally.add(play_set(rng, elos, (0, rival)))
        low, high = Fit(range(rivals + 1), tally).intervals[0]
        held.append(low <= elos[0] - elos.mean() <= high)
    return np.mean(held)


def baseline_coverage(entrants, baselines, sets, shared, runs):
    """For entrants that all get the same deals. With chance `shared`, a deal treats them all alike."""
    rng, held = np.random.default_rng([entrants, baselines, sets]), []
    for _ in range(runs):
        elos = rng.normal(0, 100, entrants + baselines)
        tally, openings, anchors = Tally(2), [], range(entrants, len(elos))
        for baseline in [*anchors] * sets:
            own, common = rng.logistic(size=(entrants, 2)), rng.logistic(size=2)
            luck = np.where(rng.random(own.shape) < shared, common, own)
            wins = ((elos[:entrants, None] - elos[baseline]) / ELO_PER_LOGIT + luck > 0).tolist()
            openings.append(
                [[{bot: 1 - won, baseline: int(won)} for won in two] for bot, two in enumerate(wins)]
            )
            for games in openings[-1]:
                tally.add(games)
        fit = Fit(
            range(len(elos)),
            tally,
            anchors=anchors,
            against_anchors=True,
            variance_factors=variance_factors(tally, openings),
        )
        low, high = np.array([*fit.intervals.values()])[:entrants].T + elos[entrants:].mean()
        held.append((low <= elos[:entrants]) & (elos[:entrants] <= high))
    return np.mean(held)


def ranks(elos):
    return 1 + (-np.asarray(elos)).argsort().argsort()


def accuracy(play, bots, seats, length, style, runs, spread=300):
    """The shares of intervals and of ranges of ranks that hold the truth, and the mean error in rank."""
    rng, found = np.random.default_rng([bots, seats, length]), []
    for _ in range(runs):
        elos = rng.normal(0, spread, bots)
        fit = play(rng, elos, seats, length, style)
        low, high = np.array([*fit.intervals.values()]).T + elos.mean()
        best, worst = np.array([*fit.rank_ranges().values()]).T
        true = ranks(elos)
        held = (low <= elos) & (elos <= high)
        found.append([held, (best <= true) & (true <= worst), abs(ranks([*fit.ratings.values()]) - true)])
    return np.mean(found, axis=(0, 2))


def elo_left_after_tuning(parameters, loss, pairs, seed):
    """A bot starts `loss` Elo below its best, and is tuned on games that are won by chance as Elo says."""
    rng = np.random.default_rng(seed)
    ranges = [Parameter(f"p{number}", 0, 1) for number in range(parameters)]
    best = rng.uniform(0.1, 0.9, parameters)
    start = np.where(best < 0.5, best + 0.4, best - 0.4)

    def lost(values):
        return loss * np.mean((np.array([*values.values()]) - best) ** 2) / 0.4**2

    tuning = start_tuning(ranges, {one.name: at for one, at in zip(ranges, start, strict=True)}, seed)
    for _ in range(pairs // tuning.batch):
        gaps = np.array([lost(trial.minus) - lost(trial.plus) for trial in tuning.trials()])
        tuning = tuning.after((2 * rng.binomial(2, 1 / (1 + 10 ** (-gaps / 400))) - 2).tolist())
    return lost(tuning.best())


DESIGNS = {  # how it is played, the bots, the meetings or rounds, and the field's standard deviation
    "10 bots that meet 10 times": (play_round_robin, 10, 10, 300),
    "10 nearly equal bots that meet 10 times": (play_round_robin, 10, 10, 1),
    "30 bots that meet once": (play_round_robin, 30, 1, 300),
    "60 bots, 10 Swiss rounds": (play_swiss, 60, 10, 300),
    "12 bots, 5 Swiss rounds": (play_swiss, 12, 5, 300),
}

if __name__ == "__main__":
    print("Intervals and ranges of ranks that held the truth, with 2, 3, 4 and 8 seats:")
    for name, (play, bots, length, spread) in DESIGNS.items():
        print(name)
        for style in STYLES if spread == 1 else STYLES[:2]:
            found = [
                accuracy(play, bots, seats, length, style, 1200 // bots, spread) for seats in (2, 3, 4, 8)
            ]
            print(f"  {style:<20}", *(f"{held:.1%} {ranked:.1%} |" for held, ranked, _ in found))
    for bots, rounds, runs in ((120, 30, 60), (1000, 15, 2)):
        held, ranked, error = accuracy(play_swiss, bots, 2, rounds, STYLES[0], runs)
        print(f"{bots} bots, {rounds} Swiss rounds: {held:.1%} {ranked:.1%}, off by {error:.2f} places")
    for shared in (0, 0.5, 1):
        found = (f"{gauntlet_coverage(8, sets, shared, 1000):.1%}" for sets in (10, 40))
        print(f"A gauntlet of 10 and of 40 sets against 8, with {shared:.0%} of the luck shared:", *found)
    print(
        "The same with hidden deals:",
        *(f"{hidden_gauntlet_coverage(8, sets, 1000):.1%}" for sets in (10, 40)),
    )
    for entrants, baselines in ((1, 1), (1, 3), (5, 2), (30, 1), (30, 2)):
        runs = max(1000 // entrants, 200)
        found = (f"{baseline_coverage(entrants, baselines, 10, shared, runs):.1%}" for shared in (0, 0.5, 1))
        print(f"{entrants} against {baselines} baselines, with no, half and all luck shared:", *found)
    for parameters, loss in ((1, 100), (4, 30), (4, 200), (12, 200)):
        left = [
            np.mean([elo_left_after_tuning(parameters, loss, pairs, seed) for seed in range(10)])
            for pairs in (512, 2048)
        ]
        print(f"{parameters} parameters, {loss} Elo lost: {left[0]:.1f} and {left[1]:.1f} left")
