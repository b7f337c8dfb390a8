"""Ladders by mean score, with one seat, and with maps."""

import re
import shutil
from collections import Counter
from pathlib import Path
from statistics import fmean

import pytest
from django.test import Client

from benchmarks.score_ladder_simulation import LUCKS, coverage
from judger.games import find_game
from judger.server.backup import write_backup
from judger.server.in_force import follow_changes, open_contest
from judger.server.ladder.mean_scores import ScoreFit, ScoreTally
from judger.server.ladder.models import Fault, Match, Participation, Rules
from judger.server.ladder.results import _by_score
from judger.server.submissions import versions
from judger.server.tags import score
from judger.stats.scores import SeatScore
from judger_logic.matchlog import read_log
from tests.server.live import BIDS, bot
from tests.server.support import change, leaderboard, organiser, person, program, run_ladder, tried, using
from tests.server.test_ladder import active, refitted


def open_scored_game(**settings):
    """Bids by score, in which a map adds to each score, and so does an option in words."""
    game = Path(shutil.copytree(BIDS, "scored")).resolve()
    source = (game / "referee.py").read_text()
    extra = 'int(event.map.text) + 1000 * (event.options["day"] == "night")'
    source = source.replace('options["luck"]) for', f'options["luck"]) + {extra} for')
    source = source.replace(
        "range(2, 5), options={", 'range(1, 5), rank_by="score", maps="maps", options={DAY, '
    )
    (game / "referee.py").write_text(source.replace("DAY", '"day": Option("day", ["day", "night"], "when")'))
    (game / "maps").mkdir()
    for name, text in (("low", "0"), ("high", "100")):
        (game / "maps" / f"{name}.txt").write_text(text)
    change(game=str(game), **settings)
    return open_contest(find_game(game))


def headers(version):
    players = Participation.objects.filter(
        version=version, match__set__rules=Rules.current(), match__set__state="done"
    )
    return [next(read_log(player.match.log)) for player in players.filter(match__set__challenger=None)]


def fit_of(sets, active):
    tally = ScoreTally(2, active)
    for version, rival, lead in sets:
        tally.add({version: [SeatScore(lead)] * 2, rival: [SeatScore(-lead)] * 2})
    return ScoreFit(tally, {version: version for version in range(5)}, enough=4)


def test_a_mean_ignores_how_often_and_when_rivals_were_met():
    even = [(0, 1, 10), (0, 2, -2), (0, 3, 1)]
    assert fit_of(even, range(4)).means[0] == 3
    assert fit_of([(0, 4, 50)] * 9 + [(0, 1, 10)] * 30 + even[::-1], range(4)).means[0] == 3
    assert 0 not in fit_of([(0, 1, 10)] * 30, range(4)).means


@pytest.mark.slow
@pytest.mark.parametrize(("teams", "seats"), [(8, 2), (8, 3), (8, 1)])
def test_intervals_hold_while_teams_upload(teams, seats):
    found = coverage(teams, seats, LUCKS["normal"], seasons=16, uploads=10, enough=60)
    assert 0.92 < found["held"] < 0.995


@pytest.mark.slow
def test_a_ladder_by_score_shares_maps_and_shows_one_mean_everywhere(contest):
    open_scored_game(games_per_version=8, options={"day": "night"})
    ann = person("ann", "Ants")
    tried(ann, bot(50))
    tried(person("bob", "Bees"), bot(20))
    tried(person("bob"), bot(30))
    board, ants = leaderboard(), active("Ants")
    by_rival = {}
    for player in Participation.objects.filter(version=ants):
        rival = player.match.players.exclude(version=ants).get().version
        by_rival.setdefault(rival, []).append(player)
    means = [fmean(one.score for one in games) for rival, games in by_rival.items() if rival.is_active]
    row = board["Ants"]
    assert (len(means), len(by_rival), row["rating"]) == (3, 4, pytest.approx(fmean(means)))
    assert 1050 <= row["mean_score"] == row["rating"] <= row["high"]
    assert refitted() == board  # read again from the stored games
    for games in by_rival.values():
        maps = Counter(one.match.set.map for one in games)
        assert abs(maps["low"] - maps["high"]) <= 2
        assert all((one.score >= 1150) == (one.match.set.map == "high") for one in games)
    assert f"<b>{score(row['rating'])}</b>" in Client().get("/").text
    page = Client().get(f"/teams/{ann.team.pk}/").text
    assert page.count(f">{score(row['rating'])}</b>") >= 2
    assert re.search(r'(?s)id="maps".*>high<.*1,15\d\.\d\d.*>low<.*1,05\d\.\d\d', page)
    organiser().post("/organiser/again/", {"since": "2001-01-01T00:00Z", "team": ann.team.pk})
    run_ladder()
    assert leaderboard() == refitted()
    assert not Fault.objects.exists()


