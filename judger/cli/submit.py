import json
import os
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from judger.bots.snapshot import SAMPLE_PREFIX, find_source
from judger.cli.options import game_option, json_option
from judger.errors import CallerError, JudgerError, JudgerFault
from judger.games import find_game
from judger.pipes.console import is_terminal
from judger.sandbox.machine import config_folder
from judger.server.client import ContestClient, server_address
from judger.text import printable

_SECONDS_BETWEEN_LOOKS = (0.5, 5)


@click.command()
@click.argument("bot")
@click.option("--server", metavar="URL", envvar="JUDGER_SERVER", help="The contest.  [default: the last one]")
@click.option("--token", metavar="TOKEN", envvar="JUDGER_TOKEN", help="From your account page on the server.")
@click.option("--note", default="", metavar="TEXT", help="What has changed, for your team.")
@click.option("--wait/--no-wait", default=True, help="Wait for the result of its trial.  [default: wait]")
@game_option
@json_option
def command(
    bot: str, server: str | None, token: str | None, note: str, wait: bool, game: str | None, as_json: bool
) -> None:
    """Upload a bot to a contest server.

    The server and the token are remembered. They can also be in JUDGER_SERVER and JUDGER_TOKEN.

    \b
    Example:
      judger submit mybot --server https://bots.example.org
      judger submit mybot --note "defends better"
    """
    source = find_source(bot, find_game(game).samples if SAMPLE_PREFIX in bot else {})
    tokens = _remembered()
    if not (server := server_address(server) if server else next(reversed(tokens), None)):
        raise CallerError("Name the contest with --server URL. It is remembered after that.")
    client = ContestClient(server, token := token or tokens.get(server) or _ask_for_token(server))
    version = client.submit(source, note)
    if token != os.environ.get("JUDGER_TOKEN"):
        _remember({other: tokens[other] for other in tokens if other != server} | {server: token})
    click.echo(
        printable(f"Received as v{version['number']} at {version['received']}: {version['url']}"), err=as_json
    )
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


def _ask_for_token(server: str) -> str:
    if not is_terminal(sys.stdin):
        raise CallerError(f"Make a token at {server}/account/, and give it with --token or in JUDGER_TOKEN.")
    return str(click.prompt(f"Your token from {server}/account/", hide_input=True, err=True))


def _tokens_file() -> Path:
    return config_folder() / "tokens.json"


def _remembered() -> dict[str, str]:
    """Return each server's token, with the most recently used last."""
    with suppress(OSError, ValueError, AttributeError):
        return {server: str(token) for server, token in json.loads(_tokens_file().read_bytes()).items()}
    return {}


def _remember(tokens: dict[str, str]) -> None:
    with suppress(OSError):
        _tokens_file().parent.mkdir(0o700, parents=True, exist_ok=True)  # on Windows, the folder guards it
        _tokens_file().touch(0o600)
        _tokens_file().chmod(0o600)
        _tokens_file().write_bytes(json.dumps(tokens, indent=2).encode())
