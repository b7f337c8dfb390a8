import math
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest

from judger.conformance.stand_ins import play_scripts
from judger.match.clock import SeatClock
from judger.match.seat import Seat
from judger.match.settings import make_settings
from judger.match.timekeeper import Timekeeper
from judger.replay.logs import verify_log
from judger_logic.matchlog import read_log
from tests.games.folders import game_with
from tests.match.test_outside_logic import BOT
from tests.sandboxes import each_backend, play_cleanly, printed, require_backend, write_bot
from tests.support import BOTS, JUDGER, judger_json, require

BURN = """
def burn(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        pass
"""
ONE_CORE = {min(os.sched_getaffinity(0))} if hasattr(os, "sched_getaffinity") else None


def pin():
    os.sched_setaffinity(0, ONE_CORE)


@contextmanager
def four_busy_processes_on_one_core():
    spin = [sys.executable, "-c", "import time\nwhile time.process_time() < 20: pass"]
    busy = [subprocess.Popen(spin, preexec_fn=pin, start_new_session=True) for _ in range(4)]
    try:
        yield
    finally:
        for process in busy:
            process.kill()
            process.wait()


@pytest.mark.parametrize(
    ("backend", "threads"), [("bubblewrap", 1), pytest.param("landlock", 60, marks=pytest.mark.slow)]
)
def test_load_changes_no_verdict(backend, threads):
    body = f"""
import threading
end = time.process_time() + 0.3
while time.process_time() < end:
    thread = threading.Thread(target=burn, args=[0.3 / {threads}])
    thread.start()
    thread.join()
"""
    worker = write_bot(BURN + body, "worker.py")
    play_cleanly(backend, BOTS / "exits_at_once.py", worker)  # fills the cache while the core is free
    with four_busy_processes_on_one_core():
        arguments = ["match", worker, BOTS / "sleeps.py", "--time-scale", 1 / 3, "--sandbox", backend]
        result = judger_json(*arguments, preexec_fn=pin)
    working, sleeping = result["players"]
    assert (working["verdict"], sleeping["verdict"]) == ("OK", "TLE")
    assert 0.25 <= working["longest_clock"] < 1 <= sleeping["longest_clock"]


RESTS_BETWEEN_CLOCKS = """
self.turn = getattr(self, "turn", -1) + 1
return [
    [Listen(0, 9, 60)],
    [Listen(0, 9, optional=True), Send(0, b"."), SetTimer("rest", 60)],
    [Listen(0, 9, 0.2)],
    [Finish([0, 0], "")],
][self.turn]
"""


@each_backend
def test_thinking_while_the_clock_stands_still_goes_on_the_next_one(backend):
    Path("ponders.py").write_text(BOT + BURN + "send(b'a'); os.read(0, 1); burn(0.4); send(b'b'); input()")
    result = play_cleanly(backend, "--game", game_with(RESTS_BETWEEN_CLOCKS), "ponders.py", BOTS / "idle.py")
    assert result["players"][0]["verdict"] == "TLE"
    assert result["players"][0]["longest_clock"] >= 0.3


@pytest.mark.parametrize("backend", ["bubblewrap", "docker"])
def test_children_are_charged(backend):
    bot = write_bot(BURN + "if os.fork() == 0:\n    burn(0.3)\n    os._exit(0)\nos.wait()")
    assert play_cleanly(backend, bot, BOTS / "idle.py")["players"][0]["time"] >= 0.3


TURNS = """
self.turn = getattr(self, "turn", 0) + 1
return [Send(0, b"."), Listen(0, 9, 9)] if self.turn <= 60 else [Finish([0, 0], "")]
"""


def turns_used(backend, code):
    require_backend(backend)
    Path("steady.py").write_text(BOT + BURN + code)
    arguments = ["--game", game_with(TURNS), "steady.py", BOTS / "idle.py", "--sandbox", backend]
    records = read_log(judger_json("match", *arguments, preexec_fn=pin)["log"])
    used = [record["used"] for record in records if record.get("type") == "message"]
    assert len(used) == 60
    return used[2:]  # the first turn is its start, which is free


