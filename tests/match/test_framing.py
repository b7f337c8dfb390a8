import json
import random
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judger.match import logic_wire
from judger.match.framing import BrokenFrame, Lengths, frame_for_bot
from judger_logic.stdio_frames import FROM_LOGIC


@given(st.text())
def test_the_prefix_counts_bytes(text):
    frame = frame_for_bot(text)
    assert int(frame[:6]) == len(frame) - 6 and frame[6:].decode() == text


@given(st.lists(st.binary(max_size=300), max_size=6), st.integers(1, 50))
def test_messages_survive_any_chunking(bodies, chunk):
    stream = b"".join(len(body).to_bytes(4) + body for body in bodies)
    buffer, received = b"", []
    for start in range(0, len(stream), chunk):
        buffer += stream[start : start + chunk]
        while length := Lengths().length(buffer, 300):
            received.append(buffer[4:length])
            buffer = buffer[length:]
    assert (received, buffer) == (bodies, b"")


@given(st.binary(max_size=40))
def test_any_bytes_are_a_frame_a_start_or_a_printable_error(data):
    try:
        length = Lengths().length(data, 20)
    except BrokenFrame as error:
        assert "\x1b" not in str(error) and "\n" not in str(error)
    else:
        assert length is None or length == 4 + int.from_bytes(data[:4]) <= len(data)


@pytest.mark.parametrize("text", ["a", "\n", "hello world\n", "你好\n", '{"cell": 3}'])
def test_text_is_quoted_as_text(text):
    with pytest.raises(BrokenFrame, match="printed"):
        Lengths().length(text.encode(), 1024)


def test_a_little_endian_length_is_not_mistaken_for_text():
    with pytest.raises(BrokenFrame, match="announced"):
        Lengths().length((80).to_bytes(4, "little") + b"{}", 1024)


def test_fuzzed_logic_messages_are_orders_or_garbage():
    rng = random.Random(1)
    values = [None, True, -1, 0, 1, 2, 0.5, 1e308, 10**400, float("nan"), "", "x", "request_end_state", {}]
    values += [[], [0], [0, 1], [5], ["a"], [[]], '{"0":1,"1":2}', '{"0":NaN}', '["OK",1]', "[" * 5000]
    keys = [
        "state",
        "listen",
        "player",
        "content",
        "time",
        "length",
        "watch",
        "action",
        "end_info",
        "end_state",
    ]
    accepted = 0
    for _ in range(5000):
        message = {key: rng.choice(values) for key in rng.sample(keys, rng.randint(0, 4))}
        body = json.dumps({"state": rng.choice([-1, 0, 1]), **message}).encode()
        with suppress(logic_wire.Garbage):
            accepted += bool(logic_wire.parse_frame(FROM_LOGIC.pack(len(body), -1) + body, seats=2))
    assert 500 < accepted < 4500
