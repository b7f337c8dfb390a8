"""The Start page and the workshop, in Chromium, against a real `judger serve`."""

import re
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.browser import HOSTILE, UPRIGHT, fits_its_width, is_in_sight
from tests.server.live import Server
from tests.support import wait_until

pytest_plugins = ["tests.browser"]
pytestmark = pytest.mark.slow
SMALL = {"width": 640, "height": 480}  # which is quicker to draw


@pytest.fixture
def diamond(database_url):
    Path("contest").mkdir()
    settings = 'game = "diamond"\nhouse_bots = ["sample:random"]\ngames_per_version = 2\n'
    Path("contest/contest.toml").write_text(settings)
    return "contest"


def code(page):
    return page.evaluate("ace.edit('editor').getValue()")


def until_code_has(page, words):
    page.evaluate("dispatchEvent(new Event('online'))")  # so that it looks at once
    wait_until(lambda: words in code(page))


def tab_to(page, target, key="Tab"):
    target.wait_for()
    for _ in range(60):
        if target.evaluate("node => node.contains(document.activeElement)"):
            return
        page.keyboard.press(key)
    pytest.fail(f"The keyboard does not reach {target}.")


def enter(page, role, name, key="Tab"):
    tab_to(page, page.get_by_role(role, name=name).first, key)
    page.keyboard.press("Enter")


def keys(page, *names):
    for name in names:
        page.keyboard.press(name)


def sign_up(page, address, name):
    """Goes by the keyboard from the sign-up page into the Python workshop."""
    page.goto(address)
    tab_to(page, page.get_by_label("User name"))
    for text in (name, "correct horse", "correct horse"):
        page.keyboard.type(text)
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("Write a bot for Diamond")
    enter(page, "link", "Python")
    expect(page.locator("#saving")).to_have_text("Saved")
    return page


def test_from_signing_up_to_the_leaderboard_by_keyboard_alone(diamond, new_page):
    with Server(diamond) as server:
        page = sign_up(new_page(reduced_motion="reduce"), f"{server.address}/sign-up/", "ann")
        verdict, replay = page.locator("#verdict"), page.frame_locator("#replay")
        expect(page.get_by_role("region", name="Rules")).to_contain_text("take turns to place pawns")
        expect(page.get_by_label("Against")).to_contain_text("sample:random")

        enter(page, "button", "New file")
        page.keyboard.type("words.py\n")
        expect(page.locator("#file-tabs [aria-current=true]")).to_have_text("words.py")
        page.keyboard.insert_text("def greet():\n\n    print(1 / 0)\n")
        page.keyboard.press("Escape")
        enter(page, "button", "main.py", "Shift+Tab")
        page.keyboard.press("Control+Home")
        row = code(page).partition("position = ")[0].count("\n")
        while page.evaluate("ace.edit('editor').getCursorPosition().row") < row:  # long lines wrap
            page.keyboard.press("ArrowDown")
        page.keyboard.press("End")
        page.keyboard.insert_text(f"; import words; words.greet()  # 🐜 {HOSTILE}")
        page.keyboard.press("Control+Enter")
        expect(verdict).to_contain_text("ZeroDivisionError")
        expect(page.locator("#output")).to_contain_text(HOSTILE)
        expect(page.locator("#output a").last).to_have_text('File "words.py", line 3')
        seed = page.locator("#seed").inner_text()

        page.keyboard.press("Escape")
        enter(page, "link", "Go to line 3 of words.py")
        keys(page, "End", "ArrowLeft", "Backspace", "2", "Escape")
        assert code(page).endswith("print(1 / 2)\n")
        tab_to(page, page.get_by_label("Same seed"), "Shift+Tab")
        page.keyboard.press("Space")
        enter(page, "button", "Play")
        expect(verdict).to_contain_text("Your draft")
        assert page.locator("#seed").inner_text() == seed
        expect(replay.locator("#headline")).to_have_text(re.compile(r"^(?!.*crashed).+"))  # nor yet to open
        tab_to(page, page.locator("#replay"))
        keys(page, "Home", "ArrowDown", "ArrowDown")
        page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
        if "0.5" not in replay.locator("#output").inner_text():  # it has the other seat
            page.keyboard.press("ArrowDown")
        expect(replay.locator("#output")).to_contain_text(re.compile(r"0\.5.*danger", re.DOTALL))
        assert is_in_sight(replay.locator("#output pre"))

        enter(page, "button", "Submit", "Shift+Tab")
        expect(verdict).to_have_text("v1 passed its trial, and now plays on the ladder.")
        enter(page, "link", "See the leaderboard")
        expect(page.locator("tbody tr", has_text="Team ")).to_be_visible()
        page.set_viewport_size(UPRIGHT)
        for address in ("start", "workshop"):
            page.goto(f"{server.address}/{address}/")
            assert fits_its_width(page)


