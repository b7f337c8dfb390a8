"""The chess example, with Stockfish and with engines that follow a script."""

import io
import random
import shutil
import subprocess
import sys

import chess.pgn
import pytest

import judger as api
from judger.games import find_game
from judger_logic.referee import Map
from tests.support import ROOT, judger, judger_json, require

CHESS = ROOT / "docs" / "examples" / "chess"
SCRIPTED = """
import sys, time
moves = iter({!r})
for line in sys.stdin:
    if line.startswith("go"):
        print("info string thinking")
        exec(next(moves))
    elif answer := {{"uci": "id name scripted\\nuciok", "isready": "readyok"}}.get(line.strip()):
        print(answer)
"""


@pytest.fixture
def stockfish():
    found = shutil.which("stockfish") or shutil.which("stockfish", path="/usr/games")
    require(found, "Stockfish is not installed")
    return found


def play(tmp_path, white, black, fen=None, **options):
    """Play two scripts, whose steps are moves or Python."""
    for name, steps in (("white", white), ("black", black)):
        code = [step if "(" in step else f"print('bestmove {step} ponder a1a1')" for step in steps]
        (tmp_path / f"{name}.py").write_text(SCRIPTED.format(code))
    book = {}
    if fen:
        (tmp_path / "book.epd").write_bytes(f'\ufeff{fen} id "one";\r\n\r\n'.encode())
        book = {"maps": [tmp_path / "book.epd"], "opening": True}
    bots = [tmp_path / "white.py", tmp_path / "black.py"]
    return api.play_match(bots, game=CHESS, options=options, out=tmp_path / "log.jsonl.gz", **book)


@pytest.mark.parametrize(
    ("white", "black", "fen", "winner", "reason"),
    [
        (["f2f3", "g2g4"], ["e7e5", "d8h4"], None, 1, "Black mates"),
        (["g1f3", "f3g1"] * 2, ["g8f6", "f6g8"] * 2, None, None, "the position came three times"),
        (["0000"], [], None, 1, "White made an illegal move"),
        (["c5c7"], [], "k7/8/8/2Q5/8/8/8/K7 w - -", None, "stalemate"),
        ([], ["exit(1)"], "k7/q7/8/8/8/8/8/1K6 b - -", None, "Black crashed, but White cannot mate"),
    ],
)
def test_games_end_by_the_rules(tmp_path, white, black, fen, winner, reason):
    result = play(tmp_path, white, black, fen)
    assert (result.winner, result.reason) == (winner, reason)


def test_the_clock_gains_its_increment_and_other_lines_are_prints(tmp_path):
    result = play(tmp_path, ["e2e4", "time.sleep(60)"], ["e7e5"], clock_ms=700, increment_ms=300)
    assert (result.reason, result.players[0].verdict) == ("White ran out of time", "TLE")
    records = api.read_log(result.log).records
    texts = {
        kind: [one["text"] for one in records if one["type"] == kind]
        for kind in ("send", "message", "stderr")
    }
    first, _, last = (text.split() for text in texts["send"] if text.startswith("go"))
    assert first == "go wtime 700 btime 700 winc 300 binc 300".split()  # noqa: SIM905
    assert 700 < int(last[2]) <= 1000
    assert {text.split()[0] for text in texts["message"]} == {"uciok", "readyok", "bestmove"}
    assert "".join(texts["stderr"]).count("info string thinking\n") == 3
    assert "No difference" in judger("debug", tmp_path / "black.py", result.log, "--game", CHESS).stdout


def test_every_line_of_the_book_gives_many_openings():
    draw_opening = find_game(CHESS).module("book").draw_opening
    for line in (CHESS / "books" / "common.txt").read_text().splitlines()[1:]:
        starts = {draw_opening(Map("one", line), random.Random(seed)).fen() for seed in range(5)}
        assert len(starts) > 2
    assert draw_opening(Map("one", "1. e4 1...e5 2.Nf3"), random.Random()).ply() == 3


def test_a_mistake_in_a_book_is_named_without_a_traceback(tmp_path):
    (tmp_path / "mine.txt").write_text("e4 e4")
    bots, book = ["sample:random"] * 2, ["--map", tmp_path / "mine.txt", "--opening"]
    words = judger("match", "--game", CHESS, *bots, *book, status=1).stderr
    assert "The book mine has a bad line: illegal san: 'e4'" in words and "Traceback" not in words


@pytest.mark.slow
def test_stockfish_plays_unchanged_and_its_games_become_pgn(tmp_path, stockfish):
    run = tmp_path / "run"
    engines = "--game", CHESS, f"new={stockfish}", "sample:random"
    found = judger_json("compare", *engines, "--option=nodes=2000", "--games=4", "--out", run)
    assert [row["wins"] for row in found["standings"]] == [4, 0]
    pgn = io.StringIO(subprocess.check_output([sys.executable, CHESS / "to_pgn.py", run], text=True))
    games = list(iter(lambda: chess.pgn.read_game(pgn), None))
    assert sorted((game.headers["White"], game.headers["Result"]) for game in games) == [
        *[("new", "1-0")] * 2,
        *[("random", "0-1")] * 2,
    ]
    assert all(game.end().board().is_checkmate() for game in games)
    openings = [list(game.mainline_moves())[:6] for game in games]
    assert openings[0] == openings[1] != openings[2] == openings[3]


@pytest.mark.slow
def test_stockfish_keeps_to_its_clock(stockfish):
    options = {"clock_ms": 1500, "increment_ms": 50, "moves": 15}
    result = api.play_match([stockfish, stockfish], game=CHESS, options=options)
    assert [player.verdict for player in result.players] == ["OK", "OK"] and result.rounds == 30


@pytest.mark.slow
def test_it_passes_the_check_of_games():
    assert judger_json("check", "--game", CHESS, "--option", "moves=20")["ok"]
