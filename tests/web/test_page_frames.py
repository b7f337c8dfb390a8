"""The quick ways of checking, logging and parsing frames give what the plain ones would."""

import gzip
import json
import os

import pytest

from judger.errors import GameFault
from judger.games.view import parse_frame
from judger.pipes.stray import StrayOutput
from judger_logic.matchlog import LogError, logged_show, read_log
from judger_logic.referee import Show
from tests.games.folders import game_with, play


def showing(show):
    play(game_with(f"return [{show!r}, Finish([0, 0], '')]"), [], [])
    return [logged_show(record) for record in read_log("log.jsonl.gz") if record.get("type") == "frame"]


@pytest.mark.parametrize(
    "frame", [f"{2**64 + 1}", f'{{"a":[-{2**63 + 1}]}}', f"[1,\n{3**99}]", '"\\ud800"', "[1e400]", "[0.1]"]
)
def test_unusual_json_is_taken_and_parsed_exactly(frame):
    assert showing(Show(frame)) == [Show(frame)]
    assert repr(parse_frame(frame)) == repr(json.loads(frame))


@pytest.mark.parametrize("view", ["[NaN]", "{", "", ["0"]])
def test_every_view_is_checked(view):
    with pytest.raises(GameFault, match="must be JSON text"):
        showing(Show("0", {0: "0", 1: view}, "0"))


@pytest.mark.parametrize(
    "show",
    [Show('"all"', {0: '"fog"', 1: '"fog"'}, '"all"'), Show('"all"', {1: '"fog"', 0: '"all"'}, '"fog"')],
)
def test_equal_views_are_logged_once(show):
    assert showing(show) == [show]
    with gzip.open("log.jsonl.gz", "rt") as log:
        (line,) = [line for line in log if '"frame"' in line]
    assert (line.count("fog"), line.count("all")) == (1, 1)


@pytest.mark.parametrize("number", ["1", "-1", "false"])
def test_a_view_that_repeats_nothing_is_damage(number):
    showing(Show("0", public="0"))
    with gzip.open("log.jsonl.gz", "rt") as log, gzip.open("bad.jsonl.gz", "wt") as bad:
        bad.write(log.read().replace('"public":0', f'"public":{number}'))
    with pytest.raises(LogError, match="damaged"):
        list(read_log("bad.jsonl.gz"))


def test_what_one_call_printed_is_not_held_against_the_next():
    with StrayOutput() as stray:
        os.write(1, b"a" * 500)
        assert (stray.take(), stray.take()) == (b"a" * 200, b"")
