"""Each game's board shows what the log holds, in a real browser."""

import json
import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from judger.replay.timeline import Step, load_timeline
from judger_logic.miracle import board
from judger_logic.miracle.actions import Attack, Deck, Move, Use
from judger_logic.miracle.cards import CREATURES
from judger_logic.miracle.decoder import decode_state
from judger_logic.miracle.encoder import Encoder
from judger_logic.miracle.masks import BIT, cells_of, ring
from judger_logic.miracle.parser import parse_action
from judger_logic.miracle.state import Piece, State
from tests.browser import SIDEWAYS, UPRIGHT, fits_its_width, is_in_sight, middle, played, seek, show, swipe
from tests.support import ROOT

pytest_plugins = ["tests.browser"]

CELLS_UNDER = """selector => [...document.querySelectorAll(selector)].map(node => {
    const place = node.closest("[transform]").getAttribute("transform");
    return document.querySelector(`#board [transform="${place}"] > [data-cell]`)?.dataset.cell;
})"""


@pytest.fixture(scope="module")
def miracle():
    """A stored match, so that what happens in it does not depend on today's sample bots."""
    return load_timeline(ROOT / "tests/replay/data/v1-miracle.jsonl.gz")


def at_each_step(page, timeline, expression):
    """Steps through the match with its animations, and yields each frame with what the page then showed."""
    page.keyboard.press("Home")
    shown = page.evaluate(
        f"""count => Array.from({{length: count}}, () => {{
            document.body.hidden = count-- > 1;  // spares a layout at each step but the last
            document.getElementById("next").click();
            const all = (selector, read) => [...document.querySelectorAll(selector)].map(read);
            return {expression};
        }})""",
        len(timeline.steps) - 1,
    )
    pairs = zip(timeline.steps[1:], shown, strict=True)
    return [(json.loads(step.frame), seen) for step, seen in pairs if step.frame]


def with_position(timeline, state):
    return replace(timeline, steps=[Step(0, 0, "", Encoder().encode(state))])


def named(cells):
    return sorted(map(board.name_cell, cells))


def cells_under(page, selector):
    return sorted(page.evaluate(CELLS_UNDER, selector))


@pytest.mark.parametrize("steps", [100, pytest.param(None, marks=pytest.mark.slow)])
def test_miracle_shows_the_logged_state_at_every_step(page, miracle, steps):
    miracle = replace(miracle, steps=miracle.steps[:steps])
    show(page, miracle)
    shown = """{
        units: Object.fromEntries(all("#pieces [data-pick]", unit => [unit.dataset.pick, [
            unit.dataset.cell, ...[".atk", ".hp"].map(figure => +unit.querySelector(figure).textContent),
            ...[".pip", ".shield", ".seat1"].map(part => unit.querySelectorAll(part).length),
        ]])),
        miracles: all("#pieces .miracle", node => +node.textContent),
        barracks: all("#pieces .barrack", node => node.matches(".neutral") ? -1 : +node.matches(".seat1")),
        mana: all(".Mana b", node => node.textContent),
    }"""
    for frame, seen in at_each_step(page, miracle, shown):
        state = decode_state(frame)
        assert seen == {
            "units": {
                str(u.id): [board.name_cell(u.pos), u.atk, u.hp, u.card.level, u.holy_shield, u.camp]
                for u in state.units.values()
            },
            "miracles": [max(0, hp) for hp in state.miracles],
            "barracks": state.barracks,
            "mana": [f"{side.mana}/{side.max_mana}" for side in state.sides],
        }


def test_miracle_has_the_rules_map(page, miracle):
    show(page, miracle)
    assert cells_under(page, "#board .abyss") == named(board.ABYSS)
    assert cells_under(page, "#board .land") == named(board.BOARD - board.ABYSS)
    assert cells_under(page, "#board .barrack") == named(board.BARRACKS)
    assert cells_under(page, "#board .spawn") == named(sum(board.HOME_SPAWNS + board.BARRACK_SPAWNS, ()))
    page.hover('[data-cell="(2,-3,1)"]')
    expect(page.locator("#cell")).to_have_text("(2,-3,1)")


