"""Wanders."""

import random

from judger_game.sdk import AiClient


class Bot(AiClient):
    def play(self):
        return random.choice(self.legal_moves())


Bot().run()
