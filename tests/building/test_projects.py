"""A project plays the program that it declares. Where two are possible, it is asked which."""

import json
import re

import pytest

from judger.bots import build
from judger.bots.advice import build_advice, build_cause
from judger.bots.finder import find_program, find_recipe
from judger.bots.snapshot import find_source, freeze, take_snapshot
from judger.bots.stale import without_leftovers
from judger.errors import BuildFailed, CallerError
from tests.building.test_finder import CPP, PY, as_bytes, found, zip_of
from tests.building.test_snapshot import lay_out, taken, zipped
from tests.building.test_toolchains import output_of, require_tool

JS = "process.stdin.resume()\n"
RUST = 'fn main() { std::io::stdin(); println!("bot"); }\n'
GO = 'package main\nimport "os"\nfunc main() { _ = os.Stdin; println("bot") }\n'
SAYS = '#include <stdio.h>\nint main() { if (!stdin) return 1; puts("bot"); }\n'
CMAKE = "cmake_minimum_required(VERSION 3.16)\nproject(bot CXX)\nadd_executable(${PROJECT_NAME} a.cpp)\n"


def crate(name, more=""):
    return f'[package]\nname = "{name}"\nversion = "0.1.0"\nedition = "2021"\n{more}\n'


def java(package, name):
    body = "public static void main(String[] x) throws Exception { var in = System.in; }"
    return f"package {package};\npublic class {name} {{ {body} }}\n"


def other(source):
    return source.replace('"bot"', '"other"')


def npm(**package):
    scripts = ("src/bot.js", "src/index.js", "train.js")
    return {"package.json": json.dumps(package), **dict.fromkeys(scripts, JS)}


def jvm(name, text, folder=""):
    classes = {f"{folder}src/main/java/p/{one}.java": java("p", one) for one in ("Bot", "Main")}
    return {folder + name: text, **classes}


def plays(files):
    """Return the words that tell which program it is."""
    recipe, _ = found(files)
    return " ".join(recipe.build[-1] if recipe.run in (None, ["./bot.out"]) else recipe.run)


