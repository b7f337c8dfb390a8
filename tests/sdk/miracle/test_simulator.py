import json
import pickle
from copy import deepcopy
from pathlib import Path

import pytest

from judger.replay.side import write_side
from judger_logic.matchlog import LogError, read_log
from judger_sdk.miracle import Attack, EndRound, IllegalAction, Simulator, Summon, Use
from judger_sdk.miracle.ledger import Ledger
from tests.logic.miracle.games import cell, new_game, self_play
from tests.support import judger_json


def rebuilt(game, ledger):
    frame = json.loads(game.to_state())
    ledger.record(frame)
    return Simulator.from_state(frame, ledger)


@pytest.mark.slow
def test_what_one_seat_sees_is_enough_to_rebuild_whole_games_exactly():
    met = set()
    for seed in range(10):
        ledgers = [Ledger(), Ledger()]
        for game, _ in self_play(seed):
            assert vars(rebuilt(game, ledgers[game.camp])) == vars(game)
            met |= {unit.light_rounds for unit in game.units.values()}
            met |= {side.artifact.name for side in game.sides if side.artifact_state != "Ready"}
    assert met == {0, 1, 2, 3, 4, "HolyLight", "SalamanderShield", "InfernoFlame", "WindBlessing"}


@pytest.mark.parametrize(
    "summons", [[("Swordsman", 1)], [("Swordsman", 2)], [("BlackBat", 2)], [("Swordsman", 1)] * 2]
)
def test_units_that_come_and_die_within_the_rivals_round_are_counted(summons):
    game, ledger = new_game("WindBlessing"), Ledger()
    guard = game.place(1, "FrostDragon", 3, cell(-5, 6))
    rebuilt(game, ledger)
    for (creature, level), y in zip(summons, (6, 7), strict=False):
        game.apply(Summon(creature, level, cell(-6, y)))
    game.apply(Use(0, cell(-6, 6)))
    for unit in game.sides[0].summoned:
        game.apply(Attack(unit, guard))
    game.apply(EndRound())
    assert game.kill_points == [0, sum(level for _, level in summons)]
    assert vars(rebuilt(game, ledger)) == vars(game)


def test_moves_that_were_thrown_away_leave_no_kill_points_and_use_no_ids():
    game, ledger = new_game("HolyLight"), Ledger()
    dragon, prey = game.place(0, "FrostDragon", 3, cell(-5, 6)), game.place(1, "Archer", 1, cell(-4, 6))
    tried = rebuilt(game, ledger)
    for action in (Attack(dragon, prey), *(Summon("Swordsman", 1, cell(-6, y)) for y in (6, 7))):
        tried.apply(action)
        rebuilt(tried, ledger)
    assert ledger.kill_points == [1, 0]
    for action in (EndRound(), Summon("Swordsman", 1, cell(6, -6)), EndRound()):
        game.apply(action)
    assert vars(rebuilt(game, ledger)) == vars(game)


def test_a_copy_is_independent():
    copies = [(game.copy(), repr(sorted(vars(game).items()))) for game, _ in self_play(2)]
    assert all(repr(sorted(vars(copy).items())) == then for copy, then in copies)


@pytest.mark.parametrize("clone", [deepcopy, lambda game: pickle.loads(pickle.dumps(game))])
@pytest.mark.parametrize("artifact", ["HolyLight", "SalamanderShield", "InfernoFlame", "WindBlessing"])
def test_a_deep_copy_or_a_pickle_plays_by_the_same_rules(clone, artifact):
    game = new_game(artifact)
    game.place(0, "Archer", 1, cell(-6, 6))
    copied = clone(game)
    assert copied.legal_actions() == game.legal_actions()
    use = next(action for action in game.legal_actions() if isinstance(action, Use))
    assert copied.after(use).to_state() == game.after(use).to_state()
    bearers = [
        [unit.keeps_artifact_in_use for unit in one.units.values()]
        for one in (game.after(use), clone(game.after(use)))
    ]
    assert bearers[0] == bearers[1]


def test_place_refuses_a_cell_that_cannot_hold_the_unit():
    with pytest.raises(IllegalAction, match="abyss"):
        Simulator().place(0, "Archer", 1, (0, 0, 0))


def test_one_side_of_a_log_gives_the_same_examples_as_the_whole():
    log = judger_json("match", "sample:random", "sample:random", "--seed", 2)["log"]

    def examples(path):
        return [
            (position.to_state(), action, winner) for position, action, winner in Simulator.read_log(path)
        ]

    write_side(log, 0, "side.gz")
    assert examples("side.gz") == examples(log) != []


def test_any_moment_of_a_log_loads():
    result = judger_json("match", "sample:rush", "sample:search", "--seed", 3, "--opening")
    log, last = result["log"], result["summary"]["round"]
    frames = [record["text"] for record in read_log(log) if record.get("type") == "frame"]
    for round_number in (0, 11, last):
        wanted = [frame for frame in frames if json.loads(frame)["round"] == round_number]
        games = [Simulator.from_log(log, round_number, action) for action in range(len(wanted))]
        assert [game.to_state() for game in games] == wanted
    assert list(games[-1].final_scores) == [player["score"] for player in result["players"]]
    with pytest.raises(LookupError, match=f"has rounds 0 to {last}, not 100"):
        Simulator.from_log(log, 100)
    with pytest.raises(LookupError, match=r"Round 3 .* has actions 0 to \d+, not 99"):
        Simulator.from_log(log, 3, 99)
    Path("notes.txt").write_text("hello")
    with pytest.raises(LogError, match="not a match log"):
        Simulator.from_log("notes.txt", 0)
