"""Commands and file names are spelled rightly for each system."""

from pathlib import Path

import pytest

from judger.bots.files import check_names
from judger.bots.shell_free import plain_commands, without_make
from judger.cli.wildcards import filled_in
from judger.errors import CallerError
from judger.sandbox.disks import windows_name
from judger.sandbox.native import windows_arguments
from judger.sandbox.shell import for_windows


def test_wildcards_are_filled_in_for_paths_and_never_for_text(monkeypatch):
    monkeypatch.setenv("HOME", "/home/ada")
    for name in ("b", "a", "[a]"):
        Path("bots", name).mkdir(parents=True)
    words = "bots/?,depth=2 old=bots/b* bots/[a] none/* --note bots/* --out ~/* %HOME%"
    filled = "bots/a,depth=2 bots/b,depth=2 old=bots/b bots/[a] none/* --note bots/* --out /home/ada/* %HOME%"
    assert filled_in(words.split()) == filled.split()


def test_quoting_for_windows():
    words = [r"C:\作业\a.gz", "my bot\\", 'a,deck="x y"', "a&b", ""]
    assert list(map(for_windows, words)) == [words[0], r'"my bot\\"', '"a,deck=""x y"""', '"a&b"', '""']


def test_names_that_windows_forbids():
    names = ["CON", "aux.c", "sample:x", "a\\b?", "Jr.", "console.c", "小明"]
    assert list(map(windows_name, names)) == ["_CON", "_aux.c", "sample_x", "a_b_", "Jr_", *names[-2:]]
    with pytest.raises(CallerError, match=r"cannot tell the files a\.py and A\.py apart"):
        check_names(["a.py", "A.py"])


def test_javas_class_path_on_windows():
    assert windows_arguments("java", ["-cp", r".:a.jar:C:\b", "x:y"]) == ["-cp", r".;a.jar;C:\b", "x:y"]


def test_only_a_plain_script_or_makefile_is_done_without_its_tool():
    assert plain_commands("g++ -c 'a b.cpp' && g++ *.o\n", ["g++"]) == [
        ["g++", "-c", "a b.cpp"],
        ["g++", "*.o"],
    ]
    assert plain_commands("cd src && g++ a.cpp", ["g++"]) == plain_commands("g++ $FLAGS", ["g++"]) == []
    assert without_make({"main.cpp": b"", "makefile": b"F = -std=c++20 -lm"}).build[0][-1] == "-std=c++20"
    assert without_make({"main.cpp": b"", "makefile": b"F = -DFAST"}) is None
