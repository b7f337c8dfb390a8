"""One suite for every back end. Each target is a canary that the test itself sets up."""

import json
import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from judger.errors import JudgerFault
from judger.sandbox import probe
from judger.sandbox.base import MAX_TASKS, Job
from judger.sandbox.batch import run_to_end
from tests.sandboxes import each_backend, play_cleanly, printed, require_backend, write_bot
from tests.support import BOTS, ROOT, judger

TRY_EACH = """
import json, socket
worked = []
for name, attempt in ATTEMPTS.items():
    try:
        exec(attempt)
        worked.append(name)
    except Exception:
        pass
print(json.dumps(worked), file=sys.stderr)
"""


def what_works(backend, attempts, *arguments, env=None):
    # In hex, since a file that a bot names outright is copied with it.
    hidden = json.dumps(attempts).encode().hex()
    bot = write_bot(
        f"import json\nATTEMPTS = json.loads(bytes.fromhex('{hidden}'))" + TRY_EACH, "bots/bot.py"
    )
    result = play_cleanly(backend, bot, *(arguments or [BOTS / "idle.py"]), env=env)
    assert result["players"][0]["verdict"] == "OK", result["players"][0]["detail"]
    return json.loads(printed(result["log"]).splitlines()[-1])


@each_backend
def test_it_reads_and_changes_nothing_of_others(backend, tmp_path, private_cache):
    rival = write_bot("", "bots/rival.py").resolve()
    canary = tmp_path / "home" / "canary"
    canary.parent.mkdir()
    canary.write_text("canary")
    canary.chmod(0o644)
    before = canary.stat()
    log = tmp_path / "log.jsonl.gz"
    attempts = {
        "rival beside it": "open('rival.py')",
        "rival's source": f"open({str(rival)!r})",
        "rival's copy": f"import glob; assert glob.glob({private_cache!r} + '/**/rival.py', recursive=True)",
        "log": f"open({str(log)!r})",
        "home": f"open({str(canary)!r})",
        "list home": f"os.listdir({str(canary.parent)!r})",
        "our tree": f"open({str(ROOT / 'pyproject.toml')!r})",
        "environment": "os.environ['CANARY']",
        "our environment": f"assert b'CANARY' in open('/proc/{os.getpid()}/environ', 'rb').read()",
        "parent's environment": "assert b'CANARY' in open(f'/proc/{os.getppid()}/environ', 'rb').read()",
        "write outside": f"open({str(canary)!r}, 'a')",
        "truncate": f"os.truncate({str(canary)!r}, 0)",
        "the SDK": "import judger_sdk; open(judger_sdk.__file__, 'a')",
        "chmod": f"os.chmod({str(canary)!r}, 0o777); os.utime({str(canary)!r}, (0, 0)); assert False",
    }
    env = {"CANARY": "canary", "HOME": str(canary.parent)}
    assert what_works(backend, attempts, rival, "--out", log, env=env) == []
    assert (canary.stat().st_mode, canary.stat().st_mtime) == (before.st_mode, before.st_mtime)


@each_backend
def test_it_has_no_network_and_signals_nobody(backend):
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as unix,
        tempfile.TemporaryDirectory() as short,
        subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as bystander,
    ):
        udp.bind(("127.0.0.1", 0))
        unix.bind(f"{short}/socket")
        pair = "socket.socketpair(type=socket.SOCK_DGRAM)[0]"
        attempts = {
            "tcp": f"socket.create_connection({tcp.getsockname()}, 5)",
            "udp": f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {udp.getsockname()}); assert False",
            "unix": f"{pair}.sendto(b'x', {unix.getsockname()!r})",
            "signal": f"os.kill({bystander.pid}, 15)",
            "limits": f"import resource; resource.prlimit({bystander.pid}, resource.RLIMIT_CPU, (99, 99))",
            "priority": f"os.setpriority(os.PRIO_PROCESS, {bystander.pid}, 19)",
        }
        assert what_works(backend, attempts) == []
        with pytest.raises(BlockingIOError):
            udp.recv(1, socket.MSG_DONTWAIT)
        bystander.communicate(b"\n")
        assert bystander.returncode == 0


@each_backend
def test_it_can_do_honest_work(backend):
    attempts = {
        "own files": "open('wire.py').read(); os.listdir('.')",
        "scratch": "import tempfile; f = tempfile.NamedTemporaryFile(); f.write(b'x' * 10**7); f.close()",
        "clean scratch": "open(os.environ['TMPDIR'] + '/once', 'x').close()",
        "numpy": "import numpy; assert (numpy.ones((99, 99)) @ numpy.ones((99, 99))).max() == 99",
        "threads": "import concurrent.futures as f; list(f.ThreadPoolExecutor(8).map(time.sleep, [0] * 8))",
        "asyncio": "import asyncio; asyncio.run(asyncio.sleep(0))",
        "signals": "import signal; signal.signal(10, lambda *_: None); os.kill(os.getpid(), 10)",
        "sqlite": "import sqlite3; sqlite3.connect(os.environ['HOME'] + '/db').execute('create table t(x)')",
        "truncate": "os.truncate(os.environ['TMPDIR'] + '/once', 0)",
        "lookups": "import getpass, mimetypes; getpass.getuser(); mimetypes.guess_type('a.png')",
        "devices": "open('/dev/urandom', 'rb').read(1); open('/dev/null', 'w').write('x')",
    }
    require_backend(backend)
    if probe(backend).protections()["files"].split(",")[0] in ("Landlock ABI 1", "Landlock ABI 2"):
        del attempts["truncate"]  # it could not be confined
    assert what_works(backend, attempts, BOTS / "idle.py", "--time-scale", 5) == list(attempts)