TWO_BINARIES = {"Cargo.toml": crate("bot"), "src/main.rs": RUST, "src/bin/train.rs": other(RUST)}
ONE_BINARY = {"Cargo.toml": crate("bot"), "src/main.rs": RUST}
WORKSPACE = {
    "Cargo.toml": '[workspace]\nmembers = ["crates/*"]\n',
    "crates/bot/Cargo.toml": crate("bot"),
    "crates/bot/src/main.rs": RUST,
    "crates/core/Cargo.toml": crate("core1"),
    "crates/core/src/lib.rs": "",
}
ARENA = {"crates/arena/Cargo.toml": crate("arena"), "crates/arena/src/main.rs": other(RUST)}
GO_COMMANDS = {"go.mod": "module m\n", "cmd/bot/a.go": GO, "cmd/train/a.go": other(GO)}
TASK = "tasks.register('train', JavaExec) { mainClass = 'p.Main' }\n"
ARENA_PY = (
    "import subprocess\nsubprocess.Popen(['python', 'bot.py'], stdin=subprocess.PIPE).stdin.write(b'')\n"
)
DEAF_C = "int main() {}\n"
DECLARED = [
    (jvm("pom.xml", "<mainClass>${m}</mainClass>", "app/") | {"pom.xml": "<m>p.Bot</m>"}, "p.Bot"),
    (npm(main="train.js", scripts={"start": "npm run play", "play": "node src/bot.js"}), "./src/bot.js"),
    ({"package.json": '{"main": "dist/a.js", "scripts": {"start": "tsx a.ts"}}', "dist/a.js": JS}, "a.js"),
    (
        {"pom.xml": "<mainClass>p.T</mainClass>", "src/test/java/p/T.java": java("p", "T")}
        | {"src/main/java/p/Bot.java": java("p", "Bot")},
        "p.Bot",
    ),
    # Each of these leaves the reading to another file.
    ({"main.py": "import os\nos.execv('./a.out', ['a'])\n", "src/a.cpp": CPP}, "python main.py"),
    ({"main.py": "import sys\nsys.path.append('x')\nimport bot\n", "x/bot.py": PY}, "python main.py"),
    ({"main.py": "import fast\n", "fast.cpython-311.so": "", "src/a.cpp": CPP}, "python main.py"),
    ({"main.py": "from vendor import kit\n", "vendor/kit.py": PY, "old.py": PY}, "python main.py"),
    ({"main.cpp": DEAF_C, "io.cpp": "int f() { cin; }", "gym/a.py": PY}, "./main"),
    (TWO_BINARIES | {"Cargo.toml": crate("bot", 'default-run = "train"')}, "--bin train"),
    (ONE_BINARY | {"examples/a.rs": RUST, "tests/a.rs": RUST, "build.rs": RUST}, "--bin bot"),
    (ONE_BINARY | {"Cargo.toml": crate("a", '[[bin]]\nname = "b"\npath = "./src/main.rs"')}, "a --bin b"),
    (
        TWO_BINARIES | {"Cargo.toml": crate("b", '[[bin]]\nname = "train"\nrequired-features = ["x"]')},
        "--bin b",
    ),
    (ONE_BINARY | {"Makefile": "help:\n\t@echo cp -o x\nrun:\n\tcargo run --bin bot\n"}, "--bin bot"),
    (TWO_BINARIES | {"Makefile": "all: bot\nbot:\n\tcargo build --bin bot\n"}, "make"),
    ({"CMakeLists.txt": CMAKE, "a.cpp": CPP, "Makefile": "help:\n\t@grep : Makefile\n"}, "--target bot"),
    ({"CMakeLists.txt": CMAKE, "a.cpp": CPP, "Makefile": "all:\n\tg++ a.cpp\n"}, "make"),
    (
        {"go.mod": "", "a.go": GO, "Makefile": "test:\n\tgo test\nbuild:\n\tgo build -o main .\n"},
        "bot.out ./",
    ),
    (WORKSPACE, "--package bot --bin bot"),
    (
        WORKSPACE | ARENA | {"Cargo.toml": WORKSPACE["Cargo.toml"] + 'default-members = ["crates/bot"]'},
        "bin bot",
    ),
    (
        {"CMakeLists.txt": CMAKE + "add_executable(checks c.cpp)\nadd_test(NAME a COMMAND checks)"},
        "--target bot",
    ),
    ({"CMakeLists.txt": CMAKE, "examples/CMakeLists.txt": "add_executable(demo a.cpp)"}, "--target bot"),
    ({"CMakeLists.txt": CMAKE + "# add_executable(a a.cpp)\nadd_executable(b test/a.cpp)"}, "--target bot"),
    (
        {"CMakeLists.txt": CMAKE + "add_executable(a a.cpp)\nadd_test(NAME a COMMAND bot -t)"},
        "--config Release",
    ),
    (
        {"go.mod": "", "cmd/bot/a.go": GO, "examples/a/a.go": GO, "gen.go": "//go:build ignore\n" + GO},
        "./cmd/bot",
    ),
    (npm(main="./src/bot"), "node ./src/bot.js"),
    (npm(main="src/bot.js") | {"main.js": JS}, "node ./src/bot.js"),
    (npm(main="src/bot.js") | {"main.js": "require('./src/bot')"}, "node ./main.js"),
    (npm(main="src/index.js", bin="src/bot.js"), "node ./src/bot.js"),
    (npm(name="b", bin={"t": "train.js", "b": "src/bot.js"}), "node ./src/bot.js"),
    (npm(bin="bin/b") | {"bin/b": "#!/usr/bin/env node\n", "bin/notes": ""}, "./bin/b"),
    (npm(bin="train.js", scripts={"start": "node -r ./train.js src/bot -q"}), "./train.js ./src/bot.js -q"),
    (npm(main="src/bot.js", scripts={"start": "tsc && node --watch ."}), "node ./src/bot.js"),
    ({"package.json": '{"main": "index.js"}', "bot.js": JS}, "node ./bot.js"),
    ({"package.json": "[", "bot.js": JS, "eslint.config.js": ""}, "node ./bot.js"),
    ({"package.json": '{"main": "view.js"}', "view.js": "", "main.py": PY}, "python main.py"),
    (
        jvm("pom.xml", "<m>p.Bot</m><!-- <mainClass>p.Main</mainClass> --><mainClass>${m}</mainClass>"),
        "p.Bot",
    ),
    (jvm("pom.xml", "<mainClass>p.Main</mainClass><archive><mainClass>p.Bot</mainClass></archive>"), "p.Bot"),
    (jvm("pom.xml", "<exec.mainClass>p.Bot</exec.mainClass>") | {"gym/main.py": PY}, "p.Bot"),
    (jvm("build.gradle", TASK + "application {\n  mainClass = 'p.Bot'\n}"), "p.Bot"),
    (jvm("build.gradle", TASK + "mainClassName = 'p.Bot'"), "p.Bot"),
    (jvm("build.gradle", "jar { manifest { attributes 'Main-Class': 'p.Bot' } }"), "p.Bot"),
    (
        jvm("build.gradle.kts", 'application { mainClass.set("p.Bot") }', "app/") | {"settings.gradle": ""},
        "p.Bot",
    ),
    (
        jvm("build.gradle.kts", 'val b = "p.Bot"\ntasks.jar { manifest.attributes["Main-Class"] = b }'),
        "p.Bot",
    ),
    ({"MyBot.js": "require('./kit')", "kit/index.js": JS}, "node ./MyBot.js"),
    ({"src/bot.ts": JS, "dist/bot.js": JS}, "bot.js"),
    (
        {"src/Bot.kt": "readln()", "bot.jar": "", "gradlew": "#!", "gradle/gradle-wrapper.jar": ""},
        "./bot.jar",
    ),
    ({"src/a.cpp": CPP, "b/CMakeCache.txt": "", "b/Makefile": "", "b/a.cpp": CPP}, "./main"),
]


