"""How a game declares its messages, from which judger writes a kit in each language (docs/kits.md)."""

from collections.abc import Sequence
from dataclasses import MISSING, dataclass
from typing import Any, NamedTuple

from judger_logic.codec import Codec, Malformed
from judger_logic.shapes import DeclarationError, Quoted, Shapes

__all__ = ["Malformed", "Messages", "Quoted", "Turn", "any_of", "copy_of", "first_empty"]


class Turn(NamedTuple):
    """A kind of message that starts a bot's clock."""

    message: Any  # its class
    seconds: float | str  # or the field that gives them
    starter: Any = MISSING  # the starter's answer, which must always be legal
    per: str | None = None  # a field: while it keeps its value, the clock runs on
    bank: str | None = None  # the field that gives the seconds in the bot's bank


class Messages:
    """All that a game and its bots say to each other. A game's messages.py names one `MESSAGES`.

    `to_bot` and `from_bot` are annotations, such as a dataclass or a union of them. A bot answers each
    message once if every kind is one of `turns`, and otherwise as often as it likes. With `words`, messages
    are not JSON but their values with spaces between. `examples` are for the protocol's page.
    """

    def __init__(
        self,
        to_bot: Any,
        from_bot: Any,
        turns: Sequence[Turn],
        *,
        words: bool = False,
        examples: Sequence[Any] = (),
    ) -> None:
        shapes = Shapes(words)
        try:
            self.to_bot = Codec(shapes.of(to_bot, "Message"), words)
            self.from_bot = Codec(shapes.of(from_bot, "Action"), words)
        except DeclarationError as error:  # its text says where, and our own calls would only hide that
            raise error.with_traceback(None) from None
        self.words, self.examples = words, examples
        if not (isinstance(turns, list | tuple) and turns and all(isinstance(t, Turn) for t in turns)):
            raise DeclarationError(
                "`turns` must be a list, such as [Turn(State, seconds=1, starter=Wait())]."
            )
        if not isinstance(examples, list) and type(examples) is not tuple:
            raise DeclarationError("`examples` must be a list of messages.")
        kinds = self.to_bot.shape.alternatives
        by_hint = {kind.cls: kind for kind in kinds} if len(kinds) > 1 else {to_bot: kinds[0]}
        for turn in turns:
            name = getattr(turn.message, "__name__", turn.message)
            if turn.message not in by_hint:
                raise DeclarationError(f"{name} has a Turn, but is not among the messages to a bot.")
            _check_clock(turn, name, {field.name: field.shape.kind for field in by_hint[turn.message].fields})
        self.turns = {by_hint[turn.message]: turn for turn in turns}
        self.answers_once = len(self.turns) == len(kinds)

    def encode(self, message: Any) -> str:
        """Write a message to a bot."""
        try:
            return self.to_bot.encode(message)
        except Malformed as error:
            raise error.with_traceback(None) from None

    def decode(self, text: str) -> Any:
        """Read a bot's message, or raise `Malformed`, whose text suits a `Refuse`."""
        return self.from_bot.decode(text)


def _check_clock(turn: Turn, name: object, kinds: dict[str, str]) -> None:
    """Check a turn against the kinds of its message's fields."""
    seconds, floats = turn.seconds, [field for field, kind in kinds.items() if kind == "float"]
    if isinstance(seconds, str):
        if seconds not in floats:
            raise DeclarationError(
                f"The Turn of {name} has its seconds in {seconds}, which is no float of it."
            )
    elif not (type(seconds) in (int, float) and (0 < seconds < 10**9 or (seconds == 0 and turn.bank))):
        raise DeclarationError(f"The Turn of {name} needs a number of seconds above 0.")
    if turn.bank is not None and turn.bank not in floats:
        raise DeclarationError(
            f"The `bank` of the Turn of {name} must name one of its floats, not {turn.bank}."
        )
    if turn.per and turn.per not in list(kinds):
        raise DeclarationError(f"The Turn of {name} is per {turn.per}, which is none of its fields.")


@dataclass(frozen=True)
class Lookup:
    """A part of a starter's answer that comes from the message. `path` is a field, such as "me.id"."""

    how: str
    path: str


def copy_of(path: str) -> Any:
    """Stand for the value of a field of the message."""
    return Lookup("copy_of", path)


def any_of(path: str) -> Any:
    """Stand for a random item of a list in the message, which must never be empty."""
    return Lookup("any_of", path)


def first_empty(path: str) -> Any:
    """Stand for the index of the first None of a list in the message."""
    return Lookup("first_empty", path)
