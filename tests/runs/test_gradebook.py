"""Marks go into the gradebooks of Moodle and Canvas, and nothing else in them changes."""

import csv
import io
import shutil
from contextlib import chdir
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judger import CallerError, report, tournament
from judger.runs.folder import open_store
from judger.runs.gradebook import Gradebook
from judger.runs.grading import Grade, Share, Student, fill, weighted
from tests.runs.runs import digit_bot, digit_game
from tests.support import judger

CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Lab 1 (76),Lab 2 (77),Current Score
,,,,,Manual Posting,,
    Points Possible,,,,,10.00,20.00,(read only)
"Müller, Ada",101,007,ada,A,9.50,{},95.00
"Bo ""B"" Li",102,,bo,A,,{},
"Cy, C",103,,cy,"A
and B",1,{},10
Student Test,999,,,A,,,
"""
MOODLE = """Identifier,"Full name","Email address",Grade,"Maximum Grade","Last modified (grade)"
"Participant 101","Ada Müller",ada@example.org,{},20.00,-
"Participant 102","Bo Li",bo@example.org,{},20.00,-
"""
GERMAN = """ID;"Vollständiger Name";Status;Bewertung;Bestwertung;"Zuletzt geändert (Bewertung)"
Teilnehmer/in101;Ada;Abgegeben;{};20,00;-
"""
STUDENTS = [Student("ada", "101", Grade(87.5)), Student("bo", "102", Grade(100))]


def filled(content, students=STUDENTS, **choices):
    book = Gradebook(content if isinstance(content, bytes) else content.encode())
    return fill(book, students, book.handin_id, **choices)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("text", "column", "cells"),
    [
        (CANVAS, "lab 2", ["17.50", "20.00", ""]),
        (MOODLE.rstrip(), None, ["17.50", "20.00"]),
        (MOODLE.replace(",", "\t"), None, ["17.50", "20.00"]),
        (GERMAN, "Bewertung", ["17,50"]),
        (GERMAN.replace("20,00", '"20,00"').replace(";", ","), "Bewertung", ['"17,50"']),
    ],
)
def test_only_the_marks_change(text, column, cells, end, encoding):
    before, after = (text.format(*some).replace("\n", end).encode(encoding) for some in ([""] * 3, cells))
    assert filled(before, column=column).content == after


@given(st.lists(st.text(' ,;"\n\ré1', max_size=6), min_size=2, max_size=2), st.sampled_from(",;\t"))
def test_any_other_cell_is_kept(cells, delimiter):
    def written(grade):
        rows = [
            ["Identifier", "A", "Grade", "Maximum Grade", "B"],
            ["Participant 102", cells[0], grade, 5, cells[1]],
        ]
        csv.writer(text := io.StringIO(), delimiter=delimiter).writerows(rows)
        return text.getvalue().encode()

    assert filled(written("")).content == written("5.00")


@pytest.mark.parametrize(
    ("text", "choices", "words"),
    [
        (CANVAS, {}, r"`column` which one .*: Lab 1 \(76\); Lab 2 \(77\)\.$"),
        (CANVAS, {"column": "Current Score"}, "which one"),
        (CANVAS.replace("Lab 1", "Lab 2"), {"column": "Lab 2"}, "which one"),
        (CANVAS, {"column": "Lab 2", "out_of": 100}, "is out of 20"),
        (CANVAS.replace("20.00", "1.000"), {"column": "Lab 2"}, "no clear maximum"),
        (CANVAS.replace("20.00", "0.00"), {"column": "Lab 2"}, "no clear maximum"),
        (GERMAN, {}, "which one .* Bewertung"),
        (MOODLE.replace("20.00", "Fail/Pass"), {}, "no clear maximum"),
        (MOODLE.replace("20.00", "10.00", 1), {}, "no clear maximum"),
        (MOODLE.replace('Li"', "Li"), {}, "Line 3 .* quotation"),
        (MOODLE.replace('"Bo Li"', "Li, Bo"), {}, "Line 3 .* more cells"),
        ("First name,Last name,Grade\nAda,M,\n", {}, "Offline grading worksheet"),
        (MOODLE.encode("utf-16"), {}, "CSV UTF-8"),
        ("", {}, "no students"),
    ],
)
def test_it_asks_and_never_guesses(text, choices, words):
    with pytest.raises(CallerError, match=words):
        filled(text, **choices)


def test_all_that_is_unusual_is_listed():
    students = [*STUDENTS, Student("cy", "103", Grade(None, "a fault")), Student("di", "104", Grade(1))]
    result = filled(CANVAS.format("3", "EX", "5"), [*students, Student("ed", "", Grade(1))], column="Lab 2")
    assert result.content.decode() == CANVAS.format("17.50", "EX", "5")
    assert list(result.lists.values()) == [
        ["Student Test (999)"],
        ["di", "ed"],
        ['Bo "B" Li (102): the cell holds EX, which is not a number', "Cy, C (103): a fault"],
        ["Müller, Ada (101): 3 became 17.50"],
    ]
    twins = filled(MOODLE.format("", ""), [*STUDENTS, Student("eve", "101", Grade(0))])
    assert twins.content.decode() == MOODLE.format("", "20.00")


def test_only_an_absence_can_count_as_zero():
    absent, fault = (Share("a", 1, Grade(None, "why", is_absent)) for is_absent in (True, False))
    final = Share("b", 3, Grade(80))
    assert weighted([Share("a", 1, Grade(40)), final]) == Grade(70)
    assert weighted([absent, final]) == weighted([fault, final], True) == Grade(None, "a: why")
    assert weighted([absent, final], True) == Grade(60, "a: why, which counts as 0")


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    """In `final` Ada beats the baseline, Bo loses, and Cy hands in no program. Only Bo is in `early`."""
    with chdir(folder := tmp_path_factory.mktemp("course")):
        digit_bot("f/ada_101_5001_bot.sh", 9), digit_bot("f/bo_LATE_102_5002_bot.sh", 0)
        Path("f/cy_103_5003_report.pdf").write_text("%PDF")
        digit_bot("e/bo_102_4002_bot.sh", 9)
        terms = {"logic": digit_game()[1], "baselines": [digit_bot("five", 5)], "games": 2, "jobs": 1}
        tournament(handins="f", out="final", **terms), tournament(handins="e", out="early", **terms)
    return folder


@pytest.fixture
def grades(played):
    shutil.copytree(played, ".", dirs_exist_ok=True)
    (file := Path("grades.csv")).write_bytes(CANVAS.format("", "", "").encode())
    return file


def test_a_teacher_fills_in_canvas(grades):
    command = ["report", "final", "--marks-into", grades, "--column", "Lab 2"]
    said = judger(*command).stdout
    assert grades.read_text("utf-8") == CANVAS.format("20.00", "0.00", "0.00")
    assert "3 of 4 students got a mark in Lab 2 (77), out of 20." in said
    assert "Student Test (999)" in said and "(102): its bot earned 0" in said and "report.pdf" in said
    assert report("final", marks_into=grades, column="Lab 2").old_gradebook is None
    report("final", marks_into=grades, column="Lab 2", with_run=["early=30"], absent_as_zero=True)
    assert grades.read_text("utf-8") == CANVAS.format("14.00", "6.00", "0.00")
    assert Path("grades.before-1.csv").read_text("utf-8") == CANVAS.format("", "", "")
    assert Path("grades.before-2.csv").read_text("utf-8") == CANVAS.format("20.00", "0.00", "0.00")


def test_the_ids_of_one_platform_are_not_the_others(grades):
    grades.write_bytes(MOODLE.format("", "").encode())
    with pytest.raises(CallerError, match="Moodle's own export"):
        report("final", marks_into=grades)
    with open_store(Path("final")) as store, store.db:
        for name, id in (("ada", 102), ("bo", 101), ("cy", 7)):
            original = f'"{name}_{id}_assignsubmission_file_"'
            store.db.execute("UPDATE bots SET original = ? WHERE name = ?", [original, name])
    report("final", marks_into=grades)
    assert grades.read_text("utf-8") == MOODLE.format("0.00", "20.00")


def test_missing_games_give_no_mark(grades):
    with open_store(Path("final")) as store, store.db:
        [fixture, _] = next(one for one in store.sets() if "bo" in [bot.name for bot in one.table]).fixtures()
        store.forget(fixture)
    with pytest.raises(CallerError, match="final is unfinished: it has 3 of its 4 games"):
        report("final", marks_into=grades, column="Lab 2")
    with open_store(Path("final")) as store, store.db:
        store.db.execute("INSERT INTO faults VALUES (?, ?, '\"\"')", [fixture.set.id, fixture.rotation])
    lists = report("final", marks_into=grades, column="Lab 2").gradebook.lists
    assert grades.read_text("utf-8") == CANVAS.format("20.00", "", "0.00")
    assert "no bot's fault" in lists["Matched, but left as they were"][0]
