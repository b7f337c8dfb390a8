"""Connects a bot, which speaks frames on stdio, to a hosted game, which speaks lines."""

import sys

from judger.match.seat import Failure, Seat
from judger.match.timekeeper import CHECK_SECONDS
from judger.network.guest import Guest
from judger.pipes.poller import Poller
from judger.replay.timeline import ANNOTATION
from judger.text import printable
from judger_logic.games import BotLost
from judger_logic.referee import Verdict

MAX_MESSAGE_BYTES = 64 << 10  # the server holds it to the game's own limit


def relay(guest: Guest, bot: Seat, poller: Poller) -> Failure | None:
    """Until the game ends, or else until the bot fails. Its prints go to stderr."""
    client = guest.game.client()
    is_asked = False  # a bot may leave after its last answer, so a failure counts only while this holds
    while True:
        while (line := guest.next_line()) is not None:
            try:
                text = client.for_bot(line) if client else line
            except BotLost as error:
                return Failure(Verdict.IA, str(error))
            bot.send(text)
            is_asked = True
        if guest.is_over:
            bot.halt()
            _pass_on_prints(bot, last=True)
            return None
        bot.check_limits()
        while not guest.lines.outbox.unsent and (news := bot.receive(MAX_MESSAGE_BYTES)) is not None:
            if isinstance(news, Failure):
                if is_asked:
                    return news
                break
            guest.send(news.decode(errors="replace"))
            is_asked = False
        _pass_on_prints(bot, last=False)
        poller.poll(CHECK_SECONDS)


def _pass_on_prints(bot: Seat, last: bool) -> None:
    lines = bot.take_stderr(last).splitlines(keepends=True)
    sys.stderr.write(printable("".join(line for line in lines if not line.startswith(ANNOTATION))))
