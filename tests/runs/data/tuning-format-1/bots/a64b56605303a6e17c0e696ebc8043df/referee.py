
import random
from judger_logic.games import Game
from judger_logic.referee import Finish, Listen, Message, Send, Show, Start

class Darts:
    def handle(self, event, now):
        if isinstance(event, Start):
            self.luck, self.seats, self.scores = random.Random(event.seed), range(len(event.players)), {}
            asks = [one for seat in self.seats for one in (Send(seat, "go"), Listen(seat, 99, 5))]
            return [Show(str(event.seed)), *asks]
        self.scores[event.seat] = -abs(float(event.text) - 0.7) if isinstance(event, Message) else -9
        if len(self.scores) < len(self.seats):
            return []
        return [Finish([self.scores[seat] + self.luck.gauss(0, 0.05) for seat in self.seats], "thrown")]

GAME = Game("Darts", Darts, seats=range(2, 2 + 1))
