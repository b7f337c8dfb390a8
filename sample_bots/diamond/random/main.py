"""Places each pawn on a random free cell."""

import random

from judger_sdk.diamond import AiClient


class RandomBot(AiClient):
    def play(self) -> int:
        return random.choice(self.simulator().legal_actions())


if __name__ == "__main__":
    RandomBot().run()
