"""`judger play`, with a real bot, a real server and a real browser."""

import json
import random
import re
import time
import urllib.error
import urllib.request
from pathlib import Path

import pytest
from playwright.sync_api import expect

from judger.replay.logs import verify_log
from judger.replay.timeline import load_timeline
from judger_logic.miracle import rules
from judger_logic.miracle.actions import Surrender
from judger_logic.miracle.decoder import decode_state
from judger_logic.miracle.legal import legal_actions
from judger_logic.miracle.menu import menu
from judger_logic.miracle.parser import parse_action, parse_deck
from tests.browser import (
    LOG,
    SIDEWAYS,
    UPRIGHT,
    fits_its_width,
    is_in_sight,
    middle,
    playing,
    press,
    unpacked,
)
from tests.support import ROOT, judger

pytest_plugins = ["tests.browser"]


def ask(address, body=None, **headers):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with opener.open(urllib.request.Request(address, body, headers), timeout=60) as answer:
            return json.load(answer)
    except urllib.error.HTTPError as error:
        return error.code


def next_turn(address, seen=0):
    """The state when the person is next to move, or at the end."""
    while True:
        news = ask(f"{address}news?seen={seen}")
        news["match"], seen = unpacked(news["match"]), news["version"]
        if news["menu"] or news["match"]["result"]:
            return news


def move(address, version, number):
    return ask(f"{address}move", json.dumps({"version": version, "move": number}).encode())


def messages_in(offered):
    for choice in offered.choices:
        yield from [choice.then] if isinstance(choice.then, str) else messages_in(choice.then)


def test_miracles_menu_is_exactly_its_legal_actions():
    decks = {parse_deck(message, 1) for message in messages_in(menu(1, ['{"camp":1}']))}
    assert len(decks) == 4 * 6 * 5 * 4
    steps = load_timeline(ROOT / "tests/replay/data/v1-miracle.jsonl.gz").steps
    for step in random.Random(1).sample(steps[5:-1], 60):
        state = decode_state(json.loads(step.frame))
        offered = messages_in(menu(state.camp, [step.frame]))
        actions = [parse_action(message, state.camp, state.round) for message in offered]
        assert sorted(actions, key=repr) == sorted([*legal_actions(state), Surrender()], key=repr)
        rules.apply(state, actions[0])


@pytest.mark.slow
def test_diamond_by_touch_survives_a_reload_and_leaves_a_log_that_verifies(page):
    page.set_viewport_size(UPRIGHT)
    with playing("sample:search", "--game", "diamond", "--seat", 1, "--seed", 1) as address:
        page.goto(address)
        page.select_option("#speed", "16")
        for free in range(12, 0, -2):
            expect(page.locator(".target")).to_have_count(free)
            if free == 8:
                expect(page.locator(".mark").first).to_be_attached()
                page.reload()
            expect(page.locator("#hand")).to_contain_text(re.compile("Place your [1-6]"))
            page.touchscreen.tap(*middle(page.locator(".target").first))
        expect(page.locator("#hand")).to_contain_text(re.compile("wins|No winner"))
        page.reload()
        expect(page.locator("#pieces .total")).to_have_count(2)
    assert verify_log(LOG).status == "verified"
    assert load_timeline(LOG).names == ["search", "human"]


@pytest.mark.slow
def test_miracle_by_mouse_and_keyboard(page):
    with playing("sample:rush", "--opening", "--seed", 1) as address:
        page.goto(address)
        page.select_option("#speed", "16")
        press(page, "HolyLight", "Archer", "Back", "Swordsman", "Archer", "BlackBat")
        press(page, "End the round")
        page.click('.player .offered[data-choice="Swordsman"]')
        press(page, "Level 1")
        page.mouse.click(*middle(page.get_by_role("button", name="Summon at (-6,6,0)")))
        expect(page.locator("#caption")).to_contain_text(re.compile(r"summons Swordsman .* at \(-6,6,0\)"))
        expect(page.locator("#hand")).to_contain_text("Choose a unit")
        for key in ("t", "Enter", "Escape", "Enter"):
            page.keyboard.press(key)
        expect(page.locator("#hand")).to_contain_text("Move or attack")
        first = page.locator(":focus").get_attribute("aria-label")
        for key in ("ArrowRight", "ArrowUp"):
            page.keyboard.press(key)
        cell = page.locator(":focus").get_attribute("aria-label").removeprefix("Move to ")
        assert cell not in first
        page.keyboard.press("Enter")
        expect(page.locator("#caption")).to_contain_text(f"to {cell}")
        for size in (UPRIGHT, SIDEWAYS):
            page.set_viewport_size(size)
            assert fits_its_width(page) and is_in_sight(page.get_by_role("button", name="End the round"))
        press(page, "Surrender", "Yes")
        expect(page.locator("#headline")).to_contain_text("camp 0 surrendered in round 2")
    assert verify_log(LOG).status == "verified"


