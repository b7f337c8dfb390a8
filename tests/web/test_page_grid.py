"""The ready board for squares: in a browser, in a terminal, and in `judger check`."""

import json
import shutil
from dataclasses import replace
from itertools import repeat
from pathlib import Path

import pytest
from playwright.sync_api import expect

from judger.conformance.board import check_grid
from judger.errors import GameFault
from judger.games.grid import read_grid
from judger.replay.timeline import Step, load_timeline
from judger.replay.transcript import transcript
from tests.browser import HOSTILE, LOG, UPRIGHT, fits_its_width, is_in_sight, middle, played, playing, show
from tests.games.folders import game_with, play
from tests.support import ROOT, judger

pytest_plugins = ["tests.browser"]

NOUGHTS = ROOT / "tests/web/data/noughts"
HARVEST = ROOT / "benchmarks/harvest"


@pytest.fixture(scope="module")
def noughts(tmp_path_factory):
    return played(tmp_path_factory.mktemp("noughts"), "--game", NOUGHTS, "sample:starter", "sample:starter")


def with_board(toml, show='Show(\'{"grid": ["."]}\')'):
    """Plays a game that only shows one position, and returns its timeline."""
    game = game_with(f"return [{show}, Finish([0, 0], '')]")
    Path(game, "board.toml").write_text(toml, encoding="utf-8")
    play(game, [], [])
    return load_timeline("log.jsonl.gz")


def place_of(page, x, y, side):
    box = page.locator("#board > .grid > rect").bounding_box()
    return box["x"] + (x + 0.5) * box["width"] / side, box["y"] + (y + 0.5) * box["height"] / side


