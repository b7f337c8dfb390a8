"""Loads a game of OpenSpiel, and tells what kind of game it is."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

SEAT_PARAMETERS = ("players", "num_players", "numPlayers")
SEED_PARAMETERS = ("rng_seed", "seed")  # of the games that draw their own luck


@contextmanager
def without_warnings() -> Iterator[None]:
    """Drop what the library's C++ writes to stderr, which is warnings and a copy of each exception."""
    real = os.dup(2)
    try:
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(real, 2)
        os.close(real)


def load(name: str, parameters: Mapping[str, Any], seats: int | None = None, seed: int = 0) -> Any:
    """Return a game's first state. Raise ValueError if the library refuses the parameters or the seats."""
    import pyspiel

    kind = next(kind for kind in pyspiel.registered_games() if kind.short_name == name)
    ours = dict.fromkeys(SEED_PARAMETERS, seed) | (dict.fromkeys(SEAT_PARAMETERS, seats) if seats else {})
    ours = {key: value for key, value in ours.items() if key in kind.parameter_specification}
    try:
        with without_warnings():
            state = pyspiel.load_game(name, {**parameters, **ours}).new_initial_state()
    except (RuntimeError, ValueError, IndexError, MemoryError) as error:
        raise ValueError(f"OpenSpiel says: {' '.join(str(error).split())}") from None
    if seats and state.num_players() != seats:
        raise ValueError(f"it is then for {state.num_players()} players, and not for {seats}.")
    return state


def seat_counts(name: str, parameters: Mapping[str, Any], counts: list[int]) -> list[int]:
    """List those of `counts` that the library takes. Raise its first refusal if it takes none."""
    taken, refusals = [], []
    for count in counts:
        try:
            load(name, parameters, count)
            taken.append(count)
        except ValueError as refusal:
            refusals.append(refusal)
    if not taken:
        raise refusals[0]
    return taken


def usual_seats(counts: list[int]) -> range:
    """Return the first counts above 1 that follow each other. The option `players` gives the rest."""
    counts = [count for count in counts if count > 1] or counts
    return range(counts[0], next(count for count in counts if count + 1 not in counts) + 1)


def ranking(game: Any) -> str:
    """Rank by place if one can only win, draw or lose, and otherwise by score."""
    exceptions = {"skat": "score", "maedn": "place"}  # whose bounds say otherwise
    is_won = game.num_players() > 1 and (game.min_utility(), game.max_utility()) == (-1, 1)
    return exceptions.get(game.get_type().short_name, "place" if is_won else "score")


def hides_nothing(game: Any) -> bool:
    """Whether everyone sees the whole state. In a game of one move, there is nothing to hide beforehand."""
    return bool(game.get_type().information.name != "IMPERFECT_INFORMATION")
