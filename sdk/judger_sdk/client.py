"""What a bot can do in every game. Each game's `AiClient` is a subclass, and so can be your own game's."""

from functools import cached_property

from judger_sdk import annotate, params
from judger_sdk.clock import Clock


class Client:
    """The base of every game's `AiClient`. It has no `__init__`, so a bot's own need not call one."""

    mark = staticmethod(annotate.mark)
    note = staticmethod(annotate.note)
    param = staticmethod(params.param)

    def time_left(self) -> float:
        """Return seconds left on the clock that is running."""
        return self.__clock.left()

    def bank_left(self) -> float:
        """Return the seconds in your bank, which pays for the time after your clock's own."""
        return self.__clock.bank_left()

    def time_limit(self) -> float:
        """Return seconds that this clock began with, in this match's time scale."""
        return self.__clock.limit()

    def start_clock(self, seconds: float, bank: float = 0.0) -> None:
        """Start a clock of `seconds`, with a `bank` behind it, both before scaling.

        A game's SDK calls this on reading the message that gives the bot that time.
        """
        self.__clock.start(seconds, bank)

    def stop_clock(self) -> None:
        """Stop the clock. A game's SDK calls this on sending the last answer on it."""
        self.__clock.stop()

    @cached_property
    def __clock(self) -> Clock:
        return Clock()
