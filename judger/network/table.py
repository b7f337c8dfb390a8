"""One hosted game: an ordinary match whose seats are guests and then bots."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from judger.match.play import open_match
from judger.match.spec import MatchRecord, MatchSpec
from judger.network import limits
from judger.network.lines import encode_json
from judger.network.remote_seat import RemoteSeat
from judger.pipes.poller import Poller
from judger.replay.summary import headline
from judger_logic.referee import Ignore, Refuse, Show, Verdict


class HostedMatch:
    """Plays a hosted match, and tells its guests what the game itself does not."""

    def __init__(
        self, spec: MatchSpec, guests: Sequence[RemoteSeat], poller: Poller, remark: Callable[[str], None]
    ) -> None:
        self._spec = spec
        self._game = spec.settings.game
        self._poller = poller
        self._remark = remark
        self._names = [*(guest.player.name for guest in guests), *(bot.name for bot in spec.bots)]
        self._guests = dict(enumerate(guests))  # by seat
        self._seats_by_address = Counter(guest.address for guest in guests if not guest.is_local)
        self._refusal_rates: dict[int, limits.Rate] = defaultdict(lambda: limits.Rate(*limits.REMARKS))
        self._last_show: Show | None = None

    def play(self, each_turn: Callable[[], object]) -> MatchRecord:
        with open_match(self._spec, self._poller, self._guests) as self._match:
            self._match.observe(Show, self._keep_position)
            self._match.observe(Refuse, self._report)
            self._match.observe(Ignore, self._hang_up)
            self._tell_seats()
            return self._match.play(lambda _log: each_turn())

    def join(self, guest: RemoteSeat) -> bool:
        """Seat a latecomer. With no seat left the game ends, so that the next can take it."""
        if self._match.is_over:
            return False
        if len(self._names) >= limits.MAX_SEATS:
            for other in self._guests.values():
                other.drop(Verdict.RE, "was sent away, as the game had used up its seats")
            return False
        self._guests[len(self._names)] = guest
        self._names.append(guest.player.name)
        self._seats_by_address[guest.address] += not guest.is_local
        self._match.join(guest)
        return True

    def seats_taken_by(self, address: str) -> int:
        """Count the seats that another machine has taken, with those that it has left."""
        return self._seats_by_address[address]

    def dismiss(self, result: MatchRecord | None) -> None:
        for seat, guest in self._guests.items():
            if result and not self._game.open_lobby:
                guest.send(self._ending(result, seat))
            guest.see_off()

    def _keep_position(self, show: Show) -> None:
        self._last_show = show

    def _hang_up(self, ignore: Ignore) -> None:
        if self._game.open_lobby and ignore.seat in self._guests:
            self._guests[ignore.seat].see_off()

    def _report(self, refusal: Refuse) -> None:
        if refusal.seat not in self._guests:
            return
        rate, name = self._refusal_rates[refusal.seat], self._guests[refusal.seat].player.name
        if rate.take():
            more = "" if rate.allows_one() else " (refusals that come this fast are only in the log)"
            self._remark(f"{name} is refused: {refusal.reason}{more}")

    def _tell_seats(self) -> None:
        for seat, guest in self._guests.items():
            if guest.wants_seat_line:
                guest.send(encode_json(game=self._game.name, seat=seat, names=self._names))

    def _ending(self, result: MatchRecord, seat: int) -> bytes:
        """Make a guest's last line, with the last position, as it was not sent the moves after its own."""
        frame = self._last_show and self._last_show.seen_by(seat)
        ours = {
            "winner": result["winner"],
            "reason": headline(result),
            "seat": seat,
            "names": self._names,
            "position": frame and json.loads(frame),
        }
        return encode_json(**{"winner": None, **result["summary"], **ours})
