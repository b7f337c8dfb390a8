"""Failures that end a command. Each message names the cause and says what to do next."""

import errno
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_PARAMETER = re.compile("\ufdd0(\\w+)\ufdd1")  # between two code points that Unicode keeps out of text


def parameter(name: str) -> str:
    """Name a parameter in an error's message.

    Python callers read `time_scale`, and the command line its flag.
    """
    return f"\ufdd0{name}\ufdd1"


class JudgerError(Exception):
    def __str__(self) -> str:
        return self.worded("`{}`".format)

    def worded(self, spell: Callable[[str], str]) -> str:
        """Return the message, with each `parameter` as `spell` writes its name."""
        return _PARAMETER.sub(lambda found: spell(found[1]), "\n".join(map(str, self.args)).rstrip())


class CallerError(JudgerError):
    """The call was wrong, such as a missing bot. Exit status 2."""


class BuildFailed(CallerError):
    """A bot or logic does not build. `output` is the compiler's, and may show its source."""

    def __init__(self, summary: str, output: str, lacks_tool: bool = False) -> None:
        super().__init__(summary, output)
        self.summary = summary
        self.output = output
        self.lacks_tool = lacks_tool  # this machine has no compiler for it, which is no fault of the bot's


class JudgerFault(JudgerError):
    """The judger or the game failed. Exit status 1, and never a bot's loss, a draw or a rated game."""


class GameFault(JudgerFault):
    """A referee or an outside logic failed."""


@contextmanager
def writing_to(place: object, argument: str = parameter("out")) -> Iterator[None]:
    """Explain a failure to write where the caller's `argument` said."""
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO):
            raise JudgerFault(
                f"Cannot write {place}: {error.strerror}. Free some space, or choose another {argument}."
            ) from None
        cause = "A file is in the way" if error.errno in (errno.EEXIST, errno.ENOTDIR) else error.strerror
        raise CallerError(f"Cannot write {place}: {cause}. Choose another {argument}.") from None
