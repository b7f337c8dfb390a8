"""The faults that users of other ladders report, each held off."""

import io
import json
import re
import shutil
from datetime import timedelta
from pathlib import Path

import pytest
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from judger.games import find_game
from judger.match.settings import LIMITS
from judger.server.accounts.models import Team
from judger.server.in_force import open_contest
from judger.server.ladder import results
from judger.server.ladder.models import Fault, GameSet, Listing, Match, Participation, Ratings, Rules
from judger.server.process import loop
from judger.server.status import Status
from judger.server.submissions import versions
from judger.server.submissions.models import Submission
from judger.server.tags import elo
from judger_logic.matchlog import read_log
from tests.server.live import BIDS, bot
from tests.server.support import (
    change,
    check_counts,
    ladder,
    leaderboard,
    organiser,
    passed,
    person,
    program,
    run_ladder,
    step,
    tried,
    upload,
)
from tests.support import judger


def active(team):
    return Submission.objects.get(team__name=team, is_active=True)


def store(winner, loser, number):
    """A made-up set in which `winner` wins both games."""
    played = []
    for seated in ([winner, loser], [loser, winner]):
        (log := Path(f"{number}-{seated[0].pk}")).write_bytes(b"log")
        players = [{"place": 1 if one == winner else 2, "score": 0, "verdict": "OK"} for one in seated]
        played.append(results.Played(seated, {"players": players, "reason": "", "fingerprint": number}, log))
    results.store(GameSet(rules=Rules.current(), versions=[winner.pk, loser.pk], seed=number), played)


def refitted():
    with ladder() as running:
        running.turn(0)
    return leaderboard()


def test_the_house_bots_play_and_then_the_ladder_rests(contest):
    assert leaderboard().keys() == {"sample:starter", "sample:random"}
    games = Match.objects.count()
    run_ladder()
    assert 4 <= games == Match.objects.count() <= 24
    assert Status.read().state == "Resting"
    check_counts()


def test_a_rating_never_falls_after_a_win_and_is_the_same_on_every_page(played):
    ratings = [refitted()["Bees"]["rating"]]
    for number, rival in enumerate(["Ants", "sample:random", "sample:starter"] * 2):
        store(active("Bees"), active(rival), number)
        ratings.append(refitted()["Bees"]["rating"])
    assert ratings == sorted(set(ratings))
    team = active("Bees").team_id
    assert re.search(rf'team-{team}".*?<b>(.*?)<', Client().get("/").text)[1] == elo(ratings[-1])
    assert Client().get(f"/teams/{team}/").text.count(f">{elo(ratings[-1])}</b>") == 2


def test_ratings_are_rounded_once_and_drawn_where_they_are(played):
    ratings = {"Ants": 59.46, "Bees": -979, "sample:random": 0, "sample:starter": 30}
    rows = {active(name).pk: [rating, rating - 99, rating + 99, 50] for name, rating in ratings.items()}
    Ratings.objects.update(by_version=json.dumps(rows), fitted=timezone.now())
    page = Client().get("/standings").text
    assert "<b>+59</b>" in page
    low, high = -979 - 99, 59.46 + 99
    drawn = [low + (float(at) - 3) / 94 * (high - low) for at in re.findall(r'cx="(.*?)%', page)]
    assert drawn == pytest.approx(sorted(ratings.values(), reverse=True), abs=1)


def test_the_order_of_games_does_not_matter(played):
    sets = list(
        enumerate([("Ants", "Bees"), ("Bees", "sample:random"), ("Bees", "Ants"), ("sample:starter", "Ants")])
    )
    boards = []
    for order in (sets, sets[::-1]):
        with transaction.atomic():
            for number, (winner, loser) in order:
                store(active(winner), active(loser), number)
            boards.append(refitted())
            transaction.set_rollback(True)
    assert boards[0] == boards[1] != refitted()


