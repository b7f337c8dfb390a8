"""Bots come with the results of old builds, and contest makefiles name no prerequisites.

make would take whatever lies there for up to date, so what it can make again is removed first.
"""

import re
from pathlib import Path

from judger.bots.files import CPP_SUFFIXES, MAKEFILES, Files

USUAL_OUTPUTS = ("main", "main.exe", "bin/main", "output/main", "bin/main.exe", "output/main.exe")
_COMPILED_STARTS = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"!<arch>", b"MZ\x90\0")
_TARGETS = re.compile(r"^([^\s:=#][^:=#\n]*):(?!=)", re.MULTILINE)


def is_compiled(name: str, content: bytes) -> bool:
    return content.startswith(_COMPILED_STARTS) or name.endswith((".o", ".gch"))


def without_stale_outputs(files: Files) -> Files:
    """A library that nothing here can make again stays."""
    stems = {Path(name).stem for name in files if name.endswith((".c", *CPP_SUFFIXES))}
    rules = "\n".join(files[name].decode(errors="replace") for name in files if name.endswith(MAKEFILES))
    targets = {Path(word).name for line in _TARGETS.findall(rules) for word in line.split()}

    def is_stale(name: str) -> bool:
        stem, *suffixes = Path(name).name.split(".")
        is_library = bool({"o", "a", "so"}.intersection(suffixes))
        can_be_made = not is_library or Path(name).name in targets or stem in stems
        return name in USUAL_OUTPUTS or (is_compiled(name, files[name]) and can_be_made)

    stale = set(filter(is_stale, files))
    folders = {f"{Path(name).parent}/": b"" for name in stale if "/" in name}
    return folders | {name: content for name, content in files.items() if name not in stale}
