"""`python -m benchmarks.soak` plays seeded matches whose verdicts are known, and looks for what they leave.

Each batch runs in a process of its own, with one sandbox and one user. Run it as root to get both kinds of
user, with a Python that `nobody` may run, and with a Docker engine to get that sandbox.
It exits with status 1 if anything was wrong.
"""

import argparse
import grp
import json
import os
import pwd
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.soak_cases import ROOT, Case, draw_case
from judger.bots.snapshot import Snapshot, find_source, take_snapshot
from judger.match.play import play_match
from judger.match.settings import make_settings
from judger.match.spec import MatchSpec
from judger.sandbox import bubblewrap, choose_sandbox, linux
from judger.sandbox.cgroup import find_parent
from judger.sandbox.workspace import workspace

BATCH = 125
HANG_SECONDS = 120


class Setup(NamedTuple):
    sandbox: str
    as_root: bool
    share: int  # of the matches
    cgroup: bool = True  # if the user may make one


SETUPS = {
    "bubblewrap, root": Setup("bubblewrap", True, 25),
    "bubblewrap, root, no cgroup": Setup("bubblewrap", True, 12, cgroup=False),
    "bubblewrap, user": Setup("bubblewrap", False, 25),
    "Landlock, root": Setup("landlock", True, 16),
    "Landlock, user": Setup("landlock", False, 20),
    "Docker, root": Setup("docker", True, 1),
    "Docker, user": Setup("docker", False, 1),
}


