"""The listening socket: lets in as many connections as the limits allow."""

import socket
from collections.abc import Callable, Sequence

from judger.errors import CallerError, parameter
from judger.match.timekeeper import CHECK_SECONDS
from judger.network import limits
from judger.network.lines import format_address
from judger.network.remote_seat import RemoteSeat
from judger.pipes.poller import Poller
from judger_logic.referee import Verdict

_ARRIVALS_PER_TURN = 16  # so that a crowd at the door does not hold a game up


class Listener:
    def __init__(self, poller: Poller, host: str, port: int) -> None:
        try:
            family = socket.AF_INET6 if ":" in host else socket.AF_INET
            self._socket = socket.create_server((host, port), family=family, backlog=limits.CONNECTIONS[0])
        except (OSError, TypeError) as error:  # TypeError is for a host name that cannot be encoded
            raise CallerError(
                f"Cannot listen on {format_address(host, port)}: {error}. "
                f"Choose another {parameter('port')} or {parameter('listen')}; port 0 picks a free one."
            ) from None
        self._socket.setblocking(False)
        self._poller = poller
        self._rate = limits.Rate(*limits.CONNECTIONS)
        self._guests: list[RemoteSeat] = []  # oldest first
        self._has_arrivals = False
        self.address = format_address(*self._socket.getsockname()[:2])

    def tend(self, receive: Callable[[RemoteSeat], None], elsewhere: Sequence[RemoteSeat] = ()) -> None:
        """Look after the connections between polls. The guests `elsewhere` are in another process of ours."""
        self._tend_guests()
        for _ in range(_ARRIVALS_PER_TURN):
            if self._has_arrivals and self._rate.allows_one() and (guest := self._accept(elsewhere)):
                receive(guest)
        self._poller.on_readable(self._socket.fileno(), self._notice if self._rate.allows_one() else None)

    def see_everyone_off(self) -> None:
        self._poller.forget(self._socket.fileno())
        for guest in self._guests:
            guest.see_off()
        while self._guests:
            self._poller.poll(CHECK_SECONDS)
            self._tend_guests()

    def close(self) -> None:
        for guest in self._guests:
            guest.drop(Verdict.RE, "the server stopped")
        self._poller.forget(self._socket.fileno())
        self._socket.close()

    def _notice(self) -> None:
        self._has_arrivals = True

    def _tend_guests(self) -> None:
        for guest in self._guests:
            guest.tend()
        self._guests = [guest for guest in self._guests if not guest.is_gone]

    def _accept(self, elsewhere: Sequence[RemoteSeat]) -> RemoteSeat | None:
        try:
            connection, (address, *_) = self._socket.accept()
        except OSError:  # there is no other, it has left already, or we are out of file descriptors for now
            self._has_arrivals = False
            return None
        self._rate.take()
        connection.setblocking(False)
        if _has_left(connection) or not self._make_room(connection, address, elsewhere):
            connection.close()
            return None
        self._guests.append(RemoteSeat(self._poller, connection, address))
        return self._guests[-1]

    def _make_room(self, connection: socket.socket, address: str, elsewhere: Sequence[RemoteSeat]) -> bool:
        """Close the connection that has said least, so that idle ones cannot keep a player out."""
        crowd = [guest for guest in self._guests if guest.address == address]
        share = len(crowd) + sum(guest.address == address for guest in elsewhere)
        if address == connection.getsockname()[0] or share < limits.MAX_PER_ADDRESS:
            if len(self._guests) < limits.MAX_CONNECTIONS:
                return True
            crowd = self._guests
        # The newest have had no time to speak.
        if idlest := min(crowd[: len(crowd) * 3 // 4], key=lambda guest: guest.lines_read, default=None):
            idlest.drop(Verdict.TLE, "had said the least when the server was full")
            self._guests.remove(idlest)
        return idlest is not None


def _has_left(connection: socket.socket) -> bool:
    try:
        return not connection.recv(1, socket.MSG_PEEK)
    except OSError as error:
        return not isinstance(error, BlockingIOError)
