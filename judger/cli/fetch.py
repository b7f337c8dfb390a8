import os
import re
from itertools import islice
from pathlib import Path
from time import sleep
from typing import Any

import click

from judger.bots.files import write_files
from judger.cli.look import look
from judger.cli.sign_in import choose_server, remember_token, server_option, token_for, token_option
from judger.cli.working_folder import NOT_A_BOTS
from judger.errors import CallerError, writing_to
from judger.match.log import LOG_SUFFIX
from judger.option_kinds import suggestion
from judger.replay.latest import remember_log
from judger.runs.wording import plural
from judger.sandbox.disks import replace_file
from judger.sandbox.shell import quoted
from judger.server.client import ContestClient, ServerRefusal
from judger.text import one_line, printable

_FOLDER = "judger-games"
_SECONDS_TO_WAIT, _MOST_WAITS = 10, 30


@click.command()
@click.option("--rival", metavar="TEAM", help="Only games against the team of this name.")
@click.option(
    "--result", type=click.Choice(["win", "draw", "loss"]), help="Only games that ended so for you."
)
@click.option(
    "--version", type=click.IntRange(1, 10**9), metavar="N", help="Only games of this version of your bot."
)
@click.option("--last", type=click.IntRange(1, 10**9), metavar="N", help="Only the newest N of those games.")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help=f"Where the logs go.  [default: {_FOLDER}/]",
)
@server_option
@token_option
def command(
    rival: str | None,
    result: str | None,
    version: int | None,
    last: int | None,
    out: Path | None,
    server: str | None,
    token: str | None,
) -> None:
    """Download your team's games from a contest, as logs.

    The newest come first. Logs that are there already are left, so it goes on from where it stopped.

    \b
    Example:
      judger fetch --result loss --last 20
    """
    address, working = choose_server(server)
    client = ContestClient(address, token := token or token_for(address, is_named=bool(server)))
    if not (team := client.account()["team"]):
        raise CallerError(f"You are in no team yet, so you have no games. Join one at {address}/account/.")
    remember_token(address, token)
    if working:
        look(working, client)
        working.say_if_changed()
    wanted = {
        "team": team,
        "rival": rival and _team_named(client, rival),
        "result": result,
        "version": version,
    }
    folder = out or Path(os.path.relpath(working.path / _FOLDER) if working else _FOLDER)
    with writing_to(folder):
        if not folder.exists():  # one that exists may hold a bot's own files
            write_files(NOT_A_BOTS, folder)
    fetched, there, pruned, newest = 0, 0, 0, None
    for game in islice(client.games(wanted), last):
        for name, side in _logs_of(game, team, version).items():
            if (log := folder / name).exists():
                there += 1
            elif content := _download(client, game, side):
                _write(log, content)
                click.echo(printable(str(log)))
                fetched += 1
            else:
                pruned += 1
                break
            newest = newest or log
    if newest:
        remember_log(str(newest))
    notes = [f"Fetched {plural(fetched, 'game')} to {folder}."]
    notes += [f"{plural(there, 'was', 'were')} there already."] * bool(there)
    notes += [f"The server no longer has the logs of {plural(pruned, 'game')}."] * bool(pruned)
    watch = f" To watch the newest:\n  judger replay {quoted(newest)}" if newest else ""
    click.echo(printable(" ".join(notes) + watch), err=True)


def _logs_of(game: dict[str, Any], team: int, version: int | None) -> dict[str, int | None]:
    """Name a game's log. One between two of the team's versions has a log for each, with its number."""
    # With its time, so that the games of two contests never share a name.
    moment = re.sub("[^0-9]", "", game["finished"])[:14]
    stem = f"game-{game['id']}-{moment[:8]}-{moment[8:]}"
    if len(own := sorted({player["number"] for player in game["players"] if player["team"] == team})) < 2:
        return {f"{stem}{LOG_SUFFIX}": None}
    return {f"{stem}-v{number}{LOG_SUFFIX}": number for number in own if version in (None, number)}


def _team_named(client: ContestClient, name: str) -> int:
    teams = {team["name"].casefold(): team["id"] for team in client.teams()}
    if name.casefold() not in teams:
        raise CallerError(f"The contest has no team {name}. {one_line(suggestion(name, list(teams)), 500)}")
    return int(teams[name.casefold()])


def _download(client: ContestClient, game: dict[str, Any], version: int | None) -> bytes | None:
    """Return a game's log, or None if the server has pruned it. It waits for a rate limit to pass."""
    for waits in range(_MOST_WAITS if game["has_log"] else 0):
        try:
            return client.log(game["id"], version)
        except ServerRefusal as refusal:
            if refusal.status == 410:
                break
            if refusal.status != 429 or waits == _MOST_WAITS - 1:
                raise
            if not waits:
                click.echo("The server asks for a pause. Wait, or press Ctrl-C and go on later.", err=True)
            sleep(_SECONDS_TO_WAIT)
    return None


def _write(log: Path, content: bytes) -> None:
    """Write a log whole or not at all, since one that exists is not fetched again."""
    draft = log.with_name(f".judger-{os.getpid()}")
    with writing_to(log):
        try:
            draft.write_bytes(content)
            replace_file(draft, log)
        finally:
            draft.unlink(missing_ok=True)
