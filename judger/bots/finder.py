"""Finds the one program among a student's reports, folders and archives, and says how it is run."""

import io
import os
import re
from collections.abc import Callable
from pathlib import PurePosixPath

from judger.bots.files import (
    CPP_SUFFIXES,
    MAKEFILES,
    MANIFEST,
    Files,
    check_size,
    folder_of,
    is_program,
    under,
    with_unix_lines,
)
from judger.bots.languages import LANGUAGES, Language, can_start, language_of
from judger.bots.manifest import manifest_for, parse_manifest
from judger.bots.recipes import Recipe
from judger.bots.sources import Imports, beside, code_of, is_library, is_test
from judger.errors import CallerError
from judger.text import one_line

ARCHIVE = re.compile(r"\.(zip|tar|tgz|tbz2?|txz|tar\.(gz|bz2|xz|zst)|rar|7z)$", re.IGNORECASE)
DOCUMENT = re.compile(r"\.(pdf|docx?|odt|pptx?|odp|rtf|pages)$", re.IGNORECASE)

Layers = dict[str, Files]  # what was given under "", and each open archive's files under its path and "/"

_MAX_ARCHIVES = 20
_MAX_SEARCHED = 200  # source files that could each be the program
PROJECT_FILES = (MANIFEST, *(name for language in LANGUAGES for name in language.projects))
_GUARDED_START = re.compile(rb"__main__|require\.main|\b(void|int) main\b")  # a program, though also imported
_READS_INPUT = re.compile(r"(?i:stdin)|judger|System\.in|\b(cin|scanf|getchar|input\(|(read\w*|open)\(0)")


def find_recipe(files: Files) -> Recipe:
    """For files that `find_program` gave. Raises ValueError if the bot is at fault."""
    if MANIFEST in files:
        return parse_manifest(files[MANIFEST])
    if found := _marker(files):
        language, entry = found
        return language.recipe(files, entry)
    raise ValueError(f"it holds no {MANIFEST}.")


def is_bot(files: Files) -> bool:
    return MANIFEST in files or _marker(files) is not None


def find_program(label: str, files: Files) -> Files:
    """The bot's own files, with a bot.toml added if their names do not say where it starts."""
    files = _without_top_folders(files)
    if not is_bot(files):
        files = _search(label, files)
    return {name: with_unix_lines(name, content) for name, content in files.items()}


def starting_from(label: str, entry: str, files: Files) -> Files:
    """Adds the bot.toml that makes a folder of `files` mean the same as the file `entry`."""
    files = {name: with_unix_lines(name, content) for name, content in files.items()}
    if language := language_of(entry):
        recipe = language.recipe(files, entry)
    elif entry.lower().endswith(".jar"):
        recipe = Recipe(["java", "-jar", f"./{entry}"])
    elif is_program(files[entry]):
        recipe = Recipe([f"./{entry}"])
    else:
        known = ", ".join(language.suffixes[0] for language in LANGUAGES if language.suffixes)
        raise CallerError(
            f"{label} is not a source file ({known}), a program or an archive. "
            f"For another language, name a folder with a {MANIFEST}."
        )
    return {**files, MANIFEST: manifest_for(recipe)}


def _marker(files: Files) -> tuple[Language, str] | None:
    for language in LANGUAGES:
        for name in (*language.projects, language.main):
            if name in files and not (name in MAKEFILES and _makes_no_program(files[name], files)):
                return language, name
    return None


def _makes_no_program(makefile: bytes, files: Files) -> bool:
    """Such as a report's makefile, or one that only calls javac."""
    suffixes = {PurePosixPath(name).suffix for name in files}
    compiles = suffixes & {".c", *CPP_SUFFIXES} or re.search(rb"(?m)^main[ \t]*:|-o[ \t]*main\s", makefile)
    return not compiles and bool(suffixes & {".tex", ".java", ".js", ".py"})


def _without_top_folders(files: Files) -> Files:
    return under(_common_folder(list(files)), files)


def _common_folder(names: list[str]) -> str:
    return folder_of(os.path.commonprefix(names))  # noqa: RUF071


def _search(label: str, given: Files) -> Files:
    layers, unreadable = _opened(label, given)
    files = _flattened(layers)
    if not (candidates := _candidates(layers, is_incomplete=bool(unreadable))):
        raise unreadable or CallerError(f"{label} {_why_no_program(sorted(files))}")
    if len(candidates) > 1:
        raise CallerError(
            f"{label} holds {len(candidates)} programs: {_listed(candidates)}. "
            f"Leave only one, or add a {MANIFEST} that says which to run."
        )
    # The archives beside a program are its data, and what lies outside its own archive is not.
    archive = max(filter(candidates[0].startswith, layers), key=len)
    own, entry = layers[archive], candidates[0].removeprefix(archive)
    root = entry if entry == folder_of(entry) else _root(entry, own)
    bot = _with_requirements(under(root, own), files)
    return bot if root == entry else starting_from(label, entry.removeprefix(root), bot)


def _why_no_program(names: list[str]) -> str:
    advice = "Add the bot's source, such as main.py."
    if not names:
        return f"holds no files, and links do not count. {advice}"
    for name in names:
        stem, _, suffix = name.rpartition("/")[2].rpartition(".")
        if suffix.lower() == "ipynb":
            advice = "A notebook cannot play. Export it as a Python script, and hand that in."
        elif suffix.lower() == "txt" and language_of(stem):
            advice = f"Rename {one_line(stem, 80)}.{suffix} to {one_line(stem, 80)}."
        elif suffix.lower() == "lnk":
            advice = "A shortcut holds nothing of the file that it leads to. Hand in the file itself."
    return f"holds no {MANIFEST} and no program, but only {_listed(names)}. {advice}"


