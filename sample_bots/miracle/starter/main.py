"""A Miracle bot. It rates every legal action and plays the best, until none is worth playing.

In a contest's workshop, press Play. In a terminal:
    judger match . sample:rush
    judger replay --open

print() goes to the replay, and so do self.mark(cell) and self.note(text).
"""

from judger_sdk.miracle import Action, AiClient, Attack, Move, Simulator, Summon
from judger_sdk.miracle.calculator import cube_distance


class MyBot(AiClient):
    artifacts = ("HolyLight",)
    creatures = ("Swordsman", "Archer", "FrostDragon")

    def play(self) -> None:
        while True:
            game = self.simulator()
            rating, action = max(
                ((self.rate(game, a), a) for a in game.legal_actions()), key=lambda pair: pair[0]
            )
            if rating <= 0:
                return
            self.perform(action)

    def rate(self, game: Simulator, action: Action) -> float:
        """Start here. Ideas: use the artifact, take a barrack, look at game.after(action) before a fight."""
        miracle = self.map.miracles[1 - self.my_camp]
        if isinstance(action, Attack):
            return 200 if action.target == miracle.id else 100
        if isinstance(action, Move):
            here = game.units[action.mover].pos
            return cube_distance(here, miracle.pos) - cube_distance(action.position, miracle.pos)
        if isinstance(action, Summon):
            return action.level / 10
        return 0


if __name__ == "__main__":
    MyBot().run()
