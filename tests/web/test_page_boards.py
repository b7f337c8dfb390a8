"""Each game's board shows what the log holds, in a real browser."""

import json
import re

import pytest
from playwright.sync_api import expect

from judger.replay.timeline import load_timeline
from judger_logic.miracle import board
from judger_logic.miracle.actions import Attack, Move, Use
from judger_logic.miracle.decoder import decode_state
from judger_logic.miracle.masks import cells_of, ring
from judger_logic.miracle.parser import parse_action
from tests.browser import fits_its_width, played, seek, show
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


def named(cells):
    return sorted(map(board.name_cell, cells))


def cells_under(page, selector):
    return sorted(page.evaluate(CELLS_UNDER, selector))


def test_miracle_shows_the_logged_state_at_every_step(page, miracle):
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


def test_a_selected_unit_shows_the_reach_and_range_that_the_rules_give(page, miracle):
    show(page, miracle, "round=25")
    state = decode_state(json.loads(next(step.frame for step in miracle.steps if step.round == 25)))
    assert {unit.card.flying for unit in state.units.values()} == {False, True}
    for unit in {(unit.camp, unit.card.type): unit for unit in state.units.values()}.values():
        page.dispatch_event(f'[data-pick="{unit.id}"]', "pointerup")
        assert cells_under(page, "#board .reach") == named(cells_of(state.reach_mask(unit)))
    unit = next(u for u in state.units.values() if u.card.type == "Archer" and max(map(abs, u.pos)) < 5)
    page.keyboard.press("Escape")
    page.click(f'[data-pick="{unit.id}"]')
    targets = board.BOARD.union(board.MIRACLES).intersection(cells_of(ring(unit.pos, 3, 4)))
    assert cells_under(page, "#board .range") == named(targets)
    expect(page.locator("#inspector")).to_contain_text(f"Health{unit.hp} of {unit.max_hp}")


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
