"""Runs a game of netRoboter.

An event first changes the round (`Bidding`) or the players (`Roster`). Then the timer and the clocks
are set to match. Everyone is listened to all the time, since chat and renaming never stop.
"""

import json
import math
import random
from collections import deque

from judger_logic.games import Game, Option
from judger_logic.netroboter import dealer, messages, wire
from judger_logic.netroboter.bidding import Bidding, RefusedRequest
from judger_logic.netroboter.messages import MESSAGES
from judger_logic.netroboter.roster import MAX_LAPSES, MAX_MESSAGE_BYTES, MAX_MESSAGES, Participant, Roster
from judger_logic.netroboter.rules import Position
from judger_logic.netroboter.timing import FIRST_MESSAGE, FOR_BOTS, FOR_PEOPLE
from judger_logic.referee import (
    Audience,
    Command,
    Event,
    Failed,
    Finish,
    Ignore,
    Joined,
    Listen,
    Message,
    Refuse,
    Round,
    Send,
    SetTimer,
    Show,
    Start,
    TimerEnded,
    Verdict,
)


class NetRoboter:
    def __init__(self) -> None:
        self._roster = Roster()
        self._round = 0
        self._verdicts: dict[int, tuple[str, str]] = {}
        self._ending = ""  # why the game is over
        self._timer: tuple[int, float] | None = None  # the round, and the seconds
        self._frame = ""
        self._out: list[Command] = []

    def handle(self, event: Event, now: float) -> list[Command]:
        self._out = []
        present = self._roster.present
        match event:
            case Start():
                self._start(event)
            case Joined(_, player):
                self._welcome(self._roster.add(player).seat)
            case Message(seat, text):
                self._hear(present[seat], text, now)
            case Failed(seat, verdict) if seat in present:
                self._fail(present[seat], verdict)
            case TimerEnded():
                self._close_bidding()
        if not self._ending and self._everyone_has_answered():
            self._close_bidding()
        if self._roster.is_deserted and not self._ending:
            self._ending = f"no player was left in round {self._round}"
        self._show()
        if self._ending:
            nicknames = {guest.seat: guest.name for guest in self._roster.guests}
            finish = Finish(self._roster.scores, self._ending, self._verdicts, nicknames=nicknames)
            return [*self._out, finish]
        self._set_timer()
        for participant in present.values():
            self._listen(participant, again=isinstance(event, Message) and event.seat == participant.seat)
        return self._out

    def _start(self, start: Start) -> None:
        self._rng = random.Random(start.seed)
        self._rounds = start.options["rounds"]
        for player in start.players:
            self._roster.add(player)
        self._begin_round(
            dealer.random_board(self._rng) if start.options["opening"] else dealer.example_board()
        )

    def _welcome(self, seat: int) -> None:
        bidding = self._bidding
        news = [wire.encode_position(bidding.position)]
        if any(self._roster.scores):
            news.append(self._scores())
        if bidding.bids:
            news.append(self._bids())
        if bidding.player is not None:
            news.append(self._turn(bidding.player))
        self._out += [Send(seat, text) for text in news]

    def _hear(self, participant: Participant, text: str, now: float) -> None:
        participant.messages += 1
        if participant.messages > MAX_MESSAGES:
            self._verdicts[participant.seat] = (
                Verdict.OLE,
                f"sent more than {MAX_MESSAGES} messages in one round",
            )
            self._remove(participant.seat)
            return
        try:
            self._carry_out(participant, *participant.read(text), now)
        except RefusedRequest as refusal:
            rejected = MESSAGES.encode(messages.Rejected())
            self._out += [Refuse(participant.seat, *refusal.args), Send(participant.seat, rejected)]

    def _carry_out(self, participant: Participant, verb: str, rest: str, now: float) -> None:
        bidding, seat = self._bidding, participant.seat
        match verb:
            case "CS_NICK":
                if rest.strip('"') in self._roster.names():
                    raise RefusedRequest("name in use", f"The name {rest} is in use")
                self._announce(
                    MESSAGES.encode(messages.Renamed(before=participant.name, after=rest.strip('"')))
                )
                participant.name = rest.strip('"')
            case "CS_CHAT":
                self._announce(f'SC_CHAT "{participant.name}" {rest}')
            case "CS_PRO":
                bidding.bid(seat, int(rest), now)
                self._announce(self._bids())
            case "CS_ABD" if seat == bidding.player:
                self._end_turn(seat)
            case "CS_ABD":
                bidding.skip(seat)
            case "CS_SEL":
                bidding.select(seat, rest)
            case "CS_DIR":
                self._slide(seat, int(rest))
            case "CS_RAZ":
                bidding.expect_turn(seat)
                self._put_back()

    def _slide(self, seat: int, direction: int) -> None:
        bidding = self._bidding
        move = bidding.slide(seat, direction)
        slide = wire.slide_word(move, bidding.position.robots[move[0]])
        self._announce(MESSAGES.encode(messages.Slid(slide=slide)))
        if bidding.position.is_solved:
            self._roster.scores[seat] += 1
            self._announce(self._scores())
            self._end_round()
        elif bidding.position.moves == bidding.bids[seat].moves:
            self._show()
            self._end_turn(seat)

    def _fail(self, participant: Participant, verdict: Verdict) -> None:
        if verdict == Verdict.TLE and participant.seat == self._bidding.player:
            participant.lapsed = True
            self._end_turn(participant.seat)
        else:
            self._remove(participant.seat)

    def _remove(self, seat: int) -> None:
        self._roster.remove(seat)
        self._out.append(Ignore(seat))
        if seat == self._bidding.player:
            self._end_turn(seat)
        else:
            self._bidding.bids.pop(seat, None)

    def _everyone_has_answered(self) -> bool:
        bidding = self._bidding
        if bidding.player is not None or not (bidding.bids or bidding.passed):
            return False
        return all(bidding.has_answered(one.seat) or one.is_asleep for one in self._roster.present.values())

    def _close_bidding(self) -> None:
        for seat, participant in self._roster.present.items():
            participant.lapsed = not self._bidding.has_answered(seat)
        self._next_turn()

    def _end_turn(self, seat: int) -> None:
        del self._bidding.bids[seat]
        if self._bidding.bids or self._round == self._rounds:  # or else the next deal says as much
            self._put_back()
        self._next_turn()

    def _put_back(self) -> None:
        self._bidding.put_back()
        self._announce(wire.encode_position(self._bidding.position))

    def _next_turn(self) -> None:
        self._bidding.call_next()
        if self._bidding.player is None:
            self._end_round()
        else:
            self._announce(self._turn(self._bidding.player))

    def _end_round(self) -> None:
        for seat, participant in list(self._roster.present.items()):
            participant.end_round()
            if participant.is_asleep and not participant.remote:
                self._verdicts[seat] = (Verdict.TLE, f"let its time run out in {MAX_LAPSES} rounds running")
                self._remove(seat)
        if self._round == self._rounds:
            self._ending = f"round {self._round} was the last"
        elif not self._roster.is_deserted:
            self._show()
            self._begin_round(dealer.next_round(self._bidding.position, self._rng))

    def _begin_round(self, position: Position) -> None:
        self._round += 1
        self._bidding = Bidding(position)
        self._out.append(Round(self._round))
        self._announce(wire.encode_position(position))

    def _set_timer(self) -> None:
        """Start the timer once every bot has spoken, so that one that is slow to start misses nothing."""
        timing, timer = FOR_PEOPLE if self._roster.guests else FOR_BOTS, None
        if self._bidding.player is None and all(
            participant.ready for participant in self._roster.present.values()
        ):
            timer = (self._round, timing.first_bid if self._bidding.first_bid_at is None else timing.bidding)
        if timer != self._timer:
            self._timer = timer
            self._out.append(SetTimer("bidding", timer and timer[1]))

    def _listen(self, participant: Participant, again: bool) -> None:
        """Listen to a player, on a new clock for each new duty. An idle player owes nothing."""
        bidding = self._bidding
        seconds: float | None
        if not participant.ready:
            task, seconds = "start", FIRST_MESSAGE
        elif participant.seat == bidding.player:
            task, seconds = "play", (FOR_PEOPLE if participant.remote else FOR_BOTS).turn
        elif bidding.player is None and not bidding.has_answered(participant.seat):
            task, seconds = "bid", math.inf
        else:
            task, seconds = "idle", None
        is_new = participant.duty != (self._round, task)
        participant.duty = (self._round, task)
        if is_new or again:
            clock = seconds if is_new else None
            self._out.append(Listen(participant.seat, MAX_MESSAGE_BYTES, clock, optional=task == "idle"))

    def _announce(self, text: str) -> None:
        seats = deque(self._roster.present)
        seats.rotate(1 - self._round)  # bids are a race, so the same seat must not always hear first
        self._out += [Send(seat, text) for seat in seats]

    def _bids(self) -> str:
        present = self._roster.present
        offers = [
            messages.Offer(present[seat].name, moves, round(float(time), 2))
            for seat, (moves, time) in self._bidding.bids.items()
        ]
        return MESSAGES.encode(messages.Bids(offers=offers))

    def _scores(self) -> str:
        scores = [messages.Score(*standing) for standing in self._roster.standings()]
        return MESSAGES.encode(messages.Scores(scores=scores))

    def _turn(self, seat: int) -> str:
        return MESSAGES.encode(messages.Called(name=self._roster.present[seat].name))

    def _show(self) -> None:
        fields = {"round": self._round, "rounds": self._rounds, **self._bidding.frame_fields()}
        fields |= {"scores": self._roster.scores, "out": self._roster.gone}
        if (frame := json.dumps(fields, separators=(",", ":"))) != self._frame:
            self._frame = frame
            self._out.append(Show(frame))


def _audience(message: str) -> Audience:
    """Say who may see a message. Chat and names are free text, so they stay at the table."""
    is_move = message.split(maxsplit=1)[:1] in (["CS_PRO"], ["CS_ABD"], ["CS_SEL"], ["CS_DIR"], ["CS_RAZ"])
    return Audience.PUBLIC if is_move else Audience.PLAYERS


GAME = Game(
    "netRoboter",
    NetRoboter,
    seats=range(1, 9),
    options={
        "rounds": Option(17, range(1, 1001), "how many targets are dealt"),
        "opening": Option(0, range(2), "1 starts on a board made from the seed, not on the example board"),
    },
    open_lobby=True,
    varies_rematches=True,
    messages=_audience,
    introductions=lambda message: message.startswith("CS_NICK "),
)
