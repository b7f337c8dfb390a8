"""netRoboter's timers, in seconds."""

from __future__ import annotations


class Timing:
    def __init__(self, first_bid: float, bidding: float, turn: float) -> None:
        self.first_bid = first_bid  # from the deal
        self.bidding = bidding  # from the first bid
        self.turn = turn  # to play a whole solution


FOR_BOTS = Timing(first_bid=10, bidding=2, turn=5)
FOR_PEOPLE = Timing(first_bid=180, bidding=60, turn=60)
FIRST_MESSAGE = 5  # of a bot, after its start-up allowance
