"""Plays with the weights that train.py wrote."""

from pathlib import Path

import numpy as np
from policy import DECK, choose

from judger_logic.miracle import learning
from judger_sdk.miracle import AiClient, EndRound

WEIGHTS = np.load(Path(__file__).with_name("weights.npy"))


class TrainedBot(AiClient):
    def choose_cards(self):
        self.artifacts, self.creatures = [DECK[0]], DECK[1]

    def play(self):
        while (action := self.think(self.simulator())) != EndRound():
            self.perform(action)

    def think(self, position):
        observations = np.array([learning.observe(position, self.my_camp)], np.int16)
        masks = np.zeros((1, learning.ACTIONS), bool)
        masks[0, learning.legal_indices(position)] = True
        (index,), _ = choose(WEIGHTS, observations, masks, np.random)  # which judger has seeded
        return learning.action_at(position, index)


TrainedBot().run()
