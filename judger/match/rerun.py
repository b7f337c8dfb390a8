"""Tells a game the events of a log again, and checks that it replies as the log says.

This is how a log is verified, and how a game is brought to a round for a match or a bot to play on from.
"""

import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager

from judger.errors import parameter
from judger.games import logged_kind
from judger.match.logged import EVENTS, SETUP, LoggedMatch, NoRerun, logged_event, start_event
from judger.match.replies import as_record, describe, result_record
from judger.match.running_game import RunningGame, RunningReferee
from judger.match.settings import Settings
from judger.match.start_game import start_game
from judger.pipes.poller import Poller
from judger_logic.matchlog import Record
from judger_logic.referee import (
    Command,
    Event,
    Failed,
    Finish,
    Ignore,
    Listen,
    Message,
    SetBank,
    Start,
    Verdict,
)

History = list[Record | Command]  # logged events, each followed by the game's commands
_LONGEST_WAIT = 10.0  # seconds, for a late command


class Difference(Exception):
    """The game does not do what a record says. Both are given in words."""

    def __init__(self, logged: str, replayed: str) -> None:
        self.logged, self.replayed = logged, replayed


class Rerun:
    """A game with no seats and no clock, which follows the log that has this header.

    A strict one compares all that can repeat. Otherwise it is enough that the game takes the same course.
    """

    def __init__(self, game: RunningGame, header: Record, is_strict: bool = False) -> None:
        self.listened: dict[int, Listen] = {}
        self.finish: Finish | None = None
        self.followed = 0  # records of the log
        self.events = 0  # among them
        self.round = SETUP
        self.last_event = "the start"  # in words
        self._game, self._header, self._is_strict = game, header, is_strict
        self._compared = game.verified_records if is_strict else game.essential_records
        self._with_views = is_strict and header["version"] > 1  # logs of format 1 have none
        self._unmatched: defaultdict[int | None, deque[Record]] = defaultdict(deque)  # the game's replies
        self._banks: defaultdict[int, float] = defaultdict(lambda: header.get("bank", 0.0))
        self._spoke: set[int] = set()
        self._failures: dict[int, str] = {}

    def start(self, start: Start | None = None) -> list[Command]:
        """Begin the game, as the log did unless a `start` is given."""
        return self.tell(start or start_event(self._header), 0.0)

    def tell(self, event: Event, now: float) -> list[Command]:
        if isinstance(event, Message):
            self._spoke.add(event.seat)
            self._banks[event.seat] = event.bank
        elif isinstance(event, Failed):
            self._failures.setdefault(event.seat, event.verdict)
            if event.verdict == Verdict.TLE:
                self._banks[event.seat] = 0.0
        if isinstance(event, Message | Failed):
            self.listened.pop(event.seat, None)
        return self._note(self._game.handle(event, now))

    def message(self, seat: int, text: str) -> Message:
        """Make a message that is not in the log, and took no time."""
        return Message(seat, text, 0.0, self._banks[seat])

    def wait(self, speaker: int | None, is_done: Callable[[], object]) -> list[Command]:
        """Collect late commands until `is_done`. `speaker` is the seat that would be heard next."""
        commands: list[Command] = []
        deadline = time.monotonic() + _LONGEST_WAIT
        while not (self._game.replies_at_once or self.finish or is_done()) and time.monotonic() < deadline:
            commands += self._note(self._game.wait(speaker))
        return commands

    def follow(self, record: Record) -> History:
        """Go through the log's next record, and return what happened. Raises `Difference`."""
        history: History = []
        if record["type"] in EVENTS:
            history += self._wait_until_ready(record)
            self._check_event(record)
            self.events, self.last_event = self.events + 1, self._describe(record)
            history += [record, *self.tell(logged_event(record, self._header), record["t"])]
        elif record["type"] in self._compared:
            replies = self._replies_like(record)
            history += self.wait(None, lambda: replies)
            self._compare(record, replies.popleft() if replies else self._result(record))
        elif record["type"] == "result" and self._is_strict:
            history += self.wait(None, lambda: False)
            self._compare(record, self._next_reply(record))
        self.followed += 1
        self.round = record["number"] if record["type"] == "round" else self.round
        return history

    def follow_to(self, logged: LoggedMatch, end: int) -> History:
        """Go on until the game awaits the first event from the record `end` on. Raises `NoRerun`."""
        history: History = []
        try:
            for record in logged.records[self.followed :]:
                if self.followed >= end and record["type"] in EVENTS:
                    return [*history, *self._wait_until_ready(record)]
                history += self.follow(record)
        except Difference:
            kind = logged_kind(self._header)
            raise NoRerun(
                f"The {kind} {self._header['game']} does not repeat {logged.path} from the same seed and "
                f"moves. Either it uses chance that the seed does not fix, or its rules have changed. "
                f"If they have, name the old ones with {parameter(kind)}."
            ) from None
        return history

    def copy(self) -> "Rerun | None":
        """Make a rerun to play on in, if the game can be copied."""
        if (game := self._game.copy()) is None:
            return None
        copy = Rerun(game, self._header)
        copy.listened, copy._banks = dict(self.listened), self._banks.copy()
        return copy

    def _note(self, commands: list[Command]) -> list[Command]:
        for command in commands:
            if isinstance(command, Listen):
                self.listened[command.seat] = command
            elif isinstance(command, Ignore):
                self.listened.pop(command.seat, None)
            elif isinstance(command, SetBank):
                self._banks[command.seat] = command.seconds
            elif isinstance(command, Finish):
                self.finish = command
            elif (reply := as_record(command)) and reply["type"] in self._compared:
                self._replies_like(reply).append(reply)
        return commands

    def _replies_like(self, record: Record) -> deque[Record]:
        """Find a record's queue. Late replies have one for each seat, as their order is down to timing."""
        return self._unmatched[None if self._game.replies_at_once else record["seat"]]

    def _wait_until_ready(self, event: Record) -> list[Command]:
        if event["type"] not in ("message", "failed"):
            return []
        return self.wait(event["seat"], lambda: event["seat"] in self.listened or self._game.is_ending)

    def _check_event(self, event: Record) -> None:
        """Check that a seat speaks only when listened to, and that no event precedes a reply that is due."""
        reply = self._next_reply(event) if self._game.replies_at_once else None
        if reply or (event["type"] == "message" and event["seat"] not in self.listened):
            self._compare(event, reply)

    def _next_reply(self, logged: Record) -> Record | None:
        return next((replies[0] for replies in self._unmatched.values() if replies), self._result(logged))

    def _result(self, logged: Record) -> Record | None:
        return result_record(self.finish, self._failures, self._spoke, logged) if self.finish else None

    def _compare(self, logged: Record, reply: Record | None) -> None:
        replayed = self._describe(reply) if reply else "nothing more, or waits for someone else"
        if replayed != self._describe(logged):
            raise Difference(self._describe(logged), replayed)

    def _describe(self, record: Record) -> str:
        return describe(record, self._with_views)


