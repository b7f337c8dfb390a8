"""The listening socket: lets in as many connections as the limits allow."""

import socket

from judger.errors import CallerError
from judger.match.timekeeper import CHECK_SECONDS
from judger.network import limits
from judger.network.lines import format_address
from judger.network.lobby import Lobby
from judger.network.remote_seat import RemoteSeat
from judger.pipes.poller import Poller
from judger_logic.referee import Verdict


class Listener:
    def __init__(self, poller: Poller, host: str, port: int, lobby: Lobby) -> None:
        try:
            family = socket.AF_INET6 if ":" in host else socket.AF_INET
            self._listener = socket.create_server((host, port), family=family, backlog=limits.CONNECTIONS[0])
        except (OSError, TypeError) as error:  # TypeError is for a host name that cannot be encoded
            raise CallerError(
                f"Cannot listen on {format_address(host, port)}: {error}. "
                "Choose another --port or --listen; --port 0 picks a free one."
            ) from None
        self._listener.setblocking(False)
        self._poller = poller
        self._rate = limits.Rate(*limits.CONNECTIONS)
        self._visitors: list[RemoteSeat] = []
        self._lobby = lobby
        self.address = format_address(*self._listener.getsockname()[:2])

    def tend(self) -> None:
        """Call between polls."""
        self._tend_visitors()
        self._poller.on_readable(self._listener.fileno(), self._accept if self._rate.allows_one() else None)

    def see_everyone_off(self) -> None:
        self._poller.forget(self._listener.fileno())
        for visitor in self._visitors:
            visitor.see_off()
        while self._visitors:
            self._poller.poll(CHECK_SECONDS)
            self._tend_visitors()

    def close(self) -> None:
        for visitor in self._visitors:
            visitor.drop(Verdict.RE, "the server stopped")
        self._poller.forget(self._listener.fileno())
        self._listener.close()

    def _tend_visitors(self) -> None:
        for visitor in self._visitors:
            visitor.tend()
        self._visitors = [visitor for visitor in self._visitors if not visitor.is_gone]

    def _accept(self) -> None:
        self._rate.spend()
        try:
            connection, (address, *_) = self._listener.accept()
        except OSError:  # it has left already, or we are out of file descriptors for now
            return
        is_local = address == connection.getsockname()[0]
        if (is_local or self._count_from(address) < limits.MAX_PER_ADDRESS) and self._make_room():
            self._visitors.append(RemoteSeat(self._poller, connection, address))
            self._lobby.receive(self._visitors[-1])
        else:
            connection.close()

    def _count_from(self, address: str) -> int:
        return sum(visitor.address == address for visitor in {*self._visitors, *self._lobby.seated})

    def _make_room(self) -> bool:
        """Silent connections cannot keep others out: the oldest of them gives way."""
        if len(self._visitors) < limits.MAX_CONNECTIONS:
            return True
        silent = next((visitor for visitor in self._visitors if not visitor.lines_read), None)
        if silent:
            silent.drop(Verdict.TLE, "was silent while the server was full")
            self._visitors.remove(silent)
        return silent is not None
