"""Takes a bot through the rounds of a logged match, so that it has heard all that its seat had.

While it answers as the log does, it gets the logged replies. Once it does not, a rerun of the game gives it
true replies for the rest of that round. Its moves are then thrown away, and the next round starts from the
log again. So any bot plays whole rounds, one after the other, and need not know that it is catching up.
"""

import json
import logging
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from typing import NamedTuple, Protocol

from judger.games import ResolvedGame
from judger.match.logged import EVENTS, SETUP, LoggedMatch, NoRerun, RoundSpan, logged_event
from judger.match.rerun import Rerun
from judger.text import one_line
from judger_logic.matchlog import Record, sent_bytes
from judger_logic.referee import Command, Finish, Message, Refuse, Round, Send, Show

ACTIONS = ("message", "failed")
_MAX_ACTIONS = 5000  # in a round; a bot in a loop has no clock to stop it
_SLOW_SECONDS = 10

log = logging.getLogger(__name__)


class Gone(Exception):
    """The bot will send nothing more. The text says what it did, such as "exited with status 1"."""


class CatchUpBot(Protocol):
    """A bot that can be taken through a log, at its own pace."""

    def hear(self, body: str | bytes) -> None: ...

    def answer(self) -> str | None:
        """Return its next message, or None if it waits to hear more first. Raises `Gone`."""

    def drop_answers(self) -> None: ...

    def restart(self) -> None: ...


class PlayedRound(NamedTuple):
    """What a bot did in one round."""

    round: int
    records: list[Record]  # its messages and refusals, and the frames, as a log would have them
    differs_at: int | None = None  # the index in the log of the first action that it did not repeat
    instead: str | None = None  # what it sent there, if anything
    stopped: str = ""  # what it did in place of a next action, such as "waits for a message"
    finish: Finish | None = None  # if it ended the game
    no_replies: NoRerun | None = None  # why it could not play the round out
    is_stuck: bool = False  # it cannot go on to another round


