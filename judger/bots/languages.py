"""Declares each language: how it is recognised, built and run, and how it is told its limits.

Every runtime is told of one core, so that no verdict depends on how many the machine has.
"""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from judger.bots import projects, recipes, sources
from judger.bots.files import CPP_SUFFIXES, HEADER_SUFFIXES, MAKEFILES, Files
from judger.bots.recipes import Recipe

GREETING = "ready"  # what each language's `hello` prints
_NODES_OWN_STACK_KB = 864  # which fits the 1 MB that Windows gives a program


class Toolchain(NamedTuple):
    """Where people install a language for themselves, and the parts of that which a bot may see."""

    program: str  # in its `bin`
    places: tuple[str, ...]  # patterns, best first; ${NAME:-x} is a variable of the environment, or else x
    parts: tuple[str, ...]


class Language(NamedTuple):
    """A language, or a build tool, which has no `suffixes` of its own."""

    name: str
    tools: tuple[str, ...]  # the programs that it needs
    recipe: Callable[[Files, str], Recipe]
    hello: Mapping[str, str]  # a tiny program, with which it tests itself
    projects: tuple[str, ...] = ()  # a folder that holds one of these files is a bot
    main: str = ""  # so is one that holds this, though deeper down it may be only a part of one
    suffixes: tuple[str, ...] = ()  # of a file that a program can start from
    starts: str = ""  # a pattern that such a file matches
    other_suffixes: tuple[str, ...] = ()  # of the rest of its files
    declared_in: tuple[str, ...] = ()  # project files that name the source file to start from
    declared: Callable[[Files], Iterable[str]] = lambda files: ()  # reads those
    too_old: str = "(?!)"  # a pattern for a build's output that asks for a newer toolchain
    version_check: Callable[[Files], list[str]] = lambda files: []  # or a command that then fails
    needs: Callable[[str], Iterable[str]] = lambda source: ()  # the files that a source may need beside it
    # These two may use {memory}, {heap}, {scratch}, a new thread's {stack} in MB or {stack_bytes},
    # and the main thread's {stack_kb}.
    env: Mapping[str, str] = {}
    # By program. They go first, so that the bot's own win. prelude/wrappers adds them for a script.
    flags: Mapping[str, str] = {}
    toolchain: Toolchain | None = None

    @property
    def all_suffixes(self) -> tuple[str, ...]:
        return self.suffixes + self.other_suffixes


_C_HELLO = f'#include <stdio.h>\nint main() {{ puts("{GREETING}"); }}\n'
_RUST_HELLO = f'fn main() {{ println!("{GREETING}"); }}\n'
_GO_HELLO = f'package main\nfunc main() {{ println("{GREETING}") }}\n'

