"""What a camp can do in its round. Fields are named as the wire's parameters."""

from typing import NamedTuple

from judger_logic.miracle.board import Pos
from judger_logic.values import typed


@typed
class Summon(NamedTuple):
    type: str
    level: int
    position: Pos


@typed
class Move(NamedTuple):
    mover: int
    position: Pos


@typed
class Attack(NamedTuple):
    attacker: int
    target: int  # a unit's id, or 0 or 1 for a miracle


@typed
class Use(NamedTuple):
    card: int  # the artifact's id, which is its owner's camp
    target: Pos | int


class _Plain:
    """An action with no parameters. Empty tuples would be false, and all equal."""

    def __eq__(self, other: object) -> bool:
        return type(self) is type(other)

    def __hash__(self) -> int:
        return hash(type(self))

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"

    def _asdict(self) -> dict[str, object]:
        return {}


class EndRound(_Plain):
    pass


class Surrender(_Plain):
    pass


Action = Summon | Move | Attack | Use | EndRound | Surrender


@typed
class Deck(NamedTuple):
    """The cards that a camp chooses with `init`."""

    artifact: str
    creatures: tuple[str, ...]


class IllegalAction(ValueError):
    """The rules refuse an action.

    `code` is one of a few fixed phrases (docs/miracle.md); `reason` tells the author what to mend.
    """

    def __init__(self, code: str, reason: str) -> None:
        super().__init__(code, reason)
        self.code = code
        self.reason = reason

    def __str__(self) -> str:
        return self.reason
