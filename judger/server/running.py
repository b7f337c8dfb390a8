"""Runs the server: the web server's threads, and the main thread, which tends the ladder and the settings."""

import ipaddress
import logging
import socket
import time
from collections.abc import Callable
from contextlib import ExitStack

from django.conf import settings
from django.db import Error, connection
from django.urls import reverse

from judger.errors import JudgerError, JudgerFault
from judger.games import ResolvedGame
from judger.server import database
from judger.server.accounts.links import organiser_path
from judger.server.accounts.models import User
from judger.server.contest import config, folder
from judger.server.events.schedule import close_entries
from judger.server.folder import Notice
from judger.server.in_force import follow_changes, open_contest
from judger.server.record.settings_changes import record_edits
from judger.server.supervisor import Supervisor
from judger.server.web import WebServer

_SECONDS_BETWEEN_LOOKS = 0.25

log = logging.getLogger(__name__)


def run(
    listener: socket.socket,
    jobs: int | None,
    scheduler: str | None,
    new_organiser: bool,
    say: Callable[[str], None],
) -> None:
    database.prepare()
    followed = _settings_state()
    game = open_contest(scheduler=scheduler)
    record_edits()
    notices = _log_notices([])
    origin = _origin(listener)
    with ExitStack() as stack:
        stack.callback(database.merge_side_files)
        stack.callback((ladder := Supervisor(jobs, scheduler)).stop)
        ladder.keep_running()
        stack.callback((web := WebServer(listener)).stop)
        say(f"{config().title} is at {origin}{reverse('leaderboard')}")
        if new_organiser or not User.objects.filter(is_organiser=True, is_active=True).exists():
            say(f"This link works once, and creates the organiser's account:\n  {origin}{organiser_path()}")
        say(f"Its settings are in {folder().config_file}. Ctrl-C stops it.")
        while web.thread.is_alive():
            time.sleep(_SECONDS_BETWEEN_LOOKS)
            ladder.keep_running()
            if (state := _settings_state()) != followed and _follow(game, scheduler):
                followed = state
                web.apply_limits()
            _close_entries(web)
            notices = _log_notices(notices)
        raise JudgerFault("The web server failed. Start it again.")


def _settings_state() -> object:
    """Return a value that changes whenever contest.toml is saved, so that saving it checks it again."""
    try:
        return folder().wanted, folder().config_file.stat().st_mtime_ns
    except OSError:
        return None


def _follow(game: ResolvedGame, scheduler: str | None) -> bool:
    """Follow the changed settings. Return False if the disk or the database failed, to try again."""
    try:
        record_edits()
        follow_changes(game, scheduler)
    except (Error, OSError, JudgerError) as error:
        connection.close()
        folder().check_notices = [Notice(f"The new settings are not all in force yet. {error}", True)]
        return False
    return True


def _close_entries(web: WebServer) -> None:
    """Let the events that are due begin. If the disk or the database fails, the next look does it."""
    try:
        close_entries(web.answered_until())
    except (Error, OSError, JudgerError):
        connection.close()


def _log_notices(logged: list[Notice]) -> list[Notice]:
    """Log the notices that are new, and return all."""
    for notice in (notices := folder().config_notices):
        if notice not in logged:
            log.warning("%s", notice.text)
    return notices


def _origin(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    ip = ipaddress.ip_address(host)
    name = "localhost" if ip.is_unspecified else f"[{host}]" if ip.version == 6 else host
    # On a local network, we cannot know by what names we are called.
    settings.ALLOWED_HOSTS.append(name if ip.is_loopback or settings.ADDRESS else "*")
    if not (ip.is_loopback or settings.SECURE_SSL_REDIRECT):
        log.warning("Other machines can connect, without encryption. docs/server.md shows how to add TLS.")
    return settings.ORIGIN or f"http://{name}:{port}"
