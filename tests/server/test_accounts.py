import re

import pytest
from django.core.cache import cache
from django.db import connection
from django.test import Client
from django.utils import timezone

from judger.server import limits
from judger.server.accounts.links import organiser_path
from judger.server.accounts.models import Attempts, Team, User
from judger.server.contest import config
from tests.server.live import bot
from tests.server.support import (
    PASSWORD,
    change,
    leaderboard,
    organiser,
    pass_the_deadline,
    person,
    post_file,
    program,
    tried,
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


def new_link(user):
    page = organiser().post(f"/organiser/people/{user.pk}/link").text
    return re.search(r"http://testserver([^<]*)", page)[1]


def edit(user, **changes):
    form = User.objects.values("username", "team", "is_organiser", "is_active").get(pk=user.pk) | changes
    ticked = {name: value for name, value in form.items() if value}
    return organiser().post(f"/admin/accounts/user/{user.pk}/change/", ticked)


def members(team):
    return sorted(Team.objects.get(name=team).members.values_list("username", flat=True))


def test_people_sign_up_alone_or_into_a_team_until_it_is_full():
    change(team_size=2)
    sign_up("solo", team_name="solo")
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


def test_a_users_name_does_not_become_a_teams_name_by_default():
    for name in ("s1001", "ann@example.org"):
        sign_up(name)
        assert re.fullmatch("Team [0-9A-F]{6}", User.objects.get(username=name).team.name)
    assert "Give a name" in person("bob@example.org").post("/account/", {"team_name": ""}).text


def test_the_organisers_link_works_once():
    link = organiser_path()
    assert Client().get(link).status_code == 200
    assert sign_up("olga", link).get("/organiser/").status_code == 200
    assert "has been used" in sign_up("oscar", link)
    assert sign_up("eve", is_organiser="on").get("/organiser/").status_code == 403


def test_a_reset_link_ends_the_old_password_sessions_and_tokens():
    ann = sign_up("ann")
    ann.user = User.objects.get()
    api = program(ann)
    assert set_password(new_link(ann.user), "a new password")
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


def test_a_limit_is_kept_in_the_database_until_its_minutes_end():
    sign_up("ann")
    assert [sign_in("ann", "guess") for _ in range(10)] == [200] * 10
    cache.clear()
    connection.close()
    assert sign_in("ann") == 429
    Attempts.objects.update(ends=timezone.now())
    assert sign_in("ann") == 302
    assert not Attempts.objects.filter(count__gt=0).exists()


def test_a_new_link_ends_the_older_ones_even_if_they_are_open():
    ann, browser = person("ann").user, Client()
    opened = browser.get(first := new_link(ann)).url
    second = new_link(ann)
    refused = browser.post(opened, {"new_password1": PASSWORD, "new_password2": PASSWORD})
    assert "replaced by a newer one" in refused.text
    assert (set_password(first), set_password(second)) == (False, True)
    older, newer = organiser_path(), organiser_path()
    assert (Client().get(older).status_code, Client().get(newer).status_code) == (404, 200)


def test_a_changed_password_ends_links_and_tokens():
    ann = sign_up("ann")
    ann.user = User.objects.get()
    api, link = program(ann), new_link(ann.user)
    form = {"old_password": PASSWORD, "new_password1": "a new password", "new_password2": "a new password"}
    assert "tokens are revoked" in ann.post("/account/password/", form, follow=True).text
    assert (set_password(link), api.get("/api/submissions").status_code) == (False, 401)
    assert sign_in("ann", "a new password") == 302


def test_a_barred_person_is_told_so_only_after_the_right_password():
    ann = sign_up("ann")
    ann.user = User.objects.get()
    api, link = program(ann), new_link(ann.user)
    edit(ann.user, is_active=False)
    right, wrong = (
        Client().post("/sign-in/", {"username": "ann", "password": word}).text for word in (PASSWORD, "guess")
    )
    assert ("barred" in right, "barred" in wrong) == (True, False)
    assert "barred" in api.get("/api/submissions").json()["detail"]
    assert ann.get("/account/").status_code == 302
    assert ">barred<" in organiser().get("/organiser/people/").text
    assert "is barred" in organiser().post(f"/organiser/people/{ann.user.pk}/link").text
    edit(ann.user, is_active=True)
    assert (set_password(link), sign_in("ann")) == (False, 302)


@pytest.mark.parametrize("loss", [{"is_organiser": False}, {"is_active": False}])
def test_the_last_organiser_who_can_sign_in_keeps_the_role(loss):
    olga = organiser().user
    person("barred", is_organiser=True, is_active=False)
    person("invited", is_organiser=True, password="!")
    assert "only organiser" in edit(olga, **loss).text
    assert organiser().get("/organiser/").status_code == 200
    edit(person("oscar").user, is_organiser=True)
    assert edit(olga, **loss).status_code == 302
    assert User.objects.filter(pk=olga.pk, **loss).exists()


def test_a_team_competes_only_while_it_has_members():
    ann = person("ann", "Ants")
    tried(ann, bot(1))
    before = leaderboard()["Ants"]
    edit(ann.user, team=None)
    assert ("Ants" in leaderboard(), ann.team.submissions.count()) == (False, 1)
    assert "Ants" in organiser().get("/organiser/people/").text.partition("Teams with no members")[2]
    assert "No team has that" in sign_up("eve", team_code=Team.objects.get(name="Ants").join_code)
    edit(ann.user, team=ann.team.pk)
    assert leaderboard()["Ants"] == before
    ann.user.delete()
    assert set(Team.objects.competing()) == set(Team.objects.filter(is_house=True))


def test_nobody_is_put_into_a_house_team_or_that_for_trials():
    ann, trials = person("ann").user, Team.for_trials()
    for team in (trials, Team.objects.filter(is_house=True).first()):
        assert "errorlist" in edit(ann, team=team.pk).text
        assert "No team has that" in sign_up("eve", team_code=team.join_code)
    sign_up("eve", team_name=trials.name)
    assert (Team.for_trials(), trials.competes, trials.members.count()) == (trials, False, 0)


def test_a_member_who_cannot_leave_is_told_whom_to_ask():
    upload(ann := person("ann", "Ants"), bot(1))
    assert "Ask the organiser" in ann.get("/account/").text


def test_every_refusal_has_a_way_on():
    ann = person("ann", "Ants")
    for address in ("/nowhere", "/account/tokens", "/organiser/"):
        page = ann.get(address, headers={"Referer": "http://testserver/rules/", "Host": "testserver"}).text
        assert 'href="http://testserver/rules/">Go back' in page
        assert 'href="/submissions/"' in page
    assert "Go back" not in ann.get("/nowhere", headers={"Referer": "javascript:alert(1)"}).text
    assert "Go to the leaderboard" in organiser().get("/admin/accounts/user/add/").text
    assert 'href="/sign-in/">Sign in' in Client().get("/password/MQ/used/").text.partition("<main>")[2]


def test_every_page_of_the_organisers_names_a_mistake_in_the_settings(contest):
    config()
    contest.config_file.write_text("title = ", "utf-8")
    for name in ("", "settings/", "people/", "roster/", "again/", "events/"):
        assert "not valid TOML" in organiser().get(f"/organiser/{name}").text, name
    assert "not valid TOML" not in person("ann").get("/").text
    form = {name: value for name, value in config().model_dump().items() if value is not None}
    reply = organiser().post("/organiser/settings/", form | {"team_size": 2}, follow=True)
    assert ("are saved" in reply.text, config().team_size) == (False, 4)
