import csv
import io

import pytest
from django.test import Client

from judger.api import read_run
from judger.server.finals.models import Finals
from judger.server.ladder.models import Match
from judger.server.process.finals import play_finals
from tests.server.live import bot
from tests.server.support import (
    change,
    hold_finals,
    leaderboard,
    organiser,
    pass_the_deadline,
    person,
    post_file,
    program,
    revealed,
    run_ladder,
    upload,
)

FORM = {"format": "round robin", "house": "out", "games": 2}


@pytest.mark.slow
def test_finals_wait_for_the_deadline_and_for_the_last_uploads(played):
    olga = organiser()
    assert "after the deadline" in olga.post("/organiser/finals/", FORM).text
    upload(person("bob-login"), bot(99))
    pass_the_deadline()
    assert "still being tried" in olga.post("/organiser/finals/", FORM).text
    run_ladder()
    assert "only for" in olga.post("/organiser/finals/", FORM | {"rounds": 3}).text
    games, ladder = Match.objects.count(), leaderboard()
    finals = hold_finals(**FORM)
    assert [(row["name"], row["version"]) for row in finals.standings] == [("Bees", 2), ("Ants", 1)]
    assert [row.name for row in read_run(finals.run).standings] == ["Bees", "Ants"]
    assert (Match.objects.count(), leaderboard()) == (games, ladder)


def test_finals_show_only_while_they_are_published(played):
    olga, finals = organiser(), Finals.objects.get()
    for step, is_shown in (("", False), ("publish", True), ("hide", False)):
        olga.post(f"/organiser/finals/{finals.pk}/change", {"change": step})
        assert ("Ants" in Client().get("/finals/", follow=True).text) == is_shown


def test_marks_have_a_row_for_each_person(played):
    olga, finals = organiser(), Finals.objects.get()
    person("amy", "Ants"), person("cy", "=Cats"), person("dee")
    olga.post(f"/organiser/teams/{person('bob-login').team.pk}/disqualify")
    marks = olga.get(f"/organiser/finals/{finals.pk}/marks.csv").getvalue().decode("utf-8-sig")
    rows = csv.DictReader(io.StringIO(marks))
    assert [(row["username"], row["name"], row["status"], bool(row["mark"])) for row in rows] == [
        ("amy", "Ants", "played", True),
        ("ann-login", "Ants", "played", True),
        ("bob-login", "Bees", "disqualified", False),
        ("cy", "'=Cats", "no working version", False),
        ("dee", "", "no team", False),
    ]
    assert "since these finals began: Bees." in olga.get("/organiser/finals/").text


def test_the_organiser_is_told_of_versions_from_after_a_deadline_that_was_moved(played):
    change(deadline=person("ann-login").team.chose_at)
    assert "after it: Bees." in organiser().get("/organiser/finals/").text


@pytest.mark.slow
@pytest.mark.parametrize(
    ("form", "entrants"),
    [
        ({"format": "swiss", "rounds": 2, "house": "entrants"}, 4),
        ({"format": "knockout", "games": 2, "house": "entrants"}, 4),
        ({"format": "gauntlet", "games": 2}, 2),
        ({"games": 2, "house": "baselines"}, 2),
    ],
)
def test_every_format(played, form, entrants):
    pass_the_deadline()
    finals = hold_finals(**form)
    assert (finals.state, finals.problem) == ("done", "")
    assert sum(row["rank"] is not None for row in finals.standings) == entrants
    assert organiser().get(f"/finals/{finals.pk}/").status_code == 200


@pytest.mark.slow
def test_odd_names_and_parameters_come_through_and_stay_private(contest):
    names = {"a": "=1,x=2", "b": "../index", "c": "a=sample:random#2"}
    for user, name in names.items():
        browser = program(person(user, name))
        post_file(browser, bot(1), address="/api/submissions", params="plan=PLAN-OF-A" * (user == "a"))
    run_ladder()
    pass_the_deadline()
    olga, finals = organiser(), hold_finals(games=2)
    for step in ("retry", "publish"):
        olga.post(f"/organiser/finals/{finals.pk}/change", {"change": step})
        play_finals(finals, 1, None)
    marks = olga.get(f"/organiser/finals/{finals.pk}/marks.csv").getvalue().decode("utf-8-sig")
    assert [row["status"] for row in csv.DictReader(io.StringIO(marks))] == ["played"] * 3
    shown = [revealed(file.read_bytes()) for file in (finals.run / "site").rglob("*.*")]
    for rival in map(person, "bc"):
        feedback = rival.get(f"/finals/{finals.pk}/feedback/{rival.team.pk}.zip")
        assert feedback.status_code == 200
        shown.append(revealed(feedback.getvalue()))
    for match in Match.objects.filter(players__version__team__name=names["a"])[:2]:
        shown.append(revealed(Client().get(f"/games/{match.pk}/").content))
    assert not any(b"PLAN-OF-A" in content for content in shown)


def test_stopped_finals_resume(played):
    olga = organiser()
    pass_the_deadline()
    olga.post("/organiser/finals/", FORM)
    finals = Finals.objects.latest("pk")
    for step, state in (("stop", "stopped"), ("publish", "stopped"), ("resume", "done")):
        olga.post(f"/organiser/finals/{finals.pk}/change", {"change": step})
        play_finals(finals, 1, None)
        assert Finals.objects.latest("pk").state == state
