"""Picks a deck at random, and then any legal action, each as likely as the others."""

import random

from judger_sdk.miracle import AiClient, EndRound

ARTIFACTS = ["HolyLight", "SalamanderShield", "InfernoFlame", "WindBlessing"]
CREATURES = ["Archer", "Swordsman", "BlackBat", "Priest", "VolcanoDragon", "FrostDragon"]


class RandomBot(AiClient):
    def choose_cards(self) -> None:
        self.artifacts = [random.choice(ARTIFACTS)]
        self.creatures = random.sample(CREATURES, 3)
        self.init()

    def play(self) -> None:
        game = self.simulator()
        while (action := random.choice(game.legal_actions())) != EndRound():
            self.perform(action)
            game.apply(action)


if __name__ == "__main__":
    RandomBot().run()
