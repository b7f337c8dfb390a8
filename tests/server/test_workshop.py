"""Drafts and practice games, as the workshop's script asks for them."""

import io
import itertools
import os
import zipfile
from datetime import timedelta
from pathlib import Path

import pytest
from django.test import Client
from django.utils import timezone
from django.utils.http import urlsafe_base64_encode

from judger.bots.cache import cache_folder
from judger.games import find_game
from judger.server.accounts.links import password_tokens
from judger.server.contest import folder
from judger.server.in_force import open_contest
from judger.server.ladder.models import Fault, Match
from judger.server.submissions.models import Submission
from judger.server.workshop.models import Draft, Practice
from judger.server.workshop.places import place_to_mend, places_in
from judger_logic.matchlog import read_log
from tests.server.live import BIDS, bot
from tests.server.support import (
    PASSWORD,
    change,
    ladder,
    pass_the_deadline,
    person,
    revealed,
    run_ladder,
    step,
)
from tests.support import require

_stamps = itertools.count(1)


class Tab:
    """Does what the workshop's script does, for one person."""

    def __init__(self, name="ann", team="Ants", language="python"):
        self.browser, self.address = person(name, team), f"/workshop/{language}/"
        assert self.browser.get(self.address).status_code == 200
        self.id, self.stamps = next(_stamps), self.saved_stamps()

    def state(self, **query):
        return self.browser.get(f"{self.address}state", query).json()

    def saved_stamps(self):
        return {name: file["stamp"] for name, file in self.state()["files"].items()}

    def text(self, name="starter.py"):
        return self.state(text=name)["files"][name]["text"]

    def post(self, action, **body):
        return self.browser.post(self.address + action, body, content_type="application/json")

    def save(self, text, name="starter.py", stamp=None):
        text, stamp = text if isinstance(text, str) else text.decode(), stamp or f"{self.id}:{next(_stamps)}"
        reply = self.post("save", name=name, text=text, base=self.stamps.get(name, ""), stamp=stamp)
        if reply.status_code == 200:
            self.stamps[name] = stamp
        return reply

    def play(self, **choices):
        reply = self.post("play", **choices)
        assert reply.status_code == 200, reply.text
        run_ladder()
        return self.state()["practice"]

    def house(self):
        return self.state()["rivals"][0]["id"]


def test_a_new_account_lands_on_start_and_is_led_to_a_team(contest):
    form = {"username": "ann", "password1": PASSWORD, "password2": PASSWORD}
    page = Client().post("/sign-up/", form, follow=True)
    assert page.request["PATH_INFO"] == "/start/"
    assert "Write a bot for Bids" in page.text and 'href="/workshop/python/"' in page.text

    user, bob = person("bob").user, Client()
    user.refresh_from_db()
    asking = bob.get(
        f"/password/{urlsafe_base64_encode(b'%d' % user.pk)}/{password_tokens.make_token(user)}/"
    ).url
    page = bob.post(asking, {"new_password1": PASSWORD, "new_password2": PASSWORD}, follow=True)
    assert page.request["PATH_INFO"] == "/start/" and "Save my team" in page.text
    assert bob.get("/workshop/python/").url == "/start/"
    assert bob.post("/account/", {"team_name": "Bees"}).url == "/start/"
    assert bob.get("/workshop/cobol/").status_code == 404


def test_a_file_is_changed_only_by_a_tab_that_has_seen_its_latest_text(contest):
    ann, bob = Tab(), Tab("bob")
    assert ann.text() == (BIDS / "samples/starter.py").read_text()
    assert ann.save("ann's\0 🐜\r\n").status_code == 200
    assert bob.save("bob's").status_code == 409
    assert bob.post("delete", name="starter.py", base=bob.stamps["starter.py"]).status_code == 409
    assert bob.post("submit", stamps=bob.stamps).status_code == 409
    assert bob.text() == "ann's\0 🐜\r\n"
    assert (bob.save("", "new.py").status_code, ann.save("", "new.py").status_code) == (200, 409)
    assert Tab("eve", "Eels").text() != ann.text()


