"""Each language is built by its real toolchain, and plays, in each sandbox that needs no image."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from judger.bots.build import prepare
from judger.bots.languages import LANGUAGES
from judger.bots.pack import pack
from judger.bots.selftest import why_not
from judger.bots.snapshot import find_source, take_snapshot
from judger.bots.toolchains import bots_runtime
from judger.errors import BuildFailed, CallerError
from judger.sandbox import choose_sandbox
from judger.sandbox.batch import run_to_end
from judger.sandbox.runtime import host_runtime
from tests.building.test_snapshot import lay_out
from tests.sandboxes import play_cleanly, require_backend
from tests.support import require

# Diamond: each takes the first free cell, which it finds by counting the pawns before the first null.
JAVA = """\ufeffpackage club.bot;
import club.util.Board;
public class Player {
    public static void main(String[] words) throws Exception {
        java.io.File.createTempFile("bot", ".tmp");
        var out = new java.io.DataOutputStream(System.out);
        for (byte[] size; (size = System.in.readNBytes(6)).length == 6; out.flush()) {
            String reply = Board.reply(new String(System.in.readNBytes(Integer.parseInt(new String(size)))));
            out.writeInt(reply.length());
            out.writeBytes(reply);
        }
    }
}"""
JAVA_BOARD = """package club.util;
public class Board {
    public static String reply(String state) {
        String taken = state.split("board")[1].split("null")[0];
        return "{\\"cell\\":" + taken.chars().filter(c -> c == ']').count() + "}";
    }
}"""
RUST = """use std::io::*;
fn take(count: u64) -> String { read_to_string(stdin().take(count)).unwrap() }
fn main() {
    while let Ok(size) = take(6).parse() {
        let reply = format!("{{\\"cell\\":{}}}", board::free(&take(size)));
        print!("\\0\\0\\0{}{}", reply.len() as u8 as char, reply);
        stdout().flush().unwrap();
    }
}"""
RUST_BOARD = """pub fn free(state: &str) -> usize {
    state.split("board").nth(1).unwrap().split("null").next().unwrap().matches(']').count()
}"""
GO = """package main
import ("bot/board"; "fmt"; "io"; "os"; "strconv")
func take(count int) string {
    data := make([]byte, count)
    if _, err := io.ReadFull(os.Stdin, data); err != nil { os.Exit(0) }
    return string(data)
}
func main() {
    for {
        size, _ := strconv.Atoi(take(6))
        reply := fmt.Sprintf(`{"cell":%d}`, board.Free(take(size)))
        fmt.Printf("\\x00\\x00\\x00%c%s", len(reply), reply)
    }
}"""
GO_BOARD = """package board
import s "strings"
func Free(state string) int { return s.Count(s.Split(s.Split(state, "board")[1], "null")[0], "]") }"""
JAVASCRIPT = """const fs = require("fs"), board = require("./board");
function take(count) {
    const data = Buffer.alloc(count);
    if (!fs.readSync(0, data)) process.exit();
    return data.toString();
}
for (;;) {
    const reply = JSON.stringify({cell: board.free(take(+take(6)))});
    fs.writeSync(1, "\\0\\0\\0" + String.fromCharCode(reply.length) + reply);
}"""
C = """#include <stdio.h>
#include <stdlib.h>
#include <string.h>
int main(void) {
    for (char size[7] = "", reply[20]; fread(size, 6, 1, stdin); fflush(stdout)) {
        char *state = calloc(atoi(size) + 1, 1);
        int cell = !fread(state, atoi(size), 1, stdin);
        for (char *at = strstr(state, "board"); *at != 'n'; at++) cell += *at == ']';
        printf("%c%c%c%c%s", 0, 0, 0, sprintf(reply, "{\\"cell\\":%d}", cell), reply);
    }
}"""
PACKAGE = '[package]\nname = "{}"\nversion = "1.0.0"\nedition = "2021"\n'
CRATE = {
    "Cargo.toml": PACKAGE.format("my-bot") + '[dependencies]\nboard = "1"\n',
    "src/main.rs": RUST,
    "vendor/board/Cargo.toml": PACKAGE.format("board"),
    "vendor/board/src/lib.rs": RUST_BOARD,
    "vendor/board/.cargo-checksum.json": '{"files": {}, "package": null}',
}
BOTS = {
    "javac": {"src/club/bot/Player.java": JAVA, "src/club/util/Board.java": JAVA_BOARD},
    "cargo": CRATE,
    "go": {"go.mod": "module bot\ngo 1.18\n", "cmd/bot/a.go": GO, "board/board.go": GO_BOARD},
    "node": {"main.js": JAVASCRIPT, "board.js": "exports.free = s => JSON.parse(s).board.indexOf(null)"},
    "gcc": {"bot.c": C},
    "make": {"makefile": "main:\n\tgcc -fsanitize=address bot.c -o main\n", "bot.c": C},
}

each_host_backend = pytest.mark.parametrize("backend", ["bubblewrap", "landlock"])


def require_tool(tool):
    require(bots_runtime(choose_sandbox("none"), None).find(tool), f"{tool} is not installed")


def output_of(files, memory_mb=500, seed=1):
    lay_out({f"bot/{name}": content for name, content in files.items()})
    sandbox = choose_sandbox("auto")
    job = prepare(take_snapshot(find_source("bot")), sandbox, None).job(memory_mb)
    problem, output = run_to_end(sandbox, job._replace(env={**job.env, "JUDGER_SEED": str(seed)}), 100)
    assert not problem, output
    return output.splitlines()[-1]


@pytest.mark.slow
@each_host_backend
@pytest.mark.parametrize("tool", BOTS)
def test_a_language_plays(tool, backend):
    require_tool(tool)
    # A file of its own, so that each sandbox really builds it.
    lay_out({f"bot/{name}": content for name, content in {**BOTS[tool], backend: ""}.items()})
    result = play_cleanly(backend, "bot", "sample:random", "--game", "diamond", "--time-scale", 5)
    assert result["players"][0]["verdict"] == "OK", result["players"][0]["detail"]


@pytest.mark.slow
def test_the_users_own_cargo_settings_do_not_stop_a_build(monkeypatch):
    require_tool("cargo")
    require_backend("landlock")
    lay_out({".cargo/config.toml": "not = toml ="} | {f"bot/{name}": text for name, text in CRATE.items()})
    monkeypatch.setenv("JUDGER_CACHE", os.path.abspath(".cache"))
    program = prepare(take_snapshot(find_source("bot")), choose_sandbox("landlock"), None)
    assert program.command == ["./target/release/my-bot"]


@pytest.mark.slow
@pytest.mark.parametrize("language", LANGUAGES, ids=lambda language: language.name)
def test_a_language_tests_itself(language):
    for tool in language.tools:
        require_tool(tool)
    assert why_not(language, choose_sandbox("auto")) is None


def test_a_language_that_does_not_work_says_why():
    python, sandbox = LANGUAGES[0], choose_sandbox("auto")
    assert why_not(python._replace(tools=("no-such",)), sandbox) == "no-such is not installed"
    assert "ZeroDivisionError" in why_not(python._replace(hello={"main.py": "1 / 0"}), sandbox)


@pytest.mark.slow
def test_java_is_told_its_limits_and_its_own_flags_win():
    require_tool("javac")
    source = """class A {
        static int down(int depth) { return depth == 0 ? 0 : 1 + down(depth - 1); }
        public static void main(String[] words) {
            Runtime java = Runtime.getRuntime();
            System.out.printf("%d %d %d", java.availableProcessors(), java.maxMemory() >> 20, down(200000));
        }
    }"""
    cores, heap, _ = map(int, output_of({"A.java": source}).split())
    assert cores == 1 and 300 < heap <= 350
    manifest = 'build = "javac A.java"\nrun = "java -Xmx100m -XX:+UseParallelGC A"'
    assert int(output_of({"bot.toml": manifest}).split()[1]) <= 100
    script = {"bot.toml": 'build = "javac A.java"\nrun = "sh run.sh"', "run.sh": "exec java A"}
    assert output_of(script).split()[2] == "200000"


def test_node_is_told_its_limits_and_its_own_flags_win():
    require_tool("node")
    source = "const down = n => n && 1 + down(n - 1); down(200000);"
    source += "console.log(String(require('v8').getHeapStatistics().heap_size_limit >> 20))"
    assert 350 <= int(output_of({"main.js": source})) <= 560
    assert int(output_of({"bot.toml": 'run = "node --max-old-space-size=64 main.js"'})) < 300
    assert int(output_of({"bot.toml": 'run = "./run"', "run": f"#!/usr/bin/env node\n{source}"})) >= 350


def test_a_toolchain_at_home_is_lent_with_nothing_else(monkeypatch):
    home = Path("home").resolve()
    rust, node = ".rustup/toolchains/stable-x/", ".nvm/versions/node/"
    lent = [f"{rust}bin/rustc", f"{rust}lib/std", f"{node}v20.1.0/bin/node"]
    private = [".cargo/credentials", f"{node}v20.1.0/etc/npmrc", f"{node}v8.0.0/bin/node", "go/src/mine.go"]
    for name in (*lent, *private, "go/bin/tool"):
        lay_out({home / name: "#!/bin/sh\n"})
        (home / name).chmod(0o755)
    monkeypatch.setenv("HOME", str(home))
    for name in ("RUSTUP_HOME", "NVM_DIR"):
        monkeypatch.delenv(name, raising=False)
    runtime = bots_runtime.__wrapped__(choose_sandbox("none"), None)
    shown = [name for name in lent + private if any(map((home / name).is_relative_to, runtime.shown))]
    assert shown == lent and runtime.find("node") == str(home / lent[2])


def test_the_seed_fixes_libraries_without_importing_them():
    source = "import sys\nassert not {'numpy', 'random'} & sys.modules.keys()\n"
    source += "print(__import__('ran' + 'dom').random(), __import__('numpy').random.rand())"
    first, again, other = (output_of({"main.py": source}, seed=seed).split() for seed in (1, 1, 2**50))
    assert first == again and first[0] != other[0] and first[1] != other[1]


def test_python_is_told_of_one_core():
    assert output_of({"main.py": "import multiprocessing\nprint(multiprocessing.cpu_count())"}) == "1"


def test_mentioning_the_sdk_does_not_take_stdout_away():
    source = "# from judger_sdk.diamond import AiClient\nimport sys, judger_sdk.diamond\n"
    source += "print(sys.stdout is sys.__stdout__)"
    assert output_of({"main.py": source, "old.py": "from judger_sdk.diamond import AiClient"}) == "True"


@pytest.mark.parametrize("answer", ["", "3", "[]", json.dumps(["/gone", "", "", ""]), "\\377"])
def test_a_wrong_python_gets_a_message(answer):
    lay_out({"python": f"#!/bin/sh\nprintf '{answer}'"})
    os.chmod("python", 0o755)
    for python in ("python", ".", "gone"):
        with pytest.raises(CallerError, match="not a Python"):
            host_runtime(os.path.abspath(python))


@pytest.mark.parametrize("digits", [400, 5000])
def test_a_long_number_in_a_manifest_gets_a_message(digits):
    with pytest.raises(BuildFailed, match=r"bot\.toml.* It should look like"):
        output_of({"bot.toml": f"run = {'9' * digits}"})


def test_a_packed_bot_finds_its_files_and_parameters_from_anywhere():
    source = "import os, helper\nprint(open('data').read(), os.environ['JUDGER_PARAMS'], __name__)"
    lay_out({"bot/main.py": source, "bot/helper.py": "", "bot/data": "found"})
    pack(find_source("bot,depth=3"), {}, Path("bot.zip"))
    subprocess.run([sys.executable, "-m", "zipfile", "-e", "bot.zip", "far/away"], check=True)
    said = subprocess.check_output([sys.executable, "./far/away/main.py"], text=True)
    assert said == 'found {"depth": 3} __main__\n'
