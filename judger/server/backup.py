"""A backup is a contest's folder like any other, so restoring it is serving it.

The database is copied first, as of one moment. Files are written before the rows that name them and never
change, so all that it names is then there to copy. Only old logs may go meanwhile.
"""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from django.db import DEFAULT_DB_ALIAS, connection

from judger.errors import CallerError, writing_to
from judger.sandbox.workspace import remove_tree, workspace
from judger.server import database
from judger.server.contest import folder
from judger.server.finals.models import Finals
from judger.server.folder import ContestFolder
from judger.server.ladder.models import Rules


def write_backup(out: Path) -> None:
    contest, out = folder(), out.resolve()
    if out.is_relative_to(contest.path) or os.path.lexists(out):
        raise CallerError(f"A backup needs a new folder outside the contest's, and {out} is not one.")
    database.check_is_named()
    draft = ContestFolder(out.with_name(f".{workspace().unique_name()}"))
    with writing_to(out, "folder"), workspace().noted("folder", str(draft.path)):
        try:
            draft.create()
            _copy_to(draft)
            os.sync()
            draft.path.rename(out)
        finally:
            remove_tree(str(draft.path))


def _copy_to(draft: ContestFolder) -> None:
    contest = folder()
    if connection.vendor == "sqlite":
        connection.cursor().execute("VACUUM INTO %s", [str(draft.database)])
    elif not (Rules.objects.exists() and database.is_its_own()):
        raise CallerError(f"DATABASE_URL does not name the database of {contest.path}.")
    with database.sqlite_file(draft.database) as copy:
        if connection.vendor != "sqlite":
            database.copy(DEFAULT_DB_ALIAS, copy)
        # Finals that are under way start again in the copy, with the same seed.
        ended = Finals.objects.using(copy).filter(state__in=[Finals.State.DONE, Finals.State.PUBLISHED])
        runs = [finals.run for finals in ended]
    files = [contest.config_file, contest.key_file, contest.about]
    for place in (*files, contest.uploads, contest.bots, contest.games, *runs, contest.logs):
        _copy(place, draft.path / place.relative_to(contest.path))


def _copy(source: Path, target: Path) -> None:
    with suppress(FileNotFoundError):  # a log that was pruned, or the draft of a file
        if source.is_dir():
            target.mkdir(parents=True)
            for child in source.iterdir():
                _copy(child, target / child.name)
        else:
            shutil.copy2(source, target)
