"""Noughts and crosses. A bot gets the free squares' numbers, and answers with one of them."""

import json

from judger_logic.games import Game
from judger_logic.referee import Finish, Listen, Message, Round, Send, Show, Start

LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]


class Noughts:
    def handle(self, event, now):
        if isinstance(event, Start):
            self.squares = ["."] * 9
            return self.ask(0)
        seat = event.seat
        if not (isinstance(event, Message) and event.text in self.free()):
            return [Finish([seat, 1 - seat], f"seat {seat} made no legal move")]
        self.squares[int(event.text)] = "XO"[seat]
        if any(all(self.squares[n] == "XO"[seat] for n in line) for line in LINES):
            return [self.show(), Finish([1 - seat, seat], "three in a row")]
        return self.ask(1 - seat) if self.free() else [self.show(), Finish([0, 0], "the board is full")]

    def free(self):
        return [str(n) for n in range(9) if self.squares[n] == "."]

    def ask(self, seat):
        return [
            self.show(),
            Round(10 - len(self.free())),
            Send(seat, " ".join(self.free())),
            Listen(seat, 9, 1),
        ]

    def show(self):
        return Show(json.dumps({"grid": [self.squares[:3], self.squares[3:6], self.squares[6:]]}))


GAME = Game("Noughts and crosses", Noughts, seats=range(2, 3), framing="lines")
