"""Removes what a build at home has left, which a build tool would take for up to date or refuse."""

import re
from pathlib import Path

from judger.bots.files import CPP_SUFFIXES, MAKEFILES, WINDOWS_PROGRAM_STARTS, Files, folder_of
from judger.bots.recipes import Recipe

USUAL_OUTPUTS = ("main", "main.exe", "bin/main", "output/main", "bin/main.exe", "output/main.exe")
_COMPILED_STARTS = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"!<arch>", *WINDOWS_PROGRAM_STARTS)
_CMAKE_OUTPUT = re.compile(r"(^|/)(CMakeFiles/|CMakeCache\.txt$|cmake_install\.cmake$)")
_TARGETS = re.compile(r"^([^\s:=#][^:=#\n]*):(?!=)", re.MULTILINE)


def is_compiled(name: str, content: bytes) -> bool:
    return content.startswith(_COMPILED_STARTS) or name.endswith((".o", ".gch", ".exe"))


def without_leftovers(files: Files, recipe: Recipe) -> Files:
    """Return the files that the recipe's build starts from."""
    if recipe.uses_make:
        files = without_stale_outputs(files)
    if recipe.calls("cargo"):
        files = {name: content for name, content in files.items() if not name.startswith("target/")}
    if recipe.build:  # GCC takes a precompiled header in place of the header itself
        files = {name: content for name, content in files.items() if not name.endswith(".gch")}
    return files


def without_cmake_output(files: Files) -> Files:
    """Leave out CMake's build folders, and what it has written among the sources. They name paths at home."""
    caches = {folder_of(name) for name in files if name.endswith("CMakeCache.txt")}
    whole = tuple(folder for folder in caches if folder and f"{folder}CMakeLists.txt" not in files)

    def is_output(name: str) -> bool:
        is_generated = name.endswith("Makefile") and files[name].startswith(b"# CMAKE generated file")
        return is_generated or name.startswith(whole) or bool(_CMAKE_OUTPUT.search(name))

    return {name: content for name, content in files.items() if not is_output(name)}


def without_stale_outputs(files: Files) -> Files:
    """Leave out whatever make can make again, since contest makefiles name no prerequisites."""
    files = without_cmake_output(files)
    stems = {Path(name).stem for name in files if name.endswith((".c", *CPP_SUFFIXES))}
    rules = "\n".join(files[name].decode(errors="replace") for name in files if name.endswith(MAKEFILES))
    targets = {Path(word).name for line in _TARGETS.findall(rules) for word in line.split()}

    def is_stale(name: str) -> bool:
        stem, *suffixes = Path(name).name.split(".")
        is_library = bool({"o", "a", "so"}.intersection(suffixes))
        can_be_made = not is_library or Path(name).name in targets or stem in stems
        if name.endswith(".d"):  # a compiler's list of prerequisites, with the paths of headers at home
            return bool(re.match(rb"[^\n]{0,500}\.o\b[^\n]{0,500}:", files[name]))
        return name in USUAL_OUTPUTS or (is_compiled(name, files[name]) and can_be_made)

    stale = set(filter(is_stale, files))
    folders = {folder_of(name): b"" for name in stale if "/" in name}
    return folders | {name: content for name, content in files.items() if name not in stale}
