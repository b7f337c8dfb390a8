"""What a bot's author needs: `from judger_game.sdk import AiClient`."""

import json
from collections import deque

from judger_sdk.client import Client
from judger_sdk.connection import read_text, send_text

from .rules import CELLS, DARK, GRASS, HEDGE, MOVES, step

SECONDS = 1


class AiClient(Client):
    """Subclass this, write `play`, and call `run`. It also has `mark`, `note`, `param` and `time_left`.

    self.position  your cell, as (x, y)
    self.known     what was on each cell when you last saw it: "#", ".", a digit, or "?" if you never have
    self.state     the last message, as a dict with the fields of `State` in messages.py
    """

    def play(self):
        """Return "north", "south", "west", "east" or "wait"."""
        raise NotImplementedError

    def fireflies(self):
        """Return how many you last saw on each cell that had any."""
        return {
            cell: int(letter) for cell, letter in self.known.items() if letter not in (DARK, GRASS, HEDGE)
        }

    def legal_moves(self):
        return [move for move in MOVES if self.known.get(step(self.position, move), HEDGE) != HEDGE]

    def routes(self):
        """Return the shortest list of moves to each cell, nearest first, if the dark holds no hedges."""
        routes, queue = {self.position: []}, deque([self.position])
        while queue:
            cell = queue.popleft()
            for move in MOVES:
                beside = step(cell, move)
                if beside not in routes and self.known.get(beside, HEDGE) != HEDGE:
                    routes[beside] = [*routes[cell], move]
                    queue.append(beside)
        return routes

    def run(self):
        """Play until the match ends."""
        self.known = dict.fromkeys(CELLS, DARK)
        while True:
            self.state = json.loads(read_text())
            self.start_clock(SECONDS)
            self.position = tuple(self.state["players"][self.state["seat"]])
            rows = self.state["rows"]
            self.known |= {(x, y): rows[y][x] for x, y in CELLS if rows[y][x] != DARK}
            send_text(str(self.play()))
            self.stop_clock()
