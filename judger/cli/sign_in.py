"""Signs the user in to a contest. Tokens are kept among the user's settings, and never in a project."""

import json
import os
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import click

from judger.bots.files import OUTPUT_MARKER
from judger.cli.working_folder import WorkingFolder, find_working_folder
from judger.errors import CallerError
from judger.pipes.console import is_terminal
from judger.sandbox.disks import replace_file
from judger.sandbox.machine import config_folder
from judger.server.client import (
    ContestClient,
    ServerRefusal,
    find_server,
    new_token,
    plain_address,
    sign_in_code,
)

_SECONDS_BETWEEN_LOOKS, _SECONDS_TO_SIGN_IN = 1, 15 * 60

server_option = click.option(
    "--server", metavar="URL", help="The contest.  [default: the working folder's, or the last one]"
)
token_option = click.option("--token", metavar="TOKEN", help="From your Account page, to need no browser.")


def choose_server(named: str | None) -> tuple[str, WorkingFolder | None]:
    """Return the contest that a command is for, and the working folder if that chose it."""
    if not named and (folder := find_working_folder()):
        return folder.server, folder
    if named := named or os.environ.get("JUDGER_SERVER"):
        address = plain_address(named)
        return address if address in _remembered() or not urlsplit(address).path else find_server(named), None
    if last := next(reversed(_remembered()), None):
        return last, None
    raise CallerError("Name the contest with --server URL, or make a working folder with `judger start`.")


def known_token(server: str, is_named: bool = False) -> str:
    """Return the user's token for this server, or "". JUDGER_TOKEN comes first only for one that is named."""
    own, meant_for = _remembered().get(server, ""), os.environ.get("JUDGER_SERVER")
    if meant_for and plain_address(meant_for) != server and choose_server(meant_for)[0] != server:
        return own
    from_script = os.environ.get("JUDGER_TOKEN", "")
    return (from_script or own) if is_named or meant_for else (own or from_script)


def token_for(server: str, is_named: bool) -> str:
    """Return a known token, or sign in if a person is there."""
    if token := known_token(server, is_named):
        return token
    if not is_terminal(sys.stdin):
        raise CallerError(f"Make a token at {server}/account/, and give it with --token or in JUDGER_TOKEN.")
    return sign_in(server)


def sign_in(server: str) -> str:
    """Make a token, and wait until the user has accepted it in a browser. No password comes near judger."""
    token, key = new_token()
    address, code = f"{server}/laptop/sign-in/{key}/", sign_in_code(key)
    click.echo(f"To sign in, open this page:\n  {address}\nand type the code {code[:3]} {code[3:]}", err=True)
    if is_terminal(sys.stdin):
        _open_browser(address)
    deadline = time.monotonic() + _SECONDS_TO_SIGN_IN
    while not is_accepted(server, token):
        if time.monotonic() > deadline:
            raise CallerError("Nobody has signed in. Give the command again, or use --token.")
        time.sleep(_SECONDS_BETWEEN_LOOKS)
    remember_token(server, token)
    return token


def is_accepted(server: str, token: str) -> bool:
    try:
        ContestClient(server, token).account()
    except ServerRefusal as refusal:
        if refusal.status != 401:
            raise
        return False
    return True


def remember_token(server: str, token: str) -> None:
    if token == os.environ.get("JUDGER_TOKEN"):
        return
    tokens = {other: kept for other, kept in _remembered().items() if other != server} | {server: token}
    with suppress(OSError):
        _tokens_file().parent.mkdir(0o700, parents=True, exist_ok=True)  # on Windows, the folder guards it
        if not (ignored := _tokens_file().with_name(".gitignore")).exists():  # people keep settings in git
            ignored.write_bytes(b"tokens.*\n")
        _tokens_file().with_name(OUTPUT_MARKER).touch()  # in case the settings lie in a bot's folder
        (draft := _tokens_file().with_suffix(f".{os.getpid()}")).touch(0o600)
        draft.write_bytes(json.dumps(tokens, indent=2).encode())
        replace_file(draft, _tokens_file())


def _open_browser(address: str) -> None:
    import webbrowser

    with suppress(webbrowser.Error):
        # A plain GenericBrowser, such as lynx, would take over the terminal that shows the code.
        if type(browser := webbrowser.get()) is not webbrowser.GenericBrowser:
            threading.Thread(target=browser.open, args=[address], daemon=True).start()


def _tokens_file() -> Path:
    return config_folder() / "tokens.json"


def _remembered() -> dict[str, str]:
    """Return each server's token, with the most recently used last."""
    with suppress(OSError, ValueError, AttributeError):
        return {server: str(token) for server, token in json.loads(_tokens_file().read_bytes()).items()}
    return {}
