"""Gives the commands that build and run a bot in each language, as lists of words that need no shell.

Each recipe takes the bot's files and the file that it starts from. A build tool's recipe takes in its place
the program that bot.toml has chosen, or "". It raises ValueError where two programs are possible.
"""

import io
import json
import re
from collections.abc import Collection, Mapping
from pathlib import PurePosixPath
from typing import NamedTuple

from judger.bots import projects
from judger.bots.files import CPP_SUFFIXES, HEADER_SUFFIXES, MANIFEST, Files, folder_of, source_text
from judger.bots.sources import INCLUDE, beside, code_of, is_aside, is_library, is_test, java_class_of
from judger.text import one_line

PYTHON = "python"  # as the first word of a command, the bots' interpreter
CPP_COMPILER = ["g++", "-std=c++17", "-O2", "-pthread"]
C_COMPILER = ["gcc", "-O2", "-pthread"]

C_MAIN = r"(?m)^[ \t]*(?:(?:int|signed|auto|void|int32_t)\s+)?main[ \t]*\(|\bint\s+main\s*\("
GO_MAIN = r"(?m)^func\s+main\s*\("
_GO_IGNORED = rb"(?m)^//(go:build| \+build) ignore"
EXTERN_C = b'extern "C"'
_VENDORED = b'source.crates-io.replace-with = "vendored"\nsource.vendored.directory = "vendor"\n'


class Recipe(NamedTuple):
    """How one bot is built and run."""

    run: list[str] | None  # None: the program that the build makes
    build: list[list[str]] = []  # noqa: RUF012
    program: str = ""  # the name of that program, if the build may make several
    others: Collection[str] = ()  # the names of programs that it may make and that are not the bot
    added: Mapping[str, bytes] = {}  # files that the build needs

    def calls(self, tool: str) -> bool:
        """Say whether the build names a tool that matches this pattern."""
        return any(re.search(rf"\b{tool}\b", word) for step in self.build for word in step)

    @property
    def uses_make(self) -> bool:
        return self.calls("c?make")


def listed(names: Collection[str]) -> str:
    return ", ".join(one_line(name, 80) for name in list(names)[:5]) + ", …" * (len(names) > 5)


def ask_which(programs: list[str]) -> str:
    """Name several programs, and show the bot.toml that settles which one plays."""
    example = json.dumps(one_line(programs[0], 300), ensure_ascii=False)
    return (
        f"{len(programs)} programs: {listed(programs)}. "
        f"Leave only one, or add a {MANIFEST} that says which to run, such as: program = {example}"
    )


def no_such_program(chosen: str, programs: Collection[str]) -> str:
    known = f" Choose from: {listed(programs)}." if programs else ""
    return f"has no program {one_line(chosen, 80)}, which its {MANIFEST} names.{known}"


def only_program(programs: Collection[str], usual: Collection[str], chosen: str) -> str:
    """Return the `chosen` program, or the one of the `usual` that is alone or called main, or "" for none."""
    if chosen and chosen not in programs:
        raise ValueError(f"it {no_such_program(chosen, sorted(programs))}")
    if not chosen and len(usual) > 1 and "main" not in usual:
        raise ValueError(f"it holds {ask_which(sorted(usual))}")
    return chosen or ("main" if "main" in usual else min(usual, default=""))


def python(files: Files, entry: str) -> Recipe:
    return Recipe([PYTHON, f"./{entry}" if entry.startswith("-") else entry])


def make(files: Files, chosen: str) -> Recipe:
    return Recipe(None, [["make"]], chosen)


def cmake(files: Files, chosen: str) -> Recipe:
    programs = projects.cmake_programs(files)
    usual = [name for name, is_test in programs.items() if not is_test]
    # Only the bot is built where it is known, since a test may need a library that is not here.
    known = [chosen] if chosen in programs else [] if chosen or len(usual) > 1 else usual
    target = [word for name in known if "$" not in name for word in ("--target", name)]
    configure = [
        "cmake",
        "-S.",
        "-B.build",
        "-DCMAKE_BUILD_TYPE=Release",
        *["-DBUILD_TESTING=OFF"] * bool(usual),
    ]
    build = ["cmake", "--build", ".build", "--config", "Release", *target]
    return Recipe(None, [configure, build], "" if target else chosen, programs.keys() - (known or usual))


def cpp(files: Files, entry: str) -> Recipe:
    link = [*CPP_COMPILER, *_c_arguments(files, entry, CPP_SUFFIXES)]
    steps = []
    if any(
        EXTERN_C in files[name] for name in files if name.lower().endswith(CPP_SUFFIXES + HEADER_SUFFIXES)
    ):
        words = _c_arguments(files, entry, (".c",))
        folders = [word for word in words if word.startswith("-I")]
        steps = [[*C_COMPILER, *folders, "-c", unit, "-o", f"{unit}.o"] for unit in words[len(folders) :]]
    return Recipe(["./main"], [*steps, [*link, *(step[-1] for step in steps), "-o", "main"]])


