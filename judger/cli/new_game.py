import os
from pathlib import Path

import click

from judger.games.new import write_new_game
from judger.sandbox.shell import quoted
from judger.text import printable


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
def command(folder: Path) -> None:
    """Write a small working game to edit.

    It has simultaneous moves, fog, two to four seats, openings, a rules page,
    a board, an SDK and bots. docs/new-game.md explains its parts.

    \b
    Example:
      judger new-game cycles
    """
    write_new_game(folder)
    game = quoted(os.path.join(os.curdir, folder))  # a bare name might mean a built-in game
    lines = [
        f"Wrote a game to {folder}. Start with rules.md and referee.py. To watch it and to test it:",
        f"  judger match --game {game} sample:seeker sample:starter sample:random",
        "  judger replay --open",
        f"  judger check --game {game}",
    ]
    click.echo(printable("\n".join(lines)))
