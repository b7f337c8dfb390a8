"""A game of netRoboter as a player sees it, for the SDK and for `judger join`."""

from __future__ import annotations

from judger_logic.netroboter import wire
from judger_logic.netroboter.rules import Position

NEW_ROUND = "NEW_ROUND"


class Table:
    position: Position  # there from the first message on

    def __init__(self) -> None:
        self.name: str | None = None  # our own; the server never says it, but it confirms a change
        self.round = 0  # counts the targets that we have seen
        self.bids: dict[str, int] = {}  # in the order of play
        self.scores: dict[str, int] = {}
        self.player: str | None = None  # whose turn it is; None during the bidding
        self._wanted: str | None = None

    @property
    def is_our_turn(self) -> bool:
        return self.player is not None and self.player == self.name

    def ask_name(self, name: str) -> str:
        """Return the message that asks for `name`, or for the nearest that the grammar allows."""
        quoted = wire.quote(name, wire.MAX_NAME)
        self._wanted = quoted.strip('"')
        return f"CS_NICK {quoted}"

    def hear(self, text: str) -> list[str]:
        """Follow a server's message, and return its words. A `PPR` with a new target is `NEW_ROUND`."""
        if text.startswith("PPR "):
            return [self._lay_out(wire.decode_position(text))]
        words = wire.split(text)
        match words:
            case ["SC_PRO", *rest]:
                self.bids = dict(zip(rest[::3], map(int, rest[1::3]), strict=True))
            case ["SC_SCO", *rest]:
                self.scores = dict(zip(rest[::2], map(int, rest[1::2]), strict=True))
            case ["SC_JOU", name]:
                self.player = name
            case ["SC_DEP", slide]:
                self.position.robots[slide[0]] = wire.decode_cell(slide)
                self.position.moves += 1
            case ["SC_NICK", old, new]:
                self._rename(old, new)
        return words

    def _lay_out(self, position: Position) -> str:
        same = self.round > 0 and _deal(position) == _deal(self.position)
        self.position = position
        if same:
            return "PPR"
        self.round += 1
        self.bids, self.player = {}, None
        return NEW_ROUND

    def _rename(self, old: str, new: str) -> None:
        if old == self.name or (self.name is None and new == self._wanted):
            self.name = new
        if self.player == old:
            self.player = new
        self.bids = {new if name == old else name: moves for name, moves in self.bids.items()}
        self.scores = {new if name == old else name: points for name, points in self.scores.items()}


def _deal(position: Position) -> object:
    return position.target, position.board.walls
