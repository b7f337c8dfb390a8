import sys

import click

from judger.errors import CallerError
from judger.games import find_game
from judger.games.maps import choose_maps
from judger.sandbox.machine import require_linux
from judger_logic.stdio import serve
from judger_logic.stdio_wire import ProtocolError


@click.command()
@click.argument("game")
def command(game: str) -> None:
    """Run a game as a logic process, for any Saiblo judger.

    It speaks the logic protocol on stdin and stdout. The game's options
    are extra keys of `config` in the first message.

    \b
    Example, as the logic's command in that judger:
      judger logic GAME
    """
    require_linux("logic", or_macos=True)
    if sys.stdin.isatty():
        raise CallerError(
            "This command talks to a judger, not to a terminal.\n"
            f"To play, run: judger match --game {game} BOT BOT"
        )
    try:
        found = find_game(game)
        maps = choose_maps(found.map_files, found.map_files)
        serve(found.declaration()._replace(referee=found.referee), maps=maps)
    except ProtocolError as error:
        raise CallerError(str(error)) from None
