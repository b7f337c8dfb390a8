import sys
from contextlib import closing
from functools import partial

import click

from judger.bots.snapshot import SAMPLE_PREFIX, Snapshot, find_source, take_snapshot
from judger.cli.options import Given, ask_about_own_bots, flags
from judger.errors import CallerError
from judger.games import find_game
from judger.match.launch import build
from judger.match.play import seat_bot
from judger.match.settings import (
    CONDITIONS,
    GameOptions,
    Settings,
    make_settings,
)
from judger.match.spec import random_seed
from judger.network.bridge import relay
from judger.network.guest import Guest, joining
from judger.network.limits import MAX_NICK
from judger.pipes.console import is_terminal
from judger.pipes.poller import Poller
from judger.text import printable


@click.command()
@click.argument("address")
@click.option("--bot", metavar="BOT", help="Let this bot play, sandboxed, in your place.")
@click.option("--nick", metavar="NAME", help="Your name.  [default: the bot's, or guest]")
@click.option("--game", metavar="GAME", help="The game's folder or name, if it is not a built-in one.")
@flags(GameOptions, *CONDITIONS)
def command(address: str, bot: str | None, nick: str | None, game: str | None, given: Given) -> None:
    """Play a hosted game, yourself or with a bot.

    ADDRESS is HOST:PORT as `judger host` prints it, or a port on this machine.

    \b
    Example:
      judger join 127.0.0.1:7341 --nick ada
      judger join 127.0.0.1:7341 --bot mybot.py
    """
    if bot is None and not (is_terminal(sys.stdin) and is_terminal(sys.stdout)):
        raise CallerError("To play yourself, run `judger join` in a terminal. Or pass --bot.")
    if bot:
        ask_about_own_bots(given)
    named = find_game(game) if game else None
    if bot and (game or SAMPLE_PREFIX not in bot):  # only a sample needs the game
        _build(bot, make_settings(named, **given, own_bots=True))  # before the server's clocks start
    with closing(Poller()) as poller, joining(poller, address, named) as guest:
        if bot:
            _play_bot(guest, bot, nick, make_settings(guest.game, **given, own_bots=True), poller)
        else:
            _play_person(guest, nick, poller)


def _build(bot: str, settings: Settings) -> Snapshot:
    snapshot = take_snapshot(find_source(bot, settings.game.samples))
    build(snapshot, settings)
    return snapshot


def _play_bot(guest: Guest, bot: str, nick: str | None, settings: Settings, poller: Poller) -> None:
    snapshot = _build(bot, settings)
    with seat_bot(snapshot, 0, settings, random_seed(), poller) as seat:
        name = guest.take_name(nick or snapshot.name[:MAX_NICK], or_similar=nick is None)
        if nick:
            guest.introduce(nick)
        click.echo(printable(f"{name} has joined a game of {guest.game.name}."))
        failure = relay(guest, seat, poller, click.echo, partial(click.echo, err=True, nl=False))
    click.echo(
        printable(
            f"{name} left the game. {failure.verdict}: {failure.detail}" if failure else guest.outcome()
        )
    )


def _play_person(guest: Guest, nick: str | None, poller: Poller) -> None:
    from judger.network.screen import play_in_terminal

    client = guest.game.client()
    if client is None:
        raise CallerError(f"Only bots can play {guest.game.name}. Pass --bot, such as --bot sample:random.")
    name = guest.take_name(nick or "guest", or_similar=nick is None)
    play_in_terminal(guest, client.console(name), poller)
    click.echo(guest.outcome())
