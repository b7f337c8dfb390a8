"""Signing in by OpenID Connect: whose account it opens, and all of it in Chromium with a real provider."""

import os
import re
import socket
import subprocess
from pathlib import Path
from unittest.mock import Mock

import pytest
from django.test import Client
from playwright.sync_api import expect

from judger.errors import CallerError
from judger.server.accounts.identities import account_for, connect
from judger.server.accounts.models import Identity, User
from judger.server.accounts.provider import who_returned
from judger.server.contest import Refused
from tests.server.live import BIDS, Server, free_port
from tests.server.support import PASSWORD, change, organiser, person
from tests.support import require, wait_until

pytest_plugins = ["tests.browser"]
ISSUER = "https://id.example.edu"
CLIENT = {"oidc_client_id": "contest", "oidc_client_secret": "CLIENT-SECRET"}


def opened(email, subject=None, issuer=ISSUER, **claims):
    try:
        return account_for(
            issuer, subject or email, {"email": email, "email_verified": True} | claims
        ).username
    except Refused as refusal:
        return str(refusal)


def test_a_name_finds_only_the_rosters_student_and_only_once(contest):
    change(sign_up="roster", oidc_domain="example.edu")
    for name, fields in {"S1": {}, "strasse": {}, "weiß": {}, "boss": {"is_organiser": True}}.items():
        person(name, is_from_roster=True, **fields)
    person("helper", is_from_roster=True, is_assistant=True)
    person("barred", is_from_roster=True, is_active=False)
    person("squatter")
    for unverified in (False, None, "false"):
        assert "not verified" in opened("s1@example.edu", email_verified=unverified)
    for email in ("s1@evil.example", "s1@example.edu.evil.example", "s1@x@example.edu", "s1", "example.edu"):
        assert "only accounts of example.edu" in opened(email)
    for name in ("boss", "helper", "squatter", "straße", "weiss"):
        assert "sign in with its password" in opened(f"{name}@example.edu")
    assert "barred this account" in opened("barred@example.edu")
    assert "not on this contest's roster" in opened("s2@example.edu")
    assert "gave no `email`" in opened(["s1@example.edu"], "one")
    assert not Identity.objects.exists()

    assert opened("s1@Example.edu", "one") == opened("renamed@example.edu", "one") == "S1"
    assert "already" in opened("s1@example.edu", "the next holder of the address")
    assert "roster" in opened("other@example.edu", "one", issuer="https://other.example")
    User.objects.filter(username="S1").update(is_active=False)
    assert "barred this account" in opened("s1@example.edu", "one")


def test_only_open_sign_up_makes_an_account(contest):
    person("s1", is_from_roster=True)
    assert opened("s1@anywhere.example") == "s1@anywhere.example"
    assert User.objects.get(username="s1@anywhere.example").team
    assert "cannot be a user name" in opened("<b>@anywhere.example")
    change(sign_up="code", oidc_claim="preferred_username")
    assert "invitation code" in opened("x", preferred_username="s2")
    assert opened("x", preferred_username="s1", email_verified=False) == "s1"


def test_a_new_password_ends_a_connection_and_none_is_shared(contest):
    ann, olga = person("ann").user, organiser()
    connect(ann, ISSUER, "one")
    with pytest.raises(Refused, match="another account"):
        connect(olga.user, ISSUER, "one")
    link = re.search('class="copy">(.*?)<', olga.post(f"/organiser/people/{ann.pk}/link").text)[1]
    browser = Client()
    browser.post(browser.get(link).url, {"new_password1": PASSWORD, "new_password2": PASSWORD})
    assert not Identity.objects.exists()


def test_user_info_about_someone_else_is_refused(contest, monkeypatch):
    change(oidc_issuer=ISSUER, **CLIENT)
    client = Mock(load_server_metadata=lambda: {"issuer": ISSUER})
    client.authorize_access_token.return_value = {"userinfo": {"iss": ISSUER, "sub": "one"}}
    monkeypatch.setattr("judger.server.accounts.provider._client", lambda *_: client)
    client.userinfo.return_value = claims = {"sub": "one", "email": "s1@example.edu"}
    assert who_returned(Mock()) == (ISSUER, "one", claims)
    claims["sub"] = "two"
    with pytest.raises(Refused, match="does not work"):
        who_returned(Mock())


