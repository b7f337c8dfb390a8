"""What works in a plain shell works in every sandbox."""

import os
import resource
import shutil
import subprocess
from pathlib import Path

import pytest

from judger.sandbox.base import Job
from judger.sandbox.batch import run_to_end
from judger.sandbox.folders import lay_out
from tests.sandboxes import (
    each_backend,
    each_kind,
    play_cleanly,
    printed,
    python_job,
    run_python,
    sandbox_of,
    write_bot,
)
from tests.support import BOTS, JUDGER, require


def files_of(folder):
    return {path: (path.lstat().st_ctime_ns, path.lstat().st_size) for path in Path(folder).rglob("*")}


@each_kind
@pytest.mark.parametrize("weights_mb", [0, 20, 40])
def test_its_folder_is_writable_and_fresh(kind, weights_mb):
    Path("bot/data").mkdir(parents=True)
    Path("bot/data/notes").write_text("old")
    Path("bot/junk").write_text("junk")
    Path("bot/data/weights").write_bytes(bytes(weights_mb << 20))
    code = f"""
        open("bot.log", "x").write("started")
        open("data/notes", "a").write(" and new")
        os.makedirs("data/more/still")
        os.remove("junk")
        assert len(open({os.path.abspath("bot/data/weights")!r}, "rb").read()) == {weights_mb << 20}
        print(open("data/notes").read(), os.path.islink("data/weights"))
        try:
            open("data/weights", "a").write("spoilt")
        except OSError:
            pass
    """
    job = python_job(kind, code)
    before = files_of("bot")
    for _ in range(2):
        assert run_to_end(sandbox_of(kind), job, 60) == (None, f"old and new {weights_mb > 32}\n")
    assert files_of("bot") == before


def test_many_files_are_not_copied():
    for folder, count in [("bot/node_modules", 10), ("bot/many", 1200), ("bot/some", 100)]:
        Path(folder).mkdir(parents=True)
        for number in range(count):
            with open(f"{folder}/{number}", "wb") as file:
                file.truncate(1_000_000 if count == 100 else 10)
    Path("bot/main.py").write_text("#" * 200_000)
    layout = lay_out(os.path.abspath("bot"), 1024)
    assert "node_modules" in layout.links and layout.folders == ["many", "some"]
    assert "main.py" in layout.copies
    assert sum(os.path.getsize(f"bot/{name}") for name in layout.copies) < 4 << 20


@each_kind
def test_its_folder_is_capped(kind):
    code = "for n in range(8):\n    open(str(n), 'wb').write(bytes(10 << 20))\ntime.sleep(30)"
    problem, output = run_python(kind, code)
    assert "No space left" in output or "more than 64 MB" in problem


@each_kind
def test_it_finds_the_ordinary_facts_of_a_system(kind):
    code = """
        import getpass, grp, pwd, resource
        from multiprocessing import Array, Lock, shared_memory
        from multiprocessing.pool import ThreadPool
        assert getpass.getuser() == pwd.getpwuid(os.getuid()).pw_name and grp.getgrgid(os.getgid())
        for name in "possible", "present", "online":
            assert open("/sys/devices/system/cpu/" + name).read()
        assert ThreadPool(2).map(abs, [-1, -2]) == [1, 2] and list(Array("i", [3])) == [3]
        lock = Lock()
        assert lock.acquire() and not lock.acquire(timeout=0.01)
        mmap.mmap(-1, 100 << 20)[0] = 1
        os.nice(1)
        __import__("pathlib").Path("touched").touch()
        os.utime("touched")
        print(len(os.sched_getaffinity(0)), resource.getrlimit(resource.RLIMIT_STACK)[0] >> 20)
        resource.setrlimit(resource.RLIMIT_STACK, (resource.RLIM_INFINITY, resource.RLIM_INFINITY))
    """
    assert run_python(kind, code) == (None, "1 224\n")


@each_backend
def test_it_has_a_tmp_of_its_own(backend):
    require(backend != "landlock" or sandbox_of(backend)._own_mounts, "this user may not have mounts")
    name = f"/tmp/bot-{os.getpid()}.log"
    job = python_job(backend, f"open({name!r}, 'x').write('notes')")
    assert [run_to_end(sandbox_of(backend), job, 60) for _ in range(2)] == [(None, "")] * 2
    assert not os.path.exists(name)


@each_backend
def test_it_has_shared_memory(backend):
    code = """
        from multiprocessing.shared_memory import SharedMemory
        block = SharedMemory("block", create=True, size=1 << 20)
        block.buf[0] = 7
        again = SharedMemory("block")
        print(again.buf[0])
        block.unlink()
    """
    assert run_python(backend, code) == (None, "7\n")


@pytest.mark.parametrize("kind", ["bubblewrap", "docker"])
def test_multiprocessing_works_by_every_start_method(kind):
    code = """
        import multiprocessing
        if __name__ == "__main__":
            for method in "fork", "spawn", "forkserver":
                with multiprocessing.get_context(method).Pool() as pool:
                    print(os.cpu_count(), *pool.map(abs, [-2, -3]), flush=True)
    """
    assert run_python(kind, code) == (None, "1 2 3\n" * 3)


