import random
from collections import Counter
from functools import cache

import pytest

from judger_logic.diamond.rules import CELLS, NEIGHBOURS, ROWS, VALUES, Position


def played(cells, orders=(VALUES, VALUES)):
    position = Position(orders)
    for cell in cells:
        position.apply(cell)
    return position


def test_neighbours_are_the_cells_that_touch_in_the_drawing():
    where = {cell: (2 * i - len(row), y) for y, row in enumerate(ROWS) for i, cell in enumerate(row)}
    for cell, (x, y) in where.items():
        touching = [c for c, (cx, cy) in where.items() if (abs(cx - x), abs(cy - y)) in ((2, 0), (1, 1))]
        assert list(NEIGHBOURS[cell]) == touching


@pytest.mark.parametrize(
    ("cells", "totals", "winner"),
    [
        (range(12), [6, 6], None),
        ([10, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 11], [1, 6], 0),
        ([0, 10, 1, 2, 3, 4, 5, 6, 7, 8, 11, 9], [6, 1], 1),
    ],
)
def test_the_lower_total_around_the_empty_cell_wins(cells, totals, winner):
    position = played(cells)
    assert (position.totals, position.winner, position.legal_actions()) == (totals, winner, [])


@pytest.mark.parametrize("cell", [4, -1, 13])
def test_a_taken_or_unknown_cell_changes_nothing(cell):
    position = played([4])
    with pytest.raises(ValueError, match="the free cells are"):
        position.apply(cell)
    assert position.round == 1


def test_a_copy_is_independent():
    position = played([4])
    position.copy().apply(5)
    assert position.board[5] is None


def test_guesses_keep_the_pawn_in_hand_and_use_each_other_pawn_once():
    seen = played([0, 1, 2], [(6, 2, 1, 3, 4, 5), (3, 5, 1, 2, 4, 6)])
    endings = set()
    for _ in range(20):
        guess = Position.as_seen(seen.board, seen.pawn)
        guess.shuffle_unseen()
        for cell in range(3, 12):
            guess.apply(cell)
        assert guess.board[:4] == [(0, 6), (1, 3), (0, 2), (1, 5)]
        assert sorted(guess.board[:12]) == [(camp, value) for camp in (0, 1) for value in VALUES]
        endings.add(tuple(guess.board))
    assert len(endings) > 1


def test_random_play_has_the_known_rates():
    rng, games = random.Random(1), 40_000
    winners = Counter(
        played(rng.sample(CELLS, 12), [rng.sample(VALUES, 6), rng.sample(VALUES, 6)]).winner
        for _ in range(games)
    )
    assert winners[0] / games == pytest.approx(0.469, abs=0.008)
    assert winners[None] / games == pytest.approx(0.061, abs=0.004)
    assert winners[1] / games == pytest.approx(0.470, abs=0.008)


MIRROR = {cell: twin for row in ROWS for cell, twin in zip(row, reversed(row), strict=True)}


def leads(cells):
    """The free cells, each with the amount by which the camp to move would win if it stayed empty."""
    position = played(cells)
    totals = {cell: position.totals_around(cell) for cell in position.legal_actions()}
    return tuple((both[1 - position.camp] - both[position.camp], cell) for cell, both in totals.items())


@cache
def mover_gets(least, free):
    """Whether the camp to move can force a win (1) or a draw (0), with both orders ascending."""
    pawn = (13 - len(free)) // 2 + 1
    if len(free) == 2:
        (one, here), (other, there) = free
        return max(one, other) - pawn * (here in NEIGHBOURS[there]) >= least
    options = []
    for _, cell in free:
        near = NEIGHBOURS[cell]
        after = tuple([(pawn - lead if c in near else -lead, c) for lead, c in free if c != cell])
        options.append((sum([max(-4, min(4, lead)) for lead, _ in after]), after))
    return any(not mover_gets(1 - least, after) for _, after in sorted(options))


@pytest.mark.slow
def test_with_both_orders_ascending_every_opening_is_a_draw():
    for opening in (cell for cell in CELLS if cell <= MIRROR[cell]):
        assert mover_gets(0, leads([opening])) and not mover_gets(1, leads([opening]))


@pytest.mark.parametrize("opening", [3, 6])
def test_after_a_side_opening_only_the_tip_saves_red(opening):
    replies = played([opening]).legal_actions()
    assert [cell for cell in replies if not mover_gets(1, leads([opening, cell]))] == [12]
