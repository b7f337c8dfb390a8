"""How a check fails."""

from collections.abc import Iterator
from contextlib import contextmanager

from judger.errors import BuildFailed, GameFault
from judger_logic.matchlog import LogError


class CheckFailed(Exception):
    """The first thing that a check found wrong, in words for the game's author."""


class NotTried(Exception):
    """A check needs a tool that this machine lacks, so it has neither passed nor failed."""


@contextmanager
def trying(case: str) -> Iterator[None]:
    try:
        yield
    except (GameFault, BuildFailed, LogError) as error:
        raise CheckFailed(f"With {case}: {error}") from None