def test_a_save_may_come_twice_or_late_and_its_reply_may_be_lost(contest):
    ann = Tab()
    base = dict(ann.stamps)
    for text, stamp in (("one", "t:1"), ("ten", "t:10"), ("ten", "t:10"), ("two", "t:2")):
        ann.stamps = dict(base)
        assert ann.save(text, stamp=stamp).status_code == 200
    assert ann.text() == "ten"


def test_names_and_sizes_have_limits_and_a_refusal_loses_nothing(contest):
    ann = Tab()
    assert ann.save("kept", "lib/my file.py").status_code == 200
    names = [
        "",
        "../x",
        "/x",
        "a//b",
        "a/..",
        "a\\b",
        "a\0",
        "a\n",
        ".git/x",
        "x" * 101,
        "é" * 100 + "/x",
        *(".. /x", "x.", "aux.h", "lib/NUL"),  # as Windows reads them
    ]
    for name in [*names, "STARTER.py", "lib", "starter.py/x", "kept"]:
        assert ann.save("", name).status_code == 400, name
        assert ann.post("rename", name="bot.toml", new_name=name).status_code == 400, name
    assert ann.state()["files"].keys() == {"bot.toml", "starter.py", "lib/my file.py"}
    for size in (250_001, 3_000_000):
        assert "at most 250 kB" in ann.save("x" * size, "big").json()["detail"]
    assert [ann.save("x" * 250_000, f"{n}.txt").status_code for n in range(4)] == [200, 200, 200, 413]
    assert ann.post("save", name=1).status_code == ann.post("play", rival=2**64).status_code == 400


def test_going_back_to_the_starter_keeps_what_was_written_outside_the_bot(contest):
    ann = Tab()
    starter = ann.text()
    ann.save("mine")
    ann.post("start-again")
    assert (ann.text(), ann.text("kept/1-starter.py")) == (starter, "mine")
    archive = ann.browser.get("/workshop/python/mybot.zip").getvalue()
    assert zipfile.ZipFile(io.BytesIO(archive)).namelist() == ["bot.toml", "starter.py"]


@pytest.mark.parametrize("they_have_one", [False, True])
def test_someone_who_joins_another_team_takes_their_draft_along(contest, they_have_one):
    ann, bob = Tab(), Tab("bob", "Bees").browser if they_have_one else person("bob", "Bees")
    ann.save("mine")
    ann.browser.post("/account/", {"team_code": bob.team.join_code})
    assert ann.browser.get("/workshop/").url == "/workshop/python/"
    assert ann.text("kept/1-starter.py" if they_have_one else "starter.py") == "mine"


def test_a_draft_that_nobody_wrote_in_goes_with_its_team(contest):
    ann, bob = Tab(), Tab("bob", "Bees")
    ann.browser.post("/account/", {"team_code": bob.browser.team.join_code})
    ann.browser.get("/workshop/")
    assert Draft.objects.get().team == bob.browser.team


def test_a_tab_that_was_left_open_reaches_no_draft_of_whoever_signs_in_next(contest):
    ann, bob = Tab(), Tab("bob", "Bees")
    bob.browser.defaults["HTTP_X_DRAFT"] = str(ann.browser.team.drafts.get().pk)
    assert bob.save("ann's").status_code == bob.browser.get(f"{bob.address}state").status_code == 404


def test_practice_shows_only_the_drafts_side_and_changes_nothing_even_after_the_deadline(contest):
    Path("house.py").write_bytes(bot(0, "HOUSE", "raise KeyError('CRASH-OF-HOUSE')"))
    change(house_bots=[os.path.abspath("house.py")])
    open_contest()
    run_ladder()
    ann, before = Tab(), (Match.objects.count(), Submission.objects.count())
    pass_the_deadline()
    ann.save("BID = 50", "lib/bid.py")
    ann.save(bot("BID", "ANN", "from lib.bid import BID"))
    first = ann.play(rival=ann.house())
    assert first["result"].startswith("Your draft won") and not first["problem"]
    replay = ann.browser.get(first["replay"])
    assert replay["Content-Security-Policy"] == "frame-ancestors 'self'"
    assert b"PRINT-OF-ANN" in (shown := revealed(replay.content) + repr(first).encode())
    assert b"OF-HOUSE" not in shown and b"CARD-OF-SEAT-%d" % (1 - Practice.objects.get().seat) not in shown

    again, other = ann.play(rival=ann.house(), again=first["id"]), ann.play(rival=ann.house())
    assert (again["seed"], again["result"]) == (first["seed"], first["result"])
    assert other["seed"] != first["seed"]
    assert (Match.objects.count(), Submission.objects.count()) == before
    assert "after the deadline" in ann.post("submit", stamps=ann.stamps).json()["detail"]

    eve = Tab("eve", "Eels")
    assert eve.post("play", again=first["id"]).status_code == 404
    assert eve.browser.get(first["replay"]).status_code == 404
    change(deadline=None, opens=timezone.now() + timedelta(days=1))
    assert "when the contest opens" in eve.post("play").json()["detail"]


