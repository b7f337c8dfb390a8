"""Tells whose each file and folder of an export is, and which of them count."""

import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from judger.bots.platforms import BLACKBOARD, Platform, Submitter, Submitters, is_from_a_platform
from judger.bots.snapshot import stem_of
from judger.text import one_line

_LISTING = re.compile(r"index\.html?|.*\.(csv|xlsx?|ods)", re.IGNORECASE)


class Owner(NamedTuple):
    """A student or a group, with the children of the export that hold their latest attempt."""

    name: str
    original: str  # the first of those children
    parts: dict[str, str]  # each child, with the name that they gave it
    ids: tuple[str, ...]
    problem: str | None  # why it is not known which attempt is the latest


class _Part(NamedTuple):
    """One file or folder of the export."""

    child: str
    file: str
    attempt: str = ""
    is_work: bool = True  # and not a receipt or a comment


def is_listing(file: str) -> bool:
    """Say whether this is an index or a grading sheet that lies beside the hand-ins."""
    return bool(_LISTING.fullmatch(file)) and not is_from_a_platform(file)


def find_owners(
    export: str, children: Mapping[str, bool], platform: Platform | None, submitters: Submitters
) -> list[Owner]:
    """Group the names in the folder `export` by owner. `children` says of each whether it is a folder."""
    parts: dict[tuple[str, str], list[_Part]] = defaultdict(list)
    name_of: dict[str, str] = {}
    for child, is_folder in sorted(children.items()):
        if platform and (fields := platform.fields(child)):
            file = re.sub(r"^\.", "hand-in.", fields.get("file", ""))  # a folder's name, on an archive of it
            part = _Part(child, file, fields.get("attempt", ""), not fields.get("extra"))
            owner, id = fields["owner"], fields.get("id", "")
            if id and part.attempt:  # a name can change between attempts
                owner = name_of.setdefault(id, owner)
            parts[owner, id].append(part)
        elif not (platform and child == platform.index_file):
            parts[child if is_folder else stem_of(child), ""].append(_Part(child, child))
    prefix = _assignment(export, [owner for owner, _ in parts], platform)
    people = [
        sorted(submitters.get(owner, [])) or [Submitter(owner.removeprefix(prefix), id)]
        for owner, id in parts
    ]
    ids = [tuple(id for _, id in group if id) for group in people]
    names = [" & ".join(name for name, _ in group) for group in people]
    names = _distinct(list(zip(names, map(" ".join, ids), strict=True)))
    owners = (_owner(*one, platform) for one in zip(names, ids, parts.values(), strict=True))
    return sorted(owners, key=lambda owner: owner.name)


def _assignment(export: str, owners: list[str], platform: Platform | None) -> str:
    """Return the assignment's title, with which Blackboard and GitHub Classroom start every name."""
    if platform is BLACKBOARD:
        common = os.path.commonprefix(owners)  # noqa: RUF071
        return common[: common.rfind("_") + 1]
    title = re.fullmatch(r"(.+-)(submissions|\d\d-\d\d-\d{4}(-\d\d){3})", export)
    return title[1] if title and all(owner.startswith(title[1]) for owner in owners) else ""


def _distinct(owners: list[tuple[str, str]]) -> list[str]:
    """Give each a name of its own. Namesakes get their platform's id, which a later export repeats."""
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


def _owner(name: str, ids: tuple[str, ...], parts: list[_Part], platform: Platform | None) -> Owner:
    work, problem = [part for part in parts if part.is_work] or parts, None
    if platform and len(attempts := {part.attempt for part in work}) > 1:
        moments = {attempt: platform.moment(attempt) for attempt in attempts}
        if all(moments.values()):
            work = [part for part in work if moments[part.attempt] == max(filter(None, moments.values()))]
        else:
            dates = one_line("; ".join(sorted(attempts)), 200)
            problem = (
                f"The dates of its attempts cannot be read ({dates}). Leave only the latest in the export."
            )
    given = Counter(part.file for part in work)
    named = {part.child: part.file if given[part.file] == 1 and part.file else part.child for part in work}
    return Owner(name, work[0].child, named, ids, problem)
