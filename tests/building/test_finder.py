"""Finding the one program in what a student hands in."""

import gzip
import io
import struct
import tarfile
import zipfile
import zlib
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judger.bots.archive import open_archive, read_archive
from judger.bots.files import is_clutter
from judger.bots.finder import find_program, find_recipe
from judger.bots.snapshot import freeze, read_copy
from judger.errors import CallerError
from tests.building.test_snapshot import lay_out, taken, zipped

PY = "import sys\nsys.stdin.read()\n"
CPP = "#include <cstdio>\nint main() { getchar(); }\n"
JAVA = "package a.b;\npublic class Bot { public static void main(String[] x) { System.in.read(); } }\n"


def as_bytes(files):
    return {name: text if isinstance(text, bytes) else text.encode() for name, text in files.items()}


def zip_of(files):
    zipped(files, data := io.BytesIO())
    return data.getvalue()


def tar_of(files, mode="w:gz"):
    with tarfile.open(fileobj=(data := io.BytesIO()), mode=mode) as archive:
        for name, content in as_bytes(files).items():
            (member := tarfile.TarInfo(name)).size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return data.getvalue()


def found(files):
    bot = find_program("It", as_bytes(files))
    assert find_program("It", bot) == bot
    return find_recipe(bot), sorted(bot.keys() - {"bot.toml"})


@pytest.mark.parametrize(
    ("files", "run", "names"),
    [
        ({"report.pdf": "", "src/main.py": PY, "src/w.bin": ""}, "main.py", ["main.py", "w.bin"]),
        ({"report/Makefile": "", "report/r.tex": "", "code/main.py": PY}, "main.py", ["main.py"]),
        ({"requirements.txt": "", "src/main.py": PY}, "main.py", ["main.py", "requirements.txt"]),
        (
            {"a.zip": zip_of({"b.tgz": tar_of({"./x/main.py": PY})}), "plot.py": "print()"},
            "main.py",
            ["main.py"],
        ),
        ({"a.zip": zip_of({"main.py": PY}), "a/main.py": PY}, "main.py", ["main.py"]),
        ({"a.zip": zip_of({"ai.py": PY}), "a/ai.py": PY}, "ai.py", ["ai.py"]),
        ({"a.zip": zip_of({"ai.py": PY, "b.zip": zip_of({"c": ""})})}, "ai.py", ["ai.py", "b.zip"]),
        ({"a.zip": zip_of({"main.cpp": CPP}), "a/main.cpp": CPP}, "./main", ["main.cpp"]),
        ({"a.zip": zip_of({"ai.py": PY}), "notes.txt": ""}, "ai.py", ["ai.py"]),
        ({"logic.py": PY, "board.js": "", "samples/a/main.py": PY}, "logic.py", None),
        ({"a.zip": tar_of({"Main.py": PY}, "w"), "r.pdf": ""}, "Main.py", ["Main.py"]),
        ({"ai.py": PY, "book.zip": zip_of({"moves": ""})}, "ai.py", ["ai.py", "book.zip"]),
        (
            {"ai.py": "import io_\nio_.go()", "io_.py": PY, "plot.py": "print()", "test_a.py": PY},
            "ai.py",
            None,
        ),
        ({"main.py": PY, "old/main.py": PY, "data.zip": "broken"}, "main.py", None),
        ({"p/src/a/b/Bot.java": JAVA, "p/src/a/Util.java": "", "p/Makefile": "all:\n"}, "a.b.Bot", None),
        ({"x/bot.js": "require('./wire')", "x/wire.js": "process.stdin"}, "./bot.js", ["bot.js", "wire.js"]),
        ({"src/main.js": "", "package.json": "", "node_modules/x/main.js": ""}, "./src/main.js", None),
        ({"notes.txt": "", "bot": b"\x7fELF"}, "./bot", None),
        ({"notes.txt": "", "bot.jar": ""}, "./bot.jar", None),
    ],
)
def test_the_program_is_found(files, run, names):
    recipe, kept = found(files)
    assert recipe.run[-1] == run
    assert names in (None, kept)


