"""The seat of a bot that comes into a logged match at one of its rounds."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial

from judger.bots.snapshot import Snapshot
from judger.match.bot_seat import MAX_HELD, BotSeat
from judger.match.catch_up import CatchUp, Gone
from judger.match.clock import STARTUP_SECONDS
from judger.match.launch import bot_seed, job_for, running
from judger.match.logged import LoggedMatch, RoundSpan
from judger.match.rerun import Reruns
from judger.match.seat import Failure
from judger.match.settings import Settings
from judger.pipes.poller import Poller
from judger.sandbox import choose_sandbox
from judger.sandbox.base import Process

_IDLE_SECONDS = 0.3  # of waiting for input, after which no answer is on its way
_USUAL_LIMIT = 10.0  # for a game whose clocks have none


class LateSeat(BotSeat):
    """A bot that first catches up, as a `CatchUpBot`, and has its seat from `take_over` on."""

    def __init__(
        self,
        bot: Snapshot,
        start: Callable[[], AbstractContextManager[Process]],
        poller: Poller,
        cleanup: ExitStack,
        longest_wait: float,
    ) -> None:
        self._bot, self._start, self._cleanup, self._longest_wait = bot, start, cleanup, longest_wait
        self._poller = poller
        self._heard = 0
        self._introduction: str | None = None
        self._cpu_before = 0.0
        self.restart()

    def restart(self) -> None:
        self._cleanup.close()
        self.cause_of_death = None
        super().__init__(self._bot, self._cleanup.enter_context(self._start()), self._poller)

    def hear(self, body: str | bytes) -> None:
        super().send(body)

    def answer(self) -> str | None:
        began = busy = time.monotonic()
        while (news := self.receive(MAX_HELD)) is None:
            self._poller.poll(0.02)
            if not self.has_message():
                self.check_limits()
            now = time.monotonic()
            if self._outbox.unsent or not self._process.meter.awaits_input():
                busy = now
            if now - busy > _IDLE_SECONDS:
                return None
            if now - began > self._longest_wait:
                raise Gone("ran out of time")
        if isinstance(news, Failure):
            raise Gone(news.detail.partition("\n")[0])
        return news.decode(errors="replace")

    def drop_answers(self) -> None:
        while isinstance(self.receive(MAX_HELD), bytes):
            pass

    def take_over(self, heard: int, introduction: str | None) -> None:
        """Begin to play, after the game's first `heard` messages. Its time and prints so far do not count."""
        self.check_limits()
        self._heard, self._introduction, self._cpu_before = heard, introduction, self.usage()[0]
        self.startup_seconds = 0.0 if self._spoke else STARTUP_SECONDS
        if not self.cause_of_death:
            self.take_stderr(last=True)

    def send(self, body: str | bytes) -> None:
        self._heard -= 1
        if self._heard < 0:
            super().send(body)

    def receive(self, max_bytes: int) -> bytes | Failure | None:
        introduction, self._introduction = self._introduction, None
        return introduction.encode() if introduction else super().receive(max_bytes)

    def may_have_news(self) -> bool:
        return self._introduction is not None or super().may_have_news()

    def usage(self) -> tuple[float, float]:
        cpu, asleep = super().usage()
        return cpu - self._cpu_before, asleep


@contextmanager
def seat_late_bot(
    bot: Snapshot, seat: int, settings: Settings, poller: Poller, original: LoggedMatch, goal: RoundSpan
) -> Iterator[LateSeat]:
    job = job_for(bot, settings, bot_seed(original.header["seed"], seat))
    clocks = original.of_seat(seat, ("clock",), 0, goal.end)
    limits = [max(clock["limit"] or _USUAL_LIMIT, clock["used"]) + clock.get("bank", 0) for clock in clocks]
    faster = original.header["limits"]["time_scale"] / settings.time_scale
    longest_wait = STARTUP_SECONDS + 3 * max(limits, default=_USUAL_LIMIT) / min(faster or 1, 1)
    with ExitStack() as cleanup:
        start = partial(running, job, choose_sandbox(settings.sandbox), poller)
        late = LateSeat(bot, start, poller, cleanup, longest_wait)
        catch_up = CatchUp(late, seat, original, settings.game, Reruns(settings, original).at)
        catch_up.reach(goal, bot.name)
        late.take_over(len(original.of_seat(seat, ("send",), 0, goal.start)), catch_up.introduction)
        yield late
