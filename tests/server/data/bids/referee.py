"""The quickest game with a secret: each seat is dealt a card, and the highest bid plus luck wins."""

import json
import random

from judger_logic.games import Game, Option
from judger_logic.referee import Finish, Listen, Message, Round, Send, Show, Start


class Bids:
    def handle(self, event, now):
        if isinstance(event, Start):
            deal, self.seats = random.Random(event.seed), range(len(event.players))
            self.luck = [deal.randint(0, event.options["luck"]) for _ in self.seats]
            cards = [f"CARD-OF-SEAT-{seat}-{deal.getrandbits(32)}" for seat in self.seats]
            self.scores, self.verdicts = {}, {}
            own = {seat: json.dumps([card]) for seat, card in enumerate(cards)}
            asked = [ask for seat in self.seats for ask in (Send(seat, cards[seat]), Listen(seat, 16, 20))]
            return [Round(1), Show(json.dumps(cards), seats=own, public="[]"), *asked]
        if isinstance(event, Message) and event.text == "break":
            raise RuntimeError("the referee broke")
        is_bid = isinstance(event, Message) and event.text.isdigit()
        self.scores[event.seat] = int(event.text) + self.luck[event.seat] if is_bid else -1
        if isinstance(event, Message) and not is_bid:
            self.verdicts[event.seat] = "IA", "bid a number"
        if len(self.scores) < len(self.seats):
            return []
        return [Finish([self.scores[seat] for seat in self.seats], "all have bid", self.verdicts)]


GAME = Game("Bids", Bids, seats=range(2, 5), options={"luck": Option(10, range(100), "the most luck")})