class Reruns:
    """Makes games that stand at moments of one log."""

    def __init__(self, settings: Settings, logged: LoggedMatch) -> None:
        self._settings, self._logged = settings, logged
        self._latest: Rerun | None = None  # a copy of it saves going through the log from its start

    @contextmanager
    def at(self, end: int) -> Iterator[Rerun]:
        """Give a game of its own that awaits the event at the record `end`."""
        header = self._logged.header
        if header["seed"] is None:
            yield self._from_frames(end)
            return
        with ExitStack() as stack:
            rerun, self._latest = self._latest, None
            if not rerun or rerun.followed > end:
                poller = stack.enter_context(closing(Poller()))
                rerun = Rerun(stack.enter_context(start_game(self._settings, header["seed"], poller)), header)
                rerun.start()
            rerun.follow_to(self._logged, end)
            if copy := rerun.copy():
                self._latest = rerun
            yield copy or rerun

    def _from_frames(self, end: int) -> Rerun:
        logged = self._logged
        frames = [record["text"] for record in logged.records[:end] if record["type"] == "frame"]
        referee = self._settings.game.referee_at(frames) if frames else None
        if referee is None:
            raise NoRerun(f"{logged.path} holds only one side, without the seed and the rivals' messages.")
        return Rerun(RunningReferee(referee), logged.header)
