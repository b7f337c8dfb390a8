import random
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from judger_logic.matchlog import LogError
from judger_sdk import netroboter
from judger_sdk.diamond import Simulator
from tests.support import ROOT, judger, judger_json

SAMPLES = ROOT / "sample_bots"


def play(*bots):
    return judger_json("match", "--game", "diamond", "--seed", 5, *bots)


def bot(body):
    Path("bot.py").write_text(
        "from judger_sdk.diamond import AiClient\n"
        f"class Bot(AiClient):\n    def play(self):\n        {body}\n"
        "Bot().run()\n"
    )
    return "bot.py"


def test_samples_repeat_with_the_seed_and_every_moment_loads():
    result = play("sample:search", "sample:starter")
    assert [player["verdict"] for player in result["players"]] == ["OK", "OK"]
    assert play("sample:search", "sample:starter")["fingerprint"] == result["fingerprint"]
    judger("replay", result["log"], "--verify")

    end = Simulator.from_log(result["log"], 12)
    assert (end.totals, end.winner) == (result["summary"]["totals"], result["winner"])
    before = Simulator.from_log(result["log"], 11)
    assert end.board in [before.after(cell).board for cell in before.legal_actions()]
    with pytest.raises(LookupError, match="rounds 0 to 12"):
        Simulator.from_log(result["log"], 13)
    with pytest.raises(LogError, match="diamond"):
        netroboter.Simulator.from_log(result["log"], 1)


def test_naming_a_taken_cell_loses():
    result = play("sample:random", bot("assert 0 < self.time_left() <= 3; print('hi'); return 4"))
    assert (result["winner"], result["players"][1]["verdict"]) == (0, "IA")
    assert "Cell 4 is taken" in result["players"][1]["detail"]


def test_forgetting_to_return_a_cell_is_explained():
    assert "play() must return a cell" in play(bot("pass"), "sample:random")["players"][0]["detail"]


@pytest.mark.slow
def test_search_scores_85_percent_against_random():
    rate_cells = runpy.run_path(SAMPLES / "diamond/search/main.py")["rate_cells"]
    random.seed(1)
    score, games = 0, 14
    for game in range(games):
        position = Simulator.dealt(random.Random(game))
        while not position.is_over:
            if position.camp == game % 2:
                ratings = rate_cells(Simulator.as_seen(position.board, position.pawn))
                position.apply(max(ratings, key=ratings.get))
            else:
                position.apply(random.choice(position.legal_actions()))
        score += 0.5 if position.winner is None else position.winner == game % 2
    assert score / games >= 0.85


@pytest.mark.parametrize("game", ["diamond", "netroboter"])
def test_importing_is_silent_and_light(game):
    code = (
        f"import sys; sys.path += [{str(ROOT / 'logic')!r}, {str(ROOT / 'sdk')!r}]; import judger_sdk.{game};"
        "print(*{'typing', 'dataclasses', 'gzip'} & set(sys.modules), end='loaded')"
    )
    done = subprocess.run([sys.executable, "-IS", "-c", code], capture_output=True, text=True, check=True)
    assert (done.stdout, done.stderr) == ("loaded", "")
