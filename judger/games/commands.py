"""Checks a referee's commands, and turns the NumPy values in them into Python's own."""

import json
import math
from collections.abc import Callable, Iterable, Mapping
from numbers import Integral, Real
from typing import Any

import orjson

from judger.games.watch import Misbehaviour
from judger.text import one_line
from judger_logic.referee import (
    Command,
    Event,
    Failed,
    Finish,
    Ignore,
    Joined,
    Listen,
    Message,
    Referee,
    Refuse,
    Round,
    Send,
    SetBank,
    SetTimer,
    Show,
    Start,
    TimerEnded,
    Verdict,
)
from judger_logic.stdio_frames import MAX_FRAME

MAX_TEXT_BYTES = 999_999  # the most that six digits can announce
MAX_COMMANDS = 100_000  # for one event
MAX_FAILURES_IN_A_ROW = 20_000
_PLAIN = frozenset((int, float, str, bytes, type(None)))  # a field of these types stays as it is


class _Nonsense(Exception):
    """Why a command is wrong."""


class CheckedReferee:
    """A referee that raises `Misbehaviour` in place of a command that makes no sense."""

    def __init__(self, referee: Referee, seats: int) -> None:
        self._referee = referee
        self._listened: dict[int, Listen] = {}
        self._timers: set[str] = set()
        self._seats = range(seats)  # until a `Start` says
        self._has_guests = False
        self._failures_in_a_row = 0

    def handle(self, event: Event, now: float) -> list[Command]:
        self._note(event)
        given = self._referee.handle(event, now)
        if type(given) is not list:
            given = _as_list(given, event)
        if len(given) > MAX_COMMANDS:
            raise Misbehaviour(f"answered {_show(event)} with more than {MAX_COMMANDS} commands")
        commands = []
        for command in given:
            try:
                commands.append(self._checked(command))
            except _Nonsense as nonsense:
                raise Misbehaviour(f"answered {_show(event)} with {_show(command)}: {nonsense}") from None
            if type(command) is Finish:
                return commands
        if not (self._timers or self._awaits_a_seat()):
            raise Misbehaviour(
                f"waits for nothing after {_show(event)}: it needs a `Listen`, a `SetTimer` or a `Finish`"
            )
        return commands

    def _checked(self, command: Any) -> Command:
        if (check := _CHECKS.get(type(command))) is None:
            raise _Nonsense("that is not a command of judger_logic.referee")
        fields = command[:3] if type(command) is Listen and type(command.optional) is bool else command
        if not _PLAIN.issuperset(map(type, fields)):
            try:
                command = command._make(map(_plain_field, command._fields, command))
            except RecursionError:
                raise _Nonsense("it must hold only JSON values, and one of them holds itself") from None
        check(self, command)
        checked: Command = command
        return checked

    def _awaits_a_seat(self) -> bool:
        return any(self._has_guests or not listen.optional for listen in self._listened.values())

    def _note(self, event: Event) -> None:
        if type(event) is Message:
            self._failures_in_a_row = 0
            self._unlist(event.seat)
        elif type(event) is Failed:
            self._failures_in_a_row += 1
            self._unlist(event.seat)
            if self._failures_in_a_row > MAX_FAILURES_IN_A_ROW:
                raise Misbehaviour("listens for ever to bots that have failed")
        elif type(event) is TimerEnded:
            self._timers.discard(event.name)
        elif type(event) is Start:
            self._seats = range(len(event.players))
            self._has_guests = any(player.remote for player in event.players)
        elif type(event) is Joined:
            self._seats, self._has_guests = range(event.seat + 1), True

    def _unlist(self, seat: int) -> None:
        self._listened.pop(seat, None)

    def _seat(self, seat: Any) -> int:
        if type(seat) is not int or seat not in self._seats:
            raise _Nonsense(f"there is no seat {_show(seat)} among {len(self._seats)}")
        return seat

    def _check_send(self, send: Send) -> None:
        self._seat(send.seat)
        if not isinstance(body := send.body, str | bytes):
            raise _Nonsense("a `Send` takes text or bytes")
        if len(body) > MAX_TEXT_BYTES // 4:
            size = len(body.encode(errors="replace") if isinstance(body, str) else body)
            _expect(size <= MAX_TEXT_BYTES, f"that is {size} bytes, and the limit is {MAX_TEXT_BYTES}")

    def _check_listen(self, listen: Listen) -> None:
        self._listened[self._seat(listen.seat)] = listen
        size, seconds = listen.max_bytes, listen.seconds
        if type(size) is not int or not 0 < size <= MAX_FRAME:
            raise _Nonsense(f"`max_bytes` must be a whole number from 1 to {MAX_FRAME}")
        if not (seconds is None or seconds == math.inf or (_is_number(seconds) and seconds >= 0)):
            raise _Nonsense("`seconds` must be 0, above 0, or None")

    def _check_ignore(self, ignore: Ignore) -> None:
        self._unlist(self._seat(ignore.seat))

    def _check_timer(self, timer: SetTimer) -> None:
        _expect(isinstance(timer.name, str), "a timer's name must be text")
        if timer.seconds is None:
            self._timers.discard(timer.name)
        else:
            _expect(_is_number(timer.seconds) and timer.seconds >= 0, "`seconds` must be 0 or more, or None")
            self._timers.add(timer.name)

    def _check_bank(self, bank: SetBank) -> None:
        self._seat(bank.seat)
        _expect(_is_number(bank.seconds) and bank.seconds >= 0, "`seconds` must be 0 or more")

    def _check_refuse(self, refuse: Refuse) -> None:
        self._seat(refuse.seat)
        _expect(_are_texts(refuse[1:]), "its code and its reason must be text")

    def _check_round(self, round: Round) -> None:
        _expect(type(round.number) is int and 0 <= round.number < 1 << 53, "rounds are numbered from 0 up")

    def _check_show(self, show: Show) -> None:
        frames = [show.frame] if show.public is None else [show.frame, show.public]
        if show.seats is not None:
            frames += self._by_seat(show.seats, "seats")
        for frame in frames:
            if not isinstance(frame, str) or len(frame) > MAX_FRAME:
                raise _Nonsense(f"a frame must be JSON text of at most {MAX_FRAME >> 20} MB. Use json.dumps")
        for frame in dict.fromkeys(frames):  # teammates often share a view
            _check_json(frame)

    def _check_finish(self, finish: Finish) -> None:
        scores, count = finish.scores, len(self._seats)
        _expect(
            isinstance(scores, list | tuple) and len(scores) == count and all(map(_is_number, scores)),
            f"the scores must be a list of {count} finite numbers, one for each seat",
        )
        _expect(isinstance(finish.reason, str), "the reason must be text")
        for ruling in self._by_seat(finish.verdicts, "verdicts"):
            _expect(
                isinstance(ruling, list | tuple) and len(ruling) == 2 and _are_texts(ruling),
                'each of the verdicts must be a pair, such as ("IA", "moved through a wall")',
            )
            _expect(ruling[0] in list(Verdict), f"a verdict is one of {', '.join(Verdict)}")
        _expect(_are_texts(self._by_seat(finish.nicknames, "nicknames")), "nicknames must be text")
        try:
            _expect(isinstance(finish.summary, Mapping), "the summary must be a dict")
            size = len(json.dumps(dict(finish.summary), allow_nan=False))
            _expect(size <= MAX_TEXT_BYTES, f"the summary may hold {MAX_TEXT_BYTES} bytes, and has {size}")
        except (TypeError, ValueError, RecursionError) as error:
            raise _Nonsense(f"the summary must hold only JSON values ({error})") from None

    def _by_seat(self, table: object, name: str) -> list[Any]:
        if not isinstance(table, Mapping):
            raise _Nonsense(f"`{name}` must be a dict by seat")
        return [table[self._seat(seat)] for seat in table]


