"""Reads which programs a project declares, in the files of its own tools.

Nothing here runs a tool. A file that cannot be read declares nothing, and its build will say what is wrong.
"""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from judger.bots.files import Files, folder_of, source_text
from judger.bots.sources import (
    GUARDED_START,
    JAVA_MAIN,
    beside,
    code_of,
    is_aside,
    is_library,
    java_class_of,
    javascript_modules,
)

GRADLE_FILES = ("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts")
_MAX_PROJECTS = 200
_UNREADABLE = (ValueError, TypeError, KeyError, AttributeError, RecursionError)
_TEST_TARGET = re.compile(r"(?i)(^|[_.-])((unit)?tests?|bench(marks?)?)($|[_.-])|(?-i:[a-z]Tests?$)")


def is_test_target(name: str) -> bool:
    return bool(_TEST_TARGET.search(name))


def _named(files: Files, *names: str) -> list[str]:
    """List the bot's own files that have one of these names, in any folder."""
    found = sorted(path for path in files if path.rpartition("/")[2] in names and not is_library(path))
    return found[:_MAX_PROJECTS]


# make


def default_commands(makefile: bytes) -> str:
    """Return the commands that a plain `make` runs: those of the first rule, and of all that it needs."""
    rules: dict[str, tuple[str, str]] = {}
    pattern = r"(?m)^([^\s.#:=][^\s:=]*)[ \t]*:(?!=)(.*)((?:\r?\n\t.*)*)"
    for target, needs, commands in re.findall(pattern, source_text(makefile)):
        rules[target] = needs, commands
    run, pending = [], [target for target in list(rules)[:1] if target != "help"]
    while pending:
        needs, commands = rules.pop(pending.pop(), ("", ""))
        pending += needs.split()
        run += [line for line in commands.splitlines() if not re.match(r"\s*@?(echo|printf)\b", line)]
    return "\n".join(run)


# CMake


class Executable(NamedTuple):
    """A program that CMake builds."""

    is_aside: bool  # it is a test, an example or a tool
    sources: list[str]


def cmake_programs(files: Files) -> dict[str, bool]:
    """Map each executable to whether it is a test or an example."""
    return {name: one.is_aside for name, one in cmake_executables(files).items()}


def cmake_executables(files: Files) -> dict[str, Executable]:
    """List the executables by name. A name or a source may hold an unknown ${variable}."""
    values: dict[str, str] = {}
    programs, tests = {}, set()
    for path in sorted(_named(files, "CMakeLists.txt"), key=lambda path: path.count("/")):
        text = re.sub(r"#.*", "", source_text(files[path]))
        for command, arguments in re.findall(r"\b(\w+)[ \t]*\(([^()]*)\)", text):
            filled = re.sub(r"\$\{(\w+)\}", lambda found: values.get(found[1], found[0]), arguments[:2000])
            match command.lower(), filled.replace('"', " ").split():
                case "project", [name, *_]:
                    values["PROJECT_NAME"] = name
                    values.setdefault("CMAKE_PROJECT_NAME", name)
                case "set", [name, value]:
                    values[name] = value[:200]
                case "add_executable", [name, *sources] if not {"IMPORTED", "ALIAS"} & set(sources):
                    is_elsewhere = any(is_aside(folder_of(path) + source) for source in ["", *sources])
                    paths = [beside(path, source) for source in sources]
                    programs[name] = Executable(is_elsewhere or is_test_target(name), paths)
                # A test that passes arguments may be one of the bot itself.
                case "add_test", [_, name] | ["NAME", _, "COMMAND", name]:
                    tests.add(name)
                case "gtest_discover_tests" | "catch_discover_tests" | "doctest_discover_tests", [name, *_]:
                    tests.add(name)
    return {name: one._replace(is_aside=True) if name in tests else one for name, one in programs.items()}


# Cargo


