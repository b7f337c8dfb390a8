from pathlib import Path

import click

from judger.bots.pack import pack
from judger.bots.snapshot import find_source
from judger.cli.options import game_named, game_option
from judger.cli.working_folder import find_working_folder
from judger.sandbox.disks import usable_name
from judger.text import printable


@click.command()
@click.argument("bot")
@click.option(
    "--out", type=click.Path(dir_okay=False, path_type=Path), help="The zip to write.  [default: NAME.zip]"
)
@click.option("--overwrite", is_flag=True, help="Replace the zip if it exists.")
@game_option
def command(bot: str, out: Path | None, overwrite: bool, game: str | None) -> None:
    """Zip a bot with the SDK, for any Saiblo judger.

    \b
    Example:
      judger pack mybot --out entry.zip
    """
    working = None if game else find_working_folder()
    # The starter of a game that is not shared brings what the game lends.
    chosen = None if working and working.terms["game_source"] == "nowhere" else game_named(game)
    source = find_source(bot, chosen.samples if chosen else {})
    out = out or Path(usable_name(f"{source.name}.zip"))
    count = pack(source, chosen.lent_files() if chosen else {}, out, overwrite)
    click.echo(printable(f"Wrote {out}: {count} files, {out.stat().st_size / 1000:.0f} kB."))
