"""A game that is ranked by score. Each bot says a number, to which the seed and the map add."""

from pathlib import Path

REFEREE = """
from judger_logic.games import Game, Option
from judger_logic.referee import Finish, Listen, Message, Send, Show, Start

class Dice:
    def handle(self, event, now):
        if isinstance(event, Start):
            self.luck, self.seats, self.scores = event.seed % 1000, range(len(event.players)), {{}}
            self.bonus = int(event.map.text.split()[0]) if event.map else 0
            asks = [one for seat in self.seats for one in (Send(seat, "go"), Listen(seat, 99, 5))]
            return [Show(str(self.luck)), *asks]
        self.scores[event.seat] = 0
        if isinstance(event, Message):
            number = float(event.text)
            self.scores[event.seat] = {gain} + self.bonus
        if len(self.scores) < len(self.seats):
            return []
        return [Finish([self.scores[seat] for seat in self.seats], "thrown")]

OPTIONS = {{"sky": Option("day", ["day", "night"], "the light")}}
GAME = Game("Dice", Dice, range({seats}, {seats} + 1), OPTIONS, rank_by={rank_by!r}, maps={maps!r})
"""


def dice_game(seats=2, maps=None, rank_by="score", gain="number - self.luck / 20"):
    Path("dice/maps").mkdir(parents=True, exist_ok=True)
    text = REFEREE.format(seats=seats, rank_by=rank_by, maps=maps and "maps", gain=gain)
    Path("dice/referee.py").write_text(text)
    for name, text in (maps or {}).items():
        Path(f"dice/maps/{name}.txt").write_text(text)
    return "./dice"


def dice_bot(name, digit):
    """Given anything but a digit, it crashes."""
    answer = f"printf '\\0\\0\\0\\1%s' {digit}" if isinstance(digit, int) else "exit 1"
    Path(name).write_text(f"#!/bin/sh\nhead -c 8 >/dev/null\n{answer}\n")