def cargo_programs(files: Files) -> tuple[dict[str, str], list[str]]:
    """Return each binary of a package or workspace with its package, and those that `cargo run` may mean."""
    import tomllib

    with suppress(*_UNREADABLE):
        tables = {
            folder_of(path).rstrip("/") or ".": tomllib.loads(source_text(files[path]))
            for path in _named(files, "Cargo.toml")
        }
        workspace = tables["."].get("workspace", {})

        def listed(key: str) -> list[str]:
            patterns = [posixpath.normpath(pattern) for pattern in workspace.get(key, [])]
            return [folder for folder in tables if any(fnmatchcase(folder, one) for one in patterns)]

        members = [folder for folder in (".", *listed("members")) if folder not in listed("exclude")]
        binaries = {folder: _binaries(files, folder, tables[folder]) for folder in members}
        usual = [folder for folder in listed("default-members") or ["."] if binaries.get(folder)]
        usual = usual or [folder for folder in members if not is_aside(f"{folder}/")] or members
        defaults = [tables[folder].get("package", {}).get("default-run") for folder in usual]
        meant = list(filter(None, defaults)) or [name for folder in usual for name in binaries[folder]]
        packages = {name: tables[one]["package"]["name"] for one in members for name in binaries[one]}
        if all(isinstance(word, str) for word in (*packages, *packages.values())):
            return packages, sorted(set(meant) & packages.keys())
    return {}, []


def _binaries(files: Files, folder: str, table: dict[str, Any]) -> list[str]:
    """List a package's binaries as Cargo finds them, except those that need a feature that is off."""
    if "package" not in table:
        return []
    start = "" if folder == "." else re.escape(f"{folder}/")
    found = {}  # by path
    for path in files if table["package"].get("autobins", True) else ():
        if usual := re.fullmatch(rf"{start}(src/(?:main|bin/([^/]+?)(?:/main)?)\.rs)", path):
            found[usual[1]] = usual[2] or table["package"]["name"]
    names = []
    for one in table.get("bin", []):
        own_path = posixpath.normpath(one.get("path", ""))
        found = {path: name for path, name in found.items() if path != own_path and name != one["name"]}
        if set(one.get("required-features", [])) <= set(table.get("features", {}).get("default", [])):
            names.append(one["name"])
    return [*names, *found.values()]


# npm


def npm_entries(files: Files) -> Iterator[str]:
    for path in _named(files, "package.json"):
        yield from npm_commands(files, path)


def npm_commands(files: Files, path: str) -> dict[str, list[str]]:
    """Map each file that a package.json starts to node's arguments: by `start`, else `bin`, else `main`."""
    import json
    import shlex

    with suppress(*_UNREADABLE):
        package = json.loads(source_text(files[path]))

        def resolved(word: str) -> str | None:
            name = beside(path, package.get("main", ".") if word in (".", "./") else word)
            forms = (posixpath.normpath(name + end) for end in ("", ".js", "/index.js"))
            return next((one for one in forms if one in files and not one.endswith((".ts", ".json"))), None)

        script = _start_script(package.get("scripts", {}))
        if start := re.findall(r"(?:^|\s)node(?:mon)?\s+([^&|;<>]*)", script):
            # These flags wait for a person, or read a file that a bot's copy leaves out.
            words = [w for w in shlex.split(start[-1]) if not re.match("--(watch|inspect|env-file)", w)]
            for at, word in enumerate(words):
                if not {*words[at - 1 : at]} & {"-r", "--require", "--import"} and (entry := resolved(word)):
                    return {entry: [*words[:at], f"./{entry}", *words[at + 1 :]]}
        bins = package.get("bin") or {}
        bins = {"": bins} if isinstance(bins, str) else bins
        if package.get("name") in bins:  # as npx chooses
            bins = {"": bins[package["name"]]}
        entries = list(filter(None, map(resolved, bins.values())))
        if not entries and (main := resolved(package["main"])) and not _is_loaded(main, path, files):
            entries = [main]
        if typed := re.findall(r"([\w-]{1,200})\.m?ts\b", script):  # only what it was compiled to will do
            entries = [entry for entry in entries if PurePosixPath(entry).stem == typed[-1]]
        return {entry: [f"./{entry}"] for entry in entries}
    return {}


def _start_script(scripts: dict[str, str]) -> str:
    """Return the `start` script, with the scripts that it ends by running written out."""
    script = scripts.get("start", "")
    for _ in range(5):
        if not (
            call := re.search(r"\b(?:npm|pnpm|yarn) (?:run(?:-script)? )?(?:-\S+ ){0,3}([\w:.-]+)$", script)
        ):
            break
        script = script[: call.start()] + scripts.get(call[1], "")
    return script


