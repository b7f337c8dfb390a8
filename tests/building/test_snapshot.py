"""Which files make up a bot."""

import gzip
import os
import stat
import zipfile
from pathlib import Path

import pytest

from judger.bots.snapshot import find_source, read_source, take_snapshot, tell_apart
from judger.errors import CallerError
from judger.games import find_game


def lay_out(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())


def taken(bot, *rivals):
    files = read_source(find_source(bot), {find_source(rival).path for rival in rivals})
    return sorted(set(files) - {"bot.toml"})


def zipped(files, name="bot.zip"):
    with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as archive:
        for member, content in files.items():
            archive.writestr(member, content)
    return name


def test_a_single_file_takes_what_it_imports_and_names():
    lay_out(
        {
            "a.py": "\ufeffimport json, helper as h\r\nfrom pack.inner import x\r\n"
            "open('Data.json', 'data/other.bin')\r\n",
            "helper.py": "def f():\n    from loose import (\n        part,\n    )\n    open('./w.bin')",
            "pack/__init__.py": "",
            "pack/inner.py": 'import deep; print(it\'s, "/table.csv"',
            "loose/part.py": "",
            "deep.py": "",
            "Data.json": "",
            "table.csv": "",
            "w.bin": "",
        }
    )
    wanted = sorted(str(path) for path in Path().rglob("*") if path.is_file())
    lay_out({"unrelated.py": "", "secret.txt": "", "data/other.bin": "", "loose/other.py": ""})
    assert taken("a.py") == wanted


def test_it_never_takes_a_rival_by_any_route():
    lay_out({"a.py": "import b; 'b.py', 'alias.py', 'c/main.py', '../up.txt'", "b.py": "", "c/main.py": ""})
    Path("alias.py").symlink_to("b.py")
    lay_out({"a.py": Path("a.py").read_text() + "\nimport d.helper", "d/bot.py": "", "d/helper.py": ""})
    assert taken("a.py", "b.py", "c", "d/bot.py") == ["a.py"]


def test_a_file_is_named_after_a_computed_folder_too():
    lay_out({"a.py": "f'{HERE}/w.txt', '%s/x.txt' % HERE", "w.txt": "", "x.txt": ""})
    assert taken("a.py") == ["a.py", "w.txt", "x.txt"]


def test_cpp_includes_come_from_subfolders():
    lay_out({"a.cpp": '#include "inc/t.inc"', "inc/t.inc": '#include "u.tpp"', "inc/u.tpp": ""})
    assert taken("a.cpp") == ["a.cpp", "inc/t.inc", "inc/u.tpp"]


def test_a_script_with_no_suffix_brings_its_files():
    lay_out({"bot": "#!/usr/bin/env python3\nimport h; 'Data.json'", "h.py": "", "Data.json": ""})
    assert taken("bot") == ["Data.json", "bot", "h.py"]


def test_a_compiled_program_is_not_searched_as_a_source():
    lay_out({"bot": b"\x7fELF\0'notes.txt'", "notes.txt": ""})
    assert taken("bot") == ["bot"]


def test_main_py_means_its_folder_less_rivals_clutter_and_our_output():
    lay_out(
        {
            "bot/main.py": "",
            "bot/notes/plan.txt": "",
            "bot/old.py": "import main",
            "bot/.env": "",
            "bot/__pycache__/main.pyc": "",
            "bot/venv/pyvenv.cfg": "",
            "bot/run/.judger-output": "",
            "bot/run/store": "",
            "bot/any name": gzip.compress(b'{"format":"judger-match","version":1}\n'),
            "bot/book.jsonl.gz": gzip.compress(b"{}"),
            "outside": "",
        }
    )
    Path("bot/out").symlink_to("../outside")
    Path("bot/hidden").symlink_to(".env")
    Path("bot/loop").symlink_to(".")
    Path("bot/same.py").symlink_to("main.py")
    os.mkfifo("bot/pipe")
    assert taken("bot/main.py", "bot/old.py") == ["book.jsonl.gz", "main.py", "notes/plan.txt", "same.py"]
    assert taken("bot/old.py", "bot") == ["old.py"]


def test_a_cpp_file_takes_its_headers_and_their_sources():
    lay_out(
        {"a.cpp": '#include "x.h"', "x.h": '#include "y.h"', "x.cpp": "", "y.h": "", "y.cpp": "int main()"}
    )
    assert taken("a.cpp") == ["a.cpp", "x.cpp", "x.h", "y.h"]


def test_the_hash_follows_the_content_and_a_snapshot_is_itself():
    lay_out({"a.py": "import h", "h.py": "1"})
    first = take_snapshot(find_source("a.py"))
    assert take_snapshot(find_source(first.folder)).hash == first.hash
    lay_out({"h.py": "2"})
    assert take_snapshot(find_source("a.py")).hash != first.hash


def test_equal_names_are_told_apart():
    lay_out({"x/bot.py": "", "y/bot.py": "", "y/bot.cpp": ""})
    sources = [
        find_source(bot, find_game().samples)
        for bot in ("x/bot.py", "y/bot.py", "y/bot.cpp", "n=x/bot.py", "n=x/bot.py")
    ]
    assert [source.name for source in tell_apart(sources)] == ["x/bot", "bot.py", "bot.cpp", "n", "n#2"]


@pytest.mark.parametrize("top", ["", "我的 bot/", "a/b/"])
def test_a_zip_with_or_without_a_top_folder(top):
    files = {f"{top}main.py": "", f"{top}lib\\x.py": "", "__MACOSX/._main.py": "", f"{top}.DS_Store": ""}
    assert taken(zipped({**files, f"{top}bin/.gitkeep": ""})) == ["bin/", "lib/x.py", "main.py"]


@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
def test_chinese_names_in_a_zip_that_does_not_say_their_encoding(encoding):
    raw = "数据".encode(encoding)
    Path("bot.zip").write_bytes(
        Path(zipped({"main.py": "", "Q" * len(raw): ""})).read_bytes().replace(b"Q" * len(raw), raw)
    )
    assert taken("bot.zip") == ["main.py", "数据"]


@pytest.mark.parametrize("name", ["../evil", "/evil", "a/../../evil", "..\\evil", "C:/evil"])
def test_a_zip_that_escapes_is_refused(name):
    with pytest.raises(CallerError, match="outside its folder"):
        taken(zipped({"main.py": "", name: ""}))


def test_other_bad_zips_are_refused():
    link = zipfile.ZipInfo("link")
    link.external_attr = stat.S_IFLNK << 16
    lay_out({"broken.zip": "not a zip"})
    with zipfile.ZipFile("big.zip", "w") as archive:
        archive.writestr("main.py", "")
        archive.filelist[0].file_size = 300 << 20
    for bot, words in [
        (zipped({link: "/etc"}, "link.zip"), "is a link"),
        (zipped({"a": "", "a/b": ""}, "clash.zip"), "both a file and a folder"),
        (zipped({}, "empty.zip"), "holds no files"),
        ("broken.zip", "cannot be unzipped"),
        ("big.zip", "more than 256 MB"),
    ]:
        with pytest.raises(CallerError, match=words):
            taken(bot)


def test_a_folder_past_the_limit_is_refused_unread():
    lay_out({"bot/main.py": "", "bot/big": ""})
    os.truncate("bot/big", 300 << 20)
    with pytest.raises(CallerError, match="more than 256 MB"):
        taken("bot")
