"""The `judger` command. Each subcommand is the `command` of one module here, imported only when called."""

import atexit
import gc
import sys
from importlib import import_module
from typing import NoReturn, cast

import click

from judger import __version__
from judger.cli.wildcards import filled_in
from judger.errors import CallerError, JudgerFault
from judger.pipes.console import prepare_output
from judger.sandbox.interrupts import INTERRUPTED, interruptible
from judger.text import printable
from judger_logic.matchlog import LogError

GROUPS = {
    "For bot authors": [
        "start",
        "new",
        "match",
        "replay",
        "debug",
        "compare",
        "tune",
        "play",
        "pack",
        "submit",
        "fetch",
        "join",
    ],
    "For organisers": [
        "check",
        "tournament",
        "report",
        "sources",
        "serve",
        "backup",
        "archive",
        "host",
        "doctor",
    ],
    "For game designers": ["new-game", "check", "logic"],
}
COMMANDS = list(dict.fromkeys(name for names in GROUPS.values() for name in names))


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return cast(click.Command, import_module(f"judger.cli.{cmd_name.replace('-', '_')}").command)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for title, names in GROUPS.items():
            commands = {name: cast(click.Command, self.get_command(ctx, name)) for name in names}
            with formatter.section(title):
                formatter.write_dl(
                    [(name.ljust(width), one.get_short_help_str(70)) for name, one in commands.items()]
                )

    def invoke(self, ctx: click.Context) -> object:
        try:
            with interruptible():
                return super().invoke(ctx)
        except KeyboardInterrupt:
            _fail("Interrupted.", INTERRUPTED)


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def judger() -> None:
    """Play, replay and rate matches between sandboxed bots.

    \b
    Example:
      judger new mybot
      judger match mybot sample:random
      judger replay
    """


def main() -> None:
    # Searching the modules for garbage, as they load and again at the exit, is a tenth of a short command.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    prepare_output()
    try:
        # Given no words, click would fill in wildcards and %VARIABLES% on Windows, also in notes.
        judger(filled_in(sys.argv[1:]), prog_name="judger")
    except CallerError as error:
        _fail(f"Error: {error.worded(_flag)}", 2)
    except LogError as error:
        _fail(f"Error: {error}", 2)
    except JudgerFault as error:
        _fail(f"Error: {error.worded(_flag)}", 1)
    except OSError as error:
        where = f": {error.filename}" if error.filename else ""
        _fail(f"Error: {error.strerror or error}{where}. Put that right, and give the command again.", 1)


def _flag(parameter: str) -> str:
    from judger.match.settings import MatchOptions
    from judger.option_kinds import declared

    kind = declared(MatchOptions).get(parameter)
    return kind.flag.partition("/")[0] if kind else "--" + parameter.replace("_", "-")


def _fail(message: str, status: int) -> NoReturn:
    click.echo(printable(message), err=True)
    sys.exit(status)
