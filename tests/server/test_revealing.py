"""Hidden results change nothing that a team or a visitor can fetch, and a presenter reveals them."""

import gzip
import re
import shutil
from contextlib import closing
from itertools import count, product
from unittest.mock import patch

import pytest
from django.contrib.auth.hashers import PBKDF2PasswordHasher
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import URLResolver, get_resolver
from playwright.sync_api import expect

from judger.api import read_run
from judger.runs.folder import open_store
from judger.server.accounts.models import Team, Token, User
from judger.server.events.rounds import view_of
from judger.server.events.schedule import current
from judger.server.ladder.models import Match
from tests.server.live import Server
from tests.server.support import (
    PASSWORD,
    organiser,
    person,
    revealed,
    run_ladder,
    schedule,
    seeded,
    using,
)
from tests.server.test_events import press

pytest_plugins = ["tests.browser"]
pytestmark = pytest.mark.slow

LUCKY = {"house": "entrants", "options": {"luck": 99}}
EVENTS = {
    "cup": LUCKY | {"format": "knockout"},
    "swiss": LUCKY | {"format": "swiss", "rounds": 2},
    "decider": LUCKY | {"after": "cup", "top": 2},
}


@pytest.fixture(scope="module")
def season(templates, tmp_path_factory):
    """A contest whose events are played and hidden. Each has four entrants, or the best two of those."""
    folder = shutil.copytree(templates / "played", tmp_path_factory.mktemp("season") / "contest")
    with using(folder), seeded("season"):
        for key, terms in EVENTS.items():
            schedule(key, **terms)
        run_ladder()
    return folder


def play_otherwise(key, kept_rounds, luck):
    """Plays an event's later rounds anew, with other deals."""
    event = current(key)
    with open_store(event.run) as store, store.db:
        for games in store.sets("coalesce(round, 1) > ?", kept_rounds):
            for fixture in games.fixtures():
                store.forget(fixture)
    event.change(state="playing")
    with patch("judger.runs.coordinator.game_seed", lambda *_: next(luck)):
        run_ladder()


def routes(patterns, prefix=""):
    for pattern in patterns:
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, prefix + str(pattern.pattern))
        elif not prefix.startswith("admin"):
            yield prefix + str(pattern.pattern)


def addresses():
    """Lists every address of the server, with all the ids and names that an event's games could have."""
    last = Match.objects.filter(set__event=None).latest("pk").pk
    games = [f"{a}v{b}-{n}" for a in range(1, 5) for b in range(1, 5) if a != b for n in (1, 3)]
    site = [
        "index.html",
        "bot-1.html",
        "round-2.html",
        "../rounds/2.json",
        "games/1v2-1.js",
        "games/2v1-1.js",
    ]
    teams = list(Team.objects.values_list("pk", flat=True))
    for route in routes(get_resolver().url_patterns):
        values = {
            "slug": [*EVENTS, "cup.2"],
            "name": site if "site" in route else games,
            "pk": range(last + 1, last + 14) if "games" in route else teams,
            "team": teams,
        }
        parts = re.split(r"<(?:\w+:)?(\w+)>", route)
        choices = [values.get(part, ["1"]) if n % 2 else [part] for n, part in enumerate(parts)]
        if not re.match("organiser|starter|welcome|password", route):
            yield from ("/" + "".join(map(str, chosen)) for chosen in product(*choices))
    yield from (f"/events/{key}/?all" for key in EVENTS)
    for team, kind in product(teams, ("", "&kind=event")):
        yield from (f"/games/?team={team}{kind}", f"/api/games?team={team}{kind}")


_CLOCKS_AND_TOKENS = re.compile(rb'\d{4}-\d\d-\d\d[T ][\d:.]+|csrf[\w-]*"?(=|: | value=)"\w+"|csrf-\w+=\w+')


def all_that_is_seen():
    seen = {}
    for who in ("", "ann-login"):
        browser = person(who) if who else Client()
        headers = {"Authorization": "Bearer judger_token"} if who else {}
        if who:
            with patch("secrets.token_hex", lambda _: "token"):
                Token.issue(browser.user)
        for address in addresses():
            reply = browser.get(address, headers=headers)
            assert reply.status_code < 500, address
            if (content := reply.getvalue()).startswith(b"\x1f\x8b"):  # its header has the time
                content = gzip.decompress(content)
            content = _CLOCKS_AND_TOKENS.sub(b"", revealed(content))
            seen[who, address] = reply.status_code, reply.get("Location"), reply.get("Last-Modified"), content
    return seen


def results():
    runs = [read_run(current(key).run) for key in EVENTS]
    return [[(row.name, row.rank, row.wins) for row in run.standings] for run in runs]


