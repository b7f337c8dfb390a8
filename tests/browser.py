"""Real Chromium for tests. A test module takes it with `pytest_plugins = ["tests.browser"]`.

Its helpers are imported before pytest loads it, hence PYTEST_DONT_REWRITE.
"""

import gzip
import json
import shutil
from base64 import b64decode
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from judger.replay.timeline import load_timeline
from judger.web.page import render_page
from tests.support import judger, require

HOSTILE = "</script><img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")  # Playwright keeps an event loop running, which other tests must not meet
def browser_tab():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    require(chromium, "needs chromium on PATH")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium).new_page()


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


def played(folder, *args):
    """The timeline of a new match."""
    judger("match", *args, "--out", folder / "match.jsonl.gz", cwd=folder)
    return load_timeline(folder / "match.jsonl.gz")


def show(page, timeline, moment=""):
    file = Path(f"page{len(list(Path().iterdir()))}.html").absolute()
    file.write_text(render_page(timeline), encoding="utf-8")
    page.goto(f"{file.as_uri()}#{moment}")
    page.locator("#actions li").first.wait_for()
    return file


def seek(page, index):
    page.locator("#scrubber").fill(str(index))


def unpacked(packed):
    return json.loads(gzip.decompress(b64decode(packed)))


def fits_its_width(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")
