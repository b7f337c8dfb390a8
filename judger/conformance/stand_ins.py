"""Matches whose seats are stand-ins with no process, so that hundreds of them take seconds."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain, cycle, repeat

from judger.errors import GameFault
from judger.games.code import game_fault
from judger.match.log import open_log
from judger.match.play import play_seats
from judger.match.seat import Failure, Seat
from judger.match.spec import MatchResult, Settings
from judger.pipes.poller import Poller
from judger_logic.referee import Player, Verdict

TIME_SCALE = 0.002  # so that silence passes quickly
MAX_SECONDS = 20
MAX_ANSWERS = 50_000
GARBAGE = [
    *(b"", b"\xff\xfe", b"null", b"{}", b"-1", b"[]", b" ", b'"', b"1e999", b"NaN", b"true", b"0", b"\0\n"),
    *("²".encode(), b"9" * 5000, b"[" * 2000, b'{"":[{}]}', b"0 0 0", b"%s{0}"),
]

Answer = bytes | Failure | None  # None is silence from then on
Script = Iterable[Answer]

CRASH = Failure(Verdict.RE, "crashed, as this test had it do")


def garbage(start: int, moves: Sequence[bytes]) -> Script:
    """Junk, and real moves that are cut short, out of turn or out of range."""
    huge = bytes.maketrans(b"012345678", b"999999999")
    spoilt = [form for move in moves[:6] for form in (move[:-1], move.translate(huge), move, move * 2)]
    kinds = [*GARBAGE, *spoilt]
    return cycle(kinds[start % len(kinds) :] + kinds[: start % len(kinds)])


class _StandIn(Seat):
    def __init__(self, number: int, script: Script, game: str) -> None:
        self.player = Player(f"stand-in {number}")
        self._script: Iterator[Answer] = chain(script, repeat(None))
        self._game = game
        self._is_silent = False
        self._answers = 0
        self._deadline = time.monotonic() + MAX_SECONDS

    def send(self, body: str | bytes) -> None:
        pass

    def receive(self, max_bytes: int) -> Answer:
        if self.cause_of_death or self._is_silent:
            return self.cause_of_death
        answer = next(self._script)
        if isinstance(answer, bytes):
            self._answers += 1
            return answer[:max_bytes]
        self.cause_of_death, self._is_silent = answer, True
        return answer

    def check_limits(self) -> None:
        if self._answers > MAX_ANSWERS or time.monotonic() > self._deadline:
            raise self._endless()

    def _endless(self) -> GameFault:
        if self._answers > MAX_ANSWERS:
            return game_fault(
                self._game, f"does not end: it goes on after {MAX_ANSWERS} answers from one seat"
            )
        return game_fault(self._game, f"does not end within {MAX_SECONDS} s, though its clocks run fast")


def play_scripts(settings: Settings, seed: int, scripts: Sequence[Script], log_path: str) -> MatchResult:
    """Raises `GameFault`, also if the game does not end."""
    settings = settings._replace(time_scale=TIME_SCALE)
    seats = [_StandIn(number, script, settings.game.name) for number, script in enumerate(scripts)]
    with open_log(log_path, overwrite=True) as log, closing(Poller()) as poller:
        log.begin(settings, seed, "none", seats)
        return play_seats(settings, seed, seats, log, poller)
