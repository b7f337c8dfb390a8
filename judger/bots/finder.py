"""Finds the one program among a student's reports, folders and archives, and says how it is run."""

import io
import os
import re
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
from judger.bots.foreign import how_to_bring
from judger.bots.languages import LANGUAGES, can_start, language_of
from judger.bots.manifest import (
    chosen_program,
    declared_framing,
    manifest_for,
    parse_manifest,
    with_framing,
    without_bare_manifest,
)
from judger.bots.markers import is_bot, markers_in, program_at_top
from judger.bots.projects import Executable, cmake_executables
from judger.bots.recipes import Recipe, ask_which, listed, no_such_program
from judger.bots.search import MAX_SEARCHED, likelier_than, list_programs
from judger.bots.sources import is_library, is_test
from judger.bots.stale import without_cmake_output
from judger.errors import CallerError
from judger.text import one_line

ARCHIVE = re.compile(r"\.(zip|tar|tgz|tbz2?|txz|tar\.(gz|bz2|xz|zst)|rar|7z)$", re.IGNORECASE)
DOCUMENT = re.compile(r"\.(pdf|docx?|odt|pptx?|odp|rtf|pages)$", re.IGNORECASE)

Layers = dict[str, Files]  # what was given under "", and each open archive's files under its path and "/"

_MAX_ARCHIVES = 20
_MAX_DEPTH = 5  # of manifests that each choose a folder with another
PROJECT_FILES = (MANIFEST, *(name for language in LANGUAGES for name in language.projects))


def find_recipe(files: Files) -> Recipe:
    """Say how to build and run what `find_program` gave. Raise ValueError if the bot is at fault."""
    files = without_bare_manifest(files)
    chosen = chosen_program(files)
    if MANIFEST in files and not chosen:
        return parse_manifest(files[MANIFEST])
    files = without_cmake_output(files)
    markers = markers_in(files)
    if chosen in markers:
        markers, chosen = {chosen: markers[chosen]}, ""
    for name, language in markers.items():
        if not language.suffixes:
            return language.recipe(files, chosen)
        if not chosen:
            return language.recipe(files, name)
    raise ValueError(f"it {no_such_program(chosen, markers)}" if chosen else f"it holds no {MANIFEST}.")


def find_program(label: str, files: Files, depth: int = 0) -> Files:
    """Return the bot's own files, with a bot.toml added if their names do not say where it starts."""
    if depth > _MAX_DEPTH:
        raise CallerError(f"{label} holds one {MANIFEST} within another, too many times. Leave only one.")
    files = _without_top_folders(files)
    framing, files = declared_framing(files), without_bare_manifest(files)
    if chosen := chosen_program(files):
        markers = markers_in(files)
        has_targets = any(not language.suffixes for language in markers.values())
        if not (chosen in markers or (has_targets and not language_of(chosen))):
            files = _search(label, files, chosen, depth)
    elif not is_bot(files):
        files = _search(label, files, "", depth)
    elif MANIFEST not in files:
        entry = program_at_top(label, files)
        _refuse_a_tool(label, *_likelier_programs(entry, files))
        if entry not in markers_in(files):
            files = starting_from(label, entry, files)
    return with_framing({name: with_unix_lines(name, content) for name, content in files.items()}, framing)


def starting_from(label: str, entry: str, files: Files) -> Files:
    """Add the bot.toml that makes a folder of `files` mean the same as the file `entry`."""
    files = {name: with_unix_lines(name, content) for name, content in files.items()}
    if language := language_of(entry):
        recipe = language.recipe(without_cmake_output(files) | {entry: files[entry]}, entry)
    elif entry.lower().endswith(".jar"):
        recipe = Recipe(["java", "-jar", f"./{entry}"])
    elif is_program(files[entry]):
        recipe = Recipe([f"./{entry}"])
    elif way := how_to_bring(one_line(entry)):
        raise CallerError(f"{label} {way}")
    else:
        known = ", ".join(language.suffixes[0] for language in LANGUAGES if language.suffixes)
        raise CallerError(
            f"{label} is not a source file ({known}), a program or an archive. "
            f"For another language, name a folder with a {MANIFEST}."
        )
    return with_framing({**files, MANIFEST: manifest_for(recipe)}, declared_framing(files))


def _refuse_a_tool(label: str, program: str, rivals: list[str]) -> None:
    if rivals:
        raise CallerError(f"{label} holds {ask_which([*rivals, program])}")


def _likelier_programs(entry: str, files: Files) -> tuple[str, list[str]]:
    """Name the program of a source or project file, and those that read their input if it never does."""
    files = without_cmake_output(files)
    starts = [entry] if entry in files and language_of(entry) else _starts_of_project(entry, files)
    targets = cmake_executables(files) if entry == "CMakeLists.txt" else {}
    if played := _played_target(targets):
        entry, starts = played, [name for name in starts if name in targets[played].sources] or starts
    names = (_program_name(rival, targets, files) for rival in likelier_than(starts, files))
    return entry, list(dict.fromkeys(names))


def _starts_of_project(project: str, files: Files) -> list[str]:
    """List the source files from which the program of a Cargo.toml, a go.mod or the like may start."""
    folder, file = folder_of(project), PurePosixPath(project).name
    suffixes = next((one.other_suffixes for one in LANGUAGES if file in one.projects), ())
    own = (name for name in files if name.startswith(folder) and name.endswith(suffixes))
    starts = [name for name in own if not is_library(name) and can_start(name, files[name])]
    return [name for name in starts if file == "go.mod" and folder_of(name) == folder] or starts


def _played_target(targets: dict[str, Executable]) -> str:
    usual = [name for name, one in targets.items() if not one.is_aside]
    return "main" if "main" in usual else usual[0] if len(usual) == 1 else ""