class Batch(NamedTuple):
    setup: str
    seed: int
    slack: float
    first: int
    end: int


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=5000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=2 * (os.cpu_count() or 1))
    parser.add_argument("--slack", type=float, default=1, help="times the time, for bots that must pass")
    parser.add_argument("--only", default="", help="the setups whose names hold this text")
    parser.add_argument("--batch", help="play just this batch, in this process, as this user")
    arguments = parser.parse_args()
    if arguments.batch:
        return play_batch(Batch(*json.loads(arguments.batch)))
    setups = {
        name: setup
        for name, setup in SETUPS.items()
        if arguments.only in name and (os.getuid() == 0 or not setup.as_root) and _works(name, setup)
    }
    batches = []
    for name, setup in setups.items():
        count = -(-arguments.matches * setup.share // sum(one.share for one in setups.values()))
        batches += [
            Batch(name, arguments.seed, arguments.slack, n, min(n + BATCH, count))
            for n in range(0, count, BATCH)
        ]
    with tempfile.TemporaryDirectory(prefix="soak-") as scratch, ThreadPoolExecutor(arguments.jobs) as pool:
        os.chmod(scratch, 0o755)
        batches.sort(key=lambda batch: batch.first)
        reports = [one for batch in pool.map(partial(run_batch, Path(scratch)), batches) for one in batch]
    played = [report for report in reports if "verdict" in report]
    for key in ("setup", "game", "verdict"):
        print("; ".join(f"{name}: {n}" for name, n in Counter(one[key] for one in played).most_common()))
    problems = sum(len(report["problems"]) for report in reports)
    print(f"{len(played)} matches, {problems} wrong verdicts, hangs or leftovers")
    sys.exit(bool(problems or not played))


def _works(name: str, setup: Setup) -> bool:
    trial = f"import benchmarks.soak as soak; soak.choose_sandbox({setup.sandbox!r})"
    options = {"cwd": ROOT, "env": {**os.environ, "HOME": "/nowhere"}, **_user(setup)}
    with suppress(PermissionError):
        if not subprocess.call([sys.executable, "-c", trial], stderr=subprocess.DEVNULL, **options):
            return True
    print(f"Left out, as it does not work here: {name}")
    return False


def _user(setup: Setup) -> dict[str, Any]:
    """Arguments for `Popen`."""
    if setup.as_root or os.getuid():
        return {}
    nobody = pwd.getpwnam("nobody")
    groups = [group.gr_gid for group in grp.getgrall() if group.gr_name == "docker"]
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": groups}


def run_batch(scratch: Path, batch: Batch) -> list[dict[str, Any]]:
    user = _user(SETUPS[batch.setup])
    home, temporary = scratch / f"home-{bool(user)}", Path(tempfile.mkdtemp(dir=scratch))
    home.mkdir(exist_ok=True)
    for folder in (home, temporary) if user else ():
        shutil.chown(folder, user["user"], user["group"])
    env = {**os.environ, "HOME": str(home), "JUDGER_CACHE": str(home), "TMPDIR": str(temporary)}
    command = [sys.executable, "-m", "benchmarks.soak", "--batch", json.dumps(batch)]
    reports = []
    with subprocess.Popen(command, cwd=ROOT, env=env, stdout=subprocess.PIPE, **user) as worker:
        for line in worker.stdout or ():
            reports.append(report := json.loads(line))
            for problem in report["problems"]:
                print(f"{batch.setup}, match {report['number']}: {problem}", flush=True)
    problems = [f"left {path}" for path in temporary.iterdir()]
    if worker.returncode:
        ending = "hung" if worker.returncode == -signal.SIGALRM else "stopped the judger"
        problems = [f"match {batch.first + len(reports)} {ending}"]
    print(f"{batch.setup}, {batch.first} to {batch.end}: {'; '.join(problems) or 'done'}", flush=True)
    return [*reports, {"problems": problems}]


def play_batch(batch: Batch) -> None:
    setup = SETUPS[batch.setup]
    if not setup.cgroup:
        vars(bubblewrap)["find_parent"] = lambda: None
    can_fork = "no fork" not in choose_sandbox(setup.sandbox).protections()["processes"]
    linux.adopt_orphans()  # so that whatever is left running is a child of ours
    actor = take_snapshot(find_source(str(ROOT / "benchmarks/bots/actor")))
    janitor = _children()
    with tempfile.TemporaryDirectory() as folder:
        Path(secret := f"{folder}/secret").write_text("the deal")
        for number in range(batch.first, batch.end):
            signal.alarm(HANG_SECONDS)
            case = draw_case(f"{batch.seed} {batch.setup} {number}", can_fork, secret, batch.slack)
            verdict, problems = _play(case, actor, setup.sandbox, f"{folder}/log.jsonl.gz")
            problems += [f"left {thing}" for thing in _leftovers(setup, janitor)]
            problems = [f"{case.deed} in {case.game}: {problem}" for problem in problems]
            report = {"setup": batch.setup, "number": number, "game": case.game, "verdict": verdict}
            print(json.dumps({**report, "problems": problems}), flush=True)


def _play(case: Case, actor: Snapshot, sandbox: str, log: str) -> tuple[str, list[str]]:
    """Return the verdict of the bot that did the deed, and all that is wrong with the result."""
    bots = tuple(actor._replace(params=params) for params in case.params)
    spec = MatchSpec(make_settings(**case.settings, sandbox=sandbox), bots, case.seed, log)
    result = play_match(spec, overwrite=True)
    verdict, problems = "OK", []
    for seat, (player, allowed) in enumerate(zip(result["players"], case.verdicts, strict=True)):
        verdict = player["verdict"] if "deed" in case.params[seat] else verdict
        if player["verdict"] not in allowed:
            got = f"{player['verdict']} after {player['longest_clock']} s: {player['detail'][-300:]!r}"
            problems.append(f"seat {seat} should be {' or '.join(allowed)}, but is {got}")
        if player["verdict"] != "OK" and result["winner"] == seat:
            problems.append(f"seat {seat} won in spite of {player['verdict']}")
    return verdict, problems


def _children() -> set[str]:
    return {pid for path in Path("/proc/self/task").glob("*/children") for pid in path.read_text().split()}


def _leftovers(setup: Setup, janitor: set[str]) -> Iterator[str]:
    """Cgroups and containers are named after the temporary folder of the process that made them."""
    temporary = Path(workspace().path)
    yield from (f"process {pid}" for pid in _children() - janitor)
    yield from (f"thread {thread.name}" for thread in threading.enumerate()[1:])
    yield from map(str, temporary.iterdir())
    for parent in cgroups.folders if (cgroups := find_parent()) else ():
        yield from map(str, Path(parent).glob(f"{temporary.name}-*"))
    if setup.sandbox == "docker":
        import docker

        with docker.from_env().api as engine:
            for container in engine.containers(all=True, filters={"name": temporary.name}):
                yield f"container {container['Id']}"


if __name__ == "__main__":
    main()
