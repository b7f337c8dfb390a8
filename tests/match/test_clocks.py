import math
import os
import subprocess
import sys
from contextlib import contextmanager

import pytest

from judger.match.clock import Clock
from tests.sandboxes import each_backend, play_cleanly, write_bot
from tests.support import BOTS, JUDGER, judger_json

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


@pytest.mark.parametrize(("backend", "threads"), [("bubblewrap", 1), ("landlock", 60)])
def test_load_changes_no_verdict(backend, threads):
    body = f"""
import threading
end = time.process_time() + 0.8
while time.process_time() < end:
    thread = threading.Thread(target=burn, args=[0.8 / {threads}])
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
    assert 0.75 <= working["longest_clock"] < 1 <= sleeping["longest_clock"]


@each_backend
def test_thinking_in_the_rivals_time_goes_on_the_next_clock(backend):
    ponderer = write_bot(BURN + "wire.act(state, 'endround')\nburn(0.8)\nstate = wire.read()", "ponderer.py")
    slow = write_bot("time.sleep(0.4)", "slow.py")
    players = play_cleanly(backend, ponderer, slow, "--time-scale", 0.2)["players"]
    assert [player["verdict"] for player in players] == ["TLE", "OK"]


@pytest.mark.parametrize("backend", ["bubblewrap", "docker"])
def test_children_are_charged(backend):
    bot = write_bot(BURN + "if os.fork() == 0:\n    burn(0.3)\n    os._exit(0)\nos.wait()")
    assert play_cleanly(backend, bot, BOTS / "idle.py")["players"][0]["time"] >= 0.3


def test_a_suspended_judger_costs_the_bot_nothing():
    bot = write_bot("os.kill(os.getppid(), 19)\ntime.sleep(2)\nos.kill(os.getppid(), 18)")
    done = subprocess.run(
        [*JUDGER, "match", bot, BOTS / "idle.py", "--sandbox", "none", "--time-scale", "0.4"],
        capture_output=True,
        text=True,
    )
    assert "round 99" in done.stdout and "TLE" not in done.stdout


class Counters:
    cpu = wait = 0.0

    def __call__(self):
        return self.cpu, self.wait


def test_it_charges_the_larger_of_cpu_and_wall_less_wait():
    counters = Counters()
    clock = Clock(counters, startup=5)
    clock.restart(1)
    clock.advance(4)
    counters.cpu, counters.wait = 0.5, 3
    clock.pause()
    clock.end_startup()
    assert (clock.used, clock.limit) == (1, 6)
    counters.cpu += 0.75
    clock.restart(1)
    clock.read()
    assert (clock.used, clock.limit, clock.total) == (0.75, 1, 1)


def test_waiting_for_a_core_has_a_ceiling():
    counters = Counters()
    clock = Clock(counters, startup=0)
    clock.restart(1)
    clock.advance(15)
    counters.wait = 15
    clock.read()
    assert clock.left <= 0 and "real time" in clock.overrun()


def test_a_rival_that_hogs_the_cores_cannot_push_a_bot_to_the_ceiling():
    counters = Counters()
    clock = Clock(counters, startup=0)
    clock.restart(1)
    clock.advance(30)
    clock.crowd_out(29.5)
    counters.cpu, counters.wait = 0.5, 29.5
    clock.read()
    assert clock.left == 0.5


def test_the_allowance_lasts_until_the_first_answer():
    clock = Clock(Counters(), startup=5)
    clock.restart(1)
    clock.advance(2)
    clock.pause()
    clock.restart(1)
    assert clock.limit == 4


def test_a_sleeper_gains_no_time_from_short_threads():
    body = "import threading\nfor _ in range(150):\n    threading.Thread(target=burn, args=[0.003]).start()\n"
    bot = write_bot(BURN + body + "    time.sleep(0.2)")
    assert judger_json("match", bot, BOTS / "idle.py", "--time-scale", 0.2)["players"][0]["verdict"] == "TLE"


def test_a_clock_without_a_limit_never_ends():
    clock = Clock(Counters(), startup=5)
    clock.restart(math.inf)
    clock.advance(1e9)
    assert clock.left == math.inf
