"""A damaged entry is made again, and one in use is never evicted."""

import hashlib
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from judger.bots.build import prepare
from judger.bots.cache import cached, find_cached, forget, release
from judger.bots.snapshot import find_source, take_snapshot
from judger.errors import JudgerFault
from judger.sandbox import choose_sandbox
from tests.building.test_snapshot import lay_out


@pytest.fixture(autouse=True)
def own_cache(monkeypatch):
    monkeypatch.setenv("JUDGER_CACHE", os.path.abspath("cache"))


def fill(folder):
    (folder / "file").write_text("right")


def alter_unseen(path):
    before = path.stat()
    while path.stat().st_ctime_ns == before.st_ctime_ns:  # the kernel's clock moves in ticks
        path.write_text("wrong")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


DAMAGE = {
    "missing": Path.unlink,
    "truncated": lambda path: path.write_text(""),
    "altered": alter_unseen,
    "folder gone": lambda path: shutil.rmtree(path.parent),
    "folder is a file": lambda path: (shutil.rmtree(path.parent), path.parent.touch()),
    "cache gone": lambda path: shutil.rmtree("cache"),
    "seal spoilt": lambda path: Path(f"{path.parent}.seal").write_bytes(b"x" * 100),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_is_mended(damage):
    DAMAGE[damage](cached("things", "a", fill) / "file")
    assert find_cached("things", "a") is None
    assert (cached("things", "a", fill) / "file").read_text() == "right"
    assert find_cached("things", "a")


def test_a_whole_entry_is_neither_read_nor_made_again(monkeypatch):
    made = []
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda _: cached("things", "a", lambda one: made.append(fill(one))), range(4)))
    os.utime("cache/things/a/file")  # as after a restore from a backup
    cached("things", "a", made.append)
    monkeypatch.delattr(hashlib, "file_digest")
    cached("things", "a", made.append)
    assert len(made) == 1


def test_only_what_no_living_process_uses_is_evicted():
    def in_another_process(key):
        script = f"from judger.bots.cache import cached; cached('things', '{key}', lambda folder: None)"
        subprocess.run([sys.executable, "-c", script], check=True)

    cached("things", "ours", fill)
    in_another_process("theirs")
    for path in Path("cache/things").iterdir():
        os.utime(path, (0, 0))
    in_another_process("new")
    cached("things", "newer", fill)
    assert {path.stem for path in Path("cache/things").iterdir()} == {"ours", "new", "newer"}


def test_an_entry_is_forgotten_only_once_it_is_released():
    def forgotten_by_another_process():
        script = "from judger.bots.cache import forget; raise SystemExit(not forget('things', 'a-'))"
        return not subprocess.run([sys.executable, "-c", script]).returncode

    for key in ("a-1", "b-1"):
        cached("things", key, fill)
    with pytest.raises(ZeroDivisionError):
        cached("things", "a-failed", lambda folder: 1 / 0)
    assert not forget("things", "a-") and not forgotten_by_another_process()
    assert Path("cache/things/a-1/file").exists()
    release("things")
    assert forgotten_by_another_process()
    assert sorted(os.listdir("cache/things")) == ["b-1", "b-1.seal"]


@pytest.mark.parametrize("damage", ["missing", "altered"])
def test_a_damaged_build_or_copy_is_never_the_authors_fault(damage):
    lay_out({"bot/main.py": "import helper", "bot/helper.py": "right"})
    sandbox, bot = choose_sandbox("none"), take_snapshot(find_source("bot"))
    built = Path(prepare(bot, sandbox, None).folder, "helper.py")
    DAMAGE[damage](built)
    prepare(bot, sandbox, None)
    assert built.read_text() == "right"
    for path in (built, Path(bot.folder, "helper.py")):
        DAMAGE[damage](path)
    with pytest.raises(JudgerFault, match="is damaged"):
        prepare(bot, sandbox, None)
    prepare(take_snapshot(find_source("bot")), sandbox, None)
    assert built.read_text() == "right"


def test_builds_copies_and_the_sdk_are_renewed():
    lay_out({"bot/main.py": "pass"})
    sandbox, bot = choose_sandbox("none"), take_snapshot(find_source("bot"))
    program = prepare(bot, sandbox, None)
    spoilt = [Path(program.folder, "main.py"), *Path("cache/sdk").glob("*/sitecustomize.py")]
    for path in spoilt:
        path.write_text("")
    assert prepare(bot, sandbox, None) == program
    assert len(spoilt) == 2 and all(path.read_text() for path in spoilt)

    for folder in (bot.folder, program.folder):
        Path(folder, "main.py").write_text("fail")
    with pytest.raises(JudgerFault, match="is damaged"):
        prepare(bot, sandbox, None)
    assert prepare(take_snapshot(find_source("bot")), sandbox, None) == program
    assert spoilt[0].read_text() == "pass"


def test_a_runs_copy_is_renewed():
    lay_out({"bot/main.py": "pass"})
    copy = Path(take_snapshot(find_source("bot"), into=Path("run")).folder, "main.py")
    copy.write_text("fail")
    take_snapshot(find_source("bot"), into=Path("run"))
    assert copy.read_text() == "pass"
