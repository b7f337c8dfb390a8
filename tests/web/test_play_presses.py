"""Only a deliberate press makes a move, with real mouse, touch and key events."""

import json
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser import UPRIGHT, button, is_in_sight, middle, playing, press, swipe
from tests.support import judger

pytest_plugins = ["tests.browser"]
pytestmark = pytest.mark.slow

AFTER_A_DOUBLE_CLICK = 450  # milliseconds


@contextmanager
def game(page, *args):
    """Opens a game, and yields a function that lists the moves that the page has sent."""
    with playing(*args, "--seed", 1, status=130) as address:
        page.goto(address)
        page.select_option("#speed", "16")
        page.evaluate(
            """() => {
                const send = fetch;
                window.moves = [];
                window.fetch = (url, options) => (options && moves.push(options.body), send(url, options));
            }"""
        )
        yield lambda: [json.loads(body)["move"] for body in page.evaluate("moves")]
        page.goto("about:blank")


def touch(page, *taps):
    """Each tap is (x, y, down, up). Its seconds are stated, so a busy machine cannot change them."""
    session, start = page.context.new_cdp_session(page), time.time() - taps[-1][-1]
    for x, y, down, up in taps:
        for kind, points, seconds in [("touchStart", [{"x": x, "y": y}], down), ("touchEnd", [], up)]:
            event = {"type": kind, "touchPoints": points, "timestamp": start + seconds}
            session.send("Input.dispatchTouchEvent", event)


def drag(page, *points):
    page.mouse.move(*points[0])
    page.mouse.down()
    for point in points[1:]:
        page.mouse.move(*point, steps=3)
    page.mouse.up()


def double_click(page, x, y):
    page.wait_for_timeout(AFTER_A_DOUBLE_CLICK)
    page.mouse.dblclick(x, y)


@pytest.mark.parametrize("name", ["diamond", "lanterns"])
def test_a_ring_takes_only_deliberate_presses(page, name):
    if name == "lanterns":
        judger("new-game", name)
    with game(page, "sample:random", "--game", name) as moves:
        x, y = middle(page.locator(".target").first)
        for other in ("right", "middle"):
            page.mouse.click(x, y, button=other)
        page.keyboard.press(" ")  # they gave it no focus, so this plays the replay
        page.keyboard.press("End")
        page.locator(".target").first.click(modifiers=["Control"])
        for start in (middle(page.locator("#title")), middle(page.locator(".target").last)):
            drag(page, start, (x, y))
        drag(page, (x, y), (x + 60, y), (x, y))
        touch(page, (x, y, 0, 0.7))
        swipe(page, [(x, y), (x, y)], [(x + 80, y), (x + 80, y)])
        assert moves() == []

        for count, key in enumerate(("Enter", " "), start=1):
            page.locator(".target").first.wait_for()
            page.keyboard.press("t")
            for _ in range(4):  # all but the first are repeats
                page.keyboard.down(key)
                expect(page.locator(".target:focus")).to_be_attached()
            page.keyboard.up(key)
            assert len(moves()) == count

        for count in (3, 4, 5):  # as fast as the rings appear
            rings = page.locator(".target")
            rings.first.wait_for()
            places = [middle(ring) for ring in rings.all()]
            x, y = next(place for place in places if place != pytest.approx((x, y), abs=25))
            (page.touchscreen.tap if count == 4 else page.mouse.click)(x, y)
            assert len(moves()) == count


