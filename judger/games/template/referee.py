"""Runs a match: who is told what, whose answers are awaited, and how it ends.

`handle` gets one event and returns commands. It never prints, sleeps or reads the time.
"""

import json

from judger_logic.games import Game, Option
from judger_logic.messages import Malformed
from judger_logic.referee import Audience, Failed, Finish, Listen, Message, Refuse, Round, Send, Show, Start

from .messages import MESSAGES, SECONDS, Move, State
from .rules import CELLS, Garden, step


class Lanterns:
    def handle(self, event, now):
        commands = []
        match event:
            case Start(players, seed, options):
                self.garden = Garden(len(players), seed if options["opening"] else 0)
                self.round, self.rounds, self.sight = 0, options["rounds"], options["sight"]
                return [self.show(), *self.begin_round()]
            case Message(seat, text):
                commands = self.take_move(seat, text)
            case Failed(seat):
                self.garden.put_out(seat)
        # Moves are simultaneous, so nothing happens until the last one is in.
        if len(self.moves) < len(self.garden.players):
            return commands
        self.garden.play(self.moves)
        if reason := self.why_over():
            return [*commands, self.show(), Finish(self.garden.scores, reason)]
        return [*commands, self.show(), *self.begin_round()]

    def begin_round(self):
        self.round += 1
        self.moves = {}
        commands = [Round(self.round)]
        for seat in self.garden.players:
            commands += [Send(seat, MESSAGES.encode(self.state(seat)))]
            commands += [Listen(seat, max_bytes=64, seconds=SECONDS)]
        return commands

    def legal_moves(self, seat):
        return [move for move in Move if self.garden.is_open(step(self.garden.players[seat], move))]

    def take_move(self, seat, text):
        self.moves[seat] = Move.WAIT
        try:
            move = MESSAGES.decode(text)
        except Malformed as error:
            return [Refuse(seat, "malformed", str(error))]
        if move not in self.legal_moves(seat):
            return [Refuse(seat, "blocked", f"To the {move} is a hedge or the edge of the garden")]
        self.moves[seat] = move
        return []

    def why_over(self):
        if not self.garden.players:
            return f"nobody was left in round {self.round}"
        if not self.garden.fireflies:
            return f"the last fireflies were caught in round {self.round}"
        return f"round {self.round} was the last" if self.round == self.rounds else None

    def seen_by(self, seat):
        """Return what one seat sees, or with None the whole garden."""
        lit = set(CELLS) if seat is None else self.garden.lit_by(seat, self.sight)
        counts = {"seat": seat, "round": self.round, "rounds": self.rounds, "sight": self.sight}
        return counts | self.garden.picture(lit)

    def state(self, seat):
        return State(**self.seen_by(seat), moves=self.legal_moves(seat))

    def frame(self, seat=None):
        return json.dumps(self.seen_by(seat), separators=(",", ":"))

    def show(self):
        whole = self.frame()
        fogs = {seat: self.frame(seat) for seat in range(len(self.garden.scores))}
        return Show(whole, seats=fogs, public=whole)  # without `public`, a public site shows no board


GAME = Game(
    "Lanterns",
    Lanterns,
    seats=range(2, 5),
    options={
        "rounds": Option(40, range(1, 201), "the most rounds that are played"),
        "sight": Option(3, range(1, 21), "how many steps a lantern's light reaches"),
        "opening": Option(0, range(2), "1 plants the garden from the seed, and 0 is always the same garden"),
    },
    version=1,
    lends=["sdk.py", "rules.py"],  # bots import these from `judger_game`
    messages=Audience.PUBLIC,  # a public site may say what each accepted move was
)