def test_a_result_after_a_new_upload_goes_to_the_version_that_played(contest):
    ann = person("ann", "Ants")
    old = upload(ann, bot(9, first="time.sleep(0.2)"))
    with ladder() as running:
        while not any("Ladder: Ants v1" in title for title, _ in Status.read().work):
            step(running)
        new = upload(ann, bot(0))
        new.hash = active("sample:random").hash
        versions.accept(new)
        while not Participation.objects.filter(version__team=ann.team).exists():
            step(running)
    assert {player.version for player in Participation.objects.filter(version__team=ann.team)} == {old}
    assert re.search(r">Ants</a> <span class=\"soft\">v1<", ann.get(f"/games/?team={ann.team.pk}").text)
    assert (refitted()["Ants"]["version"], refitted()["Ants"]["games"]) == (2, 0)


def test_a_new_version_is_provisional_and_plays_first(played):
    last = Match.objects.latest("pk").pk
    new = upload(person("cy", "Cats"), bot(5))
    new.hash = active("sample:starter").hash
    versions.accept(new)
    row = refitted()["Cats"]
    assert (row["is_provisional"], row["rank"], row["rating"]) == (True, None, None)
    change(games_per_version=400)
    with ladder() as running:
        while not (games := Match.objects.filter(pk__gt=last)).exists():
            step(running)
    assert games.first().players.filter(version=new).exists()


def test_a_provisional_version_holds_its_teams_place_on_every_page(played):
    ann, before = person("ann-login"), refitted()
    passed(upload(ann, bot(7)))
    for board in (leaderboard(), refitted()):
        assert {name: row["rank"] for name, row in board.items()} == {
            name: row["rank"] for name, row in before.items()
        }
        assert [name for name, row in board.items() if row["is_provisional"]] == ["Ants"]
    assert Client().get("/").text.count(">provisional<") == 1
    assert Client().get(f"/teams/{ann.team.pk}/").text.count(">provisional<") == 2


def test_each_game_of_a_set_has_a_seed_of_its_own(played):
    for games in GameSet.objects.filter(state="done"):
        seeds = {next(read_log(played.log(match.pk)))["seed"] for match in games.matches.all()}
        assert len(seeds - {games.seed}) == 2


def test_a_shared_first_place_is_a_win_unless_all_share_it(played):
    seated = [active(name) for name in ("Ants", "Bees", "sample:random")]
    for places, expected in (([1, 1, 3], ["win", "win", "loss"]), ([1, 1, 1], ["draw"] * 3)):
        (log := Path("log")).write_bytes(b"log")
        result = {
            "players": [{"place": place, "score": 0, "verdict": "OK"} for place in places],
            "reason": "",
        }
        games = GameSet(rules=Rules.current(), versions=[], seed=1, challenger=seated[0].team)
        results.store(games, [results.Played(seated, result, log)])
        match = Match.objects.latest("pk")
        assert [player.result for player in match.players.all()] == expected
        found = Client().get("/api/games", {"team": seated[0].team_id, "result": expected[0]}).json()
        assert found["games"][0]["id"] == match.pk


def test_damaged_copies_are_made_again_and_a_damaged_upload_is_no_loss(played):
    ann, bees = person("ann-login"), active("Bees")
    with ladder() as running:

        def challenge():
            ann.post(f"/teams/{bees.team_id}/challenge")
            while step(running):
                pass

        challenge()
        (played.bots / bees.hash / "main.py").write_text("damaged")
        challenge()
        assert (played.bots / bees.hash / "main.py").read_bytes() == bot(4, "BOB")
        assert not Fault.objects.exists()
        shutil.rmtree(played.bots / bees.hash)
        bees.file.unlink()
        challenge()
    assert "Bees v1 cannot be unpacked again" in organiser().get("/organiser/").text
    assert ann.team.challenges.filter(state="done").count() == 3
    tried(person("bob-login"), bot(4, "BOB"))  # the same upload again mends it
    assert ann.team.challenges.filter(state="done").count() == 4
    assert set(bees.team.submissions.values_list("state", flat=True)) == {"works", "same"}
    assert not Participation.objects.exclude(verdict="OK").exists()


