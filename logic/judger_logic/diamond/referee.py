"""Runs a game of Diamond."""

import json
import random
from collections.abc import Sequence
from typing import cast

from judger_logic.diamond import wire
from judger_logic.diamond.messages import MESSAGES, Pawn, State
from judger_logic.diamond.rules import CAMPS, Position
from judger_logic.games import Game
from judger_logic.referee import (
    Audience,
    Command,
    Event,
    Failed,
    Finish,
    Listen,
    Message,
    Refuse,
    Round,
    Send,
    Show,
    Start,
    Verdict,
)

MAX_REPLY_BYTES = 1024
MAX_MISTAKES = 100  # of a remote player, in one game
_FAILURES = {
    Verdict.RE: "crashed",
    Verdict.TLE: "ran out of time",
    Verdict.MLE: "ran out of memory",
    Verdict.OLE: "sent more than is allowed",
}


class Diamond:
    @classmethod
    def at(cls, frames: Sequence[str]) -> "Diamond":
        """Make a referee at the last frame. It is good for one move, as later pawns are only guessed."""
        referee, frame = cls(), json.loads(frames[-1])
        referee.position = Position.as_seen(frame["board"], frame["pawn"])
        referee._remote, referee._mistakes = [False, False], [0, 0]
        return referee

    def handle(self, event: Event, now: float) -> list[Command]:
        match event:
            case Start(players, seed, _):
                self.position = Position.dealt(random.Random(seed))
                self._remote = [player.remote for player in players]
                self._mistakes = [0, 0]
                return [self._show(None), *self._begin_round()]
            case Message(seat, text):
                return self._place(seat, text)
            case Failed(seat, verdict):
                has_left = verdict == Verdict.RE and self._remote[seat]
                return [_forfeit(seat, "left the game" if has_left else _FAILURES[verdict])]
        return []

    def _show(self, last: int | None) -> Show:
        """Show the position. Only the player who holds the next pawn knows its value."""
        whole = wire.encode_frame(self.position, last)
        public = wire.encode_frame(self.position, last, hides_pawn=True)
        return Show(whole, {self.position.camp: whole}, public)

    def _begin_round(self) -> list[Command]:
        seconds = wire.REMOTE_SECONDS if self._remote[self.position.camp] else wire.BOT_SECONDS
        return [Round(self.position.round), *self._ask(seconds)]

    def _ask(self, seconds: float | None) -> list[Command]:
        position = self.position
        assert position.pawn is not None
        state = State(position.camp, position.round, position.pawn, cast(list[Pawn | None], position.board))
        return [Send(state.camp, MESSAGES.encode(state)), Listen(state.camp, MAX_REPLY_BYTES, seconds)]

    def _place(self, seat: int, text: str) -> list[Command]:
        cell = wire.decode_reply(text)
        if cell is None:
            return self._refuse(seat, "malformed", 'A reply is JSON with a whole number, such as {"cell":7}')
        try:
            self.position.apply(cell)
        except ValueError as error:
            return self._refuse(seat, "cell not free", str(error))
        show = self._show(cell)
        if totals := self.position.totals:
            reason = f"blue has {totals[0]} and red {totals[1]} around the empty cell"
            return [show, Finish(_scores(self.position.winner), reason, summary={"totals": totals})]
        return [show, *self._begin_round()]

    def _refuse(self, seat: int, code: str, reason: str) -> list[Command]:
        refusal = Refuse(seat, code, reason)
        self._mistakes[seat] += 1
        if self._remote[seat] and self._mistakes[seat] <= MAX_MISTAKES:
            return [refusal, Send(seat, wire.encode({"error": reason})), *self._ask(None)]
        return [
            refusal,
            _forfeit(seat, "made an illegal move")._replace(verdicts={seat: (Verdict.IA, reason)}),
        ]


def _forfeit(seat: int, cause: str) -> Finish:
    return Finish(_scores(1 - seat), f"{CAMPS[seat]} {cause}", summary={"totals": None})


def _scores(winner: int | None) -> list[float]:
    return [0.5, 0.5] if winner is None else [1 - winner, winner]


GAME = Game("Diamond", Diamond, seats=range(2, 3), messages=Audience.PUBLIC, referee_at=Diamond.at)
