"""Guesses the hidden pawns many times, and searches each guess. Its budget is fixed, so it ignores time."""

import random

from judger_sdk.diamond import AiClient, Simulator

GUESSES = 24
EXACT_CELLS = 4  # with this few free cells, the search is complete


def outlook(position: Simulator, camp: int) -> float:
    """Return the score that `camp` can hope for: exact near the end, and before that a random game's."""
    cells = position.legal_actions()
    if not cells:
        return 0.5 if position.winner is None else float(position.winner == camp)
    if len(cells) > EXACT_CELLS:
        cells = [random.choice(cells)]
    best = max if position.camp == camp else min
    return best(outlook(position.after(cell), camp) for cell in cells)


def rate_cells(position: Simulator) -> dict[int, float]:
    ratings = dict.fromkeys(position.legal_actions(), 0.0)
    for _ in range(GUESSES):
        position.shuffle_unseen()
        for cell in ratings:
            ratings[cell] += outlook(position.after(cell), position.camp) / GUESSES
    return ratings


class SearchBot(AiClient):
    def play(self) -> int:
        ratings = rate_cells(self.simulator())
        for cell, rating in ratings.items():
            self.mark(cell, f"{rating:.0%}")
        return max(ratings, key=ratings.__getitem__)


if __name__ == "__main__":
    SearchBot().run()
