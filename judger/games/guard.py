"""Stands between a referee and its match, so that a game's bug is never a hang, a crash or a bot's loss."""

from collections.abc import Callable
from functools import partial

from judger.games.watch import run_unwatched, run_watched
from judger_logic.referee import Command, Event, Referee


class GuardedReferee:
    """A referee whose every fault is raised as a `GameFault`."""

    def __init__(
        self, name: str, folder: str, make: Callable[[], Referee], seats: int, is_trusted: bool
    ) -> None:
        # Only here does a trusted referee differ. It is spared the watch and the checks, which are slow.
        if is_trusted:
            self._run = partial(run_unwatched, name, folder)
            self.unguarded: Referee = run_unwatched(name, folder, make)
            self._referee = self.unguarded
        else:
            from judger.games.commands import CheckedReferee

            self._run = partial(run_watched, name, folder)
            self.unguarded = run_watched(name, folder, make)
            self._referee = CheckedReferee(self.unguarded, seats)

    def handle(self, event: Event, now: float) -> list[Command]:
        commands: list[Command] = self._run(self._referee.handle, event, now)
        return commands

    def copy(self) -> "GuardedReferee | None":
        """Copy the referee, unless it holds something, such as a closure, that the copy would share."""
        import pickle
        from copy import copy

        twin = copy(self)
        try:
            twin.unguarded, twin._referee = pickle.loads(pickle.dumps((self.unguarded, self._referee)))
        except Exception:  # whatever the game's own classes raise
            return None
        return twin
