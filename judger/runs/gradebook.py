"""Reads the gradebook that Moodle or Canvas exported, and changes single cells of it and no other byte."""

import re
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from judger.bots.platforms import CANVAS, MOODLE
from judger.errors import CallerError, parameter
from judger.text import one_line

MAX_MEGABYTES = 5
_MAX_ROWS = 20_000
_BOM = "\ufeff"
_PARTICIPANT = re.compile(r"(\D{3,})(\d+)")  # "Participant 1234", in the site's language
_ASSIGNMENT = re.compile(r"(.*) \(\d+\)", re.DOTALL)  # "Lab 2 (77)"
_NUMBER = re.compile(r"-?\d+([.,]\d+)*")
_MAXIMUM = re.compile(r"\d{1,6}(?:([.,])(?!\d{3}$)\d{1,5})?")  # 1.000 could be one or a thousand
_UNKNOWN = (
    "This is neither Canvas's gradebook, whose first line has the headings Student and ID, nor Moodle's "
    'grading worksheet, whose first column holds "Participant 1234". In Canvas, export the gradebook. In '
    'Moodle, turn on "Offline grading worksheet" in the assignment, and download that.'
)


class SheetLine(NamedTuple):
    """One row of the file, as it is written there."""

    number: int
    written: list[str]  # its cells, with their quotation marks
    end: str

    def cell(self, column: int) -> str:
        text = self.written[column].strip() if column < len(self.written) else ""
        return text[1:-1].replace('""', '"').strip() if text.startswith('"') else text


class Scale(NamedTuple):
    most: float
    point: str  # the decimal separator

    def cell(self, percentage: float) -> str:
        points = min(round(percentage * self.most / 100, 2), self.most)
        return f"{points:.2f}".replace(".", self.point)


