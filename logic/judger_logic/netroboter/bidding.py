"""One round of netRoboter: the bids, and then the bidders' turns."""

from typing import NamedTuple

from judger_logic.netroboter.frame import TRAIL_LENGTH, position_fields
from judger_logic.netroboter.rules import Cell, Move, Position


class RefusedRequest(Exception):
    """The rules refuse a request. Its arguments are those of `Refuse`: a code and a reason."""


class Bid(NamedTuple):
    moves: int
    time: float  # since the round's first bid


class Bidding:
    def __init__(self, dealt: Position) -> None:
        self.dealt = dealt
        self.bids: dict[int, Bid] = {}  # by seat, in the order of play
        self.passed: list[int] = []
        self.player: int | None = None  # None during the bidding
        self.first_bid_at: float | None = None
        self.selected: str | None = None
        self.put_back()

    def has_answered(self, seat: int) -> bool:
        return seat in self.bids or seat in self.passed

    def bid(self, seat: int, moves: int, now: float) -> None:
        self._expect_bidding()
        if seat in self.bids and moves >= self.bids[seat].moves:
            raise RefusedRequest(
                "bid not lower", f"You have bid {self.bids[seat].moves}, and may only lower that"
            )
        if self.first_bid_at is None:
            self.first_bid_at = now
        if seat in self.passed:
            self.passed.remove(seat)
        self.bids.pop(seat, None)
        self.bids[seat] = Bid(moves, now - self.first_bid_at)
        # The sort is stable, which keeps the earlier of equal bids in front.
        self.bids = dict(sorted(self.bids.items(), key=lambda entry: entry[1].moves))

    def skip(self, seat: int) -> None:
        self._expect_bidding()
        if self.has_answered(seat):
            raise RefusedRequest("out of place", "You have already bid or passed in this round")
        self.passed.append(seat)

    def call_next(self) -> None:
        """Give the turn to the lowest bid that still stands, if there is one."""
        self.put_back()
        self.player = next(iter(self.bids), None)
        self.selected = None

    def select(self, seat: int, colour: str) -> None:
        self.expect_turn(seat)
        self.selected = colour

    def slide(self, seat: int, direction: int) -> Move:
        self.expect_turn(seat)
        colour = self.selected
        if colour is None:
            raise RefusedRequest("no robot selected", "Pick a robot with CS_SEL before CS_DIR")
        start = self.position.robots[colour]
        try:
            self.position.apply((colour, direction))
        except ValueError as error:
            raise RefusedRequest("blocked", str(error)) from None
        self._trail.append((colour, start, self.position.robots[colour]))
        return colour, direction

    def put_back(self) -> None:
        self.position = self.dealt.copy()
        self._trail: list[tuple[str, Cell, Cell]] = []

    def expect_turn(self, seat: int) -> None:
        if seat != self.player:
            raise RefusedRequest("out of place", "It is not your turn; wait for SC_JOU to name you")

    def _expect_bidding(self) -> None:
        if self.player is not None:
            raise RefusedRequest("out of place", "The bidding has closed; wait for the next target")

    def frame_fields(self) -> dict[str, object]:
        return {
            **position_fields(self.position),
            "bids": [(seat, bid.moves) for seat, bid in self.bids.items()],
            "passed": sorted(self.passed),
            "player": self.player,
            "selected": self.selected,
            "trail": self._trail[-TRAIL_LENGTH:],
        }
