import shlex
from pathlib import Path

import click

from judger.bots.files import write_files
from judger.bots.sdk import cpp_sdk_paths, read_paths
from judger.bots.snapshot import Source, read_source
from judger.cli.options import game_option
from judger.errors import CallerError, writing_to
from judger.games import find_game
from judger.text import printable

_STARTERS = {"python": ("starter", "main.py"), "cpp": ("starter_cpp", "main.cpp")}


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@game_option
@click.option("--lang", type=click.Choice(list(_STARTERS)), default="python", show_default=True)
def command(folder: Path, game: str | None, lang: str) -> None:
    """Write a working starter bot.

    \b
    Example:
      judger new mybot
    """
    sample, entry = _STARTERS[lang]
    chosen = find_game(game)
    if sample not in chosen.samples:
        advice = "docs/protocols.md says how to write one" if lang == "python" else "Use --lang python"
        raise CallerError(f"{chosen.name} has no starter bot in {lang}. {advice}.")
    files = read_source(Source(sample, chosen.samples[sample].resolve()))
    if lang == "cpp":
        files |= read_paths(cpp_sdk_paths())  # so that an editor and a plain `make` find them
    with writing_to(folder, "folder"):
        if taken := [name for name in files if (folder / name).exists()]:
            raise CallerError(f"{folder / taken[0]} exists already. Name a new folder.")
        write_files(files, folder)
    rival = "sample:random" if "random" in chosen.samples else str(folder)
    play = ["judger", "match", str(folder), *[rival] * max(chosen.seats[0] - 1, 1)] + (
        ["--game", game] if game else []
    )
    click.echo(printable(f"Wrote {folder / entry}. To play it:\n  {shlex.join(play)}"))
