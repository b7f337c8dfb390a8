"""Harvest is the benchmark's large game: two teams of two mine a foggy sea with hundreds of ships."""

import json
import random
import time
from dataclasses import dataclass

from judger_logic.games import Game, Option
from judger_logic.messages import Malformed
from judger_logic.referee import Audience, Failed, Finish, Listen, Message, Refuse, Round, Send, Show, Start

from .messages import MESSAGES, SECONDS, Orders, Port, Ship, State, Way

SEATS = range(4)
FIRST_SHIPS, MOST_SHIPS, PRICE, HOLD = 30, 50, 10, 20
STEPS = {Way.NORTH: (0, -1), Way.SOUTH: (0, 1), Way.WEST: (-1, 0), Way.EAST: (1, 0)}
SIGHT = [(x, y) for x in range(-2, 3) for y in range(-2, 3) if abs(x) + abs(y) <= 2]


@dataclass
class Vessel:
    seat: int
    x: int
    y: int
    cargo: int = 0


class Harvest:
    def handle(self, event, now):
        commands = []
        match event:
            case Start():
                self.set_up(event)
                return self.next_turn()
            case Message(seat, text):
                commands = self.take_orders(seat, text)
            case Failed(seat):
                self.playing.remove(seat)
        if len(self.orders) < len(self.playing):
            return commands
        self.sail()
        self.mine()
        return commands + self.next_turn()

    def set_up(self, start):
        self.random, self.turn, self.turns = random.Random(start.seed), 0, start.options["turns"]
        self.ore = [[int(digit) for digit in row] for row in start.map.text.split()]
        self.size = len(self.ore)
        near, far = self.size // 4, 3 * self.size // 4
        self.ports = [Port(near, near), Port(far, near), Port(near, far), Port(far, far)]
        self.gold, self.playing, self.ships, self.launched = [0] * 4, list(SEATS), {}, 0
        for seat in list(SEATS) * FIRST_SHIPS:
            self.launch(seat)

    def launch(self, seat):
        self.launched += 1
        self.ships[self.launched] = Vessel(seat, *self.ports[seat])

    def take_orders(self, seat, text):
        self.orders[seat] = Orders([], False)
        try:
            orders = MESSAGES.decode(text)
        except Malformed as error:
            return [Refuse(seat, "malformed", str(error))]
        for order in orders.moves:
            if order.ship not in self.ships or self.ships[order.ship].seat != seat:
                return [Refuse(seat, "not yours", f"You have no ship {order.ship}")]
        self.orders[seat] = orders
        return []

    def sail(self):
        self.moved = set()
        for seat, orders in sorted(self.orders.items()):
            for number, way in dict(orders.moves).items():
                ship, (east, south) = self.ships[number], STEPS[way]
                ship.x, ship.y = (ship.x + east) % self.size, (ship.y + south) % self.size
                self.moved.add(number)
            fleet = sum(ship.seat == seat for ship in self.ships.values())
            if orders.build and self.gold[seat] >= PRICE and fleet < MOST_SHIPS:
                self.gold[seat] -= PRICE
                self.launch(seat)
        # Rivals that meet on a square both sink.
        held = {(ship.x, ship.y, ship.seat % 2) for ship in self.ships.values()}
        self.ships = {n: s for n, s in self.ships.items() if (s.x, s.y, 1 - s.seat % 2) not in held}

    def mine(self):
        for number, ship in self.ships.items():
            if (ship.x, ship.y) == self.ports[ship.seat]:
                self.gold[ship.seat] += ship.cargo
                ship.cargo = 0
            elif number not in self.moved:
                taken = min(self.ore[ship.y][ship.x], 3, HOLD - ship.cargo)
                self.ore[ship.y][ship.x] -= taken
                ship.cargo += taken
        for _ in range(self.size):  # ore grows back
            x, y = self.random.randrange(self.size), self.random.randrange(self.size)
            self.ore[y][x] = min(9, self.ore[y][x] + 2)

    def next_turn(self):
        views = [self.seen_by(team) for team in (0, 1)]
        whole = self.frame(["".join(map(str, row)) for row in self.ore], self.ships)
        fogs = [self.frame(*view) for view in views]
        commands = [Show(whole, seats={seat: fogs[seat % 2] for seat in SEATS}, public=whole)]
        if self.turn == self.turns or not self.playing:
            scores = [self.gold[seat] + self.gold[seat ^ 2] for seat in SEATS]
            return [*commands, Finish(scores, f"turn {self.turn} was the last")]
        self.turn, self.orders = self.turn + 1, {}
        commands.append(Round(self.turn))
        for seat in self.playing:
            rows, ships = views[seat % 2]
            listed = [Ship(n, ship.seat, ship.x, ship.y, ship.cargo) for n, ship in ships.items()]
            state = State(seat, self.turn, rows, listed, self.ports, self.gold)
            commands += [Send(seat, MESSAGES.encode(state)), Listen(seat, 10_000, SECONDS)]
        return commands

    def seen_by(self, team):
        """Return the rows of ore and the ships that a team can see."""
        places = {(ship.x, ship.y) for ship in self.ships.values() if ship.seat % 2 == team}
        lit = {((x + east) % self.size, (y + south) % self.size) for x, y in places for east, south in SIGHT}
        rows = [["?"] * self.size for _ in self.ore]
        for x, y in lit:
            rows[y][x] = str(self.ore[y][x])
        ships = {n: ship for n, ship in self.ships.items() if (ship.x, ship.y) in lit}
        return ["".join(row) for row in rows], ships

    def frame(self, rows, ships):
        ports = [{"x": x, "y": y, "seat": seat, "kind": "port"} for seat, (x, y) in enumerate(self.ports)]
        pieces = [{"x": ship.x, "y": ship.y, "seat": ship.seat, "id": n} for n, ship in ships.items()]
        frame = {"grid": rows, "pieces": ports + pieces, "seats": [{"Gold": gold} for gold in self.gold]}
        return json.dumps(frame, separators=(",", ":"))


class TimedHarvest(Harvest):
    """Puts its own CPU seconds in the summary, for the benchmark."""

    seconds = 0.0

    def handle(self, event, now):
        began = time.thread_time()
        commands = super().handle(event, now)
        self.seconds += time.thread_time() - began
        if commands and isinstance(commands[-1], Finish):
            commands[-1] = commands[-1]._replace(summary={"seconds": self.seconds})
        return commands


GAME = Game(
    "Harvest",
    TimedHarvest,
    seats=range(4, 5),
    options={"turns": Option(400, range(1, 501), "how many turns are played")},
    messages=Audience.PUBLIC,
    bank=10,
    maps="maps",
)