def test_a_team_that_floods_the_server_waits_for_the_others(played):
    change(games_per_version=400)
    ann, bob, last = person("ann-login"), person("bob-login"), GameSet.objects.latest("pk").pk
    for bid in range(8):
        upload(ann, bot(bid))
        ann.post(f"/teams/{bob.team.pk}/challenge")
    late = upload(bob, bot(7))
    bob.post(f"/teams/{ann.team.pk}/challenge")
    with ladder() as running:
        while Submission.objects.get(pk=late.pk).state == "waiting" or bob.team.challenges.filter(
            state="queued"
        ):
            step(running)
    assert ann.team.submissions.filter(state="waiting").count() >= 5
    assert ann.team.challenges.filter(state="queued").count() >= 5
    assert GameSet.objects.filter(pk__gt=last, challenger=None).exists()


def test_challenges_are_unrated_and_within_a_quota(played):
    change(challenges_per_day=2)
    bob, before, house = person("bob-login"), refitted(), active("sample:random").team_id
    assert bob.post(f"/teams/{bob.team.pk}/challenge").status_code == 400
    cy = person("cy", "Cats")
    assert "Upload a bot to challenge" in cy.get(f"/teams/{house}/").text
    page = cy.post(f"/teams/{house}/challenge", follow=True).text
    assert "Upload a bot first" in page
    assert 'type="file"' in page
    assert program(cy).post(f"/api/teams/{house}/challenge").status_code == 403
    assert bob.post(f"/teams/{house}/challenge").status_code == 302
    assert program(bob).post(f"/api/teams/{house}/challenge").json() == {"challenges_left": 0}
    assert bob.post(f"/teams/{house}/challenge").status_code == 429
    run_ladder()
    assert Match.objects.filter(set__challenger=bob.team).count() == 4
    assert refitted() == before
    check_counts()


def test_a_challenge_stays_in_sight_while_rated_games_go_on(played):
    ann = person("ann-login")
    for number in range(6):
        store(active("Bees"), active("Ants"), number)
    assert ann.get(f"/teams/{ann.team.pk}/").text.count(">unrated<") == 2


def test_a_fault_of_the_game_rates_nothing_and_leaves_nothing_queued(contest, monkeypatch):
    monkeypatch.setattr("judger.server.process.sets._TRIES", 1)
    ann = person("ann", "Ants")
    breaker = upload(ann, bot("'break'"))
    run_ladder()
    breaker.refresh_from_db()
    versions.accept(breaker)
    ann.post(f"/teams/{active('sample:random').team_id}/challenge")
    run_ladder()
    assert leaderboard()["Ants"]["games"] == 0
    assert ann.team.challenges.get().state == "failed"
    assert "20 left" in ann.get(f"/teams/{active('sample:random').team_id}/").text
    assert "the referee broke" in organiser().get("/organiser/").text


def test_games_are_filtered_by_rival_and_result_and_paged(played):
    ants, bees = active("Ants"), active("Bees")
    for number in range(30):
        store(bees, ants, number)

    def found(**wanted):
        games = []
        while page := Client().get("/api/games", wanted).json()["games"]:
            games += page
            wanted["before"] = page[-1]["id"]
        return games

    def places(game):
        return {player["name"]: player["place"] for player in game["players"]}

    everything = found()
    assert len(everything) == Match.objects.count()
    own = [game for game in everything if "Ants" in places(game)]
    assert found(team=ants.team_id) == own
    lost = [game for game in own if places(game)["Ants"] > places(game).get("Bees", 9)]
    assert found(team=ants.team_id, rival=bees.team_id, result="loss") == lost
    page = Client().get("/games/", {"team": ants.team_id, "rival": bees.team_id, "result": "loss"}).text
    assert list(map(int, re.findall(r'data-game="(\d+)', page))) == [game["id"] for game in lost[:50]]
    assert f"before={lost[49]['id']}" in page
    assert (
        f'"number loss">{sum(game["is_rated"] for game in lost)}<'
        in Client().get(f"/teams/{ants.team_id}/").text
    )
    for query in ("team=x", "team=99999999999999999999999", "before=-1", "result=%00", "rival=%00"):
        assert Client().get(f"/games/?{query}").status_code == 404
        assert Client().get(f"/api/games?{query}").status_code == 422