class Gradebook:
    """A gradebook's rows. A file that is not one raises `CallerError`."""

    def __init__(self, content: bytes) -> None:
        if len(content) > MAX_MEGABYTES << 20:
            raise CallerError(f"A gradebook has at most {MAX_MEGABYTES} MB. Export fewer columns.")
        if b"\0" in content:
            raise CallerError('The gradebook is not a CSV file. Export it again, or save it as "CSV UTF-8".')
        # Only ASCII is ever written, so bytes of another encoding pass through as they are.
        text = content.decode(errors="surrogateescape")
        self._start, text = _BOM * text.startswith(_BOM), text.removeprefix(_BOM)
        first = text.lstrip().partition("\n")[0]
        self._delimiter = max(",;\t", key=first.count)
        self._lines = list(islice(_lines(text, self._delimiter), _MAX_ROWS + 1))
        if len(self._lines) > _MAX_ROWS:
            raise CallerError(f"A gradebook has at most {_MAX_ROWS:,} rows. Export one section at a time.")
        filled = [line for line in self._lines if any(map(line.cell, range(len(line.written))))]
        if len(filled) < 2:
            raise CallerError("The gradebook lists no students. Export it again.")
        top, *self._rows = filled
        self.headings = [top.cell(at) for at in range(len(top.written))]
        words = [heading.casefold() for heading in self.headings]
        self.platform = CANVAS if "id" in words and {"student", "sis login id"} & set(words) else MOODLE
        key = "id" if self.platform is CANVAS else "identifier"
        self.id_column = words.index(key) if key in words else 0
        self.students = [row for row in self._rows if row.cell(self.id_column)]
        if self.platform is MOODLE:
            found = [_PARTICIPANT.fullmatch(row.cell(self.id_column)) for row in self.students]
            if not (found and all(found)):
                raise CallerError(_UNKNOWN)
        for row in self.students:
            if any(map(row.cell, range(len(words), len(row.written)))):
                raise CallerError(f"Line {row.number} of the gradebook has more cells than it has headings.")

    @property
    def title(self) -> str:
        return "Canvas" if self.platform is CANVAS else "Moodle"

    def handin_id(self, row: SheetLine) -> str:
        """Return the number that a student's hand-in has in its name."""
        found = _PARTICIPANT.fullmatch(cell := row.cell(self.id_column))
        return found[2] if found and self.platform is MOODLE else cell

    def name_of(self, row: SheetLine) -> str:
        name = row.cell(0 if self.id_column else 1)
        return one_line(f"{name} ({row.cell(self.id_column)})", 100)

    def columns_for_marks(self) -> list[int]:
        """List the columns that marks could go in."""
        headings = dict(enumerate(self.headings))
        if self.platform is CANVAS:
            return [at for at, heading in headings.items() if _ASSIGNMENT.fullmatch(heading)]
        english = [at for at, heading in headings.items() if heading.casefold() == "grade"]
        return english or [at for at, heading in headings.items() if heading and at != self.id_column]

    def column(self, wanted: str | None) -> int:
        """Find the column for marks, by its heading if there are several."""

        def is_named(heading: str) -> bool:
            names = (heading, _ASSIGNMENT.sub(r"\1", heading))
            return not wanted or wanted.strip().casefold() in map(str.casefold, names)

        if not (possible := self.columns_for_marks()):
            raise CallerError('The gradebook has no column like "Lab 2 (77)". Make the assignment first.')
        if len(found := [at for at in possible if is_named(self.headings[at])]) == 1:
            return found[0]
        choices = one_line("; ".join(self.headings[at] for at in found or possible), 2000)
        raise CallerError(f"Say with {parameter('column')} which one of these is for the marks: {choices}.")

    def scale(self, column: int, out_of: float | None) -> Scale:
        """Find a column's maximum. `out_of` is for a file that does not tell it."""
        if self.platform is CANVAS:
            rows = (row for row in self._rows if "points possible" in "".join(row.written).casefold())
            cells = {row.cell(column) for row in rows if not row.cell(self.id_column)}
        else:  # "Maximum Grade" follows "Grade", in every language
            words = [heading.casefold() for heading in self.headings]
            at = words.index("maximum grade") if "maximum grade" in words else column + 1
            cells = {row.cell(at) for row in self.students}
        found = _MAXIMUM.fullmatch(min(cells)) if len(cells) == 1 else None
        most, heading = float(found[0].replace(",", ".")) if found else 0, one_line(self.headings[column])
        if most and out_of and most != out_of:
            raise CallerError(f"{heading} is out of {most:g}. Leave out {parameter('out_of')}.")
        if not (most := most or out_of or 0):
            raise CallerError(
                f"The gradebook gives no clear maximum for {heading}. Check that it is the right column and "
                f"is marked in points, and give its maximum with {parameter('out_of')}."
            )
        return Scale(most, (found and found[1]) or ".")

    def with_cells(self, column: int, cells: Mapping[int, str]) -> bytes:
        """Return the file with new cells in one column. They are given by the numbers of their lines."""

        def written(line: SheetLine) -> str:
            parts = list(line.written)
            if (cell := cells.get(line.number)) is not None:
                parts += [""] * (column + 1 - len(parts))
                is_quoted = self._delimiter in cell or parts[column].startswith('"')
                parts[column] = f'"{cell}"' if is_quoted else cell
            return self._delimiter.join(parts) + line.end

        return (self._start + "".join(map(written, self._lines))).encode(errors="surrogateescape")


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def _lines(text: str, delimiter: str) -> Iterator[SheetLine]:
    """Split CSV text. The `csv` module would forget how each cell was quoted, and how each line ended."""
    cell = re.compile(rf'( *"(?:[^"]++|"")*+" *|(?! *")[^{delimiter}\r\n]*)({delimiter}|\r\n?|\n|\Z)')
    at, number, cells = 0, 1, list[str]()
    while at < len(text) or cells:
        if not (found := cell.match(text, at)):
            raise CallerError(f"Line {number} of the gradebook is not CSV. Check its quotation marks.")
        cells.append(found[1])
        at = found.end()
        if found[2] != delimiter:
            yield SheetLine(number, cells, found[2])
            number, cells = number + 1 + sum(one.count("\n") for one in cells), []
