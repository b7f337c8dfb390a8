"""How messages are told apart on a bot's stdin and stdout: by lengths, or by lines (docs/protocols.md)."""

import re
from codecs import BOM_UTF8
from collections.abc import Mapping, Sequence

from judger.bots.manifest import LENGTHS, LINES
from judger.text import one_line

HEADER, DIGITS = 4, 6  # the size of a length from a bot, and of one to it
_USE_LINES = 'A bot that reads and prints lines needs a bot.toml with: framing = "lines"'
USE_LENGTHS = 'A bot that puts a length before each message needs a bot.toml with: framing = "lengths"'


class BrokenFrame(Exception):
    """A message cannot pass in the bot's framing. The text says why, in words that follow the bot's name."""


class Lengths:
    """The default framing: six ASCII digits of length to the bot, and four big-endian bytes back."""

    overhead = HEADER  # the most that a frame from a bot is longer than its message
    remarks: re.Pattern[bytes] | None = None

    def frame(self, body: str | bytes) -> bytes:
        """Return what to write to the bot. Bytes come with the game's own framing already."""
        return frame_for_bot(body) if isinstance(body, str) else body

    def length(self, data: bytes | bytearray, max_bytes: int) -> int | None:
        """Return the size of the whole frame that `data` starts with, or None if more must come first."""
        # Even part of a header can be too large, which gives away a short print.
        length = int.from_bytes(data[:HEADER].ljust(HEADER, b"\0"), signed=True)
        if not 0 <= length <= max_bytes:
            raise BrokenFrame(_explain(bytes(data[:200]), length, max_bytes))
        return HEADER + length if len(data) >= HEADER + length else None

    def body(self, frame: bytes) -> bytes:
        return frame[HEADER:]

    def unfinished(self, count: int) -> str:
        """Describe a frame of which only `count` bytes came."""
        return f"it stopped {count} bytes into a message"

    def silence(self, has_spoken: bool) -> str | None:
        """Suggest why a bot that owes an answer waits for input instead."""
        return None if has_spoken else f"flush stdout after each answer. {_USE_LINES}"


class Lines:
    """The framing in which a line break ends each message."""

    overhead = len(BOM_UTF8 + b"\r\n")

    def __init__(self, answers: Sequence[str] = ()) -> None:
        # It matches the whole lines at the start of a bot's output that are no answers, if there can be any.
        starts = b"|".join(re.escape(start.encode()) for start in answers)
        self.remarks = re.compile(rb"(?:(?!(?:%s)?(?:%s)).*\n)++" % (BOM_UTF8, starts)) if answers else None

    def frame(self, body: str | bytes) -> bytes:
        return without_line_end(body) + b"\n"

    def length(self, data: bytes | bytearray, max_bytes: int) -> int | None:
        if data.startswith(b"\0"):
            raise BrokenFrame(f"began its answer with a length, where a line was due. {USE_LENGTHS}")
        length = data.find(b"\n") + 1
        if (length or len(data)) > max_bytes and len(self.body(bytes(data[: length or None]))) > max_bytes:
            raise BrokenFrame(f"printed a line of more than {max_bytes} bytes, which is the limit")
        return length or None

    def body(self, frame: bytes) -> bytes:
        return without_line_end(frame).removeprefix(BOM_UTF8)

    def unfinished(self, count: int) -> str:
        return f"it stopped {count} bytes into a line. End each answer with a line break, and flush stdout"

    def silence(self, has_spoken: bool) -> str | None:
        advice = "it may have forgotten to flush. End each answer with a line break, and flush stdout"
        return advice if has_spoken else f"{advice}. {USE_LENGTHS}"


class _LinesInLengthsGame(Lines):
    """A bot's lines, in a game that does not promise that its messages are lines."""

    def __init__(self) -> None:
        super().__init__()
        self._raw = bytearray()  # a logic may send a frame in parts, or several at once

    def frame(self, body: str | bytes) -> bytes:
        if isinstance(body, str):
            return self._line(body)
        self._raw += body
        lines = []
        while digits := self._raw[:DIGITS]:
            if not digits.isdigit():
                self._raw.clear()
                raise BrokenFrame(_cannot_be_a_line("bytes with no length before them"))
            if len(self._raw) < (end := DIGITS + int(digits)):
                break
            message = bytes(self._raw[DIGITS:end])
            del self._raw[:end]
            lines.append(self._line(message))
        return b"".join(lines)

    def _line(self, body: str | bytes) -> bytes:
        if b"\n" in (line := without_line_end(body)):
            raise BrokenFrame(_cannot_be_a_line("a message of several lines"))
        return line + b"\n"


class _LengthsInLinesGame(Lengths):
    """A bot's lengths, in a game that relies on each answer being one line."""

    def frame(self, body: str | bytes) -> bytes:
        text = without_line_end(body)
        return b"%06d%s" % (len(text), text)

    def length(self, data: bytes | bytearray, max_bytes: int) -> int | None:
        if (length := super().length(data, max_bytes)) and data.find(b"\n", HEADER, length) >= 0:
            raise BrokenFrame("sent a message with a line break, in a game whose answers are single lines")
        return length


def framing_variables(bots: str, games: str, answers: Sequence[str] = ()) -> dict[str, str]:
    """Return the variables that tell a bot its framing, which is the game's unless it declares its own."""
    variables = {"JUDGER_FRAMING": bots or games, "JUDGER_GAME_FRAMING": games}
    return variables | {"JUDGER_ANSWERS": "\t".join(answers)} if answers else variables


def framing_for(env: Mapping[str, str]) -> Lengths | Lines:
    """Make the framing for one process, from its `framing_variables`."""
    is_lines_game = env.get("JUDGER_GAME_FRAMING") == LINES
    if env.get("JUDGER_FRAMING", LENGTHS) == LINES:
        answers = env["JUDGER_ANSWERS"].split("\t") if "JUDGER_ANSWERS" in env else []
        return Lines(answers) if is_lines_game else _LinesInLengthsGame()
    return _LengthsInLinesGame() if is_lines_game else Lengths()


def frame_for_bot(text: str) -> bytes:
    body = text.encode(errors="replace")
    return b"%06d%s" % (len(body), body)


def without_line_end(body: str | bytes) -> bytes:
    text = body.encode(errors="replace") if isinstance(body, str) else body
    return text.removesuffix(b"\n").removesuffix(b"\r")


def _cannot_be_a_line(what: str) -> str:
    return f'was sent {what}, so it cannot play this game with the framing = "lines" of its bot.toml'


def _explain(start: bytes, length: int, max_bytes: int) -> str:
    if text := leading_text(start):
        return (
            f'printed "{text}" to stdout, which carries only its messages. '
            f"Print to stderr instead, or use our SDK, which does that for you. {_USE_LINES}"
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