@pytest.mark.parametrize("wrap", [False, True])
@pytest.mark.parametrize(("files", "ending"), DECLARED)
def test_what_is_declared_plays(files, ending, wrap):
    wrapped = {"report.pdf": ""} | {f"code/{name}": content for name, content in files.items()}
    assert plays(wrapped if wrap else files).endswith(ending)


@pytest.mark.parametrize("wrap", [False, True])
@pytest.mark.parametrize(
    ("files", "endings"),
    [
        (TWO_BINARIES, ["--bin bot", "--bin train"]),
        (WORKSPACE | ARENA, ["--bin arena", "--bin bot"]),
        (GO_COMMANDS, ["./cmd/bot", "./cmd/train"]),
        (ONE_BINARY | {"main.py": PY}, ["main.py", "--bin bot"]),
        ({"main.py": PY, "main.cpp": CPP}, ["main.py", "./main"]),
        (npm(main="src/bot.js") | {"main.py": PY}, ["main.py", "bot.js"]),
        (npm(bin={"a": "src/bot.js", "b": "train.js"}), ["bot.js", "train.js"]),
        ({"MyBot.js": JS, "index.js": JS}, ["MyBot.js", "index.js"]),
        ({"a/Bot.java": java("a", "Bot"), "gym/Main.java": java("gym", "Main")}, ["a.Bot", "gym.Main"]),
        (
            {"a/bot.cpp": '#include "io.h"\nint main() {}', "a/io.h": "cin", "b/main.py": PY},
            ["./main", "main.py"],
        ),
        ({"v1/main.py": PY, "v2/main.cpp": CPP, "v2/Makefile": ""}, ["main.py", "make"]),
    ],
)
def test_two_programs_are_named_and_either_can_be_chosen(files, endings, wrap):
    files = either_can_be_chosen(files, endings, wrap)
    with pytest.raises((CallerError, ValueError), match="has no program gone"):
        plays(files | {"bot.toml": 'program = "gone"'})