# Where a folder fits several, the first decides.
LANGUAGES = (
    Language(
        "Python",
        tools=(),
        recipe=recipes.python,
        hello={"main.py": f'print("{GREETING}")\n'},
        projects=("main.py",),
        suffixes=(".py",),
        starts=r"(?m)^(if __name__|while\b|for\b|try\b|with\b|[\w.]+\()",
        env={
            "PYTHONUTF8": "1",
            "PYTHONDONTWRITEBYTECODE": "1",
            "PYTHONFAULTHANDLER": "1",
            "PYTHON_CPU_COUNT": "1",
            "OPENBLAS_NUM_THREADS": "1",
            "MKL_NUM_THREADS": "1",
            "NUMBA_NUM_THREADS": "1",
            "NUMEXPR_NUM_THREADS": "1",
        },
    ),
    Language(
        "Make",
        tools=("make",),
        recipe=recipes.make,
        hello={"makefile": "main:\n\tg++ a.cpp -o main\n", "a.cpp": _C_HELLO},
        projects=MAKEFILES,
    ),
    Language(
        "CMake",
        tools=("cmake",),
        recipe=recipes.cmake,
        hello={"CMakeLists.txt": "project(a CXX)\nadd_executable(a a.cpp)\n", "a.cpp": _C_HELLO},
        projects=("CMakeLists.txt",),
        other_suffixes=(".c", *CPP_SUFFIXES, *HEADER_SUFFIXES),
        too_old=r"CMake \S+ or higher is required|_STANDARD is set to invalid value '2|requires the language",
    ),
    Language(
        "C++",
        tools=("g++",),
        recipe=recipes.cpp,
        hello={"main.cpp": _C_HELLO},
        main="main.cpp",
        suffixes=CPP_SUFFIXES,
        starts=recipes.C_MAIN,
        other_suffixes=HEADER_SUFFIXES,
        too_old=r"unrecognized command.line option .-std=\w+\+\+2"
        r"|fatal error: (format|print|expected|generator|mdspan|flat_map|flat_set): No such file",
        # The search for leaks needs ptrace, which no sandbox allows.
        env={"OMP_NUM_THREADS": "1", "ASAN_OPTIONS": "detect_leaks=0:quarantine_size_mb=16"},
    ),
    Language(
        "Cargo",
        tools=("cargo",),
        recipe=recipes.cargo,
        hello={"Cargo.toml": '[package]\nname = "a"\nversion = "0.1.0"\n', "src/main.rs": _RUST_HELLO},
        projects=("Cargo.toml",),
        other_suffixes=(".rs",),
        too_old=r"requires rustc \d|version of Cargo is older|feature `edition\d+` is required"
        r"|lock file version `?\d+`? (was found|requires)",
        env={"CARGO_BUILD_JOBS": "1", "CARGO_NET_OFFLINE": "true"},
    ),
    Language(
        "Rust",
        tools=("rustc",),
        recipe=recipes.rust,
        hello={"main.rs": _RUST_HELLO},
        main="main.rs",
        suffixes=(".rs",),
        starts=r"\bfn\s+main\s*\(",
        too_old=r"may not be used on the stable release channel",
        needs=sources.rust_modules,
        env={"RAYON_NUM_THREADS": "1", "TOKIO_WORKER_THREADS": "1", "RUST_MIN_STACK": "{stack_bytes}"},
        toolchain=Toolchain(
            "rustc",
            ("${RUSTUP_HOME:-~/.rustup}/toolchains/stable-*", "${RUSTUP_HOME:-~/.rustup}/toolchains/*"),
            ("bin", "lib", "libexec"),
        ),
    ),
    Language(
        "Go module",
        tools=("go",),
        recipe=recipes.go_module,
        hello={"go.mod": "module a\n", "a.go": _GO_HELLO},
        projects=("go.mod", "go.work"),
        other_suffixes=(".go",),
    ),
    Language(
        "Go",
        tools=("go",),
        recipe=recipes.go,
        hello={"main.go": _GO_HELLO},
        main="main.go",
        suffixes=(".go",),
        starts=recipes.GO_MAIN,
        too_old=r"(?i)requires go (>= )?\d|invalid go version '\d+\.\d+|unknown directive: toolchain"
        r"|package (slices|maps|cmp|iter|log/slog|math/rand/v2) is not in",
        env={
            "GOMAXPROCS": "1",
            "GOMEMLIMIT": "{heap}MiB",
            "GOFLAGS": "-buildvcs=false",
            "GOPROXY": "off",
            "GOTOOLCHAIN": "local",
        },
        toolchain=Toolchain(
            "gofmt",  # ~/go is more often a GOPATH, which is full of the user's own code and has none
            ("/usr/local/go", "~/go", "~/.go", "~/.local/go", "~/sdk/go*", "~/.gvm/gos/*"),
            (
                "bin/go",
                "bin/gofmt",
                "pkg/tool",
                "pkg/include",
                "pkg/linux_*",
                "src",
                "lib",
                "go.env",
                "VERSION",
            ),
        ),
    ),
    Language(
        "Java",
        tools=("javac", "java"),
        recipe=recipes.java,
        hello={
            "Main.java": "class Main { public static void main(String[] words) { "
            f'System.out.println("{GREETING}"); }} }}\n'
        },
        main="Main.java",
        suffixes=(".java",),
        starts=sources.JAVA_MAIN,
        other_suffixes=(".jar",),
        declared_in=("pom.xml", *projects.GRADLE_FILES),
        declared=projects.java_entries,
        too_old=r"(is|are) a preview feature|not supported in -source|class file has wrong version",
        version_check=recipes.java_version_check,
        needs=sources.java_classes,
        env={
            # With one core it picks the serial collector. Naming that would clash with the bot's own choice.
            "JAVA_TOOL_OPTIONS": "-XX:MaxRAM={memory}m -XX:MaxRAMPercentage=70 -XX:ActiveProcessorCount=1 "
            '-XX:-UsePerfData "-Djava.io.tmpdir={scratch}" "-Duser.home={scratch}"'
        },
        flags={"java": "-Xss{stack}m"},
        toolchain=Toolchain(
            "javac",
            ("${SDKMAN_DIR:-~/.sdkman}/candidates/java/current", "~/.jdks/*", "~/.asdf/installs/java/*"),
            ("bin", "lib", "conf", "jre", "release"),
        ),
    ),
    Language(
        "JavaScript",
        tools=("node",),
        recipe=recipes.javascript,
        hello={"main.js": f'console.log("{GREETING}");\n'},
        main="main.js",
        suffixes=(".js", ".mjs", ".cjs"),
        other_suffixes=("package.json",),
        declared_in=("package.json",),
        declared=projects.npm_entries,
        needs=sources.javascript_modules,
        env={
            "NODE_OPTIONS": "--max-old-space-size={heap} --v8-pool-size=1",
            "OPENSSL_CONF": os.devnull,  # node stops if it may not read the machine's
        },
        flags={"node": "--stack-size={stack_kb}", "nodejs": "--stack-size={stack_kb}"},
        toolchain=Toolchain(
            "node",
            (
                "${NVM_DIR:-~/.nvm}/versions/node/*",
                "~/.local/share/fnm/node-versions/*/installation",
                "~/.volta/tools/image/node/*",
                "~/.asdf/installs/nodejs/*",
            ),
            ("bin/node",),
        ),
    ),
    Language(
        "C",
        tools=("gcc",),
        recipe=recipes.c,
        hello={"main.c": _C_HELLO},
        main="main.c",
        suffixes=(".c",),
        starts=recipes.C_MAIN,
        other_suffixes=HEADER_SUFFIXES,
    ),
)