@each_backend
def test_each_turn_is_charged_its_own_work(backend):
    assert min(turns_used(backend, "while os.read(0, 1): burn(0.004); send(b'a')")) >= 0.0035


IN_A_CHILD = """
while os.read(0, 1):
    if os.fork() == 0:
        burn(0.004)
        os._exit(0)
    os.wait()
    send(b'a')
"""


@pytest.mark.slow
def test_with_a_cgroup_a_childs_work_is_charged_to_its_own_turn():
    assert min(turns_used("docker", IN_A_CHILD)) >= 0.0035


def test_a_suspended_judger_costs_the_bot_nothing():
    bot = write_bot("os.kill(os.getppid(), 19)\ntime.sleep(2)\nos.kill(os.getppid(), 18)")
    done = subprocess.run(
        [*JUDGER, "match", bot, BOTS / "idle.py", "--sandbox", "none", "--time-scale", "0.4"],
        capture_output=True,
        text=True,
    )
    assert "round 99" in done.stdout and "TLE" not in done.stdout


class Counters:
    cpu, asleep = 0.0, 1.0

    def __call__(self):
        return self.cpu, self.asleep


def test_it_charges_cpu_and_sleep():
    counters = Counters()
    clock = SeatClock(counters, startup=5)
    clock.restart(1)
    clock.advance(0.5)
    clock.read()
    clock.advance(3.5)
    counters.cpu, counters.asleep = 0.5, 0
    clock.read()
    clock.pause()
    clock.end_startup()
    assert (clock.used, clock.waited, clock.limit) == (1, 3, 2)
    counters.cpu += 0.75
    clock.restart(1)
    clock.read()
    assert (clock.used, clock.waited, clock.limit, clock.total) == (0.75, 3, 1, 1)


def test_sleep_before_the_clock_began_is_not_charged():
    counters = Counters()
    clock = SeatClock(counters, startup=0)
    clock.restart(1)
    clock.advance(0.25)
    counters.asleep = 0.75
    clock.read(gap=1)
    assert clock.used == 0


def test_waiting_for_a_core_cannot_be_banked():
    counters = Counters()
    clock = SeatClock(counters, startup=0)
    clock.restart(1)
    for seconds, counters.asleep in [(10, 0), (1, 1)]:
        clock.advance(seconds)
        clock.read()
    assert clock.left == 0 and "asleep" in clock.overrun()


def test_waiting_for_a_core_has_a_ceiling():
    counters = Counters()
    clock = SeatClock(counters, startup=0)
    clock.restart(1)
    clock.advance(35)
    counters.asleep = 0
    clock.read()
    assert clock.left <= 0 and "real time" in clock.overrun()


def test_the_allowance_lasts_until_the_first_answer():
    clock = SeatClock(Counters(), startup=5)
    clock.restart(1)
    clock.advance(2)
    clock.pause()
    clock.restart(1)
    assert clock.limit == 4


def test_an_answer_is_told_neither_the_start_nor_the_wait_for_a_core():
    counters = Counters()
    clock = SeatClock(counters, startup=5)
    clock.restart(1)
    told = []
    counters.asleep = 0
    for wall, cpu in [(3, 1.5), (2, 0.25), (2, 0.5)]:
        clock.read()
        clock.advance(wall)
        counters.cpu += cpu
        told.append(clock.answer(is_running=True))
    assert told == [0, 0.25, 0.75] and clock.total == 2.25


@pytest.mark.parametrize(("start", "told", "left"), [(0.5, 0, 1), (5.25, 0.25, 0.75)])
def test_the_allowance_ends_at_the_first_answer_even_on_the_same_clock(start, told, left):
    clock = SeatClock(Counters(), startup=5)
    clock.restart(1)
    clock.advance(start)
    assert (clock.answer(is_running=True), clock.left) == (told, left)
    clock.advance(left)
    assert clock.left == 0 and "start up" not in clock.overrun()


