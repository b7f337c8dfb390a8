"""`judger check` on a laptop names what a Linux server will refuse, and nothing else."""

import pytest

from judger.bots.portability import server_problems

DATA = {"weights.bin": "", "data/book.txt": "", "Board.hpp": ""}
MAIN = "int main() {}\n"


def problems(files):
    return server_problems({name: text.encode("latin-1") for name, text in (DATA | files).items()})


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"main.py": 'x = 1\nopen("Weights.bin")'}, "main.py, line 2: It names Weights.bin, but the file is"),
        ({"main.py": 'print(open(f"{HERE}/Weights.bin"))'}, "the file is weights.bin"),
        ({"main.py": 'open(os.path.join(HERE, "Data", "book.txt"))'}, "the file is data/book.txt"),
        ({"main.py": '(Path(__file__).parent / "data" / "Book.txt").read_text()'}, "is data/book.txt"),
        ({"main.py": 'os.listdir("Data")'}, "the file is data"),
        ({"main.py": 'try: open("Weights.bin")\nexcept Exception: pass'}, "the file is weights.bin"),
        ({"main.py": r'open("data\\book.txt")'}, "Write / in place of \\"),
        ({"main.py": r'open(r"C:\Users\ada\w.bin")'}, "only on your computer"),
        (
            {"main.py": "import helper", "helper.py": "import os, msvcrt"},
            "helper.py, line 1: Linux has no msv",
        ),
        ({"main.py": "def f():\n  from winreg import OpenKey"}, "Linux has no winreg"),
        ({"main.py": "ctypes.windll.kernel32.Sleep(1)"}, "Linux has no ctypes.windll"),
        ({"main.py": "import fast", "fast.cp311-win_amd64.pyd": "MZ\x90\0"}, "built for Windows"),
        ({"main.py": 'CDLL("./fast.dll")', "fast.dll": "MZ\x90\0"}, "not a library for Linux"),
        ({"main.cpp": f"/* a\nb */\n#include <Windows.h>\n{MAIN}"}, "line 3: Linux has no Windows.h"),
        ({"main.cpp": f'#include "board.hpp"\n{MAIN}'}, "the file is Board.hpp"),
        ({"main.cpp": f"#include <bits\\stdc++.h>\n{MAIN}"}, "Write /"),
        ({"main.cpp": f"#include <Math.h>\n{MAIN}"}, "the file is math.h"),
        ({"main.cpp": 'int main() { scanf_s("%d", &n); }'}, "Linux has no scanf_s"),
        ({"main.cpp": 'int main() { fopen("data\\\\book.txt", "r"); }'}, "Write /"),
        (
            {"main.c": f'#include "a.h"\n{MAIN}', "a.h": "#ifndef A\n#define A\n#include <conio.h>\n#endif"},
            "a.h, line 3: Linux has no conio.h",
        ),
        ({"makefile": "main:\n\tg++ Bot.cpp -o main", "bot.cpp": MAIN}, "makefile, line 2: It names Bot.cpp"),
        ({"main.js": 'require("./Helper")', "helper.js": ""}, "the file is helper.js"),
        ({"main.rs": "mod board;\nfn main() {}", "Board.rs": ""}, "the file is Board.rs"),
        ({"Main.java": 'class Main { File f = new File("WEIGHTS.bin"); }'}, "the file is weights.bin"),
        ({"bot.toml": 'run = "./bot.exe"', "bot.exe": "MZ\x90\0"}, "a program for Windows"),
        ({"bot.toml": 'run = "./bot"', "bot": "\xcf\xfa\xed\xfe"}, "a program for macOS"),
        ({"bot.toml": 'build = "g++ a.cpp -o a"\nrun = "./a.exe"', "a.cpp": MAIN}, "has no .exe"),
        ({"bot.toml": 'build = "g++ a.cpp"\nrun = "./a.out"', "a.cpp": "#include <conio.h>"}, "no conio.h"),
    ],
)
def test_what_fails_on_linux_is_named_once(files, said):
    (problem,) = problems(files)
    assert said in problem


@pytest.mark.parametrize(
    "files",
    [
        {"main.py": '"""Reads Weights.bin."""\nopen("weights.bin")  # Weights.bin\nprint("Weights.bin")'},
        {"main.py": 'x = {"Data": 1}\nre.compile(r"\\d+\\.\\w")\nopen("data/book.txt")'},
        {"main.py": 'if sys.platform == "win32":\n  import msvcrt, keys', "keys.py": "import winreg"},
        {"main.py": 'def f():\n  import msvcrt\nif os.name == "nt": f()'},
        {"main.py": "try: import msvcrt\nexcept ImportError: pass"},
        {"main.py": "pass", "train.py": 'import winsound\nopen("C:/games/all.bin")'},
        {"main.py": "import ("},
        {"main.cpp": f"#ifdef _WIN32\n#include <windows.h>\n#endif\n// #include <conio.h>\n{MAIN}"},
        {"main.cpp": f"#ifndef _WIN32\n#else\n#if A\n#endif\n#include <io.h>\n#endif\n{MAIN}"},
        {"main.cpp": f'#include "io.h"\n#include "Board.hpp"\n{MAIN}', "io.h": "", "main.exe": "MZ\x90\0"},
        {"main.rs": "#[cfg(windows)]\nuse std::os::windows::io;\nfn main() {}"},
    ],
)
def test_no_false_alarm(files):
    assert problems(files) == []
