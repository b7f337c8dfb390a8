"""Walks to the nearest fireflies that it knows of, and otherwise wanders. Can you do better?"""

import random

from judger_game.sdk import AiClient


class Bot(AiClient):
    def play(self):
        fireflies = self.fireflies()
        for cell, route in self.routes().items():
            if cell in fireflies:
                self.mark(cell, "goal")  # the replay shows marks, notes and prints
                return route[0]
        return random.choice(self.legal_moves())


Bot().run()
