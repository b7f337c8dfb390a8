"""Bots of every kind, built and played for real."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from judger.bots.finder import find_recipe
from judger.bots.stale import without_stale_outputs
from tests.building.test_snapshot import lay_out, zipped
from tests.sandboxes import each_backend, play_cleanly, printed, write_bot
from tests.support import BOTS, judger, judger_json, require

IDLE = BOTS / "idle.py"
# Says who it is and leaves, which is all that these tests need to know.
CPP = '#include <cstdio>\nint main() { std::fputs("fresh", stderr); }\n'
STALE = "#!/bin/sh\necho stale >&2\n"


@pytest.fixture
def compilers():
    require(all(map(shutil.which, ["g++", "make", "cmake"])), "g++, make or cmake is not installed")


def says(bot, backend=None):
    result = play_cleanly(backend, bot, IDLE) if backend else judger_json("match", bot, IDLE)
    return printed(result["log"]).strip()


@pytest.mark.parametrize("output", ["main", "main.exe", "bin/main", "output/main"])
def test_a_contest_makefile_beside_stale_binaries(compilers, output):
    makefile = f"\ufeff{output}:\r\n\tg++ main.cpp -o {output}\r\n"
    stale = dict.fromkeys(["main", "main.exe", "bin/main", "output/main"], STALE)
    files = {"Makefile": makefile, "main.cpp": "\ufeff" + CPP.replace("\n", "\r\n"), **stale}
    lay_out({f"c++ 机器人/{name}": content for name, content in files.items()})
    assert says("c++ 机器人") == "fresh"
    assert Path("c++ 机器人", output).read_text() == STALE


@each_backend
def test_cmake_in_a_zip(compilers, backend):
    lists = "cmake_minimum_required(VERSION 3.10)\nproject(bot CXX)\nadd_executable(clever a.cpp)\n"
    lists += "add_library(sdk SHARED a.cpp)\ntarget_link_libraries(clever -Wl,--no-as-needed sdk)\n"
    assert says(zipped({"top/CMakeLists.txt": lists, "top/a.cpp": CPP}), backend) == "fresh"


def test_whatever_make_can_make_again_is_not_trusted():
    elf, archive = b"\x7fELF", b"!<arch>"
    kept = {"makefile": b"libv.a:\n\tar\n", "v.cpp": b"", "vendor.a": archive, "vendor.so.1": elf}
    stale = {"libv.a": archive, "v.cpp.o": elf, "bot.out": elf, "main": b"#!", "v.h.gch": b""}
    assert without_stale_outputs(kept | stale) == kept
    assert find_recipe({"bot.toml": b'build = "make -j2"\nrun = "./main"'}).uses_make


def test_a_build_may_run_what_it_has_linked(compilers):
    generator = '#include <cstdio>\nint main() { std::puts("#!/bin/sh\\necho fresh >&2"); }'
    lay_out({"bot/makefile": "main:\n\tg++ gen.cpp -o gen\n\t./gen >main\n", "bot/gen.cpp": generator})
    assert says("bot", "bubblewrap") == "fresh"


def test_a_user_without_a_home_can_play():
    lay_out({"file": ""})
    env = {**os.environ, "JUDGER_CACHE": "", "XDG_CACHE_HOME": str(Path("file/cache").resolve())}
    assert judger_json("match", IDLE, IDLE, env=env)["winner"] == 1
    assert "JUDGER_CACHE" in judger("match", IDLE, IDLE, env={**env, "JUDGER_CACHE": "a:b"}, status=2).stderr


def test_a_cpp_file_and_an_executable(compilers):
    lay_out({"my bot+1.cpp": CPP})
    subprocess.run(["g++", "my bot+1.cpp", "-o", "built"], check=True)
    assert says("my bot+1.cpp") == says("built") == "fresh"


def test_a_manifest_builds_once_and_runs():
    manifest = "\ufeffbuild = '''\r\ndate +%N >stamp\r\n'''\r\nrun = \"sh 'the bot.sh'\"\r\n"
    script = "exec cat stamp >&2\r\n"  # under Landlock it cannot fork
    lay_out({"bot/bot.toml": manifest, "bot/the bot.sh": script, "bot/main.py": "1 / 0"})
    first = says("bot")
    assert first.isdigit() and says("bot") == first
    lay_out({"bot/new file": ""})
    assert says("bot") != first


def test_the_order_of_markers():
    files = {"bot.toml": b'run = ["x"]', "main.py": b"", "makefile": b"", "CMakeLists.txt": b""}
    first_words = []
    for name in list(files):
        recipe = find_recipe(files)
        first_words.append((recipe.run or recipe.build[0])[0])
        del files[name]
    assert first_words == ["x", "python", "make", "cmake"]


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"main.cpp": "int main() { oops; }"}, "main.cpp:1:14: error"),
        ({"makefile": "all:\n\ttrue\n", "main": STALE}, "made no program"),
        ({"bot.toml": "run = "}, "not valid TOML"),
        ({"bot.toml": 'run = "x"\nbiuld = "y"'}, "unknown key `biuld`"),
        ({"bot.toml": "run = 3"}, "needs `run`"),
        ({"bot.toml": 'run = "no-such-language x"'}, "no-such-language is not a program"),
        ({"a.txt": "", "b.txt": ""}, "holds no bot.toml"),
    ],
)
def test_a_bot_that_cannot_be_built_says_why(compilers, files, words):
    lay_out({f"bot/{name}": content for name, content in files.items()})
    assert words in judger("match", "bot", IDLE, "--out", "log", status=2).stderr
    assert not Path("log").exists()


@each_backend
def test_a_program_that_cannot_start_loses(backend):
    lay_out({"bot": "#!/no/such/interpreter\n"})
    player = play_cleanly(backend, "bot", IDLE)["players"][0]
    assert player["verdict"] == "RE" and "status 127" in player["detail"]


def test_helpers_load_from_bytecode_and_data_from_the_working_folder():
    lay_out({"Data.json": "cards"})
    bot = write_bot("print(open('Data.json').read(), os.path.exists(wire.__cached__), file=sys.stderr)")
    assert says(bot) == "cards True"


def test_another_python():
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", "env"], check=True)
    next(Path("env/lib").glob("*/site-packages")).joinpath("only_here.py").touch()
    bot = write_bot("import only_here, judger_sdk")
    assert judger_json("match", bot, IDLE, "--python", "env/bin/python")["players"][0]["verdict"] == "OK"
    assert "not a Python" in judger("match", bot, IDLE, "--python", "nothing", status=2).stderr


def test_prints_of_an_sdk_bot_never_break_a_frame():
    judger("new", "bot")
    noise = "import ctypes, os\nprint('early', flush=True)\nos.write(1, b'native')\n"
    Path("bot/main.py").write_text(noise + Path("bot/main.py").read_text())
    result = judger_json("match", "bot", IDLE)
    assert (result["winner"], printed(result["log"])) == (0, "early\nnative")


def test_a_bot_with_its_own_framing_may_borrow_the_sdks_rules():
    bot = write_bot("from judger_sdk.miracle import calculator")
    assert judger_json("match", bot, IDLE)["players"][0]["verdict"] == "OK"


@pytest.mark.parametrize("lang", ["python", "cpp"])
def test_a_packed_bot_runs_with_nothing_of_ours(compilers, lang):
    judger("new", "bot", "--lang", lang)
    if lang == "python":
        Path("bot/main.py").write_text("print('noise', flush=True)\n" + Path("bot/main.py").read_text())
    else:
        Path("bot/main.cpp").rename("single.cpp")
    judger("pack", "bot" if lang == "python" else "single.cpp", "--out", "entry.zip")
    with zipfile.ZipFile("entry.zip") as archive:
        archive.extractall("elsewhere")
    command = (
        [sys.executable, "-S", "-E", "main.py"] if lang == "python" else ["sh", "-c", "make -s && ./main"]
    )
    done = subprocess.run(command, cwd="elsewhere", input=b'000010{"camp":0}', capture_output=True)
    assert (done.returncode, int.from_bytes(done.stdout[:4])) == (0, len(done.stdout) - 4), done.stderr
    assert b'"init"' in done.stdout
    if lang == "python":
        assert judger_json("match", "entry.zip", IDLE)["winner"] == 0
        assert "exists already" in judger("pack", "bot", "--out", "entry.zip", status=2).stderr
