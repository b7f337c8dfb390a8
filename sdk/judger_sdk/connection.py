"""Reads and sends a bot's messages, with lengths or as lines, whichever the judger asks for."""

from __future__ import annotations

import os
import sys

from judger_sdk.params import report_unread

_IN_LINES = os.environ.get("JUDGER_FRAMING") == "lines"
_frames_fd: int | None = None


def claim_stdout() -> int:
    """Keep the real stdout for frames, and send all that is printed to stderr, from native code too.

    Our judger calls this before a bot's first line runs. Elsewhere it happens at the first message.
    """
    global _frames_fd
    if _frames_fd is None:
        _frames_fd = os.dup(1)
        os.dup2(2, 1)
        sys.stdout.flush()
        sys.stdout = sys.stderr
    return _frames_fd


def read_text() -> str:
    """Wait for the next message. When the match is over, the bot ends here, quietly."""
    if _frames_fd is None:
        _explain_if_run_by_hand()
        claim_stdout()
    if _IN_LINES:
        if not (line := sys.stdin.buffer.readline()):
            sys.exit(0)
        return line.decode().removesuffix("\n")
    header = sys.stdin.buffer.read(6)
    if len(header) < 6:
        sys.exit(0)
    if not header.isdigit():
        sys.exit(f"Expected six digits of length from a judger, but read {header!r}.\n{_how_to_run()}")
    body = sys.stdin.buffer.read(int(header))
    if len(body) < int(header):
        sys.exit(0)
    return body.decode()


def send_text(text: str) -> None:
    report_unread()  # first, as this message may end the match
    body = text.encode()
    frame = body.removesuffix(b"\n") + b"\n" if _IN_LINES else len(body).to_bytes(4, "big") + body
    try:
        while frame:
            frame = frame[os.write(claim_stdout(), frame) :]
    except BrokenPipeError:
        sys.exit(0)


def _explain_if_run_by_hand() -> None:
    if sys.stdin.isatty():
        sys.exit(f"This is a bot: it talks to a judger, not to a terminal.\n{_how_to_run()}")


def _how_to_run() -> str:
    return f"Play it with:  judger match {sys.argv[0]} sample:random  (and --game NAME for another game)"