def add_line(page, place, line):
    page.locator("#editor").click()
    page.keyboard.press(f"Control+{place}")
    page.keyboard.insert_text(f"# {line}\n")


def test_nothing_typed_is_lost_to_a_teammate_a_lost_connection_or_a_restart(diamond, new_page):
    Path(diamond, "contest.toml").write_text('game = "diamond"\nhouse_bots = []\n')
    with Server(diamond) as server:
        ann = sign_up(new_page(viewport=SMALL), f"{server.address}/sign-up/", "ann")
        other_tab = ann.context.new_page()
        other_tab.goto(f"{server.address}/account/")
        bob = sign_up(
            new_page(viewport=SMALL),
            f"{server.address}/sign-up/?team={other_tab.inner_text('#team-code')}",
            "bob",
        )
        other_tab.close()

        # Edits in different places are joined, and undoing takes back only one's own.
        bob.context.set_offline(True)
        add_line(bob, "End", "bob's end")
        expect(bob.locator("#warning")).to_contain_text("Your edits wait in this browser.")
        add_line(ann, "Home", "ann's top")
        expect(ann.locator("#saving")).to_have_text("Saved")
        bob.context.set_offline(False)
        until_code_has(ann, "bob's end")
        expect(ann.locator("#notice")).to_have_text("bob has changed main.py.")
        assert code(ann) == code(bob) and code(ann).startswith("# ann's top")
        ann.keyboard.press("Control+z")
        assert "ann's top" not in code(ann) and "bob's end" in code(ann)
        wait_until(lambda: code(bob) == code(ann))

        # Edits in one place wait for a choice, also over a reload.
        bob.context.set_offline(True)
        add_line(bob, "Home", "bob's way")
        add_line(ann, "Home", "ann's way")
        expect(ann.locator("#saving")).to_have_text("Saved")
        bob.context.set_offline(False)
        expect(bob.locator("#clash")).to_contain_text("ann also changed main.py")
        bob.reload()
        bob.get_by_role("button", name="Play").click()
        bob.get_by_role("button", name="Compare and choose").click()
        expect(bob.locator("#choice mark")).to_have_text(["# bob's way", "# ann's way"])
        bob.get_by_role("button", name="Use mine").click()
        until_code_has(ann, "bob's way")
        ann.get_by_text("Files (2)").click()
        ann.get_by_role("button", name="kept/1-main.py").click()
        assert code(ann).startswith("# ann's way")

        # A save whose reply is lost is no clash with oneself.
        bob.route("**/save", lambda route: (route.fetch(), route.abort()), times=1)
        add_line(bob, "Home", "one")
        expect(bob.locator("#saving")).not_to_have_text("Saving…")
        add_line(bob, "Home", "two")
        expect(bob.locator("#saving")).to_have_text("Saved")

        server.process.kill()
        add_line(bob, "Home", "while it was down")
        expect(bob.locator("#saving")).to_have_text("Not saved")
        address, closed, bob = bob.url, bob, bob.context.new_page()
        closed.close()
    with Server(diamond, port=urlsplit(server.address).port):
        bob.goto(address)
        expect(bob.locator("#saving")).to_have_text("Saved")
        ann.get_by_role("button", name="main.py", exact=True).click()
        until_code_has(ann, "while it was down")
        assert code(ann).startswith("# while it was down\n# two\n# one\n# bob's way\n")
        assert not [key for key in bob.evaluate("Object.keys(localStorage)") if "draft" in key]