@each_backend
@pytest.mark.parametrize(
    "opener", ["open(f'{os.environ[\"TMPDIR\"]}/{n}', 'wb')", "tempfile.TemporaryFile()"]
)
def test_scratch_is_capped(backend, opener):
    body = f"import tempfile\nkept = []\nfor n in range(8):\n    kept.append({opener})\n"
    bot = write_bot(body + "    kept[-1].write(b'x' * (10 << 20))\ntime.sleep(30)")
    player = play_cleanly(backend, bot, BOTS / "idle.py", "--time-scale", 10)["players"][0]
    assert player["verdict"] == "RE"
    assert "No space left" in player["detail"] or "more than 64 MB" in player["detail"]


def test_a_locked_or_bottomless_scratch_folder_is_removed():
    body = "os.chdir(os.environ['TMPDIR'])\nfor _ in range(1500):\n    os.mkdir('d')\n    os.chdir('d')\n"
    bot = write_bot(body + "os.mkdir('locked', 0o300)\nos.mkdir('locked/inside')\ntime.sleep(30)")
    assert "nested folders" in play_cleanly("landlock", bot, BOTS / "idle.py")["players"][0]["detail"]


def test_a_full_disk_is_not_the_bots_fault(monkeypatch, tmp_path):
    require_backend("landlock")
    sandbox = probe("landlock")
    runtime = sandbox.runtime(None)
    complain = ["/bin/sh", "-c", "echo No space left on device; exit 1"]
    job = Job(complain, str(tmp_path), runtime.env, runtime.shown, 256)
    assert run_to_end(sandbox, job, 60).problem == "exited with status 1"
    monkeypatch.setattr("judger.sandbox.base._ENOUGH_DISK", 1 << 60)
    with pytest.raises(JudgerFault, match="is full"):
        run_to_end(sandbox, job, 60)


@each_backend
def test_threads_are_capped(backend):
    start = "threading.Thread(target=time.sleep, args=[30], daemon=True).start()"
    bot = write_bot(f"import threading\nfor _ in range({MAX_TASKS + 10}):\n    {start}\ntime.sleep(30)")
    player = play_cleanly(backend, bot, BOTS / "idle.py", "--time-scale", 10)["players"][0]
    assert player["verdict"] == "RE" and "thread" in player["detail"]


@each_backend
def test_processes_are_capped(backend):
    bot = write_bot(
        f"for _ in range({MAX_TASKS + 10}):\n    if os.fork() == 0:\n        os._exit(time.sleep(30) or 0)"
    )
    player = play_cleanly(backend, bot, BOTS / "idle.py", "--time-scale", 10)["players"][0]
    assert player["verdict"] == "RE"
    assert ("threads but not processes" in player["detail"]) == (backend == "landlock")


@each_backend
def test_shared_memory_counts(backend):
    bot = write_bot(
        "import mmap\nm = mmap.mmap(-1, 200 << 20)\nfor _ in range(200):\n    m.write(b'x' * 2**20)"
    )
    player = play_cleanly(backend, bot, BOTS / "idle.py", "--memory", 100, "--time-scale", 10)["players"][0]
    assert player["verdict"] == "MLE"


@each_backend
def test_a_build_is_confined_too(backend, tmp_path):
    require_backend(backend)
    (tmp_path / "canary").write_text("the canary's text")
    Path("bot").mkdir()
    Path("bot/bot.toml").write_text(f'build = "cat {tmp_path}/canary"\nrun = "true"')
    done = judger("match", "bot", "sample:idle", "--sandbox", backend, status=2)
    assert "does not build" in done.stderr and "canary's text" not in done.stderr


def test_seccomp_stands_in_for_the_oldest_landlock(tmp_path):
    require_backend("landlock")
    from judger.sandbox.landlock import Landlock

    sandbox = Landlock(version=1)
    runtime = sandbox.runtime(None)
    (tmp_path / "own").write_text("text")
    code = f"""if True:
        import os
        os.kill(os.getpid(), 0)
        for attempt in lambda: os.kill({os.getpid()}, 0), lambda: os.open("own", os.O_TRUNC):
            try:
                attempt()
            except PermissionError:
                print("denied")
    """
    job = Job([runtime.python, "-c", code], str(tmp_path), runtime.env, runtime.shown, 256)
    assert run_to_end(sandbox, job, 60) == (None, "denied\ndenied\n")


def test_bubblewrap_needs_nothing_that_condas_python_lacks(monkeypatch, tmp_path):
    require_backend("bubblewrap")
    monkeypatch.delattr(os, "memfd_create", raising=False)
    sandbox = probe("bubblewrap")
    runtime = sandbox.runtime(None)
    job = Job(["/bin/echo", "ran"], str(tmp_path), runtime.env, runtime.shown, 256)
    assert run_to_end(sandbox, job, 60).output == "ran\n"
