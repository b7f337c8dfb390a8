"""Every game's positions are values, start from a seed, and come out of a log in one pass."""

import gzip
import pickle
from pathlib import Path

import pytest

from judger_logic.matchlog import LogError
from judger_sdk import diamond, miracle, netroboter
from tests.logic.miracle.games import cell, new_game
from tests.support import judger_json


@pytest.mark.parametrize("game", [miracle, diamond, netroboter])
def test_positions_compare_and_hash_by_value(game):
    start = game.Simulator.from_seed(1)
    assert len({start, start.copy(), game.Simulator.from_seed(1), pickle.loads(pickle.dumps(start))}) == 1
    actions = start.legal_actions()
    assert len({start, *(start.after(action) for action in actions * 2)}) == len(actions) + 1
    assert len({game.Simulator.from_seed(seed) for seed in range(5)}) > 1
    assert start != "text"


def test_two_orders_of_the_same_moves_meet():
    game = new_game()
    one, other = (miracle.Move(game.place(0, "Priest", 1, cell(-5, y)), cell(-4, y)) for y in (3, 5))
    assert game.after(one).after(other) == game.after(other).after(one) != game.after(one)


def test_a_diamond_position_is_what_a_player_sees():
    position = diamond.Simulator.from_seed(1)
    guessed = position.copy()
    guessed.shuffle_unseen()
    assert guessed == position


def test_a_miracle_log_in_one_pass():
    Path("clumsy.py").write_text(
        "from judger_sdk.miracle import AiClient\n"
        "class Bot(AiClient):\n"
        "    def play(self): self.attack(0, 0); self.perform(self.simulator().legal_actions()[0])\n"
        "Bot().run()"
    )
    result = judger_json("match", "clumsy.py", "sample:rush", "--seed", 3, "--opening")
    positions, actions, winners = zip(*miracle.Simulator.read_log(result["log"]), strict=True)
    assert result["players"][0]["refusals"] and set(winners) == {result["winner"]}
    afterwards = [position.after(action) for position, action in zip(positions, actions, strict=True)]
    assert tuple(afterwards[:-1]) == positions[1:]
    assert list(afterwards[-1].final_scores) == [player["score"] for player in result["players"]]
    assert next(one for one in positions if one.round == 9) == miracle.Simulator.from_log(result["log"], 9)
    decks = [miracle.Deck(side.artifact.name, [s.type for s in side.stocks]) for side in positions[0].sides]
    assert miracle.Simulator.from_seed(3, decks) == positions[0]


def test_a_diamond_log_in_one_pass():
    result = judger_json("match", "--game", "diamond", "sample:random", "sample:random", "--seed", 3)
    game = diamond.Simulator.from_seed(3)
    for position, action, winner in diamond.Simulator.read_log(result["log"]):
        assert (position, winner) == (game, result["winner"])
        game.apply(action)
    assert game.is_over and game.winner == result["winner"]
    lines = gzip.decompress(Path(result["log"]).read_bytes()).splitlines(keepends=True)
    Path("cut").write_bytes(gzip.compress(b"".join(lines[:9])))
    with pytest.raises(LogError, match="names no winner"):
        list(diamond.Simulator.read_log("cut"))


def test_a_netroboter_seed_gives_the_matchs_board():
    arguments = ["--game", "netroboter", "--option", "rounds=1", "--opening", "--seed", 3]
    log = judger_json("match", "sample:starter", "sample:starter", *arguments)["log"]
    assert netroboter.Simulator.from_log(log, 1) == netroboter.Simulator.from_seed(3)
