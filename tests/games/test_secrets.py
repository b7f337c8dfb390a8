"""Who sees what: a seat's view, the public's, and one seat's side of a log."""

import gzip
import json
from itertools import repeat
from pathlib import Path

import pytest

from judger.games import find_game
from judger.games.new import write_new_game
from judger.replay.logs import verify_log
from judger.replay.side import write_side
from judger.replay.timeline import load_timeline
from judger.replay.transcript import transcript
from judger.replay.views import PUBLIC, seen_by
from judger_logic.referee import Show
from tests.games.folders import NIM_BOT, game_with, nim, nim_logic, play
from tests.support import ROOT, judger, judger_json

LOG = "log.jsonl.gz"


def captions(timeline):
    return [step.caption for step in timeline.steps]


@pytest.mark.parametrize(
    ("show", "seen"),
    [
        (Show("all"), ["all", "all", "all"]),
        (Show("all", seats={0: "fog"}), ["fog", None, None]),
        (Show("all", seats={}), [None, None, None]),
        (Show("all", public="some"), ["some", "some", "some"]),
        (Show("all", seats={1: "all"}, public="some"), ["some", "all", "some"]),
    ],
)
def test_naming_any_view_makes_the_frame_a_secret(show, seen):
    assert [show.seen_by(viewer) for viewer in (0, 1, PUBLIC)] == seen


def test_messages_are_private_unless_declared():
    play(nim(), repeat(b"1"), repeat(b"2"))
    whole = load_timeline(LOG)
    public, own = seen_by(whole, PUBLIC), seen_by(whole, 0)
    assert [step.frame for step in public.steps] == [step.frame for step in whole.steps]
    assert not any("takes" in caption for caption in captions(public))
    assert "takes 1" in captions(own) and "takes 2" not in captions(own)


@pytest.mark.parametrize(
    ("public", "caption"), [(", public='\"BACKS\"'", "finds backs"), ("", "sends a message")]
)
def test_a_caption_is_made_from_the_frames_that_its_reader_sees(public, caption):
    body = f"""
    show = Show('"WHOLE"', seats={{0: '"MINE"'}}{public})
    return [show, Listen(0, 9, 5)] if isinstance(event, Start) else [show, Finish([1, 0], "")]
    """
    game = game_with(body, "messages=Audience.PUBLIC")
    Path(game, "view.py").write_text(
        "def describe(before, seat, text, after): return 'finds ' + after.lower()"
    )
    play(game, [b"dig"], [])
    whole = load_timeline(LOG)
    write_side(LOG, 0, "side")
    seen = whole, seen_by(whole, 0), load_timeline("side"), seen_by(whole, PUBLIC)
    assert [captions(one)[-1] for one in seen] == ["finds whole", "finds mine", "finds mine", caption]


def test_chat_of_digits_stays_at_the_table():
    said = [b"CS_CHAT 31337", b'CS_CHAT "31337 5"', b'CS_NICK "31337"', b"CS_PRO 1", b"CS_SEL r"]
    said += [b"CS_DIR %d" % direction for direction in range(4)]
    play("netroboter", said, [b"CS_ABD"], options={"rounds": 1})
    whole = load_timeline(LOG)
    assert "31337" not in repr(seen_by(whole, PUBLIC).steps) and "bids 1" in captions(seen_by(whole, PUBLIC))
    assert "says 31337" in captions(seen_by(whole, 1))
    assert "Seat 0 misses the target within its bid" in captions(whole)


def test_only_its_holder_sees_the_next_pawn():
    play("diamond", *([b'{"cell":%d}' % cell for cell in range(seat, 12, 2)] for seat in (0, 1)))
    whole = load_timeline(LOG)
    for viewer in (0, 1, PUBLIC):
        frames = [json.loads(step.frame) for step in seen_by(whole, viewer).steps[:-1]]
        assert all((frame["pawn"] is not None) == (frame["camp"] == viewer) for frame in frames)
    assert verify_log(LOG).status == "verified"


def test_a_side_holds_nothing_hidden():
    body = """
    if isinstance(event, Start):
        return [Round(0), Show('"WHOLE"', seats={0: '"MINE"', 1: '"THEIRS"'}),
                Send(0, "TO ME"), Send(1, "TO THEM"), Listen(1, 99, 5)]
    if event.seat == 1:
        return [Refuse(1, "bad", event.text), Listen(0, 99, 5)]
    return [Finish([1, 0], "over", {1: ("IA", "THEIR CAUSE")})]
    """
    play(game_with(body), [b"FROM ME"], [b"FROM THEM"], seed=987654321)
    write_side(LOG, 0, "side")
    written = gzip.decompress(Path("side").read_bytes()).decode()
    for text in (written, repr(seen_by(load_timeline(LOG), 0).steps), repr(load_timeline("side").steps)):
        assert all(word in text for word in ("MINE", "TO ME", "FROM ME"))
        assert not any(word in text for word in ("WHOLE", "THEIR", "THEM", "987654321"))
    assert verify_log("side").status == "unverifiable"


def test_a_side_works_in_debug_and_replay():
    write_new_game(Path("cycles"))
    for name in "ab":
        source = Path("cycles/samples/random/main.py").read_text()
        Path(f"{name}.py").write_text(
            source.replace(
                "Bot().run()", f"import sys; print('{name} WAS HERE', file=sys.stderr); Bot().run()"
            )
        )
    judger("match", "--game", "cycles", "a.py", "b.py", "--option", "rounds=8", "--seed", 1, "--out", LOG)
    write_side(LOG, 1, "side")
    shown = judger("replay", "side").stdout
    assert "b WAS HERE" in shown and "a WAS HERE" not in shown and "seed" not in shown
    assert "all 8 actions are as in the log" in judger("debug", "b.py", "side").stdout


@pytest.mark.parametrize("game", ["miracle", "diamond", "netroboter", "outside"])
def test_a_side_of_an_old_log_reads_as_the_seats_view(game):
    log = ROOT / f"tests/replay/data/v1-{game}.jsonl.gz"
    write_side(log, 1, "side")
    assert list(transcript(load_timeline("side"))) == list(transcript(seen_by(load_timeline(log), 1)))


def test_a_logics_frames_and_prints_show_but_are_public_only_if_declared():
    judger_json("match", "--logic", nim_logic(), NIM_BOT, NIM_BOT, "--seed", 1, "--out", LOG)
    shown = "\n".join(transcript(load_timeline(LOG)))
    assert '{"pile": 21}' in shown and "The logic prints: musing" in shown
    public = repr(seen_by(load_timeline(LOG), PUBLIC).steps)
    assert not any(word in public for word in ("pile", "musing", "'1'", "000002"))

    nim_logic('frames = "public"\nmessages = "public"')
    Path("nimlogic/board.js").write_text("registerBoard({})")
    public = seen_by(load_timeline(LOG, find_game("nimlogic")), PUBLIC)
    assert public.has_board and "1" in captions(public) and "musing" not in repr(public.steps)
    assert '{"pile": 21}' in [step.frame for step in public.steps]
