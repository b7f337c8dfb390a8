"""Makes an ordinary game folder for `FAMILY:NAME`, which is one of the games of a public library.

A family is a game folder in `judger_families`, named as its extra is, with one more file. That family.py has:

    PACKAGE                        the library, as pip names it
    files_for(name, parameters)    the texts by which this game's folder differs, by their file names.
                                   It raises ValueError with the reason if the game cannot be played.
"""

import json
import re
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import judger_families
from judger.bots.files import Files
from judger.bots.snapshot import read_snapshot
from judger.errors import CallerError
from judger.text import one_line

ORIGIN_FILE = "library.json"
_ROOT = Path(judger_families.__file__).parent
_MEMBER = re.compile(r"(?s)(\w+):(\w*)(?:\((.*)\))?")


class FamilyMember(NamedTuple):
    """One game of a family. `parameters` is the text in brackets after its name."""

    family: str
    game: str
    parameters: str

    @property
    def name(self) -> str:
        return f"{self.family}:{self.game}"


class Library(NamedTuple):
    """The library that a game's folder was made from, and without which it cannot be played."""

    extra: str
    package: str
    version: str
    game: str  # its name there


def family_names() -> list[str]:
    return sorted(path.parent.name for path in _ROOT.glob("*/family.py"))


def member_named(text: str) -> FamilyMember | None:
    found = _MEMBER.fullmatch(text)
    if found and found[1].lower() in family_names():
        return FamilyMember(found[1].lower(), found[2].lower(), found[3] or "")
    return None


def member_files(member: FamilyMember) -> Files:
    """Make the files of a game's folder. The same library always gives the same ones."""
    family = import_module(f"judger_families.{member.family}.family")
    if not (version := _installed(family.PACKAGE)):
        raise CallerError(
            f"{member.name} needs the `{member.family}` extra. "
            f"In judger's folder, run: pip install '.[{member.family}]'"
        )
    try:
        texts: dict[str, str] = family.files_for(member.game, member.parameters)
    except ImportError as lack:
        raise CallerError(
            f"{member.name} needs {lack.name}, which {family.PACKAGE} imports. "
            f"In judger's folder, run: pip install '.[{member.family}]'"
        ) from None
    except ValueError as reason:
        raise CallerError(f"{member.name} cannot be played: {one_line(str(reason), 3000)}") from None
    texts[ORIGIN_FILE] = json.dumps(Library(member.family, family.PACKAGE, version, member.game)._asdict())
    files = read_snapshot(str(_ROOT / member.family))
    del files["family.py"]
    return files | {name: text.encode() for name, text in texts.items()}


def needed_library(folder: str) -> Library | None:
    """Return the library of a game that a family made, and None for any other game."""
    try:
        return Library(**json.loads(Path(folder, ORIGIN_FILE).read_bytes()))
    except (OSError, ValueError, TypeError):  # a designer's own file may have that name
        return None


def complaint_about_library(library: Library) -> str | None:
    """Say what to install, if this machine lacks that very version. Another might have other rules."""
    if (found := _installed(library.package)) == library.version:
        return None
    here = f"has {found}" if found else "lacks it"
    wanted = f"{library.package}=={library.version}"
    return f"needs {library.package} {library.version}, and this machine {here} (run: pip install {wanted})"


@cache
def _installed(package: str) -> str | None:
    from importlib import metadata

    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return None