@pytest.mark.parametrize("wrap", [False, True])
@pytest.mark.parametrize(
    ("files", "endings"),
    [
        ({"main.py": "print(1)\n", "bot.py": PY}, ["bot.py", "main.py"]),
        ({"main.py": ARENA_PY, "bot.py": PY}, ["bot.py", "main.py"]),
        ({"main.py": "print(1)\n", "makefile": "main:\n", "a.cpp": CPP}, ["make", "main.py"]),
        ({"main.js": "document.body\n", "bot.py": PY}, ["bot.py", "main.js"]),
        (
            npm(scripts={"start": "node view.js"}) | {"view.js": "", "src/index.js": "", "train.js": ""},
            ["bot.js", "view.js"],
        ),
        (ONE_BINARY | {"src/main.rs": "fn main() {}", "py/bot.py": PY}, ["bot.py", "--bin bot"]),
        (
            {"go.mod": "", "main.go": "package main\nfunc main() {}\n", "cmd/bot/main.go": GO},
            ["./cmd/bot", "bot.out ./"],
        ),
        (
            {"CMakeLists.txt": CMAKE + "add_executable(tuner t.cpp)\nadd_test(NAME a COMMAND bot)"}
            | {"a.cpp": CPP, "t.cpp": DEAF_C},
            ["--target bot", "--target tuner"],
        ),
        (
            jvm("build.gradle", TASK)
            | {"src/main/java/p/Main.java": java("p", "Main").replace("System.in", "1")},
            ["p.Bot", "p.Main"],
        ),
        ({"scripts/bot.py": PY, "arena/main.py": ARENA_PY}, ["bot.py", "main.py"]),
    ],
)
def test_what_never_reads_its_input_does_not_play_in_place_of_what_does(files, endings, wrap):
    either_can_be_chosen(files, endings, wrap)


def either_can_be_chosen(files, endings, wrap):
    if wrap:
        files = {"report.pdf": ""} | {f"code/{name}": content for name, content in files.items()}
    with pytest.raises((CallerError, ValueError)) as refusal:
        plays(files)
    *names, line = re.search(r"2 programs: (.*), (.*)\. Leave.*: (.*)", str(refusal.value)).groups()
    assert line == f'program = "{names[0]}"'
    for name, ending in zip(names, endings, strict=True):
        assert plays(files | {"bot.toml": f'program = "{name}"'}).endswith(ending)
    return files


@pytest.mark.parametrize(
    ("files", "language"),
    [
        (
            {"package.json": '{"main": "x.js", "scripts": {"start": "tsx a.ts"}}', "a.ts": JS, "x.js": ""},
            "TypeScript",
        ),
        ({"build.gradle": "mainClassName = 'BotKt'", "Bot.kt": "", "p/Gen.java": java("p", "Gen")}, "Kotlin"),
    ],
)
def test_a_tool_does_not_play_in_place_of_a_declared_foreign_program(files, language):
    with pytest.raises(CallerError, match=f"is written in {language}"):
        plays(files)


def test_a_chosen_version_is_built_without_the_other():
    files = {f"v{n}/{name}": text for n in (1, 2) for name, text in {"a.cpp": CPP, "b.cpp": str(n)}.items()}
    bot = find_program("It", as_bytes(files | {"bot.toml": 'program = "v2/a.cpp"'}))
    assert bot.keys() == {"a.cpp", "b.cpp", "bot.toml"} and bot["b.cpp"] == b"2"


def test_a_choice_within_a_choice_ends():
    files = {"main.py": PY}
    for _ in range(30):
        files = {"bot.toml": 'program = "a.zip"', "a.zip": zip_of(files)}
    with pytest.raises(CallerError, match="too many times"):
        plays(files)


