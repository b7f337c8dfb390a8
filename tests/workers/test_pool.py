"""The pool by itself, with real worker processes, and its order of play with none."""

import logging
import os
import random
import threading

from judger.errors import JudgerFault
from judger.workers.pool import Pool, open_pool
from judger.workers.tasks import Call


def call(function, *arguments):
    with open_pool(1) as pool:
        ((_, outcome),) = pool.perform([("label", Call(function, arguments))])
    return outcome


def test_a_worker_outlives_its_pool_and_the_thread_that_started_it():
    found = []
    thread = threading.Thread(target=lambda: found.append(call(os.getpid)))
    thread.start()
    thread.join()
    assert call(os.write, 1, b"not a pickle") == 12
    assert call(os.getpid) == found[0] != os.getpid()


def test_a_kept_worker_is_not_used_in_other_surroundings(monkeypatch):
    assert call(os.getenv, "COLOUR") is None
    monkeypatch.setenv("COLOUR", "red")
    assert call(os.getenv, "COLOUR") == "red"


def test_exceptions_notes_and_deaths_come_back(caplog):
    error = call(int, "seven")
    assert isinstance(error, JudgerFault) and "ValueError: invalid literal" in str(error)
    call(logging.getLogger("judger.somewhere").warning, "100% sure")
    assert caplog.messages == ["100% sure"]
    assert "ended, with status 3" in str(call(os._exit, 3))
    assert call(abs, -1) == 1


class Recorder:
    """Ends its tasks in a random order, and notes which were running together."""

    def __init__(self, jobs):
        self.jobs, self.running, self.moments, self.order = jobs, {}, [], random.Random(1)

    def capacity(self):
        return self.jobs

    def submit(self, ticket, task):
        self.running[ticket] = task

    def collect(self, seconds):
        self.moments.append(list(self.running.values()))
        del self.running[ticket := self.order.choice(list(self.running))]
        return [(ticket, None)]


def test_tasks_start_in_their_order_and_keep_every_worker_busy():
    pool = Pool(recorder := Recorder(4))
    for number in range(20):
        pool.submit(number, Call(abs, (number,)))
    assert not pool.has_room
    assert sorted(label for label, _ in pool.perform([])) == list(range(20))
    assert [len(running) for running in recorder.moments] == [4] * 17 + [3, 2, 1]
    assert [running[-1].arguments[0] for running in recorder.moments[:17]] == list(range(3, 20))