@pytest.mark.slow
def test_with_one_seat_all_meet_the_same_secret_seeds(contest):
    open_scored_game(seats=1, games_per_version=6)
    ann, olga = person("ann", "Ants"), organiser()
    first = tried(ann, bot(50))
    mean = leaderboard()["Ants"]["mean_score"]
    second = tried(ann, bot(53))
    assert leaderboard()["Ants"]["mean_score"] == pytest.approx(mean + 3)
    secret = Participation.objects.filter(version=second).latest("pk").match_id
    olga.post(f"/organiser/games/{secret}/again")
    run_ladder()
    assert leaderboard()["Ants"]["mean_score"] == pytest.approx(mean + 3)
    met = [
        sorted((one["seed"], one["map"]) for one in headers(version))
        for version in (first, second, active("sample:random"))
    ]
    assert met[0] == met[1] == met[2]
    assert Counter(name for _, name in set(met[0])) == {"low": 3, "high": 3}

    for address in (f"/games/{secret}/", f"/games/{secret}/log", "/games/?secret=on"):
        assert (ann.get(address).status_code in (403, 404), olga.get(address).status_code) == (True, 200)
    assert program(ann).get(f"/api/games/{secret}/log").status_code == 403
    assert program(ann).get("/api/games", {"team": ann.team.pk, "secret": True}).json()["games"] == []
    assert f'data-game="{secret}"' not in ann.get("/games/").text

    ann.post(f"/teams/{active('sample:random').team_id}/challenge")
    ann.post("/comparisons/new", {"new": 2, "old": 1})
    run_ladder()
    own, theirs = Match.objects.filter(set__challenger=ann.team).order_by("pk")
    [seed] = {next(read_log(match.log))["seed"] for match in (own, theirs)}
    assert seed not in dict(met[0])
    assert [match.players.get().result for match in (own, theirs)] == ["win", "loss"]
    assert ann.get(f"/games/{own.pk}/log").status_code == 200
    assert "mean score: +3.00" in ann.get(f"/teams/{ann.team.pk}/comparisons/").text

    assert ['id="maps"' in one.get(f"/teams/{ann.team.pk}/").text for one in (ann, olga)] == [False, True]
    change(games_per_version=8)
    assert refitted()["Ants"]["is_provisional"]
    assert "failed in" not in ann.get(f"/teams/{ann.team.pk}/").text
    assert not Fault.objects.exists()


@pytest.mark.slow
def test_a_crash_on_a_secret_seed_shows_no_traceback(contest):
    open_scored_game(seats=1, games_per_version=2)
    ann = person("ann", "Ants")
    versions.accept(tried(ann, bot(1, first="raise KeyError(card)")))
    run_ladder()
    page = ann.get(f"/teams/{ann.team.pk}/").text
    assert ("failed in 2 of its 2" in page, "CARD-OF" in page) == (True, False)
    ann.post(f"/teams/{active('sample:random').team_id}/challenge")
    run_ladder()
    shown = re.search(r"CARD-OF-SEAT-0-\d+", ann.get(f"/teams/{ann.team.pk}/").text)[0]
    assert shown in str(list(read_log(Match.objects.filter(set__challenger=ann.team).earliest("pk").log)))


def test_a_crash_does_not_win_a_challenge_by_escaping_a_negative_score():
    crashed, played = Participation(score=0, verdict="RE"), Participation(score=-5, verdict="OK")
    assert [_by_score(crashed, played), _by_score(played, crashed)] == ["draw", "draw"]
    assert _by_score(Participation(score=0, verdict="OK"), played) == "win"


@pytest.mark.slow
def test_maps_are_part_of_the_rules_and_of_a_backup(contest):
    (own := contest.path / "isle.txt").write_text("7")
    game = open_scored_game(maps=["low", "isle.txt"])
    first = Rules.current()
    assert first.maps == (("isle", "7"), ("low", "0"))
    for text, is_same in (("8", False), ("7", True), (None, True)):
        own.write_text(text) if text else own.unlink()
        follow_changes(game)
        assert (Rules.current() == first) == is_same
    assert "isle.txt is no file" in organiser().get("/organiser/").text
    write_backup(backup := Path("backup").resolve())
    with using(backup) as restored:
        open_contest()
        assert (Rules.current().key, restored.check_notices) == (first.key, [])
