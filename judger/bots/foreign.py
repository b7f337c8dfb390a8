"""Names the languages that judger does not build, and says how to bring a bot in each."""

import re
from typing import NamedTuple

from judger.bots.files import MANIFEST

READS_INPUT = re.compile(
    r"(?i:stdin|readline|readln)|System\.`?in\b|Console\.(Read|In\b|OpenStandardInput)"
    r"|\b(gets|getLine|getContents|interact|io\.read|read_line)\b"
)


class ForeignLanguage(NamedTuple):
    name: str
    suffixes: tuple[str, ...]
    tools: tuple[str, ...]  # a bot.toml may call these, and to have none is the machine's lack
    way: str


def _compiled(how: str) -> str:
    return f"Build it for Linux ({how}), and hand in that program alone."


def _jar(how: str) -> str:
    return f"Build a jar that holds its runtime ({how}), and hand in that jar alone."


def _run_by(command: str) -> str:
    return f'Add a {MANIFEST} with run = "{command}", and ask the organiser to install {command.split()[0]}.'


FOREIGN_LANGUAGES = tuple(
    ForeignLanguage(name, tuple(suffixes.split()), tuple(tools.split()), way)
    for name, suffixes, tools, way in (
        ("Kotlin", ".kt", "kotlinc kotlin", _jar("kotlinc . -include-runtime -d bot.jar")),
        ("Scala", ".scala", "scalac scala sbt", _jar("sbt assembly")),
        ("Clojure", ".clj", "clojure lein", _jar("lein uberjar")),
        ("C#", ".cs", "dotnet mono mcs", _compiled("dotnet publish -r linux-x64 -p:PublishAot=true")),
        ("F#", ".fs", "dotnet", _compiled("dotnet publish -r linux-x64 -p:PublishAot=true")),
        ("TypeScript", ".ts .mts", "tsc deno bun", "Compile it with tsc, and hand in the JavaScript too."),
        ("PHP", ".php", "php", _run_by("php {file}")),
        ("Ruby", ".rb", "ruby", _run_by("ruby {file}")),
        ("Perl", ".pl", "perl", _run_by("perl {file}")),
        ("Lua", ".lua", "lua luajit", _run_by("lua {file}")),
        ("Julia", ".jl", "julia", _run_by("julia {file}")),
        ("R", ".r", "Rscript", _run_by("Rscript {file}")),
        ("Elixir", ".ex .exs", "elixir", _run_by("elixir {file}")),
        ("Haskell", ".hs", "ghc cabal runghc", _compiled("ghc -O2")),
        ("OCaml", ".ml", "ocaml ocamlopt dune", _compiled("ocamlopt")),
        ("Swift", ".swift", "swift swiftc", _compiled("swiftc -O -static-stdlib")),
        ("Dart", ".dart", "dart", _compiled("dart compile exe")),
        ("Zig", ".zig", "zig", _compiled("zig build-exe")),
        ("Nim", ".nim", "nim", _compiled("nim c -d:release")),
        ("Pascal", ".pas", "fpc", _compiled("fpc -O2")),
    )
)


def foreign_language_of(name: str) -> ForeignLanguage | None:
    return next((one for one in FOREIGN_LANGUAGES if name.lower().endswith(one.suffixes)), None)


def how_to_bring(name: str) -> str | None:
    """Say what language a file is in and what to do, as the end of a sentence, if it is a foreign one."""
    language = foreign_language_of(name)
    return language and (
        f"is written in {language.name}, which judger does not build. {language.way.format(file=name)}"
    )
