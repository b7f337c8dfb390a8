"""Runs with maps: how they are shared, kept and reported."""

import gzip
import re
import shlex
import shutil
from base64 import b64decode
from collections import Counter, defaultdict
from itertools import combinations
from pathlib import Path

import pytest

import judger as api
from judger.api.options import TournamentOptions
from judger.cli.tables import tournament_lines
from judger.cli.tournament_file import read_tournament
from judger.runs.rules import MapShares
from judger.stats.round_robin import round_robin
from tests.runs.dice import dice_bot, dice_game
from tests.runs.scripted import Scripted, play
from tests.support import judger, judger_json

MAPS = {"hill": "10 SECRET", "lake": "20 SECRET", "wood": "30 SECRET"}
BOTS = ["strong", "weak", "third", "fourth"]


def with_maps(bots, plan, seats=2, executor=None, **options):
    return play(bots, plan, executor, game=dice_game(seats, MAPS, "place"), **options)


def games_by_map(size, out="run"):
    """For each bot, or each two that met, its games on each map."""
    counts = defaultdict(Counter)
    for match in api.read_matches(out):
        for group in combinations(sorted(player.name for player in match.players), size):
            counts[group][match.map] += 1
    return {group: sorted(own[name] for name in MAPS) for group, own in counts.items()}


@pytest.mark.parametrize(
    ("plan", "each_pairing", "each_bot"),
    [
        ({"games": 2}, [0, 0, 2], [2, 2, 2]),
        ({"games": 8}, [2, 2, 4], [8, 8, 8]),
        ({"format": "swiss", "rounds": 1, "games": 6}, [2, 2, 2], [2, 2, 2]),
        ({"format": "knockout", "games": 6, "tiebreaks": 0}, [2, 2, 2], None),
        ({"gauntlet": True, "games": 4}, [0, 2, 2], None),
        ({"baselines": ["house"], "games": 6}, [2, 2, 2], None),
    ],
)
def test_maps_are_shared_evenly(plan, each_pairing, each_bot):
    result = with_maps(BOTS, plan)
    assert all(counts == each_pairing for counts in games_by_map(2).values())
    assert not each_bot or all(counts == each_bot for counts in games_by_map(1).values())
    assert result["maps"] == list(MAPS)
    assert sum(row["games"] for row in result["by_map"]) == 2 * result["games"]


@pytest.mark.parametrize(("seats", "plan"), [(1, {}), (2, {"baselines": ["house"]})])
def test_by_default_an_entrant_plays_every_map_equally(seats, plan):
    game = dice_game(seats, {f"m{number:02}": "0" for number in range(21)})
    result = play(["strong"], plan, game=game)
    assert [row["games"] for row in result["by_map"] if row["name"] == "strong"] == [seats] * 21


@pytest.mark.parametrize("seats", [3, 4])
def test_at_larger_tables_each_bot_gets_nearly_even_shares(seats):
    shares, played = MapShares(list(MAPS)), defaultdict(Counter)
    for table in round_robin(range(20), seats, 6, []):
        shares.count(table, map := shares.next_for(table))
        for bot in table:
            played[bot][map] += 1
    assert max(max(own.values()) - min(own.values()) for own in played.values()) <= 2


def test_maps_that_were_not_played_are_named():
    with_maps(BOTS[:2], {"games": 2})
    assert "too few games to play the map lake and 1 other." in "\n".join(
        tournament_lines(api.read_run("run"))
    )


@pytest.mark.parametrize("seats", [1, 2])
@pytest.mark.parametrize("plan", [{"games": 12}, {"max_games": 12}])
def test_both_bots_of_a_comparison_meet_each_map(seats, plan):
    with_maps(["third", "fourth"], plan | {"compare": True}, seats)
    assert list(games_by_map(1).values()) == [[2 * seats] * 3] * 2


@pytest.mark.parametrize("plan", [{"games": 4}, {"format": "swiss", "rounds": 4}, {"format": "knockout"}])
def test_an_interruption_changes_no_map(plan):
    with pytest.raises(KeyboardInterrupt):
        with_maps([*BOTS, "fifth"], plan, executor=Scripted(3, stop_after=9))
    assert with_maps([*BOTS, "fifth"], plan) == with_maps([*BOTS, "fifth"], plan, out="whole")


def test_a_run_goes_on_without_its_files_and_refuses_other_maps():
    def write(text):
        Path("secret").mkdir(exist_ok=True)
        Path("secret/cave.map").write_text(text)

    write("1")
    with_maps(BOTS[:2], {"games": 2, "maps": ["secret/cave.map", "lake"]})
    write("2")
    for maps, words in (
        (["secret", "lake"], "with another map cave"),
        (["lake"], "also with the map cave"),
        (["run/maps", "hill"], "without the map hill"),
    ):
        with pytest.raises(api.CallerError, match=words):
            with_maps(BOTS[:2], {"maps": maps})
    shutil.rmtree("secret")
    for games, bots, maps in ((4, [], None), (6, BOTS[:2], ["lake", "secret/cave.map"]), (8, [], "secret")):
        result = with_maps(bots, {"games": games, "maps": maps})
        assert (result["maps"], result["games"]) == (["cave", "lake"], games)


def test_a_file_names_maps_beside_it_and_words():
    Path("cup/more").mkdir(parents=True)
    Path("cup/more/a.txt").touch()
    Path("cup/cup.toml").write_text(
        'maps = ["lake", "more", "more/*.txt", "b.txt"]\noptions = { sky = "night" }'
    )
    assert read_tournament(Path("cup/cup.toml"), TournamentOptions) == {
        "maps": ["lake", "cup/more", "cup/more/a.txt", "cup/b.txt"],
        "options": {"sky": "night"},
    }


@pytest.mark.slow
def test_a_game_can_be_played_again_and_the_site_has_no_maps_text():
    dice_bot("ada", 2), dice_bot("ben", 1)
    Path("cave.map").write_text("40 SECRET")
    game = ["--game", dice_game(2, MAPS, "place"), "--map", "cave.map", "--map", "lake"]
    shown = judger("tournament", "ada", "ben", *game, "--games", 4, "--out", "run").stdout
    assert re.search(r"by map +cave +lake\nada +2-0-0 +2-0-0", shown)
    assert "cave,ada,2,2,0,0," in Path("run/maps.csv").read_text()
    Path("cave.map").unlink()
    first = next(api.read_matches("run"))
    command = judger("tournament", "--out", "run", "--command-for", "1v2-1").stdout
    again = judger_json(*shlex.split(command)[1:])
    assert (again["map"], again["fingerprint"]) == ("cave", first.fingerprint)
    texts = [path.read_text() for path in Path("run/site").rglob("*.*")]
    packed = [found for text in texts for found in re.findall(r'^openMatch\("(.*)"\);', text)]
    texts += [gzip.decompress(b64decode(one)).decode() for one in packed]
    assert len(packed) == 4 and not any("SECRET" in text for text in texts)
    assert "cave" in Path("run/site/index.html").read_text()
