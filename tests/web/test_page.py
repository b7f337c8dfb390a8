"""The viewer's shell, in a real browser."""

import copy
import random
import re
import shutil
from base64 import b64encode
from dataclasses import replace
from pathlib import Path

import pytest
from playwright.sync_api import expect

from judger.bots.gather import PAGE_MARKER
from judger.replay.timeline import SeatRound, Step, load_timeline
from judger.web.page import render_page
from judger.web.payload import ORGANISER, pack_for
from tests.browser import (
    HOSTILE,
    SIDEWAYS,
    UPRIGHT,
    fits_its_width,
    held_by,
    is_in_sight,
    middle,
    played,
    seek,
    show,
    unpacked,
)
from tests.support import BOTS, judger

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
    for cell in ([8, 6, -14], [7, 7, -14], [-8, -6, 14], [-7, 7, 0], [7, -7, 0]) * (state["round"] == 4):
        annotate(mark=cell, label="W" * 30)
    for label in "abcdef" * (state["round"] == 4):
        annotate(mark=[0, 0, 0], label=label, color="#" + label * 3)
    for _ in range(3):
        wire.act(state, "move", mover=99, position=[0, 0, 0])
        state = wire.read()
    wire.act(state, "endround")
    state = wire.read()
print("noise\\n" * 50, file=sys.stderr)
raise ValueError({HOSTILE!r})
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


def test_a_chart_has_a_scale_and_reads_the_round_under_the_pointer(page, match):
    show(page, match)
    army = page.locator(".chart").nth(1)
    assert army.locator(".scale span").all_text_contents() == ["6", "0", "Round 0", "", "6"]
    army.locator("svg").hover()
    expect(army.locator(".when")).to_have_text("after round 3")
    assert army.locator("b").all_text_contents() == ["0", "4"]
    expect(page.locator("#round")).to_have_text("Round 0 of 6")
    page.hover("#title")
    expect(army.locator("b")).to_have_text(["0", "0"])


@pytest.mark.parametrize("size", [{"width": 1280, "height": 720}, UPRIGHT, SIDEWAYS])
def test_the_headline_leads_to_a_crash_and_its_line(page, match, size):
    page.set_viewport_size(size)
    show(page, match)
    expect(page.locator("#headline a")).to_have_text(f"{HOSTILE} crashed: ValueError: {HOSTILE}")
    page.click("#headline a")
    assert position(page) == len(match.steps) - 1
    assert is_in_sight(page.locator("#output .error"))
    assert page.locator("#output").text_content().count("Traceback") == 1


@pytest.mark.parametrize(
    ("printed", "line"),
    [
        ('Exception in thread "main" Boom\n\tat Main.error(Main.java:5)', 'Exception in thread "main" Boom'),
        ("thread 'main' panicked at a.rs:2:\nempty\nnote: run it", "thread 'main' panicked at a.rs:2: empty"),
        ("thinking", "exited with status 1"),
    ],
)
def test_the_errors_line_is_found_in_other_languages(page, match, printed, line):
    timeline = copy.copy(match)
    timeline.result = copy.deepcopy(match.result)
    timeline.result["players"][0]["detail"] = f"exited with status 1\n{printed}"
    show(page, timeline)
    expect(page.locator("#headline a")).to_have_text(f"{HOSTILE} crashed: {line}")


@pytest.mark.slow
def test_replay_opens_at_the_round_asked_for(page, match, folder):
    log = folder / "match.jsonl.gz"
    assert "no round 7" in judger("replay", log, "--round", 7, "--html", "page.html", status=2).stderr
    judger("replay", log, "--round", 4, "--seat", 1, "--html", "page.html")
    assert [view["seats"] for view in held_by(Path("page.html").read_text())["views"]] == [[1]]
    page.goto(Path("page.html").absolute().as_uri())
    expect(page.locator("#round")).to_have_text("Round 4 of 6")
    show(page, match, "round=2", start_round=4)
    expect(page.locator("#round")).to_have_text("Round 2 of 6")


def test_a_long_name_can_be_read_whole(page, match):
    timeline = copy.copy(match)
    timeline.names = ["team-" * 14 + end for end in "ab"]
    show(page, timeline, "round=2&action=1")
    assert page.locator(".player .name").first.evaluate("name => name.scrollWidth <= name.clientWidth")
    expect(page.locator("#caption .name")).to_have_attribute("title", timeline.names[0])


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
    read = "all => all.map(mark => [mark.textContent, mark.firstChild.style.color])"
    marks = page.locator(".mark").evaluate_all(read)
    assert marks == [["<b>here</b>", "rgb(0, 170, 136)"], ["", ""]]
    page.keyboard.press("m")
    expect(page.locator(".mark")).to_have_count(0)


