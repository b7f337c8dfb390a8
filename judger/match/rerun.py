"""Brings a referee or an outside logic to a moment of a logged match, by telling it the logged events."""

import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from functools import partial

from judger.errors import CallerError, parameter
from judger.games.guard import GuardedReferee
from judger.match.past import Past, logged_event, start_event
from judger.match.spec import Settings
from judger.pipes.poller import Poller
from judger_logic.matchlog import Record, sent_bytes
from judger_logic.referee import Command, Event, Failed, Finish, Ignore, Listen, Message, Referee, Send, Show

History = list[Record | Command]  # logged events, each followed by the game's commands
_LOGIC_PATIENCE = 10.0


class NoRerun(CallerError):
    """The game cannot be brought to that moment."""


class Rerun:
    """A game with no seats and no clock."""

    def __init__(self, game: Referee, late: Callable[[int | None], list[Command]] | None = None) -> None:
        """An outside logic's commands come `late`. That is told which seat would speak next."""
        self.listened: dict[int, Listen] = {}
        self.finish: Finish | None = None
        self.followed = 0  # records of the log
        self._game, self._late = game, late
        self._logged: _Replies | None = None

    def tell(self, event: Event, now: float) -> list[Command]:
        if isinstance(event, Message | Failed):
            self.listened.pop(event.seat, None)
        return self._note(self._game.handle(event, now))

    def wait(self, speaker: int | None, is_done: Callable[[], object]) -> Iterator[Command]:
        deadline = time.monotonic() + _LOGIC_PATIENCE
        while self._late and not (self.finish or is_done()) and time.monotonic() < deadline:
            yield from self._note(self._late(speaker))

    def follow(self, past: Past, end: int, start: Event | None = None) -> History:
        """Tell it the events before the record `end`. Raises `NoRerun` unless it replies as in the log."""
        history: History = []
        is_new, logged = not self._logged, self._logged or _Replies(past)
        self._logged = logged

        def add(commands: Iterable[Command]) -> None:
            for command in commands:
                logged.expect(command)
                history.append(command)

        if is_new:
            add(self.tell(start or start_event(past.header), 0.0))
        for index in range(self.followed, len(past.records)):
            if (event := logged_event(record := past.records[index])) is None:
                continue
            if isinstance(event, Message | Failed):
                # A logic that reads ahead would take the message in the middle of a pause.
                add(self.wait(None, partial(logged.all_came_before, record["t"])))
                add(self.wait(event.seat, partial(self.listened.get, event.seat)))
            if index >= end:
                break
            if self.finish or (isinstance(event, Message) and event.seat not in self.listened):
                raise logged.differs()
            history.append(record)
            add(self.tell(event, record["t"]))
        self.followed = end
        return history

    def copy(self) -> "Rerun | None":
        """To play on in, if its game can be copied."""
        if not (isinstance(self._game, GuardedReferee) and (referee := self._game.copy())):
            return None
        copy = Rerun(referee)
        copy.listened = dict(self.listened)
        return copy

    def _note(self, commands: list[Command]) -> list[Command]:
        for command in commands:
            if isinstance(command, Listen):
                self.listened[command.seat] = command
            elif isinstance(command, Ignore):
                self.listened.pop(command.seat, None)
            elif isinstance(command, Finish):
                self.finish = command
        return commands


class _Replies:
    """What must repeat: a referee's frames, as its messages may name the players, or a logic's messages."""

    def __init__(self, past: Past) -> None:
        self._past = past
        self._is_logic = bool(past.header["logic"])
        self._left: defaultdict[int | None, deque[Record]] = defaultdict(deque)
        for record in past.records:
            if record["type"] == ("send" if self._is_logic else "frame"):
                self._left[record.get("seat")].append(record)

    def expect(self, command: Command) -> None:
        if isinstance(command, Send) and self._is_logic:
            left = self._left[command.seat]
            if left and sent_bytes(left.popleft()) != command.body:
                raise self.differs()
        elif (
            isinstance(command, Show)
            and (left := self._left[None])
            and left.popleft()["text"] != command.frame
        ):
            raise self.differs()

    def all_came_before(self, time: float) -> bool:
        return all(left[0]["t"] >= time for left in self._left.values() if left)

    def differs(self) -> NoRerun:
        kind = "logic" if self._is_logic else "game"
        return NoRerun(
            f"The {kind} {self._past.header['game']} does not repeat {self._past.log} from the same seed and "
            f"moves. Either it uses chance that the seed does not fix, or its rules have changed. "
            f"If they have, name the old ones with {parameter(kind)}."
        )


class Reruns:
    """Gives games that stand at moments of one log."""

    def __init__(self, settings: Settings, past: Past) -> None:
        self._settings, self._past = settings, past
        self._latest: Rerun | None = None  # a copy of it saves going through the log from its start

    @contextmanager
    def at(self, end: int) -> Iterator[Rerun]:
        """A game of its own that awaits the event at the record `end`."""
        settings, past = self._settings, self._past
        if past.header["seed"] is None:
            yield _from_frames(settings, past, end)
        elif settings.game.is_logic:
            from judger.match.logic_process import start_logic

            with closing(Poller()) as poller, start_logic(settings, past.header["seed"], poller, []) as logic:
                rerun = Rerun(logic, waiting_for(logic.commands, poller))
                rerun.follow(past, end)
                yield rerun
        else:
            latest, self._latest = self._latest, None
            if not latest or latest.followed > end:
                latest = Rerun(settings.game.referee())
            latest.follow(past, end)
            copy = latest.copy()
            self._latest = latest if copy else None
            yield copy or latest


def waiting_for(
    commands: Callable[..., list[Command]], poller: Poller
) -> Callable[[int | None], list[Command]]:
    def wait(speaker: int | None) -> list[Command]:
        poller.poll(0.01)
        return commands(next_seat=speaker)

    return wait


def _from_frames(settings: Settings, past: Past, end: int) -> Rerun:
    frames = [record["text"] for record in past.records[:end] if record["type"] == "frame"]
    referee = settings.game.referee_at(frames) if frames else None
    if referee is None:
        raise NoRerun(f"{past.log} holds only one side, without the seed and the rivals' messages.")
    return Rerun(referee)
