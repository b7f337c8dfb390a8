"""Declarations, the codec that follows them, and the built-in games' wires."""

import json
import re
import subprocess
import sys
import textwrap
from dataclasses import dataclass, make_dataclass
from enum import Enum
from itertools import repeat
from pathlib import Path
from typing import Literal
from unittest.mock import Mock

import pytest

from judger.conformance import checks
from judger.errors import BuildFailed, CallerError, GameFault
from judger.games import find_game
from judger.games.new import write_new_game
from judger.kits.declared import declared_by
from judger.kits.examples import examples_of
from judger.kits.languages import LANGUAGES
from judger.kits.page import protocol_page
from judger.kits.starters import starter_files, starter_languages
from judger.match.settings import make_settings
from judger_logic.diamond import messages as diamond
from judger_logic.diamond import wire as diamond_wire
from judger_logic.matchlog import read_log
from judger_logic.messages import Malformed, Messages, Turn
from judger_logic.miracle import actions, cards, parser
from judger_logic.miracle import messages as miracle
from judger_logic.miracle.decoder import decode_state
from judger_logic.netroboter import messages as netroboter
from judger_logic.netroboter import wire as netroboter_wire
from judger_logic.shapes import DeclarationError
from tests.games.folders import nim, play
from tests.kits import awkward
from tests.kits.recorded import recorded


def both_ways(hint, **choices):
    return Messages(hint, hint, [Turn(hint, 1)], **choices)


@pytest.mark.parametrize("value", [*awkward.AWKWARD, awkward.LITERAL], ids=range(3))
def test_what_is_written_reads_the_same(value):
    messages = both_ways(awkward.Awkward)
    assert messages.decode(text := messages.encode(value)) == value
    assert list(json.loads(text))[:2] == ["class", "from"]


@dataclass
class Go:
    cells: list[tuple[int, int]]
    speed: float = 1.0
    name: str | None = None
    type: Literal["go"] = "go"


@dataclass
class Stop:
    type: Literal["stop"] = "stop"


ORDERS = Messages(int, Go | Stop, [Turn(int, 1)])


def test_a_reply_may_leave_out_defaults_and_add_keys():
    assert ORDERS.decode('{"type":"go","cells":[[1,2]],"more":1}') == Go([(1, 2)])


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "The message must be JSON"),
        ("[" * 100_000, "The message must be JSON"),
        ('{"type":"SECRET"}', "The message must be one of Go, Stop"),
        ('{"type":"go"}', "`cells` must be a list"),
        ('{"type":"go","cells":[[1]]}', "`cells[0]` must be a list of 2"),
        ('{"type":"go","cells":[[1,true]]}', "`cells[0][1]` must be a whole number of at most 64 bits"),
        (f'{{"type":"go","cells":[[1,{2**63}]]}}', "`cells[0][1]` must be a whole number of at most 64 bits"),
        ('{"type":"go","cells":[],"speed":NaN}', "`speed` must be a number"),
        ('{"type":"go","cells":[],"name":"\\ud800"}', "`name` must be text"),
    ],
    ids=range(9),
)
def test_a_malformed_reply_is_explained(text, reason):
    with pytest.raises(Malformed) as caught:
        ORDERS.decode(text)
    assert str(caught.value) == reason


def test_a_referee_cannot_send_what_it_did_not_declare():
    with pytest.raises(Malformed, match=r"`cells\[0\]\[0\]` must be a whole number"):
        both_ways(Go).encode(Go([(1.5, 2)]))


@dataclass
class Tree:
    children: list["Tree"]


@pytest.mark.parametrize(
    ("hint", "words"),
    [
        (set[int], "State.x: a message cannot hold set[int]"),
        (list, "State.x: a message cannot hold list"),
        (tuple[int, str], "cannot hold tuple[int, str]"),
        (int | str, "a union may hold only"),
        (dict[float, int], "the keys of a dict"),
        (Enum("Mixed", {"A": 1, "B": "b"}), "Mixed: the values must be"),
        (Tree, "Tree holds itself"),
        ("Nowhere", "State has an annotation that is unknown"),
        (make_dataclass("A", [("x", int)]) | make_dataclass("B", [("x", int)]), "cannot be told apart"),
    ],
)
def test_a_type_that_no_kit_could_follow_is_refused(hint, words):
    with pytest.raises(DeclarationError, match=re.escape(words)):
        both_ways(make_dataclass("State", [("x", hint)]))


