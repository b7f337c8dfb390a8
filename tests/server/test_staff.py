"""Assistants, the record of the staff's acts, and announcements."""

import re

import pytest
from django.db import OperationalError, transaction
from django.test import Client
from django.urls import reverse

from judger.server.accounts.models import Team, User
from judger.server.announcements.models import Announcement
from judger.server.contest import config
from judger.server.ladder.models import Fault
from judger.server.record.models import Act
from judger.server.record.settings_changes import record_edits
from tests.server.live import bot
from tests.server.support import PASSWORD, assistant, change, organiser, person, post_file, program
from tests.server.test_access import ORGANISER, URLS, Walk


def acts():
    listed = Act.objects.exclude(what="Signed in").order_by("pk")
    return list(listed.values_list("who", "what", "details", "outcome"))


def link_for(browser, user):
    return browser.post(f"/organiser/people/{user.pk}/link")


def link_in(reply):
    return re.search('class="copy">(.*?)<', reply.text)[1]


def test_an_assistant_can_post_to_nothing_of_the_organisers_and_each_try_is_recorded(played):
    walk = Walk()
    asha = walk.people["assistant"]
    for name, (who, _, *arguments) in URLS.items():
        if who == ORGANISER and name.startswith(("admin:", "event-")) == name.endswith("_change"):
            address = reverse(name, args=[walk.arguments.get(word, word) for word in arguments])
            assert asha.post(address, {"is_organiser": "on"}).status_code == 403, name
            assert Act.objects.values_list("who", "role", "outcome").last() == (
                "asha",
                "assistant",
                "refused",
            )
    assert (
        "only an organiser" in asha.post("/account/", {"team_code": walk.people["owner"].team.join_code}).text
    )
    assert User.objects.get(username="asha").team is None


def test_an_assistant_sees_no_more_of_a_hidden_event_than_a_visitor(played):
    Fault.note("THE-SECRET-MAP broke the game")
    asha, olga = assistant(), organiser()
    assert ["THE-SECRET-MAP" in one.get("/organiser/").text for one in (asha, olga)] == [False, True]
    assert ["Bees" in one.get("/events/final/?all").text for one in (asha, olga)] == [False, True]


def test_an_assistants_link_never_opens_a_staff_account(contest):
    asha, olga, ann = assistant(), organiser(), person("ann").user
    other = person("abe", is_assistant=True).user
    assert [link_for(asha, user).status_code for user in (olga.user, other, asha.user)] == [403] * 3
    link = link_in(link_for(asha, ann))
    assert Client().get(link).status_code == 302
    olga.post(
        f"/admin/accounts/user/{ann.pk}/change/", {"username": "ann", "is_active": 1, "is_assistant": 1}
    )
    assert Client().get(link).status_code == 404
    assert acts()[-1] == ("olga", "Edited a person: ann", "is_assistant → True", "")


def test_a_password_that_an_assistant_may_have_chosen_does_not_survive_a_promotion(contest):
    ann, browser = person("ann").user, Client()
    form = browser.get(link_in(link_for(assistant(), ann))).url
    browser.post(form, {"new_password1": PASSWORD, "new_password2": PASSWORD})
    browser.post("/account/tokens")
    promotion = {"username": "ann", "is_active": 1, "is_organiser": 1}
    reply = organiser().post(f"/admin/accounts/user/{ann.pk}/change/", promotion, follow=True)
    assert "Send them a new password link" in reply.text
    assert browser.get("/organiser/settings/").status_code == 302
    assert Client().post("/sign-in/", {"username": "ann", "password": PASSWORD}).status_code == 200
    assert not ann.tokens.exists()


def test_every_post_of_an_organiser_is_recorded(played):
    walk = Walk()
    olga = walk.people["organiser"]
    for name, (_, method, *arguments) in URLS.items():
        if method == "post" and name not in ("draft-save", "draft-keep", "read-announcements"):
            with transaction.atomic():
                olga.force_login(olga.user)
                browser, before = program(olga) if name.startswith("api:") else olga, len(acts())
                browser.post(reverse(name, args=[walk.arguments[word] for word in arguments]))
                assert [act[0] for act in acts()[before:]] == ["olga"], name
                transaction.set_rollback(True)


