import gzip
import json
import os
import random
import re
import shutil
import time
from base64 import b64decode
from pathlib import Path
from urllib.request import urlopen

import pytest
from playwright.sync_api import expect

from judger import CallerError, GameFault
from judger.conformance.checks import check_game
from judger.games import families, find_game, game_at_hand
from judger.match.settings import make_settings
from judger.replay.timeline import load_timeline
from judger.replay.views import PUBLIC, seen_by
from judger.web.payload import EVERYONE, ORGANISER, pack_for
from judger_logic.referee import Refuse, Send, Show, Verdict
from tests.browser import LOG, playing
from tests.families.support import commands_of, require_library
from tests.server.live import Server
from tests.support import judger, judger_json

pytest_plugins = ["tests.browser"]


@pytest.fixture(autouse=True)
def library():
    require_library("pyspiel")


def at_random(seed=0):
    choose = random.Random(seed).choice
    return lambda seat, text: str(choose(json.loads(text)["actions"]))


def unpacked(page):
    return page + b"".join(gzip.decompress(b64decode(one)) for one in re.findall(rb"H4sI[\w+/=]+", page))


def of_kind(commands, kind):
    return [command for command in commands if type(command) is kind]


@pytest.mark.parametrize("name", ["othello", "backgammon", "goofspiel", "catch"])
def test_a_bot_can_rebuild_an_open_game_and_the_scores_are_the_librarys(name):
    import pyspiel

    state, choose, answers = pyspiel.load_game(name).new_initial_state(), random.Random(1).choice, []

    def answer(seat, text):
        told = json.loads(text)
        if seat == 0:
            played = told["played"]
            while played:
                count = 2 if state.is_simultaneous_node() else 1
                state.apply_actions(played[:2]) if count == 2 else state.apply_action(played[0])
                del played[:count]
            assert told["observation"] == state.observation_string(0)
            assert told["actions"] == state.legal_actions(0)
            answers.clear()
        answers.append(choose(told["actions"]))
        return str(answers[-1])

    finish = commands_of(f"openspiel:{name}", state.num_players(), 5, answer)[-1]
    if name != "backgammon":  # whose last dice seat 0 is not told
        for action in [answers] if name == "goofspiel" else answers:
            state.apply_actions(action) if name == "goofspiel" else state.apply_action(action)
        assert finish.scores == state.returns()


def test_chance_comes_from_the_seed_also_where_a_game_draws_its_own():
    for name, seats in ("leduc_poker", 2), ("negotiation", 2), ("tarok", 3):
        games = [commands_of(f"openspiel:{name}", seats, seed, at_random()) for seed in (1, 1, 2)]
        assert games[0] == games[1]
        assert games[0][0] != games[2][0]


def test_nothing_that_a_seat_gets_depends_on_the_rivals_card():
    seen = {}
    for seed in range(30):
        commands = commands_of("openspiel:kuhn_poker", 2, seed, lambda seat, text: "0")
        shows = of_kind(commands, Show)
        own, rivals = json.loads(shows[0].frame)["text"].split()
        told = [send.body for send in of_kind(commands, Send) if send.seat == 0]
        seen.setdefault(own, {})[rivals] = (*told, *(show.seen_by(0) for show in shows))
        assert {show.seen_by(PUBLIC) for show in shows} == {None}
    assert len(seen) == 3
    assert all(len(by_rival) == 2 and len(set(by_rival.values())) == 1 for by_rival in seen.values())


def test_replays_keep_a_hidden_move_to_its_seat():
    judger("match", "--game", "openspiel:phantom_ttt", "sample:starter", "sample:random", "--out", LOG)
    whole = load_timeline(LOG)

    def captions(reader):
        return {step.caption[:7] for step in seen_by(whole, reader).steps if step.is_move and step.seat == 0}

    assert (captions(0), captions(1), captions(PUBLIC)) == ({"plays x"}, {"sends a"}, {"sends a"})
    assert "verified" in judger_json("replay", LOG, "--verify")["status"]


WHOLE_DEAL, OWN_CARD = b"Cards (public", b"[Private: "  # as leduc_poker writes a state and an observation