@pytest.mark.slow
def test_a_selected_unit_shows_the_reach_and_range_that_the_rules_give(page, miracle):
    show(page, miracle, "round=25")
    state = decode_state(json.loads(next(step.frame for step in miracle.steps if step.round == 25)))
    assert {unit.card.flying for unit in state.units.values()} == {False, True}
    for unit in {(unit.camp, unit.card.type): unit for unit in state.units.values()}.values():
        page.keyboard.press("Escape")
        page.mouse.click(*middle(page.locator(f'[data-pick="{unit.id}"] .body')))
        assert cells_under(page, "#board .reach") == named(cells_of(state.reach_mask(unit)))
    unit = next(u for u in state.units.values() if u.card.type == "Archer" and max(map(abs, u.pos)) < 5)
    page.keyboard.press("Escape")
    page.click(f'[data-pick="{unit.id}"]')
    targets = board.BOARD.union(board.MIRACLES).intersection(cells_of(ring(unit.pos, 3, 4)))
    assert cells_under(page, "#board .range") == named(targets)
    expect(page.locator("#inspector")).to_contain_text(f"Health{unit.hp} of {unit.max_hp}")


@pytest.mark.slow
def test_a_units_card_explains_its_bonus_attack(page, miracle):
    state = State([Deck("HolyLight", ("Priest", "Archer", "Swordsman"))] * 2)
    cards = [card for levels in CREATURES.values() for card in levels[1:]]
    cells = sorted(cells_of(ring((0, 0, 0), 0, 3)))[::-1]
    for number, (card, cell) in enumerate(zip(cards, cells, strict=False)):
        state.put(Piece(3 + number, int(number == 0), card, cell, 0, 1, 1, light_rounds=number % 2))
    for unit in state.units.values():
        state.units[unit.id] = unit._replace(atk=state.attack_at(unit, unit.pos))
    show(page, with_position(miracle, state))
    for _ in cards:
        page.keyboard.press("u")
        name, attack = page.locator("#details .name, #details dd:nth-of-type(2)").all_text_contents()
        unit = state.units[int(name.split()[1])]
        priests = [
            id for id, aura in state.auras[unit.camp].items() if aura & BIT[unit.pos] and id != unit.id
        ]
        parts = [f"+1 from Priest {id}" for id in priests] + ["+2 from Holy Light"] * unit.light_rounds
        assert attack == f"{unit.atk}" + f": its own {unit.card.atk}, {', '.join(parts)}" * bool(parts)


def test_the_legend_explains_the_cards(page, miracle):
    show(page, miracle)
    page.keyboard.press("?")
    expect(page.locator("#legend")).to_contain_text(re.compile("\\xd70.*↻ 2 2 3"))


def test_the_keyboard_selects_units_and_moves_a_zoomed_board(page, miracle):
    show(page, miracle, "round=25")
    page.keyboard.type("iii")
    before = middle(page.locator('[data-cell="(0,0,0)"]').first)
    for key in ("Shift+ArrowRight", "Shift+ArrowUp"):
        page.keyboard.press(key)
    assert middle(page.locator('[data-cell="(0,0,0)"]').first) == pytest.approx(
        (before[0] - 80, before[1] + 80)
    )
    expect(page.locator("#round")).to_have_text("Round 25 of 34")
    page.focus("#board")
    selected = []
    for key in ("Enter", "u", "U", "U"):
        page.keyboard.press(key)
        selected.append(page.locator("#details .name").text_content().split()[1])
        assert is_in_sight(page.locator(f'[data-pick="{selected[-1]}"] .hp'))
    units = page.locator("[data-pick]").evaluate_all("all => all.map(unit => unit.dataset.pick)")
    assert selected == [units[0], units[1], units[0], units[-1]]


@pytest.mark.parametrize("size", [UPRIGHT, SIDEWAYS])
def test_a_phone_shows_the_controls_the_figures_and_a_tapped_units_card(page, miracle, size):
    page.set_viewport_size(size)
    show(page, miracle, "round=25")
    assert fits_its_width(page)
    assert all(is_in_sight(page.locator(control)) for control in ("#play", "#scrubber", "#speed", "#zoom-in"))
    assert page.locator("[data-pick] .hp text").first.evaluate("text => 10 * text.getScreenCTM().a") >= 9.9
    for unit in (page.locator("[data-pick]").first, page.locator("[data-pick]").last):
        page.touchscreen.tap(*middle(unit))
        expect(page.locator("#details .name")).to_contain_text(f" {unit.get_attribute('data-pick')}")
        assert is_in_sight(page.locator("#inspector")) and is_in_sight(unit.locator(".hp"))
        page.tap("#unpick")


def test_a_tap_on_a_shared_cell_selects_the_nearer_unit_and_then_the_other(page, miracle):
    state = State([Deck("HolyLight", ("BlackBat", "Archer", "Swordsman"))] * 2)
    for number, name in enumerate(("Archer", "BlackBat"), start=3):
        state.put(Piece(number, 0, CREATURES[name][1], (3, -3, 0), 1, 1, 1))
    page.set_viewport_size(UPRIGHT)
    show(page, with_position(miracle, state))
    for tapped, selected in [(3, "Archer 3"), (4, "BlackBat 4"), (4, "Archer 3")]:
        page.touchscreen.tap(*middle(page.locator(f'[data-pick="{tapped}"] .body')))
        expect(page.locator("#details .name")).to_have_text(selected)


