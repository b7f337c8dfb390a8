"""Failures that end a command. Each message names the cause and says what to do next."""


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