@pytest.mark.parametrize(("source", "is_said"), [("int helper;", False), (CPP, True)])
def test_main_py_beside_a_makefiles_program_plays_with_a_word(caplog, source, is_said):
    lay_out(files := {"main.py": PY, "makefile": "", "a.cpp": source})
    take_snapshot(find_source("ada=."))
    assert plays(files) == "python main.py" and ("ada plays its main.py" in caplog.text) == is_said


@pytest.mark.parametrize(
    ("files", "output", "language"),
    [
        ({"Makefile": "", "Bot.cs": ""}, "", "C#"),
        ({"Main.java": "", "Plan.kt": ""}, "error: cannot find symbol", "Kotlin"),
    ],
)
def test_a_failed_build_names_the_language_that_is_not_built(files, output, language):
    hint = build_advice(freeze("b", as_bytes(files)), output)
    assert f"written in {language}" in build_cause("", f"{output}\n{hint}", False)
    assert build_advice(freeze("b", {"main.cpp": b"", "plot.r": b""}), output) is None


def test_many_steps_do_not_make_a_build_endless(monkeypatch):
    monkeypatch.setattr(build, "BUILD_SECONDS", 0.3)
    with pytest.raises(BuildFailed, match="took more than"):
        output_of({"bot.toml": f'run = "true"\nbuild = {[["sleep", "0.1"]] * 20}'})


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"Bot.kt": "readln()", "gradlew": "#!/bin/sh", "gradle/wrapper/gradle-wrapper.jar": ""}, "Kotlin"),
        ({"Bot.cs": "Console.ReadLine()", "plot.py": "print()", "build.sh": "#!/bin/sh"}, "C#"),
        ({"bot.php": "fgets(STDIN)"}, 'PHP, .* run = "php bot.php"'),
        ({"src/bot.ts": JS, "package.json": '{"main": "dist/bot.js"}', "jest.config.js": ""}, "TypeScript"),
        ({"Bot.cs": "Console.ReadLine()", "gym.py": PY}, "2 programs: Bot.cs, gym.py"),
    ],
)
def test_a_language_that_is_not_built_is_named(files, words):
    with pytest.raises(CallerError, match=words):
        plays(files)


def test_a_lone_file_brings_its_packages_and_its_c():
    files = {"p/Bot.java": "package p; import q.*; r.R r; Q q;", "q/Q.java": "package q;", "r/R.java": ""}
    lay_out(files | {"q/Unused.java": "", "p/Alone.java": "package p;"})
    assert taken("p/Bot.java") == sorted(files) and taken("p/Alone.java") == ["Alone.java"]
    lay_out({"a.cpp": 'extern "C" {\n#include "b.h"\n}', "b.h": "", "b.c": ""})
    assert taken("a.cpp") == ["a.cpp", "b.c", "b.h"]


def test_leftovers_from_home_are_removed():
    kept = {"CMakeLists.txt": CMAKE, "a.cpp": "", "levels.d": "data"}
    left = {"CMakeCache.txt": "", "Makefile": "# CMAKE generated file", "CMakeFiles/a": "", "a.o": ""}
    left |= {"a.d": "a.o: /home/a.h", "a.exe": "", "a.h.gch": "", "out/CMakeCache.txt": "", "out/b.cpp": ""}
    files = as_bytes(kept | left)
    assert without_leftovers(files, find_recipe(files)) == as_bytes(kept)
    assert find_recipe(files).build[0][0] == "cmake"


@pytest.mark.parametrize(("manifest", "is_kept"), [('program = "bot"', False), ('run = "target/bot"', True)])
def test_cargos_target_stays_only_for_a_run_command(manifest, is_kept):
    files = ONE_BINARY | {"bot.toml": manifest, "target/CACHEDIR.TAG": ""}
    lay_out({f"bot/{name}": content for name, content in files.items()})
    assert [("target/CACHEDIR.TAG" in taken(bot)) for bot in ("bot", zipped(files))] == [is_kept] * 2


TWO_TARGETS = {"CMakeLists.txt": CMAKE + "add_executable(gym b.cpp)", "a.cpp": SAYS, "b.cpp": other(SAYS)}
RESOURCE = 'System.out.println(new String(Bot.class.getResourceAsStream("/a.txt").readAllBytes()));'


