"""Offers Miracle's decks and legal actions to a person."""

import json
from collections.abc import Sequence

from judger_logic.menu import Choice, Menu
from judger_logic.miracle.actions import Action, Attack, Deck, EndRound, Move, Summon, Surrender, Use
from judger_logic.miracle.board import MIRACLES, Pos, name_cell
from judger_logic.miracle.cards import ARTIFACT_NAMES, CREATURES, DECK_CREATURES, DECK_SIZE
from judger_logic.miracle.decoder import decode_state
from judger_logic.miracle.legal import legal_actions
from judger_logic.miracle.replies import encode_action, encode_deck
from judger_logic.miracle.state import State


def menu(seat: int, heard: Sequence[str]) -> Menu:
    frame = json.loads(heard[-1])
    if "map" in frame:
        return _Round(decode_state(frame)).menu()
    return Menu("Choose an artifact", [Choice(name, _deck(seat, name, [])) for name in ARTIFACT_NAMES])


def _deck(camp: int, artifact: str, creatures: list[str]) -> Menu | str:
    if len(creatures) == DECK_SIZE:
        return encode_deck(camp, Deck(artifact, tuple(creatures)))
    names = [name for name in DECK_CREATURES if name not in creatures]
    choices = [Choice(name, _deck(camp, artifact, [*creatures, name])) for name in names]
    return Menu(f"Choose creature {len(creatures) + 1} of {DECK_SIZE}", choices)


class _Round:
    def __init__(self, state: State) -> None:
        self._state = state

    def menu(self) -> Menu:
        state = self._state
        orders: dict[int, list[Choice]] = {}  # by unit
        summons: dict[str, dict[int, list[Choice]]] = {}  # by creature and level
        uses = []
        for action in legal_actions(state):
            match action:
                case Move(mover, cell):
                    orders.setdefault(mover, []).append(self._aim("Move to", action, cell))
                case Attack(attacker, target):
                    orders.setdefault(attacker, []).append(self._aim("Attack", action, target))
                case Summon(creature, level, cell):
                    levels = summons.setdefault(creature, {})
                    levels.setdefault(level, []).append(self._aim("Summon at", action, cell))
                case Use(_, aim):
                    uses.append(self._aim("Aim at", action, aim))
        choices = [
            Choice(str(state.units[unit]), Menu("Move or attack", targets), state.units[unit].pos)
            for unit, targets in orders.items()
        ]
        choices += [Choice(creature, _levels(creature, levels)) for creature, levels in summons.items()]
        if uses:
            choices.append(Choice(state.sides[state.camp].artifact.name, Menu("Choose its target", uses)))
        mana = state.sides[state.camp].mana
        prompt = f"Choose a unit or a card. You have {mana} mana" if choices else "Nothing more can be done"
        surrender = Menu("Are you sure?", [Choice("Yes, surrender", self._text(Surrender()))])
        endings = Choice("End the round", self._text(EndRound())), Choice("Surrender", surrender)
        return Menu(prompt, [*choices, *endings])

    def _aim(self, verb: str, action: Action, target: Pos | int) -> Choice:
        if isinstance(target, tuple):
            name, cell = name_cell(target), target
        elif unit := self._state.units.get(target):
            name, cell = str(unit), unit.pos
        else:
            name, cell = "the miracle", MIRACLES[target]
        return Choice(f"{verb} {name}", self._text(action), cell)

    def _text(self, action: Action) -> str:
        return encode_action(self._state, action)


def _levels(creature: str, levels: dict[int, list[Choice]]) -> Menu:
    choices = []
    for level, cells in levels.items():
        card = CREATURES[creature][level]
        label = f"Level {level}: {card.cost} mana, {card.atk} attack, {card.max_hp} hp"
        choices.append(Choice(label, Menu("Choose a spawn point", cells)))
    return Menu("Choose its level", choices)
