from judger_logic.games import Game
from judger_logic.referee import Command, Event, Finish, Listen, Message, Round, Send, Show, Start


class Nim:
    pile = 0
    turn = 0

    def handle(self, event: Event, now: float) -> list[Command]:
        seat = self.turn % 2
        if isinstance(event, Start):
            self.pile = 20 + event.seed % 10
            return self._ask()
        if not isinstance(event, Message) or event.text not in ["1", "2", "3"][: self.pile]:
            return [Finish([seat, 1 - seat], f"seat {seat} gave no move", {seat: ("IA", "take 1, 2 or 3")})]
        self.pile -= int(event.text)
        if self.pile == 0:
            return [Show("0"), Finish([1 - seat, seat], f"seat {seat} took the last stone")]
        self.turn += 1
        return self._ask()

    def _ask(self) -> list[Command]:
        seat, pile = self.turn % 2, str(self.pile)
        return [Round(self.turn), Show(pile), Send(seat, pile), Listen(seat, max_bytes=16, seconds=1)]


GAME = Game("Nim", Nim, seats=range(2, 3))