def test_a_seats_page_has_its_own_card_and_refusal_and_no_others():
    Path("bad.py").write_text(
        "from judger_sdk.connection import *\nwhile read_text(): send_text('47114711')\n"
    )
    judger("match", "--game", "openspiel:leduc_poker", "sample:random", "bad.py", "--seed", 1, "--out", LOG)
    secrets = WHOLE_DEAL, b"[Observer: 0]", b"[Observer: 1]", b"47114711"
    shown = [unpacked(pack_for(load_timeline(LOG), to).encode()) for to in (ORGANISER, [0], [1], EVERYONE)]
    assert [[one for one in secrets if one in page] for page in shown] == [
        [*secrets],
        [secrets[1]],
        [*secrets[2:]],
        [],
    ]


@pytest.mark.slow
def test_a_person_gets_only_their_own_card():
    with playing("--game", "openspiel:leduc_poker", "sample:random", "--seed", 1, status=130) as address:
        news, deadline = b"", time.monotonic() + 60
        while b"Call" not in news and time.monotonic() < deadline:
            time.sleep(0.1)
            with urlopen(f"{address}news?seen=0") as answer:
                news = unpacked(answer.read())
    assert OWN_CARD in news and WHOLE_DEAL not in news and b"[Observer: 1]" not in news


def test_a_game_without_information_states_tells_what_a_seat_missed():
    told = [json.loads(one.body) for one in of_kind(commands_of("openspiel:skat", 3, 1, at_random()), Send)]
    first = next(index for index, one in enumerate(told) if one["seat"] == 2)
    assert len(told[first]["missed"]) == first > 0
    assert all(text.startswith(f"PlPos:{one['seat']}") for one in told for text in one["missed"])
    assert not any(one["played"] for one in told)


@pytest.mark.parametrize(("said", "code"), [("99", "illegal"), ("x", "malformed"), (Verdict.TLE, None)])
def test_a_failure_loses_a_duel_at_once(said, code):
    commands = commands_of("openspiel:othello", 2, 1, lambda seat, text: said)
    assert commands[-1].scores == [-1, 1]
    assert [refusal.code for refusal in of_kind(commands, Refuse)] == [code] * bool(code)


def test_a_game_by_score_goes_on_without_a_failed_seat():
    others = at_random()
    commands = commands_of("openspiel:hearts", 4, 1, lambda seat, text: others(seat, text) if seat else "")
    failed, *scores = commands[-1].scores
    assert failed <= 0 and failed < min(scores)
    assert [send.seat for send in of_kind(commands, Send)].count(1) >= 13


def test_options_set_parameters_seats_and_ranking():
    first = commands_of("openspiel:hex", 2, 1, at_random(), board_size=4, num_cols=11)
    assert len(json.loads(of_kind(first, Send)[0].body)["actions"]) == 44
    assert len(commands_of("openspiel:kuhn_poker", 3, 1, at_random())[-1].scores) == 3
    assert make_settings("openspiel:chinese_checkers", options={"players": 6}).game.seats == range(6, 7)
    assert find_game("openspiel:goofspiel").rank_by == "place"
    assert (
        make_settings("openspiel:goofspiel", options={"returns_type": "total_points"}).game.rank_by == "score"
    )
    assert find_game("openspiel:leduc_poker").rank_by == "score"
    with pytest.raises(CallerError, match="`players` is one of 2, 3, 4, 6"):
        make_settings("openspiel:chinese_checkers", options={"players": 5})
    with pytest.raises(CallerError, match="cannot be played with these options: OpenSpiel says"):
        make_settings(
            "openspiel:battleship", options={"allow_repeated_shots": 0, "board_width": 5, "num_shots": 99}
        )


def test_brackets_fix_any_parameter_and_change_the_version():
    plain, other = find_game("openspiel:go"), find_game("openspiel:go(komi=6.5,board_size=9)")
    assert other.name == "openspiel:go" and "board_size" in plain.options.keys() - other.options.keys()
    assert plain.version.startswith("open-spiel-2.0.") and "-go-" in plain.version
    assert plain.version != other.version
    assert "komi=6.5" in other.rules_page.read_text()
    misere = commands_of(
        "openspiel:misere(game=tic_tac_toe())", 2, 1, lambda _, text: str(json.loads(text)["actions"][0])
    )
    assert misere[-1].scores == [-1, 1]


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("otello", "Did you mean othello"),
        ("", "It has 2048, "),
        ("mfg_garnet", "mean-field"),
        ("misere", r"needs its parameters \(game\)"),
        ("efg_game", "reads a file"),
        ("bargaining(instances_file=x)", "reads a file"),
        ("tarok(rng_seed=1)", "Leave out rng_seed"),
        ("misere(game=tarok())", "draws its own luck"),
        ("go(komi=high)", "OpenSpiel says: .*komi"),
        ("go(colour=1)", "OpenSpiel says: .*colour"),
    ],
)
def test_a_refusal_gives_the_reason(name, reason, capfd):
    with pytest.raises(CallerError, match=reason):
        find_game(f"openspiel:{name}")
    assert capfd.readouterr() == ("", "")


