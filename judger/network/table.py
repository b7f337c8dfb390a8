"""One hosted game: an ordinary match whose seats are guests and then bots."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import ExitStack

from judger.match.log import open_log
from judger.match.loop import Match
from judger.match.play import conclude, seat_bot
from judger.match.seat import Seat
from judger.match.spec import MatchResult, MatchSpec
from judger.network import limits
from judger.network.lines import encode_json
from judger.network.remote_seat import RemoteSeat
from judger.pipes.poller import Poller
from judger.replay.summary import headline
from judger.sandbox import choose_sandbox
from judger_logic.referee import Command, Event, Ignore, Refuse, Show, Verdict


class Table:
    """It stands between the match and the referee, to see what concerns the guests."""

    def __init__(
        self, spec: MatchSpec, guests: Sequence[RemoteSeat], poller: Poller, remark: Callable[[str], None]
    ) -> None:
        self._spec = spec
        self._game = spec.settings.game
        self._poller = poller
        self._remark = remark
        self._seats: list[Seat] = list(guests)
        self._guests = dict(enumerate(guests))  # by seat
        self._seats_by_address = Counter(guest.address for guest in guests if not guest.is_local)
        self._refusal_rates: dict[int, limits.Rate] = defaultdict(lambda: limits.Rate(*limits.REMARKS))
        self._last_show: Show | None = None

    def play(self, each_turn: Callable[[], object]) -> MatchResult:
        settings, seed = self._spec.settings, self._spec.seed
        with ExitStack() as stack:
            log = stack.enter_context(open_log(self._spec.log))
            bots = dict(enumerate(self._spec.bots, start=len(self._seats)))
            for seat, bot in bots.items():
                self._seats.append(stack.enter_context(seat_bot(bot, seat, settings, seed, self._poller)))
            sandbox = choose_sandbox(settings.sandbox).name if bots else "none"
            log.begin(settings, seed, sandbox, self._seats, {seat: bot.params for seat, bot in bots.items()})
            self._tell_seats()
            self._referee = self._game.referee()
            self._match = Match(self, self._seats, log, self._poller, settings.time_scale)

            def turn() -> list[Command]:
                each_turn()
                return []

            return conclude(self._match, self._match.play(seed, settings.all_options(), turn), log)

    def join(self, guest: RemoteSeat) -> bool:
        """Seat a latecomer. With no seat left the game ends, so that the next can take it."""
        if self._match.is_over:
            return False
        if len(self._seats) >= limits.MAX_SEATS:
            for other in self._guests.values():
                other.drop(Verdict.RE, "was sent away, as the game had used up its seats")
            return False
        self._guests[len(self._seats)] = guest
        self._seats.append(guest)
        self._seats_by_address[guest.address] += not guest.is_local
        self._match.join(guest)
        return True

    def seats_taken_by(self, address: str) -> int:
        """By another machine, counting those that it has left."""
        return self._seats_by_address[address]

    def dismiss(self, result: MatchResult | None) -> None:
        for seat, guest in self._guests.items():
            if result and not self._game.open_lobby:
                guest.send(self._ending(result, seat))
            guest.see_off()

    def handle(self, event: Event, now: float) -> list[Command]:
        commands = self._referee.handle(event, now)
        for command in commands:
            if isinstance(command, Show):
                self._last_show = command
            elif isinstance(command, Refuse) and command.seat in self._guests:
                self._report(command)
            elif isinstance(command, Ignore) and command.seat in self._guests and self._game.open_lobby:
                self._guests[command.seat].see_off()
        return commands

    def _report(self, refusal: Refuse) -> None:
        rate, name = self._refusal_rates[refusal.seat], self._guests[refusal.seat].player.name
        if rate.take():
            more = "" if rate.allows_one() else " (refusals that come this fast are only in the log)"
            self._remark(f"{name} is refused: {refusal.reason}{more}")

    def _tell_seats(self) -> None:
        for seat, guest in self._guests.items():
            if guest.wants_seat_line:
                guest.send(encode_json(game=self._game.name, seat=seat, names=self._names()))

    def _ending(self, result: MatchResult, seat: int) -> bytes:
        """With the last position, since a player is not sent the moves after its own last one."""
        frame = self._last_show and self._last_show.seen_by(seat)
        ours = {
            "winner": result["winner"],
            "reason": headline(result),
            "seat": seat,
            "names": self._names(),
            "position": frame and json.loads(frame),
        }
        return encode_json(**{"winner": None, **result["summary"], **ours})

    def _names(self) -> list[str]:
        return [seat.player.name for seat in self._seats]
