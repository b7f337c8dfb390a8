"""Scheduling events: who plays, when, and what becomes of an event whose settings change."""

import csv
import io
import shutil
import socket
import sqlite3
import tarfile
import threading
import zipfile
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import pytest
from django.db import connection
from django.test import Client
from django.utils import timezone
from waitress import wasyncore

from judger.api import read_matches, read_run
from judger.server import database, web
from judger.server.accounts.models import Division, Membership, Team, User
from judger.server.backup import write_backup
from judger.server.events import entrants
from judger.server.events.models import Event
from judger.server.events.schedule import close_entries, current, follow
from judger.server.in_force import open_contest
from judger.server.ladder.models import Fault, GameSet, Match
from judger.server.status import Status
from judger.server.submissions import versions
from judger.server.submissions.models import Submission
from judger_logic.matchlog import read_log
from tests.server.live import BIDS, bot
from tests.server.support import (
    change,
    hold_event,
    ladder,
    leaderboard,
    organiser,
    passed,
    person,
    post_file,
    program,
    revealed,
    run_ladder,
    schedule,
    step,
    upload,
    using,
)
from tests.support import wait_until

slow = pytest.mark.slow


def press(slug, button, status=302, **fields):
    reply = organiser().post(f"/organiser/events/{slug}/change", {"change": button, **fields})
    assert reply.status_code == status, reply.text
    return reply.text


def overview():
    return organiser().get("/organiser/events/").text


def begun(key):
    """Lets an event begin if it can, without playing it. Gives the version that each team enters."""
    close_entries(timezone.now())
    entrants.begin(current(key))
    return {name: Submission.objects.get(pk=pk).number for name, pk in current(key).entrants}


def soon():
    return timezone.now() + timedelta(hours=1)


def test_an_event_takes_the_versions_of_its_moment_however_late_it_begins(played):
    ann, bob, moments = person("ann-login"), person("bob-login"), [timezone.now()]
    for choose in (
        lambda: passed(upload(bob, bot(9))),
        lambda: passed(upload(ann, bot(9))),
        lambda: bob.post(f"/submissions/{bob.team.submissions.get(number=1).pk}/activate"),
    ):
        choose()
        moments.append(timezone.now())
    for number, (ants, bees) in enumerate([(1, 1), (1, 2), (3, 2), (3, 1)]):
        schedule(key := f"e{number}", at=moments[number])
        assert f"v{bees}</b> was active at its moment" in bob.get(f"/events/{key}/").text
        assert begun(key) == {"Ants": ants, "Bees": bees}
        assert f"v{ants}</b> was active at its moment" in ann.get(f"/events/{key}/").text


def test_an_event_without_a_moment_follows_the_deadline(played):
    assert (schedule("last", at=None).at, "which is not set" in overview()) == (None, True)
    change(deadline=(deadline := soon()))
    follow()
    close_entries(deadline - timedelta(microseconds=1))
    assert (current("last").at, current("last").state) == (deadline, "scheduled")
    assert "v1</b> will play" in person("bob-login").get("/submissions/").text
    close_entries(deadline)
    assert current("last").state == "waiting"


def test_an_upload_that_arrived_in_time_counts_however_late_its_trial_is(played):
    bob = person("bob-login")
    in_time, moment, late = upload(bob, bot(8)), timezone.now(), upload(bob, bot(9))
    passed(late)
    for key in ("patient", "hasty"):
        schedule(key, at=moment)
        assert begun(key) == {}
    assert "being tried: Bees v2." in overview()
    assert "v2 arrived in time" in bob.get("/submissions/").text
    press("hasty", "hurry")
    assert begun("hasty")["Bees"] == 1
    passed(in_time)
    assert (begun("patient")["Bees"], leaderboard()["Bees"]["version"]) == (2, 3)
    assert "v1</b> was active" in bob.get("/events/hasty/").text
    assert overview().count("or none: Bees.") == 1


def test_an_event_that_is_held_up_says_what_to_do(played):
    versions.delay(upload(person("bob-login"), bot(8)), "No compiler.", is_held=True)
    schedule("cup")
    schedule("lonely", top=1)
    press("lonely", "hurry")
    assert begun("cup") == begun("lonely") == begun("lonely") == {}
    assert "faults have held: Bees v2. Mend the cause that Overview shows" in overview()
    assert overview().count("Begin without them") == 1
    [fault] = Fault.objects.all()
    assert (fault.times, fault.message.startswith("lonely cannot begin. It needs 2 entrants")) == (1, True)


