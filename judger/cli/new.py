import shlex
from pathlib import Path

import click

from judger.cli.options import game_named, game_option
from judger.kits.languages import LANGUAGES
from judger.kits.starters import starter_files, write_starter
from judger.text import printable


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@game_option
@click.option(
    "--lang",
    metavar="LANGUAGE",
    help=f"{', '.join(LANGUAGES)}, or another that the game has.  [default: python]",
)
def command(folder: Path, game: str | None, lang: str | None) -> None:
    """Write a working starter bot.

    \b
    Example:
      judger new mybot
    """
    chosen = game_named(game)
    entry = write_starter(starter_files(chosen, lang), folder)
    rival = "sample:random" if "random" in chosen.samples else str(folder)
    play = [
        "judger",
        "match",
        str(folder),
        *[rival] * (chosen.seats[0] - 1),
        *["--game", game or ""] * bool(game),
    ]
    click.echo(printable(f"Wrote {entry}. To play it:\n  {shlex.join(play)}"))
