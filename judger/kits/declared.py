"""Loads the messages that a game declares, and checks that kits can be made of them."""

from collections.abc import Callable
from dataclasses import MISSING
from typing import NamedTuple

from judger.games.game import ResolvedGame
from judger.games.watch import game_fault
from judger.kits.answers import Expression, expression
from judger_logic.codec import Codec, Malformed
from judger_logic.messages import Messages
from judger_logic.shapes import DeclarationError, Field, Shape


class Case(NamedTuple):
    """One kind of message to a bot, and what a starter does on it."""

    shape: Shape
    seconds: float | Field | None = None  # of the clock that it starts
    bank: Field | None = None
    per: Field | None = None
    answer: Expression | None = None

    def times(self, read: Callable[[Field], str]) -> str:
        """Spell its seconds and its bank as two arguments, given how a language reads a field."""
        return ", ".join(
            read(time) if isinstance(time, Field) else str(time or 0.0) for time in (self.seconds, self.bank)
        )


class Declared(NamedTuple):
    """A game's messages, as the templates and the protocol's page need them."""

    messages: Messages
    cases: list[Case]

    @property
    def named_shapes(self) -> list[Shape]:
        """The records, enums and unions, each after those that it holds."""
        shapes = (*self.messages.to_bot.shape.walk(), *self.messages.from_bot.shape.walk())
        return list(dict.fromkeys(shape for shape in shapes if shape.name))


def declared_by(game: ResolvedGame) -> Declared | None:
    """Load `MESSAGES` from the game's messages.py, or return None if it has none."""
    messages = getattr(game.module("messages"), "MESSAGES", None)
    if not isinstance(messages, Messages):
        return None
    try:
        return declare(messages)
    except DeclarationError as error:
        raise game_fault(game.name, "has wrong `MESSAGES` in its messages.py", str(error)) from None


def declare(messages: Messages) -> Declared:
    """Work out what a starter does on each kind of message, or raise `DeclarationError`."""
    for kind in (*messages.to_bot.shape.alternatives, *messages.from_bot.shape.alternatives):
        for example in (one for one in messages.examples if type(one) is kind.cls):
            try:
                Codec(kind, messages.words).encode(example)
            except Malformed as error:
                raise DeclarationError(f"The example of {kind.name} is wrong: {error}.") from None
    return Declared(messages, [_case(messages, kind) for kind in messages.to_bot.shape.alternatives])


def _case(messages: Messages, kind: Shape) -> Case:
    if not (turn := messages.turns.get(kind)):
        return Case(kind)
    place, answer = f"The starter's answer to {kind.name or 'a message'}", None
    if callable(turn.starter):
        raise DeclarationError(
            f"{place} must be a value, and not a class or a function, since six languages must spell it. "
            "`copy_of`, `any_of` and `first_empty` take parts of it from the message."
        )
    if turn.starter is not MISSING:
        answer = expression(turn.starter, messages.from_bot.shape, kind, place)
    elif messages.answers_once:
        raise DeclarationError(f"{place} is missing. Give its Turn a `starter` that is always legal.")
    fields: dict[str | None, Field] = {field.name: field for field in kind.fields}
    seconds = fields[turn.seconds] if isinstance(turn.seconds, str) else float(turn.seconds)
    return Case(kind, seconds, fields.get(turn.bank), fields.get(turn.per), answer)