class CatchUp:
    def __init__(
        self,
        bot: CatchUpBot,
        seat: int,
        original: LoggedMatch,
        game: ResolvedGame | None,
        rerun_to: Callable[[int], AbstractContextManager[Rerun]],
    ) -> None:
        self.first_difference: PlayedRound | None = None
        self.stuck: PlayedRound | None = None  # the round after which it had to start again
        self.introduction: str | None = None  # its own name for itself, which the logged game has not heard
        self._bot, self._seat, self._original, self._rerun_to = bot, seat, original, rerun_to
        self._is_introduction = game.is_introduction if game else None
        self._answers_once = all(
            len(original.of_seat(seat, ACTIONS, *span[1:])) < 2 for span in original.spans
        )

    def reach(self, goal: RoundSpan, name: str) -> None:
        """Take the bot to a round. One that gets stuck is started again, and hears only the match's start."""
        name, slow_at = one_line(name, 60), time.monotonic() + _SLOW_SECONDS
        earlier = [span for span in self._original.spans if span.start < span.end <= goal.start]
        for span in earlier:
            if time.monotonic() > slow_at:
                log.warning("%s is catching up: it has reached round %d of %d.", name, span.round, goal.round)
                slow_at = time.monotonic() + _SLOW_SECONDS
            if (played := self.play(span)) is self.first_difference:
                log.warning("%s %s", name, self._departure(played))
            if played.is_stuck:
                cause = played.stopped or ("ended the game" if played.finish else "could get no true reply")
                log.warning(
                    "%s %s %s. It is started again, and forgets those rounds.", name, cause, _when(played)
                )
                self.stuck, self.introduction = played, None
                self._bot.restart()
                self.play(earlier[0])
                return

    def play(self, span: RoundSpan, plays_out: bool = True) -> PlayedRound:
        """Have the bot play one round. Without `plays_out` it stops at its first difference."""
        played = self._play(span, plays_out)
        if played.differs_at is not None:
            self.first_difference = self.first_difference or played
        return played

    def _departure(self, played: PlayedRound) -> str:
        if played.round == SETUP and played.instead and played.differs_at is not None:
            logged = one_line(self._original.records[played.differs_at].get("text", "nothing"), 200)
            return f"would open the match otherwise than the log, whose choice stands: {logged}"
        return f"first departs from the log {_when(played)}. The logged moves stand."

    def _play(self, span: RoundSpan, plays_out: bool) -> PlayedRound:
        records: list[Record] = []
        for index in range(span.start, span.end):
            record = self._original.records[index]
            is_own = record.get("seat") == self._seat
            if is_own and record["type"] == "send":
                self._hear(record)
            elif is_own and record["type"] in ACTIONS:
                try:
                    answer = self._bot.answer()
                except Gone as gone:
                    return PlayedRound(span.round, records, index, stopped=str(gone), is_stuck=True)
                if self.introduction or not _repeats(answer, record):
                    played = PlayedRound(span.round, records, index, answer)
                    return self._leave_the_log(played, index, span.end) if plays_out else played
            if record["type"] == "frame" or (is_own and record["type"] in (*ACTIONS, "refusal")):
                records.append(record)
        return PlayedRound(span.round, records)

    def _leave_the_log(self, played: PlayedRound, index: int, end: int) -> PlayedRound:
        try:
            with self._rerun_to(index) as rerun:
                played = self._play_out(played, rerun, self._original.records[index:end])
        except NoRerun as cause:
            if played.instead is not None:
                played.records.append(self._record("message", text=played.instead, used=0.0))
            # Where a round takes several answers, it may now be waiting for a reply.
            played = played._replace(no_replies=cause, is_stuck=not self._answers_once)
        if not played.is_stuck:
            self._bot.drop_answers()
            # How the round ended comes from the log, since that is what the next one builds on.
            own = self._original.of_seat(self._seat, ("send", *ACTIONS), index, end)
            last = max(number for number, record in enumerate(own) if record["type"] in ACTIONS)
            for record in own[last + 1 :]:
                self._hear(record)
        return played

    def _play_out(self, played: PlayedRound, rerun: Rerun, logged: list[Record]) -> PlayedRound:
        """Play the round to its end, with the other seats repeating their logged messages."""
        others = deque(one for one in logged if one.get("seat") != self._seat and one["type"] in EVENTS)
        now, answer, unheard = logged[0]["t"], played.instead, []
        if self.introduction:
            unheard += self._sent(rerun.tell(rerun.message(self._seat, self.introduction), now))
        for _ in range(_MAX_ACTIONS):
            if answer is None:
                return played._replace(stopped="waits for a message")
            if self._is_introduction and self._is_introduction(answer):
                self.introduction = answer
            played.records.append(self._record("message", text=answer, used=0.0))
            commands = list(self._until_asked(rerun, rerun.message(self._seat, answer), now, others))
            played.records.extend(filter(None, map(self._as_record, commands)))
            if rerun.finish:
                return played._replace(finish=rerun.finish, is_stuck=True)
            if Round in map(type, commands) or not self._is_asked(rerun):
                return played
            for body in (*unheard, *self._sent(commands)):
                self._bot.hear(body)
            try:
                answer, unheard = self._bot.answer(), []
            except Gone as gone:
                return played._replace(stopped=str(gone), is_stuck=True)
        return played._replace(stopped=f"goes on past {_MAX_ACTIONS} actions", is_stuck=True)

    def _until_asked(
        self, rerun: Rerun, message: Message, now: float, others: deque[Record]
    ) -> Iterator[Command]:
        commands = rerun.tell(message, now)
        while True:
            commands += rerun.wait(self._seat, lambda: rerun.listened)
            yield from commands
            if rerun.finish or Round in map(type, commands) or self._is_asked(rerun):
                return
            while others and others[0]["type"] in ACTIONS and others[0]["seat"] not in rerun.listened:
                others.popleft()
            if not others:
                return
            record = others.popleft()
            commands = rerun.tell(logged_event(record, self._original.header), record["t"])

    def _is_asked(self, rerun: Rerun) -> bool:
        return self._seat in rerun.listened and not rerun.listened[self._seat].optional

    def _sent(self, commands: list[Command]) -> list[str | bytes]:
        return [one.body for one in commands if isinstance(one, Send) and one.seat == self._seat]

    def _hear(self, send: Record) -> None:
        self._bot.hear(sent_bytes(send) if send.get("raw") else send["text"])

    def _as_record(self, command: Command) -> Record | None:
        if isinstance(command, Refuse) and command.seat == self._seat:
            return self._record("refusal", code=command.code, reason=command.reason)
        return {"t": 0.0, "type": "frame", "text": command.frame} if isinstance(command, Show) else None

    def _record(self, kind: str, **fields: object) -> Record:
        return {"t": 0.0, "type": kind, "seat": self._seat, **fields}


def _when(played: PlayedRound) -> str:
    return "before the first round" if played.round == SETUP else f"in round {played.round}"


def _repeats(answer: str | None, action: Record) -> bool:
    if answer is None or action["type"] == "failed":
        return answer is None and action.get("verdict") == "TLE"
    try:
        return bool(answer == action["text"] or json.loads(answer) == json.loads(action["text"]))
    except (ValueError, RecursionError):
        return False