def test_a_submitted_draft_is_a_version_that_only_its_team_may_practise_against(contest):
    ann = Tab()
    ann.save(bot(7, "V1"))
    ann.post("submit", stamps=ann.stamps)
    run_ladder()
    version = ann.state()["version"]
    assert (version["number"], version["isActive"]) == (1, True)
    assert ann.state()["rivals"][-1] == {"id": version["id"], "name": "Your v1"}
    ann.save(bot(1, "ANN", "1 / 0"))
    practice = ann.play(rival=version["id"])
    assert "ZeroDivisionError" in practice["problem"]
    assert (practice["toMend"]["file"], practice["toMend"]["line"]) == ("starter.py", 5)
    assert b"PRINT-OF-V1" in revealed(ann.browser.get(practice["replay"]).content)
    assert Tab("eve", "Eels").post("play", rival=version["id"]).status_code == 404


def test_a_fault_of_the_game_is_told_to_the_organiser_alone(contest):
    ann = Tab()
    ann.save(bot("'break'"))
    practice = ann.play()
    assert "no fault of yours" in practice["problem"] and "referee broke" not in repr(practice)
    assert "referee broke" in Fault.objects.get().message


def test_a_new_game_ends_an_endless_build_and_old_games_leave_the_disk(contest):
    ann = Tab()
    manifest = ann.text("bot.toml")
    ann.save('build = "sleep 50"\nrun = "true"', "bot.toml")
    endless = ann.post("play").json()["id"]
    with ladder() as running:
        while not list(folder().drafts.glob("*/bot.toml")):
            running.turn(0.05)
        ann.save(manifest, "bot.toml")
        for bid in range(4):
            ann.save(bot(bid, "NO-OTHER-TEST"))
            ann.post("play")
            while step(running):
                pass
            if not bid:
                assert Practice.objects.get(pk=endless).result == "A newer game took its place."
                first = Practice.objects.latest("pk").hash
    kept = Practice.objects.order_by("pk")
    assert len(kept) == 3 and sorted(folder().practice.iterdir()) == [one.log for one in kept]
    assert os.listdir(folder().drafts) == [kept.last().hash]
    assert not list(cache_folder("builds").glob(f"{first}*"))
    change(log_budget_mb=0)
    run_ladder()
    assert not ann.state()["practice"]["replay"] and not os.listdir(folder().practice)


def test_a_game_that_was_replaced_as_it_waited_for_a_worker_is_never_played(contest):
    ann = Tab()
    replaced = Practice.objects.filter(pk=ann.post("play").json()["id"])
    with ladder() as running:
        running.look()
        running.give_work()
        while replaced.get().state != "playing":
            running.collect_aside(1)
        ann.post("play")
        running.look()
        running.give_work()
        assert ann.state()["practice"]["state"] == "building"


@pytest.mark.parametrize("seed", [2, 3])  # in the second seat, its twin crashes before it has moved
def test_refused_moves_are_told_and_a_traceback_names_no_folder_of_the_server(contest, monkeypatch, seed):
    monkeypatch.setattr("judger.server.workshop.practice.random_seed", lambda: seed)
    change(house_bots=[])
    open_contest(find_game("miracle"))
    ann = Tab()
    mistakes = "self.move(99, (0, 0, 0))\n        self.move(98, (0, 0, 0))\n        self.perform(None)"
    ann.save(ann.text("main.py").replace("while True:", f"{mistakes}\n        while True:"), "main.py")
    practice = ann.play()
    assert "The game refused 2 of its messages" in practice["result"]
    assert 'File "<sdk>/judger_sdk/' in practice["output"] and 'File "/' not in practice["output"]
    assert practice["problem"].endswith(f"(main.py, line {practice['toMend']['line']})")


