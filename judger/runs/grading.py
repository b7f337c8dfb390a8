"""Puts the marks of one or more runs in a gradebook, and says whatever the teacher should check."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from judger.errors import CallerError
from judger.runs.gradebook import Gradebook, SheetLine, is_number
from judger.runs.marks import marks
from judger.runs.results import Run
from judger.runs.summary import summary
from judger.runs.wording import plural
from judger.text import one_line


class Grade(NamedTuple):
    """A mark out of 100, or the reason why there is none."""

    value: float | None
    note: str = ""
    is_absent: bool = False  # they took no part, and no fault of ours is the cause


class Share(NamedTuple):
    """One run's or event's part in a student's mark."""

    title: str
    weight: float
    mark: Grade


class Student(NamedTuple):
    name: str
    id: str  # empty if it is not known
    mark: Grade


class FilledGradebook(NamedTuple):
    content: bytes
    matched: int  # rows whose id someone has
    headline: str
    lists: dict[str, list[str]]  # what to check, under headings; none is empty


def marks_of_run(run: Run, title: str) -> dict[str, Grade]:
    """Return each entrant's mark, by name. A run that has games to come is refused."""
    if run.plan.criteria:
        raise CallerError(f"{title} is a comparison, which gives no marks. Name a tournament.")
    faulty = run.faulty_tables()
    if not run.is_finished and not (faulty and run.played + len(faulty) >= run.scheduled):
        raise CallerError(
            f"{title} is unfinished: it has {run.played:,} of its {plural(run.scheduled, 'game')}. "
            "Play the rest first."
        )
    result = summary(run)
    found = {
        name: Grade(value, "its bot played no game" if value is None else "" if value else "its bot earned 0")
        for name, value in marks(result).items()
    }
    for name in {bot.name for table in faulty for bot in table} & found.keys():
        found[name] = Grade(None, "some of its games could not be played, through no bot's fault")
    for bot in result.did_not_build:
        lacking = Grade(None, "this machine lacks the tools to build its bot")
        cause = f"{bot.summary} {bot.output}" if "cannot be read" in bot.summary else bot.summary
        found[bot.name] = (
            lacking if bot.lacks_tool else Grade(0, f"0, as {one_line(cause.rstrip('. '), 300)}")
        )
    return found


def weighted(shares: Sequence[Share], absent_as_zero: bool = False) -> Grade:
    """Return the weighted mean of a student's marks. There is none unless each share has one."""
    total, notes, is_whole = 0.0, [], True
    for title, weight, mark in shares:
        if mark.is_absent and absent_as_zero:
            mark = Grade(0, f"{mark.note}, which counts as 0")
        if mark.note:
            notes.append(f"{title}: {mark.note}" if len(shares) > 1 else mark.note)
        is_whole &= mark.value is not None
        total += weight * (mark.value or 0)
    return Grade(total / sum(share.weight for share in shares) if is_whole else None, "; ".join(notes))


def fill(
    book: Gradebook,
    students: Iterable[Student],
    id_of: Callable[[SheetLine], str],
    column: str | None = None,
    out_of: float | None = None,
) -> FilledGradebook:
    """Give each row the mark of the one student who has its id. All other rows stay as they are."""
    scale = book.scale(at := book.column(column), out_of)
    by_id: dict[str, list[Student]] = defaultdict(list)
    for student in students:
        by_id[student.id].append(student)
    rows_with = Counter(filter(None, map(id_of, book.students)))
    cells: dict[int, str] = {}
    unknown, unmarked, noted, replaced = list[str](), list[str](), list[str](), list[str]()
    for row in book.students:
        id, name, before = id_of(row), book.name_of(row), row.cell(at)
        if not (found := id and by_id.get(id)):
            unknown.append(name)
        elif len(found) > 1 or rows_with[id] > 1:
            whose = one_line(", ".join(student.name for student in found))
            unmarked.append(f"{name}: several rows or people have this id, among them {whose}")
        elif (mark := found[0].mark).value is None:
            unmarked.append(f"{name}: {mark.note}")
        elif any(map(str.isalnum, before)) and not is_number(before):  # such as Canvas's EX, for excused
            unmarked.append(f"{name}: the cell holds {one_line(before, 40)}, which is not a number")
        else:
            cells[row.number] = cell = scale.cell(mark.value)
            noted += [f"{name}: {mark.note}"] * bool(mark.note)
            replaced += [f"{name}: {before} became {cell}"] * (is_number(before) and before != cell)
    missing = [one_line(one.name) for id, some in by_id.items() if id not in rows_with for one in some]
    lists = {
        "In the gradebook, but matched by nobody here": unknown,
        "Here, but not found in the gradebook": missing,
        "Matched, but left as they were": unmarked,
        "Marked, but worth a look": noted,
        "Earlier marks that were replaced": replaced,
    }
    headline = (
        f"{len(cells):,} of {plural(len(book.students), 'student')} got a mark in "
        f"{one_line(book.headings[at])}, out of {scale.most:g}."
    )
    lists = {heading: lines for heading, lines in lists.items() if lines}
    return FilledGradebook(book.with_cells(at, cells), len(book.students) - len(unknown), headline, lists)
