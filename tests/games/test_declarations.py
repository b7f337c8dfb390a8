"""Maps, options in words, scores and single seats."""

import gzip
import json
import pickle
from pathlib import Path

import pytest

import judger as api
from judger.conformance.checks import check_game
from judger.conformance.stand_ins import CRASH
from judger.errors import CallerError, GameFault
from judger.games import find_game
from judger.games.maps import MAX_MAP_BYTES
from judger.games.stored import game_as_json, game_from_json
from judger.match.settings import make_settings
from judger.match.spec import MatchSpec
from judger.replay.logs import verify_log
from judger.replay.side import write_side
from judger.replay.summary import headline
from judger.replay.terms import match_terms
from judger.replay.timeline import load_timeline
from judger.replay.views import PUBLIC, seen_by
from judger_logic.matchlog import LogError, read_log
from judger_logic.referee import Map
from tests.games.folders import NIM_BOT, game_with, nim_logic, play
from tests.support import judger, judger_json

# A bot guesses the length of a hidden map, and loses a point for each character that it is off.
PUZZLE = """
from judger_logic.games import Game, Option
from judger_logic.referee import *

class Puzzle:
    def handle(self, event, now):
        match event:
            case Start(_, _, options, map):
                self.length = {length}
                return [Round(1), Show("0"), Send(0, options["light"]), Listen(0, 9, 5)]
            case Message(_, text) if text.isascii() and text.isdigit() and len(text) < 3:
                return [Finish([-abs(int(text) - self.length)], "it has guessed")]
        return [Finish([{failure}], "it gave no guess")]

GAME = Game(
    "Puzzle", Puzzle, range(1, 2), {{"light": Option("day", ["day", "dusk", "7", "night"], "when")}},
    framing="lines", rank_by="score", maps="maps",
)
"""


def puzzle(length="len(map.text)", failure=-100):
    for name, text in {
        "referee.py": PUZZLE.format(length=length, failure=failure),
        "maps/cave.txt": "secret cave\n",
        "maps/hill.txt": "secret green hill\n",
        "maps/.DS_Store": "",
        "samples/random.py": "input(); print(10); input()",
    }.items():
        Path("puzzle", name).parent.mkdir(parents=True, exist_ok=True)
        Path("puzzle", name).write_text(text)
    return "puzzle"


def problems(game):
    return {check.name: check.problem for check in check_game(make_settings(game)).checks if not check.ok}


def test_one_bot_plays_a_puzzle_on_a_map_with_a_word():
    flags = "--game", puzzle(), "--map", "hill", "--option", "light=night", "--out", "log.jsonl.gz"
    said = judger("match", "sample:random", *flags).stdout
    assert "random scores -8: it has guessed." in said and "map hill," in said
    log = api.read_log("log.jsonl.gz")
    assert (log.result.map, log.header["options"], log.header["rank_by"]) == (
        "hill",
        {"light": "night"},
        "score",
    )
    assert "random scores -8" in judger("replay", "log.jsonl.gz").stdout


def test_maps_are_own_names_files_folders_or_values():
    Path("more").mkdir()
    Path("more/sea.map").write_bytes(b"\xef\xbb\xbf~~\r\n~\xc3\xa9\r\n")
    cave, hill = make_settings(puzzle()).maps
    assert cave == Map("cave", "secret cave\n")
    given = ["hill", "more", Path("more/sea.map"), Map("own", "x")]
    assert make_settings("puzzle", maps=given).maps == (hill, Map("sea", "~~\n~é\n"), Map("own", "x"))


@pytest.mark.parametrize(
    ("maps", "complaint"),
    [
        (["hil"], "Did you mean `hill`"),
        (["cave", Map("cave", "other")], "Two different maps are named cave"),
        (["empty"], "holds no maps"),
        (["latin.txt"], "not UTF-8"),
        (["huge.txt"], "larger than 1 MB"),
        ([Map("a\x1bb", "")], "no name for a map"),
        ([Map(str(number), "") for number in range(1001)], "1000 maps at most"),
        ([7], "a list of maps"),
    ],
)
def test_a_wrong_map_is_refused(maps, complaint):
    Path("empty").mkdir()
    Path("latin.txt").write_bytes(b"\xe9")
    Path("huge.txt").write_bytes(b"x" * (MAX_MAP_BYTES + 1))
    with pytest.raises(CallerError, match=complaint):
        make_settings(puzzle(), maps=maps)


def test_a_game_without_maps_takes_none():
    with pytest.raises(CallerError, match="declares no maps"):
        make_settings("diamond", maps=[Map("a", "")])


def test_the_seed_picks_a_map_unless_the_spec_names_one():
    settings = make_settings(puzzle())
    specs = [MatchSpec(settings, (), seed, "") for seed in range(20)]
    assert {spec.map_to_play() for spec in specs} == set(settings.maps)
    assert {spec._replace(map=Map("a", "")).map_to_play() for spec in specs} == {Map("a", "")}