def test_a_wrong_default_is_named_without_our_own_calls():
    with pytest.raises(
        DeclarationError, match=r"State\.say: its default must be text, but is None"
    ) as caught:
        both_ways(make_dataclass("State", [("say", str, None)]))
    assert caught.traceback[-1].path.name == "messages.py"


def test_a_reply_that_its_own_class_refuses_is_malformed():
    @dataclass
    class Take:
        stones: int

        def __post_init__(self):
            if self.stones > 3:
                raise ValueError(self.stones)

    with pytest.raises(Malformed, match="must be a valid Take"):
        both_ways(Take).decode('{"stones":4}')


def test_bots_and_miracles_referee_load_no_declarations():
    modules = "judger_sdk.miracle, judger_sdk.diamond, judger_sdk.netroboter, judger_logic.miracle.referee"
    script = f"import sys, {modules}; print('judger_logic.shapes' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script]).strip() == b"False"


def test_words_are_flat():
    with pytest.raises(DeclarationError, match="Go cannot be written in words"):
        both_ways(Go, words=True)


def nim_with(turn):
    source = f"""
        from dataclasses import dataclass
        from judger_logic.messages import *

        @dataclass
        class State:
            pile: int
            words: list[str]

        MESSAGES = Messages(State, int, [{turn}])
    """
    Path(nim(), "messages.py").write_text(textwrap.dedent(source))
    return find_game("nim")


@pytest.mark.parametrize(
    ("turn", "words"),
    [
        ("Turn(State, 1)", "answer to State is missing"),
        ("Turn(State, 1, 'one')", "must be a whole number of at most 64 bits, but is 'one'"),
        ("Turn(State, 1, copy_of('heap'))", "takes heap, which is no field"),
        ("Turn(State, 1, any_of('pile'))", "which is no list"),
        ("Turn(State, 1, any_of('words'))", "which has another type"),
        ("Turn(State, 1, first_empty('words'))", "no list that may hold None"),
        ("Turn(State, 1, lambda state: 1)", "not a class or a function"),
        ("Turn(State, 1, 1)], examples=[State('x', [])", "example of State is wrong: `pile` must be"),
        ("Turn(State, 1, 1)], examples=State(1, []), words=not [1", "must be a list of messages"),
        ("Turn(State, 0, 1)", "needs a number of seconds"),
        ("Turn(State, 1, 1, per='round')", "none of its fields"),
        ("Turn(str, 1, 1)", "is not among the messages"),
    ],
)
def test_a_wrong_turn_is_the_games_fault(turn, words):
    with pytest.raises(GameFault, match=words):
        starter_files(nim_with(turn), "go")


def test_a_game_that_declares_nothing_has_no_kits():
    game = find_game(nim())
    assert starter_languages(game) == [] and protocol_page(game) is None
    with pytest.raises(CallerError, match="declares no messages"):
        starter_files(game, "go")


def test_a_games_own_starter_wins():
    game = find_game("miracle")
    assert starter_languages(game) == list(LANGUAGES)
    assert [one for one in LANGUAGES if "PROTOCOL.md" not in starter_files(game, one)] == ["python", "cpp"]


@pytest.mark.parametrize("name", ["miracle", "diamond", "netroboter", "lanterns"])
def test_the_page_has_an_example_of_every_message(name):
    write_new_game(Path("lanterns"))
    game = find_game(name)
    declared, page = declared_by(game), protocol_page(game)
    codecs = (declared.messages.to_bot, declared.messages.from_bot)
    for codec, examples in zip(codecs, examples_of(game, declared), strict=True):
        for kind in codec.shape.alternatives:
            assert f"### {kind.name}\n" in page and f"    {examples[kind]}\n" in page
            assert type(codec.decode(examples[kind])) is kind.cls


