import csv
import io
import re
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from judger.api import read_run
from judger.server.accounts.models import User
from judger.server.finals.models import Finals
from judger.server.ladder.models import GameSet, Match
from judger.server.status import Status
from judger.server.submissions.models import Submission
from tests.server.live import bot
from tests.server.support import (
    change,
    hold_finals,
    ladder,
    leaderboard,
    organiser,
    pass_the_deadline,
    passed,
    person,
    post_file,
    program,
    revealed,
    run_ladder,
    step,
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
    for button, is_shown in (("", False), ("publish", True), ("hide", False)):
        olga.post(f"/organiser/finals/{finals.pk}/change", {"change": button})
        assert ("Ants" in Client().get("/finals/", follow=True).text) == is_shown


def test_a_later_deadline_does_not_hide_published_finals(played):
    Finals.objects.update(state="published")
    change(deadline=timezone.now() + timedelta(days=1))
    assert 'href="/finals/"' in Client().get("/").text


def test_marks_have_a_row_for_each_person(played):
    olga, finals = organiser(), Finals.objects.get()
    person("amy", "Ants"), person("cy", "=Cats"), person("dee")
    passed(upload(person("eve", "Eels"), bot(1)))
    olga.post(f"/organiser/teams/{person('bob-login').team.pk}/disqualify")
    marks = olga.get(f"/organiser/finals/{finals.pk}/marks.csv").getvalue().decode("utf-8-sig")
    rows = csv.DictReader(io.StringIO(marks))
    assert [(row["username"], row["name"], row["status"], bool(row["mark"])) for row in rows] == [
        ("amy", "Ants", "played", True),
        ("ann-login", "Ants", "played", True),
        ("bob-login", "Bees", "disqualified", False),
        ("cy", "'=Cats", "no working version", False),
        ("dee", "", "no team", False),
        ("eve", "Eels", "not in these finals", False),
    ]
    assert "since these finals began: Bees." in olga.get("/organiser/finals/").text
    assert olga.get(f"/finals/{finals.pk}/").text.count(">disqualified<") == 1


def entrants(**form):
    """Starts finals and stops them at once. Gives the version that each team enters."""
    reply = organiser().post("/organiser/finals/", FORM | form)
    assert reply.status_code == 302, reply.text
    Finals.objects.filter(state="playing").update(state="stopped")
    return {name: Submission.objects.get(pk=pk).number for name, pk in Finals.objects.last().entrants}


def test_who_plays_follows_from_the_deadline_wherever_it_is_moved(played):
    ann, bob, moments = person("ann-login"), person("bob-login"), [timezone.now()]
    for choose in (
        lambda: passed(upload(bob, bot(9))),
        lambda: passed(upload(ann, bot(9))),
        lambda: bob.post(f"/submissions/{bob.team.submissions.get(number=1).pk}/activate"),
    ):
        choose()
        moments.append(timezone.now())
    for moment, (ants, bees) in reversed(list(zip(moments, [(1, 1), (1, 2), (3, 2), (3, 1)], strict=True))):
        change(deadline=moment)
        assert entrants() == {"Ants": ants, "Bees": bees}
        assert f"v{bees} was active at the deadline" in bob.get("/submissions/").text
    page = organiser().get("/organiser/finals/").text
    assert "will not play: Ants v3." in page
    assert re.findall(r"or none: (.*?)\.", page) == ["Bees", "Ants, Bees", "Ants"]
    change(deadline=moments[-1])
    page = organiser().get("/organiser/finals/").text
    assert re.findall(r"or none: (.*?)\.", page) == ["Ants", "Ants, Bees", "Bees", "Ants"]
    change(deadline=moments[0])
    assert "does not count" in ann.get(f"/submissions/{ann.team.submissions.get(number=3).pk}/").text


def test_an_upload_that_arrived_in_time_counts_however_late_its_trial_is(played):
    bob = person("bob-login")
    in_time, deadline, late = upload(bob, bot(8)), timezone.now(), upload(bob, bot(9))
    passed(late)
    change(deadline=deadline)
    assert "held: Bees v2." in organiser().post("/organiser/finals/", FORM).text
    passed(in_time)
    assert (entrants()["Bees"], leaderboard()["Bees"]["version"]) == (2, 3)


def test_an_empty_team_is_not_ranked_and_does_not_enter(played):
    User.objects.filter(username="bob-login").update(team=None)
    pass_the_deadline()
    assert (
        leaderboard().keys()
        == entrants(house="entrants").keys()
        == {"Ants", "sample:random", "sample:starter"}
    )


def test_finals_unpack_damaged_copies_again_and_stop_at_a_damaged_upload(played):
    ants, before = Submission.objects.get(team__name="Ants", is_active=True), Finals.objects.get().standings
    (played.bots / ants.hash / "main.py").unlink()
    ants.file.write_bytes(b"damaged")
    pass_the_deadline()
    finals = hold_finals(games=2)
    assert (finals.state, finals.standings) == ("stopped", [])
    assert "Ants v1 cannot be unpacked again" in organiser().get("/organiser/finals/").text
    ants.file.write_bytes(bot(6, "ANN"))
    organiser().post(f"/organiser/finals/{finals.pk}/change", {"change": "resume"})
    run_ladder()
    finals.refresh_from_db()
    assert (finals.state, finals.problem) == ("done", "")
    assert [(row["name"], row["games"]) for row in finals.standings] == [(row["name"], 2) for row in before]


def test_finals_share_the_workers_and_outlive_their_process(played):
    pass_the_deadline()
    organiser().post("/organiser/finals/", FORM | {"games": 8})
    change(deadline=None, games_per_version=400)
    ann, last = person("ann-login"), GameSet.objects.latest("pk").pk
    with ladder() as running:
        while "games" not in Status.read().finals:
            step(running)
        new = upload(ann, bot(7))
        ann.post(f"/teams/{person('bob-login').team.pk}/challenge")
        while ann.team.challenges.filter(state="queued"):
            step(running)
    assert Submission.objects.get(pk=new.pk).is_active
    assert GameSet.objects.filter(pk__gt=last, challenger=None).exists()
    assert Finals.objects.last().state == "playing"
    change(games_per_version=2)
    run_ladder()
    assert {(row["version"], row["games"]) for row in Finals.objects.last().standings} == {(1, 8)}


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
    for button in ("retry", "publish"):
        olga.post(f"/organiser/finals/{finals.pk}/change", {"change": button})
        run_ladder()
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
    for button, state in (("stop", "stopped"), ("publish", "stopped"), ("resume", "done")):
        olga.post(f"/organiser/finals/{finals.pk}/change", {"change": button})
        run_ladder()
        assert Finals.objects.latest("pk").state == state
