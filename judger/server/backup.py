"""Writes a backup, which is a contest's folder like any other, so restoring it is serving it.

A database is copied first, as of one moment. Files are written before the rows that name them and never
change, so all that it names is then there to copy. Only old logs may go meanwhile.
"""

import os
import re
import shutil
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from django.db.models import Q

from judger.bots.files import write_files
from judger.bots.snapshot import Snapshot, read_copy
from judger.errors import CallerError, writing_to
from judger.runs import database as run_database
from judger.sandbox.workspace import remove_tree, workspace
from judger.server import config, config_text, database
from judger.server.accounts.models import Team
from judger.server.contest import folder
from judger.server.durable import write_safely
from judger.server.events.models import Event
from judger.server.folder import ContestFolder
from judger.server.ladder.models import Rules
from judger.server.submissions.models import Submission

_VENV_PARTS = ("pyvenv.cfg", "bin", "lib", "lib64", "include")  # its folder may hold a whole project too


def write_backup(out: Path) -> None:
    contest, out = folder(), out.resolve()
    if out.is_relative_to(contest.path) or os.path.lexists(out):
        raise CallerError(f"A backup needs a new folder outside the contest's, and {out} is not one.")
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
    contest, in_force = folder(), folder().config
    database.back_up_to(draft)
    with database.sqlite_file(draft.database) as alias:
        runs = [event.run for event in Event.objects.using(alias).exclude(state=Event.State.DISCARDED)]
        own_copies = _copy_game(draft, alias) | _copy_python(draft, in_force)
        if in_force.maps:  # or else they are the game's own
            own_copies["maps"] = _copy_maps(draft, alias)
        own_copies["events"] = _copy_event_maps(draft, alias, in_force)
        if in_force.house_bots is not None:  # or else they are the game's samples
            own_copies["house_bots"] = _copy_house_bots(draft, alias)
    for place in (
        contest.key_file,
        contest.about,
        contest.pictures,
        contest.uploads,
        contest.bots,
        contest.games,
        contest.logs,
        contest.practice,
    ):
        _copy(place, draft.path / place.relative_to(contest.path))
    for run in runs:
        _copy_run(run, draft.path / run.relative_to(contest.path))
    _write_settings(draft, in_force.model_dump() | own_copies)


def _write_settings(draft: ContestFolder, values: dict[str, Any]) -> None:
    """Write these settings, into the organiser's own contest.toml if that can be understood."""
    with suppress(OSError, UnicodeError, CallerError):
        config_text.parse(text := folder().config_file.read_text("utf-8-sig"), "")
        draft.config_file.write_text(text, "utf-8")
    written = draft.wanted.model_dump()
    draft.change_config({key: value for key, value in values.items() if value != written[key]})
    draft.remember({})


def _copy_game(draft: ContestFolder, alias: str) -> dict[str, Any]:
    """Copy the game that is being played, and return the settings that name the copy."""
    game = Rules.objects.using(alias).latest("adopted").game
    word = _copy_program(draft, "game", game.name, game.copy) if game.copy else game.name
    return {"game": None, "logic": None, game.kind: word}


def _copy_maps(draft: ContestFolder, alias: str) -> list[str]:
    """Write the ladder's maps to files, and return the list that names them."""
    files = {f"maps/{name}.txt": text for name, text in Rules.objects.using(alias).latest("adopted").maps}
    (draft.path / "maps").mkdir(exist_ok=True)
    for file, text in files.items():
        (draft.path / file).write_text(text, "utf-8")
    return list(files)


def _copy_event_maps(draft: ContestFolder, alias: str, in_force: config.Config) -> dict[str, Any]:
    """Write the events' own maps to files, and return the events' settings, which name those."""
    events = {key: terms.model_dump(exclude_defaults=True) for key, terms in in_force.events.items()}
    for event in Event.objects.db_manager(alias).current().filter(key__in=events):
        if event.terms.maps == in_force.events[event.key].maps != []:
            files = {f"event-maps/{event.key}/{name}": text for name, text in event.map_files().items()}
            for file, text in files.items():
                write_safely(draft.path / file, [text])
            events[event.key]["maps"] = list(files)
            Event.objects.using(alias).filter(pk=event.pk).update(
                terms_json=event.terms_json | {"maps": list(files)}
            )
    return events


def _copy_house_bots(draft: ContestFolder, alias: str) -> list[str]:
    """Copy the house bots, and return the list that names the copies."""
    is_untried = Q(state__in=[Submission.State.WAITING, Submission.State.HELD])
    listed = Submission.objects.using(alias).filter(Q(is_active=True) | is_untried, team__is_house=True)
    latest = {version.team: version for version in listed.order_by("team", "-is_active")}
    Team.objects.using(alias).update(listed_as="")  # so that each keeps its name, whatever its folder's
    return [
        _copy_program(draft, "house-bots", f"{team.pk}-{team.name}", version.snapshot) + version.params
        for team, version in latest.items()
    ]


def _copy_program(draft: ContestFolder, parent: str, name: str, program: Snapshot) -> str:
    """Write a frozen copy to a folder where the organiser may edit it, and return its relative path."""
    place = Path(parent, re.sub(r"[^\w -]", "_", name))
    (draft.path / place).mkdir(parents=True)
    write_files(read_copy(program), draft.path / place)
    return str(place)


def _copy_python(draft: ContestFolder, in_force: config.Config) -> dict[str, Any]:
    """Copy the bots' virtual environment, if they have one, and return the setting that names the copy.

    Any other interpreter belongs to the machine or to Docker's image, as the compilers do.
    """
    python = folder().python(in_force)
    if not (python and os.path.isabs(python)) or in_force.sandbox == "docker":
        return {}
    if not ((venv := Path(python).parent.parent) / "pyvenv.cfg").is_file():
        return {"python": python}

    def others(parent: str, names: list[str]) -> list[str]:
        return [name for name in names if parent == str(venv) and name not in _VENV_PARTS]

    shutil.copytree(str(venv), draft.path / "python", symlinks=True, ignore=others)
    (copy := draft.path / "python" / "bin" / Path(python).name).unlink(missing_ok=True)
    if os.path.islink(python):  # perhaps by way of another environment
        copy.symlink_to(os.path.realpath(python))
    else:
        shutil.copy2(python, copy)
    return {"python": str(copy.relative_to(draft.path))}


def _copy_run(run: Path, target: Path) -> None:
    """Copy a run's folder, also while it is played."""
    if not (store := run / run_database.FILENAME).exists():
        return
    target.mkdir(parents=True)
    with (
        run_database.explaining_errors(run),
        closing(run_database.connect(store)) as source,
        closing(run_database.connect(target / store.name, "rwc")) as copy,
    ):
        source.backup(copy)
    for child in run.iterdir():
        if not child.name.startswith(store.name):
            _copy(child, target / child.name)


def _copy(source: Path, target: Path) -> None:
    with suppress(FileNotFoundError):  # a log that was pruned, or the draft of a file
        if source.is_dir():
            target.mkdir(parents=True)
            for child in source.iterdir():
                _copy(child, target / child.name)
        else:
            shutil.copy2(source, target)