@pytest.mark.parametrize("size", [{"width": 1280, "height": 720}, UPRIGHT])
def test_labels_neither_overprint_nor_leave_the_board(page, match, size):
    page.set_viewport_size(size)
    show(page, match, "round=4")
    stacked = page.locator(".mark", has_text="more")
    assert stacked.locator("tspan").all_text_contents() == ["a", "b", "c", "3 more"]
    assert len(set(stacked.locator("circle").evaluate_all("all => all.map(c => c.r.baseVal.value)"))) == 4
    assert page.evaluate(
        """() => {
            const stage = $("board").getBoundingClientRect();
            const all = [...document.querySelectorAll(".mark text")].map((n) => n.getBoundingClientRect());
            const isInside = (box) => box.left > stage.left - 1 && box.right < stage.right + 1 &&
                box.top > stage.top - 1 && box.bottom < stage.bottom + 1;
            const [first, second] = all.filter((box) => box.width > 150);  // on neighbouring cells
            return all.every(isInside) && !overlap(first, second);
        }"""
    )
    page.hover('[data-cell="(0,0,0)"]')
    expect(page.locator("#cell")).to_have_text("(0,0,0) · a · b · c · d · e · f")


def test_a_keyboard_reaches_every_label_in_the_list_of_marks(page, match):
    show(page, match, "round=4")
    listed = page.locator("#output .marks li")
    assert listed.all_text_contents()[-7:] == [f"(7,-7,0) {'W' * 30}", *(f"(0,0,0) {c}" for c in "abcdef")]
    page.focus("#speed")
    while not page.evaluate("document.activeElement.id === 'output'"):
        page.keyboard.press("Tab")
    page.keyboard.press("End")
    expect(listed.last).to_be_in_viewport()
    expect(page.locator("#round")).to_have_text("Round 4 of 6")


def test_a_tapped_label_is_shown_clear_of_the_board_and_only_in_its_step(page, match):
    page.set_viewport_size(UPRIGHT)
    show(page, match, "round=4")
    page.touchscreen.tap(*middle(page.locator(".mark text", has_text="more")))
    expect(page.locator("#cell")).to_have_text("(0,0,0) · a · b · c · d · e · f")
    label, board = (page.locator(part).bounding_box() for part in ("#cell", "#board"))
    assert label["y"] + label["height"] <= board["y"] + 1
    page.tap("#next-round")
    expect(page.locator("#cell")).to_be_hidden()


def test_winners_are_starred_and_no_figure_is_rounded_twice(page, match):
    figures = {"place": 1, "score": 0.1 + 0.2, "time": 1.005, "memory_mb": 12.5}
    players = [match.result["players"][1] | figures | {"place": place} for place in (1, 3, 1)]
    result = match.result | {"players": players, "winner": None}
    show(page, replace(match, game=None, names=list("abc"), result=result))
    page.keyboard.press("End")
    expect(page.locator(".player .tag")).to_have_text(["★ Winner", "No. 3", "★ Winner"])
    expect(page.locator(".player .clock").first).to_have_text("score 0.3")
    expect(page.locator("#output")).to_contain_text("OK, 1.005 s in all, 12.5 MB")


def test_marks_and_refusals_have_buttons(page, match):
    page.set_viewport_size(UPRIGHT)
    show(page, match, "round=2")
    page.tap("#show-marks")
    expect(page.locator(".mark")).to_have_count(0)
    page.tap("#next-refusal")
    expect(page.locator("#scrubber")).to_have_value(str(first_step(match, 2) + 1))


def test_light_and_dark_and_a_phone(page, match):
    page.set_viewport_size({"width": 360, "height": 740})
    show(page, match, "round=2")
    assert fits_its_width(page)
    expect(page.locator("body")).to_have_css("background-color", "rgb(243, 241, 236)")
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(13, 17, 26)")
    page.click("#theme")
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(243, 241, 236)")
    page.evaluate("localStorage.clear()")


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


@pytest.mark.slow
def test_the_noisiest_match_is_trimmed_to_a_megabyte(match):
    noise, timeline = random.Random(1), copy.copy(match)

    def text(length):
        return b64encode(noise.randbytes(length * 3 // 4)).decode()

    frame = match.steps[-1].frame
    timeline.steps = [
        Step(number // 100, 0, "", frame, 0, text(300), text(80), repeats=10, kind="message")
        for number in range(10_000)
    ]
    timeline.seat_rounds = {(n, n % 2): SeatRound(f"first{text(32_000)}last") for n in range(100)}
    html = render_page(timeline)
    assert len(html.encode()) < 1_000_000
    document = held_by(html)
    assert "trimmed" in document["notices"][0]
    assert {step[0] for step in document["views"][0]["steps"]} == set(range(100))
    assert all(re.fullmatch("first.*characters left out.*last", turn[4]) for turn in document["turns"])


def test_an_ordinary_match_is_not_trimmed(match):
    document = unpacked(pack_for(match, ORGANISER))
    assert document["notices"] == [] and len(document["views"][0]["steps"]) == len(match.steps)