@pytest.mark.parametrize("shown", [None, 1])
def test_nothing_that_can_be_fetched_depends_on_hidden_results(season, shown):
    seen, outcomes, luck = [], [], count(7)
    for world in ("one", "other"):
        with using(shutil.copytree(season, world)):
            while world == "other" and any(a == b for a, b in zip(results()[:2], outcomes[0], strict=False)):
                for key in ("cup", "swiss"):
                    play_otherwise(key, shown or 0, luck)
            if world == "other":  # its entrants are what it could give away
                current("decider").change(state="waiting", entrants=[], standings=[], ladder=[])
            outcomes.append(results())
            if shown:
                for key in ("cup", "swiss"):
                    press(key, "reveal", rounds=shown)
            assert ("Reveal cup first" in press("decider", "reveal", 409)) == (world == "one")
            with patch("judger.server.events.entrants.begin"):
                run_ladder()
            seen.append(all_that_is_seen())
            assert Match.objects.exclude(set__event=None).exists() == bool(shown)
    assert seen[0].keys() == seen[1].keys()
    assert [place for place in seen[0] if seen[0][place] != seen[1][place]] == []


def test_rounds_are_revealed_in_order_and_can_be_taken_back(season):
    with using(shutil.copytree(season, "contest")):
        ann, cup = person("ann-login"), current("cup")
        games = {
            round: sum(len(one["cards"]) for one in view_of(cup.run, 2)["columns"][:round])
            for round in range(3)
        }
        for rounds, state in ((1, "showing"), (9, "revealed"), (0, "showing")):
            press("cup", "reveal", rounds=rounds)
            run_ladder()
            listed = Match.objects.filter(set__event=cup.pk, is_secret=False)
            tables = {frozenset(match.set.versions) for match in listed}
            assert (current("cup").state, len(tables)) == (state, games[min(rounds, 2)])
            feedback = ann.get(f"/events/cup/feedback/{ann.team.pk}.zip")
            assert (feedback.status_code == 200) == (state == "revealed")
        press("cup", "reveal", 400, rounds="all")
        for key in ("cup", "decider"):
            press(key, "reveal")
        assert "Hide that first" in press("cup", "hide", 409)
        with CaptureQueriesContext(connection) as queries:
            assert ann.get("/events/cup/position").text == f"{cup.pk} 2 2"
        assert len(queries) == 1


def test_games_that_are_taken_back_return_as_they_were(season):
    with using(shutil.copytree(season, "contest")):
        queries = ["", *(f"team={team.pk}" for team in Team.objects.all())]
        addresses = [f"/api/games?{query}" for query in queries]

        def lists(rounds, settle=run_ladder):
            press("swiss", "reveal", rounds=rounds)
            settle()
            return [Client().get(address).json()["games"] for address in addresses]

        none, first, both = map(lists, range(3))
        assert lists(1, settle=lambda: None) == first != both
        for browser in (Client(), organiser()):
            assert browser.get(f"/games/{both[0][0]['id']}/").status_code == 404
        assert "data-game" not in organiser().get("/games/?secret=on").text
        assert (lists(0), lists(2)) == (none, both)


def test_a_presenter_shows_a_final_by_keys_and_spectators_follow(season, page, monkeypatch):
    monkeypatch.delenv("DATABASE_URL", raising=False)
    monkeypatch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")  # Playwright keeps an event loop running
    with using(shutil.copytree(season, "contest")) as contest, Server(contest.path) as server:
        password = PBKDF2PasswordHasher().encode(PASSWORD, "salt", iterations=1)
        User.objects.filter(pk=organiser().user.pk).update(password=password)
        page.goto(f"{server.address}/organiser/events/cup/present")
        page.get_by_label("User name").fill("olga")
        page.get_by_label("Password").fill(PASSWORD)
        page.keyboard.press("Enter")
        page.wait_for_url(f"{server.address}/organiser/events/cup/present")
        with closing(page.context.browser.new_context()) as hall:
            (phone := hall.new_page()).goto(f"{server.address}/events/cup/")
            expect(phone.locator("#stage")).to_contain_text("Nothing is revealed")
            page.keyboard.press("ArrowRight")
            for watcher in (page, phone):
                expect(watcher.locator("#stage")).to_contain_text("The draw")
            page.keyboard.press("ArrowDown")
            page.keyboard.press("Enter")
            second = view_of(current("cup").run, 0)["columns"][0]["cards"][1]
            for watcher, side in product((page, phone), second["sides"]):
                expect(watcher.frame_locator("#game").locator("#seats")).to_contain_text(side["name"])
            assert "-OF-" not in revealed(phone.frames[1].content().encode()).decode(errors="replace")
            for key in ("Escape", "ArrowRight", "ArrowRight"):
                page.keyboard.press(key)
            winner = current("cup").standings[0]["name"]
            expect(page.locator(".heading")).to_contain_text(f"{winner} wins")
            expect(phone.locator("#standings tbody tr").first).to_contain_text(winner)
            assert page.evaluate("document.documentElement.scrollHeight <= innerHeight")
            page.keyboard.press("ArrowLeft")
            expect(phone.locator("#standings")).to_have_count(0)
        page.goto("about:blank")
