"""A netRoboter bot's side of the protocol."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence

from judger_logic.netroboter import wire
from judger_logic.netroboter.rules import Move
from judger_logic.netroboter.table import NEW_ROUND, Table
from judger_logic.netroboter.timing import FOR_BOTS
from judger_sdk.client import Client
from judger_sdk.connection import read_text, send_text
from judger_sdk.netroboter.simulator import Simulator


class AiClient(Client, ABC):
    """A bot for netRoboter.

    Subclass this, write `think`, and call `run`. `table` holds the bids and the scores, by name.
    """

    nickname = "bot"  # six digits are added, which tell it from its rivals

    @abstractmethod
    def think(self) -> Sequence[Move] | None:
        """Look at a new target. Return moves, to bid their number, or None to pass."""

    def take_turn(self, plan: Sequence[Move]) -> Sequence[Move]:
        """Return the moves to play when our bid is called. It is given what `think` returned."""
        return plan

    def on_chat(self, name: str, phrase: str) -> None:
        """Override this to hear another player's chat."""

    def chat(self, phrase: str) -> None:
        """Say something to the other players. Only letters, digits and spaces get through."""
        send_text(f"CS_CHAT {wire.quote(phrase, wire.MAX_PHRASE)}")

    def simulator(self) -> Simulator:
        """Return the position now, yours to change."""
        return Simulator.of(self.table.position)

    def run(self) -> None:
        """Play until the match ends, and then exit."""
        self.table = Table()
        plan: Sequence[Move] = ()
        while True:
            was_nameless = self.table.name is None
            match self.table.hear(read_text()):
                case [word] if word == NEW_ROUND:
                    plan = self._bid()
                case ["SC_JOU", _] if self.table.is_our_turn:
                    self._play(plan)
                case ["SC_NICK", old, _] if was_nameless and self.table.name:
                    if not old.startswith(wire.DEFAULT_NAME):  # it came from `judger join --nick`
                        send_text(self.table.ask_name(old))
                case ["SC_CHAT", name, phrase] if name != self.table.name:
                    self.on_chat(name, phrase)

    def _bid(self) -> Sequence[Move]:
        self.start_clock(FOR_BOTS.bidding)  # the least there can be: a rival may bid at the first instant
        if self.table.round == 1:
            # Only a change of name tells us which player we are. The hash of a string differs from bot
            # to bot, even if they seed `random` alike, and repeats with the match's seed.
            send_text(self.table.ask_name(f"{self.nickname[:24]} {hash('name') % 10**6:06}"))
        plan = self.think() or ()
        send_text(f"CS_PRO {len(plan)}" if plan else "CS_ABD")
        self.stop_clock()
        return plan

    def _play(self, plan: Sequence[Move]) -> None:
        """Play the moves, and give up if they run out first. An illegal one raises ValueError."""
        self.start_clock(FOR_BOTS.turn)
        position, selected = self.simulator(), None
        for colour, direction in self.take_turn(plan):
            position.apply((colour, direction))
            if colour != selected:
                send_text(f"CS_SEL {colour}")
                selected = colour
            send_text(f"CS_DIR {direction}")
            if position.is_solved or position.moves == self.table.bids[self.table.name or ""]:
                break
        else:
            send_text("CS_ABD")
        self.stop_clock()