@pytest.mark.parametrize(("start", "charged"), [(2, 0), (5.5, 0.5)])
def test_the_allowance_covers_a_first_answer_that_was_not_owed(start, charged):
    counters = Counters()
    clock = SeatClock(counters, startup=5)
    counters.cpu = start
    clock.answer(is_running=False)
    clock.restart(1)
    assert clock.used == charged


@pytest.mark.parametrize(("waited", "told"), [(0, 0.5), (0.25, 0.25), (9, 0.125)])
def test_a_turn_that_no_check_saw_is_not_charged_its_wait_for_a_core(waited, told):
    counters = Counters()
    clock = SeatClock(counters, startup=0)
    clock.restart(1)
    clock.advance(0.5)
    counters.cpu = 0.125
    clock.excuse(waited)
    assert clock.answer(is_running=True) == told


class Unseen(Seat):
    """A player whose process judger cannot see, as over TCP."""

    send = receive = None


@pytest.mark.parametrize(("has_clock", "told"), [(True, 0.5), (False, 0)])
def test_a_referee_is_told_the_games_seconds(has_clock, told, monkeypatch):
    now = 100.0
    monkeypatch.setattr("judger.match.timekeeper.time", SimpleNamespace(monotonic=lambda: now))
    keeper, seat = Timekeeper(time_scale=0.25), Unseen()
    seat.has_clock = has_clock
    clock = keeper.add(seat)
    keeper.reset(clock, 3)
    keeper.run(clock)
    now += 0.125
    keeper.advance()
    assert (keeper.answered(clock), keeper.now()) == (told, 0.5)


@pytest.mark.parametrize("bank", [0.12346, 0.1 + 0.02, 1e-9, 0])
def test_a_late_answer_leaves_a_bank_of_time_at_exactly_0(bank, monkeypatch):
    now = 100.0
    monkeypatch.setattr("judger.match.timekeeper.time", SimpleNamespace(monotonic=lambda: now))
    keeper = Timekeeper(time_scale=0.7)
    clock = keeper.add(Unseen())
    keeper.reset(clock, bank)
    keeper.run(clock)
    now += 0.2
    keeper.advance()
    assert bank - keeper.answered(clock) == 0


def test_an_empty_bank_of_time_is_the_bots_timeout_and_not_the_games_fault():
    body = "return [Listen(0, 9, 0.0)] if isinstance(event, Start) else [Finish([0, 1], event.verdict)]"
    assert play_scripts(make_settings(game_with(body)), 1, [[], []], "log")["reason"] == "TLE"


def test_a_timer_ends_at_its_own_seconds_whatever_the_time_scale():
    body = "return [SetTimer('t', 20)] if isinstance(event, Start) else [Finish([now, 0], '')]"
    result = play_scripts(make_settings(game_with(body)), 1, [[], []], "log", time_scale=0.001)
    assert result["players"][0]["score"] >= 20
    assert verify_log("log").status == "verified"


def test_a_sleeper_gains_no_time_from_short_threads():
    body = "import threading\nfor _ in range(150):\n    threading.Thread(target=burn, args=[0.003]).start()\n"
    bot = write_bot(BURN + body + "    time.sleep(0.2)")
    assert judger_json("match", bot, BOTS / "idle.py", "--time-scale", 0.2)["players"][0]["verdict"] == "TLE"


def test_a_clock_without_a_limit_never_ends():
    clock = SeatClock(Counters(), startup=5)
    clock.restart(math.inf)
    clock.advance(1e9)
    assert clock.left == math.inf


QUEUES = """
import hashlib, threading
def work():
    for _ in range(200):
        hashlib.sha256(bytes(20_000))  # without the interpreter's lock, so the threads queue for the core
        time.sleep(0.1 - time.time() % 0.1)
for _ in range(30):
    threading.Thread(target=work, daemon=True).start()
time.sleep(8)
"""
POLLS = "end = time.time() + 8\nwhile time.time() < end:\n    time.sleep(0.0002)"
UNWAITED = """
import signal
signal.signal(signal.SIGCHLD, signal.SIG_IGN)
wire.act(state, "endround")
for _ in range(100):
    done, tell = os.pipe()
    if os.fork() == 0:
        burn(0.01)
        os._exit(0)
    os.close(tell), os.read(done, 1), os.close(done)
state = wire.read()
"""


