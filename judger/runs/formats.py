"""Turns a plan into sets. The same plan, seed and results give the same sets, so every format resumes."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

from judger.errors import CallerError, parameter
from judger.runs.plan import COMPARE, GAUNTLET, KNOCKOUT, MAX_GAMES, ROUND_ROBIN, SWISS, Plan
from judger.runs.ranking import Ranking
from judger.runs.rules import MapShares, nth_map, shared_seed
from judger.runs.schedule import (
    Entrant,
    Fixture,
    ScheduledSet,
    Table,
    baseline_seed,
    own_seed,
    table_name,
    table_of,
)
from judger.runs.store import Store
from judger.stats.knockout import Duel, bracket, duel_winner
from judger.stats.tally import Tally


class Schedule:
    """The sets of a plan. It stores some of them at once, so make it in the plan's transaction."""

    def __init__(
        self,
        store: Store,
        plan: Plan,
        bots: Sequence[Entrant],
        seed: int,
        ranking: Ranking,
        maps: Iterable[str],
    ) -> None:
        self._store, self._plan, self._seed, self._ranking = store, plan, seed, ranking
        self._maps = sorted(maps)  # so that the order in which they are named changes no game
        self._shares = MapShares(self._maps)
        self._entrants = [bot for bot in bots if not bot.is_baseline]
        # A comparison's bots are the user's own, so they may meet a hidden deal twice.
        self.same_deal = plan.format == COMPARE or plan.seats == 1 or not store.get("hides_deals")
        self._rivals_share_seeds = self.same_deal and not store.get("has_own_seeds")
        self.games = 0  # in all, as far as that is known
        if plan.is_sequential:
            self.games = plan.games
        elif plan.seats == 1:
            self._alone(bots)
        else:
            self._together([bot for bot in bots if bot.is_baseline])

    def _alone(self, bots: Sequence[Entrant]) -> None:
        """Give all bots, with the baselines, the same seeds and maps."""
        self.games = len(bots) * self._plan.sets
        _check_size(self.games)
        for number in range(self._plan.sets):
            seed, map = shared_seed(self._seed, number), nth_map(self._maps, number)
            for bot in bots:
                self._store.schedule((bot,), number, seed, [0], map=map)

    def _together(self, baselines: list[Entrant]) -> None:
        plan = self._plan
        count, others = len(self._entrants), plan.seats - 1
        tables = {
            ROUND_ROBIN: math.comb(count, 2) // math.comb(plan.seats, 2),
            SWISS: plan.rounds * (count // plan.seats),
        }.get(plan.format, (count - 1) // others)
        _check_size(count * len(baselines) // others * plan.baseline_games + plan.games * tables)
        self._against_baselines([baselines[n : n + others] for n in range(0, len(baselines), others)])
        if plan.format in (GAUNTLET, COMPARE):
            self._gauntlet()
        elif plan.format == ROUND_ROBIN:
            self._round_robin()
        elif plan.format == SWISS:
            self.games += plan.rounds * (count // plan.seats) * plan.sets * plan.seats
        elif plan.format == KNOCKOUT:
            self.games += (count - 1) * plan.sets * 2

    def stages(self) -> Iterator[Iterable[ScheduledSet]]:
        """Yield the sets that can be played together. Finish each stage before asking for the next."""
        yield self._store.sets()
        if self._plan.format == SWISS:
            yield from self._swiss()
        elif self._plan.format == KNOCKOUT:
            yield from self._knockout()

    def sequential_sets(self, number: int, counts: bool) -> list[ScheduledSet]:
        """Store and return a pair of a sequential test, which plays ahead of the pairs that it counts.

        It is one set, or with one seat a set for each bot.
        """
        both, map, sets = table_of(self._entrants), nth_map(self._maps, number), []
        seed = self._one_rival_seed(both, number)
        with self._store.db:
            for table in [both] if self._plan.seats == 2 else [(bot,) for bot in both]:
                rotations = self._rotations(table, number, self._plan.games, self._entrants[0])
                games = self._store.schedule(table, number, seed, rotations * counts, map=map)
                sets.append(games._replace(rotations=rotations))
        return sets

    def _against_baselines(self, baselines: list[list[Entrant]]) -> None:
        """Give all entrants the same games against each baseline, which fills every seat but one."""
        games, shares = self._plan.baseline_games, MapShares(self._maps)
        for number in range(math.ceil(games / self._plan.seats) if baselines else 0):
            for turn, copies in enumerate(baselines):
                if self.same_deal:
                    seed = shared_seed(self._seed, number)
                else:
                    seed = baseline_seed(self._seed, [group[0] for group in baselines[: turn + 1]], number)
                map = shares.next_for(players := ["any entrant", turn])
                shares.count(players, map)
                for bot in self._entrants:
                    # With a deal for each game, all must get it in the same seat, so each heads its table.
                    table = table_of([bot, *copies]) if self.same_deal else (bot, *copies)
                    self._add(table, number, seed, games, copies[0] if turn % 2 else bot, map)

    def _gauntlet(self) -> None:
        (challenger, *rivals), others = self._entrants, self._plan.seats - 1
        groups = [(rivals * 2)[n : n + others] for n in range(0, len(rivals), others)]
        for number in range(self._plan.sets):
            for turn, group in enumerate(groups):
                table, first = table_of([challenger, *group]), group[0] if turn % 2 else challenger
                self._add(table, number, self._one_rival_seed(table, number), self._plan.games, first)

    def _round_robin(self) -> None:
        from judger.stats.round_robin import round_robin

        plan, bots = self._plan, self._store.bots
        ids = [bot.id for bot in table_of(self._entrants)]
        position = {id: place for place, id in enumerate(sorted(ids))}
        used: Counter[tuple[int, ...]] = Counter()

        def add(ids: tuple[int, ...]) -> None:
            table, (older, newer, *_) = tuple(bots[id] for id in ids), sorted(ids)
            first = bots[older if (position[older] + position[newer]) % 2 else newer]
            self._add(table, used[ids], own_seed(self._seed, table, used[ids]), plan.games, first)
            used[ids] += 1

        if plan.seats > 2:  # which tables are best depends on the whole field, so keep those of before
            met: Counter[tuple[int, int]] = Counter()
            for games in self._store.sets("NOT counted"):
                table = tuple(bot.id for bot in games.table)
                is_ours = len(table) == plan.seats and position.keys() >= set(table)
                if is_ours and any(met[two] < plan.sets for two in combinations(table, 2)):
                    met.update(combinations(table, 2))
                    add(table)
        for table in round_robin(ids, plan.seats, plan.sets, list(used.elements())):
            add(table)

    def _swiss(self) -> Iterator[list[ScheduledSet]]:
        from judger.stats.swiss import swiss_round

        store, plan = self._store, self._plan
        # Numbered in the order of their keys, so that the order in which they entered changes nothing.
        bots = table_of(self._entrants)
        index = {bot.id: number for number, bot in enumerate(bots)}
        tally, used = Tally(plan.seats), Counter[str]()
        for round in range(1, plan.rounds + 1):
            # Tables of before are kept, so that a late or changed bot costs only its own games.
            earlier = {table_name(games.table): games.table for games in store.sets("round = ?", round)}
            tables = [table for table in earlier.values() if all(bot.id in index for bot in table)]
            seated = {index[bot.id] for table in tables for bot in table}
            for fresh in swiss_round(
                range(len(bots)), tally, self._seed, round, self._ranking.seats_equals_together
            ):
                if not seated.issuperset(fresh):
                    tables.append(table_of(bots[number] for number in fresh))
            self.games += (len(tables) - len(bots) // plan.seats) * plan.sets * plan.seats
            stage = []
            with store.db:
                for table in tables * plan.sets:
                    stage.append(self._in_round(table, used[table_name(table)], round))
                    used[table_name(table)] += 1
            yield stage
            for places, is_new, _ in map(store.set_result, stage):
                tally.add([{index[bot]: place for bot, place in game.items()} for game in places], is_new)

    def _knockout(self) -> Iterator[list[ScheduledSet]]:
        store, pairs = self._store, self._plan.sets
        while True:
            stage = []
            with store.db:
                rounds = knockout_bracket(store, self._plan, self._entrants, self._ranking)
                for round, duels in enumerate(rounds, start=1):
                    for first, second, winner in duels:
                        if first and second and not winner:
                            table = table_of([store.bots[first], store.bots[second]])
                            played = len(duel_sets(store, first, second))
                            numbers = [played] if played else range(pairs)
                            for number in numbers:  # each round goes on through the maps
                                map = nth_map(self._maps, (round - 1) * pairs + number)
                                stage.append(self._in_round(table, number, round, map))
                            self.games += 2 * bool(played)
            if not stage:
                return
            yield stage

    def _in_round(self, table: Table, number: int, round: int, map: str | None = None) -> ScheduledSet:
        return self._put(table, number, own_seed(self._seed, table, number), range(len(table)), round, map)

    def _add(
        self, table: Table, number: int, seed: int, games: int, first: Entrant, map: str | None = None
    ) -> None:
        rotations = self._rotations(table, number, games, first)
        self._put(table, number, seed, rotations, None, map)
        self.games += len(rotations)

    def _put(
        self,
        table: Table,
        number: int,
        seed: int,
        rotations: Iterable[int],
        round: int | None,
        map: str | None,
    ) -> ScheduledSet:
        """Store a set. If it is given no `map`, it gets the one that its table has played least."""
        players = [bot.id for bot in table]
        games = self._store.schedule(
            table, number, seed, rotations, round, map or self._shares.next_for(players)
        )
        self._shares.count(players, games.map)
        return games

    def _rotations(self, table: Table, number: int, games: int, first: Entrant) -> tuple[int, ...]:
        """Choose a set's games. An odd last game has `first` in seat 0, unless it is played already."""
        if len(table) != 2 or 2 * number + 1 != games:
            return tuple(range(len(table)))
        wanted = [bot.id for bot in table].index(first.id)
        for stored in self._store.sets("bots = ? AND number = ?", table_name(table), number):
            own, other = (self._store.is_over(Fixture(stored, rotation)) for rotation in (wanted, 1 - wanted))
            if other and not own:
                return (1 - wanted,)
        return (wanted,)

    def _one_rival_seed(self, table: Table, number: int) -> int:
        if self._rivals_share_seeds:
            return shared_seed(self._seed, number)
        return own_seed(self._seed, table, number)


def knockout_bracket(
    store: Store, plan: Plan, seeded: Sequence[Entrant], ranking: Ranking
) -> list[list[Duel]]:
    """Work out a knockout's rounds, as far as the stored games decide them."""

    def winner_of(better: int, worse: int) -> int | None:
        sets = []
        for games in duel_sets(store, better, worse):
            if not all(map(store.is_over, games.fixtures())):
                break
            sets.append(store.set_result(games).encounter(better))
        leads = ranking.duel_leads(sets, plan.sets)
        return duel_winner(better, worse, leads, plan.sets, plan.sets + plan.tiebreaks)

    return bracket([bot.id for bot in seeded], winner_of)


def duel_sets(store: Store, first: int, second: int) -> list[ScheduledSet]:
    table = table_of([store.bots[first], store.bots[second]])
    return list(store.sets("counted AND bots = ?", table_name(table)))


def _check_size(games: int) -> None:
    if games > MAX_GAMES:
        raise CallerError(
            f"That would be {games:,} games, and a run takes at most {MAX_GAMES:,}. "
            f"Give fewer {parameter('games')}, or choose another {parameter('format')}."
        )