def test_only_the_page_with_the_secret_may_look_or_move_and_there_is_no_clock():
    with playing("sample:random", "--game", "diamond", "--time-scale", 0.005, status=130) as address:
        origin, port = re.match(r"(http://127\.0\.0\.1:(\d+))/.{22}/$", address).groups()
        news, good = next_turn(address), b'{"version":1,"move":0}'
        for path, body in [("", None), ("news?seen=0", None), ("move", good)]:
            assert ask(f"{origin}/{path}", body) == ask(f"{origin}/{'x' * 22}/{path}", body) == 403
            assert ask(address + path, body, Host=f"rebound.test:{port}") == 403
            assert ask(address + path, body, Origin="http://other.test") == 403
        for body in (b"", b"[]", b'{"move":0}', b"\xff", b"[" * 999):
            assert ask(f"{address}move", body) == 400
        version = news["version"]
        assert not any(move(address, *bad) for bad in [(version, 13), (version, -1), (version, "0"), (9, 0)])
        time.sleep(0.8)  # a guest's two minutes, at this scale, and more
        assert ask(f"{address}move", good, Origin=origin) is True
        assert not move(address, version, 1)  # a double click
        assert "places its" in json.dumps(next_turn(address, version)["match"])
    assert [step.message for step in load_timeline(LOG).steps if step.seat == 0] == ['{"cell":0}']


def test_a_new_game_can_be_played_without_seeing_through_its_fog_or_its_simultaneous_moves():
    judger("new-game", "lanterns")
    game = ["--game", "lanterns", "--option", "rounds=3", "--seed", 1]
    with playing("sample:seeker", "sample:random", *game, "--seat", 1) as address:
        news = next_turn(address)
        while news["menu"]:
            assert news["match"]["seed"] is None
            assert {json.loads(frame)["seat"] for frame in news["match"]["frames"]} == {1}
            time.sleep(0.1)  # for the bots to move
            steps = unpacked(ask(f"{address}news?seen=0")["match"])["views"][0]["steps"]
            assert steps[-1][2].endswith("begins")
            assert move(address, news["version"], 0)
            news = next_turn(address, news["version"])
    timeline = load_timeline(LOG)
    assert verify_log(LOG).status == "verified" and timeline.result["players"][1]["refusals"] == {}


@pytest.mark.parametrize(("game", "number", "seat"), [("miracle", 25, 1), ("diamond", 7, 0)])
def test_a_person_takes_over_a_logged_position(game, number, seat):
    old = ROOT / f"tests/replay/data/v1-{game}.jsonl.gz"
    with playing("sample:random", "--from", old, "--round", number, "--seat", seat, status=130) as address:
        news = next_turn(address)
        assert news["match"]["views"][0]["steps"][-1][0] == number + (number % 2 != seat)
        assert move(address, news["version"], 0)
        next_turn(address, news["version"])
    before, after = (
        [(s.message, s.frame) for s in load_timeline(log).steps if s.round < number] for log in (old, LOG)
    )
    assert before == after and verify_log(LOG).status == "verified"
    assert [
        step.refusal for step in load_timeline(LOG).steps if step.round >= number and step.seat == seat
    ] == [None]


def test_the_second_player_chooses_a_deck_without_seeing_the_firsts():
    with playing("sample:rush", "--seat", 1, status=130) as address:
        assert "Swordsman" not in json.dumps(next_turn(address)["match"])


@pytest.mark.slow
def test_a_bots_crash_is_shown(page):
    Path("bot.py").write_text("raise KeyError('oops')")
    with playing("bot.py", "--seat", 1) as address:
        page.goto(address)
        expect(page.locator("#headline a")).to_have_text("bot crashed: KeyError: 'oops'")


@pytest.mark.parametrize(
    ("args", "complaint"),
    [
        (["--game", "netroboter"], "no menu.py"),
        (["sample:random"], "Besides you, a match of miracle takes 1 bot, not 2"),
        (["--seat", 2], "--seat goes from 0 to 1"),
        (["--out", "/dev/null"], "--out must be a file"),
    ],
)
def test_what_cannot_be_played_is_refused(args, complaint):
    assert complaint in judger("play", "sample:random", *args, status=2).stderr


@pytest.mark.slow
def test_a_wrong_menu_is_the_games_fault():
    judger("new-game", "lanterns")
    Path("lanterns/menu.py").write_text("def menu(seat, heard): return ['north']")
    done = judger("play", "sample:random", "--game", "lanterns", "--no-open", status=1)
    assert "has a menu.py that gave ['north']" in done.stderr
