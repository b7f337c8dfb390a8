"""Lists the programs among files that are not a bot as they stand.

A project that names its program speaks for its whole folder. Elsewhere, a program is a source file that can
start and that no other loads. Tests, examples and what never reads its input count only if nothing else does.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import PurePosixPath

from judger.bots import foreign
from judger.bots.files import Files, folder_of, is_program
from judger.bots.foreign import foreign_language_of
from judger.bots.languages import LANGUAGES, can_start, language_of
from judger.bots.sources import GUARDED_START, Imports, beside, code_of, is_aside, is_library, is_test

MAX_SEARCHED = 200  # source files that could each be the program
_READS_INPUT = re.compile(
    r"(?i:stdin)(?![ \t]*=[ \t]*[\w.]*(?:PIPE|DEVNULL)|\.(?:write|flush)\b)"  # but not a child's
    r"|judger|System\.in|FileDescriptor\.in|fmt\.Scan|fileinput"
    r"|\b(cin|scanf|getchar|input\(|(read\w*|(fd)?open)\(0)"
)
# A program that starts or loads another may leave the reading to that.
_LAUNCHES = re.compile(
    r"\b(exec\w*|system|spawn\w*|subprocess|popen|child_process|inheritIO|Command|ctypes|cffi|dlopen"
    r"|loadLibrary|forName|runpy|importlib|__import__|WebAssembly)\b"
)
_PIPES_INPUT = re.compile(r"stdin[ \t]*=[ \t]*[\w.]*PIPE")
_BINARIES = (".so", ".pyd", ".pyc", ".node", ".jar")
_TSC_OUTPUT = re.compile(r"(^|/)(dist|build|out|lib|bin|js)/")
_TOOLS_OWN = re.compile(r"(^|/)(gradlew|mvnw|(gradle|maven)-wrapper\.jar)$")


def declared_entries(files: Files) -> dict[str, str]:
    """Map each file that a project names as its start to that project's folder."""
    found = {}
    readers = cache(lambda: _readers(files))
    for language in LANGUAGES:
        folders = {folder_of(name) for name in files if name.rpartition("/")[2] in language.declared_in}
        for entry in language.declared(files) if 0 < len(folders) <= MAX_SEARCHED else ():
            folder = min(filter(entry.startswith, folders), key=len, default=folder_of(entry))
            # A report's viewer may have a package.json too.
            own = (name for name in readers() if name.startswith(folder))
            if not (language_of(entry) and readers()) or any(language_of(name) is language for name in own):
                found[entry] = folder
    return found


def reads_input(files: Files) -> bool:
    """Say whether any of the bot's own source files reads the standard input."""
    return bool(_readers(files))


def list_programs(files: Files, projects: Iterable[str], is_incomplete: bool) -> list[str]:
    """List each program, as one of the `projects` folders or as the file that it starts from.

    `is_incomplete` says that an archive could not be opened, so the bot may be missing.
    """
    projects = tuple(projects)
    loose = {name: files[name] for name in files if not name.startswith(projects) and not is_library(name)}
    declared = declared_entries(loose)
    spoken_for = tuple(declared.values())
    loose = {name: content for name, content in loose.items() if not name.startswith(spoken_for)}
    found = [*declared, *(folder for folder in projects if not folder.startswith(spoken_for))]

    others = _foreign_sources(loose)
    rivals = _foreign_readers(others, loose)
    starts = [name for name in sorted(loose) if can_start(name, loose[name])]
    if is_demanding := bool(found or rivals or is_incomplete):
        starts = [name for name in starts if not is_test(name)]
    elif not others:
        starts = starts or [name for name in sorted(loose) if language_of(name)]
    found += _entries(starts, loose, must_read_input=is_demanding)
    if not found:
        return _built(loose, has_foreign_source=bool(others)) or (rivals or others)[:1]
    return _preferring(lambda name: not is_aside(name), [*found, *rivals[:1]])


def likelier_than(starts: list[str], files: Files) -> list[str]:
    """List the programs that read their input, if the one that begins in `starts` does not.

    Such a program cannot play, whatever its name or its project says, so it is most likely a tool.
    """
    if not starts or any(_may_read(name, files) for name in starts):
        return []
    if any(_may_read(name, files) for name in _parts(starts, files)):
        return []
    files = {name: content for name, content in files.items() if not is_library(name)}
    others = [name for name in sorted(files) if name not in starts and not is_test(name)]
    readers = _readers(files)
    programs = [name for name in others if can_start(name, files[name])]
    found = [name for name in programs if name in readers] or _entries(programs, files, must_read_input=True)
    found += _foreign_readers(_foreign_sources(files), files)[:1]
    if all(map(is_aside, starts)):
        found = found or [name for name in others if name in readers]
    return _preferring(lambda name: not is_aside(name), found)


