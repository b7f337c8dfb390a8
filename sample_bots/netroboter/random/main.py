"""Slides robots at random in its head, and bids if that happens to reach the target."""

import random

from judger_sdk.netroboter import AiClient, Move

TRIES = 20
LENGTH = 25


class RandomBot(AiClient):
    nickname = "random"

    def think(self) -> list[Move] | None:
        for _ in range(TRIES):
            position, moves = self.simulator(), []
            for _ in range(LENGTH):
                legal = position.legal_actions()
                weights = [8 if colour in position.finishers else 1 for colour, _ in legal]
                moves += random.choices(legal, weights)
                position.apply(moves[-1])
                if position.is_solved:
                    return moves
        return None


if __name__ == "__main__":
    RandomBot().run()