def test_a_log_needs_no_map_file_and_shows_nobody_the_text():
    play(puzzle(), [b"3"], maps=[Map("final", "secret final")])
    game = find_game("puzzle")
    assert verify_log("log.jsonl.gz", game).status == "verified"
    assert match_terms({"from_log": "log.jsonl.gz", "round": 1}).settings.maps == (
        Map("final", "secret final"),
    )
    write_side("log.jsonl.gz", 0, "side.jsonl.gz", game)
    assert next(read_log("side.jsonl.gz"))["map"] == "final"
    assert b"secret" not in gzip.decompress(Path("side.jsonl.gz").read_bytes())
    for reader in (0, PUBLIC):
        assert "secret" not in repr(seen_by(load_timeline("log.jsonl.gz", game), reader).header)


@pytest.mark.parametrize("damage", [{"bank": "1"}, {"map": 3}, {"map_text": "no name"}])
def test_a_damaged_declaration_in_a_log_is_refused(damage):
    play("diamond", [CRASH], [CRASH])
    Path("bad.jsonl.gz").write_bytes(
        gzip.compress(json.dumps(next(read_log("log.jsonl.gz")) | damage).encode())
    )
    with pytest.raises(LogError, match="damaged"):
        next(read_log("bad.jsonl.gz"))


def test_maps_and_pictures_are_no_part_of_the_rules():
    version = find_game(puzzle()).version
    Path("puzzle/maps/sea.txt").write_text("~")
    Path("puzzle/pictures").mkdir()
    Path("puzzle/pictures/board.svg").write_text("<svg/>")
    assert find_game("puzzle").version == version
    assert [one.name for one in make_settings("puzzle").maps] == ["cave", "hill", "sea"]
    Path("puzzle/costs.txt").write_text("1")
    assert find_game("puzzle").version != version


def test_words_are_checked_and_stored():
    game = find_game(puzzle())
    assert make_settings(game, options={"light": 7}).options == {"light": "7"}  # as a flag gives it
    with pytest.raises(CallerError, match="`light` of puzzle is one of day, dusk, 7, night"):
        make_settings(game, options={"light": "noon"})
    stored = game_from_json(json.loads(json.dumps(game_as_json(game))), Path(game.folder).parent)
    assert stored == game == pickle.loads(pickle.dumps(game))


@pytest.mark.parametrize(
    ("declared", "complaint"),
    [
        ("rank_by='points'", "`rank_by` must be"),
        ("bank=-1", "`bank` must be"),
        ("bank=math.nan", "`bank` must be"),
        ("maps='maps'", "`maps` must name"),
        ("maps='.'", "`maps` must name"),
        ("maps='..'", "`maps` must name"),
        ("{'a': Option('noon', ['day'], '')}", "`options` must look"),
        ("{'a': Option('d', 'day', '')}", "`options` must look"),
        ("{'a': Option(1, [1, 2], '')}", "`options` must look"),
        ("{'opening': Option('on', ['on'], '')}", "`options` must look"),
    ],
)
def test_a_wrong_declaration_is_refused(declared, complaint):
    with pytest.raises(GameFault, match=complaint):
        find_game(game_with("pass", declared))


def test_an_outside_logic_declares_the_same():
    toml = (
        'rank_by = "score"\nmaps = "maps"\n[options]\nlight = { default = "day", words = ["day", "night"] }'
    )
    nim_logic(toml, prints_input=True)
    Path("nimlogic/maps").mkdir()
    Path("nimlogic/maps/pile.txt").write_text("ooo")
    result = judger_json("match", "--game", "nimlogic", NIM_BOT, NIM_BOT, "--option", "light=night")
    printed = "".join(one["text"] for one in read_log(result["log"]) if one.get("type") == "logic_stderr")
    assert "'light': 'night'" in printed and "'map': {'name': 'pile', 'text': 'ooo'}" in printed
    assert find_game("nimlogic").ranks_by_score(2) and result["map"] == "pile"
    with pytest.raises(CallerError, match="with its default among its words"):
        find_game(nim_logic('[options]\nlight = { default = "noon", words = ["day"] }'))


def test_check_passes_a_puzzle():
    assert problems(puzzle()) == {}


def test_check_tries_every_map_and_word_and_the_score_of_a_failure():
    found = problems(puzzle("1 // (map.name != 'cave') // (options['light'] != 'dusk')", failure=0))
    assert "the map cave" in found["each of its maps starts"]
    assert "light=dusk" in found["it takes its options' extremes"]
    assert "scores 0 if it crashes at once, and -9 if a sample plays" in found["failing never pays"]


def test_two_against_two_needs_only_equal_scores():
    referee = Path(game_with("return [Finish([5, 3, 5, 3], 'red has more')]"), "referee.py")
    referee.write_text(referee.read_text().replace("range(2, 3)", "range(4, 5)"))
    result = play("odd", [], [], [], [])
    assert [player["place"] for player in result["players"]] == [1, 3, 1, 3]
    assert headline(result).startswith("stand-in 0 (seat 0) and stand-in 2 (seat 2) win")
