"""The bots' wire format: six ASCII digits of length to the bot, four big-endian bytes back."""

from judger.text import one_line

HEADER = 4


class BrokenFrame(Exception):
    """The bytes from a bot cannot be the start of a message."""


def frame_for_bot(text: str) -> bytes:
    body = text.encode(errors="replace")
    return b"%06d%s" % (len(body), body)


def frame_length(data: bytes | bytearray, max_bytes: int) -> int | None:
    """Return the size of the whole frame that `data` starts with, or None if more must come first."""
    # Even part of a header can be too large, which gives away a short print.
    length = int.from_bytes(data[:HEADER].ljust(HEADER, b"\0"), signed=True)
    if not 0 <= length <= max_bytes:
        raise BrokenFrame(_explain(bytes(data[:200]), length, max_bytes))
    return HEADER + length if len(data) >= HEADER + length else None


def _explain(start: bytes, length: int, max_bytes: int) -> str:
    if text := leading_text(start):
        return (
            f'printed "{text}" to stdout, which carries only its messages. '
            "Print to stderr instead, or use our SDK, which does that for you"
        )
    if length < 0:
        return f"sent the negative length {length}. A message starts with its length in four big-endian bytes"
    return f"announced a message of {length} bytes; the limit is {max_bytes}"


def leading_text(start: bytes) -> str | None:
    """Return what was printed, if these bytes are text and no header."""
    printed = start.partition(b"\0")[0]
    text = printed.decode(errors="replace")
    if not text or "\ufffd" in text[:HEADER] or (len(printed) < HEADER <= len(start) and "\n" not in text):
        return None
    return one_line(text.rstrip() or text, 80)