def _opened(label: str, given: Files) -> tuple[Layers, CallerError | None]:
    """Opens each archive that is not within a bot. Also gives the first failure."""
    from judger.bots.archive import read_archive

    layers, pending = {"": given}, [""]
    failures: list[CallerError] = []
    while pending:
        projects = tuple(_projects_in(files := layers[prefix := pending.pop()]))
        for name in sorted(name for name in files if ARCHIVE.search(name) and not name.startswith(projects)):
            if len(layers) + len(failures) > _MAX_ARCHIVES:
                return layers, CallerError(
                    f"{label} holds more than {_MAX_ARCHIVES} archives. Zip the bot once."
                )
            try:
                layers[f"{prefix}{name}/"] = read_archive(one_line(name), io.BytesIO(files[name]))
                pending.append(f"{prefix}{name}/")
            except CallerError as error:
                failures.append(error)
            check_size(label, map(len, _flattened(layers).values()))
    return layers, next(iter(failures), None)


def _flattened(layers: Layers) -> Files:
    """Each open archive is a folder of its name."""
    files = {prefix + name: content for prefix, layer in layers.items() for name, content in layer.items()}
    return {name: content for name, content in files.items() if f"{name}/" not in layers}


def _projects_in(files: Files) -> list[str]:
    """The outermost folders that are bots by a file of their own."""
    if is_bot(under(top := _common_folder([name for name in files if not DOCUMENT.search(name)]), files)):
        return [top]
    marked = {
        folder_of(name) for name in files if name.split("/")[-1] in PROJECT_FILES and not is_library(name)
    }
    found: list[str] = []
    for folder in sorted(marked)[:_MAX_SEARCHED]:
        inner = {} if folder.startswith(tuple(found)) else under(folder, files)
        if MANIFEST in inner or ((marker := _marker(inner)) and marker[1] in PROJECT_FILES):
            found.append(folder)
    return found


def _candidates(layers: Layers, is_incomplete: bool) -> list[str]:
    """Each program, as its folder or as the file that it starts from."""
    files = _flattened(layers)
    projects = tuple(prefix + folder for prefix in layers for folder in _projects_in(layers[prefix]))
    loose = {name: files[name] for name in files if not name.startswith(projects) and not is_library(name)}
    # Beside a real bot, a script that draws the report's charts is no candidate.
    found = [*projects, *_entries(loose, must_read_input=bool(projects) or is_incomplete)]
    found = found or [name for name in loose if is_program(loose[name]) or name.lower().endswith(".jar")]

    def content(name: str) -> object:
        """An archive beside its own unpacked copy is one program."""
        folder = under(folder_of(name), files)
        return is_bot(folder) or name.rpartition("/")[2], frozenset(folder.items())

    return sorted({content(name): name for name in reversed(found[:_MAX_SEARCHED])}.values())


def _entries(files: Files, must_read_input: bool) -> list[str]:
    """The source files that are likeliest to be where the program starts."""
    sources = [name for name in sorted(files) if language_of(name)]
    names = [name for name in sources if can_start(name, files[name])]
    if not must_read_input:
        names = names or sources
    if len(names) > _MAX_SEARCHED:
        return [] if must_read_input else names
    readers = {name for name in sources if _READS_INPUT.search(code_of(name, files[name]))}
    suffixes = {PurePosixPath(name).suffix for name in readers}
    reached = Imports(files).reached
    used = {name: reached(name) if name.lower().endswith(".py") else _named_by(name, files) for name in names}
    helpers = {other for name in names for other in used[name] - {name}}

    def reads_input(name: str) -> bool:
        # In other languages, a program may be made of files that it does not name.
        is_python = name.lower().endswith(".py")
        return bool(used[name] & readers) if is_python else PurePosixPath(name).suffix in suffixes

    if must_read_input:
        names = [name for name in names if reads_input(name) and not is_test(name)]
    preferences: tuple[Callable[[str], bool], ...] = (
        lambda name: not is_test(name),
        lambda name: PurePosixPath(name).stem.lower() in ("main", "__main__", "index"),
        reads_input,
        lambda name: name not in helpers or bool(_GUARDED_START.search(files[name])),
    )
    for prefers in preferences:
        names = list(filter(prefers, names)) or names
    return names


def _named_by(entry: str, files: Files) -> set[str]:
    language = language_of(entry)
    assert language
    return {entry, *(beside(entry, name) for name in language.needs(code_of(entry, files[entry])))}


def _root(entry: str, files: Files) -> str:
    """The folder that holds all of the program's source, or the one above that holds its data too."""
    language = language_of(entry)
    suffixes = (*language.suffixes, *language.other_suffixes) if language else ()
    code = {entry, *(name for name in files if name.lower().endswith(suffixes) and not is_test(name))}
    data = [name for name in files if name not in code and not DOCUMENT.search(name) and not is_test(name)]
    root = _common_folder(list(code))
    return root if any(name.startswith(root) for name in data) else _common_folder([*code, *data])


def _with_requirements(bot: Files, files: Files) -> Files:
    """It often lies above the source, and explains a missing package."""
    found = [name for name in files if name.split("/")[-1] == "requirements.txt" and not is_library(name)]
    return {"requirements.txt": files[min(found, key=len)], **bot} if found else bot


def _listed(names: list[str]) -> str:
    return ", ".join(one_line(name, 80) for name in names[:5]) + ", …" * (len(names) > 5)
