"""Connects a bot, which speaks frames on stdio, to a hosted game, which speaks lines."""

from collections.abc import Callable

from judger.match.seat import Failure, Seat
from judger.match.timekeeper import CHECK_SECONDS
from judger.network.guest import Guest
from judger.pipes.poller import Poller
from judger.replay.timeline import ANNOTATION
from judger.text import printable
from judger_logic.games import BotLost
from judger_logic.referee import Verdict

MAX_MESSAGE_BYTES = 64 << 10  # the server holds it to the game's own limit


def relay(
    guest: Guest, bot: Seat, poller: Poller, tell: Callable[[str], None], show_prints: Callable[[str], None]
) -> Failure | None:
    """Pass messages both ways until the game ends or the bot fails."""
    client = guest.game.client()
    is_asked = False  # a bot may leave after its last answer, so a failure counts only while this holds
    seating = None
    while True:
        while (line := guest.next_line()) is not None:
            if guest.seating != seating:
                tell(seating := guest.seating or "")
            try:
                text = client.for_bot(line) if client else line
            except BotLost as error:
                return Failure(Verdict.IA, str(error))
            bot.send(text)
            is_asked = True
        if guest.is_over:
            bot.halt()
            show_prints(_prints(bot, last=True))
            return None
        bot.check_limits()
        while not guest.lines.outbox.unsent and (news := bot.receive(MAX_MESSAGE_BYTES)) is not None:
            if isinstance(news, Failure):
                if is_asked:
                    return news
                break
            guest.send(news.decode(errors="replace"))
            is_asked = False
        show_prints(_prints(bot, last=False))
        poller.poll(CHECK_SECONDS)


def _prints(bot: Seat, last: bool) -> str:
    lines = bot.take_stderr(last).splitlines(keepends=True)
    return printable("".join(line for line in lines if not line.startswith(ANNOTATION)))