def c(files: Files, entry: str) -> Recipe:
    return Recipe(["./main"], [[*C_COMPILER, *_c_arguments(files, entry, (".c",)), "-o", "main", "-lm"]])


def cargo(files: Files, chosen: str) -> Recipe:
    packages, usual = projects.cargo_programs(files)
    program = only_program(packages, usual, chosen) if packages else chosen
    target = ["--package", packages[program], "--bin", program] if program in packages else []
    is_vendored = any(re.fullmatch(r"vendor/[^/]+/\.cargo-checksum\.json", name) for name in files)
    # `cargo vendor` only prints its settings, and leaves it to the student to save them.
    is_unsaved = is_vendored and not files.keys() & {".cargo/config.toml", ".cargo/config"}
    added = {".cargo/config.toml": _VENDORED} if is_unsaved else {}
    return Recipe(None, [["cargo", "build", "--release", *target]], program, added=added)


def rust(files: Files, entry: str) -> Recipe:
    command = ["rustc", "--edition=2021", "-O", "--crate-name=bot", f"./{entry}", "-o", "main"]
    return Recipe(["./main"], [command])


def go_module(files: Files, chosen: str) -> Recipe:
    sources = [name for name in _sources(files, (".go",)) if not re.search(_GO_IGNORED, files[name])]
    mains = {folder_of(name).rstrip("/") or "." for name in sources if _has(GO_MAIN, name, files)}
    usual = mains & {"."} or {folder for folder in mains if not is_aside(f"{folder}/")} or mains
    package = only_program(mains, usual, chosen.removeprefix("./").rstrip("/"))
    return Recipe(["./bot.out"], [["go", "build", "-o", "bot.out", f"./{package.removeprefix('.')}"]])


def go(files: Files, entry: str) -> Recipe:
    package = [name for name in _sources(files, (".go",)) if folder_of(name) == folder_of(entry)]
    others = [f"./{name}" for name in package if name != entry and not _has(GO_MAIN, name, files)]
    return Recipe(["./bot.out"], [["go", "build", "-o", "bot.out", f"./{entry}", *others]])


def java(files: Files, entry: str) -> Recipe:
    others = [name for name in _sources(files, (".java",)) if not name.endswith("module-info.java")]
    # Maven and Gradle keep their own output, and Gradle its own code, in folders beside their files.
    tools = [folder_of(name) for name in files if name.endswith(("pom.xml", *projects.GRADLE_FILES))]
    theirs = tuple(f"{folder}{inner}/" for folder in tools for inner in ("target", "build", "buildSrc"))
    others = [name for name in others if b"org.junit" not in files[name] and not name.startswith(theirs)]
    sources = sorted({entry, *others})
    # javac refuses a comment that is not in the encoding that it was told.
    is_utf8 = not any("\ufffd" in source_text(files[name]) for name in sources)
    resources = {found[0] for name in files if (found := re.match(r".+?/src/main/resources(?=/)", name))}
    jars = [name for name in files if name.endswith(".jar") and not name.endswith("-wrapper.jar")]
    jars = [name for name in jars if not name.startswith(theirs) or _is_zip(files[name])]
    path = ":".join([".classes", ".", "src/main/resources", *sorted(resources), *sorted(jars)])
    options = ["-encoding", "UTF-8" if is_utf8 else "ISO-8859-1", "-cp", path, "-d", ".classes"]
    run = ["java", "-cp", path, java_class_of(entry, files[entry])]
    return Recipe(run, [["javac", *options, *(f"./{name}" for name in sources)]])


def _is_zip(content: bytes) -> bool:
    import zipfile

    return zipfile.is_zipfile(io.BytesIO(content))


def java_version_check(files: Files) -> list[str]:
    release = projects.java_release(files)
    return ["javac", "--release", str(release), "--version"] if release else []


def javascript(files: Files, entry: str) -> Recipe:
    return Recipe(["node", *projects.npm_commands(files, "package.json").get(entry, [f"./{entry}"])])


def _sources(files: Files, suffixes: tuple[str, ...]) -> list[str]:
    names = (name for name in sorted(files) if name.lower().endswith(suffixes))
    return [name for name in names if not is_test(name) and not is_library(name)]


def _has(pattern: str, name: str, files: Files) -> bool:
    return bool(re.search(pattern, code_of(name, files[name])))


def _c_arguments(files: Files, entry: str, suffixes: tuple[str, ...]) -> list[str]:
    """List the folders of headers, then each source that is neither included nor a program of its own."""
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
