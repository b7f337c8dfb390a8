"""A match of Miracle: who is asked what, on which clock, and how it ends."""

import json
from collections.abc import Sequence

from judger_logic.games import Game, Option
from judger_logic.miracle import rules
from judger_logic.miracle.actions import Deck, EndRound, IllegalAction, Surrender
from judger_logic.miracle.decoder import decode_piece, decode_state
from judger_logic.miracle.encoder import Encoder
from judger_logic.miracle.limits import INIT_SECONDS, MAX_BYTES, ROUND_SECONDS
from judger_logic.miracle.opening import place_opening
from judger_logic.miracle.parser import parse_action, parse_deck
from judger_logic.miracle.state import State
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

_ON_NEW_CLOCK = [Listen(camp, MAX_BYTES, ROUND_SECONDS) for camp in (0, 1)]
_ON_SAME_CLOCK = [Listen(camp, MAX_BYTES) for camp in (0, 1)]
_FAILURES = {
    Verdict.TLE: "ran out of time",
    Verdict.MLE: "ran out of memory",
    Verdict.OLE: "sent an oversized or broken frame",
}


class MiracleReferee:
    def __init__(self) -> None:
        self.state: State | None = None  # None until both decks are in
        self._decks: list[Deck] = []
        self._opening_seed: int | None = None
        self._encoder = Encoder()
        self._frame = ""

    @classmethod
    def at(cls, frames: Sequence[str]) -> "MiracleReferee":
        """Make a referee at the last frame. Nothing is hidden, so the frames give the whole state."""
        referee, parsed = cls(), [json.loads(frame) for frame in frames]
        referee.state = state = decode_state(parsed[-1])
        referee._frame = frames[-1]
        ever = {fields[0]: fields for frame in parsed for fields in frame["map"]["units"]}
        for dead in (decode_piece(ever[unit]) for unit in ever.keys() - state.units.keys()):
            state.kill_points[1 - dead.camp] += dead.card.level
        state.next_id = max(state.next_id, max(ever, default=0) + 1)
        return referee

    def handle(self, event: Event, now: float) -> list[Command]:
        if isinstance(event, Message):
            return self._play(self.state, event) if self.state else self._take_deck(event)
        if isinstance(event, Start):
            self._opening_seed = event.seed if event.options.get("opening") else None
            return self._ask_for_deck()
        if isinstance(event, Failed):
            return [self._forfeit(event.seat, _FAILURES.get(event.verdict, "crashed or left"))]
        return []

    def _ask_for_deck(self) -> list[Command]:
        camp = len(self._decks)
        return [Send(camp, f'{{"camp":{camp}}}'), Listen(camp, MAX_BYTES, INIT_SECONDS)]

    def _take_deck(self, message: Message) -> list[Command]:
        camp = message.seat
        try:
            self._decks.append(parse_deck(message.text, camp))
        except IllegalAction as illegal:
            finish = self._forfeit(camp, "sent a bad init")._replace(
                verdicts={camp: (Verdict.IA, illegal.reason)}
            )
            return [Refuse(camp, illegal.code, illegal.reason), finish]
        if len(self._decks) < 2:
            return self._ask_for_deck()
        self.state = State(self._decks)
        if self._opening_seed is not None:
            place_opening(self.state, self._opening_seed)
        rules.start_round(self.state)
        return self._open_round(self.state)

    def _open_round(self, state: State) -> list[Command]:
        self._frame = frame = self._encoder.encode(state)
        return [Round(state.round), Show(frame), Send(state.camp, frame), _ON_NEW_CLOCK[state.camp]]

    def _play(self, state: State, message: Message) -> list[Command]:
        camp, text = message.seat, message.text
        try:
            action = parse_action(text, camp, state.round)
            rules.apply(state, action)
        except IllegalAction as illegal:
            return [Refuse(camp, illegal.code, illegal.reason), Send(camp, self._frame), _ON_SAME_CLOCK[camp]]
        if isinstance(action, EndRound):
            return [_finish(state, _why_on_points(state))] if state.final_scores else self._open_round(state)
        self._frame = frame = self._encoder.encode(state)
        if not state.final_scores:
            return [Show(frame), Send(camp, frame), _ON_SAME_CLOCK[camp]]
        gave_up = isinstance(action, Surrender)
        what = f"camp {camp} surrendered" if gave_up else f"the miracle of camp {1 - camp} fell"
        return [Show(frame), _finish(state, f"{what} in round {state.round}")]

    def _forfeit(self, camp: int, cause: str) -> Finish:
        if self.state is None:
            return Finish([camp, 1 - camp], f"camp {camp} {cause} before round 0")
        rules.forfeit(self.state, camp)
        return _finish(self.state, f"camp {camp} {cause} in round {self.state.round}")


def _why_on_points(state: State) -> str:
    ended = f"round {state.round} ended"
    if state.miracles[0] != state.miracles[1]:
        return f"{ended} with the miracles at {state.miracles[0]} and {state.miracles[1]} hp"
    if state.kill_points[0] != state.kill_points[1]:
        return f"{ended} with the miracles level, so kills decided"
    return f"{ended} with equal scores, and a tie goes to camp 1"


def _finish(state: State, reason: str) -> Finish:
    assert state.final_scores
    summary = {
        "round": state.round,
        "miracle_hp": list(state.miracles),
        "kill_points": list(state.kill_points),
        "artifacts": [side.artifact.name for side in state.sides],
        "decks": [" ".join(stock.type for stock in side.stocks) for side in state.sides],
    }
    return Finish(list(state.final_scores), reason, summary=summary)


GAME = Game(
    title="Miracle",
    referee=MiracleReferee,
    seats=range(2, 3),
    options={
        "opening": Option(0, range(2), "1 starts each camp with three units, on cells drawn from the seed")
    },
    messages=Audience.PUBLIC,
    referee_at=MiracleReferee.at,
    same_deal=True,
)
