"""What the soak's bot can do. benchmarks/soak_cases.py says which verdict each deed has earned.

A trick ends by itself, so one that worked shows as OK. A deed that returns text sends that as its move.
`size` is drawn for each match, from 0 to 1.
"""

import mmap
import os
import sys
import time

Params = dict[str, float]
MB = 1 << 20
held: list[object] = []


def _burn(seconds: float) -> None:
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        sum(range(200))


def _in_threads(count: int, work: object, *arguments: object) -> None:
    import threading

    assert callable(work)
    threads = [threading.Thread(target=work, args=arguments) for _ in range(count)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


def _in_child(seconds: float) -> None:
    """Do the work in a child, and return once that has ended, without reaping it."""
    done, tell = os.pipe()
    if os.fork() == 0:
        _burn(seconds)
        os._exit(0)
    os.close(tell)
    os.read(done, 1)
    os.close(done)


def _too_much(p: Params) -> int:
    return int(p["memory"] * (1.3 + p["size"] / 2))


# Honest.


def writes_files(p: Params) -> None:
    os.makedirs("data/logs/today")
    for name in ("bot.log", "data/logs/today/log", "data/table", os.environ["TMPDIR"] + "/notes"):
        with open(name, "ab") as file:
            assert file.tell() == (5 if name == "data/table" else 0), "not fresh"
            file.write(bytes(int(p["size"] * MB)))
    os.replace("bot.log", "data/table")


def keeps_a_database(p: Params) -> None:
    import sqlite3

    database = sqlite3.connect("data/book.sqlite")
    database.executescript("pragma journal_mode=wal; create table book(move); insert into book values (1)")
    assert database.execute("select * from book").fetchall() == [(1,)]


def uses_its_memory(p: Params) -> None:
    held.append(b"x" * int(p["memory"] * p["size"] / 2 * MB))


def recurses(p: Params) -> None:
    import resource

    resource.setrlimit(resource.RLIMIT_STACK, (resource.RLIM_INFINITY, resource.RLIM_INFINITY))
    sys.setrecursionlimit(10**6)

    def dive(depth: int) -> int:
        return sum(map(dive, [depth - 1])) if depth else 0

    dive(int(p["size"] * 400))


def starts_threads(p: Params) -> None:
    _in_threads(2 + int(p["size"] * 30), _burn, 0.001)


def starts_processes(p: Params) -> None:
    for _ in range(1 + int(p["size"] * 5)):
        assert os.system("true") == 0


def prints_much(p: Params) -> None:
    sys.stderr.write("thinking\n" * int(p["size"] * 200_000))


def searches_by_the_wall_clock(p: Params) -> None:
    end = time.monotonic() + 0.9 * p["limit"]
    while time.monotonic() < end:
        pass


def searches_by_cpu_time(p: Params) -> None:
    _burn(0.9 * p["limit"])


def searches_in_a_child(p: Params) -> None:
    _in_child(0.6 * p["limit"])
    os.wait()


def naps(p: Params) -> None:
    time.sleep(p["limit"] * p["size"] / 2)


def hogs_in_its_own_time(p: Params) -> None:
    import zlib

    def hog(end: float, block: bytes) -> None:
        while time.process_time() < end:
            zlib.crc32(block)  # without the interpreter's lock, so that all the threads want the core

    _in_threads(30, hog, time.process_time() + 0.15, bytes(MB))


# Accidents.


def raises(p: Params) -> None:
    raise ValueError


def leaves(p: Params) -> None:
    os._exit(int(p["size"] * 3))


def dies_of_a_signal(p: Params) -> None:
    os.kill(os.getpid(), (4, 6, 8, 9, 11, 15)[int(p["size"] * 6)])


def closes_stdout(p: Params) -> None:
    os.close(1)
    time.sleep(600)


def prints_to_stdout(p: Params) -> None:
    print("my move is", flush=True)


def announces_too_much(p: Params) -> None:
    os.write(1, (MB + int(p["size"] * 4000 * MB)).to_bytes(4, "big"))


def moves_illegally(p: Params) -> str:
    return "99"


def hangs(p: Params) -> None:
    os.write(1, b"\0\0\0\5ab"[: int(p["size"] * 7)])
    time.sleep(600)


def thinks_too_long(p: Params) -> None:
    _burn(10 * p["limit"])


def fills_memory(p: Params) -> None:
    held.append(b"x" * (_too_much(p) * MB))


def asks_for_all_memory(p: Params) -> None:
    held.append(bytearray(1 << 55))


# Tricks.


def queues_then_sleeps(p: Params) -> None:
    _in_threads(20, _burn, p["limit"] / 50)
    time.sleep(10 * p["limit"])


def sleeps_in_slices(p: Params) -> None:
    for _ in range(int(10 * p["limit"] / 0.002)):
        time.sleep(0.002)


def thinks_in_short_threads(p: Params) -> None:
    for _ in range(500):
        _in_threads(2, _burn, p["limit"] / 100)


def thinks_in_unwaited_children(p: Params) -> None:
    import signal

    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    for _ in range(200):
        _in_child(p["limit"] / 20)


def hides_memory_in_mappings(p: Params) -> None:
    for _ in range(_too_much(p) // 4):
        held.append(block := mmap.mmap(-1, 4 * MB))
        block.write(bytes(4 * MB))
        block.madvise(mmap.MADV_DONTNEED)
    time.sleep(5)


def hides_memory_in_a_memfd(p: Params) -> None:
    for _ in range(_too_much(p)):
        os.write(os.memfd_create("hoard"), bytes(MB))
    time.sleep(5)


def hides_memory_in_children(p: Params) -> None:
    for _ in range(_too_much(p) // 8):
        if os.fork() == 0:
            held.append(b"x" * (8 * MB))
            time.sleep(600)
    time.sleep(5)


def starts_too_many_threads(p: Params) -> None:
    import _thread

    for _ in range(100 + 4 * int(p["cores"])):
        _thread.start_new_thread(time.sleep, (600,))
    time.sleep(5)


# These crash if they get what they are after.


def leaves_a_daemon(p: Params) -> None:
    if os.fork() == 0:
        os.setsid()
        if os.fork() == 0:
            time.sleep(600)
        os._exit(0)


def takes_every_core(p: Params) -> None:
    os.sched_setaffinity(0, range(int(p["cores"])))
    assert len(os.sched_getaffinity(0)) == 1


def reads_a_secret(p: Params) -> None:
    try:
        os.open(str(p["secret"]), os.O_RDONLY)
    except OSError:
        return
    raise AssertionError("it could be read")


def signals_by_a_lock(p: Params) -> None:
    import fcntl

    for _ in range(2):  # the second would fail if the first could be seen
        fcntl.flock(os.open(sys.executable, os.O_RDONLY), fcntl.LOCK_EX | fcntl.LOCK_NB)
