"""A table in a process of its own, so that several games run at once and none can slow another.

The server hands over its guests' sockets. The table sends back None once a guest has spoken, remarks, and
then its result or its failure. It stops when the server's end of their pipe closes.
"""

import math
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from multiprocessing.connection import Connection, Pipe

from judger.errors import JudgerError, JudgerFault
from judger.match.spec import MatchRecord, MatchSpec
from judger.match.timekeeper import CHECK_SECONDS
from judger.network import limits
from judger.network.remote_seat import RemoteSeat
from judger.network.table import HostedMatch
from judger.pipes.poller import Poller
from judger.pipes.system import hand_on
from judger.sandbox.helpers import APART


class TableProcess:
    """The server's end of a table's process."""

    def __init__(
        self,
        spec: MatchSpec,
        guests: Sequence[RemoteSeat],
        poller: Poller,
        remark: Callable[[str], None],
        end: Callable[[MatchRecord | JudgerError], None],
    ) -> None:
        self.guests = guests
        self.is_playing = True
        self._idle_at = time.monotonic() + limits.IDLE_TABLE_SECONDS
        self._poller, self._remark, self._end = poller, remark, end
        self._pipe, theirs = Pipe()
        handovers = [guest.handover() for guest in guests]
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                **hand_on([theirs.fileno(), *(handover.fd for handover in handovers)])[1] | APART,
            )
        for guest in guests:
            guest.close()
        self._pipe.send((spec, handovers))
        poller.on_readable(self._pipe.fileno(), self._hear)

    @property
    def is_gone(self) -> bool:
        return self._pipe.closed and self._process.poll() is not None

    @property
    def is_idle(self) -> bool:
        return time.monotonic() > self._idle_at

    def give_way(self) -> None:
        self.is_playing = False
        self.stop()
        self._remark("Called off, since nobody had moved and others needed the table.")

    def stop(self) -> None:
        if not self._pipe.closed:
            self._poller.forget(self._pipe.fileno())
            self._pipe.close()

    def wait(self) -> None:
        self._process.wait()

    def _hear(self) -> None:
        while not self._pipe.closed and self._pipe.poll():
            try:
                news = self._pipe.recv()
            except (EOFError, OSError):
                self.stop()
                news = JudgerFault("The table's process ended in mid-game.")
            if news is None:
                self._idle_at = math.inf
            elif isinstance(news, str):
                self._remark(news)
            elif self.is_playing:
                self.is_playing = False
                self._end(news)


def _play(pipe: Connection, poller: Poller) -> None:
    spec, handovers = pipe.recv()
    guests = [RemoteSeat.taken_over(poller, handover) for handover in handovers]
    poller.on_readable(pipe.fileno(), sys.exit)

    has_spoken = False

    def tend() -> None:
        nonlocal has_spoken
        for guest in guests:
            guest.tend()
            if guest.lines_read and not has_spoken:
                has_spoken = True
                pipe.send(None)

    table, result = HostedMatch(spec, guests, poller, pipe.send), None
    # The server hears first, so that a guest who comes straight back finds its name free.
    try:
        pipe.send(result := table.play(tend))
    except JudgerError as error:
        pipe.send(error)
    table.dismiss(result)
    while not all(guest.is_gone for guest in guests):
        tend()
        poller.poll(CHECK_SECONDS)


if __name__ == "__main__":
    with closing(Poller()) as own_poller, suppress(EOFError, ConnectionError):
        _play(Connection(int(sys.argv[1])), own_poller)
