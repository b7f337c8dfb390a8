"""Matches whose seats are stand-ins with no process, so that hundreds of them take seconds."""

import math
import re
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain, repeat

from judger.bots.snapshot import read_snapshot
from judger.games import ResolvedGame
from judger.games.watch import game_fault
from judger.match.log import LogWriter
from judger.match.play import open_match
from judger.match.seat import Failure, Seat
from judger.match.settings import Settings
from judger.match.spec import MatchRecord, MatchSpec
from judger.pipes.poller import Poller
from judger_logic.referee import Player, Verdict

TIME_SCALE = 0.002  # so that silence passes quickly
_LONGEST_BANK = 0.2  # in real seconds, for the same reason
MAX_EVENTS = 50_000
_JUNK = [
    *(b"", b"\xff\xfe", b"null", b"{}", b"-1", b"[]", b" ", b'"', b"1e999", b"NaN", b"true", b"0", b"\0\n"),
    *("²".encode(), b"9" * 5000, b"[" * 2000, b'{"":[{}]}', b"0 0 0", b"%s{0}"),
]

Answer = bytes | Failure | None  # None is silence from then on
Script = Iterable[Answer]

CRASH = Failure(Verdict.RE, "crashed, as this test had it do")


def garbage(moves: Sequence[bytes]) -> list[bytes]:
    """Make junk, and real moves that are cut short, out of range or doubled."""
    huge = bytes.maketrans(b"012345678", b"999999999")
    spoilt = [form for move in moves[:3] for form in (move[:-1], move.translate(huge), move * 2)]
    return list(dict.fromkeys([*_JUNK, *spoilt]))


def guesses(game: ResolvedGame) -> list[bytes]:
    """Guess at moves for a game with no sample to learn from: digits, and the words in its source."""
    source = b"".join(
        text for name, text in sorted(read_snapshot(game.folder).items()) if name.endswith(".py")
    )
    words = re.findall(rb"""["']([\w-]{1,12})["']""", source)
    return list(dict.fromkeys([b"1", b"0", b"2", b"3", *words]))


class _StandIn(Seat):
    answers_at_once = True

    def __init__(self, number: int, script: Script) -> None:
        self.player = Player(f"stand-in {number}")
        self._script: Iterator[Answer] = chain(script, repeat(None))
        self._is_silent = False

    def send(self, body: str | bytes) -> None:
        pass

    def has_message(self) -> bool:
        return not (self._is_silent or self.cause_of_death)

    def receive(self, max_bytes: int) -> Answer:
        if self.cause_of_death or self._is_silent:
            return self.cause_of_death
        answer = next(self._script)
        if isinstance(answer, bytes):
            return answer[:max_bytes]
        self.cause_of_death, self._is_silent = answer, True
        return answer


class Watchdog:
    """Supervises a match, and ends one that would not end."""

    def __init__(self, seconds: float, idle_seconds: float = math.inf) -> None:
        self._seconds, self._idle_seconds = seconds, idle_seconds
        self._began = self._active = time.monotonic()
        self._last_event = 0.0
        self._events = self._idle_turns = 0

    def __call__(self, log: LogWriter) -> None:
        now = time.monotonic()
        self._idle_turns += 1
        if log.now != self._last_event:
            self._last_event, self._active, self._idle_turns = log.now, now, 0
            self._events += 1
        if self._idle_turns > 20 and now - self._active > self._idle_seconds:  # and not just suspended
            cause = "waits for ever for a silent bot. Give each `Listen` its `seconds`, or set a timer"
        elif self._events > MAX_EVENTS or now - self._began > self._seconds:
            cause = f"does not end: it goes on after {self._events} events and {now - self._began:.0f} s"
        else:
            return
        raise game_fault(log.header["game"], cause)


def play_scripts(
    settings: Settings, seed: int, scripts: Sequence[Script], log_path: str, time_scale: float = TIME_SCALE
) -> MatchRecord:
    """Play a match between scripted seats. Raises `GameFault`, also if the game does not end."""
    bank = settings.game.bank
    scale = min(time_scale, _LONGEST_BANK / bank) if bank else time_scale
    spec = MatchSpec(settings._replace(time_scale=scale), (), seed, log_path)
    seats = {number: _StandIn(number, script) for number, script in enumerate(scripts)}
    # A game that is a program thinks in real time, and its own clock ends a silence.
    watchdog = Watchdog(60, math.inf if settings.game.programs else 1000 * time_scale)
    with closing(Poller()) as poller, open_match(spec, poller, seats, overwrite=True) as match:
        return match.play(watchdog)
