import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judger_logic.miracle.parser import parse_action, parse_deck
from judger_logic.referee import Ignore, Listen, Message, Refuse, Round
from judger_sdk.miracle import Attack, EndRound, IllegalAction, Move, Summon, Surrender, Use
from tests.logic.miracle.games import init, message, started_referee

VALID = [
    message(0, 0, "summon", type="Archer", level=1, position=[-6, 6, 0]),
    message(0, 0, "move", mover=3, position=[-4, 4, 0]),
    message(0, 0, "attack", attacker=3, target=1),
    message(0, 0, "use", card=0, target=[0, 0, 0]),
    init(0),
]


def raw(operation="move", parameters='{"mover":3,"position":[0,0,0]}', player="0", round="0"):
    envelope = f'"player":{player},"round":{round},"operation_type":"{operation}"'
    return f'{{{envelope},"operation_parameters":{parameters}}}'


@pytest.mark.parametrize(
    ("text", "action"),
    [
        (
            raw(parameters='{"mover":3.0,"position":["1",-1.0,"-0"]}', player='"0"', round="0.0"),
            Move(3, (1, -1, 0)),
        ),
        (raw("ATTACK", '{"attacker":"3","target":1e0,"extra":[]}'), Attack(3, 1)),
        (raw("Summon", '{"type":"Archer","level":"2","position":[0,0,0]}'), Summon("Archer", 2, (0, 0, 0))),
        (raw("use", '{"card":0,"target":"7"}'), Use(0, 7)),
        (raw("use", '{"card":0,"target":[1,2,-3]}'), Use(0, (1, 2, -3))),
        (raw("EndRound", "null") + "\n", EndRound()),
        ('{"player":0,"round":0,"operation_type":"surrender","why":"lost"}', Surrender()),
    ],
)
def test_loose_spellings_are_read(text, action):
    assert repr(parse_action(text, 0, 0)) == repr(action)


@pytest.mark.parametrize(
    "number",
    ["3.5", "true", "null", '"x"', '"\u0663"', "[3]", "{}", "NaN", "-Infinity", "1e308", "1e999", "9" * 900],
)
def test_what_is_no_whole_number_is_malformed(number):
    for text in (
        raw(parameters=f'{{"mover":{number},"position":[0,0,0]}}'),
        raw(parameters=f'{{"mover":3,"position":[{number},-1,0]}}'),
        raw(round=number),
    ):
        with pytest.raises(IllegalAction) as caught:
            parse_action(text, 0, 0)
        assert caught.value.code == "malformed"


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("", "malformed"),
        ("[]", "malformed"),
        ("[" * 1024, "malformed"),
        ("[" * 100_000, "malformed"),
        ("\ufffd\x1b[2J", "malformed"),
        (raw(player="[" * 450 + "]" * 450), "malformed"),
        (raw(parameters="null"), "malformed"),
        (raw(parameters='{"mover":3,"position":[1,1,1]}'), "malformed"),
        (raw(parameters='{"mover":3,"position":[0,0]}'), "malformed"),
        (raw("summon", '{"type":["Archer"],"level":1,"position":[-6,6,0]}'), "malformed"),
        (raw("summon", '{"type":"\\ud800","level":1,"position":[-6,6,0]}'), "not in deck"),
        (raw("\\ud800"), "unknown operation"),
        (raw("startround"), "unknown operation"),
        (raw("forbid"), "unknown operation"),
        (raw("select"), "unknown operation"),
        (init(0), "unknown operation"),
        (raw("endround", player="1"), "wrong player"),
        (raw("endround", round="1"), "wrong round"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_hostile_messages_are_only_illegal_actions(text, code):
    referee, opened = started_referee()
    refusal, *rest = referee.handle(Message(0, text), 0)
    assert refusal.code == code
    assert_fit_to_print(refusal.reason)
    assert rest == [opened[2], Listen(0, 1024)]


def assert_fit_to_print(reason):
    assert reason.isascii() and reason.isprintable() and len(reason) < 400


def assert_handled(referee, text):
    first = referee.handle(Message(0, text), 0)[0]
    if isinstance(first, Refuse):
        assert_fit_to_print(first.reason)
    try:
        parse_deck(text, 0)
    except IllegalAction as illegal:
        assert_fit_to_print(illegal.reason)
    return first


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.integers(-8, 8) | st.floats() | st.text(st.characters()),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=5,
)


@given(st.sampled_from(VALID), st.data(), values)
def test_any_value_in_any_field_is_played_or_refused(valid, data, value):
    fields = json.loads(valid)
    place = data.draw(st.sampled_from([fields, fields["operation_parameters"]]))
    place[data.draw(st.sampled_from(list(place)))] = value
    assert_handled(started_referee(opening=1)[0], json.dumps(fields))


@given(st.text())
def test_any_text_is_refused(text):
    assert isinstance(assert_handled(started_referee()[0], text), Refuse)


def test_mangled_messages_are_played_or_refused():
    rng, codes = random.Random(1), set()
    scraps = [*'[]{}",:-.e0123456789\\\0\ud800', "NaN", "true", "null", "9" * 400, "[" * 300, ""]
    referee, _ = started_referee(opening=1)
    for _ in range(5000):
        text = rng.choice(VALID)
        for _ in range(rng.randint(1, 2)):
            at = rng.randrange(len(text))
            text = text[:at] + rng.choice(scraps) + text[at + rng.randint(0, 2) :]
        codes.add(getattr(assert_handled(referee, text), "code", "accepted"))
    assert codes >= {"accepted", "malformed", "wrong round", "no such unit", "not in deck"}


def test_actions_and_commands_of_different_types_differ():
    assert Attack(0, 5) != Use(0, 5)
    assert not Attack(0, 5) == Use(0, 5)  # noqa: SIM201
    assert len({Attack(0, 5), Use(0, 5), Attack(0, 5)}) == 2
    assert Ignore(1) != Round(1)
    assert Round(1) == Round(1)
