"""A course's export becomes one entrant for each owner."""

import os
import shutil
from pathlib import Path

import pytest

from judger.bots.advice import advice
from judger.bots.handins import read_handins
from judger.bots.snapshot import freeze, read_copy, take_snapshot
from judger.errors import CallerError
from tests.building.test_finder import PY, zip_of
from tests.building.test_snapshot import lay_out, zipped

BOT = zip_of({"bot/main.py": PY})


@pytest.fixture(params=["folder", "zip", "gztar"])
def read(request):
    def read(files):
        lay_out({f"export/{name}": content for name, content in files.items()})
        path = (
            "export" if request.param == "folder" else shutil.make_archive("export", request.param, "export")
        )
        return {handin.name: handin for handin in read_handins(Path(path))}

    return read


def contents(handins):
    return {
        name: one.problem or sorted(read_copy(one.bot).keys() - {"bot.toml"}) for name, one in handins.items()
    }


def test_moodle(read):
    handins = read(
        {
            "Zoé O_Neil_11_assignsubmission_file_/bot.zip": BOT,
            "Zoé O_Neil_11_assignsubmission_onlinetext_/onlinetext.html": "",
            "Li Wei_12_assignsubmission_file/main.py": PY,
            "Li Wei_12_assignsubmission_file/report.pdf": "",
            "Li Wei_13_assignsubmission_file_main.py": "import helper",
            "Li Wei_13_assignsubmission_file_helper.py": "",
            "Only Text_14_assignsubmission_onlinetext_/onlinetext.html": "",
            "Cut Short_15_assignsubmission_file_/bot.zip": BOT[:50],
            "__MACOSX/._x": "",
        }
    )
    assert "only onlinetext.html" in handins.pop("Only Text").problem
    assert "bot.zip cannot be unzipped" in handins.pop("Cut Short").problem
    assert contents(handins) == {
        "Li Wei (12)": ["main.py"],
        "Li Wei (13)": ["helper.py", "main.py"],
        "Zoé O_Neil": ["main.py"],
    }
    zoe = handins["Zoé O_Neil"]
    assert zoe.original == "Zoé O_Neil_11_assignsubmission_file_"
    assert zoe.bot.hash == handins["Li Wei (12)"].bot.hash == take_snapshot(zoe.source).hash


@pytest.mark.parametrize(
    ("files", "wanted"),
    [
        (
            [
                "doejo_LATE_17_9001_main-1.py",
                "doejo_LATE_17_9002_util.py",
                "roeal_18_9003_b.zip",
                "roeal_18_text.html",
            ],
            {"doejo": ["main.py", "util.py"], "roeal": ["main.py"]},
        ),
        (
            [
                "Lab_2_jo_d_attempt_2026-01-02-10-00-00.txt",
                "Lab_2_jo_d_attempt_2026-01-02-10-00-00_old.py",
                "Lab_2_jo_d_attempt_2026-01-03-10-00-00_new.py",
                "Lab_2_al_attempt_2026-01-02-10-00-00_b.zip",
            ],
            {"al": ["main.py"], "jo_d": ["new.py"]},
        ),
        (
            [
                "17-9 - Jo Doe-Li - Jan 5, 2026 1159 PM/main.py",
                "18-9 - Al - Jan 5, 2026 900 AM - b.zip",
                "index.html",
            ],
            {"Al": ["main.py"], "Jo Doe-Li": ["main.py"]},
        ),
        (
            ["lab-submissions/lab-jo/main.py", "lab-submissions/lab-al-b/src/main.py"],
            {"al-b": ["main.py"], "jo": ["main.py"]},
        ),
        (
            ["a/b/team-1/main.py", "a/b/team-2.zip", "a/b/team-2.pdf", "a/b/team-3.py", "a/b/README.md"],
            {"team-1": ["main.py"], "team-2": ["main.py"], "team-3": ["team-3.py"]},
        ),
        ([". Sari_1_assignsubmission_file_/b.zip", ".hidden/main.py"], {". Sari": ["main.py"]}),
        (["jo/src/main.py"], {"jo": ["main.py"]}),
        (["jo/main.py", "jo/helper.py"], {"jo": ["helper.py", "main.py"]}),
    ],
    ids=["canvas", "blackboard", "brightspace", "github", "plain", "one name", "one nested", "one"],
)
def test_other_exports(read, files, wanted):
    assert contents(read({name: BOT if name.endswith(".zip") else PY for name in files})) == wanted


def test_no_handin_gets_anothers_files():
    lay_out({"all/jo.py": "import al; 'al.py'", "all/al.py": PY, "all/bo/main.py": ""})
    os.symlink("../al.py", "all/bo/al.py")
    os.symlink("al.py", "all/cy.py")
    os.symlink("bo", "all/di")
    found = contents({handin.name: handin for handin in read_handins(Path("all"))})
    assert "link" in found.pop("cy") and "link" in found.pop("di")
    assert found == {"al": ["al.py"], "bo": ["main.py"], "jo": ["jo.py"]}


