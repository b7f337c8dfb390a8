"""A back end is taken only if a job can write in it, and Docker's user is one that can."""

import os
import shutil

import pytest

from judger.sandbox.base import Unavailable
from judger.sandbox.batch import check_confinement
from judger.sandbox.docker import _container_user
from judger.sandbox.none import NoSandbox


@pytest.mark.parametrize(
    ("spoil", "said"),
    [("mkdir written", "its working folder"), ('mkdir "$TMPDIR/written"', "its scratch folder")],
)
def test_a_trial_run_must_be_able_to_write(spoil, said):
    class Spoiled(NoSandbox):
        def _spawn(self, job, cleanup):
            shell, flag, script, name, canary, python = job.command
            shutil.rmtree(os.path.dirname(canary))  # as if it were hidden
            command = [shell, flag, f"{spoil}\n{script}", name, canary, python]
            return super()._spawn(job._replace(command=command), cleanup)

    with pytest.raises(Unavailable, match=f"cannot write in {said}"):
        check_confinement(Spoiled())


@pytest.mark.parametrize(
    ("options", "ours", "theirs"), [(["name=rootless"], 1000, 0), (None, 1000, 1000), ([], 0, 65534)]
)
def test_a_containers_user_is_ours_and_never_the_machines_root(monkeypatch, options, ours, theirs):
    monkeypatch.setattr(os, "getuid", lambda: ours)
    monkeypatch.setattr(os, "getgid", lambda: ours)
    assert _container_user({"SecurityOptions": options}) == (theirs, theirs)
