"""The viewer in a second browser."""

import shutil
from pathlib import Path

import pytest

from judger.replay.timeline import load_timeline
from judger.web.page import render_page
from tests.browser import playing
from tests.support import ROOT, require, reserved_port, wait_until

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore:.telnetlib")]


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    binary = shutil.which("firefox-esr") or shutil.which("firefox")
    require(binary, "needs firefox-esr on PATH")
    from marionette_driver.marionette import Marionette

    folder = tmp_path_factory.mktemp("firefox")
    with reserved_port() as port:
        browser = Marionette(
            bin=binary, port=port, headless=True, workspace=folder, gecko_log=str(folder / "log")
        )
        browser.start_session()
    yield browser
    browser.cleanup()


def show(firefox, game, moment=""):
    timeline = load_timeline(ROOT / f"tests/replay/data/v1-{game}.jsonl.gz")
    Path("page.html").write_text(render_page(timeline), encoding="utf-8")
    firefox.navigate(f"{Path('page.html').absolute().as_uri()}#{moment}")
    wait_until(lambda: firefox.find_elements("css selector", "#actions li, #notices p"))
    return timeline


def text(firefox, selector):
    return firefox.find_element("css selector", selector).get_property("textContent")


@pytest.mark.parametrize("game", ["miracle", "diamond", "netroboter", "outside"])
def test_it_steps_through_every_kind_of_game(firefox, game):
    timeline = show(firefox, game)
    keys = firefox.actions.sequence("key", "keyboard")
    keys.send_keys("\ue014" * 12 + "\ue010").perform()  # right, and then End
    assert not firefox.find_elements("css selector", "#notices p")
    assert f"score {timeline.result['players'][0]['score']:g}" in text(firefox, ".player")
    assert bool(firefox.find_elements("css selector", "#pieces > *")) == timeline.has_board


def test_a_person_can_play(firefox):
    with playing("sample:random", "--game", "diamond", status=130) as address:
        firefox.navigate(address)
        for free in (13, 11):
            wait_until(lambda free=free: len(firefox.find_elements("css selector", ".target")) == free)
            firefox.actions.sequence("key", "keyboard").send_keys("t\ue014\ue007").perform()  # right, Enter
        wait_until(lambda: len(firefox.find_elements("css selector", "#pieces [data-cell]")) == 4)


def test_it_selects_zooms_and_keeps_its_theme(firefox):
    show(firefox, "miracle", "round=25")
    unit = firefox.find_element("css selector", '[data-pick="21"]')
    width = unit.rect["width"]
    firefox.actions.sequence("pointer", "mouse", {"pointerType": "mouse"}).click(unit).perform()
    assert text(firefox, "#details .name") == "Archer 21"
    firefox.actions.sequence("key", "keyboard").send_keys("i").perform()
    assert firefox.find_element("css selector", '[data-pick="21"]').rect["width"] > 1.2 * width
    firefox.find_element("id", "theme").click()
    firefox.refresh()
    assert (
        firefox.find_element("tag name", "body").value_of_css_property("background-color")
        == "rgb(13, 17, 26)"
    )