@pytest.mark.slow
@each_backend
@pytest.mark.parametrize("body", [QUEUES, POLLS], ids=["queues", "polls"])
def test_its_own_work_earns_a_sleeper_nothing(backend, body):
    player = play_cleanly(backend, write_bot(body), BOTS / "idle.py", "--time-scale", 0.2)["players"][0]
    assert player["verdict"] == "TLE"


@pytest.mark.slow
@pytest.mark.parametrize("backend", ["bubblewrap", "docker"])
def test_children_that_nobody_waits_for_are_charged(backend):
    slow = write_bot("time.sleep(2)", "slow.py")
    assert play_cleanly(backend, write_bot(BURN + UNWAITED), slow)["players"][0]["time"] >= 0.7


BIDDER = """
import time
from judger_sdk.netroboter import AiClient, solve
class Bot(AiClient):
    def think(self):
        began = time.process_time()
        moves = solve(self.simulator(), seconds=1)
        while time.process_time() < began + 0.7:
            pass
        return moves
Bot().run()
"""
HOG = """
import hashlib, threading
from judger_sdk.netroboter import AiClient, solve
def hog():
    while bidding.wait():
        hashlib.sha256(bytes(100_000))
bidding = threading.Event()
for _ in range(30):
    threading.Thread(target=hog, daemon=True).start()
class Bot(AiClient):
    def think(self):
        self.moves = solve(self.simulator(), seconds=1)
        bidding.set()
        return [*self.moves, *self.moves[-1:] * 20]
    def take_turn(self, plan):
        bidding.clear()
        return self.moves
Bot().run()
"""


@pytest.mark.slow
@pytest.mark.parametrize("backend", ["bubblewrap", "landlock"])
def test_neither_a_hog_nor_a_busy_machine_takes_a_bots_time_to_bid(backend):
    require_backend(backend)
    Path("bidder.py").write_text(BIDDER)
    Path("hog.py").write_text(HOG)
    arguments = ["match", "--game", "netroboter", "--option", "rounds=1", "--seed", 1, "--sandbox", backend]
    with four_busy_processes_on_one_core():
        players = judger_json(*arguments, "bidder.py", "hog.py", preexec_fn=pin)["players"]
    assert [player["score"] for player in players] == [1, 0]


USES_ITS_TIME = {
    "bot.py": """
import sys, time
from judger_sdk.clock import Clock
import wire
state = wire.first_round()
clock = Clock()
clock.start(3)
began = time.process_time()
while clock.left() > clock.limit() / 2:
    pass
print(time.process_time() - began, file=sys.stderr)
wire.idle(state)
""",
    "bot.cpp": """
#include <iostream>
#include "judger/clock.hpp"
int main() {
    std::cin.get();
    judger::Clock clock;
    clock.start(3);
    while (clock.left() > clock.limit() / 2) {}
    std::cerr << double(std::clock()) / CLOCKS_PER_SEC;
}
""",
}


@pytest.mark.slow
@pytest.mark.parametrize("name", USES_ITS_TIME)
def test_the_sdks_clocks_follow_ours_on_a_busy_machine(name):
    require(name.endswith(".py") or shutil.which("g++"), "g++ is not installed")
    write_bot("", "other.py")
    Path(name).write_text(USES_ITS_TIME[name])
    arguments = ["match", name, BOTS / "exits_mid_round.py", "--time-scale", 1 / 2]
    judger_json(*arguments)  # builds it while the core is free
    with four_busy_processes_on_one_core():
        result = judger_json(*arguments, preexec_fn=pin)
    assert result["players"][0]["verdict"] != "TLE"
    assert 0.45 < float(printed(result["log"])) < 0.85
