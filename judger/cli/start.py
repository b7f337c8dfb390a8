import json
import os
import shutil
import sys
import time
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import click

from judger.bots.cache import make_once
from judger.bots.files import Files, write_files
from judger.cli.sign_in import is_accepted, known_token, remember_token, sign_in, token_option
from judger.cli.working_folder import (
    BOT,
    CONTEST,
    NOT_A_BOTS,
    TERMS_FILE,
    WITHOUT_THE_GAME,
    WorkingFolder,
    find_working_folder,
    hash_of,
    open_working_folder,
    receipt_for,
)
from judger.errors import CallerError, writing_to
from judger.games import built_in_names
from judger.match.settings import LIMITS, GameOptions
from judger.option_kinds import among, checked
from judger.pipes.console import is_terminal
from judger.sandbox.shell import command_line, quoted
from judger.sandbox.workspace import remove_tree
from judger.server.client import ContestClient, find_server
from judger.server.laptop.wheel import exact_version
from judger.text import one_line, printable


@click.command()
@click.argument("url", required=False)
@click.argument("path", metavar="[DIR]", required=False, type=click.Path(file_okay=False, path_type=Path))
@click.option("--lang", metavar="LANGUAGE", help="The starter's language.  [default: it asks, or python]")
@token_option
def command(url: str | None, path: Path | None, lang: str | None, token: str | None) -> None:
    """Make a working folder for a contest, or update it.

    It signs you in, and writes a starter to DIR/mybot, and the game and rules
    to DIR/contest. In DIR and below, commands play by the contest's rules. With
    no URL, it updates the working folder that you are in, but never your code.

    \b
    Example:
      judger start https://bots.example.org bots
    """
    if url and path:
        server = find_server(url)
    elif not url and (here := find_working_folder()):
        server, path = here.server, Path(os.path.relpath(here.path))
    else:
        raise CallerError("Give the contest's address and a folder, as its Start page shows.")
    if os.path.lexists(own := path / CONTEST) and (own.is_symlink() or not (own / TERMS_FILE).is_file()):
        raise CallerError(f"{own} is in the way. Move it, or name another folder.")
    client = _signed_in(server, token, is_named=bool(url))
    terms, before = _checked(client.terms(), server), open_working_folder(path)
    if is_new := not os.path.lexists(path / BOT):
        lang = _language(terms["languages"], lang)
    elif lang:
        raise CallerError(f"{path / BOT} exists already. For a new starter, rename that first.")
    starter = client.starter(lang) if lang else {}
    files = client.contest_files()
    _announce(terms, before)
    with writing_to(path, "folder"):
        _write_contest(path, files, terms, before)
        if starter:
            make_once(path / BOT, lambda draft: write_files(starter, draft))
    if is_new:
        _say(*_first_steps(path, terms, bool(starter)))
    elif before and before.terms["stamp"] == terms["stamp"]:
        _say(f"{own} is up to date.")
    else:
        _say(f"Wrote the contest's game and rules to {own}. Your code is as it was.")
        if terms["languages"] and before and before.terms["game_version"] != terms["game_version"]:
            _say(
                f"So any files that {path / BOT} has from the starter are for the earlier game.",
                f"To get today's starter, rename {BOT} and run `judger start` again.",
            )
    if terms["judger"] != exact_version():
        _say(f"Your judger is not the server's. Give the first command of {server}/start/ again.")


def _signed_in(server: str, token: str | None, is_named: bool) -> ContestClient:
    if server.startswith("http:") and urlsplit(server).hostname not in ("localhost", "127.0.0.1", "::1"):
        _say("This contest uses plain http, so others on your network could read or change what is sent.")
    if not token and not ((token := known_token(server, is_named)) and is_accepted(server, token)):
        token = sign_in(server)
    account = (client := ContestClient(server, token)).account()
    remember_token(server, token)
    team = f"of the team {account['team_name']}" if account["team"] else "in no team yet"
    _say(one_line(f"Signed in as {account['user']}, {team}."))
    return client