def _may_read(name: str, files: Files) -> bool:
    if not language_of(name) and (is_program(files[name]) or name.endswith(_BINARIES)):
        return True
    code = code_of(name, files[name])
    return bool(_READS_INPUT.search(code) or (_LAUNCHES.search(code) and not _PIPES_INPUT.search(code)))


def _parts(starts: list[str], files: Files) -> set[str]:
    """Return all that a program may be made of: each file that it names, and its language's other modules."""
    language = language_of(starts[0])
    own = [name for name in files if language and name.lower().endswith(language.all_suffixes)]
    by_word = defaultdict(list)
    for name in (*own, *(name for name in files if name.endswith(_BINARIES))):
        folder, _, file = name.rpartition("/")
        by_word[file.partition(".")[0]].append(name)
        if file.startswith(("__init__.", "index.", "mod.")):  # these go by their folder's name
            by_word[folder.rpartition("/")[2]].append(name)
    pending = list(starts)
    if not starts[0].lower().endswith((".py", ".js", ".mjs", ".cjs")):
        pending += [name for name in own if not can_start(name, files[name])]
        by_word.pop("main", None)  # which is a function's name there
    parts = set(pending)
    while pending:
        code = code_of(name := pending.pop(), files[name])
        if _PIPES_INPUT.search(code):  # what it names in a string, it plays against
            code = re.sub(r"""["'][^"'\n]*["']""", "", code)
        for word in set(re.findall(r"[\w-]+", code)) & by_word.keys():
            parts.update(named := by_word.pop(word))
            pending += [one for one in named if not one.endswith(_BINARIES)]
    return parts


def _foreign_sources(files: Files) -> list[str]:
    """List the files in languages that we do not build, but for those that were compiled, as by tsc."""
    paths = [PurePosixPath(name) for name in files if language_of(name)]
    beside_source = {path.with_suffix("") for path in paths}
    in_output = {path.stem for path in paths if _TSC_OUTPUT.search(str(path))}
    others = [
        PurePosixPath(name) for name in sorted(files) if foreign_language_of(name) and not is_test(name)
    ]
    return [
        str(one) for one in others if one.with_suffix("") not in beside_source and one.stem not in in_output
    ]


def _foreign_readers(names: list[str], files: Files) -> list[str]:
    return [name for name in names if foreign.READS_INPUT.search(code_of(name, files[name]))]


def _entries(starts: list[str], files: Files, must_read_input: bool) -> list[str]:
    """Narrow the files that can start down to those that are programs."""
    if len(starts) > MAX_SEARCHED:
        return [] if must_read_input else starts
    readers, imports = _readers(files), Imports(files)
    python = {name: imports.reached(name) for name in starts if name.lower().endswith(".py")}
    loaded = {other for name in starts for other in (python.get(name) or _named_by(name, files)) - {name}}
    # In languages other than Python, a program may be made of files that it does not name.
    reading = [one for one in LANGUAGES if any(name.lower().endswith(one.all_suffixes) for name in readers)]

    def reads(name: str) -> bool:
        return bool(python[name] & readers) if name in python else language_of(name) in reading

    starts = _preferring(lambda name: not is_test(name), starts)
    starts = list(filter(reads, starts)) if must_read_input else _preferring(reads, starts)
    starts = _preferring(lambda name: name not in loaded or bool(GUARDED_START.search(files[name])), starts)
    # As at the top, a file called main stands for the others of its language in its folder.
    places = {name: (folder_of(name), PurePosixPath(name).suffix) for name in starts}
    mains = {name for name in starts if PurePosixPath(name).stem.lower() in ("main", "__main__")}
    return [name for name in starts if name in mains or places[name] not in map(places.get, mains)]


def _built(files: Files, has_foreign_source: bool) -> list[str]:
    """List the programs that need no build. Beside a foreign language, a shell script is only its tool."""
    names = [name for name in sorted(files) if is_program(files[name]) or name.lower().endswith(".jar")]
    if has_foreign_source:
        names = [name for name in names if foreign_language_of(name) or not files[name].startswith(b"#!")]
    return [name for name in names if not _TOOLS_OWN.search(name)]


def _preferring(is_preferred: Callable[[str], bool], names: list[str]) -> list[str]:
    return list(filter(is_preferred, names)) or names


def _readers(files: Files) -> set[str]:
    suffixes = tuple(suffix for language in LANGUAGES for suffix in language.all_suffixes)
    sources = (name for name in files if name.lower().endswith(suffixes) and not is_library(name))
    sources = (name for name in sources if not name.endswith((".json", ".jar")))
    return {name for name in sources if _READS_INPUT.search(code_of(name, files[name]))}


def _named_by(entry: str, files: Files) -> set[str]:
    language = language_of(entry)
    assert language
    return {beside(entry, name) for name in language.needs(code_of(entry, files[entry]))}
