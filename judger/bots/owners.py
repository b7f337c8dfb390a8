"""Tells whose each hand-in is, from the names that learning platforms give to files and folders."""

import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from judger.bots.snapshot import stem_of
from judger.text import one_line

# `file` is the name that the student gave. Of several attempts, only the last counts.
_MOODLE = re.compile(r"(?P<owner>.*)_(?P<id>\d+)_assign(submission|feedback)_(?P<kind>[a-z]+)_?(?P<file>.*)")
_BLACKBOARD = re.compile(r"(?P<owner>.+_.+?)_[^\W_]+_(?P<attempt>\d{4}(-\d\d){5})(_(?P<file>.+)|\.txt)")
_CANVAS = re.compile(r"(?P<owner>.+?)_((?i:late)_)?(?P<id>\d+)_(\d{3,}_(?P<file>.+)|(text|link)\.html)")
_BRIGHTSPACE = re.compile(r"(?P<id>\d+)-\d+ - (?P<owner>.+?) ?- [^-]*\d{4}[^-]*?( ?- (?P<file>.+))?")
_PLATFORMS = (_MOODLE, _BLACKBOARD, _CANVAS, _BRIGHTSPACE)
_RENUMBERED = re.compile(r"-\d+(?=(\.[A-Za-z]\w*)+$)")  # Canvas turns a second main.py into main-1.py
_LISTING = re.compile(r"index\.html?|.*\.(csv|xlsx?|ods)", re.IGNORECASE)


class Owner(NamedTuple):
    name: str
    original: str
    parts: dict[str, str]  # each child that holds their work, with the name that they gave it


class _Part(NamedTuple):
    child: str
    owner: str
    id: str = ""
    file: str = ""
    attempt: str = ""
    is_work: bool = True  # and not a receipt or a comment


def is_from_a_platform(child: str) -> bool:
    return any(platform.fullmatch(child) for platform in _PLATFORMS)


def is_listing(file: str) -> bool:
    """Such as the index or the grading sheet that a platform or a teacher puts beside the hand-ins."""
    return bool(_LISTING.fullmatch(file)) and not is_from_a_platform(file)


def find_owners(export: str, children: Mapping[str, bool]) -> list[Owner]:
    """`children` says of each name in the folder `export` whether it is a folder."""
    # One platform wrote them all, so a lone name that only looks like Canvas's is taken as it stands.
    matches = {one: sum(bool(one.fullmatch(child)) for child in children) for one in _PLATFORMS}
    platform = max(_PLATFORMS, key=matches.__getitem__)
    is_export = matches[platform] * 2 >= len(children) or (platform is not _CANVAS and matches[platform] > 0)
    if platform is _CANVAS and matches[platform] > 1:  # lab_2_1001_ada, lab_2_1002_bo are not one owner
        is_export &= len({found["id"] for found in map(_CANVAS.fullmatch, children) if found}) > 1
    parts: dict[tuple[str, str], list[_Part]] = defaultdict(list)
    for child, is_folder in sorted(children.items()):
        if is_export and (found := platform.fullmatch(child)):
            part = _platforms_part(found, is_folder)
        else:
            part = _Part(child, child if is_folder else stem_of(child), file=child)
        parts[part.owner, part.id].append(part)
    prefix = _assignment(export, [owner for owner, _ in parts], is_export and platform is _BLACKBOARD)
    names = _distinct([(owner.removeprefix(prefix), number) for owner, number in parts])
    return sorted(map(_owner, names, parts.values()), key=lambda owner: owner.name)


def _platforms_part(found: re.Match[str], is_folder: bool) -> _Part:
    fields = {name: text or "" for name, text in found.groupdict().items()}
    file = _RENUMBERED.sub("", fields["file"]) if found.re is _CANVAS else fields["file"]
    if file.startswith("."):  # Moodle's name for a folder, on an archive of it
        file = f"hand-in{file}"
    is_work = fields.get("kind", "file") == "file" and (is_folder or bool(file))
    return _Part(found[0], fields["owner"], fields.get("id", ""), file, fields.get("attempt", ""), is_work)


def _assignment(export: str, owners: list[str], is_blackboard: bool) -> str:
    """Its title, with which Blackboard and GitHub Classroom start every name."""
    if is_blackboard:
        common = os.path.commonprefix(owners)  # noqa: RUF071
        return common[: common.rfind("_") + 1]
    title = re.fullmatch(r"(.+-)(submissions|\d\d-\d\d-\d{4}(-\d\d){3})", export)
    return title[1] if title and all(owner.startswith(title[1]) for owner in owners) else ""


def _distinct(owners: list[tuple[str, str]]) -> list[str]:
    """Namesakes are told apart by the platform's number, which a later export will give them again."""
    names = [
        one_line(unicodedata.normalize("NFC", owner).strip() or number or "?") for owner, number in owners
    ]
    counts = Counter(names)
    distinct: dict[str, None] = {}
    for name, (_, number) in zip(names, owners, strict=True):
        base = name = f"{name} ({number})" if counts[name] > 1 and number else name
        copy = 1
        while name in distinct:
            name = f"{base}#{(copy := copy + 1)}"
        distinct[name] = None
    return list(distinct)


def _owner(name: str, parts: list[_Part]) -> Owner:
    work = [part for part in parts if part.is_work] or parts
    work = [part for part in work if part.attempt == max(other.attempt for other in work)]
    given = Counter(part.file for part in work)
    named = {part.child: part.file if given[part.file] == 1 and part.file else part.child for part in work}
    return Owner(name, work[0].child, named)
