import os
from pathlib import Path

import click

from judger.bots.pack import runs_elsewhere, standalone, write_zip
from judger.bots.snapshot import find_source, read_source
from judger.cli.options import game_option
from judger.errors import CallerError, writing_to
from judger.games import find_game
from judger.text import printable


@click.command()
@click.argument("bot")
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), help="[default: NAME.zip]")
@click.option("--overwrite", is_flag=True, help="Replace the zip if it exists.")
@game_option
def command(bot: str, out: Path | None, overwrite: bool, game: str | None) -> None:
    """Zip a bot with the SDK, for any Saiblo judger.

    \b
    Example:
      judger pack mybot --out entry.zip
    """
    chosen = find_game(game)
    source = find_source(bot, chosen.samples)
    out = out or Path(f"{source.name}.zip")
    if out.resolve() == source.path:
        raise CallerError(f"{out} is the bot itself. Choose another --out.")
    if os.path.exists(out) and not overwrite:
        raise CallerError(f"{out} exists already. Choose another --out, or pass --overwrite.")
    files = standalone(read_source(source, rivals={out.resolve()}), chosen.lent_files())
    if not runs_elsewhere(files):
        click.echo("Other judgers start only a main.py, a makefile or CMake. Add one for them.", err=True)
    with writing_to(out):
        out.parent.mkdir(parents=True, exist_ok=True)
        write_zip(files, out)
    click.echo(printable(f"Wrote {out}: {len(files)} files, {out.stat().st_size / 1000:.0f} kB."))
