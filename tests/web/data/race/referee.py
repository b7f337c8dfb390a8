"""Runners take turns to run 1 to 3 cells. Each knows only its own place."""

import json

from judger_logic.games import Game
from judger_logic.referee import Finish, Listen, Message, Round, Send, Show, Start

ROUNDS = 3


class Race:
    def handle(self, event, now):
        if isinstance(event, Start):
            self.places, self.turns = [0] * len(event.players), 0
            return [self.show(), *self.ask()]
        if isinstance(event, Message):
            self.places[event.seat] += int(event.text[0])
        self.turns += 1
        if self.turns == ROUNDS * len(self.places):
            return [self.show(), Finish(self.places, "the race is over")]
        return [self.show(), *self.ask()]

    def ask(self):
        number, seat = divmod(self.turns, len(self.places))
        return [Round(number)] * (seat == 0) + [Send(seat, str(seat)), Listen(seat, 100, 30)]

    def show(self):
        def frame(seats, secret):
            places = [place if seat in seats else None for seat, place in enumerate(self.places)]
            return json.dumps({"places": places, "secret": secret}, indent=1)

        seats = range(len(self.places))
        return Show(
            frame(seats, "SECRET-whole"), {seat: frame([seat], f"SECRET-fog{seat}") for seat in seats}
        )


GAME = Game("Race", Race, seats=range(2, 9))
