"""Miracle in a terminal and in words."""

import json
from functools import lru_cache
from typing import Any

from judger_logic.games import Span
from judger_logic.miracle.actions import Attack, EndRound, Move, Summon, Surrender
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
from judger_logic.miracle.cards import COOLING
from judger_logic.miracle.decoder import decode_piece, decode_state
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


def draw(frame: Any) -> list[list[Span]]:
    return draw_state(decode_state(frame))


def draw_state(state: State) -> list[list[Span]]:
    """A row for each y. The board leans, which leaves a corner free for each camp's figures."""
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
    action = parse_action(message, seat, int(before.rpartition('"round":')[2].partition(",")[0]))
    if isinstance(action, EndRound | Surrender):
        return "surrenders" if isinstance(action, Surrender) else "ends the round"
    old, after = _rows(before), after or before
    if isinstance(action, Move):
        mover = _unit(old, action.mover)
        return f"{mover} moves from {name_cell(mover.pos)} to {name_cell(action.position)}"
    new = _rows(after)
    if isinstance(action, Summon):
        return f"summons {_piece(new[-1])}, level {action.level}, at {name_cell(action.position)}"
    if isinstance(action, Attack):
        attacker = _unit(old, action.attacker)
        if action.target >= FIRST_UNIT_ID:
            return f"{attacker} attacks {_unit(old, action.target)}{_outcome(old, new)}"
        left = json.loads(after)["map"]["miracles"][action.target]
        return f"{attacker} hits the miracle for {attacker.atk}, leaving {left} hp"
    target = action.target
    aim = f"on {_unit(old, target)}" if isinstance(target, int) else f"at {name_cell(target)}"
    return f"uses {decode_state(json.loads(before)).sides[seat].artifact.name} {aim}{_outcome(old, new)}"


def _rows(frame: str) -> list[str]:
    """Each unit's text, as the encoder wrote it but for the outer brackets."""
    units = frame[len('{"map":{"units":[') : frame.rindex('],"barracks"')]
    return units[1:-1].split("],[") if units else []


@lru_cache(maxsize=256)
def _piece(row: str) -> Piece:
    return decode_piece(json.loads(f"[{row}]"))


def _unit(rows: list[str], unit_id: int) -> Piece:
    start = f"{unit_id},"
    return _piece(next(row for row in rows if row.startswith(start)))


def _outcome(old: list[str], new: list[str]) -> str:
    changed = {unit.id: unit for unit in (_piece(row) for row in new if row not in old)}
    changes = []
    for unit in (_piece(row) for row in old if row not in new):
        if (now := changed.pop(unit.id, None)) is None:
            changes.append(f"{unit} dies")
        elif now.hp != unit.hp:
            changes.append(f"{unit} {'gains' if now.hp > unit.hp else 'loses'} {abs(now.hp - unit.hp)} hp")
        elif unit.holy_shield and not now.holy_shield:
            changes.append(f"{unit} loses its shield")
        elif now.ready and not unit.ready:
            changes.append(f"{unit} is ready")
    changes += [f"{unit} appears" for unit in changed.values()]
    return ": " + ", ".join(changes) if changes else ""
