"""Every URL, as a stranger, a rival, the owner, an assistant and the organiser."""

import io
import re

import pytest
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse

from judger.server.accounts.models import Division, Token
from judger.server.announcements.models import Announcement
from judger.server.contest import folder
from judger.server.durable import write_safely
from judger.server.events.models import Event
from judger.server.ladder.models import GameSet, Match
from judger_logic.matchlog import read_log
from tests.server.support import assistant, change, organiser, person, revealed

OWNER, TEAMS, STAFF, ORGANISER, NOBODY = "owner", "rival owner", "assistant organiser", "organiser", ""
ANYONE, USERS, INSIDERS = f"stranger {TEAMS} {STAFF}", f"{TEAMS} {STAFF}", f"owner {STAFF}"

# Who gets through, the method, and the arguments. The owner is Ann, and `match` is against a house bot.
URLS = {
    "leaderboard": (ANYONE, "get"),
    "standings": (ANYONE, "get"),
    "style": (ANYONE, "get"),
    "rules": (ANYONE, "get"),
    "start": (USERS, "get"),
    "workshop": (USERS, "get"),
    "draft": (USERS, "get", "python"),
    **{f"draft-{name}": (USERS, "get", "python") for name in ("state", "download")},
    **{
        f"draft-{name}": (USERS, "post", "python")
        for name in ("save", "keep", "rename", "delete", "start-again", "play", "submit")
    },
    "practice": (INSIDERS, "get", "practice"),
    "starter": (ANYONE, "get", "python"),
    "game-download": (NOBODY, "get"),
    "wheel": (NOBODY, "get", "judger-0.3.0-py3-none-any.whl"),
    "laptop-sign-in": (USERS, "get", "0" * 68),
    "team": (ANYONE, "get", "team"),
    "rivals": (ANYONE, "get", "team"),
    "comparisons": (INSIDERS, "get", "team"),
    "compare": (TEAMS, "post"),
    "stop-comparison": (TEAMS, "post"),
    "choose-division": (TEAMS, "post", "division"),
    "divisions": (ORGANISER, "get"),
    "division": (ORGANISER, "get", "division"),
    "remove-division": (ORGANISER, "post", "division"),
    "challenge": (TEAMS, "post", "house"),
    "games": (ANYONE, "get"),
    "game": (ANYONE, "get", "match"),
    "log": (INSIDERS, "get", "match"),
    "submissions": (USERS, "get"),
    "submission": (INSIDERS, "get", "failed"),
    "download": (INSIDERS, "get", "version"),
    "activate": (OWNER, "post", "version"),
    "events": (ANYONE, "get"),
    "event": (ANYONE, "get", "event"),
    "event-position": (ANYONE, "get", "event"),
    "event-screen": (ANYONE, "get", "event"),
    "event-game": (NOBODY, "get", "event", "1v2-1"),
    "event-maps": (NOBODY, "get", "event"),
    "event-site": (ORGANISER, "get", "event", "index.html"),
    "event-feedback": (ORGANISER, "get", "event", "team"),
    "announcements": (ANYONE, "get"),
    "announce": (ORGANISER, "get"),
    "read-announcements": (ANYONE, "post", "announcement"),
    "remove-announcement": (ORGANISER, "post", "announcement"),
    "record": (ORGANISER, "get"),
    "oidc": (NOBODY, "get"),
    "oidc-connect": (NOBODY, "post"),
    "oidc-return": (NOBODY, "get"),
    "sign-up": (ANYONE, "get"),
    "sign-in": (ANYONE, "get"),
    "sign-out": (ANYONE, "post"),
    "first-organiser": (NOBODY, "get", "guess"),
    "set-password": (NOBODY, "get", "MQ", "guess"),
    "account": (USERS, "get"),
    "change-password": (USERS, "get"),
    "team-code": (TEAMS, "post"),
    "new-token": (USERS, "post"),
    "revoke-token": (OWNER, "post", "token"),
    "organiser": (STAFF, "get"),
    "clear-faults": (ORGANISER, "post"),
    "settings": (ORGANISER, "get"),
    "people": (STAFF, "get"),
    "reset-password": (STAFF, "post", "user"),
    "roster": (ORGANISER, "get"),
    "team-versions": (STAFF, "get", "team"),
    "disqualify": (ORGANISER, "post", "team"),
    "retry-upload": (STAFF, "post", "failed"),
    "again": (ORGANISER, "get"),
    "again-one": (ORGANISER, "post", "match"),
    "manage-events": (ORGANISER, "get"),
    "new-event": (ORGANISER, "get"),
    "edit-event": (ORGANISER, "get", "event"),
    "change-event": (ORGANISER, "post", "event"),
    "present-event": (ORGANISER, "get", "event"),
    "event-marks": (ORGANISER, "get", "event"),
    "gradebook": (ORGANISER, "get"),
    "event-sources": (ORGANISER, "get", "event"),
    "order-sources": (ORGANISER, "post", "event"),
    "download-sources": (NOBODY, "get", "event"),  # until it is prepared
    "admin-sign-in": (NOBODY, "get"),
    "admin-password": (USERS, "get"),
    "admin:login": (NOBODY, "get"),
    "admin:index": (STAFF, "get"),
    "admin:logout": (ANYONE, "post"),
    "admin:password_change": (USERS, "get"),
    "admin:password_change_done": (STAFF, "get"),
    "admin:autocomplete": (NOBODY, "get"),
    "admin:jsi18n": (STAFF, "get"),
    "admin:view_on_site": (NOBODY, "get", "1", "1"),
    "admin:app_list": (ORGANISER, "get", "accounts"),
    **{
        f"admin:accounts_{model}_{action}": (who, "get", *[model] * has_id)
        for model in ("user", "team")
        for action, who, has_id in [
            ("changelist", ORGANISER, False),
            ("add", NOBODY, False),
            ("change", ORGANISER, True),
            ("history", ORGANISER, True),
            ("delete", NOBODY, True),
        ]
    },
    "api:openapi-json": (ANYONE, "get"),
    "api:openapi-view": (ANYONE, "get"),
    "api:api-root": (NOBODY, "get"),
    "api:contest": (ANYONE, "get"),
    "api:account": (USERS, "get"),
    "api:terms": (USERS, "get"),
    "api:contest_files": (USERS, "get"),
    "api:starter": (USERS, "get", "python"),
    "api:teams": (ANYONE, "get"),
    "api:leaderboard": (ANYONE, "get"),
    "api:submit": (USERS, "upload"),
    "api:submissions": (USERS, "get"),
    "api:submission": (INSIDERS, "get", "failed"),
    "api:list_games": (ANYONE, "get"),
    "api:log": (INSIDERS, "get", "match"),
    "api:challenge": (TEAMS, "post", "house"),
}
PUBLISHED = {"event": ANYONE, "event-screen": ANYONE, "event-site": ANYONE, "event-feedback": INSIDERS}
WITHOUT_AN_ACCOUNT = "style sign-up sign-in sign-out admin:logout api:openapi-json api:openapi-view"