def test_pieces_marks_and_the_last_move_are_on_their_squares(page, noughts):
    show(page, noughts, "round=7&action=1")
    for square, mark in enumerate("XOXOXOX"):
        piece = page.locator(f'[data-pick="{square % 3},{square // 3}"].seat{"XO".index(mark)}')
        assert piece.text_content() == {"X": "✕", "O": "◯"}[mark]
        assert middle(piece.locator("circle")) == pytest.approx(
            place_of(page, square % 3, square // 3, 3), abs=1
        )
    assert page.locator("[data-pick]").count() == 7
    assert middle(page.locator(".changed")) == pytest.approx(place_of(page, 0, 2, 3), abs=1)
    assert middle(page.locator(".mark circle")) == pytest.approx(place_of(page, 1, 1, 3), abs=1)
    page.mouse.move(*place_of(page, 1, 1, 3))
    expect(page.locator("#cell")).to_have_text("(1,1) A cross · centre")
    page.keyboard.type("uu")
    expect(page.locator("#details")).to_contain_text("A nought")
    page.keyboard.press("Escape")
    page.set_viewport_size(UPRIGHT)
    assert fits_its_width(page) and is_in_sight(page.locator("#board"))


def test_the_terminal_draws_it_too(noughts):
    assert "\nX O X\nO X O\nX . .\n" in "\n".join(transcript(noughts))


def test_a_seat_sees_fog_and_everyone_the_banks_and_the_map(page):
    bots = [repeat(b'{"moves": [], "build": false}') for _ in range(4)]
    play(HARVEST, *bots, options={"turns": 2}, maps=["shoals"])
    timeline = load_timeline("log.jsonl.gz")
    timeline.seat_rounds[1, 1].bank, timeline.seat_rounds[2, 1].bank = 7.25, None
    show(page, timeline, "round=-1")
    expect(page.locator("#headline")).to_contain_text("Map\u00a0shoals.")
    assert page.locator(".bank").all_text_contents() == ["bank 0.20 s"] * 4  # stand-ins play on a quick clock
    assert (page.locator("[data-pick]").count(), page.locator(".fog").count()) == (124, 0)
    page.select_option("#view", index=1)
    page.keyboard.press("End")
    assert (page.locator("[data-pick]").count(), page.locator(".fog").count()) == (64, 1)
    assert page.locator(".bank").nth(1).text_content() == "bank 7.25 s"
    assert page.locator(".chart h3").all_text_contents() == ["Gold", "Time used", "Bank"]
    for square, words in (
        ((0, 0), "Fog"),
        ((13, 12), f"Ore {json.loads(timeline.steps[-1].frame)['grid'][12][13]}"),
    ):
        page.mouse.move(*place_of(page, *square, 48))
        expect(page.locator("#cell")).to_have_text(f"({square[0]},{square[1]}) {words}")


def test_text_stays_text_and_the_grid_may_grow(page):
    text = json.dumps(HOSTILE)
    timeline = with_board(f"columns = [{text}]\n[legend]\n__proto__ = {{ name = {text}, symbol = {text} }}")
    piece = {"x": 0, "y": 0, "kind": HOSTILE, "id": '"]', "label": HOSTILE, HOSTILE: [HOSTILE]}
    small = {"grid": [["__proto__", "constructor"]], "pieces": [piece], "seats": [{HOSTILE: HOSTILE}]}
    frames = small, {"grid": ["...."] * 4, "pieces": [piece | {"x": 1}]}
    show(page, replace(timeline, steps=[Step(0, 0, "", json.dumps(frame)) for frame in frames]))
    page.keyboard.type("uu")
    assert page.locator("[data-pick]").all_text_contents() == [HOSTILE, HOSTILE, "constructor"]
    assert HOSTILE in page.text_content("#details") and HOSTILE in page.text_content("#seats")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#board > .grid > rect")).to_have_attribute("height", "160")
    assert not page.locator("img, #notices p").count()


@pytest.mark.slow
def test_a_person_clicks_squares_or_takes_them_by_keyboard(page):
    with playing("--game", NOUGHTS, "sample:starter", "--seat", 0) as address:
        page.goto(address)
        for free, square in ((9, (2, 2)), (7, (2, 1))):
            expect(page.locator(".target")).to_have_count(free)
            page.mouse.click(*place_of(page, *square, 3))
        expect(page.locator(".target")).to_have_count(5)
        page.keyboard.press("t")
        page.keyboard.press("Enter")
        expect(page.locator("#headline")).to_contain_text("three in a row")
    assert json.loads(load_timeline(LOG).steps[-1].frame)["grid"] == [[*"OOX"], [*"..X"], [*"..X"]]


@pytest.mark.parametrize(
    ("toml", "words"),
    [
        ("legend = [", "wrong board.toml: Invalid"),
        ("colour = 'red'", "the key `colour`, which is none of color,"),
        ("[legend]\nX = 'red'", 'the legend\'s "X" must be a table'),
        ("[legend]\nX = { color = 'url(x)' }", "must be a colour such as"),
        ("[legend]\nX = { shape = ['star'] }", "must be one of disc"),
        ("[heat]\nname = 'Ore'", "needs `max`"),
    ],
)
def test_a_wrong_file_is_explained(toml, words):
    Path("board.toml").write_text(toml)
    with pytest.raises(GameFault, match=words):
        read_grid("odd", Path("board.toml"))


def test_a_file_from_windows_is_read():
    Path("board.toml").write_bytes("\ufeff[legend]\r\nK = { symbol = '♚', color = 'white' }\r\n".encode())
    assert read_grid("odd", Path("board.toml")).declared["legend"] == {
        "K": {"symbol": "♚", "color": "#ffffff"}
    }


@pytest.mark.parametrize(
    ("frame", "words"),
    [
        ([], 'needs a "grid"'),
        ({"grid": [[[1]]]}, 'needs a "grid"'),
        ({"grid": ["..", "."]}, "not all of one length"),
        ({"grid": ["." * 257]}, "1 to 256 squares"),
        ({"grid": ["."], "pieces": [{"x": 1, "y": 0}]}, "all on the grid"),
        ({"grid": ["."], "pieces": {"x": 0}}, "must be a list"),
        ({"grid": ["."], "seats": [3, 5]}, "figures for each seat"),
    ],
)
def test_the_check_finds_a_wrong_frame_in_one_seats_view(frame, words):
    timeline = with_board("", f'Show(\'{{"grid": ["."]}}\', seats={{1: {json.dumps(frame)!r}}})')
    with pytest.raises(GameFault, match=words):
        check_grid(timeline.game, "log.jsonl.gz")


@pytest.mark.slow
def test_check_passes_a_sound_board_and_the_board_is_no_part_of_the_rules():
    shutil.copytree(NOUGHTS, "game")
    sound = json.loads(judger("check", "--game", "game", "--json").stdout)
    assert "its board draws every view" in str(sound)
    Path("game/board.toml").write_text("checkered = true")
    wrong = judger("check", "--game", "game", "--json", status=1).stdout
    assert "`checkered` in the file must be a colour" in wrong and sound["version"] in wrong