def test_no_page_counts_skips_or_scans_games(played):
    ann, olga = person("ann-login"), organiser()
    team, rival = ann.team.pk, active("Bees").team_id
    lists = ["", f"team={team}", f"team={team}&result=win&before=9", f"team={team}&rival={rival}"]
    lists += [f"team={team}&kind=challenge", f"team={team}&version=1", f"team={team}&version=1&result=win"]
    with CaptureQueriesContext(connection) as queries:
        for address in ["/", f"/teams/{team}/", f"/teams/{rival}/", *(f"/games/?{query}" for query in lists)]:
            assert ann.get(address).status_code == 200
        olga.get("/organiser/")
        asked = [query["sql"] for query in queries]
    for sql in filter(re.compile("ladder_(match|participation|listing|meeting|gameset)").search, asked):
        assert "OFFSET" not in sql
        assert "COUNT" not in sql or 'FROM "ladder_gameset" WHERE' in sql  # the queue, or a day's challenges
        if connection.vendor == "sqlite" and "WHERE" in sql:
            plan = str(connection.cursor().execute(f"EXPLAIN QUERY PLAN {sql}").fetchall())
            assert "SCAN" not in plan, sql
            assert "ladder_listing" not in sql or "TEMP B-TREE" not in plan, sql


def test_a_log_of_ones_own_side_works_in_the_debugger(played):
    ann = person("ann-login")
    match = Listing.objects.filter(team=ann.team).latest("match").match_id
    Path("side.jsonl.gz").write_bytes(program(ann).get(f"/api/games/{match}/log").getvalue())
    Path("main.py").write_bytes(bot(6, "ANN"))
    done = judger("debug", "main.py", "side.jsonl.gz")
    assert "PRINT-OF-ANN" in done.stdout + done.stderr


def test_games_that_are_played_again_count_once(played, monkeypatch):
    olga, before, games = organiser(), refitted(), Match.objects.count()
    rated = Match.objects.filter(set__challenger=None).first()
    for _ in range(2):
        olga.post(f"/organiser/games/{rated.pk}/again")
    with monkeypatch.context() as patch:
        # The ratings without the void set may call for a new one.
        patch.setattr("judger.server.process.tallies.next_tables", lambda *_, **__: [])
        run_ladder()
    assert (Match.objects.count(), refitted()) == (games + 2, before)
    since = (timezone.now() - timedelta(days=1)).isoformat()
    olga.post("/organiser/again/", {"since": since, "team": active("Bees").team_id})
    with ladder() as running:
        running.turn(0)
        check_counts()
        assert leaderboard()["Bees"]["games"] == 0
    run_ladder()
    assert refitted()["Bees"]["games"] >= before["Bees"]["games"]
    assert ">void<" in olga.get("/games/").text
    check_counts()


def test_a_disqualified_team_leaves_with_its_games_and_can_return(played):
    olga, bob, before = organiser(), person("bob-login"), refitted()
    olga.post(f"/organiser/teams/{bob.team.pk}/disqualify")
    assert "Bees" not in leaderboard()
    assert (
        sum(row["games"] for row in refitted().values())
        == sum(row["games"] for row in before.values()) - 2 * before["Bees"]["games"]
    )
    assert bob.post("/submissions/", {"file": io.BytesIO(bot(1))}).status_code == 403
    assert person("ann-login").post(f"/teams/{bob.team.pk}/challenge").status_code == 400
    house = active("sample:random").team_id
    assert "Upload a bot" not in bob.get(f"/teams/{house}/").text
    assert "is disqualified" in program(bob).post(f"/api/teams/{house}/challenge").json()["detail"]
    assert "does not compete" in bob.get(f"/submissions/{bob.team.submissions.get().pk}/").text
    olga.post(f"/organiser/teams/{bob.team.pk}/disqualify", {"reinstate": ""})
    assert refitted() == before


def test_disqualifying_an_empty_team_takes_its_games_out_at_once(played):
    person("bob-login").team.members.update(team=None)
    with ladder() as running:
        running.look()
        before = sum(row["games"] for row in leaderboard().values())
        Team.objects.filter(name="Bees").update(is_disqualified=True)
        running.look()
    assert sum(row["games"] for row in leaderboard().values()) < before


