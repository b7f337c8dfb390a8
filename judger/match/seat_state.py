"""What a match knows about one of its seats."""

from collections import Counter

from judger.match.clock import SeatClock
from judger.match.seat import Failure, Seat
from judger.match.spec import PlayerRecord
from judger_logic.bank import Bank
from judger_logic.referee import Finish, Listen, Verdict


class SeatState:
    def __init__(self, number: int, seat: Seat, clock: SeatClock, bank: float) -> None:
        self.number = number
        self.seat = seat
        self.clock = clock
        self.bank = Bank(bank) if bank else None  # None until the game gives it one
        self.listen: Listen | None = None
        self.unasked = False  # listened to since the seat was last asked for a message
        self.has_spoken = False
        self.departed = False
        self.failure: Failure | None = None  # the first that the referee heard of
        self.refusals: Counter[str] = Counter()
        self.refused_on_clock = 0
        self.last_refusal = ""
        self.time_logged = 0.0
        self.timed_in_round = False

    def early_death(self) -> Failure | None:
        """Say why it died before its first answer, if it did. Ask once the seat is halted."""
        if self.has_spoken:
            return None
        death = self.seat.early_death or self.failure
        return death if death and death.verdict in (Verdict.RE, Verdict.MLE) else None

    def failure_from(self, verdict: Verdict, *causes: str) -> Failure:
        if self.refused_on_clock:
            causes += (
                f"{self.refused_on_clock} of its actions were refused, the last as: {self.last_refusal}",
            )
        return Failure(verdict, "; ".join(causes))

    def result(self, finish: Finish, place: int | None) -> PlayerRecord:
        ruling = finish.verdicts.get(self.number)
        verdict, detail = self.failure or self.early_death() or ruling or (Verdict.OK, "")
        name, nickname = self.seat.player.name, finish.nicknames.get(self.number)
        return PlayerRecord(
            name=f'{name} "{nickname}"' if nickname else name,
            score=finish.scores[self.number],
            place=place,
            verdict=verdict,
            detail=detail,
            logic_verdict=ruling[0] if ruling else None,
            time=round(self.clock.total, 6),
            longest_clock=round(self.clock.longest, 6),
            memory_mb=self.seat.peak_memory_mb(),
            refusals=dict(self.refusals.most_common()),
            unread_params=self.seat.unread_params(),
        )