def test_settings_that_cannot_work_are_refused(contest):
    with pytest.raises(CallerError, match="needs `oidc_client_id`"):
        change(oidc_issuer=ISSUER)
    with pytest.raises(CallerError, match="should be like https"):
        change(oidc_issuer="http://id.example.edu", **CLIENT)
    assert "oidc" not in Client().get("/sign-in/").text


def test_a_silent_provider_is_named_and_left_alone_for_a_while(contest, monkeypatch):
    monkeypatch.setattr("judger.server.accounts.provider._SECONDS", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        change(oidc_issuer=f"http://127.0.0.1:{silent.getsockname()[1]}", **CLIENT)
        for _ in range(2):
            reply = Client().get("/oidc/")
            assert (reply.status_code, "or use a password" in reply.text) == (503, True)
        silent.setblocking(False)
        silent.accept()[0].close()
        with pytest.raises(BlockingIOError):
            silent.accept()
    assert Client().get("/oidc/return?code=1&state=2").status_code == 403


@pytest.fixture
def provider():
    require(os.environ.get("JUDGER_TEST_OIDC_PROVIDER"), "needs npm's oidc-provider, as .ci/run installs it")
    command = ["node", Path(__file__).parent / "provider.mjs"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        yield process
        process.kill()


def at_the_provider(page, name):
    page.locator("[name=login]").fill(name)
    page.locator("[name=password]").fill("any")
    page.get_by_role("button", name="Sign-in").click()
    page.get_by_role("button", name="Continue").click()


@pytest.mark.slow
def test_people_sign_in_at_a_real_provider_under_a_path(provider, browser_tab, database_url):
    address = f"http://127.0.0.1:{(port := free_port())}/ai-2027"
    issuer = provider.stdout.readline().strip()
    print(address, file=provider.stdin, flush=True)
    settings = CLIENT | {"oidc_issuer": issuer, "oidc_domain": "example.edu", "oidc_name": "Example"}
    settings |= {"sign_up": "roster", "address": address}
    Path("contest").mkdir()
    text = "".join(f'{key} = "{value}"\n' for key, value in settings.items()) + "house_bots = []\n"
    (file := Path("contest/contest.toml")).write_text(text)
    Path("roster.csv").write_text("username,team\ns1001,Red\nunverified,Blue\n")
    new_page = browser_tab.context.browser.new_page

    def signing_in(name, path="/sign-in/"):
        (page := new_page()).goto(address + path)
        page.get_by_role("link", name="Sign in with Example").click()
        at_the_provider(page, name)
        return page

    with Server("contest", "--game", BIDS, port=port) as server:
        (olga := new_page()).goto(server.organiser_link)
        for field, value in {"username": "olga", "password1": PASSWORD, "password2": PASSWORD}.items():
            olga.locator(f"[name={field}]").fill(value)
        olga.get_by_role("button", name="Create it").click()
        olga.wait_for_url(f"{address}/organiser/")
        olga.goto(f"{address}/organiser/roster/")
        olga.locator("[type=file]").set_input_files("roster.csv")
        olga.locator("main button").click()
        olga.get_by_role("button", name="Apply the roster").click()
        olga.locator("[download]").wait_for()

        student = signing_in("s1001")
        student.wait_for_url(f"{address}/start/")
        student.get_by_role("link", name="Account", exact=True).first.click()
        expect(student.locator("main")).to_contain_text("Red: s1001")
        for name, words in {"unverified": "not verified", "olga": "sign in with its password"}.items():
            expect(signing_in(name).get_by_role("alert")).to_contain_text(words)

        olga.goto(f"{address}/account/")
        olga.get_by_role("button", name="Connect").click()
        at_the_provider(olga, "o.petrova")
        expect(olga.get_by_role("status")).to_have_text("You can now sign in with Example.")
        signing_in("o.petrova", "/organiser/record/").wait_for_url(f"{address}/organiser/record/")

        # An answer counts only in the browser that asked for it.
        (stranger := new_page()).goto(f"{address}/oidc/")
        stranger.goto(f"{address}/oidc/return?code=guess&state=guess")
        expect(stranger.get_by_role("alert")).to_contain_text("another browser")

        file.write_text(file.read_text().replace("CLIENT-SECRET", "CLIENT-SECRET-2"))
        wait_until(lambda: "oidc_client_secret changed" in olga.goto(f"{address}/organiser/record/").text())
        assert "CLIENT-SECRET" not in olga.content()
        expect(signing_in("s1001").get_by_role("alert")).to_contain_text("does not work just now")
    assert "invalid_client" in (log := server.errors.read_text())
    assert "CLIENT-SECRET" not in log