def names(patterns, prefix=""):
    for pattern in patterns:
        if isinstance(pattern, URLResolver):
            yield from names(pattern.url_patterns, prefix + f"{pattern.namespace}:" * bool(pattern.namespace))
        elif pattern.name or prefix != "admin:":  # the admin's nameless ones only redirect
            yield prefix + str(pattern.name)


def test_the_walk_knows_every_url():
    assert set(names(get_resolver().url_patterns)) == URLS.keys()


def seed_of(match):
    return next(read_log(folder().log(match.pk)))["seed"]


class Walk:
    def __init__(self):
        self.people = {
            "rival": person("bob-login"),
            "owner": (ann := person("ann-login")),
            "assistant": assistant(),
            "organiser": organiser(),
        }
        self.tokens = {who: Token.issue(browser.user) for who, browser in self.people.items()}
        own = Match.objects.filter(players__version__team=ann.team)
        self.match = own.filter(players__version__team__is_house=True).first()
        self.seat = self.match.players.get(version__team=ann.team).seat
        for browser in self.people.values():
            browser.get("/workshop/python/")
        ann.team.drafts.get().files.update(content=b"DRAFT-OF-ANN")
        rival = self.match.players.get(seat=1 - self.seat).version
        practice = ann.team.practices.create(rules=self.match.set.rules, rival=rival, seed=1, seat=self.seat)
        write_safely(practice.log, [self.match.log.read_bytes()])
        self.arguments = {
            "python": "python",
            "practice": practice.pk,
            "team": ann.team.pk,
            "user": ann.user.pk,
            "token": ann.user.tokens.get().pk,
            "house": self.match.players.get(seat=1 - self.seat).version.team_id,
            "match": self.match.pk,
            "version": ann.team.submissions.get(number=1).pk,
            "failed": ann.team.submissions.get(number=2).pk,
            "event": "final",
            "announcement": Announcement.objects.create(text="Welcome").pk,
            "division": Division.objects.create(name="Guests", is_open=True).pk,
        }

    def visit(self, who, name):
        """Whether it got through, and all that it was shown. Nothing that it changes is kept."""
        _, method, *arguments = URLS[name]
        address = reverse(name, args=[self.arguments.get(word, word) for word in arguments])
        return self.ask(who, address, method)

    def ask(self, who, address, method="get"):
        with transaction.atomic():
            browser = Client()
            if who in self.people and address.startswith("/api/"):
                browser = Client(headers={"Authorization": f"Bearer {self.tokens[who]}"})
            elif who in self.people:
                browser.force_login(self.people[who].user)
            data = {"file": io.BytesIO(b"pass")} if method == "upload" else {}
            reply = (browser.get if method == "get" else browser.post)(address, data)
            content = revealed(reply.getvalue())
            transaction.set_rollback(True)
        if "/workshop/" in address and reply.status_code in (400, 409):  # only its empty request is refused
            return True, content
        assert reply.status_code in (200, 201, 302, 401, 403, 404), (who, address, content)
        place = reply.headers.get("Location", "")
        needs_a_team = place == "/account/" and who in STAFF
        return reply.status_code < 400 and not (re.search("sign-in|login", place) or needs_a_team), content

    def secrets_from(self, who):
        seeds = [*GameSet.objects.values_list("seed", flat=True), Event.objects.get().seed]
        seeds += map(seed_of, Match.objects.all())
        kept = [rf"\b{seed}\b" for seed in seeds] + ["CARD-OF-SEAT-" + str(1 - self.seat) * (who == "owner")]
        for owner, tag in (("owner", "ANN"), ("rival", "BOB")):
            if who != owner:
                kept += [f"-OF-{tag}", f"{tag.lower()}-login", self.people[owner].team.join_code]
                kept += self.people[owner].team.submissions.values_list("hash", flat=True)
        return re.compile("|".join([*kept, "judger-test-cache"]).encode())


