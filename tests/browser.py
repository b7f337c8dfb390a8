"""Gives tests a real Chromium. A test module takes it with `pytest_plugins = ["tests.browser"]`.

Its helpers are imported before pytest loads it, hence PYTEST_DONT_REWRITE.
"""

import gzip
import json
import re
import shutil
import signal
import subprocess
from base64 import b64decode
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from judger.replay.timeline import load_timeline
from judger.web.page import render_page
from tests.support import JUDGER, judger, require

HOSTILE = "</script><img src=x onerror=alert(1)>"
LOG = "game.jsonl.gz"  # of a game that is played by hand
ZONE = "Asia/Kathmandu"
UPRIGHT, SIDEWAYS = {"width": 390, "height": 720}, {"width": 844, "height": 390}


@pytest.fixture(scope="module")  # Playwright keeps an event loop running, which other tests must not meet
def browser_tab():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    require(chromium, "needs chromium on PATH")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium).new_page(has_touch=True)


@pytest.fixture
def page(browser_tab):
    """Fails the test on any console message, error or dialog, and on a request that leaves this machine."""
    faults = []

    def check_request(request):
        if not request.url.startswith(("file:", "data:", "http://127.0.0.1:")):
            faults.append(request.url)

    listeners = {"request": check_request} | dict.fromkeys(
        ("console", "pageerror", "dialog"), lambda event: faults.append(event)
    )
    browser_tab.set_viewport_size({"width": 1100, "height": 700})
    browser_tab.emulate_media(color_scheme="light")
    for event, listener in listeners.items():
        browser_tab.on(event, listener)
    yield browser_tab
    for event, listener in listeners.items():
        browser_tab.remove_listener(event, listener)
    assert not faults, faults


@pytest.fixture
def new_page(browser_tab):
    """Each has cookies of its own. An error in a script, or a request to another host, fails the test."""
    faults, contexts = [], []

    def opened(**options):
        contexts.append(browser_tab.context.browser.new_context(timezone_id=ZONE, locale="en-GB", **options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on(
            "request", lambda sent: re.match(r"data:|http://127.0.0.1:", sent.url) or faults.append(sent.url)
        )
        return page

    yield opened
    for context in contexts:
        context.close()
    # Open pages go on asking without a server, and 409 is how a tab learns of a teammate's edit.
    assert [fault for fault in faults if not re.search("net::ERR_|status of 409", str(fault))] == []


def played(folder, *args):
    """Plays a match, and returns its timeline."""
    judger("match", *args, "--out", folder / "match.jsonl.gz", cwd=folder)
    return load_timeline(folder / "match.jsonl.gz")


@contextmanager
def playing(*args, status=0):
    """Yields the page's address, and presses Ctrl-C afterwards."""
    command = [*JUDGER, "play", *map(str, args), "--no-open", "--out", LOG]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = re.search(r"http\S+", process.stdout.readline())
            assert address, process.stderr.read()
            yield address[0]
            while status == 0 and "Press Ctrl-C when" not in (line := process.stdout.readline()):
                assert line, process.stderr.read()
        finally:
            process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.stderr.read()
        assert process.wait() == status


def show(page, timeline, moment="", **options):
    file = Path(f"page{len(list(Path().iterdir()))}.html").absolute()
    file.write_text(render_page(timeline, **options), encoding="utf-8")
    page.goto(f"{file.as_uri()}#{moment}")
    page.locator("#actions li").first.wait_for()
    # The board learns its size only as a frame is drawn.
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return file


def seek(page, index):
    page.locator("#scrubber").fill(str(index))


def unpacked(packed):
    document, *frames = gzip.decompress(b64decode(packed)).decode().split("\n")
    return json.loads(document) | {"frames": frames}


def held_by(html):
    """Returns all that a page holds of its match."""
    return unpacked(re.search('"application/gzip">(.*?)<', html)[1])


def is_in_sight(locator):
    """Says whether its top and bottom are in the window, and neither is covered or scrolled out of a box."""
    return locator.evaluate(
        """node => {
            const {left, right, top, bottom} = node.getBoundingClientRect();
            const seen = (y) => document.elementFromPoint((left + right) / 2, y);
            return [top + 2, bottom - 2].every((y) => node.contains(seen(y)));
        }"""
    )


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def swipe(page, *paths):
    """Moves fingers. Each path is one finger's (x, y) at the start and at the end."""
    session = page.context.new_cdp_session(page)
    for step in range(11):
        points = [{"x": x + (a - x) * step / 10, "y": y + (b - y) * step / 10} for (x, y), (a, b) in paths]
        kind = "touchMove" if step else "touchStart"
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    page.wait_for_timeout(150)  # at rest, so that the page is not flung
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def button(page, name):
    return page.locator("#hand").get_by_role("button", name=name)


_HEIGHTS = cycle((8, 24))


def press(page, *names):
    """Clicks buttons of the page for playing, high and low by turns, so that no two are a double click."""
    for name in names:
        button(page, name).click(position={"x": 12, "y": next(_HEIGHTS)})


def fits_its_width(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")