def test_a_game_that_was_cut_off_is_played_after_a_restart(contest):
    ann = Tab()
    ann.post("play")
    with ladder() as running:
        running.look()
        running.give_work()
    assert ann.state()["practice"]["state"] == "building"
    run_ladder()
    assert ann.state()["practice"]["replay"]


@pytest.mark.parametrize(("seats", "words"), [(1, "Your draft scored 5."), (3, "Your draft drew")])
def test_practice_has_the_contests_seats_words_and_maps(contest, seats, words):
    Path("game/maps").mkdir(parents=True)
    for name in ("east", "west", "secret"):
        Path(f"game/maps/{name}.txt").write_text(name)
    options = 'options={"luck": Option(0, range(9), "luck"), "sky": Option("day", ["day", "night"], "sky")}'
    rules = (BIDS / "referee.py").read_text().partition("GAME =")[0]
    Path("game/referee.py").write_text(
        f'{rules}GAME = Game("Bids", Bids, seats=range(1, 4), maps="maps", {options})'
    )
    change(game=os.path.abspath("game"), seats=seats, options={"sky": "night"}, maps=["east", "west"])
    open_contest()
    ann = Tab()
    assert ann.text("main.py") == ""  # the game has no starter
    ann.save(bot(5), "main.py")
    assert ann.post("play", map="secret").status_code == 404
    assert ann.play(map="west")["result"].startswith(words)
    header = next(read_log(Practice.objects.get().log))
    assert (header["map"], header["options"]["sky"], len(header["players"])) == ("west", "night", seats)


FILES = ["main.py", "random.py", "main.cpp", "game.hpp", "src/main.rs"]


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        (
            ' File "main.py", line 9\n File "random.py", line 4\n'
            ' File "/usr/lib/python3/random.py", line 300',
            ("random.py", 4),
        ),
        ("main.cpp:3:1: warning: unused\ngame.hpp:7:2: error: no\nmain.cpp:8:5: note: here", ("main.cpp", 8)),
        ("warning: unused\n --> src/main.rs:2:1\nerror[E0308]: no\n --> src/main.rs:9:3", ("src/main.rs", 9)),
        ("at 12:30, in other.py:3", None),
    ],
)
def test_the_place_to_mend_is_in_the_teams_own_files_and_no_warning(message, expected):
    place = place_to_mend(message, places_in(message, FILES), set(FILES) - {"game.hpp"})
    assert (place and place[:2]) == expected


CRASHES = {
    "python": ("position = ", "[][0]; "),
    "cpp": ("return game::Place", "*(volatile int*)0 = 1; "),
    "java": ("return new Game", "int[] none = {}; none[0] = 1; "),
    "rust": ("game::Place {\n            cell", "Vec::<i32>::new().pop().unwrap(); "),
    "go": ("return game.Place", "_ = message.Board[99]; "),
    "js": ("return new game", "null.cell; "),
}


@pytest.mark.slow
@pytest.mark.parametrize("language", CRASHES)
def test_a_syntax_error_and_a_crash_lead_to_their_line(contest, language):
    change(house_bots=[])
    open_contest(find_game("diamond"))
    require(
        f"/workshop/{language}/" in person("ann", "Ants").get("/start/").text, f"needs {language}'s tools"
    )
    ann, (where, crash) = Tab(language=language), CRASHES[language]
    entry = ann.browser.team.drafts.get().entry
    before, _, after = ann.text(entry).partition(where)
    for mistake in ("1 + * ;", crash):
        ann.save(before + mistake + where + after, entry)
        practice = ann.play()
        assert practice["toMend"], practice
        assert (practice["toMend"]["file"], practice["toMend"]["line"]) == (entry, before.count("\n") + 1)
    assert practice["problem"].startswith("It crashed.")
