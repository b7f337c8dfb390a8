"""`BOT,name=value`, from the user's words to the bot."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judger.bots.params import checked_params, params_json, parse_params, spell_params
from judger.bots.snapshot import as_argument, find_source, take_snapshot
from judger.errors import CallerError
from judger.games import find_game
from tests.building.test_snapshot import lay_out
from tests.sandboxes import printed, write_bot
from tests.support import judger_json


def test_values_have_types():
    params = parse_params(',a=3,b=-0.5,c=1e3,d=True,e=rush,f=007,g=nan,h=x y,i="1,j=2",k=')
    wanted = {"a": 3, "b": -0.5, "c": 1e3, "d": True, "e": "rush", "f": "007", "g": "nan", "h": "x y"}
    assert params_json(params) == json.dumps({**wanted, "i": "1,j=2", "k": ""})


values = st.one_of(st.booleans(), st.integers(-(2**63), 2**63), st.floats(-1e300, 1e300), st.text())


@given(st.dictionaries(st.sampled_from(["a", "深度", "w.1"]), values))
def test_spelling_reads_back(params):
    assert params_json(parse_params(spell_params(params))) == params_json(params)


@pytest.mark.parametrize(
    "text", [",", ",a", ",=1", ",a=1,", ",a=1,a=2", ",a=1e999", ",a=" + "9" * 5000, ",a=1,b"]
)
def test_bad_parameters_are_explained(text):
    with pytest.raises(CallerError, match="parameter"):
        parse_params(text)


def test_values_from_python_are_checked():
    for params in ({"a": [1]}, {"a b": 1}, {"a": float("nan")}):
        with pytest.raises(CallerError, match="parameter"):
            checked_params(params)


@pytest.mark.parametrize(
    ("argument", "name", "path", "params"),
    [
        ("a.py,x=1", "a,x=1", "a.py", {"x": 1}),
        ("v2=a.py,x=1", "v2", "a.py", {"x": 1}),
        ("Doe, J=a.py", "Doe, J", "a.py", {}),
        ("a.py,x=2", "a.py,x=2", "a.py,x=2", {}),
        ("a.py,x=2,y=3", "a.py,x=2,y=3", "a.py,x=2", {"y": 3}),
        ("a.py,x=a.py", "a,x=a.py", "a.py", {"x": "a.py"}),
        ("n=sample:s,x=1", "n", "samples/s", {"x": 1}),
    ],
)
def test_naming_a_bot(argument, name, path, params):
    lay_out({"a.py": "", "a.py,x=2/main.py": "", "samples/s/main.py": ""})
    samples = {"s": Path("samples/s")}
    source = find_source(argument, samples)
    assert source == (name, Path(path).resolve(), params)
    assert as_argument(source, samples) == argument


@pytest.mark.parametrize("argument", ["gone,x=1", "n=gone,x=1", "n=gone"])
def test_a_missing_bot_is_named_without_its_parameters(argument):
    with pytest.raises(CallerError, match=r"no file or folder gone\. "):
        find_source(argument, find_game().samples)


def test_variants_share_a_copy_and_differ_in_identity():
    lay_out({"a.py": ""})
    bots = [
        take_snapshot(find_source(f"a.py{text}")) for text in ("", ",x=1", ",x=1.0", ",x=true", ",x=1,y=2")
    ]
    assert len({bot.folder for bot in bots}) == 1 and len({bot.identity for bot in bots}) == 5
    assert take_snapshot(find_source("a.py,y=2,x=1")).identity == bots[-1].identity


def test_each_seat_gets_its_own():
    write_bot("print(os.environ['JUDGER_PARAMS'], file=sys.stderr, flush=True)")
    log = judger_json("match", "bot.py,threat=0.5,deep=true", "bot.py")["log"]
    assert [json.loads(printed(log, seat)) for seat in (0, 1)] == [{"threat": 0.5, "deep": True}, {}]