def _program_name(source: str, targets: dict[str, Executable], files: Files) -> str:
    """Return what a bot.toml calls the program that starts in this file, so that its own tool builds it."""
    if target := next((name for name, one in targets.items() if source in one.sources), None):
        return target
    if source.endswith(".go") and "go.mod" in files:
        return folder_of(source).rstrip("/")
    if source.lower().endswith((".c", *CPP_SUFFIXES)) and (makefiles := files.keys() & MAKEFILES):
        return min(makefiles)
    projects = (folder_of(name) for name in files if name.endswith(("/Cargo.toml", "/CMakeLists.txt")))
    return min(filter(source.startswith, projects), default=source)


def _without_top_folders(files: Files) -> Files:
    return under(_common_folder(list(files)), files)


def _common_folder(names: list[str]) -> str:
    return folder_of(os.path.commonprefix(names))  # noqa: RUF071


def _search(label: str, given: Files, chosen: str, depth: int) -> Files:
    """Cut the one program, or the `chosen` one, out of files that are not a bot as they stand."""
    layers, unreadable = _opened(label, {name: given[name] for name in given if name != MANIFEST})
    files = _flattened(layers)
    programs = _programs(layers, is_incomplete=bool(unreadable))
    found = [name for name in (chosen, f"{chosen}/") if chosen and (name in programs or name in files)][:1]
    if not found and chosen and (inner := under(chosen.rstrip("/") + "/", files)):
        return find_program(label, inner, depth + 1)
    if not (found or programs):
        raise unreadable or CallerError(f"{label} {_why_no_program(sorted(files))}")
    is_target = bool(chosen) and not found  # it names one of the programs that a project builds
    if is_target and not (len(programs) == 1 and programs[0].endswith("/")):
        raise CallerError(f"{label} {no_such_program(chosen, list(filter(None, programs)))}")
    if not found and len(programs) > 1:
        raise CallerError(f"{label} holds {ask_which(programs)}")
    [program] = found or programs
    if not chosen:
        inner = under(program, files) if program.endswith("/") else {}
        marker = MANIFEST if MANIFEST in inner else next(iter(markers_in(inner)), "")
        _, rivals = _likelier_programs(program + marker, files)
        # Those within a project are named when that is opened.
        _refuse_a_tool(label, program, [name for name in rivals if not name.startswith(program)])
    # The archives beside a program are its data, and what lies outside its own archive is not.
    archive = max(filter(program.startswith, layers), key=len)
    entry = program.removeprefix(archive)
    versions = [one for one in programs if one != program and one.endswith(f"/{PurePosixPath(entry).name}")]
    others = tuple(folder for folder in map(folder_of, versions) if not program.startswith(folder))
    own = {
        name: content for name, content in layers[archive].items() if not (archive + name).startswith(others)
    }
    root = entry if entry == folder_of(entry) else _root(entry, own)
    bot = _with_requirements(under(root, own), files)
    if root != entry:
        return starting_from(label, entry.removeprefix(root), bot)
    return find_program(label, {**bot, MANIFEST: given[MANIFEST]} if is_target else bot, depth + 1)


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
    return f"holds no {MANIFEST} and no program, but only {listed(names)}. {advice}"


def _opened(label: str, given: Files) -> tuple[Layers, CallerError | None]:
    """Open each archive that is not within a bot. Also return the first failure."""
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
    """Return all the files, with each open archive as a folder of its name."""
    files = {prefix + name: content for prefix, layer in layers.items() for name, content in layer.items()}
    return {name: content for name, content in files.items() if f"{name}/" not in layers}


def _projects_in(files: Files) -> list[str]:
    """List the outermost folders that are bots by a file of their own."""
    files = without_cmake_output(files)
    if is_bot(under(top := _common_folder([name for name in files if not DOCUMENT.search(name)]), files)):
        return [top]
    marked = {
        folder_of(name) for name in files if name.split("/")[-1] in PROJECT_FILES and not is_library(name)
    }
    found: list[str] = []
    for folder in sorted(marked)[:MAX_SEARCHED]:
        inner = {} if folder.startswith(tuple(found)) else under(folder, files)
        if MANIFEST in inner or markers_in(inner).keys() & PROJECT_FILES:
            found.append(folder)
    return found


def _programs(layers: Layers, is_incomplete: bool) -> list[str]:
    """List each program once. An archive beside its own unpacked copy is one program."""
    files = without_cmake_output(_flattened(layers))
    projects = (prefix + folder for prefix in layers for folder in _projects_in(layers[prefix]))
    found = list_programs(files, projects, is_incomplete)

    def content(name: str) -> object:
        folder = under(folder_of(name), files)
        return name.rpartition("/")[2] or next(iter(markers_in(folder)), ""), frozenset(folder.items())

    return sorted({content(name): name for name in reversed(found[:MAX_SEARCHED])}.values())


def _root(entry: str, files: Files) -> str:
    """Return the folder that holds all of the program's source, or the one above that holds its data too."""
    suffixes = language.all_suffixes if (language := language_of(entry)) else ("package.json",)
    code = {entry, *(name for name in files if name.lower().endswith(suffixes) and not is_test(name))}
    if ".java" in suffixes:
        code |= {name for name in files if "src/main/resources/" in name}
    data = [name for name in files if name not in code and not DOCUMENT.search(name) and not is_test(name)]
    root = _common_folder(list(code))
    return root if any(name.startswith(root) for name in data) else _common_folder([*code, *data])


def _with_requirements(bot: Files, files: Files) -> Files:
    """Add requirements.txt, which often lies above the source, and explains a missing package."""
    found = [name for name in files if name.split("/")[-1] == "requirements.txt" and not is_library(name)]
    return {"requirements.txt": files[min(found, key=len)], **bot} if found else bot