@pytest.mark.slow
@pytest.mark.parametrize(
    ("tool", "files"),
    [
        ("cargo", WORKSPACE | ARENA | {"bot.toml": 'program = "bot"', "target/release/bot": "#!/bin/sh\n"}),
        ("cmake", TWO_TARGETS | {"bot.toml": 'program = "bot"'}),
        (
            "cmake",
            {"CMakeLists.txt": CMAKE + "add_executable(bot_test b.cpp)", "a.cpp": SAYS, "b.cpp": "oops"},
        ),
        ("make", {"makefile": "all:\n\tgcc a.c -o bot\n\tcp bot run_tests\n", "a.c": SAYS, "old.exe": "MZ"}),
        ("go", GO_COMMANDS | {"bot.toml": 'program = "cmd/bot"'}),
        ("go", {"go.work": "go 1.18\nuse ./bot\n", "bot/go.mod": "module m\ngo 1.18\n", "bot/a.go": GO}),
        (
            "g++",
            {
                "a.cpp": 'extern "C" int f();\nint x = f();\n' + SAYS,
                "f.c": "int f() { int new = 0; return new; }",
            },
        ),
        (
            "javac",
            {
                "app/build.gradle": "",
                "app/src/main/resources/a.txt": "bot",
                "app/src/main/java/p/Bot.java": java("p", "Bot").replace("var in", RESOURCE + "var in"),
                "app/src/main/java/p/notes.txt": "",
                "app/build/generated/Old.java": "oops",
            },
        ),
    ],
)
def test_a_project_is_built_by_its_real_tool(tool, files):
    require_tool(tool)
    assert output_of(files) == "bot"


@pytest.mark.slow
def test_two_programs_that_a_build_makes_are_named():
    require_tool("cmake")
    with pytest.raises(BuildFailed, match=r'2 programs: bot, gym.*program = "bot"'):
        output_of(TWO_TARGETS)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("tool", "files", "is_ours"),
    [
        ("cmake", {"CMakeLists.txt": CMAKE.replace("3.16", "99.9")}, True),
        ("cargo", ONE_BINARY | {"Cargo.toml": crate("a", 'rust-version = "1.999"')}, True),
        ("cargo", ONE_BINARY | {"Cargo.toml": crate("a").replace("2021", "2045")}, True),
        ("cargo", ONE_BINARY | {"Cargo.lock": "version = 9\n"}, True),
        ("cargo", ONE_BINARY | {"src/main.rs": "oops"}, False),
        ("go", {"go.mod": "module m\ngo 1.999.0\n", "a.go": GO}, True),
        ("make", {"makefile": "main:\n\tg++ -std=c++29x a.cpp\n", "a.cpp": SAYS}, True),
        ("javac", {"pom.xml": "<release>99</release>", "A.java": java("p", "A") + "oops"}, True),
        ("javac", {"pom.xml": "<release>11</release>", "A.java": java("p", "A") + "oops"}, False),
    ],
)
def test_a_toolchain_that_is_too_old_is_our_lack(tool, files, is_ours):
    require_tool(tool)
    with pytest.raises(BuildFailed) as failure:
        output_of(files)
    assert failure.value.lacks_tool == is_ours, failure.value


@pytest.mark.parametrize(
    "files",
    [
        {"bot.toml": 'run = "absentc bot"'},
        {"bot.toml": 'build = "absentc bot"\nrun = "./bot"'},
        {"bot.toml": 'build = [["true"], ["absentc", "bot"]]\nrun = "./bot"'},
        {"makefile": "main:\n\tabsentc bot\n"},
    ],
)
def test_a_missing_tool_is_our_lack_however_it_is_called(monkeypatch, files):
    require_tool("make")
    monkeypatch.setattr(build, "_TOOLS", {"absentc"})
    with pytest.raises(BuildFailed, match="needs absentc") as failure:
        output_of(files)
    assert failure.value.lacks_tool