def test_cpp_in_several_folders():
    files = {
        "src/main.cpp": '#include "a.h"\n' + CPP,
        "src/a.cpp": "",
        "include/a.h": "",
        "tools/gen.cpp": CPP,
    }
    assert found(files)[0].build[0][4:] == ["-I./include", "./src/a.cpp", "./src/main.cpp", "-o", "main"]


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"v1/main.py": PY, "v2/main.py": PY + "#"}, "2 programs: v1/, v2/"),
        ({"a.py": PY, "b.py": PY}, "2 programs: a.py, b.py"),
        ({"a.py": PY, "old/main.py": PY}, "2 programs: a.py, old/"),
        ({"cpp/main.cpp": CPP, "py.zip": zip_of({"main.py": PY})}, "2 programs: cpp/main.cpp, py.zip/"),
        ({"ai.py": PY + "if __name__ == '__main__': 0", "train.py": "import ai\nai.go()"}, "ai.py, train.py"),
        ({"report.pdf": ""}, "no program, but only report.pdf"),
        ({"bot.zip": zip_of({"main.py": PY})[:60], "plot.py": "print()"}, "bot.zip cannot be unzipped"),
        ({"bot.rar": b"Rar!\x1a\x07"}, "RAR archive"),
        ({"bot.tgz": tar_of({"../main.py": PY})}, "outside its folder"),
        ({"bot.tgz": tar_of({"main.py": PY})[:-30]}, "cannot be unzipped"),
        ({f"{number}.zip": zip_of({"a": ""}) for number in range(30)}, "more than 20 archives"),
    ],
)
def test_what_is_wrong_is_said(files, words):
    with pytest.raises(CallerError, match=words):
        found(files)


def test_a_tar_is_unpacked_only_so_far():
    with pytest.raises(CallerError, match="more than 1 MB"):
        open_archive("It", io.BytesIO(gzip.compress(bytes(5 << 20))), megabytes=1).__enter__()


def test_a_link_in_a_tar_is_refused():
    with tarfile.open("bot.tar.xz", "w:xz") as archive:
        (link := tarfile.TarInfo("main.py")).type, link.linkname = tarfile.SYMTYPE, "../other/main.py"
        archive.addfile(link)
    with pytest.raises(CallerError, match="is a link"):
        taken("bot.tar.xz")


@pytest.mark.parametrize(("checked", "name"), [(b"QQ.py", "é策.py"), (b"renamed", "QQ.py")])
def test_the_unicode_path_field(checked, name):
    field = struct.pack("<BI", 1, zlib.crc32(checked)) + "é策.py".encode()
    (member := zipfile.ZipInfo("QQ.py")).extra = struct.pack("<HH", 0x7075, len(field)) + field
    assert taken(zipped({member: "", "main.py": ""})) == sorted(["main.py", name])


@pytest.mark.parametrize("as_zip", [False, True])
def test_dotfiles_and_generated_folders(as_zip):
    kept = [
        ".cargo/config.toml",
        ".flags.mk",
        "Cargo.toml",
        "vendor/x/.cargo-checksum.json",
        "vendor/x/.github/a",
    ]
    private = [".git/config", ".env", ".env.local", ".ssh/id", ".netrc", ".npmrc", ".cargo/credentials.toml"]
    files = dict.fromkeys([*kept, *private, "target/CACHEDIR.TAG", "target/big", "venv/pyvenv.cfg"], "")
    lay_out({f"bot/{name}": "" for name in files})
    assert taken(zipped(files) if as_zip else "bot") == kept
    assert is_clutter("vendor/x/.git")


@pytest.mark.parametrize(
    ("files", "unrelated"),
    [
        ({"A.java": "class A { B b; }", "B.java": "import p.C;", "p/C.java": ""}, "D.java"),
        ({"a.js": "require('./b')", "b.js": "import './c/d.mjs'", "c/d.mjs": "", "package.json": ""}, "e.js"),
        ({"a.rs": "mod b;", "b.rs": "mod c;", "c/mod.rs": ""}, "d.rs"),
        ({"a.c": '#include "b.h"', "b.h": "", "b.c": ""}, "b.cpp"),
    ],
)
def test_a_lone_file_brings_what_it_needs(files, unrelated):
    lay_out({**files, unrelated: ""})
    assert taken(next(iter(files))) == sorted(files)


def test_a_projects_own_file_means_its_folder():
    lay_out({"bot/go.mod": "", "bot/a.go": ""})
    assert taken("bot/go.mod") == ["a.go", "go.mod"]


names = st.lists(
    st.sampled_from(
        ["a", "src", "a.zip", "main.py", "b.py", "main.cpp", "Makefile", "r.pdf", "A.java", ".x", ""]
    ),
    min_size=1,
    max_size=3,
).map("/".join)
trees = st.recursive(
    st.sampled_from([PY, CPP, JAVA, ""]),
    lambda inner: st.dictionaries(names.filter(bool), inner, max_size=4).map(zip_of),
)


@pytest.mark.slow
@given(st.dictionaries(names.filter(bool), trees, max_size=5))
def test_any_archive_gives_a_bot_or_a_message(files):
    with suppress(CallerError):
        bot = find_program("It", read_archive("It", io.BytesIO(zip_of(files))))
        assert find_recipe(bot) and read_copy(freeze("It", bot)) == bot