def test_entries_stay_open_while_an_upload_that_has_arrived_is_not_stored(contest, monkeypatch):
    arrived, stored = threading.Event(), threading.Event()

    def slow_application(environment, start_response):
        arrived.set()
        stored.wait(60)
        start_response("204 No Content", [])
        return []

    monkeypatch.setattr(web, "get_wsgi_application", lambda: slow_application)
    monkeypatch.setattr(web, "_TIME_TO_QUEUE", timedelta(0))
    server = web.WebServer(listener := socket.create_server(("127.0.0.1", 0)))
    with socket.create_connection(listener.getsockname()) as team:
        team.sendall(b"POST / HTTP/1.0\r\nContent-Length: 3\r\n\r\nbot")
        assert arrived.wait(60)
        moment = timezone.now()
        assert server.answered_until() < moment
        stored.set()
        wait_until(lambda: server.answered_until() > moment)
    server.stop()
    server._server.trigger.pull_trigger(lambda: wasyncore.close_all(server._server._map))
    server.thread.join(60)


def test_entrants_come_from_a_division_the_ladder_or_an_earlier_event(played):
    for name in ("Cats", "Dogs"):
        passed(upload(person(name, name), bot(len(name))))
    schedule("young", division="first YEARS")
    assert (begun("young"), "no division named" in overview()) == ({}, True)
    division = Division.objects.create(name="First years")
    for name, joined in (("Dogs", None), ("Bees", None), ("Cats", timezone.now())):
        Membership.objects.create(team=Team.objects.get(name=name), division=division, joined=joined)
    assert list(begun("young")) == ["Bees", "Dogs"]
    assert "not in it" in person("Cats").get("/events/young/").text

    schedule("best", top=3, house="entrants")
    assert list(begun("best")) == list(leaderboard())[:3]

    schedule("next", after="young", top=2)
    assert (begun("next"), "until young is played" in overview()) == ({}, True)
    ranks = {"Cats": 1, "Dogs": 2, "Ants": 3, "Bees": 3}
    rows = [{"name": n, "team": Team.objects.get(name=n).pk, "rank": ranks[n], "rating": 0} for n in ranks]
    current("young").change(state="hidden", standings=rows, entrants=[(name, 1) for name in reversed(ranks)])
    User.objects.filter(username="Cats").update(team=None)
    assert list(begun("next")) == ["Dogs", "Bees"]


def test_an_event_that_has_begun_survives_renaming_moving_and_removal(played):
    before = current("final")
    change(events={"final": {"name": "The cup", "at": soon(), "games": 6}})
    follow()
    assert "count only if you play it again" in overview()
    assert "is kept" in press("final", "remove", 409)
    change(events={"final": None})
    follow()
    event = current("final")
    assert (event.name, event.at, event.terms, event.standings) == (
        "The cup",
        before.at,
        before.terms,
        before.standings,
    )
    press("final", "again")
    assert played.config.events["final"].at == current("final").at == before.at
    assert organiser().get(f"/events/final.{before.pk}/site/index.html").status_code == 200


def test_an_event_that_has_not_begun_follows_the_file(played):
    schedule("sprint", at=soon(), options={"luck": 3})
    change(events={"sprint": {"options": {"lucky": 4}}, "new": {"after": "nothing"}})
    follow()
    assert (current("sprint").terms.options, current("new")) == ({"luck": 3}, None)
    assert all(words in overview() for words in ("no option `lucky`", "no event has that key"))
    press("sprint", "remove")
    assert (current("sprint"), list(played.config.events)) == (None, ["final", "new"])


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("[[events]]\nname = 'a'", "a heading like [events.final]"),
        ("[events]\nname = 'a'", "a heading like [events.final]"),
        ("[events.a]\nat = 2030-03-01T18:00:00", "`events.a.at`: it needs a time and its zone"),
        ("[events.a]\nmoment = 1", "`events.a.moment`: there is no such setting. They are: name, at"),
        ("[events.'a b']", "unlike 'a b'"),
        ("[events.a]\nafter = 'b'\n[events.b]\nafter = 'a'", "would have to come after itself"),
    ],
)
def test_a_mistake_in_an_event_is_named(contest, text, said):
    contest.config_file.write_text(contest.config_file.read_text() + text)
    assert said in contest.config_notices[0].text


