"""Reads a roster's CSV file into rows, and suggests what its columns mean. The organiser confirms that."""

import csv
import io
import itertools
from collections.abc import Iterator
from typing import NamedTuple

from django.core.exceptions import ValidationError

MAX_MEGABYTES = 2
MAX_ROWS = 5000
SAVE_AS_UTF8 = 'Save the roster as "CSV UTF-8".'
_MAX_COLUMNS = 1000
_MAX_ROWS_OF_TITLE = 10
# The headings that Canvas, Moodle, Brightspace and GitHub Classroom use, with the best first.
_USER = ("username", "user", "login", "loginid", "sisloginid", "email", "emailaddress", "identifier", "name")
_ID = ("canvasuserid", "orgdefinedid", "id", "idnumber", "githubid")
_DIVISION = ("division", "divisions")
_GROUP = ("team", "teamname", "group", "groups", "groupname")


class Row(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""


class SheetLayout(NamedTuple):
    """Where a sheet has its headings, and which columns hold what."""

    heading_line: int  # 0 if it has no headings
    user_column: int | None
    id_column: int | None
    group_column: int | None
    division_column: int | None
    has_group_lists: bool  # a cell may name several groups, as in "Lab A, Team 3"


class Sheet:
    """The rows of a CSV file that are not empty. A file that cannot be read raises `ValidationError`."""

    def __init__(self, text: str) -> None:
        if "\0" in text:
            raise ValidationError(f"This is not a CSV file in UTF-8. {SAVE_AS_UTF8}")
        top = [
            (row, delimiter)
            for delimiter in ",;\t"
            for row in itertools.islice(_rows(text, delimiter), _MAX_ROWS_OF_TITLE + 1)
        ]
        if not top:
            raise ValidationError("The roster is empty.")
        self._headings, delimiter = max(top, key=lambda reading: _likeness_to_headings(reading[0]))
        last = self._headings.line + MAX_ROWS
        self.rows = list(itertools.islice(_rows(text, delimiter, is_strict=True), last + 1))
        if sum(row.line > self._headings.line for row in self.rows) > MAX_ROWS:
            raise ValidationError(f"A roster has at most {MAX_ROWS:,} rows. Split it into several.")
        self.width = max((len(row.cells) for row in self.rows), default=0)

    def headings(self, line: int) -> Row | None:
        return next((row for row in self.rows if row.line == line), None)

    def suggested_layout(self) -> SheetLayout:
        words = _words(self._headings)
        user, platform_id, group, division = (
            next((words.index(word) for word in known if word in words), None)
            for known in (_USER, _ID, _GROUP, _DIVISION)
        )
        has_lists = group is not None and words[group] == "groups"
        return SheetLayout(self._headings.line, user, platform_id, group, division, has_lists)


def _rows(text: str, delimiter: str, is_strict: bool = False) -> Iterator[Row]:
    """Yield the rows. Unless it is strict, a quotation mark that is left open swallows those after it."""
    lines = (line.rstrip(" \r\n") + "\n" for line in io.StringIO(text, newline=""))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=is_strict)
    line = 1
    try:
        for cells in reader:
            if len(cells) > _MAX_COLUMNS:
                raise ValidationError(f"Line {line} has more than {_MAX_COLUMNS:,} columns.")
            if any(cells := [cell.strip() for cell in cells]):
                yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        if is_strict:
            raise ValidationError(f"Line {line} is not CSV: {error}. Check its quotation marks.") from None


def _words(row: Row) -> list[str]:
    return ["".join(filter(str.isalnum, cell.lower())) for cell in row.cells]


def _likeness_to_headings(row: Row) -> tuple[int, int]:
    return len(set(_words(row)) & {*_USER, *_ID, *_GROUP, *_DIVISION}), sum(map(bool, row.cells))
