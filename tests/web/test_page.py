"""The viewer's shell, in a real browser."""

import copy
import random
import re
import shutil
from base64 import b64encode
from pathlib import Path

import pytest
from playwright.sync_api import expect

from judger.bots.gather import PAGE_MARKER
from judger.replay.timeline import SeatRound, Step, load_timeline
from judger.web.page import render_page
from judger.web.payload import pack
from tests.browser import HOSTILE, fits_its_width, played, seek, show, unpacked
from tests.support import BOTS

pytest_plugins = ["tests.browser"]

TALKER = f"""
import json, sys, wire
def annotate(**fields):
    print("@judger", json.dumps(fields), file=sys.stderr)
state = wire.first_round()
while state["round"] < 6:
    print("round", state["round"], {HOSTILE!r}, "\\x1b[31m\\u202e", file=sys.stderr)
    annotate(note={HOSTILE!r})
    annotate(mark=[1, 2, -3], label="<b>here</b>", color="#0a8")
    annotate(mark=[2, 2, -4], label={{}}, color="url(http://127.0.0.1:9/x)")
    for cell in ([99, 0, -99], 3, "0", None, [], [[1], 2], [float("nan"), 0, 0], [True, 0, 0], [10**400, 0]):
        annotate(mark=cell, note=cell is None or [cell])
    for _ in range(3):
        wire.act(state, "move", mover=99, position=[0, 0, 0])
        state = wire.read()
    wire.act(state, "endround")
    state = wire.read()
raise ValueError({HOSTILE!r})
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
say(state=1, listen=[0], player=[0], content=["<i>your move</i>\\n"])
read()
say(state=-1, end_info='{"0": 3}')
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("talker")
    shutil.copy(BOTS / "wire.py", folder)
    (folder / "talker.py").write_text(TALKER)
    return folder


@pytest.fixture(scope="module")
def match(folder):
    timeline = played(folder, "talker.py", "sample:rush", "--seed", 1)
    timeline.names[0] = timeline.result["players"][0]["name"] = HOSTILE
    return timeline


def position(page):
    return int(page.locator("#scrubber").input_value())


def first_step(timeline, number):
    return next(index for index, step in enumerate(timeline.steps) if step.round == number)


def test_a_page_is_marked_as_ours_and_asks_for_nothing(page, match):
    requests = []

    def note(request):
        requests.append(request.url)

    page.on("request", note)
    file = show(page, match)
    page.remove_listener("request", note)
    assert requests == [file.as_uri()]
    start = file.read_bytes()[:1024]
    assert start.startswith(b"<!doctype html>") and PAGE_MARKER in start
    policy = page.locator("[http-equiv=Content-Security-Policy]").get_attribute("content")
    assert policy.startswith("default-src 'none';") and not re.search(r"self|unsafe|http|\*", policy)


def test_keys_step_by_action_and_by_round(page, match):
    show(page, match)
    for key, index in [
        ("ArrowRight", first_step(match, 0) + 1),
        ("ArrowDown", first_step(match, 1)),
        ("ArrowDown", first_step(match, 2)),
        ("ArrowLeft", first_step(match, 2) - 1),
        ("ArrowUp", first_step(match, 1)),
        ("ArrowUp", first_step(match, 0)),
        ("Home", 0),
        ("ArrowLeft", 0),
        ("r", first_step(match, 0) + 1),
        ("r", first_step(match, 2) + 1),
        ("End", len(match.steps) - 1),
        ("ArrowDown", len(match.steps) - 1),
    ]:
        page.keyboard.press(key)
        assert position(page) == index, key


def test_it_plays_to_the_end_and_pauses(page, match):
    show(page, match)
    press_twice = "button => [1, 2].map(() => (button.click(), button.ariaPressed))"
    assert page.locator("#play").evaluate(press_twice) == ["true", "false"]
    page.select_option("#speed", "16")
    page.keyboard.press(" ")
    expect(page.locator(".player.seat1")).to_contain_text("Winner")
    expect(page.locator("#play")).to_have_attribute("aria-pressed", "false")


def test_the_address_links_to_a_moment(page, match):
    file = show(page, match, "round=3&action=1")
    assert position(page) == first_step(match, 3) + 1
    seek(page, first_step(match, 4) + 2)
    expect(page).to_have_url(f"{file.as_uri()}#round=4&action=2")
    page.goto(f"{file.as_uri()}#round=1&action=nonsense")
    expect(page.locator("#scrubber")).to_have_value(str(first_step(match, 1)))


def test_charts_and_actions_seek_on_a_click(page, match):
    show(page, match)
    assert page.locator(".chart h3").all_text_contents() == ["Miracle hp", "Army value", "Time used"]
    page.locator(".chart svg").first.click()
    expect(page.locator("#round")).to_have_text("Round 3 of 6")
    page.locator("#actions li").first.click()
    assert position(page) == first_step(match, 3)


def test_refusals_show_their_reasons(page, match):
    show(page, match, "round=2")
    refused = match.steps[first_step(match, 2) + 1]
    expect(page.locator("#actions .bad")).to_have_text(f"Refused, with 2 more {refused.refusal}")


def test_what_a_bot_wrote_stays_text(page, match):
    show(page, match, "round=2")
    expect(page.locator("#output pre")).to_have_text(f"round 2 {HOSTILE} \\x1b[31m\\u202e")
    assert page.locator("#output .note").all_text_contents() == [HOSTILE]
    expect(page.locator(".player .name").first).to_have_text(HOSTILE)
    assert HOSTILE in page.title()
    page.keyboard.press("End")
    expect(page.locator("#output pre.bad")).to_contain_text(f"ValueError: {HOSTILE}")
    assert page.locator("img").count() == 0


def test_only_sound_marks_and_colours_are_used(page, match):
    show(page, match, "round=2")
    marks = page.locator(".mark").evaluate_all("all => all.map(m => [m.textContent, m.style.color])")
    assert marks == [["<b>here</b>", "rgb(0, 170, 136)"], ["", ""]]
    page.keyboard.press("m")
    expect(page.locator(".mark")).to_have_count(0)


def test_light_and_dark_and_a_phone(page, match):
    page.set_viewport_size({"width": 360, "height": 740})
    show(page, match, "round=2")
    assert fits_its_width(page)
    expect(page.locator("body")).to_have_css("background-color", "rgb(243, 241, 236)")
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(13, 17, 26)")
    page.click("#theme")
    expect(page.locator("body")).to_have_css("background-color", "rgb(243, 241, 236)")


def test_a_cut_off_log_opens_as_far_as_it_goes(page, match, folder):
    whole = (folder / "match.jsonl.gz").read_bytes()
    Path("cut.gz").write_bytes(whole[: len(whole) * 2 // 3])
    timeline = load_timeline("cut.gz")
    show(page, timeline)
    expect(page.locator("#notices")).to_contain_text("cut off")
    page.keyboard.press("End")
    expect(page.locator("#round")).to_contain_text(f"Round {timeline.steps[-1].round}")


def test_a_fault_before_the_first_position_is_told(page, match):
    timeline = copy.copy(match)
    timeline.steps, timeline.result, timeline.fault = match.steps[:1], None, "the disk is <full>"
    show(page, timeline)
    expect(page.locator("#notices")).to_have_text(re.compile("judger failed.*the disk is <full>"))
    page.locator(".chart svg").first.click()
    expect(page.locator("#round")).to_have_text("Setup")


def test_an_outside_logic_gets_a_message_timeline(page, tmp_path):
    Path("logic.py").write_text(LOGIC)
    Path("bot.py").write_text(r'import os; input(); os.write(1, b"\0\0\0\x08<b>4</b>"); input()')
    show(page, played(tmp_path, "--logic", "logic.py", "bot.py"))
    expect(page.locator("#stage")).to_be_hidden()
    expect(page.locator("#actions")).to_contain_text("to 0 <i>your move</i>")
    page.get_by_text("<b>4</b>").first.click()
    expect(page.locator(".player")).to_contain_text("score 3")


def test_the_noisiest_match_is_trimmed_to_a_megabyte(match):
    noise, timeline = random.Random(1), copy.copy(match)

    def text(length):
        return b64encode(noise.randbytes(length * 3 // 4)).decode()

    frame = match.steps[-1].frame
    timeline.steps = [
        Step(number // 100, 0, "", frame, seat=0, message=text(300), refusal=text(80), repeats=10)
        for number in range(10_000)
    ]
    timeline.seat_rounds = {(n, n % 2): SeatRound(f"first{text(32_000)}last") for n in range(100)}
    html = render_page(timeline)
    assert len(html.encode()) < 1_000_000
    document = unpacked(re.search('"application/gzip">(.*?)<', html)[1])
    assert "trimmed" in document["notices"][0]
    assert {step[0] for step in document["steps"]} == set(range(100))
    assert all(re.fullmatch("first.*characters left out.*last", turn[4]) for turn in document["turns"])


def test_an_ordinary_match_is_not_trimmed(match):
    document = unpacked(pack(match))
    assert document["notices"] == [] and len(document["steps"]) == len(match.steps)