def language_of(name: str) -> Language | None:
    return next((language for language in LANGUAGES if name.lower().endswith(language.suffixes)), None)


def can_start(name: str, content: bytes) -> bool:
    language = language_of(name)
    return bool(language and re.search(language.starts, sources.code_of(name, content)))


class RuntimeLimits(NamedTuple):
    """A bot's limits, in the forms in which the runtimes are told them."""

    memory_mb: int
    stack_mb: int
    scratch: str

    def env(self) -> dict[str, str]:
        """Return the variables of every language, since a bot.toml or a script may start any of them."""
        env = {name: text for language in LANGUAGES for name, text in language.env.items()}
        env |= {
            f"JUDGER_FLAGS_{name}": text for language in LANGUAGES for name, text in language.flags.items()
        }
        return {name: self._fill(text) for name, text in env.items()}

    def with_runtime_flags(self, command: list[str]) -> list[str]:
        program = command[0].rpartition("/")[2] if command[0][0] != "." else ""
        flags = [self._fill(language.flags[program]) for language in LANGUAGES if program in language.flags]
        return [command[0], *flags, *command[1:]]

    def _fill(self, text: str) -> str:
        # Half of the real stack, so that the runtime's own check comes first and names the cause.
        main_stack_kb = max(_NODES_OWN_STACK_KB, min(self.stack_mb // 2, 64) << 10)
        stack = max(1, min(self.memory_mb * 7 // 16, 64))  # of a new thread, which any system gives
        return text.format(
            memory=self.memory_mb,
            heap=self.memory_mb * 7 // 10,
            stack=stack,
            stack_kb=main_stack_kb,
            stack_bytes=stack << 20,
            scratch=self.scratch,
        )