def test_changed_rules_are_never_pooled_with_old_results(played):
    before, old = refitted(), Match.objects.first()
    edited = Path(shutil.copytree(BIDS, "bids"))
    (edited / "rules.md").write_text("Only the words are new.")
    open_contest(find_game(edited))
    assert refitted() == before
    assert "Only the words are new." in Client().get("/rules/").text
    (edited / "referee.py").write_text(
        (BIDS / "referee.py").read_text().replace(" + self.luck", " - self.luck")
    )
    for game, time_scale in ((edited, 1), (BIDS, 2)):
        change(time_scale=time_scale)
        open_contest(find_game(game))
        assert {row["games"] for row in [*leaderboard().values(), *refitted().values()]} == {0}
        assert Client().get(f"/games/{old.pk}/").status_code == 200
        assert "old rules" in Client().get("/games/").text
    change(time_scale=1)
    open_contest(find_game(BIDS))
    assert refitted() == before


def test_rules_keep_their_results_when_a_release_adds_a_limit(played, monkeypatch):
    with monkeypatch.context() as earlier_release:
        earlier_release.delitem(LIMITS, "memory")
        change(time_scale=2)
        open_contest(find_game(BIDS))
    earlier = Rules.current()
    assert earlier.limits == {"time_scale": 2}
    for memory, is_same in ((1024, True), (512, False), (1024, True)):
        change(memory=memory)
        open_contest(find_game(BIDS))
        assert (Rules.current() == earlier, Rules.current().settings().memory_mb) == (is_same, memory)
    page = Client().get("/rules/").text
    assert "<b>2\N{MULTIPLICATION SIGN}</b> time scale" in page
    assert "<b>1,024 MB</b> memory limit" in page


def test_three_seats(contest):
    change(seats=3, games_per_version=3)
    open_contest(find_game(BIDS))
    ann = person("ann", "Ants")
    tried(ann, bot(50))
    ann.post(f"/teams/{active('sample:random').team_id}/challenge")
    run_ladder()
    assert leaderboard()["Ants"]["rank"] == 1
    games = Client().get("/api/games", {"team": active("sample:random").team_id}).json()["games"]
    assert sum(not game["is_rated"] for game in games) == 3
    check_counts()


def test_old_logs_are_pruned_to_the_budget_and_their_results_stay(played):
    Match.objects.update(log_bytes=300_000)
    before = refitted()
    change(log_budget_mb=1)
    shutil.rmtree(played.events)
    assert refitted() == before
    newest = list(Match.objects.order_by("pk").values_list("pk", flat=True))[-3:]
    assert set(played.logs.rglob("*.gz")) == set(map(played.log, newest))
    assert [Client().get(f"/games/{pk}/").status_code for pk in (1, newest[0])] == [410, 200]


def test_on_a_nearly_full_disk_only_uploads_go_on(played, monkeypatch):
    monkeypatch.setattr(loop, "is_disk_low", lambda: True)
    games = Match.objects.count()
    assert tried(person("cy", "Cats"), bot(1)).is_active
    assert Match.objects.count() == games
    assert "nearly full" in organiser().get("/organiser/").text


def test_names_stay_text(played):
    Team.objects.filter(name="Ants").update(name="<img src=x>")
    Fault.note("<img src=x>")
    olga, team = organiser(), Team.objects.get(name="<img src=x>").pk
    for address in ("/", f"/teams/{team}/", f"/games/?team={team}", "/organiser/", "/organiser/people/"):
        assert "&lt;img src=x" in olga.get(address).text
        assert "<img src=x" not in olga.get(address).text
    rules = olga.get("/rules/").text
    assert "&lt;script&gt;" in rules
    assert "sdk.md" not in rules


@pytest.mark.parametrize("named", [[], ["sample:random", "easy=sample:starter,depth=1"]])
def test_the_organiser_chooses_the_house_bots(contest, named):
    change(house_bots=named, games_per_version=2)
    open_contest(find_game(BIDS))
    run_ladder()
    assert leaderboard().keys() == ({"sample:random", "easy"} if named else set())
