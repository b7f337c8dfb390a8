"""The rules. They know nothing of bots, messages or clocks. A cell is (x, y), from the top left."""

import random

SIZE = 11  # board.js has it too
MOVES = {"north": (0, -1), "south": (0, 1), "west": (-1, 0), "east": (1, 0), "wait": (0, 0)}
HEDGE, GRASS, DARK = "#", ".", "?"
CELLS = [(x, y) for y in range(SIZE) for x in range(SIZE)]
STARTS = [(0, 0), (SIZE - 1, SIZE - 1), (SIZE - 1, 0), (0, SIZE - 1)]


def step(cell, move):
    return cell[0] + MOVES[move][0], cell[1] + MOVES[move][1]


def distance(one, other):
    return abs(one[0] - other[0]) + abs(one[1] - other[1])


def quarter_turns(cell):
    """List the cell and its three images, so that the garden looks the same from every corner."""
    x, y, last = *cell, SIZE - 1
    return [(x, y), (last - y, x), (last - x, last - y), (y, last - x)]


class Garden:
    def __init__(self, seats, seed):
        self.players = dict(enumerate(STARTS[:seats]))  # the cells of those who are still in, by seat
        self.scores = [0] * seats
        self.hedges = set()
        self.fireflies = {(SIZE // 2, SIZE // 2): 5}  # how many are on each cell
        luck = random.Random(seed)  # the game's only luck, so that a seed repeats it
        quarter = [(x, y) for x, y in CELLS if x <= SIZE // 2 and y < SIZE // 2 and (x, y) != (0, 0)]
        # Hedges never touch, so they shut nothing in.
        for cell in luck.sample([(x, y) for x, y in quarter if x % 2 and y % 2], 4):
            self.hedges.update(quarter_turns(cell))
        for cell in luck.sample([cell for cell in quarter if cell not in self.hedges], 5):
            self.fireflies |= dict.fromkeys(quarter_turns(cell), luck.randint(1, 3))

    def is_open(self, cell):
        return cell in CELLS and cell not in self.hedges

    def play(self, moves):
        """Everyone moves at once. Players who reach a swarm together each get all of it."""
        for seat, move in moves.items():
            self.players[seat] = step(self.players[seat], move)
            self.scores[seat] += self.fireflies.get(self.players[seat], 0)
        for cell in self.players.values():
            self.fireflies.pop(cell, None)

    def put_out(self, seat):
        del self.players[seat]
        self.scores[seat] = -1

    def lit_by(self, seat, sight):
        lantern = self.players.get(seat)
        return {cell for cell in CELLS if lantern and distance(cell, lantern) <= sight}

    def picture(self, lit):
        """Return the garden as JSON values, with only the cells in `lit` shown."""

        def letter(cell):
            if cell not in lit:
                return DARK
            return HEDGE if cell in self.hedges else str(self.fireflies.get(cell, GRASS))

        cells = [self.players.get(seat) for seat in range(len(self.scores))]
        return {
            "rows": ["".join(letter((x, y)) for x in range(SIZE)) for y in range(SIZE)],
            "players": [cell if cell in lit else None for cell in cells],
            "scores": self.scores,
        }
