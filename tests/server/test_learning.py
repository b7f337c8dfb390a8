"""What a team learns from the ladder: its failures, its games of each kind, and which version is better."""

import re
from pathlib import Path

import pytest
from django.test import Client

from judger.games import find_game
from judger.server.in_force import open_contest
from judger.server.ladder import event_games, failures, results
from judger.server.ladder.games import find_games
from judger.server.ladder.models import FailureCount, GameSet, MapResults, Match, Rules, VersionComparison
from judger.server.submissions import versions
from tests.server.live import BIDS, bot
from tests.server.support import (
    change,
    check_counts,
    ladder,
    leaderboard,
    organiser,
    person,
    revealed,
    run_ladder,
    step,
    tried,
    using,
)
from tests.server.test_ladder import active, refitted
from tests.server.test_storage import unpack


def store_crash(version, rival, number, detail):
    """A made-up set in whose first game `version` crashes."""
    played = []
    for seated in ([version, rival], [rival, version]):
        (log := Path(f"{number}-{seated[0].pk}")).write_bytes(b"log")
        players = [{"place": 1 + seat, "score": 0, "verdict": "OK"} for seat in range(2)]
        players[0] |= {"verdict": "RE", "detail": detail} if seated[0] == version else {}
        played.append(results.Played(seated, {"players": players, "reason": "", "fingerprint": number}, log))
    results.store(games := GameSet(rules=Rules.current(), versions=[version.pk, rival.pk], seed=1), played)
    return games


def test_only_a_team_and_staff_see_how_it_fails(played):
    ann, ants = person("ann-login"), active("Ants")
    address, before = f"/teams/{ann.team.pk}/", MapResults.objects.get(version=ants).games
    assert f"failed in none of its {before} rated games" in ann.get(address).text
    details = [
        "exited\nKeyError: 1",
        "exited\n<b>KeyError: 22",
        "exited\nnoise\n<b>KeyError: 3",
        "exited\nOther",
    ]
    sets = [store_crash(ants, active("Bees"), number, detail) for number, detail in enumerate(details)]
    for browser in (ann, organiser()):
        page = browser.get(address).text
        assert f"v1 failed in 4 of its {before + 8} rated games" in page
        assert "It crashed in 4." in page
        assert '/log?seat=0">its log' in page
        assert "noise\n&lt;b&gt;KeyError: 3</pre>" in page
        assert f'/games/{sets[2].matches.earliest("pk").pk}/"><b>Watch that game' in page
    for browser in (Client(), person("bob-login")):
        assert not re.search("KeyError|failed in", browser.get(address).text)
    results.void(sets[0])
    assert f"v1 failed in 3 of its {before + 6} rated games" in ann.get(address).text


def test_endless_kinds_of_failure_take_only_so_many_rows(played, monkeypatch):
    monkeypatch.setattr(failures, "_MOST_KINDS", 2)
    for number, word in enumerate("aabcde"):
        store_crash(active("Ants"), active("Bees"), number, word)
    report = failures.report(Rules.current(), active("Ants").pk)
    assert (FailureCount.objects.count(), report.times, report.example.detail) == (3, 6, "a")


def test_games_of_server_data_1_are_listed_and_counted_with_their_ratings(database_url):
    unpack(BIDS.with_name("contest-1.tar.xz"))
    with using("contest", database_url):
        before = leaderboard()
        open_contest()
        stored = {name: row["rating"] for name, row in before.items()}  # to one decimal
        assert {name: round(row["rating"], 1) for name, row in refitted().items()} == stored
        ants = active("Ants")
        assert find_games(ants.team_id, version=1) == find_games(ants.team_id)
        assert len(find_games(ants.team_id, kind="challenge")) == 2
        counted = MapResults.objects.get(version=ants)
        assert counted.games == before["Ants"]["games"] > 0
        assert counted.wins == len(find_games(ants.team_id, kind="rated", result="win"))


def test_challenges_are_found_from_both_sides(played):
    games = [match.pk for match in Match.objects.exclude(set__challenger=None).order_by("-pk")]
    for browser in (person("ann-login"), person("bob-login")):
        link = re.search(r'href="([^"]*)">All challenges', browser.get(f"/teams/{browser.team.pk}/").text)[1]
        page = browser.get(link.replace("&amp;", "&")).text
        assert list(map(int, re.findall(r'data-game="(\d+)', page))) == games
        assert len(re.findall(r"Ants</a>[^\n]*\(challenger\)", page)) == 2
        assert find_games(browser.team.pk, version=1) == find_games(browser.team.pk)
        assert find_games(browser.team.pk, version=2) == []


