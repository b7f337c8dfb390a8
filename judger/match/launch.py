"""Builds and starts a bot or a logic in the sandbox."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from judger.bots.build import Program, prepare
from judger.bots.files import MANIFEST
from judger.bots.manifest import declared_framing
from judger.bots.snapshot import Snapshot
from judger.errors import JudgerFault
from judger.match.framing import framing_variables
from judger.match.settings import Settings
from judger.match.spec import derive_seed
from judger.pipes.poller import Poller
from judger.sandbox import choose_sandbox
from judger.sandbox.base import Job, Process, Sandbox
from judger.sandbox.workspace import workspace


def bot_seed(seed: int, seat: int) -> int:
    """Derive a bot's own seed, since the game's seed could tell it what is hidden."""
    return derive_seed(seed, f"seat {seat}")


def build(bot: Snapshot, settings: Settings) -> Program:
    return prepare(bot, choose_sandbox(settings.sandbox), settings.python, settings.game.lent_folder())


def job_for(bot: Snapshot, settings: Settings, seed: int) -> Job:
    job = build(bot, settings).job(settings.memory_mb)
    manifest = Path(bot.folder, MANIFEST)
    framing = declared_framing({MANIFEST: manifest.read_bytes()}) if manifest.is_file() else ""
    env = {
        **job.env,
        **framing_variables(framing, settings.game.framing, settings.game.answers),
        "JUDGER_SEED": str(seed),
        "PYTHONHASHSEED": str(seed % 2**32),
        "JUDGER_TIME_SCALE": str(settings.time_scale),
    }
    return job._replace(env=env)


@contextmanager
def running(job: Job, sandbox: Sandbox, poller: Poller) -> Iterator[Process]:
    """Run a job in the sandbox. One that could change its folder gets a copy to itself."""
    with ExitStack() as cleanup:
        if job.writable or not sandbox.guards_folder:
            copy = cleanup.enter_context(workspace().folder())
            try:
                shutil.copytree(job.folder, copy, symlinks=True, dirs_exist_ok=True)
            except shutil.Error as errors:
                raise JudgerFault(f"Cannot copy a program for the match: {errors.args[0][0][2]}") from None
            job = job._replace(folder=copy, readable=(*job.readable, job.folder))
        process = cleanup.enter_context(sandbox.running(job))
        for fd in (process.stdin, process.stdout, process.stderr):
            cleanup.callback(poller.forget, fd)
        yield process
