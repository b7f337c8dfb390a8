"""Who sees what in a page, and the boards of games from elsewhere."""

import json
import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from judger.web.page import Link, render_page, render_viewer
from judger.web.payload import EVERYONE, ORGANISER, pack_for
from tests.browser import SIDEWAYS, UPRIGHT, fits_its_width, held_by, is_in_sight, played, show
from tests.support import ROOT

pytest_plugins = ["tests.browser"]

RACE = ROOT / "tests/web/data/race"
RUNNER = r"""
import os, sys
for turn in range(3):
    seat = int(sys.stdin.buffer.read(7)[6:])
    print(f"SECRET-print{seat}", file=sys.stderr)
    print('@judger {"mark":[%d,%d],"label":"SECRET-mark%d"}' % (turn, seat, seat), file=sys.stderr)
    if (seat, turn) == (1, 2):
        raise ValueError("SECRET-crash1")
    os.write(1, b"\0\0\0\x11%d SECRET-message%d" % (1 + seat % 3, seat))
sys.stdin.read()
"""
LOGIC = """
import json, struct, sys
def read():
    return json.loads(sys.stdin.buffer.read(struct.unpack(">i", sys.stdin.buffer.read(4))[0]))
def say(**message):
    body = json.dumps(message).encode()
    sys.stdout.buffer.write(struct.pack(">ii", len(body), -1) + body)
    sys.stdout.buffer.flush()
read()
print("<u>the logic thinks</u>", file=sys.stderr)
say(watch={"places": [4]})
say(state=1, listen=[0], player=[0], content=["<i>your move</i>\\n"])
read()
say(state=-1, end_info='{"0": 3}')
"""


@pytest.fixture(scope="module")
def race(tmp_path_factory):
    folder = tmp_path_factory.mktemp("race")
    (folder / "runner.py").write_text(RUNNER)
    return played(folder, "--game", RACE, "--seed", 987654321, *["runner.py"] * 8)


def secrets(*seats):
    kinds = "print", "mark", "message", "fog"
    return {f"{kind}{seat}" for seat in seats for kind in kinds} | ({"crash1"} if 1 in seats else set())


@pytest.mark.parametrize(
    ("audience", "allowed"),
    [
        (EVERYONE, set()),
        ([0], secrets(0)),
        ([1], secrets(1)),
        ([5, 1], secrets(1, 5)),
        (ORGANISER, {*secrets(*range(8)), "whole", "987654321"}),
    ],
)
def test_a_page_holds_only_what_its_audience_may_see(race, audience, allowed):
    html = render_page(race, audience)
    assert set(re.findall(r"(?<=SECRET-)\w+|987654321", html + json.dumps(held_by(html)))) == allowed


def test_the_organiser_can_look_through_a_seats_eyes(page, race):
    show(page, race, "round=1&action=8")
    expect(page.locator(".runner")).to_have_count(8)
    page.select_option("#view", index=3)
    page.reload()
    expect(page.locator("#board .runner")).to_have_class("runner seat2")
    assert set(re.findall(r"SECRET-([a-z]+\d)", page.locator("main").text_content())) == secrets(2) - {"fog2"}
    expect(page.locator("#headline a")).to_have_text(f"{race.names[1]} crashed")


def test_a_public_page_of_a_hidden_game_says_so_and_links_back(page, race):
    show(page, race, audience=EVERYONE, back=Link("<Games>", "/games/?a=1&b=2"))
    expect(page.locator("#notices")).to_contain_text("none of its positions")
    expect(page.locator("#view")).to_be_hidden()
    expect(page.get_by_role("link", name="<Games>")).to_have_attribute("href", "/games/?a=1&b=2")


def test_a_sites_viewer_links_back_only_to_a_page_beside_it(page, race):
    Path("games").mkdir()
    Path("games/7.js").write_text(f'openMatch("{pack_for(race, EVERYONE)}");')
    Path("replay.html").write_text(render_viewer(race.game), encoding="utf-8")
    for back, address in [("bot-3.html", "bot-3.html#7"), ("javascript:a.html", "index.html")]:
        page.goto("about:blank")
        page.goto(f"{Path('replay.html').absolute().as_uri()}#game=7&back={back}")
        expect(page.locator("#title")).to_have_text("Race")
        expect(page.locator("#back")).to_have_attribute("href", address)


@pytest.mark.parametrize("size", [{"width": 1280, "height": 720}, UPRIGHT, SIDEWAYS])
def test_eight_seats_fit(page, race, size):
    page.set_viewport_size(size)
    show(page, race, "round=2&action=8")
    assert fits_its_width(page) and is_in_sight(page.locator("#play"))
    fills = page.locator(".runner").evaluate_all("all => all.map(runner => getComputedStyle(runner).fill)")
    assert len(set(fills)) == 8
    assert page.locator(".chart b").all_text_contents()[:8] == ["3", "4", "9", "3", "6", "9", "3", "6"]
    if size["width"] == 1280:
        assert all(map(is_in_sight, page.locator(".player").all()))


@pytest.fixture
def logic(tmp_path):
    Path("logic").mkdir()
    Path("logic/main.py").write_text(LOGIC)
    Path("bot.py").write_text(r'import os; input(); os.write(1, b"\0\0\0\x08<b>4</b>"); input()')
    return lambda: played(tmp_path, "--logic", "logic", "bot.py")


def test_without_a_board_a_logics_frames_and_prints_are_in_the_timeline(page, logic):
    show(page, logic())
    expect(page.locator("#stage")).to_be_hidden()
    for text in ("to 0 <i>your move</i>", '{"places": [4]}', "<u>the logic thinks</u>", "<b>4</b>"):
        expect(page.locator("#actions")).to_contain_text(text)
    page.keyboard.press("End")
    expect(page.locator(".player")).to_contain_text("score 3")


def test_a_logics_board_draws_its_frames_however_it_was_saved(page, logic):
    script = (RACE / "board.js").read_text() + "// no </script> or <!-- <script> ends it"
    Path("logic/board.js").write_text(script, encoding="utf-8-sig", newline="\r\n")
    shutil.copy(RACE / "board.css", "logic")
    show(page, logic())
    expect(page.locator('[transform="translate(180 20)"] > .runner')).to_be_visible()


@pytest.mark.parametrize("members", ["{", "{scene: () => ({viewBox: [0, 0, 9, 9]}), draw: (f) => f.no.such}"])
def test_a_mistake_in_a_board_is_reported(browser_tab, logic, members):
    Path("logic/board.js").write_text(f"registerBoard({members})")
    show(browser_tab, logic())
    expect(browser_tab.locator("#notices")).to_contain_text(re.compile("The board failed: .*Error"))