def test_the_second_half_of_a_double_click_chooses_nothing(page):
    with game(page, "sample:rush", "--opening") as moves:
        prompt = page.locator("#hand b")
        double_click(page, *middle(button(page, "HolyLight")))
        expect(prompt).to_have_text("Choose creature 1 of 3")
        x, y = middle(button(page, "Swordsman"))
        page.wait_for_timeout(AFTER_A_DOUBLE_CLICK + 300)
        touch(page, (x, y, 0, 0.05), (x + 9, y, 0.25, 0.3))
        expect(prompt).to_have_text("Choose creature 2 of 3")
        double_click(page, *middle(button(page, "Back")))
        expect(prompt).to_have_text("Choose creature 1 of 3")
        press(page, "Priest", "Archer", "VolcanoDragon")
        expect(prompt).to_contain_text("Choose a unit")

        box = page.locator(".target").first.bounding_box()
        rim = box["x"] + box["width"] / 2, box["y"] + 2
        double_click(page, *rim)
        expect(prompt).to_have_text("Move or attack")
        double_click(page, *rim)
        expect(page.locator("#inspector")).to_be_visible()

        button(page, "Surrender").click()
        double_click(page, *middle(button(page, "Back")))
        page.keyboard.press("Home")
        place = middle(button(page, "Skip to now"))
        double_click(page, *place)
        page.wait_for_timeout(AFTER_A_DOUBLE_CLICK)
        page.mouse.click(*place)  # as when the replay catches up just before the click
        expect(prompt).to_contain_text("Choose a unit")
        assert len(moves()) == 1  # the deck

        button(page, "End the round").evaluate("button => button.click()")  # as a screen reader does
        assert len(moves()) == 2


def test_a_second_enter_on_back_skip_or_surrender_chooses_nothing(page):
    def enter_twice(name):
        button(page, name).press("Enter")
        page.keyboard.press("Enter")

    with game(page, "sample:rush", "--opening") as moves:
        prompt = page.locator("#hand b")
        press(page, "HolyLight", "Priest", "Archer", "VolcanoDragon")
        expect(prompt).to_contain_text("Choose a unit")
        enter_twice("Surrender")
        expect(prompt).to_have_text("Are you sure?")
        enter_twice("Back")
        expect(prompt).to_contain_text("Choose a unit")
        page.keyboard.press("Home")
        enter_twice("Skip to now")
        expect(prompt).to_contain_text("Choose a unit")
        assert len(moves()) == 1  # the deck


def test_a_touch_that_stops_a_gliding_page_makes_no_move(page):
    page.set_viewport_size({"width": 390, "height": 600})
    with game(page, "sample:random", "--game", "diamond") as moves:
        ring = page.locator(".target").last
        x, y = middle(ring)
        swipe(page, [(x, y), (x, y - 30)])
        # A real glide is too short for a busy machine, so this one lasts until the finger lands.
        glide = "addEventListener('pointerover', () => dispatchEvent(new Event('scroll')))"
        page.evaluate(f"scrollTo(0, 0), {glide}")
        page.touchscreen.tap(x, y)
        assert moves() == []
        page.wait_for_timeout(AFTER_A_DOUBLE_CLICK)
        page.touchscreen.tap(x, y)
        assert moves() == [12]


MARKER = """
import json, os, sys
while size := sys.stdin.buffer.read(6):
    board = json.loads(sys.stdin.buffer.read(int(size)))["board"]
    for label in "abcde":
        print("@judger", json.dumps({"mark": 12, "label": label}), file=sys.stderr)
    print("@judger", json.dumps({"mark": 8, "label": "a label far too long to draw"}), file=sys.stderr)
    reply = json.dumps({"cell": board.index(None)}).encode()
    os.write(1, len(reply).to_bytes(4, "big") + reply)
"""


def test_a_tap_that_shows_a_label_makes_no_move(page):
    Path("marker.py").write_text(MARKER)
    page.set_viewport_size(UPRIGHT)
    with game(page, "marker.py", "--game", "diamond", "--seat", 1) as moves:
        expect(page.locator(".target")).to_have_count(12)
        page.touchscreen.tap(*middle(page.locator(".mark text", has_text="a label")))
        expect(page.locator("#cell")).to_have_text("cell 8 · a label far too long to draw")
        ring = page.get_by_role("button", name="Cell 12")
        page.touchscreen.tap(*middle(ring))
        expect(page.locator("#cell")).to_have_text("cell 12 · a · b · c · d · e")
        assert moves() == [] and is_in_sight(ring)
        page.wait_for_timeout(AFTER_A_DOUBLE_CLICK)
        page.touchscreen.tap(*middle(ring))
        assert moves() == [11]
        expect(page.locator(".target")).to_have_count(10)
        expect(page.locator("#cell")).to_be_hidden()
