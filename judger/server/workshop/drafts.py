"""Keeps a team's drafts. A file is saved only by a tab that has seen its latest text."""

import itertools
import re
import secrets
from contextlib import suppress

from django.db import transaction
from django.db.models import Count, Sum
from django.utils import timezone

from judger.bots.files import Files, is_clutter
from judger.bots.pack import zipped
from judger.games import ResolvedGame
from judger.kits.starters import first_to_edit, starter_files, starter_languages
from judger.sandbox.disks import windows_name
from judger.server.accounts.models import Team, User
from judger.server.contest import Refused
from judger.server.workshop.models import Draft, DraftFile

KEPT = "kept/"  # holds texts that something else has replaced; it is no part of the bot
_FILE_KB = 250
# These count only what the team has written, so that any starter fits.
_DRAFT_KB, _FILES = 1000, 100
_PART = r"[\w.+][\w.+ -]{0,99}"
_LONGEST_NAME = 200  # bytes
_TOO_LARGE = "A larger bot can be uploaded on the Submit page."
FILE_TOO_LARGE = f"A file here has at most {_FILE_KB} kB. {_TOO_LARGE}"


class Outdated(Exception):
    """Someone else has changed the file since the tab saw it."""


@transaction.atomic
def open_draft(team: Team, language: str, game: ResolvedGame) -> Draft:
    """Return the team's draft in this language. A new one holds the starter."""
    draft, is_new = Draft.objects.get_or_create(team=team.locked(), language=language)
    if is_new:
        _write_starter(draft, game)
    return draft


def bring_along(user: User, team: Team) -> None:
    """Give a team the drafts that its member wrote in a team that is no more."""
    Draft.objects.filter(team=None, editor=None).delete()  # nobody would come for these
    for former in Draft.objects.filter(team=None, editor=user):
        with suppress(Refused), transaction.atomic():  # what does not fit waits until there is room
            if draft := team.locked().drafts.filter(language=former.language).first():
                for file in former.files.exclude(editor=""):
                    keep(draft, user, file.name, bytes(file.content))
                former.delete()
            else:
                Draft.objects.filter(pk=former.pk).update(team=team)


@transaction.atomic
def save(draft: Draft, user: User, name: str, content: bytes, base: str, stamp: str) -> None:
    """Save a tab's text, which it began from the one stamped `base`. That is "" for a new file.

    The same edit may come twice, or after a later one, since replies get lost.
    """
    _touch(draft, user)
    stored = _stamp_of(draft, name)
    (tab, _, number), (stored_tab, _, stored_number) = stamp.partition(":"), stored.partition(":")
    if tab == stored_tab and int(number) <= int(stored_number):
        return
    if stored != base and tab != stored_tab:
        raise Outdated
    if not stored:
        _check_name(draft, name)
    _write(draft, user, name, content, stamp)


@transaction.atomic
def delete(draft: Draft, user: User, name: str, base: str) -> None:
    _touch(draft, user)
    if _stamp_of(draft, name) not in (base, ""):
        raise Outdated
    draft.files.filter(name=name).delete()


@transaction.atomic
def rename(draft: Draft, user: User, name: str, new_name: str) -> None:
    _touch(draft, user)
    if not (file := draft.files.filter(name=name).first()):
        raise Outdated
    file.delete()
    _check_name(draft, new_name)
    _write(draft, user, new_name, bytes(file.content), _new_stamp())


@transaction.atomic
def keep(draft: Draft, user: User, name: str, content: bytes) -> str:
    """Put a text aside under a name of its own, and return that name."""
    _touch(draft, user)
    taken = set(draft.files.values_list("name", flat=True))
    last = name.rpartition("/")[2]
    name = next(one for number in itertools.count(1) if (one := f"{KEPT}{number}-{last}") not in taken)
    _write(draft, user, name, content, _new_stamp())
    return name


@transaction.atomic
def start_again(draft: Draft, user: User, game: ResolvedGame) -> None:
    """Put the starter in place of the bot, and keep what the team has written."""
    _touch(draft, user)
    for file in draft.files.exclude(name__startswith=KEPT):
        file.delete()
        if file.editor:
            keep(draft, user, file.name, bytes(file.content))
    _write_starter(draft, game)


def archive_of(draft: Draft, stamps: dict[str, str] | None = None) -> bytes:
    """Return the bot as a zip. With `stamps`, its files must be the very ones that they name."""
    files = [file for file in draft.files.all() if not file.name.startswith(KEPT)]
    seen = stamps and {name: stamp for name, stamp in stamps.items() if not name.startswith(KEPT)}
    if stamps is not None and seen != {file.name: file.stamp for file in files}:
        raise Outdated
    return zipped({file.name: bytes(file.content) for file in files})


def _touch(draft: Draft, user: User) -> None:
    """Note who edits, which also makes others wait until this transaction ends."""
    Draft.objects.filter(pk=draft.pk).update(editor=user, edited=timezone.now())


def _stamp_of(draft: Draft, name: str) -> str:
    return draft.files.filter(name=name).values_list("stamp", flat=True).first() or ""


def _new_stamp() -> str:
    return f"{secrets.token_hex(8)}:0"


def _write(draft: Draft, user: User, name: str, content: bytes, stamp: str) -> None:
    if len(content) > _FILE_KB * 1000:
        raise Refused(FILE_TOO_LARGE, 413)
    others = draft.files.exclude(editor="").exclude(name=name).aggregate(files=Count("pk"), size=Sum("size"))
    if others["files"] >= _FILES or (others["size"] or 0) + len(content) > _DRAFT_KB * 1000:
        limit = f"A draft has at most {_FILES} files of your own, and {_DRAFT_KB:,} kB."
        raise Refused(f"{limit} Delete some, such as those in {KEPT}. {_TOO_LARGE}", 413)
    values = {"content": content, "size": len(content), "stamp": stamp, "editor": user.username}
    draft.files.update_or_create(name=name, defaults=values)


def _write_starter(draft: Draft, game: ResolvedGame) -> None:
    has_starter = draft.language in starter_languages(game)
    files: Files = starter_files(game, draft.language) if has_starter else {"main.py": b""}
    DraftFile.objects.bulk_create(
        DraftFile(draft=draft, name=name, content=content, size=len(content), stamp=_new_stamp())
        for name, content in files.items()
        if not (name.endswith("/") or is_clutter(name))
    )
    draft.entry = first_to_edit(files)
    draft.save(update_fields=["entry"])


def _check_name(draft: Draft, name: str) -> None:
    """Refuse a new file's name unless it would work in a bot, also on Windows and macOS."""
    if not re.fullmatch(rf"({_PART}/){{0,9}}{_PART}", name) or len(name.encode()) > _LONGEST_NAME:
        raise Refused("Give a short name of letters, digits and . _ -, as in search.py or lib/board.h.")
    paths = list(itertools.accumulate(name.split("/"), "{}/{}".format))
    if any(windows_name(part) != part for part in name.split("/")):
        raise Refused(f"Windows does not allow a file called {name}. Choose another name.")
    if any(map(is_clutter, paths)) or f"{name}/" == KEPT:
        raise Refused(f"A bot's files are never called {name}. Choose another name.")
    for other in draft.files.values_list("name", flat=True):
        shorter, longer = sorted((f"{name.lower()}/", f"{other.lower()}/"), key=len)
        if longer.startswith(shorter):
            raise Refused(f"There is a file called {other} already. Choose another name.")
