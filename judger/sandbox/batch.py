"""Jobs that take no input and run to their end: builds, and the trial run that a back end must pass."""

import os
import time
from contextlib import closing
from typing import NamedTuple

from judger.errors import JudgerFault
from judger.pipes.capture import Capture
from judger.pipes.poller import Poller
from judger.sandbox.base import SEE_DOCTOR, Job, Sandbox, Unavailable
from judger.sandbox.endings import describe_exit
from judger.sandbox.workspace import workspace

_TRIAL = """
fail() { echo "$1"; exit 1; }
if read -r line 2>/dev/null <"$1"; then fail "it can read outside files"; fi
command -v "$2" >/dev/null || fail "it cannot run $2"
echo 2>/dev/null >written || fail "it cannot write in its working folder"
echo 2>/dev/null >"$TMPDIR/written" || fail "it cannot write in its scratch folder"
"""


class Finished(NamedTuple):
    problem: str | None  # None if it exited with status 0
    output: str  # the start and end of stdout and stderr


def run_to_end(sandbox: Sandbox, job: Job, seconds: float) -> Finished:
    with sandbox.running(job) as process, closing(Poller()) as poller:
        output = Capture(poller, [process.stdout, process.stderr])
        deadline = time.monotonic() + seconds
        problem: str | None
        while True:
            poller.poll(0.001 if output.ended else 0.05)
            status = process.exit_status()
            if breach := process.check_limits():
                problem = breach.detail
            elif status is not None:
                problem = describe_exit(status) if status else None
            elif time.monotonic() > deadline:
                problem = f"took more than {seconds:g} s"
            else:
                continue
            output.drain()
            if problem:
                process.check_our_faults(problem, output.last_lines(40))
            return Finished(problem, output.take(last=True))


def check_confinement(sandbox: Sandbox, as_build: bool = False) -> None:
    """Give the sandbox its trial run, and raise `Unavailable` if it fails."""
    runtime = sandbox.runtime(None)
    with workspace().folder() as inside, workspace().folder() as outside:
        canary = os.path.join(outside, "canary")
        with open(canary, "wb") as file:
            file.write(b"canary\n")
        command = ["/bin/sh", "-c", _TRIAL, "trial", canary, runtime.python]
        job = Job(command, inside, runtime.env, runtime.shown, 256, writable=as_build)
        try:
            problem, output = run_to_end(sandbox, job, 30)
        except (OSError, JudgerFault) as error:
            raise Unavailable(str(error).removesuffix(SEE_DOCTOR)) from None
        if as_build and not problem and not os.access(os.path.join(inside, "written"), os.R_OK):
            problem = "what it writes cannot be read here"
    if problem:
        raise Unavailable(f"a trial run failed: {output.strip() or problem}")


def shell_status(code: int) -> int:
    """Turn a shell's exit code, which adds 128 to a signal's number as bwrap and Docker do, into a status."""
    return 128 - code if 128 < code <= 128 + 64 else code
