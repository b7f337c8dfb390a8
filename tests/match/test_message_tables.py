"""The codec's quick way for lists of named tuples refuses all that its usual way does."""

import json
from typing import NamedTuple

import pytest

from judger_logic.messages import Malformed, Messages, Turn


class Cell(NamedTuple):
    x: int
    y: int = 7


CELLS = Messages(list[Cell], list[Cell], [Turn(list[Cell], 1)])


def test_a_table_is_written_and_read():
    cells = [Cell(-(2**63), 2**63 - 1), Cell(0, 1)]
    assert CELLS.decode(CELLS.encode(cells)) == cells
    assert CELLS.encode([Cell(1, 2), (3, 4)]) == "[[1,2],[3,4]]"
    assert CELLS.encode([]) == "[]"
    assert [(cell.x, cell.y) for cell in CELLS.decode("[[1,2],[3]]")] == [(1, 2), (3, 7)]


@pytest.mark.parametrize("wrong", [2**63, -(2**63) - 1, True, 1.5, None, "1"])
def test_a_wrong_cell_is_named(wrong):
    with pytest.raises(Malformed, match=r"`\[1\].y` must be a whole number"):
        CELLS.encode([Cell(1, 2), Cell(3, wrong)])
    with pytest.raises(Malformed, match=r"`\[1\]\[1\]` must be a whole number"):
        CELLS.decode(json.dumps([[1, 2], [3, wrong]]))
