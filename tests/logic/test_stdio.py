"""`serve` against a scripted judger, over real pipes."""

import json
import math
import os
import struct
import subprocess
import threading
from pathlib import Path

import pytest

from judger.games import find_game
from judger_logic.games import Game, game_names
from judger_logic.miracle.referee import GAME as MIRACLE
from judger_logic.referee import Failed, Finish, Listen, Message, Send, SetTimer, Show, TimerEnded
from judger_logic.stdio import serve
from tests.logic.miracle.games import init, message
from tests.support import JUDGER, judger_json


def framed(**fields):
    body = json.dumps(fields).encode()
    return len(body).to_bytes(4) + body


class Judger:
    def __init__(self, game, player_list=(1, 1), **config):
        source, self._to_logic = os.pipe()
        from_logic, sink = os.pipe()
        self._from_logic = open(from_logic, "rb")  # noqa: SIM115
        self.listed, self.state, self.limits, self.ending = [], 0, {}, None
        self.watched = []

        def run():
            try:
                serve(game, source, sink)
            finally:
                os.close(source)
                os.close(sink)

        self._thread = threading.Thread(target=run)
        self._thread.start()
        self.write(player_list=player_list, config={"random_seed": 1, **config}, replay="replay.jsonl")

    def write(self, **fields):
        os.write(self._to_logic, framed(**fields))

    def say(self, seat, text, time=0):
        self.write(player=seat, content=text, time=time)

    def fail(self, seat, error, state=None):
        self.write(
            player=-1, content=json.dumps({"player": seat, "state": state or self.state, "error": error})
        )

    def prompt(self, end_states=("OK", "OK")):
        """The next (seat, bytes) for a bot, or None at the end."""
        while True:
            size, target = struct.unpack(">ii", self._from_logic.read(8))
            body = self._from_logic.read(size)
            if target >= 0:
                return target, body
            order = json.loads(body)
            if "action" in order:
                self.write(end_state=json.dumps(end_states))
            elif "watch" in order:
                self.watched.append(order["watch"])
            elif order.get("state") == -1:
                self.ending = json.loads(order["end_info"]), json.loads(order["end_state"])
                return None
            elif order.get("state") == 0:
                self.limits = order["time"], order["length"]
            elif "listen" in order:
                self.state, self.listed = order["state"], order["listen"]

    def close(self):
        os.close(self._to_logic)
        self._thread.join()
        self._from_logic.close()


@pytest.fixture
def start(monkeypatch):
    monkeypatch.setenv("JUDGER_TIME_SCALE", "1")  # as our judger does
    started = []
    yield lambda *args, **config: started.append(Judger(*args, **config)) or started[-1]
    for judger in started:
        judger.close()


def in_round_0(start, **config):
    judger = start(MIRACLE, **config)
    for camp in (0, 1):
        assert judger.prompt() == (camp, b'000010{"camp":%d}' % camp)
        assert (judger.listed, judger.limits) == ([camp], (10, 1024))
        judger.say(camp, init(camp))
    return judger, json.loads(judger.prompt()[1][6:])


def scripted(*batches):
    """A game that answers each event with the next batch of commands, and the events that it heard."""
    heard = []

    class Referee:
        def handle(self, event, now):
            heard.append(event)
            return batches[len(heard) - 1]

    return Game("Script", Referee, range(2, 3)), heard


def test_a_clock_restarts_with_each_round_but_not_with_each_action(start):
    judger, _ = in_round_0(start)
    began = judger.state
    assert (judger.listed, judger.limits) == ([0], (3, 1024))
    judger.say(0, "nonsense")
    judger.prompt()
    assert (judger.state, judger.listed) == (began, [0])
    judger.say(0, message(0, 0, "endround"))
    judger.prompt()
    assert (judger.state, judger.listed) == (began + 1, [1])


def test_options_come_from_the_config(start):
    assert len(in_round_0(start, opening=1, unknown="ignored")[1]["map"]["units"]) == 6


@pytest.mark.parametrize(
    ("error", "judgers", "verdict"), [(0, "OK", "RE"), (0, "MLE", "MLE"), (1, "OK", "TLE"), (2, "OLE", "OLE")]
)
def test_a_failure_ends_the_game_and_the_replay_is_whole_by_then(start, error, judgers, verdict):
    judger, state = in_round_0(start)
    judger.fail(0, error)
    assert judger.prompt([judgers, "OK"]) is None
    assert judger.ending == ({"0": 0, "1": 1}, [verdict, "OK"])
    opened, shown, ended = map(json.loads, Path("replay.jsonl").read_text().splitlines())
    assert (opened, json.loads(shown["frame"]), ended["scores"]) == ({"round": 0}, state, [0, 1])


def test_a_crash_after_the_last_answer_is_in_the_end_states(start):
    judger, _ = in_round_0(start)
    judger.say(0, message(0, 0, "surrender"))
    assert (judger.prompt(["OK", "RE"]), judger.ending) == (None, ({"0": 0, "1": 1}, ["OK", "RE"]))


def test_spectators_get_only_what_is_public(start):
    shows = [Show("open"), Show("secret", seats={0: "mine"}), Show("secret", public="backs")]
    judger = start(scripted([*shows, Finish([1, 0], "over")])[0])
    assert (judger.prompt(), judger.watched) == (None, ["open", "backs"])


def test_a_bad_init_is_reported_as_an_illegal_action(start):
    judger = start(MIRACLE)
    judger.prompt()
    judger.say(0, "{}")
    assert (judger.prompt(), judger.ending) == (None, ({"0": 0, "1": 1}, ["IA", "OK"]))


