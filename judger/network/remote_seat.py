"""One client of a server, held to the limits. It is a `Seat` from the start, whether it plays or not."""

import math
import socket
import time
from contextlib import suppress
from typing import NamedTuple

from judger.match.framing import without_line_end
from judger.match.seat import Failure, Seat
from judger.network import limits
from judger.network.lines import LineSocket, LineTooLong
from judger.pipes.poller import Poller
from judger_logic.referee import Player, Verdict


class Handover(NamedTuple):
    """What another process needs to go on with a guest."""

    fd: int
    address: str
    player: Player
    wants_seat_line: bool
    unread: bytes
    unsent: bytes


class RemoteSeat(Seat):
    def __init__(self, poller: Poller, connection: socket.socket, address: str) -> None:
        self.player = Player("", remote=True)
        self.address = address
        self.is_local = address == connection.getsockname()[0]
        self.wants_seat_line = False
        self.lines_read = 0
        self.arrived_at = time.monotonic()
        self._silent_since: float | None = None
        self._lines = LineSocket(poller, connection, limits.MAX_WAITING_BYTES + 1)
        self._rate = limits.Rate(*limits.LINES)
        self._seen_off = False
        self._close_at = math.inf

    def handover(self) -> Handover:
        lines = self._lines
        unread, unsent = bytes(lines.inbox.data), bytes(lines.outbox.unsent)
        return Handover(
            lines.socket.fileno(), self.address, self.player, self.wants_seat_line, unread, unsent
        )

    @staticmethod
    def taken_over(poller: Poller, handover: Handover) -> "RemoteSeat":
        guest = RemoteSeat(poller, socket.socket(fileno=handover.fd), handover.address)
        guest.player, guest.wants_seat_line = handover.player, handover.wants_seat_line
        guest._lines.inbox.data += handover.unread
        guest._lines.outbox.write(handover.unsent)
        return guest

    @property
    def is_gone(self) -> bool:
        return self._lines.is_closed

    def has_hung_up(self) -> bool:
        """Whether its input has ended. It looks now, since that end comes one poll after its last line."""
        self._lines.inbox.drain()
        return self._lines.inbox.ended

    def send(self, body: str | bytes) -> None:
        if self._seen_off:
            return
        self._lines.write(without_line_end(body))
        if len(self._lines.outbox.unsent) > limits.MAX_UNREAD_BYTES:
            self.drop(Verdict.TLE, f"left more than {limits.MAX_UNREAD_BYTES >> 20} MB of its input unread")

    def receive(self, max_bytes: int) -> bytes | None:
        if self._seen_off or not self._lines.inbox.data or not self._rate.allows_one():
            return None
        try:
            line = self._lines.read(max_bytes)
        except LineTooLong:
            self.drop(Verdict.OLE, f"sent a line of more than {max_bytes} bytes")
            return None
        if line is not None:
            self._rate.take()
            self.lines_read += 1
            self._silent_since = None
        return line

    def unfinished(self) -> str | None:
        return "its last line never ended" if self._lines.inbox.data else None

    def check_limits(self) -> None:
        """Drop a silent guest. Only a match calls this, so the wait for a rival does not count."""
        self._silent_since = self._silent_since or time.monotonic()
        if time.monotonic() > self._silent_since + limits.IDLE_SECONDS:
            self.drop(Verdict.TLE, f"was silent for {limits.IDLE_SECONDS // 60} minutes")

    def tend(self) -> None:
        """Notice a flood or a disconnection, and close when the time has come."""
        if self.is_gone:
            return
        inbox, flushed = self._lines.inbox, not self._lines.outbox.unsent
        if self._seen_off:
            inbox.take(len(inbox.data))
            if flushed:
                with suppress(OSError):
                    self._lines.socket.shutdown(socket.SHUT_WR)
        if len(inbox.data) > limits.MAX_WAITING_BYTES:
            self.drop(Verdict.OLE, f"sent more than {limits.MAX_WAITING_BYTES >> 10} KB ahead of the game")
        elif inbox.ended:
            self._leave()  # a match still takes the lines that it is listening for
        if (inbox.ended and flushed and b"\n" not in inbox.data) or time.monotonic() > self._close_at:
            self._lines.close()

    def see_off(self) -> None:
        """Close once it has taken its last lines. Closing on unread input would reset the connection.

        From here on it has no `departure` to report, which would replace the referee's verdict.
        """
        self._seen_off = True
        self._leave()

    def drop(self, verdict: Verdict, detail: str) -> None:
        self._depart(Failure(verdict, detail))
        self.close()

    def close(self) -> None:
        self._lines.close()

    def _leave(self) -> None:
        self._depart(Failure(Verdict.RE, "disconnected"))
        self._close_at = min(self._close_at, time.monotonic() + limits.GOODBYE_SECONDS)

    def _depart(self, cause: Failure) -> None:
        if not (self.departure or self._seen_off):
            self.departure = cause
