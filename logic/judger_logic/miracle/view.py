"""Miracle in a terminal and in words."""

import json
from typing import Any

from judger_logic.games import Span
from judger_logic.miracle.actions import Attack, Move, Summon, Surrender, Use
from judger_logic.miracle.board import (
    ABYSS,
    BARRACKS,
    BOARD,
    GRID,
    MIRACLES,
    NEUTRAL,
    RADIUS,
    Pos,
    name_cell,
    spawn_points,
)
from judger_logic.miracle.cards import ARTIFACT_NAMES, COOLING, CREATURE_NAMES
from judger_logic.miracle.decoder import decode_state
from judger_logic.miracle.parser import parse_action, parse_deck
from judger_logic.miracle.state import FIRST_UNIT_ID, Piece, State

DESCRIBES_TEXT = True  # a caption parses only the units that it names

_WIDTH = 80
_CENTRE = 39  # the column of (0,0,0)
_COLOURS = {0: "bright_cyan", 1: "bright_yellow", NEUTRAL: "default"}
_LEGEND = [
    "S4: Swordsman, 4 hp. Also Archer, BlackBat, Priest, Volcano, Frost, Inferno.",
    "CAPITALS: camp 0   S4b: bat above   <> miracle   # barrack   + spawn   ~ abyss",
]

Canvas = list[list[Span]]  # one character in each span
UnitFields = list[str]  # a unit's text in a frame, cut at each comma
_TYPE, _ATK, _HP, _CELL, _SHIELD, _READY = 2, 4, 6, slice(11, 14), 18, 20
_LONGEST_UNIT = 80  # characters


def draw(frame: Any) -> list[list[Span]]:
    return draw_state(decode_state(frame))


def draw_state(state: State) -> list[list[Span]]:
    """Draw the board with a row for each y. It leans, which leaves a corner free for each camp's figures."""
    rows = 2 * RADIUS + 1
    canvas: Canvas = [[(" ", "")] * _WIDTH for _ in range(rows + 1)]
    for pos, spans in _cells(state).items():
        _write(canvas, RADIUS - pos[1], _column(pos[0], pos[1]), spans)
    for n in range(-RADIUS, RADIUS + 1):
        first_x = min(x for x, y, _ in GRID if y == n)
        _write(canvas, RADIUS - n, _column(first_x, n) - 3, [(f"{n:2}", "dim")])
        _write(canvas, rows, _column(n, -RADIUS - 1) - (n < 0), [(f"{n}", "dim")])
    _write(canvas, rows, _column(RADIUS + 1, -RADIUS - 1), [("x", "dim")])
    _write(canvas, RADIUS, _column(-RADIUS, 0) - 4, [("y", "dim")])
    for camp in (0, 1):
        panel = _panel(state, camp)
        for row, (text, style) in enumerate(panel, start=rows - len(panel) if camp else 0):
            _write(canvas, row, _WIDTH - 18 if camp else 0, [(text, style)])
    return [_merged(line) for line in canvas] + [[(line, "dim")] for line in _LEGEND]


def _column(x: int, y: int) -> int:
    return _CENTRE + 3 * x + 3 * y // 2


def _write(canvas: Canvas, row: int, column: int, spans: list[Span]) -> None:
    characters = [(character, style) for text, style in spans for character in text][: _WIDTH - column]
    canvas[row][column : column + len(characters)] = characters


def _merged(line: list[Span]) -> list[Span]:
    spans: list[Span] = []
    for character, style in line[: len("".join(text for text, _ in line).rstrip())]:
        if spans and spans[-1][1] == style:
            spans[-1] = (spans[-1][0] + character, style)
        else:
            spans.append((character, style))
    return spans


def _cells(state: State) -> dict[Pos, list[Span]]:
    cells = {pos: [("~", "blue") if pos in ABYSS else ("·", "dim")] for pos in BOARD}
    for camp in (0, 1):
        cells |= {pos: [("+", _COLOURS[camp])] for pos in spawn_points(camp, state.barracks)}
        cells[MIRACLES[camp]] = [("<>", f"bold reverse {_COLOURS[camp]}")]
    for pos, owner in zip(BARRACKS, state.barracks, strict=True):
        cells[pos] = [("#" if owner == NEUTRAL else f"#{owner}", f"bold {_COLOURS[owner]}")]
    for pos in {unit.pos for unit in state.units.values()}:
        lowest, *above = [unit for flying in (False, True) if (unit := state.unit_at(pos, flying))]
        hp = "*" if above and lowest.hp > 9 else str(lowest.hp)  # a cell is three characters wide
        cells[pos] = [_token(lowest, hp), *(_token(unit, "") for unit in above)]
    return cells