def test_the_template_refuses_with_its_declaration():
    write_new_game(Path("lanterns"))
    play("lanterns", repeat(b"up"), repeat(b" wait\n"), options={"rounds": 1})
    reasons = [record["reason"] for record in read_log("log.jsonl.gz") if record.get("type") == "refusal"]
    assert reasons == ["The message must be one of north, south, west, east, wait"]


@pytest.mark.parametrize("game", [miracle, diamond, netroboter], ids=lambda game: game.__package__)
def test_released_logs_are_as_the_declarations_say(game):
    texts = recorded(game.__package__.rpartition(".")[2])
    assert len(texts) > 5
    for text in texts:
        assert game.MESSAGES.encode(game.MESSAGES.to_bot.decode(text)) == text


def test_miracles_fields_mean_what_its_rules_do():
    for text in (text for text in recorded("miracle") if "map" in text):
        state, real = miracle.MESSAGES.to_bot.decode(text), decode_state(json.loads(text))
        for unit in state.map.units:
            piece = real.units[unit.id]
            card = piece.card
            assert (unit.camp, unit.position, unit.attack) == (piece.camp, piece.pos, piece.atk)
            assert (unit.hp, unit.max_hp, unit.can_move) == (piece.hp, piece.max_hp, piece.ready)
            assert (unit.cost, unit.steps, unit.cool_down) == (card.cost, card.max_move, card.cool_down)
            assert (unit.level, unit.flying, unit.hits_flyers) == (card.level, card.flying, card.atk_flying)
            assert unit.reach == (card.min_atk_range, card.max_atk_range)
        for player, side in zip(state.players, real.sides, strict=True):
            assert (player.mana, player.max_mana) == (side.mana, side.max_mana)
            assert player.artifacts[0].rounds_to_cool == side.artifact_wait
            assert [copies.free for copies in player.copies] == [stock.free for stock in side.stocks]


def test_miracles_enums_are_its_tables():
    def plain(names):
        return [re.sub("[_ ]", "", name).lower() for name in names]

    assert plain(miracle.Creature.__members__) == plain(cards.CREATURE_NAMES)
    assert plain(miracle.ArtifactKind.__members__) == plain(cards.ARTIFACT_NAMES)
    assert list(miracle.CreatureName) == cards.DECK_CREATURES
    assert list(miracle.ArtifactName) == cards.ARTIFACT_NAMES


def test_miracles_parser_reads_every_declared_action():
    game = find_game("miracle")
    _, examples = examples_of(game, declared_by(game))
    texts = {kind.name: text for kind, text in examples.items()}
    deck = texts.pop("Init")
    assert parser.parse_deck(deck, json.loads(deck)["player"]).artifact == "HolyLight"
    parsed = {
        name: parser.parse_action(text, json.loads(text)["player"], json.loads(text)["round"])
        for name, text in texts.items()
    }
    assert parsed == {
        "Summon": actions.Summon("Archer", 1, (-6, 6, 0)),
        "Move": actions.Move(3, (-4, 5, -1)),
        "Attack": actions.Attack(3, 4),
        "UseOnCell": actions.Use(0, (-4, 5, -1)),
        "UseOnUnit": actions.Use(0, 3),
        "EndRound": actions.EndRound(),
        "Surrender": actions.Surrender(),
    }


def test_the_other_referees_read_every_declared_action():
    assert diamond_wire.decode_reply(diamond.MESSAGES.from_bot.encode(diamond.Place(7))) == 7
    game = find_game("netroboter")
    _, examples = examples_of(game, declared_by(game))
    verbs = {netroboter_wire.decode_request(text)[0] for text in examples.values()}
    assert verbs == netroboter_wire._GRAMMAR.keys()


def test_a_starter_whose_toolchain_is_missing_is_a_note_and_no_passed_check(monkeypatch):
    monkeypatch.setattr(checks._Tests, "all", lambda tests: [("go plays", lambda: tests._kit_plays("go"))])
    lack = BuildFailed("It needs go.", "", lacks_tool=True)
    monkeypatch.setattr("judger.conformance.kits.play_match", Mock(side_effect=lack))
    report = checks.check_game(make_settings("diamond"))
    assert report.checks == []
    assert "The starter for go was not tried" in report.notes[0]