@each_kind
def test_a_build_runs_what_it_has_just_linked(kind, tmp_path):
    require(shutil.which("gcc"), "gcc is not installed")
    Path("bot").mkdir()
    Path("bot/tool.c").write_text('int puts(const char*); int main() { puts("ran"); }')
    (canary := tmp_path / "canary").touch(0o600)
    script = f"gcc tool.c -o tool && ./tool && ln -s {canary} link && (chmod 777 link {canary} 2>&- || true)"
    runtime = sandbox_of(kind).runtime(None)
    job = Job(
        ["/bin/sh", "-c", script], os.path.abspath("bot"), runtime.env, runtime.shown, 512, writable=True
    )
    assert run_to_end(sandbox_of(kind), job, 60) == (None, "ran\n")
    assert canary.stat().st_mode & 0o777 == 0o600


@each_kind
@pytest.mark.parametrize(
    "command",
    [["/bin/echo", "x" * 140_000], ["/bin/echo", *"x" * 10_000], ["/bin/echo", "\0"], ["./script"], ["/tmp"]],
    ids=["long", "many", "nul", "interpreter", "folder"],
)
def test_a_command_that_cannot_start_is_its_own_failure(kind, command):
    job = python_job(kind, "", command=command)
    Path("bot/script").write_text("#!/no/such/shell\n")
    Path("bot/script").chmod(0o755)
    problem, output = run_to_end(sandbox_of(kind), job, 60)
    assert problem in ("exited with status 126", "exited with status 127") and output


@each_backend
def test_closing_stdout_is_a_crash(backend):
    result = play_cleanly(backend, BOTS / "closes_stdout.py", BOTS / "idle.py", "--time-scale", 0.1)
    player = result["players"][0]
    assert player["verdict"] == "RE" and "closed its stdout" in player["detail"]


DIVE = """
#include <cstdio>
int dive(long n) { volatile char pad[100]; pad[0] = 1; return n ? dive(n - 1) + pad[0] : 0; }
int main() { std::getchar(); dive(200000); std::fputs("came back", stderr); return dive(-1); }
"""


@pytest.mark.slow
@each_backend
def test_deep_recursion_works_and_an_endless_one_is_named(backend):
    require(shutil.which("g++"), "g++ is not installed")
    Path("dive.cpp").write_text(DIVE)
    player = play_cleanly(backend, "dive.cpp", BOTS / "idle.py", "--memory", 200)["players"][0]
    assert (
        player["verdict"] == "RE" and "stack overflow" in player["detail"] and "came back" in player["detail"]
    )


@pytest.mark.slow
@each_backend
def test_an_address_sanitizer_build_runs(backend):
    require(shutil.which("g++"), "g++ is not installed")
    Path("bot").mkdir()
    Path("bot/main.cpp").write_text("int main() { int* cells = new int[1]; return cells[1]; }")
    Path("bot/bot.toml").write_text('build = "g++ -fsanitize=address main.cpp -o main"\nrun = "./main"')
    result = play_cleanly(backend, "bot", BOTS / "idle.py")
    assert "heap-buffer-overflow" in printed(result["log"])


def test_the_shells_limits_are_not_the_bots():
    def tighten():
        for limit, value in [("STACK", 1 << 20), ("NOFILE", 100), ("CPU", 50), ("AS", 8 << 30)]:
            number = getattr(resource, f"RLIMIT_{limit}")
            resource.setrlimit(number, (value, resource.getrlimit(number)[1]))

    body = "import resource as r\nlimits = r.RLIMIT_STACK, r.RLIMIT_NOFILE, r.RLIMIT_CPU, r.RLIMIT_AS\n"
    bot = write_bot(body + "sys.exit(str([r.getrlimit(limit)[0] for limit in limits]))")
    done = subprocess.run([*JUDGER, "match", bot, BOTS / "idle.py"], capture_output=True, preexec_fn=tighten)
    assert f"[{896 << 20}, 1024, -1, -1]".encode() in done.stdout


@pytest.mark.slow
def test_a_hard_limit_of_the_shell_costs_a_bot_no_game():
    require(shutil.which("g++"), "g++ is not installed")
    Path("dive.cpp").write_text(DIVE)
    command = ["sh", "-c", 'ulimit -s 8192; exec "$@"', "sh", *JUDGER, "match", "dive.cpp", BOTS / "idle.py"]
    done = subprocess.run([*command, "--memory", "200"], capture_output=True, text=True)
    # Only root may raise it.
    assert "came back" in done.stdout or (done.returncode == 1 and "ulimit -Hs" in done.stderr)


def test_an_engine_whose_processes_we_cannot_see_relays_the_streams(monkeypatch):
    job = python_job("docker", "print('out', flush=True); sys.exit('err')")
    monkeypatch.setattr("judger.sandbox.docker._Container._local_pid", lambda _: None)
    problem, output = run_to_end(sandbox_of("docker"), job, 60)
    assert problem == "exited with status 1" and sorted(output.split()) == ["err", "out"]
