"""Checks what was asked for, and opens a contest's folder. Only then can Django's models be imported."""

import errno
import os
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import django
from django.db import Error, connection

from judger.errors import CallerError, JudgerFault, parameter
from judger.games.families import member_named
from judger.match.settings import choose_game
from judger.runs.disk import journal_mode
from judger.server import checks
from judger.server.config import GAME_KEYS, RULE_KEYS, SANDBOX_KEYS, Config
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
    """Serve a contest until interrupted. `changes` are settings, written to contest.toml if all is well."""
    contest = ContestFolder(path)
    changes = _as_settings(contest, changes)
    _check_changes(contest, changes, scheduler)
    _check_disk(contest)
    open_pool(jobs, scheduler).close()
    with _listener(listen, port) as listener:
        contest.create()
        with contest.locked("server", patience=1):
            if changes:
                contest.change_config(changes)
            with _django_for(contest):
                from judger.server.running import run

                run(listener, jobs, scheduler, new_organiser, say)


@contextmanager
def opened(path: Path) -> Iterator[None]:
    """Open a contest for a command that only reads it, whether or not it is being served."""
    if not (contest := ContestFolder(path)).key_file.exists():
        raise CallerError(f"{path} is not a contest's folder. Name the one that `judger serve` runs on.")
    with _django_for(contest):
        yield


def back_up(path: Path, out: Path) -> None:
    with opened(path):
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
    finally:
        connection.close()  # which removes SQLite's side files, if it is the last


def _as_settings(contest: ContestFolder, given: dict[str, Any]) -> dict[str, Any]:
    """Return what the command's options change in contest.toml."""
    before, given = contest.config_with({}), dict(given)
    # A service gives the same options at every start, also after a mistake was made in the file.
    known = [before, contest.config] if contest.last_good.exists() else [before]
    filed = [word for config in known if (word := config.game or config.logic)]
    name, logic = given.get("game"), given.get("logic")
    if name or logic or not filed:
        game = choose_game(name, logic)
        name, logic = game.name if game.is_built_in else _as_path(contest, name), _as_path(contest, logic)
        if filed and not any(
            word == (name or logic) or Path(word).stem.lower() == game.name.lower() for word in filed
        ):
            raise CallerError(
                f"{contest.path} is a contest of {filed[-1]}, not of {game.name}. "
                "Name a new folder, or change the game in its contest.toml."
            )
        given |= {"game": name, "logic": logic}
        if before.title == Config.model_fields["title"].default:
            given["title"] = game.title[:80]
    if os.sep in given.get("python", ""):
        given["python"] = _as_path(contest, given["python"])
    changes = {key: value for key, value in given.items() if value != getattr(before, key)}
    if "invitation_code" not in before.model_fields_set:  # or each start would draw another
        changes["invitation_code"] = before.invitation_code
    return changes


def _as_path(contest: ContestFolder, word: str | None) -> str | None:
    """Spell a path for contest.toml: from the contest's folder if it lies inside, so that both can move."""
    if not word:
        return None
    name, equals, path = ("", "", word) if os.path.exists(word) else word.partition("=")
    if not path or member_named(word):  # an installed game, a library's, or a path that a later check refuses
        return word
    whole = Path(os.path.abspath(path))
    is_inside = whole.is_relative_to(contest.path)
    return name + equals + (f"./{whole.relative_to(contest.path)}" if is_inside else str(whole))


def _check_changes(contest: ContestFolder, changes: dict[str, Any], scheduler: str | None) -> None:
    """Refuse a mistake in the command's options, or in a new contest, which has no last good settings."""
    wanted, is_new = contest.config_with(changes), not os.path.exists(contest.key_file)
    if is_new or changes.keys() & {*GAME_KEYS, *RULE_KEYS}:
        wanted.rules_for(game := checks.load_game(contest, wanted))
        checks.load_maps(contest, wanted.maps, game)
        if is_new:
            checks.load_house_bots(contest, wanted, game)
    if is_new or changes.keys() & SANDBOX_KEYS:
        checks.check_sandbox(contest, wanted, scheduler)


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
