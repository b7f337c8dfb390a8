"""Seat 0 wins with an Archer. With the option `naming`, the referee writes down who that is."""

import json

from judger_logic.games import Game, Option
from judger_logic.referee import Finish, Round, Show


class Herald:
    def handle(self, start, now):
        names = [player.name if start.options["naming"] else "someone" for player in start.players]
        words = f"{names[0]} summons Archer"
        return [Round(1), Show(json.dumps({"says": words, names[1]: 0})), Finish([1, 0], words)]


GAME = Game("Herald", Herald, seats=range(2, 3), options={"naming": Option(0, range(2), "1 writes names")})