def test_an_events_games_join_the_lists_and_no_count(played):
    ann, before, counts = person("ann-login"), refitted(), list(MapResults.objects.values())
    source = Match.objects.exclude(set__challenger=None).earliest("pk")
    players = [{"place": 1, "score": 1, "verdict": "OK"}, {"place": 2, "score": 0, "verdict": "RE"}]
    game = results.Played([active("Ants"), active("Bees")], {"players": players, "reason": ""}, source.log)
    for _ in range(2):
        event_games.list_set(99, 0, "The cup", Rules.current(), [game])
    [match] = find_games(ann.team.pk, active("Bees").team_id, "win", 1, "event")
    assert ">The cup<" in ann.get(f"/teams/{ann.team.pk}/").text
    for address in (f"/games/{match.pk}/", f"/games/{match.pk}/log"):
        assert re.findall(rb"PRINT-OF-\w+", revealed(ann.get(address).getvalue())) == [b"PRINT-OF-ANN"]
    organiser().post(f"/organiser/games/{match.pk}/again")
    assert (refitted(), list(MapResults.objects.values())) == (before, counts)
    assert not FailureCount.objects.exists()
    assert event_games.listed_sets(99) == {0}
    event_games.unlist(99)
    assert (ann.get(f"/games/{match.pk}/").status_code, source.log.exists()) == (404, True)


def ask(browser, new, old):
    return browser.post("/comparisons/new", {"new": new, "old": old}, follow=True).text


@pytest.fixture
def ann(played, monkeypatch):
    """Her v3 always beats her v1, and no rated game is played."""
    monkeypatch.setattr("judger.server.process.tallies.next_tables", lambda *_, **__: [])
    tried(ann := person("ann-login"), bot(50, "ANN3"))
    return ann


@pytest.mark.slow
def test_a_team_is_told_which_version_is_better(ann):
    change(games_per_version=24, comparisons_per_day=2)
    before, address = refitted(), f"/teams/{ann.team.pk}/comparisons/"
    for new, old, words in ((3, 1, "v3 is better than v1."), (1, 3, "v1 is not better than v3.")):
        assert "playing" in ask(ann, new, old)
        assert "one comparison at a time" in ask(ann, new, old)
        run_ladder()
        assert words in ann.get(address).text
        games = find_games(ann.team.pk, kind="comparison", version=new)
        assert len(games) == VersionComparison.objects.latest("pk").games <= 24
    assert "2 comparisons in 24 hours" in ask(ann, 3, 1)
    assert refitted() == before
    check_counts()
    for player in games[0].players.all():
        log = revealed(ann.get(f"/games/{games[0].pk}/log", {"seat": player.seat}).getvalue())
        assert (b"PRINT-OF-ANN3" in log) == (player.version.number == 3)


@pytest.mark.slow
def test_a_comparison_takes_turns_and_can_end_in_every_way(ann, monkeypatch):
    change(games_per_version=400)
    bob, address = person("bob-login"), f"/teams/{ann.team.pk}/comparisons/"
    assert bob.get(address).status_code == 403
    for new, old in ((1, 1), (1, 2), (1, 9), ("x", 1), (10**30, 1)):
        assert "Choose two" in ask(ann, new, old)
    ann.post("/comparisons/new", {"new": 3, "old": 1})
    with ladder() as running:
        while not VersionComparison.objects.get().games:
            step(running)
        bob.post(f"/teams/{ann.team.pk}/challenge")
        while bob.team.challenges.filter(state="queued"):
            step(running)
    assert VersionComparison.objects.get().games <= 6
    ann.post("/comparisons/stop")
    run_ladder()
    assert VersionComparison.objects.get().games <= 6

    monkeypatch.setattr("judger.server.process.comparisons._TRIES", 1)
    versions.accept(breaker := tried(ann, bot("'break'")))
    ann.post("/comparisons/new", {"new": breaker.number, "old": 1})
    run_ladder()
    ann.post("/comparisons/new", {"new": 3, "old": 1})
    change(time_scale=2)
    open_contest(find_game(BIDS))
    run_ladder()
    assert re.search("(?s)4 left today.*rules changed.*could not play its games", ann.get(address).text)