def test_a_bad_member_spoils_only_its_own_handin():
    export = zipped({"al/main.py": PY, "jo/../al/main.py": "", "../up.py": ""})
    al, jo = read_handins(Path(export))
    assert read_copy(al.bot) == {"main.py": PY.encode()} and "outside its folder" in jo.problem


@pytest.mark.parametrize(
    ("path", "words"), [("gone", "no folder"), ("empty", "no hand-ins"), ("a", "unzipped")]
)
def test_an_export_that_cannot_be_read(path, words):
    lay_out({"empty/.DS_Store": "", "a": "text"})
    with pytest.raises(CallerError, match=words):
        read_handins(Path(path))


@pytest.mark.parametrize(
    ("failure", "words"),
    [
        ("ModuleNotFoundError: No module named 'scipy'", "lacks scipy, which is in requirements.txt"),
        ("ModuleNotFoundError: No module named 'plan'", "the file is Plan.py"),
        ("ModuleNotFoundError: No module named 'gone'", "hand it in too"),
        ("a.cpp:1:10: fatal error: Windows.h: No such file or directory", "Windows.h exists only on Windows"),
    ],
)
def test_advice(failure, words):
    assert words in advice(freeze("b", {"requirements.txt": b"SciPy>=1\n", "Plan.py": b""}), failure)


def moodle(*owners):
    return {f"{owner}_{ord(owner[-1])}_assignsubmission_file_/main.py": f"{PY}# {owner}" for owner in owners}


def inside(folder, files):
    return {f"{folder}/{name}": content for name, content in files.items()}


@pytest.mark.parametrize(
    "files",
    [
        {"a/main.py": PY, "b.py": PY, "c.zip": BOT, "index.html": "", "~$grades.xlsx": ""},
        inside("class", {"a/main.py": PY, "b/main.py": PY, "c/main.py": PY}) | {"grades.csv": ""},
        inside("class", moodle("a", "b", "c")) | {"index.html": "", "Grades.ODS": ""},
        inside("Lab 1", moodle("a", "b")) | inside("Lab 2", moodle("c")),
        {"export.zip": zip_of(moodle("a", "b", "c"))},
        {"lab1.zip": zip_of(moodle("a")), "lab2.zip": zip_of(moodle("b", "c"))},
        inside("a", moodle("a")) | {"b/main.py": PY, "c/main.py": PY},
    ],
)
def test_sheets_wrappers_and_groups_are_no_entrants(read, files):
    assert {name: one.problem for name, one in read(files).items()} == dict.fromkeys("abc")


def test_nobody_is_left_out_in_silence(read, caplog):
    handins = read(moodle(".NET fan", "b") | {"late.txt": PY, "sheet.csv": ""})
    assert set(handins) == {".NET fan", "b", "late"} and "sheet.csv" in caplog.text


def test_a_name_from_canvas_may_have_underscores(read):
    assert set(read({"de_la_cruz_LATE_12_34567_main.py": PY, "lee_13_34568_a_1_234_b.py": PY})) == {
        "de_la_cruz",
        "lee",
    }


def test_the_wrong_kind_of_file_gets_its_own_advice(read):
    found = contents(read({"a/bot.ipynb": "{}", "b/main.py.txt": PY, "c/main.py.lnk": ""}))
    assert "Export it as a Python script" in found["a"] and "the file itself" in found["c"]
    assert "Rename main.py.txt to main.py." in found["b"]


def test_names_that_only_look_like_canvas_are_not_one_owner(read):
    assert len(read({"lab_2_20230001_ada.py": PY, "lab_2_20230002_bo.py": PY})) == 2


def test_a_stray_document_does_not_make_the_class_one_entrant(read):
    assert set(read(inside("class", moodle("a", "b")) | {"task.pdf": ""})) == {"a", "b", "task"}


@pytest.mark.parametrize("joint", ["/", " - "])
@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("Jan 9, 2026 1149 AM", "Jan 10, 2026 903 PM"),
        ("Jan 9, 2026 1259 AM", "Jan 9, 2026 100 AM"),
        ("Jan 9, 2026 1159 AM", "Jan 9, 2026 1200 PM"),
        ("Dec 31, 2025 1159 PM", "Apr 1, 2026 100 AM"),
        ("31 January 2026 903", "1 February 2026 2103"),
    ],
)
def test_only_the_latest_attempt_counts(read, earlier, later, joint):
    old, new = (f"12-5 - Al - {moment}{joint}" for moment in (earlier, later))
    handins = read({f"{old}main.py": "old", f"{old}util.py": "", f"{new}main.py": PY})
    assert read_copy(handins["Al"].bot) == {"main.py": PY.encode()}
    assert later in handins["Al"].original and handins["Al"].ids == ("12",)