_CHECKS: dict[type, Callable[[CheckedReferee, Any], None]] = {
    Send: CheckedReferee._check_send,
    Listen: CheckedReferee._check_listen,
    Ignore: CheckedReferee._check_ignore,
    SetTimer: CheckedReferee._check_timer,
    SetBank: CheckedReferee._check_bank,
    Refuse: CheckedReferee._check_refuse,
    Round: CheckedReferee._check_round,
    Show: CheckedReferee._check_show,
    Finish: CheckedReferee._check_finish,
}


def _plain_field(name: str, value: Any) -> Any:
    """Make a command's field plain. Where it takes a number, True is 1, as in `Send(is_black, text)`."""
    value = _plain(value)
    if name in ("seats", "verdicts", "nicknames") and isinstance(value, dict):
        return {_plain_field("seat", seat): item for seat, item in value.items()}
    if name == "scores" and isinstance(value, list | tuple):
        return [_plain_field("score", score) for score in value]
    return int(value) if type(value) is bool and name != "optional" else value


def _plain(value: Any) -> Any:
    """Turn NumPy's numbers and arrays into Python's, at any depth. What is not known stays as it is."""
    if type(value) in _PLAIN:
        return value
    if hasattr(value, "tolist"):
        value = value.tolist()
    if type(value) in _PLAIN or type(value) is bool:
        return value
    if isinstance(value, str):
        return str.__str__(value)  # the text of an enum's member, and not its name
    if isinstance(value, Mapping):
        return {_plain(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return (list if isinstance(value, list) else tuple)(map(_plain, value))
    if isinstance(value, Real):
        return int(value) if isinstance(value, Integral) else float(value)
    return value


def _as_list(commands: Any, event: Event) -> list[Command]:
    if not isinstance(commands, Iterable) or isinstance(commands, str) or hasattr(commands, "_fields"):
        raise Misbehaviour(f"answered {_show(event)} with {_show(commands)}, and not a list of commands")
    return [command for _, command in zip(range(MAX_COMMANDS + 1), commands, strict=False)]


def _check_json(frame: str) -> None:
    try:
        try:
            orjson.loads(frame)
        except orjson.JSONDecodeError:  # it is quick, but also refuses some JSON, such as huge numbers
            json.loads(frame, parse_constant=_refuse_constant)
    except (ValueError, RecursionError) as error:
        raise _Nonsense(f"a frame must be JSON text ({error}). Use json.dumps") from None


def _refuse_constant(name: str) -> None:
    raise ValueError(f"JSON has no {name}")


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and abs(value) < 1e300  # which also rules out NaN


def _are_texts(values: Iterable[object]) -> bool:
    return all(isinstance(value, str) for value in values)


def _expect(condition: bool, complaint: str) -> None:
    if not condition:
        raise _Nonsense(complaint)


def _show(value: object) -> str:
    return "Start" if isinstance(value, Start) else one_line(repr(value), 100)