@pytest.mark.parametrize("is_published", [False, True])
def test_each_url_lets_in_only_whom_it_should_and_tells_no_secret(played, is_published):
    walk, wrong = Walk(), []
    if is_published:
        Event.objects.update(state="revealed", revealed=1)
    for who in ANYONE.split():
        secrets = walk.secrets_from(who)
        for name in PUBLISHED if is_published else URLS:
            is_let_in, content = walk.visit(who, name)
            if is_let_in != (who in (PUBLISHED[name] if is_published else URLS[name][0]).split()):
                wrong.append((who, name, is_let_in))
            # Feedback has several games, in which its owner had either seat.
            found = [
                one for one in secrets.findall(content) if not (name == "event-feedback" and b"CARD" in one)
            ]
            if found and who not in STAFF:
                wrong.append((who, name, found))
    assert wrong == []


def test_those_who_may_see_the_secrets_do(played):
    walk = Walk()
    for who in INSIDERS.split():
        for name in ("game", "log"):
            content = walk.visit(who, name)[1]
            assert b"PRINT-OF-ANN" in content
            assert f"CARD-OF-SEAT-{walk.seat}".encode() in content
            assert (str(seed_of(walk.match)).encode() in content) == (who in STAFF)
        assert b"SOURCE-OF-ANN" in walk.visit(who, "download")[1]
        assert b"TRACEBACK-OF-ANN" in walk.visit(who, "submission")[1]


def test_in_a_game_between_teams_each_sees_only_its_own_side(played):
    walk = Walk()
    match = GameSet.objects.get(challenger__isnull=False).matches.earliest("pk")
    for who, own, other in (("owner", b"ANN", b"BOB"), ("rival", b"BOB", b"ANN")):
        for address in (f"/games/{match.pk}/", f"/games/{match.pk}/log"):
            content = walk.ask(who, address)[1]
            assert b"PRINT-OF-" + own in content
            assert b"-OF-" + other not in content
            assert set(re.findall(rb"CARD-OF-SEAT-(\d)", content)) == {b"0" if who == "owner" else b"1"}


def test_no_file_of_a_revealed_event_holds_a_secret_or_leads_out(played):
    walk, event = Walk(), Event.objects.get()
    Event.objects.update(state="revealed", revealed=1)
    files = [path.relative_to(event.run) for path in (event.run / "site").rglob("*.*")]
    assert len(files) > 3
    for file in files:
        is_let_in, content = walk.ask("stranger", f"/events/final/{file}")
        assert is_let_in
        assert not walk.secrets_from("stranger").findall(content), file
    for name in ("../run.sqlite", "%2e%2e/run.sqlite", f"/{played.key_file}", "a%00b", "x" * 300):
        assert Client().get(f"/events/final/site/{name}").status_code in (400, 404)


def test_a_contest_that_is_not_public_shows_strangers_nothing(played):
    walk = Walk()
    Event.objects.update(state="revealed", revealed=1)
    change(public=False, share_game=True)
    assert {name for name in URLS if walk.visit("stranger", name)[0]} == set(WITHOUT_AN_ACCOUNT.split())
    assert all(
        walk.visit("rival", name)[0] for name in ("leaderboard", "api:leaderboard", "game", "game-download")
    )


def test_no_form_acts_without_its_csrf_token_or_on_a_get(played):
    walk = Walk()
    for name, (who, method, *arguments) in URLS.items():
        if method == "post" and not name.startswith("api:"):
            browser = Client(enforce_csrf_checks=True)
            browser.force_login(walk.people[(who or OWNER).split()[-1]].user)
            address = reverse(name, args=[walk.arguments[word] for word in arguments])
            assert (browser.post(address).status_code, browser.get(address).status_code) == (403, 405), name
    assert walk.people["owner"].post("/api/submissions", {"file": io.BytesIO(b"pass")}).status_code == 401