def test_attempts_whose_order_is_unknown_are_not_mixed(read):
    names = ["1-5 - Al - 9 mei 2026 903", "1-5 - Al - 10 mei 2026 903", "2-5 - Bo - 9 mei 2026 903"]
    found = contents(read({f"{name}/main.py": PY for name in names}))
    assert "Leave only the latest" in found["Al"] and found["Bo"] == ["main.py"]


def test_canvas_anonymous(read):
    names = ["anon_aB3_51_main.py", "anon_aB3_52_util-2.py", "anon_aB3_text.html", "LATE_anon_123_53_main.py"]
    handins = read(dict.fromkeys(names, PY))
    assert contents(handins) == {"anon_aB3": ["main.py", "util.py"], "anon_123": ["main.py"]}
    assert handins["anon_aB3"].ids == ("aB3",)


@pytest.mark.parametrize(
    ("source", "exported", "wanted"),
    [
        ("open('w.json')", ["w-2.json"], ["w.json"]),
        ("open('w.json')", ["w-0f8fad5b-d9cb-469f-a165-70867728950e.json"], ["w.json"]),
        ("open('w-2.json')", ["w-2.json"], ["w-2.json"]),
        ("open('w-2.json')", ["w-2-1.json"], ["w-2.json"]),
        ("open(f'w-{n}.json')", ["w-2.json"], ["w-2.json"]),
        ("glob('w-?.json')", ["w-2.json"], ["w-2.json"]),
        ("glob('w-[0-9].json')", ["w-2.json"], ["w-2.json"]),
        ("open('w.json'); open('new-2.json')", ["w-2.json"], ["w.json"]),
        ("load('w-2')", ["w-2.json"], ["w-2.json"]),
        ("import w; w-1", ["w-1.py"], ["w.py"]),
        ("", ["w-8.json", "w-2026.json"], ["w-2026.json", "w-8.json"]),
        ("", ["w-1.json", "w-2.json"], ["w-1.json", "w-2.json"]),
        ("", ["w.json", "w-1.json"], ["w-1.json", "w.json"]),
        ("", ["weights-1"], ["weights"]),
    ],
)
def test_only_canvas_own_numbers_are_undone(source, exported, wanted):
    files = {f"al_7_{500 + n}_{name}": "" for n, name in enumerate(exported)}
    al, _ = read_handins(Path(zipped(files | {"al_7_400_main-3.py": source, "bo_8_600_main.py": PY})))
    assert sorted(read_copy(al.bot)) == ["main.py", *wanted]


def test_a_readme_does_not_keep_canvas_number_on_a_file():
    files = {"al_7_400_main.py": "import w", "al_7_401_w-1.py": "", "al_7_402_README.md": "See w-1.py."}
    al, _ = read_handins(Path(zipped(files | {"bo_8_600_main.py": PY})))
    assert "w.py" in read_copy(al.bot)


def test_a_file_that_is_named_like_a_moodle_export_stays_its_owners():
    (al,) = read_handins(Path(zipped({"Al_7_assignsubmission_file_Al_3_assignsubmission_file_bot.py": PY})))
    assert (al.name, al.ids) == ("Al", ("7",))


GRADESCOPE = """---
submission_1:
  :submitters:
  - :name: Zoé
    :sid: '007'
  - :name: Al
    :sid: 8
  :created_at: !ruby/object:ActiveSupport::TimeWithZone
    utc: 2026-01-09 11:49:00 Z
""" + "".join(f"submission_{n + 1}:\n  :submitters:\n  - :name: Bo\n    :sid: '{n}'\n" for n in (1, 2))


def test_gradescope(read):
    files = {f"submission_{n}/main.py": PY for n in (1, 2, 3, 4)} | {"submission_metadata.yml": GRADESCOPE}
    handins = read(inside("assignment_12_export", files))
    assert {name: (one.original, one.ids) for name, one in handins.items()} == {
        "Al & Zoé": ("submission_1", ("8", "007")),
        "Bo (1)": ("submission_2", ("1",)),
        "Bo (2)": ("submission_3", ("2",)),
        "submission_4": ("submission_4", ()),
    }


def test_a_name_that_ruby_wrote_as_bytes(read):
    index = "submission_1:\n  :submitters:\n  - :name: !binary |-\n      5byg5LiJ\n"
    assert list(read({"submission_1/main.py": PY, "submission_metadata.yml": index})) == ["张三"]


def test_a_name_that_changes_between_attempts_is_one_entrant(read):
    first, later = "12-5 - Al Day - Jan 9, 2026 1149 AM", "12-5 - Al Ray - Jan 10, 2026 903 PM"
    handins = read({f"{first}/main.py": PY, f"{later}/main.py": PY})
    assert [one.original for one in handins.values()] == [later]


@pytest.mark.parametrize("index", ["", "[", "a: b", "a: {':submitters': [1]}"])
def test_a_damaged_index_is_named(index):
    with pytest.raises(CallerError, match="Download the export again"):
        read_handins(Path(zipped({"submission_1/main.py": PY, "submission_metadata.yml": index})))
