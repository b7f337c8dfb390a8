"""A running server: the web server's threads, and the main thread, which tends the ladder process."""

import ipaddress
import logging
import socket
import time
from collections.abc import Callable
from contextlib import ExitStack, chdir

from django.conf import settings
from django.db import Error, connection
from django.utils import timezone

from judger.bots.snapshot import SAMPLE_PREFIX, Snapshot, find_source, take_snapshot
from judger.errors import CallerError, JudgerFault
from judger.games import ResolvedGame
from judger.server import database
from judger.server.accounts.links import organiser_path
from judger.server.accounts.models import User
from judger.server.contest import config, folder
from judger.server.durable import flush_tree
from judger.server.ladder.models import Fault, Rules
from judger.server.ladder.rules import adopt
from judger.server.submissions.models import Submission
from judger.server.submissions.versions import set_house_bots, try_again
from judger.server.supervisor import Supervisor
from judger.server.web import WebServer

_SECONDS_BETWEEN_LOOKS = 0.25

log = logging.getLogger(__name__)


def run(
    game: ResolvedGame | None,
    listener: socket.socket,
    jobs: int | None,
    scheduler: str | None,
    new_organiser: bool,
    say: Callable[[str], None],
) -> None:
    database.prepare()
    game = open_contest(game or Rules.current().game)
    address = _address(listener)
    with ExitStack() as stack:
        stack.callback((ladder := Supervisor(jobs, scheduler)).stop)
        ladder.keep_running()
        stack.callback((web := WebServer(listener)).stop)
        say(f"{config().title} is at {address}/")
        if new_organiser or not User.objects.filter(is_organiser=True, is_active=True).exists():
            say(f"This link works once, and creates the organiser's account:\n  {address}{organiser_path()}")
        say(f"Its settings are in {folder().config_file}. Ctrl-C stops it.")
        followed, problem = config(), None
        while web.thread.is_alive():
            time.sleep(_SECONDS_BETWEEN_LOOKS)
            ladder.keep_running()
            if (wanted := config()) != followed and _adopt_changes(game):
                followed = wanted
                web.apply_limits()
            if problem != (problem := folder().config_problem) and problem:
                log.error("%s\nThe settings stay as they were.", problem)
        raise JudgerFault("The web server failed. Start it again.")


def open_contest(game: ResolvedGame) -> ResolvedGame:
    """Puts the rules and the house bots in place. Returns the contest's own copy of the game."""
    before = Rules.objects.order_by("adopted").last()
    rules = adopt(game, config())
    if before and before != rules:
        log.warning(
            "The rules have changed, so the ratings start afresh. Earlier games can still be watched."
        )
    try:
        bots = _house_bots(rules.game)
    except CallerError as error:  # as in a backup, which has only its own copies
        if not Submission.objects.filter(team__is_house=True).exists():
            raise
        log.warning("%s\nThe contest goes on with its own copies of the house bots that it had.", error)
    else:
        set_house_bots(bots, timezone.now())
    try_again(Submission.objects.filter(state=Submission.State.HELD))  # a restart may have mended the cause
    return rules.game


def _house_bots(game: ResolvedGame) -> list[Snapshot]:
    samples, named = game.samples, config().house_bots
    with chdir(folder().path):
        words = [SAMPLE_PREFIX + name for name in samples] if named is None else named
        sources = [find_source(word, samples) for word in words]
        sources = [
            source._replace(name=word) if word.startswith(SAMPLE_PREFIX) else source
            for word, source in zip(words, sources, strict=True)
        ]
    bots = [take_snapshot(source, into=folder().bots) for source in sources]
    for bot in bots:
        flush_tree(folder().bots / bot.hash)
    return bots


def _adopt_changes(game: ResolvedGame) -> bool:
    """Whether the changed settings have been dealt with. The ladder notices new rules by itself."""
    try:
        adopt(game, config())
    except CallerError as error:
        Fault.note(f"The rules stay as they were. {error}")
    except (Error, OSError, JudgerFault):
        connection.close()
        return False
    return True


def _address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    ip = ipaddress.ip_address(host)
    name = "localhost" if ip.is_unspecified else f"[{host}]" if ip.version == 6 else host
    # On a local network, we cannot know by what names we are called.
    settings.ALLOWED_HOSTS.append(name if ip.is_loopback or settings.ADDRESS else "*")
    if not (ip.is_loopback or settings.SECURE_SSL_REDIRECT):
        log.warning("Other machines can connect, without encryption. docs/server.md shows how to add TLS.")
    return settings.ADDRESS or f"http://{name}:{port}"