def _is_loaded(module: str, package: str, files: Files) -> bool:
    """Say whether a file is only a module that another loads. `npm init` makes any file the `main`."""
    scripts = (name for name in files if name.endswith((".js", ".mjs", ".cjs")) and name != module)
    return not GUARDED_START.search(files[module]) and any(
        beside(name, loaded) == module
        for name in scripts
        if name.startswith(folder_of(package)) and not (is_aside(name) or is_library(name))
        for loaded in javascript_modules(code_of(name, files[name]))
    )


# Maven and Gradle


def java_entries(files: Files) -> list[str]:
    """List the source files of the main classes that Maven's or Gradle's files name."""
    entries = []
    for path in _named(files, "pom.xml", *GRADLE_FILES):
        classes = _maven_classes(path, files) if path.endswith(".xml") else _gradle_classes(path, files[path])
        for wanted in list(dict.fromkeys(classes))[:5]:
            sources = _named(files, wanted.rpartition(".")[2] + ".java")
            sources = [name for name in sources if "src/test/" not in name]
            sources = [name for name in sources if java_class_of(name, files[name]) == wanted]
            sources = sources or _foreign_main(wanted, files)
            entries += ([name for name in sources if name.startswith(folder_of(path))] or sources)[:1]
    return entries


def _foreign_main(wanted: str, files: Files) -> list[str]:
    """List the Kotlin or Scala source of a main class, where a Java tool might play in its place."""
    stem = wanted.rpartition(".")[2]
    found = _named(files, f"{stem.removesuffix('Kt')}.kt", f"{stem}.scala")
    java = (name for name in files if name.endswith(".java"))
    return found if found and any(re.search(JAVA_MAIN, code_of(name, files[name])) for name in java) else []


def _maven_classes(path: str, files: Files) -> list[str]:
    """List the main classes in a pom. That of the jar comes before any that a plugin only runs."""
    # A module has the properties of the poms above it, unless it sets its own.
    poms = (str(folder / "pom.xml") for folder in reversed(PurePosixPath(path).parents[:5]))
    texts = [re.sub(r"(?s)<!--.*?(-->|\Z)", "", source_text(files[pom])) for pom in poms if pom in files]
    values = dict(re.findall(r"<([\w.-]+)>\s*([\w.]{1,200})\s*</\1>", " ".join(texts)))
    text = re.sub(r"\$\{([\w.-]+)\}", lambda found: values.get(found[1], ""), texts[-1])
    main = r"<(?:mainClass|Main-Class|exec\.mainClass|start-class)>\s*(?:[\w.]+/)?([\w.]+)\s*<"
    jars = re.findall(r"(?s)<(archive|transformers)>(.*?)(?:</\1>|\Z)", text)
    return re.findall(main, " ".join(inner for _, inner in jars)) or re.findall(main, text)


def _gradle_classes(path: str, content: bytes) -> list[str]:
    """List the main classes in either dialect: the application's, else the jar's, else the tasks'."""
    text = code_of(path, content)
    values = dict(re.findall(r"""\b(\w+)\s*=\s*["']([\w.]+)["']""", text))
    value = r"""\s*(?:=|:|,|to\b|\.set\(|\()?\s*["']?(?:\$\{?)?([\w.]+)"""
    for key in (
        r"(?:\bapplication\s*(?:\{[^{}]{0,1000}?|\.)\bmainClass\b|\bmainClassName\b)",
        r"""["']Main-Class["']\]?""",
        r"\bmainClass\b",
    ):
        if found := re.findall(key + value, text):
            return [values.get(name, name) for name in found]
    return []


def java_release(files: Files) -> int | None:
    """Return the newest version of Java that Maven's or Gradle's files ask for."""
    text = "\n".join(source_text(files[path]) for path in _named(files, "pom.xml", *GRADLE_FILES))
    asked = r"(?:[<.](?:release|source)>|<java\.version>|LanguageVersion\.of\(|JavaVersion\.VERSION_"
    asked += r"""|sourceCompatibility\s*=\s*["']?)\s*([1-9]\d)\b"""
    return max(map(int, re.findall(asked, text)), default=None)
