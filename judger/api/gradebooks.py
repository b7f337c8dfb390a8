"""Fills in a gradebook's file with the marks of runs that were played from hand-ins."""

from collections.abc import Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import Any

from judger.api.options import MarkOptions
from judger.bots.platforms import read_originals
from judger.bots.snapshot import reading
from judger.errors import CallerError, parameter, writing_to
from judger.option_kinds import among, declared
from judger.runs.gradebook import MAX_MEGABYTES, Gradebook
from judger.runs.grading import FilledGradebook, Grade, Share, Student, fill, marks_of_run, weighted
from judger.runs.results import open_run
from judger.sandbox.disks import replace_file

_NO_HANDIN = Grade(None, "no hand-in", is_absent=True)


def filled_gradebook(folder: Path, given: Mapping[str, Any]) -> FilledGradebook | None:
    """Work out what the `MarkOptions` among `given` ask for, and write nothing."""
    if "marks_into" not in given:
        if stray := given.keys() & declared(MarkOptions):
            raise CallerError(f"{parameter(min(stray))} needs {parameter('marks_into')}, with a gradebook.")
        return None
    weights, file = _weights(folder, given.get("with_run", ())), Path(given["marks_into"])
    with reading(file), file.open("rb") as opened:
        book = Gradebook(opened.read((MAX_MEGABYTES << 20) + 1))
    entered = {folder: _students(folder, book) for folder in weights}
    by_id = {folder: _by_id(students) for folder, students in entered.items()}
    names = {one.id: one.name for students in entered.values() for one in students if one.id}

    def total(id: str) -> Grade:
        shares = [Share(str(run), weight, by_id[run].get(id, _NO_HANDIN)) for run, weight in weights.items()]
        return weighted(shares, given.get("absent_as_zero", False))

    students = [Student(name, id, total(id)) for id, name in names.items()]
    students += [one for some in entered.values() for one in some if not one.id]
    return fill(book, students, book.handin_id, **among(given, "column", "out_of"))


def _weights(folder: Path, words: Sequence[str]) -> dict[Path, float]:
    weights: dict[Path, float] = {}
    for word in words:
        name, _, share = word.rpartition("=")
        if not (name and (number := share.removesuffix("%")).replace(".", "", 1).isdecimal()):
            raise CallerError(
                f"{parameter('with_run')} takes a folder and a percentage, as in checkpoint=30."
            )
        if Path(name).resolve() in map(Path.resolve, (folder, *weights)):
            raise CallerError(f"{name} is named twice. Name each run once.")
        weights[Path(name)] = float(number)
    if min(weights.values(), default=1) < 1 or (left := 100 - sum(weights.values())) < 1:
        raise CallerError(
            f"Each {parameter('with_run')} takes 1% or more, and they must leave some for {folder}."
        )
    return weights | {folder: left}


def _students(folder: Path, book: Gradebook) -> list[Student]:
    """List a run's entrants, with the ids that the names of their hand-ins have on this platform."""
    with open_run(folder) as run:
        marks = marks_of_run(run, str(folder))
        originals = {bot.name: bot.original or "" for bot in run.entrants}
        originals |= {bot.name: bot.original or "" for bot in run.unbuilt()}
    read = read_originals([original for original in originals.values() if original])
    ids = {name: fields["id"] for name, (platform, fields) in read.items() if platform is book.platform}
    if set(ids.values()).isdisjoint(map(book.handin_id, book.students)):
        raise CallerError(
            f"No entrant of {folder} has an id that is in this gradebook. The ids are in the names of the "
            f"hand-ins, so play the run with {parameter('handins')} and {book.title}'s own export, "
            + (
                "made without anonymous grading."
                if book.title == "Canvas"
                else "and use the same assignment's worksheet, as each numbers its participants anew."
            )
        )
    return [Student(name, ids.get(originals[name], ""), mark) for name, mark in marks.items()]


def _by_id(students: list[Student]) -> dict[str, Grade]:
    marks: dict[str, Grade] = {}
    for one in students:
        marks[one.id] = Grade(None, "several hand-ins have this id") if one.id in marks else one.mark
    return marks


def save_gradebook(file: Path, after: bytes) -> Path | None:
    """Change the file, once a copy of it has a new name. Return that copy, or None if nothing changes."""
    if (before := file.read_bytes()) == after:
        return None
    names = (file.with_name(f"{file.stem}.before-{number}{file.suffix}") for number in count(1))
    copy, target = next(name for name in names if not (name.exists() or name.is_symlink())), file.resolve()
    draft = target.with_name(f".{copy.name}")
    with writing_to(file, parameter("marks_into")):
        try:
            for path, content in ((copy, before), (draft, after)):
                draft.unlink(missing_ok=True)
                path.touch(target.stat().st_mode & 0o666 | 0o200, exist_ok=False)  # as private as the file
                path.write_bytes(content)
            replace_file(draft, target)
        finally:
            draft.unlink(missing_ok=True)
    return copy
