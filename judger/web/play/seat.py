"""Seats a person in a match, and keeps their page up to date."""

import json
import math
import os
import threading
import time
from collections.abc import Callable
from itertools import islice

from judger.errors import CallerError, parameter
from judger.match.log import LogWriter
from judger.match.play import play_match
from judger.match.seat import Seat
from judger.match.spec import MatchRecord, MatchSpec
from judger.replay.timeline import Timeline, TimelineBuilder
from judger.web.play.state import menu_of, pack_live
from judger_logic.matchlog import read_log
from judger_logic.referee import Player

_QUICK_REPLY_SECONDS = 0.1  # if the bots take longer, the person's own move is shown meanwhile


class HumanSeat(Seat):
    """Plays a match in which one seat's moves come from a page.

    The match's thread calls `play`, and the server's threads call `news` and `choose`. The page is drawn
    from the log, like any replay. Each state of it has a version, so a move that was chosen from an old
    one, as in a second tab, is turned away.
    """

    player = Player("human", remote=True)
    has_clock = False

    def __init__(self, spec: MatchSpec, seat: int) -> None:
        self.game = game = spec.settings.game
        if game.module("menu") is None:
            raise CallerError(f"{game.name} cannot be played by hand, as it has no menu.py (docs/play.md).")
        if len(spec.bots) + 1 not in game.seats:
            least, most = game.seats[0] - 1, game.seats[-1] - 1
            allowed = f"{least} to " * (least < most) + f"{most} bot" + "s" * (most != 1)
            raise CallerError(f"Besides you, a match of {game.name} takes {allowed}, not {len(spec.bots)}.")
        if seat not in range(len(spec.bots) + 1):
            raise CallerError(f"{parameter('seat')} goes from 0 to {len(spec.bots)} in this match.")
        if os.path.exists(spec.log) and not os.path.isfile(spec.log):
            raise CallerError(f"The board is drawn from the log, so {parameter('out')} must be a file.")
        self._spec, self._seat = spec, seat
        self._heard: list[str] = []
        self._builder: TimelineBuilder | None = None
        self._records_read = 0
        self._is_asked = False
        self._shown_by = 0.0  # when the page must be brought up to date, even if the person is not asked
        self._changed = threading.Condition()  # guards the rest
        self._version, self._news = 0, b""
        self._offered: list[str] = []
        self._chosen: str | None = None

    def play(self, on_start: Callable[[], None], overwrite: bool = False) -> MatchRecord:
        """Play the match. `on_start` is called once the bots have been forked, so it may start threads."""

        def supervise(log: LogWriter) -> None:
            if not self._version:
                on_start()
            is_due = time.monotonic() >= self._shown_by
            if is_due or (self._is_asked and not self._offered and self._chosen is None):
                log.flush()
                self._publish()

        result = play_match(self._spec, overwrite, supervise, people={self._seat: self})
        if not self._version:  # it was over at once
            on_start()
        self._is_asked = False
        self._publish()
        return result

    def news(self, seen: int, seconds: float) -> bytes:
        """Return the page's state as JSON, as soon as its version is not `seen` or the time is up."""
        with self._changed:
            self._changed.wait_for(lambda: self._version not in (0, seen), seconds)
            return self._news

    def choose(self, version: object, move: object) -> bool:
        """Take the move if it is on offer, and return whether it was."""
        with self._changed:
            if version != self._version or type(move) is not int or move not in range(len(self._offered)):
                return False
            self._chosen, self._offered = self._offered[move], []
            return True

    def send(self, body: str | bytes) -> None:
        self._heard.append(body if isinstance(body, str) else body.decode(errors="replace"))
        with self._changed:
            if self._offered:  # it is out of date
                self._is_asked, self._offered, self._shown_by = False, [], _soon()

    def receive(self, max_bytes: int) -> bytes | None:
        with self._changed:
            message, self._chosen = self._chosen, None
        self._is_asked = message is None
        if message is None:
            return None
        self._shown_by = _soon()
        return message.encode()

    def _publish(self) -> None:
        menu, offered = menu_of(self.game, self._seat, self._heard) if self._is_asked else (None, [])
        match = pack_live(self._timeline(), self._seat)
        with self._changed:
            self._version, self._offered, self._shown_by = self._version + 1, offered, math.inf
            state = {"version": self._version, "seat": self._seat, "match": match, "menu": menu}
            self._news = json.dumps(state).encode()
            self._changed.notify_all()

    def _timeline(self) -> Timeline:
        for record in islice(read_log(self._spec.log), self._records_read, None):
            self._records_read += 1
            if self._builder:
                self._builder.add(record)
            else:
                self._builder = TimelineBuilder(record, self.game)
        assert self._builder
        return self._builder.timeline(is_live=True)


def _soon() -> float:
    return time.monotonic() + _QUICK_REPLY_SECONDS
