"""Reads the markers at the top of a folder: the files, such as main.py or Cargo.toml, that make it a bot."""

import re
from pathlib import PurePosixPath

from judger.bots.files import CPP_SUFFIXES, MAKEFILES, MANIFEST, Files
from judger.bots.languages import LANGUAGES, Language, can_start, language_of
from judger.bots.projects import default_commands
from judger.bots.recipes import ask_which
from judger.bots.search import declared_entries, reads_input
from judger.bots.sources import is_aside, is_library
from judger.bots.stale import without_cmake_output
from judger.errors import CallerError
from judger.text import one_line

_C_SUFFIXES = (".c", *CPP_SUFFIXES)


def is_bot(files: Files) -> bool:
    return MANIFEST in files or bool(markers_in(files))


def markers_in(files: Files) -> dict[str, Language]:
    """Map each file at the top that makes this folder a bot to its language, in the order of LANGUAGES."""
    files = without_cmake_output(files)
    names = ((name, language) for language in LANGUAGES for name in (*language.projects, language.main))
    return {
        name: language
        for name, language in names
        if name in files and (name not in MAKEFILES or _makes_a_program(files[name], files))
    }


def _makes_a_program(makefile: bytes, files: Files) -> bool:
    """Say whether a makefile builds the bot, rather than a report or what another tool builds by itself."""
    if re.search(rb"(?m)^main[ \t]*:", makefile):
        return True
    if files.keys() & {"Cargo.toml", "go.mod"}:
        return bool(re.search(r"\s(-o|--bin|cp|mv)\s", default_commands(makefile)))
    if "CMakeLists.txt" in files and re.search(rb"(?m)^help:", makefile):
        return bool(default_commands(makefile))
    if re.search(rb"-o[ \t]*main\s", makefile):
        return True
    suffixes = {PurePosixPath(name).suffix for name in files if not name.startswith("node_modules/")}
    return bool(suffixes.intersection(_C_SUFFIXES) or not suffixes & {".tex", ".java", ".js", ".py"})


def program_at_top(label: str, files: Files) -> str:
    """Return the marker or the declared file that the bot starts from. Raise if it could be either of two."""
    markers = markers_in(files)
    first = next(iter(markers))
    # Contests that start main.py, or else make, have settled that order.
    if markers.keys() & MAKEFILES:
        return first
    declared = [entry for entry, folder in declared_entries(files).items() if not folder]
    # What a project's own file says comes before a file that is only called main.
    is_project = not markers[first].suffixes
    left = {name: one for name, one in markers.items() if one not in map(language_of, declared)}
    rivals = [
        name
        for name, language in left.items()
        if not set(language.all_suffixes) & set(markers[first].all_suffixes)
        and not (is_project and language.suffixes)
        and _is_playable(language, files)
    ]
    programs = [*[first] * (first in left), *rivals, *declared]
    if len(programs) > 1:
        raise CallerError(f"{label} holds {ask_which(programs)}")
    return programs[0]


def warn_if_unbuilt(name: str, files: Files) -> None:
    """Say so if a bot's main.py plays although its makefile builds a program that could."""
    if MANIFEST not in files and "main.py" in files and files.keys() & MAKEFILES:
        languages = filter(None, map(language_of, _C_SUFFIXES))
        if any(_is_playable(language, files) for language in languages):
            import logging  # only here, as it takes a fiftieth of a short match

            logging.getLogger(__name__).warning(
                "%s plays its main.py, and not what its makefile builds.", one_line(name)
            )


def _is_playable(language: Language, files: Files) -> bool:
    """Say whether the files in this language can start, and read their input."""
    own = {name: files[name] for name in files if name.lower().endswith(language.all_suffixes)}
    own = {name: content for name, content in own.items() if not (is_aside(name) or is_library(name))}
    return any(can_start(name, content) for name, content in own.items()) and reads_input(own)