def test_the_form_edits_only_its_event_in_the_file(played):
    played.config_file.write_text(played.config_file.read_text() + "# my own words\n")
    olga, form = organiser(), {"name": "Final", "format": "knockout", "house": "out", "secret": "on"}
    for wrong, said in [
        ({"rounds": 3}, "only for"),
        ({"options": "luck"}, "a name and a value"),
        ({"options": "luck=500"}, "from 0 to 99"),
        ({"maps": "missing.txt"}, "declares no maps"),
        ({"top": 0}, "greater than or equal to 1"),
    ]:
        assert said in olga.post("/organiser/events/new", form | wrong).text
    assert olga.post("/organiser/events/new", form | {"options": "luck = 5\r\n", "after": "final"}).url
    assert "luck=5</textarea>" in olga.get("/organiser/events/final-2/edit").text
    terms = current("final-2").terms
    assert (terms.format, terms.options, terms.after) == ("knockout", {"luck": 5}, "final")
    change(public=False, seats=2)
    assert "# my own words" in played.config_file.read_text()
    assert (played.wanted.seats, list(played.wanted.events)) == (2, ["final", "final-2"])


def test_marks_have_a_row_for_each_person(played):
    olga = organiser()
    person("amy", "Ants"), person("cy", "=Cats"), person("dee")
    passed(upload(person("eve", "Eels"), bot(1)))
    olga.post(f"/organiser/teams/{person('bob-login').team.pk}/disqualify")
    marks = olga.get("/organiser/events/final/marks.csv").getvalue().decode("utf-8-sig")
    rows = csv.DictReader(io.StringIO(marks))
    assert [(row["username"], row["name"], row["status"], bool(row["mark"])) for row in rows] == [
        ("amy", "Ants", "joined later", False),
        ("ann-login", "Ants", "played", True),
        ("bob-login", "Bees", "disqualified", False),
        ("cy", "'=Cats", "no working version", False),
        ("dee", "", "no team", False),
        ("eve", "Eels", "not in this event", False),
    ]
    assert "or none: Bees." in overview()
    assert olga.get("/events/final/?all").text.count(">disqualified<") == 1


@slow
def test_a_rehearsal_is_private_has_its_own_seed_and_can_be_removed(played):
    real = schedule("cup", at=soon())
    press("cup", "rehearse")
    run_ladder()
    rehearsal, games = Event.objects.get(is_rehearsal=True), Match.objects.count()
    press(rehearsal.slug, "reveal")
    run_ladder()
    assert read_run(rehearsal.run).seed == rehearsal.seed != real.seed
    assert (Match.objects.count(), current("cup").state) == (games, "scheduled")
    assert "Bees" in organiser().get(f"/organiser/events/{rehearsal.slug}/present").text
    for page in ("", "position", "screen/", "site/index.html"):
        assert person("bob-login").get(f"/events/{rehearsal.slug}/{page}").status_code == 404
    press(rehearsal.slug, "remove")
    run_ladder()
    assert not (rehearsal.run.exists() or Event.objects.filter(is_rehearsal=True))


def seeds(event, *names):
    games = (one for one in read_matches(event.run) if {player.name for player in one.players} == {*names})
    return [game.seed for game in games]


@slow
def test_playing_again_after_a_disqualification_changes_only_that(played):
    upload(cats := person("cy", "Cats"), bot(50))
    run_ladder()
    first = hold_event("cup")
    schedule("after", after="cup", top=2)
    press("cup", "reveal")
    run_ladder()
    assert (first.standings[0]["name"], GameSet.objects.filter(event=first.pk).count()) == ("Cats", 3)
    organiser().post(f"/organiser/teams/{cats.team.pk}/disqualify")
    press("cup", "again")
    assert not GameSet.objects.filter(event=first.pk)
    close_entries(timezone.now())
    run_ladder()
    second = current("cup")
    assert (second.state, {row["name"] for row in second.standings}) == ("hidden", {"Ants", "Bees"})
    assert seeds(second, "Ants", "Bees") == seeds(first, "Ants", "Bees") != []
    assert "Cats" in organiser().get(f"/events/cup.{first.pk}/?all").text
    assert "was played again since it began" in overview()


