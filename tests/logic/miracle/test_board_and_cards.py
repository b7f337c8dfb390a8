import pytest

from judger_logic.miracle import board, cards, masks
from tests.logic.miracle.games import cell


def test_the_grid_board_and_abyss_have_their_sizes():
    assert (len(board.GRID), len(board.BOARD), len(board.ABYSS)) == (283, 275, 39)


def test_the_map_is_the_same_for_both_camps():
    for cells in (board.BOARD, board.ABYSS, board.BARRACKS, board.MIRACLES):
        assert set(map(board.mirror, cells)) == set(cells)


def test_barracks_add_their_spawn_points_to_those_at_home():
    assert board.spawn_points(1, [0, -1, -1, 1]) == tuple(
        cell(*xy) for xy in [(8, -6), (7, -6), (6, -6), (6, -7), (6, -8), (0, 4), (1, 4), (1, 5)]
    )


@pytest.mark.parametrize("radius", [0, 1, 4, 7])
def test_masks_agree_with_distance_right_up_to_the_edges(radius):
    for centre in board.GRID[::3]:
        near = [pos for pos in board.GRID if board.distance(pos, centre) <= radius]
        assert masks.cells_of(masks.within(centre, radius)) == near


@pytest.mark.parametrize(
    ("name", "figures"),
    [
        ("Archer", "2/4/6 1/2/3 2/3/4 3/3/3 4/4/4 3/3/3 4/4/4"),
        ("Swordsman", "2/4/6 2/4/6 2/4/6 1/1/1 1/1/1 3/3/3 2/2/3"),
        ("BlackBat", "2/3/6 1/2/4 1/1/2 0/0/0 1/1/1 4/4/5 3/3/4"),
        ("Priest", "2/4/7 0/0/0 3/4/6 0/0/0 1/1/2 5/5/5 3/3/5"),
        ("VolcanoDragon", "5/7/9 3/4/5 5/7/9 1/1/1 2/2/2 2/2/2 5/5/5"),
        ("Inferno", "0 8 12 0 1 3 999"),
        ("FrostDragon", "5/7/9 3/4/5 4/6/8 0/0/0 2/2/2 2/2/2 4/4/5"),
    ],
)
def test_creatures_have_their_published_figures(name, figures):
    fields = ["cost", "atk", "max_hp", "min_atk_range", "max_atk_range", "max_move", "cool_down"]
    levels = cards.CREATURES[name][1:]
    assert " ".join("/".join(str(getattr(card, field)) for card in levels) for field in fields) == figures


@pytest.mark.parametrize("table", ["UnitName", "ArtifactName", "ArtifactState", "ArtifactTarget"])
def test_each_code_table_lists_its_names_in_code_order(table):
    codes = list(cards.DATA[table + "Parsed"].values())
    assert codes == list(range(len(codes)))
