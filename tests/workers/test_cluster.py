"""A real Dask scheduler and two worker processes on loopback, each worker with a cache of its own."""

import json
import operator
import os
import signal
import subprocess
import sys
from contextlib import ExitStack, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import pytest

from judger.bots.snapshot import find_source, take_snapshot
from judger.match.log import logic_replay_path
from judger.workers.pool import open_pool
from judger.workers.tasks import Call
from judger_logic.matchlog import read_log
from tests.runs import runs
from tests.runs.runs import digit_bot, digit_game, in_background, matches, stored_games, tournament
from tests.support import judger, require, wait_until

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Cluster(NamedTuple):
    address: str
    scheduler: subprocess.Popen
    workers: list[subprocess.Popen]


@pytest.fixture
def cluster():
    require(find_spec("distributed"), "dask.distributed is not installed")

    def start(name, *arguments):
        Path(name).mkdir()
        env = {**os.environ, "JUDGER_CACHE": os.path.abspath(name), "TMPDIR": os.path.abspath(name)}
        command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
        with open(f"{name}.log", "w") as log:
            process = stack.enter_context(subprocess.Popen(command, env=env, cwd=name, stderr=log))
        stack.callback(process.kill)
        return process

    def address():
        with suppress(OSError, ValueError):
            return json.loads(Path("scheduler/address").read_text())["address"]

    with ExitStack() as stack:
        scheduler = start("scheduler", "scheduler", "--port", "0", "--scheduler-file", "address")
        workers = [
            start(f"worker{n}", "worker", wait_until(address), "--nthreads", "1", "--no-nanny")
            for n in (0, 1)
        ]
        for name in ("worker0.log", "worker1.log"):
            wait_until(lambda: "Registered to" in Path(name).read_text())  # noqa: B023
        yield Cluster(address(), scheduler, workers)


@pytest.mark.slow
def test_a_cluster_gives_the_local_standings_through_the_loss_of_a_worker(cluster):
    """One story, since a cluster takes seconds to start."""
    bots = [digit_bot(name, digit) for name, digit in zip("abc", (3, 4, 5), strict=True)]
    arguments = [*bots, *digit_game(), "--games", 8, "--seed", 1]
    remotely = ["--scheduler", cluster.address, "--no-site"]
    doomed, survivor = cluster.workers
    # With no PATH and a cache of its own, the coordinator would show any build or sandbox that it used.
    bare = {**os.environ, "PATH": "/nowhere", "JUDGER_CACHE": os.path.abspath("own cache")}
    with in_background("tournament", *arguments, *remotely, "--out", "run", "--json", env=bare) as running:
        wait_until(lambda: stored_games() >= 6)
        doomed.send_signal(signal.SIGSTOP)
        orphans = runs.descendants(doomed.pid)
        doomed.kill()
        printed, complaints = running.communicate()
    assert running.returncode == 0, complaints
    assert json.loads(printed)["standings"] == tournament(*arguments, out="local")["standings"]
    assert [match["fingerprint"] for match in matches()] == [
        match["fingerprint"] for match in matches("local")
    ]
    for match in matches():
        assert list(read_log(f"run/{match['log']}"))[-1]["result"]["fingerprint"] == match["fingerprint"]
        assert Path("run", logic_replay_path(match["log"])).exists()
    assert orphans and not Path("own cache/builds").exists()
    runs.wait_until_gone(orphans)
    assert sorted(path.name for path in Path("worker1/bots").glob("*/")) == sorted(os.listdir("run/bots"))
    assert Path("worker1.log").read_text().count("function 'install'") == len([*bots, "the logic"])

    judger("new-game", "garden")
    arguments = ["a=sample:random", "b=sample:random", "sample:starter,unused=1", "--game", "./garden"]
    arguments += ["--seats", 3, "--games", 3, "--option", "rounds=10", "--seed", 1]
    far = tournament(*arguments, "--scheduler", cluster.address, out="far")
    assert far["games"] == 3 and not any(row["failures"] for row in far["standings"])
    assert ["unused"] in (player["unread_params"] for player in matches("far")[0]["players"])

    bot = take_snapshot(find_source(digit_bot("new", 7)))
    with open_pool(scheduler=cluster.address) as pool:
        ((_, folder),) = pool.perform([(None, Call(operator.attrgetter("folder"), (bot,)))])
    assert Path(folder).parent == Path("worker1/bots").resolve() and Path(folder, "new").exists()

    # A match ends when nobody is left to want it: first the coordinator goes, and then the scheduler.
    for loses_scheduler in (False, True):
        with in_background("tournament", *runs.sleepers(), *remotely, "--out", "asleep") as running:
            sleepers = wait_until(lambda: runs.sleeping_bots(survivor.pid))
            (cluster.scheduler if loses_scheduler else running).kill()
            runs.wait_until_gone(sleepers)
            complaints = running.communicate()[1]
    assert (
        running.returncode == 1 and "Lost the Dask scheduler" in complaints and "Traceback" not in complaints
    )


def test_a_wrong_address_is_a_wrong_call():
    require(find_spec("distributed"), "dask.distributed is not installed")
    done = judger("compare", "sample:idle", "sample:idle", "--scheduler", "nonsense://127.0.0.1:1", status=2)
    assert "Cannot reach a Dask scheduler" in done.stderr and "Traceback" not in done.stderr
    assert os.listdir() == []
