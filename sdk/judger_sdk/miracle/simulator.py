"""Tries out actions on the referee's own rules."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Sequence
from typing import Any

from judger_logic.miracle import legal, rules
from judger_logic.miracle.actions import (
    Action,
    Attack,
    Deck,
    EndRound,
    IllegalAction,
    Move,
    Summon,
    Surrender,
)
from judger_logic.miracle.board import Pos
from judger_logic.miracle.cards import CREATURES
from judger_logic.miracle.checks import check_standing_room
from judger_logic.miracle.decoder import decode_state
from judger_logic.miracle.encoder import Encoder
from judger_logic.miracle.masks import cells_of
from judger_logic.miracle.state import Piece, State
from judger_sdk.miracle.ledger import Ledger

_PLAIN_DECK = Deck("HolyLight", ("Archer", "Swordsman", "BlackBat"))


class Simulator(State):
    """A position that plays both camps in turn. In a bot, get one from `AiClient.simulator()`.

    Read it through `round`, `camp`, `units` (`Piece`s by id), `sides`, `barracks`, `miracles` and `score`.
    """

    def __init__(self, decks: Sequence[Deck] = (_PLAIN_DECK, _PLAIN_DECK)) -> None:
        """Make a new game, at the start of round 0."""
        super().__init__(decks)
        rules.start_round(self)

    @classmethod
    def from_seed(cls, seed: int, decks: Sequence[Deck] = (_PLAIN_DECK, _PLAIN_DECK)) -> Simulator:
        """Return a new game, with the opening that a match with that seed has."""
        from judger_logic.miracle.opening import place_opening  # brings in hashlib

        simulator = object.__new__(cls)
        State.__init__(simulator, decks)
        place_opening(simulator, seed)
        rules.start_round(simulator)
        return simulator

    @classmethod
    def from_state(cls, state: str | dict[str, Any], ledger: Ledger | None = None) -> Simulator:
        """Return the position of one state message, parsed or not.

        With no history, points for earlier kills are left out.
        """
        simulator = object.__new__(cls)
        vars(simulator).update(vars(decode_state(json.loads(state) if isinstance(state, str) else state)))
        if ledger:
            simulator.kill_points = ledger.kill_points.copy()
            simulator.next_id = max(simulator.next_id, ledger.highest_id + 1)
        if min(simulator.miracles) <= 0:
            rules.end_on_points(simulator)
        return simulator

    @classmethod
    def from_log(cls, path: str | os.PathLike[str], round: int, action: int = 0) -> Simulator:
        """Return the moment in a match log after that many accepted actions of that round."""
        from judger_sdk.frames import read_frames  # brings in gzip, which a match has no use for

        ledger, last_round, done = Ledger(), -1, 0
        for frame in map(json.loads, read_frames(path, "miracle")):
            if frame["round"] > round >= 0:
                break
            ledger.record(frame)
            done = done + 1 if frame["round"] == last_round else 0
            last_round = frame["round"]
            if (last_round, done) == (round, action):
                return cls.from_state(frame, ledger)
        if last_round < 0:
            raise LookupError(f"{path} ends before round 0.")
        if last_round == round:
            raise LookupError(f"Round {round} of {path} has actions 0 to {done}, not {action}.")
        raise LookupError(f"{path} has rounds 0 to {last_round}, not {round}.")

    @classmethod
    def read_log(cls, path: str | os.PathLike[str]) -> Iterator[tuple[Simulator, Action, int | None]]:
        """Give for each accepted action of a match the position, the action, and who won in the end.

        One seat's side of a log lacks the rival's messages, so those actions are worked out from its frames.
        """
        from judger_logic.miracle.parser import parse_action
        from judger_sdk.frames import read_finished

        records, winner = read_finished(path, "miracle")
        position, is_unread = None, False
        for record in records:
            if position is None:
                position = cls.from_state(record["text"]) if record["type"] == "frame" else None
            elif record["type"] == "message" and not record["text"]:
                is_unread = True
            elif record["type"] == "refusal":
                is_unread = False
            elif is_unread and record["type"] in ("frame", "result"):
                # No frame follows the end of the last round.
                action = position._action_towards(record["text"]) if "text" in record else EndRound()
                before, position, is_unread = position, position.after(action), False
                yield before, action, winner
            elif record["type"] == "message":
                try:
                    action = parse_action(record["text"], position.camp, position.round)
                    before, position = position, position.after(action)
                except IllegalAction:
                    continue
                yield before, action, winner

    def _action_towards(self, frame: str) -> Action:
        """Return the first action that leads from here to the position in `frame`."""
        wanted = Simulator.from_state(frame)
        if wanted.round != self.round:
            return EndRound()
        before = {(unit.id, unit.pos) for unit in self.units.values()}
        reached = {unit.pos for unit in wanted.units.values() if (unit.id, unit.pos) not in before}
        for action in self.legal_actions():
            could_fit = not isinstance(action, (Move, Summon)) or action.position in reached
            if could_fit and self.after(action).to_state() == frame:
                return action
        return Surrender()

    def legal_actions(self) -> list[Action]:
        """List the legal actions but `Surrender`, in a fixed order that ends with `EndRound()`.

        There are none once the game is over.
        """
        return legal.legal_actions(self)

    def apply(self, action: Action) -> None:
        """Play it for `camp`, or raise `IllegalAction` and change nothing."""
        rules.apply(self, action)

    def after(self, action: Action) -> Simulator:
        """Return a copy with the action applied."""
        copied = self.copy()
        rules.apply(copied, action)
        return copied

    def moves_of(self, unit: Piece) -> list[Move]:
        """List the moves that a unit of either camp could make when ready."""
        return [Move(unit.id, cell) for cell in cells_of(self.reach_mask(unit))]

    def attacks_of(self, unit: Piece) -> list[Attack]:
        """List the attacks that a unit of either camp could make when ready."""
        return legal.attacks_of(self, unit)

    @property
    def winner(self) -> int | None:
        """The camp that won, or None until the game is over. There are no draws."""
        return None if self.final_scores is None else int(self.final_scores[1] > self.final_scores[0])

    def place(self, camp: int, creature: str, level: int, pos: Pos) -> int:
        """Set up a test: put a ready unit on any cell that can hold it, for no mana. Returns its id."""
        card = CREATURES[creature][level]
        check_standing_room(self, pos, card.flying)
        unit_id = rules.deploy(self, camp, card, pos)
        self.units[unit_id] = self.units[unit_id].readied()
        return unit_id

    def to_state(self) -> str:
        """Return the state message that a bot would receive."""
        return Encoder().encode(self)

    def __str__(self) -> str:
        from judger_logic.miracle.view import draw_state

        return "\n".join("".join(text for text, _ in line) for line in draw_state(self))
