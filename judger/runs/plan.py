"""Says what a run is to play, with the defaults for whatever its caller left out."""

import math
from typing import Any, NamedTuple

from judger.errors import CallerError, parameter
from judger.games import ResolvedGame
from judger.stats.comparison import Criteria

ROUND_ROBIN, GAUNTLET, SWISS, KNOCKOUT = FORMATS = "round robin", "gauntlet", "swiss", "knockout"
BASELINES = "baselines"  # entrants meet only the baselines
COMPARE = "compare"

USUAL_GAMES = 20
USUAL_ROUNDS = 30
USUAL_TIEBREAKS = 10
USUAL_MAX_GAMES = 10_000  # of a sequential test
MOST_FOR_A_ROUND_ROBIN = 20  # hand-ins; with more, the default is Swiss
MAX_BOTS = 1000
MAX_GAMES = 10_000_000


class Plan(NamedTuple):
    format: str
    games: int  # for each two bots, Swiss table, duel or bot that plays alone; the cap of a sequential test
    seats: int = 2
    rounds: int = USUAL_ROUNDS  # Swiss
    tiebreaks: int = USUAL_TIEBREAKS  # the most extra pairs for a level duel
    baseline_games: int = USUAL_GAMES  # for each entrant against each baseline
    criteria: Criteria | None = None  # of a comparison, whose first bot is the new one

    @property
    def is_sequential(self) -> bool:
        return bool(self.criteria and self.criteria.sequential)

    @property
    def sets(self) -> int:
        """The sets of each table. In a comparison with one seat, the two bots share the games."""
        return math.ceil(self.games / (2 if self.criteria else self.seats))

    def as_json(self) -> dict[str, Any]:
        return self._asdict() | {"criteria": self.criteria and self.criteria._asdict()}

    @staticmethod
    def from_json(stored: dict[str, Any]) -> "Plan":
        return Plan(**stored)._replace(criteria=stored["criteria"] and Criteria(**stored["criteria"]))


def usual_seats(game: ResolvedGame) -> int:
    """Return the fewest seats at which bots meet, or 1 for a game that is played alone."""
    return next((count for count in game.seats if count >= 2), 1)


def tournament_plan(
    game: ResolvedGame,
    format: str,
    earlier: Plan | None = None,
    *,
    games: int | None = None,
    seats: int | None = None,
    rounds: int | None = None,
    tiebreaks: int | None = None,
    maps: int = 0,
) -> Plan:
    """Make a tournament's plan. What is None comes from the `earlier` plan, if the run is being added to."""
    seats = seats or (earlier.seats if earlier else usual_seats(game))
    game.check_seats(seats)
    if seats == 1 and format in (GAUNTLET, SWISS, KNOCKOUT):
        raise CallerError(
            f"With one seat, all bots play the same seeds and never meet, so there can be no {format} "
            f"tournament. Leave out {parameter('format')}, {parameter('gauntlet')} and {parameter('rounds')}."
        )
    if format == KNOCKOUT and seats != 2:
        raise CallerError(f"A knockout has two seats, not {seats}. Choose another {parameter('format')}.")
    for name, value, needs in (("rounds", rounds, SWISS), ("tiebreaks", tiebreaks, KNOCKOUT)):
        if value is not None and format != needs:
            raise CallerError(f"{parameter(name)} is only for {parameter('format')} {needs}. Leave it out.")
    # Where all entrants meet the same maps in turn, a last turn that is cut short would leave some out.
    in_turn = math.ceil(USUAL_GAMES / (seats * maps)) * seats * maps if maps else USUAL_GAMES
    usual_games = seats if format == SWISS else in_turn if seats == 1 else USUAL_GAMES
    usual = earlier or Plan(format, usual_games, baseline_games=in_turn)
    return Plan(
        format,
        games or usual.games,
        seats,
        rounds or usual.rounds,
        usual.tiebreaks if tiebreaks is None else tiebreaks,
        games or usual.baseline_games,
    )


def comparison_plan(
    game: ResolvedGame,
    games: int | None = None,
    max_games: int | None = None,
    **given: float | None,
) -> Plan:
    """Make a comparison's plan. `given` are the fields of `Criteria`."""
    if (seats := usual_seats(game)) > 2:
        raise CallerError(
            f"A comparison has one or two seats, and {game.name} takes at least {seats}. Play a tournament "
            "of both bots against a baseline, which fills the other seats."
        )
    if games and (max_games or given.get("alpha") or given.get("beta")):
        raise CallerError(
            f"{parameter('games')} turns off the test that {parameter('max_games')}, {parameter('alpha')} "
            f"and {parameter('beta')} adjust. Give one or the other."
        )
    chosen: dict[str, Any] = {name: float(value) for name, value in given.items() if value is not None}
    criteria = Criteria(**chosen, sequential=not games)
    if not criteria.elo0 < criteria.elo1:
        raise CallerError(
            f"{parameter('elo0')} is {criteria.elo0:g} and must be below {parameter('elo1')}, "
            f"which is {criteria.elo1:g}."
        )
    return Plan(COMPARE, games or max_games or USUAL_MAX_GAMES, seats, criteria=criteria)
