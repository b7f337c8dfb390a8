import json
import time
from typing import Any

import click

from judger.bots.snapshot import SAMPLE_PREFIX, find_source
from judger.cli.look import look
from judger.cli.options import game_named, game_option, json_option
from judger.cli.sign_in import choose_server, remember_token, server_option, token_for, token_option
from judger.cli.working_folder import BOT
from judger.errors import CallerError, JudgerError, JudgerFault
from judger.server.client import ContestClient
from judger.text import printable

_SECONDS_BETWEEN_LOOKS = (0.5, 5)


@click.command()
@click.argument("bot", required=False)
@server_option
@token_option
@click.option("--note", default="", metavar="TEXT", help="What has changed, for your team.")
@click.option("--wait/--no-wait", default=True, help="Wait for the result of its trial.  [default: wait]")
@game_option
@json_option
def command(
    bot: str | None,
    server: str | None,
    token: str | None,
    note: str,
    wait: bool,
    game: str | None,
    as_json: bool,
) -> None:
    """Upload a bot to a contest server.

    In a working folder, BOT defaults to its mybot. The server and the sign-in
    are remembered. A script can set JUDGER_SERVER and JUDGER_TOKEN.

    \b
    Example:
      judger submit mybot --server https://bots.example.org
      judger submit mybot --note "defends better"
    """
    address, working = choose_server(server)
    if not (bot := bot or (str(working.path / BOT) if working else "")):
        raise CallerError("Name the bot to upload, as in: judger submit mybot")
    source = find_source(bot, game_named(game).samples if SAMPLE_PREFIX in bot else {})
    client = ContestClient(address, token := token or token_for(address, is_named=bool(server)))
    version = client.submit(source, note)
    remember_token(address, token)
    click.echo(
        printable(f"Received as v{version['number']} at {version['received']}: {version['url']}"), err=as_json
    )
    if working:
        look(working, client)
        working.say_if_changed()
    if wait:
        version = _after_its_trial(client, version)
    if as_json:
        click.echo(json.dumps(version))
    if version["state"] == "failed":
        raise CallerError(
            f"v{version['number']} has not replaced your bot. {version['problem']}", version["output"]
        )
    if not as_json:
        click.echo(printable(_outcome(version)))


def _outcome(version: dict[str, Any]) -> str:
    """Say what has become of an upload that did not fail."""
    if version["is_delayed"]:
        return f"A fault of the server's has delayed its trial. It still counts. {version['problem']}"
    if version["state"] == "waiting":
        return "It waits for its trial, which its page will show."
    if version.get("is_only_tried"):
        return "It works. You are in no team, so it was only tried."
    if version["is_active"]:
        return "It works, and is now active."
    plays = f" Your active version is v{active}." if (active := version.get("active")) else ""
    if version["state"] == "same":
        return f"{version['problem']}{plays}"
    return f"It works, but your team has since uploaded or chosen another.{plays}"


def _after_its_trial(client: ContestClient, version: dict[str, Any]) -> dict[str, Any]:
    pause, longest = _SECONDS_BETWEEN_LOOKS
    while version["state"] == "waiting" and not version["is_delayed"]:
        time.sleep(pause := min(1.2 * pause, longest))
        try:
            version = client.submission(version["id"])
        except JudgerError as error:
            raise JudgerFault(
                f"{error}\nThe upload is stored and counts. Its page will show its trial."
            ) from None
    return version
