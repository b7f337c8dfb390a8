"""Writes to a logic's stdin, and finds out whether the logic is waiting there.

A silent logic may be thinking, or waiting for more. To tell which, we write only the header of the next
message, before we know what that message will be. A logic that waits takes it, in whatever way it waits.
One that thinks leaves it in the pipe. That does no harm: any message can follow it, padded with spaces.
"""

import json
from typing import Any

from judger.match.logic_wire import Garbage
from judger.pipes.channel import Outbox
from judger.pipes.poller import Poller
from judger.sandbox.base import Process
from judger_logic.stdio_frames import MAX_FRAME, TO_LOGIC

_LEAST_ROOM, _MOST_ROOM = 1 << 14, 1 << 17  # in a message whose header goes ahead


class LogicInput:
    def __init__(self, poller: Poller, process: Process) -> None:
        self._process = process
        self._outbox = Outbox(poller, process.stdin)
        self._sent_ahead = b""

    def write(self, **message: Any) -> None:
        if len(self._outbox.unsent) > 2 * MAX_FRAME:
            raise Garbage("does not read its input")
        body = json.dumps(message).encode()
        ahead, self._sent_ahead = self._sent_ahead, b""
        if len(ahead) == TO_LOGIC.size:
            body = body.ljust(*TO_LOGIC.unpack(ahead))
        frame = TO_LOGIC.pack(len(body)) + body
        if not frame.startswith(ahead):
            raise Garbage(f"allows answers so long that one of {len(body)} bytes could not be passed on")
        self._outbox.write(frame[len(ahead) :])

    def send_header_ahead(self, max_answer_bytes: int) -> None:
        """Send the next header, but only once all else is read, as a buffered reader would take both."""
        if self._sent_ahead or not self._is_empty():
            return
        room = max(6 * max_answer_bytes + 100, _LEAST_ROOM)  # JSON may turn one byte into six
        # Rather than pad so much, send only the first byte, which is 0 for any length below 16 MB.
        self._sent_ahead = TO_LOGIC.pack(room) if room <= _MOST_ROOM else b"\0"
        self._outbox.write(self._sent_ahead)

    def header_was_taken(self) -> bool:
        return bool(self._sent_ahead) and self._is_empty()

    def _is_empty(self) -> bool:
        return not self._outbox.unsent and self._process.has_read(self._outbox.written)
