"""Checks what was asked for, and opens a contest's folder. Only then can Django's models be imported."""

import errno
import logging
import os
import socket
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager, suppress
from pathlib import Path
from typing import Any

import django
from django.db import Error

from judger.bots.cache import cache_folder
from judger.bots.toolchains import bots_runtime
from judger.errors import CallerError, JudgerFault, parameter
from judger.games import ResolvedGame
from judger.match.settings import choose_game
from judger.runs.disk import journal_mode
from judger.sandbox import choose_sandbox
from judger.sandbox.runtime import host_runtime
from judger.server.config import Config
from judger.server.folder import VARIABLE, ContestFolder
from judger.workers.pool import open_pool


def serve(
    path: Path,
    changes: dict[str, Any],
    *,
    listen: str,
    port: int,
    jobs: int | None,
    scheduler: str | None,
    new_organiser: bool,
    say: Callable[[str], None],
) -> None:
    """Until it is interrupted. `changes` are settings, which are written to contest.toml if all is well."""
    contest = ContestFolder(path)
    game, about_game = _choose_game(contest, changes.get("game"), changes.get("logic"))
    wanted = contest.config_with(changes := changes | about_game)
    if game:
        wanted.rules_for(game)
    _check_is_private(contest, wanted, scheduler)
    _check_disk(contest)
    open_pool(jobs, scheduler).close()
    with _listener(listen, port) as listener:
        contest.create()
        with contest.locked("server", patience=1):
            contest.change_config(changes | {"invitation_code": wanted.invitation_code})
            with _django_for(contest):
                from judger.server.running import run

                run(game, listener, jobs, scheduler, new_organiser, say)


def back_up(path: Path, out: Path) -> None:
    if not (contest := ContestFolder(path)).key_file.exists():
        raise CallerError(f"{path} is not a contest's folder. Name the one that `judger serve` runs on.")
    with _django_for(contest):
        from judger.server.backup import write_backup

        write_backup(out)


@contextmanager
def _django_for(contest: ContestFolder) -> Iterator[None]:
    os.environ |= {VARIABLE: str(contest.path), "DJANGO_SETTINGS_MODULE": "judger.server.settings"}
    django.setup()
    try:
        yield
    except Error as error:
        where = "The database at DATABASE_URL" if os.environ.get("DATABASE_URL") else contest.database
        raise JudgerFault(f"{where} cannot be used: {str(error).strip()}") from None


def _choose_game(
    contest: ContestFolder, name: str | None, logic: str | None
) -> tuple[ResolvedGame | None, dict[str, Any]]:
    """The game, and the settings that name it. No game means the copy that the contest has kept."""
    before = contest.config_with({})
    filed = before.game or before.logic
    if filed and not (name or logic):
        try:
            with chdir(contest.path):
                return choose_game(before.game, before.logic), {}
        except CallerError as error:
            if not contest.games.exists():
                raise
            logging.getLogger(__name__).warning(
                "%s\nThe contest goes on with its own copy of the game.", error
            )
            return None, {}
    game = choose_game(name, logic)
    is_the_same = (
        filed == _from_anywhere(name or logic) or game.name.lower() == Path(filed or "").stem.lower()
    )
    if filed and not is_the_same:
        raise CallerError(
            f"{contest.path} is a contest of {filed}, not of {game.name}. "
            "Name a new folder, or change the game in its contest.toml."
        )
    name = game.name if game.is_built_in else _from_anywhere(name)
    title = {"title": game.title[:80]} if before.title == Config.model_fields["title"].default else {}
    return game, {"game": name, "logic": _from_anywhere(logic), **title}


def _from_anywhere(game: str | None) -> str | None:
    if not game or os.path.exists(game):
        return game and os.path.abspath(game)
    name, _, path = game.partition("=")
    return f"{name}={os.path.abspath(path)}" if path else game


def _check_is_private(contest: ContestFolder, wanted: Config, scheduler: str | None) -> None:
    """The sandbox lends bots the system's programs and Python's libraries, with all that lies among them."""
    python = contest.python(wanted)
    runtime = host_runtime(None) if scheduler else bots_runtime(choose_sandbox(wanted.sandbox), python)
    secret = {contest.path: "Move it", cache_folder("builds"): "Set JUDGER_CACHE to a folder"}
    for folder, advice in secret.items():
        for lent in map(Path, runtime.shown):
            if folder.is_relative_to(lent):
                raise CallerError(
                    f"Bots could read {folder}, as they are lent {lent}. {advice} outside that."
                )


def _check_disk(contest: ContestFolder) -> None:
    with suppress(CallerError):
        if os.environ.get("DATABASE_URL") or journal_mode(contest.path) == "WAL":
            return
    raise CallerError(
        f"{contest.path} is on a network file system, which SQLite cannot trust. Use a local disk."
    )


def _listener(host: str, port: int) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        return socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        number = getattr(error, "errno", None)
        wrong = parameter("port" if number in (errno.EADDRINUSE, errno.EACCES) else "listen")
        cause = str(getattr(error, "strerror", error)).partition(" (")[0]
        raise CallerError(f"Cannot listen on {host}, port {port}: {cause}. Choose another {wrong}.") from None