def test_a_missing_or_other_library_is_named_in_one_line(monkeypatch):
    game = find_game("openspiel:nim")
    monkeypatch.setattr(families, "_installed", lambda package: "9.9")
    with pytest.raises(GameFault, match=r"^.*needs open-spiel 2\S+ and this machine has 9.9 \(run: pip .*$"):
        game.referee()
    monkeypatch.setattr(families, "_installed", lambda package: None)
    with pytest.raises(CallerError, match=r"^openspiel:nim needs the `openspiel` extra.*'.\[openspiel\]'$"):
        find_game("openspiel:nim")
    assert game_at_hand(game.name, game.hash, "game") == game  # so its logs can still be read


def test_what_the_library_starts_cannot_write_to_the_terminal(monkeypatch, capfd):
    monkeypatch.setattr(random.Random, "choices", lambda self, among, odds: [among[os.write(2, b"awk") % 2]])
    commands_of("openspiel:kuhn_poker", 2, 1, lambda seat, text: "0")
    assert capfd.readouterr() == ("", "")


def test_a_log_from_elsewhere_finds_its_game():
    game = find_game("openspiel:clobber")
    shutil.rmtree(game.folder)
    assert game_at_hand(game.name, game.hash, "game") == game
    assert game_at_hand(game.name, "0" * 32, "game") is None


@pytest.mark.slow
@pytest.mark.parametrize("name", ["leduc_poker", "oshi_zumo", "blackjack", "negotiation"])
def test_games_of_each_kind_pass_the_checks(name):
    report = check_game(make_settings(f"openspiel:{name}"), is_wanted=lambda check: "starter" not in check)
    assert [check for check in report.checks if not check.ok] == []


@pytest.mark.slow
def test_all_six_kits_play():
    report = check_game(make_settings("openspiel:kuhn_poker"), is_wanted=lambda check: "starter" in check)
    assert report.ok, report.checks
    assert len(report.checks) + sum("not tried" in note for note in report.notes) == 6


@pytest.mark.slow
def test_a_person_plays_by_hand(page):
    with playing("--game", "openspiel:catch", "--option", "rows=3", "--seed", 1) as address:
        page.goto(address)
        for number in "12":
            expect(page.locator("#round")).to_contain_text(f"Round {number}")
            page.get_by_role("button", name="STAY").click()
        expect(page.locator("#board .position text")).to_have_count(3)
    assert load_timeline(LOG).result["rounds"] == 2


@pytest.mark.slow
def test_a_run_by_score_is_played_and_resumed_from_its_own_copy():
    game = ["--game", "openspiel:leduc_poker", "--option", "players=3", "--jobs", 1]
    bots = [f"{name}=sample:random,n={name}" for name in "abc"]
    standings = judger_json("tournament", *game, *bots, "--games", 3, "--out", "run")["standings"]
    assert sum(row["mean_score"] for row in standings) == pytest.approx(0)
    assert judger_json("tournament", "--out", "run", "--games", 6)["standings"][0]["games"] == 6
    site = b"".join(unpacked(file.read_bytes()) for file in Path("run/site/games").iterdir())
    assert b"sends a message" in site and WHOLE_DEAL not in site and OWN_CARD not in site


@pytest.mark.slow
def test_a_contest_is_served():
    Path("contest").mkdir()
    Path("contest/contest.toml").write_text('house_bots = ["sample:starter", "sample:random"]\n')
    with Server("contest", "--game", "openspiel:nim(pile_sizes=3;4)") as server:
        server.wait_for_games("sample:starter")
    assert "openspiel:nim(pile_sizes=3;4)" in Path("contest/contest.toml").read_text()