def _checked(terms: dict[str, Any], server: str) -> dict[str, Any]:
    """Keep only what may come from a server, which is never a sandbox, a program or a path."""
    name, source = terms["game"], terms["game_source"]
    if (
        not (source in ("server", "nowhere") or (source == "judger" and name in built_in_names()))
        or not 0 < terms["seats"] < 100
    ):
        raise CallerError(
            f"This judger cannot play {one_line(name)}. Give the first command of {server}/start/ again."
        )
    return terms | {
        "server": server,
        "game": one_line(name, 100),
        "game_kind": "logic" if terms["game_kind"] == "logic" else "game",
        "limits": checked(among(terms["limits"], *LIMITS), GameOptions),
        **checked(among(terms, "options"), GameOptions),
    }


def _language(known: list[str], chosen: str | None) -> str | None:
    """Return the starter's language, or None if the contest has no starter."""
    if chosen and chosen not in known:
        listed = one_line(", ".join(known)) or "none"
        raise CallerError(f"This contest has no starter in {chosen}. Its languages are: {listed}.")
    if chosen or not known:
        return chosen
    usual = "python" if "python" in known else known[0]
    if len(known) == 1 or not is_terminal(sys.stdin):
        return usual
    choices = click.Choice([one_line(name) for name in known], case_sensitive=False)
    return str(click.prompt("Your bot's language", one_line(usual), type=choices))


def _announce(terms: dict[str, Any], before: WorkingFolder | None) -> None:
    """Say whose code a game from the server is, before any command can run it."""
    if terms["game_source"] != "server" or (before and before.terms["stamp"] == terms["stamp"]):
        return
    _say(
        f"The game is the organiser's code, from {terms['server']}.",
        "When you play or replay it, it runs on this machine and can do all that you can.",
    )
    if is_terminal(sys.stdin) and not click.confirm("Do you trust the organiser?", default=True):
        raise CallerError("Nothing was written. The workshop on the Start page needs only a browser.")


def _write_contest(path: Path, files: Files, terms: dict[str, Any], before: WorkingFolder | None) -> None:
    """Replace the server's part of a working folder. One that was edited is kept under another name."""
    own, fresh = path / CONTEST, path / f".judger-new-{os.getpid()}"
    try:
        write_files({name: files[name] for name in files if name != TERMS_FILE} | NOT_A_BOTS, fresh)
        terms = terms | {"game_hash": hash_of(fresh / "game"), "files_hash": hash_of(fresh)}
        (fresh / TERMS_FILE).write_bytes(content := json.dumps(terms, indent=2).encode())
        receipt_for(content).parent.mkdir(parents=True, exist_ok=True)
        receipt_for(content).write_bytes(terms["stamp"].encode(errors="replace"))
        if before and before.terms["files_hash"] == hash_of(own):
            old = own.rename(path / f".judger-old-{os.getpid()}")
            fresh.rename(own)
            remove_tree(str(old))
        else:
            if own.exists():
                kept = own.rename(path / f"{CONTEST}-before-{time.strftime('%Y%m%d-%H%M%S')}")
                _say(f"{own} was not as the server sent it, so it is kept as {kept}.")
            fresh.rename(own)
    finally:
        remove_tree(str(fresh))


def _first_steps(path: Path, terms: dict[str, Any], has_starter: bool) -> list[str]:
    lines = [f"The rules of {one_line(terms['title'])} are in {path / CONTEST}."]
    if not has_starter:
        return [*lines, f"This contest has no starter, so write your bot in {path / BOT}."]
    lines.append(f"Your bot is in {path / BOT}, and it plays as it is.")
    steps = [["match", *[BOT] * terms["seats"]], ["replay", "--open"], ["submit"]]
    if terms["game_source"] == "nowhere":
        lines.append(WITHOUT_THE_GAME)
        steps = [["submit"], ["fetch"]]
    python = "py" if shutil.which("py") else quoted(sys.executable)
    program = "judger" if shutil.which("judger") else f"{python} -Pm judger"  # pip may not put it on the PATH
    return [*lines, "Next:", f"  cd {quoted(path)}", *(f"  {program} {command_line(one)}" for one in steps)]


def _say(*lines: str) -> None:
    click.echo(printable("\n".join(lines)))
