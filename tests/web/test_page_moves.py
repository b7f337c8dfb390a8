"""No replay leaves out a move, and floods of refused messages stay bounded."""

import json
import random
from dataclasses import replace
from unittest.mock import patch

import pytest

from judger.replay.timeline import MAX_REFUSALS_PER_ROUND, Timeline, load_timeline, timeline_of
from judger.replay.transcript import transcript
from judger.web import payload
from judger.web.payload import EVERYONE, ORGANISER, pack_for
from tests.browser import unpacked
from tests.support import ROOT

DIAMOND = load_timeline(ROOT / "tests/replay/data/v1-diamond.jsonl.gz")


def timeline_with(records, has_board=True):
    """Builds the timeline of a two-seat game that has no view.py."""
    header = DIAMOND.header | {"game": "elsewhere"}
    with patch.object(Timeline, "has_board", has_board):
        timeline = timeline_of(iter([header, *({"t": 0.0} | record for record in records)]))
    return replace(timeline, game=DIAMOND.game if has_board else None)


def message(seat, text):
    return {"type": "message", "seat": seat, "text": text}


def refusal(seat):
    return {"type": "refusal", "seat": seat, "reason": "no"}


def simultaneous(rounds, noise):
    for number in range(rounds):
        yield {"type": "round", "number": number}
        for seat in (0, 1):
            yield from (message(seat, f"bad {number}"), refusal(seat))
            yield message(seat, f"move {number} {noise.randbytes(200).hex()}")
            yield {"type": "stderr", "seat": seat, "text": noise.randbytes(200).hex()}
        yield {"type": "frame", "text": json.dumps([number])}


@pytest.mark.parametrize("has_board", [True, False])
@pytest.mark.parametrize("audience", [ORGANISER, [0], EVERYONE])
def test_every_move_is_kept_whole_however_little_room_there_is(monkeypatch, has_board, audience):
    monkeypatch.setattr(payload, "_MAX_EXTRAS_PACKED", 0)
    timeline = timeline_with(simultaneous(120, random.Random(1)), has_board)
    steps = unpacked(pack_for(timeline, audience))["views"][0]["steps"]
    moves = [(step[1], step[4]) for step in steps if step[1] is not None and step[5] is None]
    readers = (0, 1) if audience == ORGANISER else audience
    expected = [(s.seat, s.message if s.seat in readers else None) for s in timeline.steps if s.is_move]
    assert moves == expected and len(moves) == 240
    assert sum(step[5] is not None for step in steps) == 100


def test_large_positions_do_not_crowd_out_prints():
    noise = random.Random(1)
    frames = [{"type": "frame", "text": json.dumps(noise.randbytes(100_000).hex())} for _ in range(8)]
    timeline = timeline_with([*frames, {"type": "stderr", "seat": 0, "text": "x" * 5000}])
    document = unpacked(pack_for(timeline, [0]))
    assert len(document["frames"]) == 8 and document["turns"][0][4] == "x" * 5000


def test_a_flood_of_long_moves_is_shortened_and_none_is_lost(monkeypatch):
    monkeypatch.setattr(payload, "_MAX_MOVE_TEXT", 1000)
    timeline = timeline_with(message(0, f"{number}" * 500) for number in range(10))
    _, *steps = unpacked(pack_for(timeline, [0]))["views"][0]["steps"]
    assert [step[4] for step in steps] == [
        f"{str(number) * 50} [… 400 characters left out …] {str(number) * 50}" for number in range(10)
    ]


def test_two_seats_that_flood_by_turns_are_counted_and_their_moves_kept():
    flood = [one for n in range(1000) for one in (message(n % 2, f"bad {n}"), refusal(n % 2))]
    moves = [message(0, "left"), message(1, "right")]
    timeline = timeline_with([{"type": "round", "number": 0}, *flood[:1000], *moves, *flood[1000:]])
    refused = [step for step in timeline.steps if step.refusal]
    assert len(refused) == MAX_REFUSALS_PER_ROUND
    assert [sum(step.repeats for step in refused if step.seat == seat) for seat in (0, 1)] == [500, 500]
    assert [line.split()[-1] for line in transcript(timeline) if line.endswith(("left", "right"))] == [
        "left",
        "right",
    ]


def test_a_late_refusal_finds_its_message_however_much_came_between():
    timeline = timeline_with([message(0, "bad"), *(message(1, f"{n}") for n in range(300)), refusal(0)])
    assert [step.message for step in timeline.steps if step.refusal] == ["bad"]


@pytest.mark.parametrize(("places", "winners"), [([1, 3, 1, 3], [0, 2]), ([1, 1, 1], []), ([2, 1], [1])])
def test_a_shared_first_place_is_a_win_unless_all_share_it(places, winners):
    players = [DIAMOND.result["players"][0] | {"place": place} for place in places]
    timeline = replace(DIAMOND, result=DIAMOND.result | {"players": players, "winner": None})
    assert unpacked(pack_for(timeline, EVERYONE))["result"]["winners"] == winners


def test_the_terminal_lists_marks_beside_the_prints():
    printed = 'hello\n@judger {"mark":[1,2],"label":"ambush"}\n@judger {"mark":"nowhere"}\n'
    timeline = timeline_with([{"type": "stderr", "seat": 0, "text": printed}])
    lines = [line.split(maxsplit=1)[1] for line in transcript(timeline) if line.startswith("  ")]
    assert lines == ["prints: hello", "marks [1, 2]: ambush"]
