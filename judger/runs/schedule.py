"""Who plays whom, in which seat and from which seed."""

from collections.abc import Generator, Sequence
from itertools import combinations
from typing import NamedTuple

from judger.match.log import LOG_SUFFIX
from judger.match.spec import derive_seed

LOGS = "logs"
BOTS = "bots"


class Entrant(NamedTuple):
    """A bot is known by its content, so its games stay with it when it is renamed or moved."""

    id: int
    name: str
    hash: str
    twin: int  # counts entrants with the same content, from 0

    @property
    def key(self) -> str:
        return f"{self.hash}.{self.twin}"


class Pairing(NamedTuple):
    """In the order of their keys, so that the order of the command line changes no game."""

    first: Entrant
    second: Entrant

    @property
    def ids(self) -> tuple[int, int]:
        return self.first.id, self.second.id


class Fixture(NamedTuple):
    """One scheduled game. Numbers 2n and 2n+1 are a pair: one seed, with the seats swapped."""

    pairing: Pairing
    number: int

    @property
    def id(self) -> str:
        return f"{self.pairing.first.id}v{self.pairing.second.id}-{self.number + 1}"

    @property
    def key(self) -> tuple[int, int, int]:
        return *self.pairing.ids, self.number

    @property
    def seats(self) -> tuple[Entrant, Entrant]:
        first, second = self.pairing
        return (second, first) if self.number % 2 else (first, second)

    @property
    def log(self) -> str:
        """Relative to the run's folder."""
        return f"{LOGS}/{self.id}{LOG_SUFFIX}"

    def seed(self, run_seed: int) -> int:
        first, second = self.pairing
        return derive_seed(run_seed, f"pair {self.number // 2} of {first.key} and {second.key}")


def pair_up(entrants: Sequence[Entrant], gauntlet: bool = False) -> list[Pairing]:
    """All against all, or in a gauntlet the first against each of the rest."""
    couples = ((entrants[0], other) for other in entrants[1:]) if gauntlet else combinations(entrants, 2)
    return [Pairing(*sorted(couple, key=lambda entrant: entrant.key)) for couple in couples]


def fixtures(pairings: Sequence[Pairing], games: int) -> Generator[Fixture, None, None]:
    """One pair from each pairing in turn, so that a table is fair at any moment."""
    for start in range(0, games, 2):
        for pairing in pairings:
            for number in range(start, min(start + 2, games)):
                yield Fixture(pairing, number)