@pytest.mark.slow
def test_fingers_pinch_the_board_and_scroll_over_a_chart(page, miracle):
    page.set_viewport_size(UPRIGHT)
    show(page, miracle, "round=25")
    cell = page.locator('[data-cell="(0,0,0)"]').first
    whole = cell.bounding_box()["width"]
    swipe(page, [(160, 400), (100, 400)], [(220, 400), (280, 400)])
    assert cell.bounding_box()["width"] > 2 * whole
    chart = page.locator(".chart svg").first
    chart.scroll_into_view_if_needed()
    (x, y), scrolled = middle(chart), page.evaluate("scrollY")
    swipe(page, [(x, y), (x + 5, y + 120)])
    assert page.evaluate("scrollY") < scrolled
    expect(page.locator("#round")).to_have_text("Round 25 of 34")
    chart.tap()
    expect(page.locator("#round")).to_have_text("Round 17 of 34")


def test_miracle_animates_each_kind_of_action(page, miracle):
    show(page, miracle)
    first = {}
    for index, step in enumerate(miracle.steps):
        if step.message and step.round >= 0 and not step.refusal:
            action = parse_action(step.message, step.seat, step.round)
            if not isinstance(action, Attack) or " dies" in step.caption:
                first.setdefault(type(action), (index, action))
    for kind, trace in {Move: ".trail", Use: ".area", Attack: ".skull"}.items():
        seek(page, first[kind][0] - 1)
        assert page.evaluate("document.getElementById('next').click(), document.getAnimations().length")
        expect(page.locator(f"#board {trace}").first).to_be_attached()
    index, attack = first[Attack]
    units = decode_state(json.loads(miracle.steps[index - 1].frame)).units
    x, y = page.evaluate(
        """() => {
            const blow = document.querySelector(".blow");
            const tip = new DOMPoint(blow.getBBox().x + blow.getBBox().width + 14, 0);
            const {x, y} = tip.matrixTransform(blow.getScreenCTM());
            return [x, y];
        }"""
    )
    page.mouse.move(x, y)
    expect(page.locator("#cell")).to_have_text(board.name_cell(units[attack.target].pos))


def test_the_board_zooms(page, miracle):
    show(page, miracle)
    whole = page.locator('[data-cell="(0,0,0)"]').bounding_box()["width"]
    page.click("#zoom-in")
    assert page.locator('[data-cell="(0,0,0)"]').bounding_box()["width"] == pytest.approx(1.5 * whole, 0.01)


def test_diamond_shows_the_logged_state_at_every_step(page, tmp_path):
    timeline = played(tmp_path, "--game", "diamond", "sample:random", "sample:random", "--seed", 1)
    show(page, timeline)
    shown = (
        'all("#pieces [data-cell]", n => [+n.dataset.piece, +!!n.querySelector(".seat1"), +n.textContent])'
    )
    for frame, seen in at_each_step(page, timeline, shown):
        assert seen == [[cell, *pawn] for cell, pawn in enumerate(frame["board"]) if pawn]
    assert page.locator(".total").all_text_contents() == [str(total) for total in frame["totals"]]
    page.set_viewport_size({"width": 360, "height": 740})
    assert fits_its_width(page)


def test_netroboter_shows_the_logged_state_at_every_step(page, tmp_path):
    bots = "sample:solver", "sample:random", "sample:solver"
    timeline = played(tmp_path, "--game", "netroboter", "--option", "rounds=2", "--seed", 1, *bots)
    show(page, timeline)
    shown = """[
        all("#pieces [data-cell]", node => [node.dataset.piece, node.dataset.cell]),
        all(".standing b", node => parseInt(node.textContent)),
        all("#pieces .slide", () => 1).length,
    ]"""
    for frame, seen in at_each_step(page, timeline, shown):
        robots = [[colour, f"({x},{y})"] for colour, (x, y) in frame["robots"].items()]
        assert seen == [robots, frame["scores"], len(frame["trail"])]
    walls = page.locator(".walls:not(.shadow)").get_attribute("d")
    assert len(re.findall("M", walls)) == sum(int(digit, 16).bit_count() for digit in frame["walls"])
    page.set_viewport_size({"width": 360, "height": 740})
    assert fits_its_width(page)
