import csv
import io
import re

import pytest
from django.test import Client

from judger.server import limits
from judger.server.accounts.links import organiser_path
from judger.server.accounts.models import Team, User
from tests.server.live import bot
from tests.server.support import (
    PASSWORD,
    change,
    organiser,
    pass_the_deadline,
    person,
    post_file,
    program,
    upload,
)

pytestmark = pytest.mark.usefixtures("contest")


def sign_up(name, address="/sign-up/", **fields):
    browser = Client()
    reply = browser.post(address, {"username": name, "password1": PASSWORD, "password2": PASSWORD} | fields)
    return browser if reply.status_code == 302 else reply.text


def sign_in(name, password=PASSWORD, address="10.0.0.1"):
    return Client(REMOTE_ADDR=address).post("/sign-in/", {"username": name, "password": password}).status_code


def set_password(link, password=PASSWORD):
    browser = Client()
    if (reply := browser.get(link)).status_code != 302:
        return False
    return browser.post(reply.url, {"new_password1": password, "new_password2": password}).status_code == 302


def members(team):
    return sorted(Team.objects.get(name=team).members.values_list("username", flat=True))


def test_people_sign_up_alone_or_into_a_team_until_it_is_full():
    change(team_size=2)
    sign_up("solo")
    sign_up("ann", team_name="  The   Ants ")
    code = Team.objects.get(name="The Ants").join_code
    sign_up("amy", team_code=f" {code.upper()} ")
    assert "is full" in sign_up("al", team_code=code)
    assert "No team has that" in sign_up("al", team_code="guess")
    assert (members("solo"), members("The Ants")) == (["solo"], ["amy", "ann"])
    assert not User.objects.filter(username="al").exists()
    assert sign_in("ANN") == 302


@pytest.mark.parametrize(
    "name", ["ANTS", "\uff21nts", "sample:starter", "Sample:new", "a\u202eb", "--", "x" * 41, "a\0"]
)
def test_a_team_name_cannot_pass_for_another(name):
    sign_up("ann", team_name="Ants")
    assert "errorlist" in sign_up("bob", team_name=name)
    assert "errorlist" in sign_up("Ann", team_name="Bees")
    assert User.objects.count() == 1


def test_sign_up_by_code_or_only_by_roster():
    change(sign_up="code", invitation_code="Autumn26")
    assert "not the invitation code" in sign_up("ann", invitation_code="spring")
    assert "Autumn26" not in Client().get("/sign-up/").text
    assert isinstance(sign_up("ann", invitation_code=" autumn26"), Client)
    change(sign_up="roster")
    assert "no open sign-up" in sign_up("bob", invitation_code="Autumn26")


def test_one_may_change_team_only_before_it_has_uploaded():
    ann, bob, cy = person("ann", "Ants"), person("bob", "Bees"), person("cy", "Cats")
    upload(cy, bot(1))
    bob.post("/account/", {"team_code": ann.team.join_code})
    assert "only an organiser" in cy.post("/account/", {"team_code": ann.team.join_code}, follow=True).text
    assert members("Ants") == ["ann", "bob"]
    assert not Team.objects.filter(name="Bees").exists()
    ann.post("/account/team-code")
    assert "No team has that" in sign_up("dee", team_code=ann.team.join_code)


def test_whoever_leaves_a_team_cannot_come_back_by_its_old_code():
    _, amy, al = (person(name, "Ants") for name in ("ann", "amy", "al"))
    amy.post("/account/", {"team_name": "Bees"})
    assert "No team has that" in amy.post("/account/", {"team_code": amy.team.join_code}).text
    code = Team.objects.get(name="Ants").join_code
    organiser().post(f"/admin/accounts/user/{al.user.pk}/change/", {"username": "al", "is_active": "on"})
    assert "No team has that" in al.post("/account/", {"team_code": code}).text
    assert members("Ants") == ["ann"]


def test_nobody_joins_a_team_for_its_marks_after_the_deadline():
    code = person("ann", "Ants").team.join_code
    pass_the_deadline()
    assert "deadline has passed" in person("bob", "Bees").post("/account/", {"team_code": code}).text
    assert "deadline has passed" in sign_up("cy", team_code=code)


def test_an_email_address_does_not_become_a_teams_name_by_default():
    assert "Give a name" in sign_up("ann@example.org")
    assert "Give a name" in person("bob@example.org").post("/account/", {"team_name": ""}).text


def test_the_organisers_link_works_once():
    link = organiser_path()
    assert Client().get(link).status_code == 200
    assert sign_up("olga", link).get("/organiser/").status_code == 200
    assert "has been used" in sign_up("oscar", link)
    assert sign_up("eve", is_organiser="on").get("/organiser/").status_code == 403


