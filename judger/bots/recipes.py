"""The commands that build and run a bot in each language, given its files and the one that it starts from."""

import re
from pathlib import PurePosixPath
from typing import NamedTuple

from judger.bots.files import CPP_SUFFIXES, HEADER_SUFFIXES, Files, folder_of, source_text
from judger.bots.sources import INCLUDE, beside, code_of, is_library, is_test

PYTHON = "python"  # as the first word of a command, the bots' interpreter
CPP_COMPILER = ["g++", "-std=c++17", "-O2", "-pthread"]
C_COMPILER = ["gcc", "-O2", "-pthread"]

C_MAIN = r"(?m)^[ \t]*(?:(?:int|signed|auto|void|int32_t)\s+)?main[ \t]*\(|\bint\s+main\s*\("
GO_MAIN = r"(?m)^func\s+main\s*\("
JAVA_MAIN = r"\bvoid\s+main\s*\("


class Recipe(NamedTuple):
    run: list[str] | None  # None: whichever program the build makes
    build: list[list[str]] = []  # noqa: RUF012

    @property
    def uses_make(self) -> bool:
        return any(re.search(r"\bc?make\b", word) for step in self.build for word in step)


def python(files: Files, entry: str) -> Recipe:
    return Recipe([PYTHON, f"./{entry}" if entry.startswith("-") else entry])


def make(files: Files, entry: str) -> Recipe:
    return Recipe(None, [["make"]])


def cmake(files: Files, entry: str) -> Recipe:
    return Recipe(
        None, [["cmake", "-S.", "-B.build", "-DCMAKE_BUILD_TYPE=Release"], ["cmake", "--build", ".build"]]
    )


def cpp(files: Files, entry: str) -> Recipe:
    return Recipe(["./main"], [[*CPP_COMPILER, *_c_arguments(files, entry, CPP_SUFFIXES), "-o", "main"]])


def c(files: Files, entry: str) -> Recipe:
    return Recipe(["./main"], [[*C_COMPILER, *_c_arguments(files, entry, (".c",)), "-o", "main", "-lm"]])


def cargo(files: Files, entry: str) -> Recipe:
    steps = [["cargo", "build", "--release"]]
    is_vendored = any(re.fullmatch(r"vendor/[^/]+/\.cargo-checksum\.json", name) for name in files)
    if is_vendored and not files.keys() & {".cargo/config.toml", ".cargo/config"}:
        # `cargo vendor` only prints these lines, and leaves it to the student to save them.
        config = 'source.crates-io.replace-with = "vendored"\nsource.vendored.directory = "vendor"'
        steps.insert(0, ["/bin/sh", "-c", 'mkdir -p .cargo && echo "$0" >.cargo/config.toml', config])
    return Recipe(None, steps)


def rust(files: Files, entry: str) -> Recipe:
    command = ["rustc", "--edition=2021", "-O", "--crate-name=bot", f"./{entry}", "-o", "main"]
    return Recipe(["./main"], [command])


def go_module(files: Files, entry: str) -> Recipe:
    mains = {folder_of(name) for name in _sources(files, (".go",)) if _has(GO_MAIN, name, files)}
    if len(mains) > 1 and "" not in mains:
        raise ValueError(f"it holds several programs ({', '.join(sorted(mains)[:5])}). Leave only one.")
    return Recipe(["./bot.out"], [["go", "build", "-o", "bot.out", f"./{min(mains, default='')}"]])


def go(files: Files, entry: str) -> Recipe:
    package = [name for name in _sources(files, (".go",)) if folder_of(name) == folder_of(entry)]
    others = [f"./{name}" for name in package if name != entry and not _has(GO_MAIN, name, files)]
    return Recipe(["./bot.out"], [["go", "build", "-o", "bot.out", f"./{entry}", *others]])


def java(files: Files, entry: str) -> Recipe:
    code = code_of(entry, files[entry])
    main = PurePosixPath(entry).stem
    if not re.search(rf"\b(class|enum|record|interface)\s+{re.escape(main)}\b", code):
        classes = re.findall(r"(?m)^(?:\w+ +)*class\s+(\w+)", re.split(JAVA_MAIN, code)[0])
        main = classes[-1] if classes else main
    if package := re.search(r"(?m)^[ \t]*package\s+([\w.]+)", code):
        main = f"{package[1]}.{main}"
    others = [name for name in _sources(files, (".java",)) if not name.endswith("module-info.java")]
    sources = sorted({entry, *(name for name in others if b"org.junit" not in files[name])})
    # javac refuses a comment that is not in the encoding that it was told.
    is_utf8 = not any("\ufffd" in source_text(files[name]) for name in sources)
    path = ":".join([".classes", ".", "src/main/resources", *sorted(n for n in files if n.endswith(".jar"))])
    options = ["-encoding", "UTF-8" if is_utf8 else "ISO-8859-1", "-cp", path, "-d", ".classes"]
    return Recipe(["java", "-cp", path, main], [["javac", *options, *(f"./{name}" for name in sources)]])


def javascript(files: Files, entry: str) -> Recipe:
    return Recipe(["node", f"./{entry}"])


def _sources(files: Files, suffixes: tuple[str, ...]) -> list[str]:
    names = (name for name in sorted(files) if name.lower().endswith(suffixes))
    return [name for name in names if not is_test(name) and not is_library(name)]


def _has(pattern: str, name: str, files: Files) -> bool:
    return bool(re.search(pattern, code_of(name, files[name])))


def _c_arguments(files: Files, entry: str, suffixes: tuple[str, ...]) -> list[str]:
    """Every source file that is neither included by another nor a program of its own."""
    sources = [name for name in sorted(files) if name.lower().endswith(suffixes)]
    headers = [name for name in sorted(files) if name.lower().endswith(HEADER_SUFFIXES)]
    includes = {
        (name, included)
        for name in sources + headers
        for included in INCLUDE.findall(source_text(files[name]))
    }
    included_names = {PurePosixPath(included).name for _, included in includes}

    def is_unit(name: str) -> bool:
        is_program = _has(C_MAIN, name, files) and b"#if" not in files[name]
        is_apart = is_program or "CMakeFiles/" in name or name.startswith("samples/")
        return not is_apart and PurePosixPath(name).name not in included_names

    lost = {f"/{included}" for name, included in includes if beside(name, included) not in files}
    folders = {
        f".{path[:slash]}"
        for path in (f"/{header}" for header in headers)
        for slash, character in enumerate(path)
        if character == "/" and path[slash:] in lost
    }
    units = [f"./{name}" for name in sources if name == entry or is_unit(name)]
    return [*(f"-I{folder}" for folder in sorted(folders)), *units]
