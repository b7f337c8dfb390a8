"""A worker holds itself to its match's core, and only while the match runs."""

import errno
import os

import pytest

from judger.sandbox.cores import Cores


@pytest.fixture
def cores():
    allowed, cores = os.sched_getaffinity(0), Cores()
    cores.stays_home = True
    yield cores
    os.sched_setaffinity(0, allowed)


def test_it_has_all_its_cores_again_after_the_last_job(cores):
    allowed = os.sched_getaffinity(0)
    with cores.place():
        with cores.place() as second:
            assert (cores.at(second) != cores.at(0)) == (len(allowed) > 1)
        assert os.sched_getaffinity(0) == {cores.at(0)}
    assert os.sched_getaffinity(0) == allowed


def test_a_match_is_not_lost_if_its_cores_were_taken_away_meanwhile(cores, monkeypatch):
    def outside_the_cpuset(*_):
        raise OSError(errno.EINVAL, "Invalid argument")

    with monkeypatch.context() as patch, cores.place():
        patch.setattr(os, "sched_setaffinity", outside_the_cpuset)
    with cores.place() as place:
        assert place == 0