def enrol(content):
    reply = organiser().post("/organiser/roster/", {"roster": io.BytesIO(content)})
    return (
        list(csv.DictReader(io.StringIO(reply.getvalue().decode("utf-8-sig"))))
        if reply.streaming
        else reply.text
    )


@pytest.mark.parametrize(
    "roster",
    [
        "username,team\nann,=Äpfel\namy,=äpfel\nbob,\n",
        '\ufeffFirst name;Email address;Group\r\nA;ann;"=Äpfel"\r\n;;\r\nA; amy ;=Äpfel\r\nB;bob\r\n\r\n',
        "sep=;\nAutumn, group 2;\n\nlogin_id;group_name\nann;=Äpfel\namy;=Äpfel\nbob;\n",
        "Team\tUser Name\r=Äpfel\tann\r=Äpfel\tamy\r\tbob",
    ],
)
def test_a_roster_gives_links_that_work_once(roster):
    ann, _, bob = rows = enrol(roster.encode())
    assert [(row["username"], row["team"]) for row in rows] == [
        ("ann", "'=Äpfel"),
        ("amy", "'=Äpfel"),
        ("bob", ""),
    ]
    assert sign_in("ann") == 200
    assert set_password(ann["link"])
    assert not set_password(ann["link"], "another password")
    assert sign_in("ann") == 302
    assert enrol(roster.encode())[0]["link"] == "has an account already"
    assert set_password(bob["link"])


@pytest.mark.parametrize(
    ("roster", "problem"),
    [
        (b"username\nann\nb o b\n", "Line 3"),
        (b"\n\nusername\nann\nb o b\n", "Line 5"),
        (b"username,team\nann,Ants, Bees and Co\n", "more cells"),
        (b"username\nann\nANN\n", "listed twice"),
        (b"username,team\nann,sample:random\n", "is taken"),
        (b"ann,Ants\nbob,Bees\n", "first line"),
        ("username\nzoë\n".encode("cp1252"), "UTF-8"),
        (b"username\n", "has 0"),
    ],
)
def test_a_bad_roster_adds_nobody(roster, problem):
    assert problem in enrol(roster)
    assert not User.objects.filter(is_organiser=False).exists()


def test_a_corrected_roster_moves_those_who_have_not_begun():
    ann, *_ = enrol(b"email,team\nann,Red\no'hara@example.org,Red\nbob,\n")
    set_password(ann["link"])
    rows = enrol(b"email,team\nann,Blue\no'hara@example.org,Blue\nbob,Blue\n")
    assert [row["team"] for row in rows] == ["Red", "Blue", "Blue"]


def test_a_reset_link_ends_the_old_password_sessions_and_tokens():
    ann = sign_up("ann")
    ann.user = User.objects.get()
    api = program(ann)
    page = organiser().post(f"/organiser/people/{ann.user.pk}/link").text
    assert set_password(re.search(r"http://testserver([^<]*)", page)[1], "a new password")
    assert (sign_in("ann"), sign_in("ann", "a new password")) == (200, 302)
    assert (ann.get("/account/").status_code, api.get("/api/submissions").status_code) == (302, 401)


def test_a_token_works_until_it_is_revoked_and_is_not_stored():
    ann = person("ann", "Ants")
    token = re.search(r"judger_\w{40}", ann.post("/account/tokens").text)[0]
    api = Client(headers={"Authorization": f"Bearer {token}"})
    assert post_file(api, bot(1), address="/api/submissions").json()["number"] == 1
    assert token not in str(list(ann.user.tokens.values()))
    ann.post(f"/account/tokens/{ann.user.tokens.get().pk}/revoke")
    assert post_file(api, bot(1), address="/api/submissions").status_code == 401


def test_guessing_a_password_is_limited_and_a_classroom_is_not():
    for student in range(25):
        assert isinstance(sign_up(f"student{student}"), Client)
        assert [sign_in(f"student{student}", password) for password in ("slip", PASSWORD)] == [200, 302]
    assert [sign_in("Student1", "guess") for _ in range(10)] == [200] * 9 + [429]
    assert sign_in("student1") == 429
    assert (sign_in("student1", address="10.0.0.2"), sign_in("student2")) == (302, 302)


def test_sign_ups_from_one_address_are_limited(monkeypatch):
    monkeypatch.setattr(limits, "SIGN_UPS_FROM_AN_ADDRESS", limits.SIGN_UPS_FROM_AN_ADDRESS._replace(times=2))
    asked = [Client(REMOTE_ADDR=f"2001:db8::{n}").post("/sign-up/", {"username": "x"}) for n in range(3)]
    assert [reply.status_code for reply in asked] == [200, 200, 429]
