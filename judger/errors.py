"""Failures that end a command. Each message names the cause and says what to do next."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager


class CallerError(Exception):
    """The call was wrong, such as a missing bot. Exit status 2."""


class BuildFailed(CallerError):
    """A bot or logic does not build. `output` is the compiler's, and may show its source."""

    def __init__(self, summary: str, output: str) -> None:
        super().__init__(summary, output)
        self.summary = summary
        self.output = output

    def __str__(self) -> str:
        return f"{self.summary}\n{self.output}".rstrip()


class JudgerFault(Exception):
    """The judger or the logic failed. Exit status 1, and never a bot's loss, a draw or a rated game."""


@contextmanager
def writing_to(place: object, argument: str = "--out") -> Iterator[None]:
    """Explains a failure to write where the caller's `argument` said."""
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO):
            raise JudgerFault(
                f"Cannot write {place}: {error.strerror}. Free some space, or choose another {argument}."
            ) from None
        cause = "A file is in the way" if error.errno in (errno.EEXIST, errno.ENOTDIR) else error.strerror
        raise CallerError(f"Cannot write {place}: {cause}. Choose another {argument}.") from None