def test_a_seat_that_did_not_start_fails(start):
    judger = start(MIRACLE, [1, 0])
    judger.say(0, init(0))
    while judger.prompt():
        pass
    assert judger.ending == ({"0": 1, "1": 0}, ["OK", "RE"])


def test_a_seat_that_did_not_start_is_not_ok_even_if_it_is_never_asked(start):
    judger = start(MIRACLE, [0, 0])
    while judger.prompt():
        pass
    assert judger.ending[1] == ["RE", "RE"]


@pytest.mark.parametrize(
    ("fields", "verdict"), [({"error": [1]}, "RE"), ({"error": 1, "state": None}, "TLE")]
)
def test_an_odd_report_is_still_a_failure(start, fields, verdict):
    judger, _ = in_round_0(start)
    judger.write(player=-1, content=json.dumps({"player": 0, **fields}))
    assert (judger.prompt(), judger.ending[1]) == (None, [verdict, "OK"])


def test_early_messages_wait_their_turn_with_a_failure_behind_them(start):
    judger, _ = in_round_0(start)
    judger.say(0, message(0, 0, "endround"))
    judger.say(0, message(0, 2, "endround"))
    judger.fail(0, 0)
    for round_number in (1, 3):
        judger.say(1, message(1, round_number, "endround"))
    rounds = [json.loads(prompt[1][6:])["round"] for prompt in iter(judger.prompt, None)]
    assert (rounds, judger.ending[1]) == ([1, 2, 3, 4], ["RE", "OK"])


def test_a_timeout_of_an_earlier_clock_is_passed_over(start):
    judger, _ = in_round_0(start)
    judger.fail(0, 1, state=1)
    judger.say(0, message(0, 0, "endround"))
    assert judger.prompt()[0] == 1


def test_timers_and_the_shorter_of_two_clocks_are_kept_by_the_logic(start):
    game, heard = scripted(
        [
            Listen(0, 10, 1000),
            Listen(1, 99, 0.02),
            SetTimer("bell", 0.01),
            SetTimer("off", 0),
            SetTimer("off", None),
        ],
        [],
        [Send(0, b"\xff")],
        [Finish([0.5, -1], "over")],
    )
    judger = start(game)
    assert (judger.prompt(), judger.listed, judger.limits[0]) == ((0, b"\xff"), [0], 1000)
    judger.say(0, "eleven long")
    judger.prompt()
    assert set(heard[1:3]) == {TimerEnded("bell"), Failed(1, "TLE")}
    assert (heard[3], judger.ending) == (Failed(0, "OLE"), ({"0": 0.5, "1": -1}, ["OLE", "TLE"]))


def test_the_referee_is_told_the_time_on_its_own_clock_though_the_judgers_restarts(start):
    go = Send(0, "go")
    game, heard = scripted(
        [Listen(0, 9, 900), go],
        [Listen(0, 9), go],
        [Listen(0, 9), Listen(1, 9, 1000), go],
        [Listen(0, 9, 900), go],
        [Finish([1, 0], "over")],
    )
    judger = start(game)
    for milliseconds in (250, 500, 125, 40):
        judger.prompt()
        judger.say(0, "x", milliseconds)
    judger.prompt()
    assert [message.used for message in heard[1:]] == [0.25, 0.5, 0.625, 0.04]


def test_a_seat_that_owes_no_answer_cannot_fail_until_it_does(start):
    game, heard = scripted(
        [Listen(0, 99, math.inf), Listen(1, 99, optional=True), Send(0, "é")],
        [Listen(1, 99, 5)],
        [Finish([1, 0], "over")],
    )
    judger = start(game)
    assert (judger.prompt(), judger.listed) == ((0, "000002é".encode()), [0, 1])
    judger.fail(1, 1)
    judger.fail(1, 0)
    judger.say(0, "go")
    judger.prompt()
    assert heard[1:] == [Message(0, "go"), Failed(1, "RE")]


@pytest.mark.parametrize(
    ("sent", "status", "complaint"),
    [
        (b"", 0, ""),
        (framed(player_list=[1, 1]), 0, ""),
        (b"hello\n", 2, "four bytes of length"),
        (framed(player_list=[1]), 2, "Miracle is for 2 players"),
        (framed(player_list=[1, 1], config={"opening": 7}), 2, "`opening` in `config`"),
        (framed(player_list=[1, 1]) + framed(player=5, content=""), 2, "one of the 2 seats"),
        (framed(player_list=[1, 1], replay="a\0b"), 2, "`replay` must be a path"),
    ],
    ids=range(7),
)
def test_the_command_ends_quietly_with_its_input_and_names_a_judgers_mistake(sent, status, complaint):
    done = subprocess.run([*JUDGER, "logic", "miracle"], input=sent, capture_output=True, timeout=60)
    assert done.returncode == status
    assert complaint in done.stderr.decode() and b"Traceback" not in done.stderr


@pytest.mark.parametrize("game", game_names())
def test_every_game_ends_as_a_logic_process_as_it_does_built_in(game):
    Path("logic.py").write_text(
        f"from judger_logic.{game}.referee import GAME\nfrom judger_logic.stdio import serve\nserve(GAME)"
    )
    bot = Path(__file__).parents[2] / "sample_bots" / game / "starter"
    options = ["--option", "rounds=1"] if "rounds" in find_game(game).options else []
    built_in, outside = (
        judger_json("match", bot, bot, "--seed", 1, *options, *how)["players"]
        for how in (["--game", game], ["--logic", "logic.py"])
    )
    assert [player["verdict"] for player in outside] == ["OK", "OK"]
    if find_game(game).seats == range(2, 3):  # where several speak at once, their order is not repeatable
        assert [player["score"] for player in outside] == [player["score"] for player in built_in]