def test_the_record_has_source_and_uploads_and_nothing_of_students(played):
    ann, asha = person("ann-login"), assistant()
    version = ann.team.submissions.get(number=1)
    for browser in (ann, asha):
        browser.get(f"/submissions/{version.pk}/download").close()
        post_file(program(browser), bot(1), address="/api/submissions")
    assert acts() == [("asha", f"Read source: {version}", "", ""), ("asha", "Uploaded a bot", "", "")]
    assert Team.for_trials().submissions.get().sender == asha.user
    olga = organiser()
    found = olga.get("/organiser/record/", {"q": "ASHA source"}).text
    assert (f"Read source: {version}" in found, "Uploaded a bot" in found) == (True, False)
    assert olga.get("/organiser/record/", {"q": "\0%", "page": "x"}).status_code == 200


def test_settings_are_recorded_under_whoever_changed_them_and_no_secret_is(contest):
    olga, ann = organiser(), person("ann").user
    record_edits()
    change(team_size=3, oidc_client_secret="SECRET-1")
    page = olga.get("/organiser/settings/")
    form = {name: value for name, value in config().model_dump().items() if value is not None}
    form |= {f"initial-{name}": value for name, value in form.items()}
    olga.post("/organiser/settings/", form | {"team_size": 2, "invitation_code": "SECRET-2"})
    olga.post("/organiser/settings/", form | {"team_size": 0})
    record_edits()
    assert acts() == [
        ("", "Edited contest.toml", "oidc_client_secret changed\nteam_size: 4 → 3", ""),
        ("olga", "Saved the settings", "invitation_code changed\nteam_size: 3 → 2", ""),
        ("olga", "Saved the settings", "", "changed nothing"),
    ]
    link = link_in(link_for(olga, ann))
    olga.post(olga.get(link).url, {"new_password1": PASSWORD, "new_password2": PASSWORD})
    kept = str(list(Act.objects.values())) + organiser().get("/organiser/record/").text
    assert not [word for word in ("SECRET-", PASSWORD, link.split("/")[-2]) if word in kept]
    assert "SECRET-1" not in page.text


def test_an_act_that_cannot_be_recorded_is_not_done(contest, monkeypatch):
    olga = organiser()

    def full(*_, **__):
        raise OperationalError("The disk is full.")

    monkeypatch.setattr(Act, "save", full)
    assert olga.post("/announcements/new", {"text": "Hello"}).status_code == 503
    assert not Announcement.objects.exists()


@pytest.mark.parametrize("is_a_user", [False, True])
def test_an_announcement_shows_on_every_page_until_it_is_read(contest, is_a_user):
    olga, reader = organiser(), person("ann") if is_a_user else Client()
    olga.post("/announcements/new", {"text": "**First** <script>"})
    for address in ("/", "/rules/", "/games/", "/sign-in/", "/nowhere"):
        page = reader.get(address).text
        assert "<strong>First</strong> &lt;script&gt;" in page
    olga.post("/announcements/new", {"text": "Second"})
    button = re.search(r'action="(\S+/read)"', page)[1]
    assert reader.post(button, {"next": "/rules/"}).url == "/rules/"
    assert reader.post(button, {"next": "//example.org/"}).url == "/announcements/"
    page = (person("ann") if is_a_user else reader).get("/").text
    assert ("First" in page, "Second" in page) == (False, True)
    assert "First" in reader.get("/announcements/").text
    assert "First" in Client().get("/").text
    olga.post(f"/announcements/{Announcement.objects.first().pk}/remove")
    assert "Second" not in reader.get("/").text
    change(public=False)
    assert "First" not in Client().get("/sign-in/").text
