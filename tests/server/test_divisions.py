"""Divisions, by a team's choice, the organiser's or a roster's."""

import re

from django.test import Client
from django.utils import timezone

from judger.server.accounts.models import Division, Team
from tests.server.support import change, leaderboard, organiser, person
from tests.server.test_roster import Preview


def names(division, at=None):
    return {team.name for team in Division.named(division).teams(at)}


def make(name, **fields):
    assert organiser().post("/organiser/divisions/", {"name": name, **fields}).status_code == 302
    return Division.named(name)


def test_a_team_chooses_only_open_divisions_and_only_for_later_moments(contest):
    ann, guests, staff = person("ann", "Ants"), make("Guests", is_open="on"), make("Staff")
    page = ann.get(f"/teams/{ann.team.pk}/").text
    assert ("Join Guests" in page, "Staff" in page) == (True, False)
    assert ann.post(f"/divisions/{staff.pk}/choose").status_code == 403
    moments = [timezone.now()]
    for choice in ({}, {}, {"leave": ""}, {}):
        ann.post(f"/divisions/{guests.pk}/choose", choice)
        moments.append(timezone.now())
    assert [names("guests", at) for at in moments] == [set(), {"Ants"}, {"Ants"}, set(), {"Ants"}]
    assert names("Staff") == set()


def test_the_organiser_changes_only_what_was_ticked_and_can_correct_the_past(contest):
    ann, bob, olga = person("ann", "Ants"), person("bob", "Bees"), organiser()
    guests, moment = make("Guests", is_open="on"), timezone.now()
    address = f"/organiser/divisions/{guests.pk}/"
    ann.post(f"/divisions/{guests.pk}/choose")  # while the organiser's form is open
    olga.post(address, {"before": "", "team": bob.team.pk, "is_correction": "on"})
    assert (names("Guests"), names("Guests", moment)) == ({"Ants", "Bees"}, {"Bees"})
    before = re.search('name="before" value="(.*?)"', olga.get(address).text)[1]
    olga.post(address, {"before": before, "team": ann.team.pk})
    assert (names("Guests"), names("Guests", moment)) == ({"Ants"}, {"Bees"})
    for name, problem in (("GUESTS", "already"), ("a, b", "no comma"), ("--", "a letter")):
        assert problem in olga.post("/organiser/divisions/", {"name": name}).text
    change(events={"cup": {"division": "guests", "at": moment.replace(year=2999)}})
    assert "takes its teams from" in olga.post(f"{address}remove").text
    change(events={"cup": None})
    olga.post(f"{address}remove")
    assert not Division.objects.exists()


def test_a_division_has_the_same_ratings_and_its_own_ranks(played):
    division, everyone = make("<b>1 & 2"), leaderboard()
    last = max(("Ants", "Bees"), key=lambda name: everyone[name]["rank"])
    organiser().post(f"/organiser/divisions/{division.pk}/", {"team": everyone[last]["team"]})
    link = re.search(r'href="(/\?division=.*?)"', Client().get("/").text)[1]
    page = Client().get(link).text
    assert "<b>1 &" not in page
    for table in (page, Client().get(re.search('data-live="(.*?)"', page)[1]).text):
        assert re.findall(r'<tr id="team-(\d+)"><td><span class="rank rank1"', table) == [
            str(everyone[last]["team"])
        ]
        assert table.count("<tr id=") == 1
    found = Client().get("/api/leaderboard", {"division": "<B>1 & 2"}).json()["standings"]
    assert found == [everyone[last] | {"rank": 1}]
    for address in ("/", "/standings", "/api/leaderboard"):
        assert {Client().get(address, {"division": name}).status_code for name in ("no", "\0")} == {404}


def apply_roster(text):
    preview = Preview(text)
    page = preview.text
    assert not preview.fingerprint or preview.apply()
    return page


def test_a_roster_puts_in_the_teams_whose_members_all_have_a_division(contest):
    rows = ["user,team,division", 'a,Ants,"First, Guests"', "b,Ants,first", "c,Bees,First", "d,,First"]
    page = apply_roster("\n".join(rows))
    assert re.search(r"<b>Guests</b>.*new.*></td><td class=\"words\">Ants</td></tr>", page)
    assert "1 person has a division and no team" in page
    assert (names("First"), names("Guests")) == ({"Ants", "Bees"}, set())
    apply_roster("user,team,division\nc,Bees,Guests\na,Ants,First\nf,Dogs,First")
    assert (names("First"), names("Guests")) == ({"Ants", "Dogs"}, {"Bees"})
    assert "at most 50 divisions" in apply_roster(
        "user,division\n" + "".join(f"u{n},{n}\n" for n in range(49))
    )
    assert "at most 40 characters" in apply_roster(f"user,division\na,{'x' * 41}")
    assert (Division.objects.count(), Team.objects.of_people().count()) == (2, 3)
