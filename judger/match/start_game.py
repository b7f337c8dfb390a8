"""Starts a game of either kind."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext

from judger.match.log import LogWriter
from judger.match.running_game import RunningGame, RunningReferee
from judger.match.seat import Seat
from judger.match.settings import Settings
from judger.pipes.poller import Poller


def start_game(
    settings: Settings, seed: int, poller: Poller, seats: Sequence[Seat] = (), log: LogWriter | None = None
) -> AbstractContextManager[RunningGame]:
    """Make the game's referee, or start its logic. A rerun has no seats and no log."""
    if not settings.game.programs:
        return nullcontext(RunningReferee(settings.game.referee()))
    from judger.match.logic_process import start_logic  # slow to import

    return start_logic(settings, seed, poller, seats, log)
