import json
import os
import signal
import subprocess
import time
from contextlib import closing
from pathlib import Path

import pytest

from judger_logic.matchlog import LogError, read_log
from tests.sandboxes import Leftovers, each_backend, python_job, require_backend, sandbox_of, write_bot
from tests.support import BOTS, JUDGER, judger, wait_until

STUBBORN = """
import contextlib, ctypes, signal
for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
    signal.signal(number, signal.SIG_IGN)
ctypes.CDLL(None).prctl(1, 0, 0, 0, 0)  # PR_SET_PDEATHSIG
with contextlib.suppress(PermissionError):
    if os.fork() == 0:
        os.setsid()
        time.sleep(120)
        os._exit(0)
for _ in range(2):
    wire.act(state, "endround")
    state = wire.read()
time.sleep(120)
"""


def rounds_logged():
    try:
        return sum(record.get("type") == "round" for record in read_log("log"))
    except LogError:
        return 0


@each_backend
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_nothing_outlives_the_judger_and_its_log_opens(backend, name):
    require_backend(backend)
    leftovers = Leftovers(backend)
    command = [*JUDGER, "match", write_bot(STUBBORN), BOTS / "idle.py", "--time-scale", "50", "--out", "log"]
    with subprocess.Popen(
        [*command, *leftovers.arguments], env=leftovers.env, stderr=subprocess.PIPE
    ) as running:
        try:
            wait_until(lambda: rounds_logged() == 4)
            assert leftovers.processes()
            workspace = next(leftovers.temp.iterdir())
            noted = [note.read_text() for note in workspace.glob("cgroup.*")]
        finally:
            running.send_signal(getattr(signal, name))
        assert b"Traceback" not in running.communicate()[1]
    assert running.returncode == {"SIGINT": 130, "SIGTERM": 143, "SIGKILL": -9}[name]
    wait_until(lambda: not leftovers.all())
    assert not any(map(os.path.exists, noted))
    account = judger("replay", "log").stdout
    assert "Round 3" in account and "cut off" in account


@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_nothing_is_left_if_the_judger_is_stopped_as_it_starts_a_sandbox(name):
    require_backend("bubblewrap")
    leftovers = Leftovers("bubblewrap")
    judger("match", BOTS / "exits_at_once.py", BOTS / "sleeps.py")
    for step in range(8):
        log = Path(f"log{step}")
        command = [
            *JUDGER,
            "match",
            BOTS / "sleeps.py",
            BOTS / "sleeps.py",
            "--out",
            log,
            *leftovers.arguments,
        ]
        with subprocess.Popen(command, env=leftovers.env, stderr=subprocess.PIPE) as running:
            while not log.exists() and running.poll() is None:  # the bots start right after it is made
                time.sleep(0.0005)
            time.sleep(step * 0.002)
            running.send_signal(getattr(signal, name))
            assert b"Traceback" not in running.communicate()[1]
    wait_until(lambda: not leftovers.all())


def test_without_a_sandbox_that_works_it_says_why_and_stops():
    env = {**os.environ, "PATH": "/nowhere"}
    done = judger("match", "sample:idle", "sample:idle", "--sandbox", "bubblewrap", env=env, status=1)
    assert "bwrap is not installed" in done.stderr and "--sandbox none" in done.stderr


def test_auto_passes_over_a_back_end_that_fails_its_probe():
    require_backend("landlock")
    Path("bwrap").write_text("#!/bin/sh\necho 'bwrap: no permission' >&2; exit 1\n")
    Path("bwrap").chmod(0o755)
    report = json.loads(judger("doctor", "--json", env={**os.environ, "PATH": os.getcwd()}).stdout)
    assert report["auto"] == "landlock" and "no permission" in report["unavailable"]["bubblewrap"]


def test_a_bot_cannot_pass_its_crash_off_as_the_sandboxs():
    require_backend("bubblewrap")
    bot = write_bot("sys.exit('bwrap: Creating new namespace failed')")
    assert "RE" in judger("match", bot, BOTS / "idle.py", "--sandbox", "bubblewrap").stdout


def test_the_image_plays_a_match():
    require_backend("docker")
    import docker

    client = docker.from_env()
    command = "match sample:rush sample:idle --json"
    output = client.containers.run(
        os.environ.get("JUDGER_IMAGE", "judger"), command, network_mode="none", remove=True
    )
    client.close()
    assert (json.loads(output)["winner"], json.loads(output)["sandbox"]) == (0, "landlock")


@pytest.mark.slow
def test_a_container_is_removed_even_if_it_ends_as_the_engine_is_about_to_kill_it(monkeypatch):
    sandbox, job = sandbox_of("docker"), python_job("docker", "input()")
    import docker

    remove, names = docker.APIClient.remove_container, []

    def fail_once(api, name, **options):
        names.append(name)
        if len(names) == 1:
            raise docker.errors.APIError(f"Could not kill running container {name}, cannot remove")
        remove(api, name, **options)

    monkeypatch.setattr(docker.APIClient, "remove_container", fail_once)
    with sandbox.running(job):
        pass
    with closing(docker.from_env()) as client, pytest.raises(docker.errors.NotFound):
        client.containers.get(names[0])