@slow
def test_an_event_unpacks_damaged_copies_again_and_stops_at_a_damaged_upload(played):
    ants = Submission.objects.get(team__name="Ants", is_active=True)
    (played.bots / ants.hash / "main.py").unlink()
    ants.file.write_bytes(b"damaged")
    assert hold_event("cup").state == "stopped"
    assert "Ants v1 cannot be unpacked again" in overview()
    assert "cup has stopped. Mend the cause" in organiser().get("/organiser/").text
    schedule("next", after="cup", at=soon())
    assert "until cup is played. That has stopped, so resume it" in overview()
    press("cup", "reveal", 409)
    ants.file.write_bytes(bot(6, "ANN"))
    press("cup", "resume")
    run_ladder()
    event = current("cup")
    assert (event.state, event.problem, [row["games"] for row in event.standings]) == ("hidden", "", [2, 2])


@slow
def test_an_event_shares_the_workers_and_outlives_its_process(played):
    schedule("cup", games=8)
    change(games_per_version=400)
    ann, last = person("ann-login"), GameSet.objects.latest("pk").pk
    with ladder() as running:
        while "games" not in Status.read().event:
            step(running)
        new = upload(ann, bot(7))
        ann.post(f"/teams/{person('bob-login').team.pk}/challenge")
        while ann.team.challenges.filter(state="queued"):
            step(running)
    assert Submission.objects.get(pk=new.pk).is_active
    assert GameSet.objects.filter(pk__gt=last, challenger=None).exists()
    change(games_per_version=2)
    for button, state in (("stop", "stopped"), ("resume", "hidden")):
        press("cup", button)
        run_ladder()
        assert current("cup").state == state
    assert {(row["version"], row["games"]) for row in current("cup").standings} == {(1, 8)}


@slow
def test_odd_names_and_parameters_come_through_and_stay_private(contest):
    names = {"a": "=1,x=2", "b": "../<i>ndex", "c": "a=sample:random#2"}
    for user, name in names.items():
        browser = program(person(user, name))
        post_file(browser, bot(1), address="/api/submissions", params="plan=PLAN-OF-A" * (user == "a"))
    event = hold_event("cup", format="gauntlet", house="baselines")
    press("cup", "reveal")
    run_ladder()
    marks = organiser().get("/organiser/events/cup/marks.csv").getvalue().decode("utf-8-sig")
    assert [row["status"] for row in csv.DictReader(io.StringIO(marks))] == ["played"] * 3
    shown = [revealed(file.read_bytes()) for file in (event.run / "site").rglob("*.*")]
    for rival in map(person, "bc"):
        feedback = rival.get(f"/events/cup/feedback/{rival.team.pk}.zip")
        assert feedback.status_code == 200
        shown.append(revealed(feedback.getvalue()))
    assert Match.objects.filter(set__event=event.pk).count() == read_run(event.run).games
    assert "&lt;i&gt;ndex" in Client().get("/events/cup/screen/").text
    assert not any(b"PLAN-OF-A" in content for content in shown)


@slow
@pytest.mark.parametrize(("seats", "format"), [(1, "round robin"), (2, "knockout")])
def test_an_event_keeps_its_own_maps_and_words_secret_and_in_backups(contest, seats, format):
    game = Path(shutil.copytree(BIDS, "game"))
    (game / "maps").mkdir()
    for file in (game / "maps/plain.txt", Path("SECRET-isle.txt")):
        file.write_text(f"land of {file.stem}")
    with (game / "referee.py").open("a") as referee:
        referee.write(
            'options = GAME.options | {"sky": Option("day", ["day", "SECRETnight"], "the sky")}\n'
            'GAME = Game("Bids", Bids, seats=range(1, 3), options=options, maps="maps", rank_by="score")\n'
        )
    change(game="../game", seats=seats, games_per_version=2, share_game=True)
    open_contest()
    terms = {"at": (moment := soon()), "house": "entrants", "format": format}
    assert schedule("leaky", maps=["../game/maps/plain.txt"], **terms) is None
    assert "which is shared" in contest.config_notices[0].text
    change(events={"leaky": None})
    schedule("open", maps=["plain"], secret=False, at=moment + timedelta(hours=1))
    with zipfile.ZipFile(io.BytesIO(Client().get("/events/open/maps.zip").getvalue())) as maps:
        assert maps.read("plain.txt") == b"land of plain"
    schedule("cup", maps=["../SECRET-isle.txt"], options={"sky": "SECRETnight"}, **terms)
    Path("SECRET-isle.txt").unlink()
    run_ladder()
    write_backup(Path("copy"))
    with using("copy") as copy:
        open_contest()
        assert not copy.config_notices
        close_entries(moment)
        run_ladder()
        for page in ("", "cup/", "cup/screen/", "cup/maps.zip"):
            assert b"SECRET" not in Client().get(f"/events/{page}").getvalue()
        headers = [next(read_log(log)) for log in current("cup").run.glob("logs/*.gz")]
        assert {(one["map_text"], one["options"]["sky"]) for one in headers} == {
            ("land of SECRET-isle", "SECRETnight")
        }
        press("cup", "reveal")
        run_ladder()
        page = Client().get("/events/cup/").text
        assert all(words in page for words in ("SECRET-isle", "sky=SECRETnight", "Mean score"))
        assert Client().get("/events/cup/maps.zip").status_code == 404
        assert Match.objects.filter(set__event=current("cup").pk).count() == len(headers)