def _token(unit: Piece, hp: str) -> Span:
    letter = unit.card.type[0]
    style = f"bold {'underline ' if unit.holy_shield else ''}{_COLOURS[unit.camp]}"
    return (letter.lower() if unit.camp else letter) + hp, style


def _panel(state: State, camp: int) -> list[Span]:
    side, colour = state.sides[camp], _COLOURS[camp]
    status = side.artifact_state.lower() + (
        f" {side.artifact_wait}" if side.artifact_state == COOLING else ""
    )
    return [
        (f"Camp {camp}: {state.miracles[camp]} hp{' *' if state.camp == camp else ''}", f"bold {colour}"),
        (f"mana {side.mana}/{side.max_mana}", colour),
        ("free " + " ".join(f"{stock.type[0]}{stock.free}" for stock in side.stocks), colour),
        (side.artifact.name, colour),
        (f" {status}", colour),
    ]


def describe(before: str | None, seat: int, message: str, after: str | None) -> str:
    if before is None:
        deck = parse_deck(message, seat)
        return f"chooses {', '.join(deck.creatures)} and {deck.artifact}"
    action = parse_action(message, seat, int(before[before.rindex('"round":') + 8 : before.rindex(",")]))
    after = after or before
    if isinstance(action, Move):
        mover = _unit(before, action.mover)
        return f"{_name(mover)} moves from {_cell(mover)} to {name_cell(action.position)}"
    if isinstance(action, Attack):
        attacker = _unit(before, action.attacker)
        if action.target >= FIRST_UNIT_ID:
            return f"{_name(attacker)} attacks {_name(_unit(before, action.target))}{_outcome(before, after)}"
        left = json.loads(after)["map"]["miracles"][action.target]
        return f"{_name(attacker)} hits the miracle for {attacker[_ATK]}, leaving {left} hp"
    if isinstance(action, Summon):
        newest = _units(after).rpartition("],[")[2].split(",")
        return f"summons {_name(newest)}, level {action.level}, at {name_cell(action.position)}"
    if isinstance(action, Use):
        target = action.target
        aim = f"on {_name(_unit(before, target))}" if isinstance(target, int) else f"at {name_cell(target)}"
        artifact = ARTIFACT_NAMES[json.loads(before)["players"][seat][0][0][1]]
        return f"uses {artifact} {aim}{_outcome(before, after)}"
    return "surrenders" if isinstance(action, Surrender) else "ends the round"


def _units(frame: str) -> str:
    """Return the units' text as the encoder wrote it, but for the outer brackets."""
    return frame[len('{"map":{"units":[[') : frame.rindex('],"barracks"') - 1]


def _unit(frame: str, unit_id: int) -> UnitFields:
    start = f"[{unit_id},"
    if not frame.startswith(start, at := len('{"map":{"units":[')):
        at = frame.index(f"],{start}") + 2
    return frame[at + 1 : at + _LONGEST_UNIT].split(",")


def _name(unit: UnitFields) -> str:
    return f"{CREATURE_NAMES[int(unit[_TYPE])]} {unit[0]}"


def _cell(unit: UnitFields) -> str:
    return f"({','.join(unit[_CELL])[1:-1]})"


def _outcome(before: str, after: str) -> str:
    old, new = (units.split("],[") if units else [] for units in (_units(before), _units(after)))
    different = set(old).symmetric_difference(new)
    changed = {row.partition(",")[0]: row.split(",") for row in new if row in different}
    changes = []
    for unit in [row.split(",") for row in old if row in different]:
        if (now := changed.pop(unit[0], None)) is None:
            changes.append(f"{_name(unit)} dies")
        elif gain := int(now[_HP]) - int(unit[_HP]):
            changes.append(f"{_name(unit)} {'gains' if gain > 0 else 'loses'} {abs(gain)} hp")
        elif now[_SHIELD] < unit[_SHIELD]:
            changes.append(f"{_name(unit)} loses its shield")
        elif now[_READY] > unit[_READY]:
            changes.append(f"{_name(unit)} is ready")
    changes += [f"{_name(unit)} appears" for unit in changed.values()]
    return ": " + ", ".join(changes) if changes else ""
