"""No way to hide memory, take more of the machine or pass a secret pays, in any kind of sandbox."""

import fcntl
import os
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

from judger.sandbox import probe
from judger.sandbox.batch import run_to_end
from judger.sandbox.cores import Cores
from tests.sandboxes import each_kind, python_job, run_python, sandbox_of
from tests.support import require

# Each holds 150 MB in all, against a limit of 50.
HOARDS = {
    "shared": """
        for _ in range(15):
            held.append(block := mmap.mmap(-1, 10 << 20))
            block.write(bytes(10 << 20))
            block.madvise(mmap.MADV_DONTNEED)
    """,
    "shared, then trimmed": """
        for _ in range(15):
            held.append(block := mmap.mmap(-1, 10 << 20))
            block.write(bytes(10 << 20))
            time.sleep(0.1)
            block.resize(4096)
    """,
    "memfd": """
        for _ in range(15):
            os.write(os.memfd_create("hoard"), bytes(10 << 20))
    """,
    "sockets": """
        import socket
        for _ in range(350):
            held += socket.socketpair()
            for end in held[-2:]:
                end.send(bytes(1 << 20), socket.MSG_DONTWAIT)
    """,
    "page tables": """
        block = mmap.mmap(-1, 75 << 30, mmap.MAP_PRIVATE, mmap.PROT_READ)
        block.madvise(mmap.MADV_NOHUGEPAGE)
        block[:: 2 << 20]
    """,
}
DELETES = """
        libc = ctypes.CDLL(None)
        for n in range(15):
            with open(path := %r + "/hoard", "wb+", buffering=0) as file:
                os.remove(path)
                try:
                    file.write(bytes(10 << 20))
                except OSError:  # its 64 MB are full. It must not die before a poll can see that
                    break
                libc.mmap(None, 4096, mmap.PROT_READ, mmap.MAP_SHARED, file.fileno(), ctypes.c_long(0))
    """
HOARDS |= {f"deleted files in {folder}": DELETES % folder for folder in (".", "/dev/shm")}


@pytest.mark.slow
@each_kind
@pytest.mark.parametrize("hoard", HOARDS)
def test_memory_cannot_be_hidden(kind, hoard):
    code = f"        held = []{HOARDS[hoard]}    time.sleep(3)"
    problem, output = run_python(kind, code, memory_mb=50)
    said = f"{problem} {output}"
    causes = (
        "50 MB of memory",
        "cannot be measured",
        "more than 64 MB",
        "not implemented",
        "Permission denied",
    )
    assert any(cause in said for cause in causes), said


@each_kind
def test_it_cannot_take_another_core_or_session(kind):
    code = """
        core, session = os.sched_getaffinity(0), os.getsid(0)
        os.sched_setaffinity(0, range(os.cpu_count() + 64))
        os.setsid()
        print(len(os.sched_getaffinity(0)), os.getsid(0) == session)
    """
    assert run_python(kind, code) == (None, "1 True\n")


@pytest.mark.parametrize("kind", ["bubblewrap without cgroups", "landlock without mounts"])
def test_it_cannot_reset_its_peak_memory(kind):
    problem, output = run_python(kind, "open('/proc/self/clear_refs', 'w')")
    assert problem and ("Read-only" in output or "Permission denied" in output)


def test_two_matches_claim_different_cores(monkeypatch):
    # Cores that no machine has, so that no other judger holds them.
    monkeypatch.setattr(
        os, "sched_getaffinity", lambda _: {10_000 + 2 * os.getpid(), 10_001 + 2 * os.getpid()}
    )
    for _ in range(10):
        with ExitStack() as stack:
            matches = Cores(), Cores()
            assert [stack.enter_context(cores.place()) for cores in (*matches, *matches)] == [0, 0, 1, 1]
            assert matches[0].at(0) == matches[1].at(1) != matches[1].at(0)


@each_kind
def test_it_holds_no_lock_that_another_could_see(kind):
    Path("lent").mkdir()
    (shared := Path("lent/file").resolve()).touch()
    code = f"""
        import fcntl
        file = open({str(shared)!r})
        fcntl.flock(file, fcntl.LOCK_EX)
        fcntl.lockf(file, fcntl.LOCK_SH)
        print(flush=True)
        time.sleep(60)
    """
    job = python_job(kind, code)
    job = job._replace(readable=(*job.readable, str(shared.parent)))
    with sandbox_of(kind).running(job) as process, shared.open("w") as file:
        os.set_blocking(process.stdout, True)
        assert os.read(process.stdout, 1) == b"\n"
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


@each_kind
def test_it_leaves_no_mark_on_its_files_and_reads_none(kind):
    code = """
        import resource
        libc, fd = ctypes.CDLL(None), os.open("memo", os.O_RDONLY)
        seen = os.fstat(fd).st_atime_ns
        os.posix_fadvise(fd, 0, 0, os.POSIX_FADV_DONTNEED)
        block = mmap.mmap(fd, 0, prot=mmap.PROT_READ)
        block.madvise(21)  # MADV_PAGEOUT
        before = resource.getrusage(resource.RUSAGE_SELF).ru_inblock
        block[::4096]
        assert resource.getrusage(resource.RUSAGE_SELF).ru_inblock == before, "a page was not cached"
        assert os.fstat(fd).st_atime_ns == seen
        assert libc.mincore(None, 0, None) == libc.inotify_init1(0) == libc.msgget(1, 0o1600) == -1
        try:
            os.preadv(fd, [bytearray(1)], 0, os.RWF_NOWAIT)
        except OSError:
            print("refused")
    """
    job = python_job(kind, code)
    with open("bot/memo", "wb", buffering=0) as memo:
        memo.write(b"x" * (33 << 20))  # too large to be copied
        os.fsync(memo.fileno())
        os.posix_fadvise(memo.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    time.sleep(0.02)  # file times move in ticks
    assert run_to_end(sandbox_of(kind), job, 60) == (None, "refused\n")


@pytest.mark.parametrize("kind", ["bubblewrap", "landlock", "docker"])
def test_it_leaves_no_access_time_on_the_runtime(kind):
    require(kind != "landlock" or sandbox_of(kind)._own_mounts, "this user may not have a mount namespace")
    job = python_job(kind, f"open({os.path.abspath('prelude/file')!r}).read()")
    Path("prelude/file").write_text("text")
    os.utime("prelude/file", (1, 2))
    assert run_to_end(sandbox_of(kind), job, 60).problem is None
    assert os.stat("prelude/file").st_atime == 1


def test_docker_hands_on_no_proxy_password(monkeypatch, tmp_path):
    sandbox_of("docker")
    (tmp_path / "config.json").write_text('{"proxies": {"default": {"httpProxy": "http://me:canary@proxy"}}}')
    monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path))
    problem, output = run_to_end(probe("docker"), python_job("docker", "print(os.environ)"), 60)
    assert problem is None and "TMPDIR" in output and "canary" not in output