def with_several_finals():
    """Unpacks server data 1, whose finals are hidden, and adds published, playing and stopped ones."""
    with tarfile.open(BIDS.parent / "contest-1.tar.xz") as archive:
        archive.extractall(filter="data")
    with closing(sqlite3.connect("contest/server.sqlite3")) as db, db:
        for pk, state in ((2, "published"), (4, "playing"), (5, "stopped")):
            db.execute(
                "INSERT INTO finals_finals SELECT ?, plan, entrants, baselines, seed, created, ?, problem, "
                "iif(? = 2, standings, '[]'), rules_id FROM finals_finals WHERE id = 1",
                [pk, state, pk],
            )
    for pk in (2, 4):
        shutil.copytree("contest/finals/1", f"contest/finals/{pk}")
    next(Path("contest/finals/4/logs").glob("*.gz")).unlink()  # so a game is still to be played


def move_finals_into(url):
    """Puts the tables as server data 1 has them in PostgreSQL, beside the rows that they name."""
    with closing(sqlite3.connect("contest/server.sqlite3")) as db:
        rows = db.execute("SELECT * FROM finals_finals").fetchall()
    with using("contest", url), connection.cursor() as cursor:
        cursor.execute(
            "DROP TABLE events_keptmap, events_event; DELETE FROM django_migrations WHERE app = 'events';"
            "INSERT INTO django_migrations (app, name, applied) VALUES ('finals', '0001_initial', now());"
            "CREATE TABLE finals_finals (id bigint PRIMARY KEY, plan jsonb, entrants jsonb, baselines jsonb,"
            "seed bigint, created timestamptz, state varchar(10), problem text, standings jsonb,"
            "rules_id bigint REFERENCES ladder_rules DEFERRABLE INITIALLY DEFERRED)"
        )
        cursor.executemany(f"INSERT INTO finals_finals VALUES ({', '.join(['%s'] * 10)})", rows)


@slow
def test_all_finals_of_server_data_1_become_events(database_url):
    with_several_finals()
    if database_url:
        move_finals_into(database_url)
    with using("contest", database_url):
        open_contest()
        assert not database.is_outdated("default")
        assert "finals_finals" not in connection.introspection.table_names()
        assert list(Event.objects.order_by("pk").values_list("key", "name", "state")) == [
            ("finals-1", "Finals 1", "hidden"),
            ("finals-2", "Finals 2", "revealed"),
            ("finals-4", "Finals 4", "playing"),
            ("finals-5", "Finals 5", "stopped"),
        ]
        assert "Ants" in Client().get("/events/finals-2/").text
        assert "Ants" not in Client().get("/events/finals-1/").text
        press("finals-5", "resume")
        run_ladder()
        for number in (1, 4, 5):
            press(f"finals-{number}", "reveal")
        run_ladder()
        ann = person("ann-login")
        for event in Event.objects.all():
            assert [row["games"] for row in event.standings] == [2, 2]
            assert ann.get(f"/events/{event.key}/feedback/{ann.team.pk}.zip").status_code == 200
            matches = Match.objects.filter(set__event=event.pk)
            assert [ann.get(f"/games/{match.pk}/log").status_code for match in matches] == [200, 200]
        assert schedule("new", at=soon()).pk > 5
