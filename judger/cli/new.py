import shlex
from pathlib import Path

import click

from judger.bots.files import write_files
from judger.bots.sdk import cpp_sdk_paths, read_paths
from judger.bots.snapshot import Source, read_source, samples
from judger.cli.options import GAME
from judger.errors import CallerError, writing_to
from judger.text import printable
from judger_logic import DEFAULT_GAME

_STARTERS = {"python": ("starter", "main.py"), "cpp": ("starter_cpp", "main.cpp")}


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option("--game", type=GAME, default=DEFAULT_GAME, show_default=True)
@click.option("--lang", type=click.Choice(list(_STARTERS)), default="python", show_default=True)
def command(folder: Path, game: str, lang: str) -> None:
    """Write a working starter bot.

    \b
    Example:
      judger new mybot
    """
    sample, entry = _STARTERS[lang]
    if sample not in samples(game):
        advice = "docs/protocols.md says how to write one" if lang == "python" else "Use --lang python"
        raise CallerError(f"{game} has no starter bot in {lang}. {advice}.")
    files = read_source(Source(sample, samples(game)[sample].resolve()))
    if lang == "cpp":
        files |= read_paths(cpp_sdk_paths())  # so that an editor and a plain `make` find them
    with writing_to(folder, "folder"):
        if taken := [name for name in files if (folder / name).exists()]:
            raise CallerError(f"{folder / taken[0]} exists already. Name a new folder.")
        write_files(files, folder)
    play = ["judger", "match", str(folder), "sample:random"] + ["--game", game] * (game != DEFAULT_GAME)
    click.echo(printable(f"Wrote {folder / entry}. To play it:\n  {shlex.join(play)}"))
