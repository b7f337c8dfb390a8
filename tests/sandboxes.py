"""Helpers for tests that run against every back end."""

import functools
import os
import random
import shutil
import textwrap
from contextlib import suppress
from pathlib import Path

import pytest

from judger.bots.sdk import PRELUDE
from judger.match.launch import bot_seed
from judger.sandbox import BACKENDS, probe
from judger.sandbox.base import Job, Unavailable
from judger.sandbox.batch import run_to_end
from judger_logic.matchlog import read_log
from tests.support import BOTS, judger_json, require

_BACKENDS = [pytest.param(name, marks=[pytest.mark.slow] * (name == "docker")) for name in BACKENDS]
each_backend = pytest.mark.parametrize("backend", _BACKENDS)
# Each back end as it is here, and as it is on a machine that gives it less.
each_kind = pytest.mark.parametrize(
    "kind", [*_BACKENDS, "bubblewrap without cgroups", "landlock without mounts"]
)


@functools.cache
def _problem(backend):
    try:
        probe(backend)
    except Unavailable as problem:
        return f"{backend}: {problem}"
    return None


def require_backend(backend):
    require(_problem(backend) is None, _problem(backend))


@functools.cache
def sandbox_of(kind):
    require_backend(backend := kind.split()[0])
    sandbox = probe(backend)
    if kind == "bubblewrap without cgroups":
        return type(sandbox)(shutil.which("bwrap"), None)
    return type(sandbox)(sandbox._version) if kind == "landlock without mounts" else sandbox


def python_job(kind, code, folder="bot", memory_mb=256, **changes):
    """A job that runs `code` as the main.py of `folder`, with the prelude that bots have."""
    runtime = sandbox_of(kind).runtime(None)
    path, prelude = Path(folder).resolve(), Path("prelude").resolve()
    path.mkdir(exist_ok=True)
    (path / "main.py").write_text("import ctypes, mmap, os, sys, time\n" + textwrap.dedent(code))
    shutil.copytree(PRELUDE, prelude, dirs_exist_ok=True)
    env = {**runtime.env, "PYTHONPATH": str(prelude)}
    job = Job([runtime.python, "main.py"], str(path), env, (*runtime.shown, str(prelude)), memory_mb)
    return job._replace(**changes)


def run_python(kind, code, **options):
    return run_to_end(sandbox_of(kind), python_job(kind, code, **options), 60)


def write_bot(body, name="bot.py"):
    """A Miracle bot beside wire.py. `body` runs in its first round, with `state` set."""
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.with_name("wire.py").write_text((BOTS / "wire.py").read_text())
    prologue = "import os, sys, time\nimport wire\nstate = wire.first_round()\n"
    path.write_text(prologue + textwrap.dedent(body) + "\nwire.idle(state)\n")
    return path


def printed(log, seat=0):
    records = read_log(log)
    return "".join(r["text"] for r in records if r.get("type") == "stderr" and r["seat"] == seat)


class Leftovers:
    """Finds all that one run of the judger left, by its own seed and temporary folder."""

    def __init__(self, backend):
        self.backend = backend
        self.seed = random.SystemRandom().randrange(2**50)
        self.temp = Path(f"temp-{self.seed}").resolve()
        self.temp.mkdir()
        self.env = {**os.environ, "TMPDIR": str(self.temp)}
        self._marks = [f"JUDGER_SEED={bot_seed(self.seed, seat)}" for seat in (0, 1)]
        self.arguments = ["--sandbox", backend, "--seed", str(self.seed)]

    def processes(self):
        found = []
        for environ in Path("/proc").glob("[0-9]*/environ"):
            with suppress(OSError):
                if any(mark.encode() in environ.read_bytes() for mark in self._marks):
                    found.append(int(environ.parent.name))
        return found

    def containers(self):
        if self.backend != "docker":
            return []
        import docker

        client = docker.from_env()
        listed = client.containers.list(all=True, filters={"label": "judger"}, ignore_removed=True)
        client.close()
        return [one.name for one in listed if set(one.attrs["Config"]["Env"]) & set(self._marks)]

    def all(self):
        return [*self.processes(), *self.containers(), *self.temp.iterdir()]


def play_cleanly(backend, *arguments, env=None):
    """Play a match, and check that it leaves nothing behind."""
    require_backend(backend)
    leftovers = Leftovers(backend)
    result = judger_json("match", *arguments, *leftovers.arguments, env={**leftovers.env, **(env or {})})
    assert not (left := leftovers.all()), left
    assert result["sandbox"] == backend
    return result
