"""Reads a store of format 1, in which every game had two seats, into a blank one of today's format."""

import json
import re
import sqlite3
from pathlib import Path
from typing import Any

from judger.bots.snapshot import Snapshot
from judger.errors import BuildFailed
from judger.games import built_in_names, find_game
from judger.games.find import describe_logic
from judger.games.game import HASH
from judger.match.settings import Settings
from judger.runs.plan import COMPARE, GAUNTLET, ROUND_ROBIN, Plan
from judger.runs.schedule import BOTS, Fixture, own_seed
from judger.runs.store import Store
from judger.stats.comparison import Criteria
from judger.text import printable

UNKNOWN_CHECKSUM = -1
_RESULT_KEYS = "game seed sandbox winner reason summary players fingerprint log"
_PLAYER_KEYS = "name score verdict detail logic_verdict time longest_clock memory_mb refusals"


def migrate(old: sqlite3.Connection, store: Store) -> None:
    """Copy the old rows into `store`. Raises `ValueError` where what they say twice disagrees."""
    meta = {name: json.loads(value) for name, value in old.execute("SELECT name, value FROM facts")}
    if not meta:
        return
    settings, seed = _settings(meta["settings"], store.folder), meta["seed"]
    store.set_settings(settings, seed)
    store.put(has_own_seeds=True)  # also in comparisons and gauntlets, which now share theirs
    for id, name, hash, duplicate in old.execute("SELECT id, name, hash, twin FROM bots ORDER BY id"):
        added = store.add_bot(Snapshot(name, hash, ""))
        _check((added.id, added.duplicate) == (id, duplicate))
    if "plan" not in meta:
        _check(not old.execute("SELECT 1 FROM games").fetchone())
        return
    entered = old.execute("SELECT id, failure FROM bots WHERE place NOT NULL ORDER BY place").fetchall()
    wanted = {(first, second): games for first, second, games in old.execute("SELECT * FROM pairings")}
    _check({bot for ids in wanted for bot in ids} == {id for id, failure in entered if not failure})
    _check(meta["plan"]["format"] in (ROUND_ROBIN, GAUNTLET, COMPARE))
    criteria = meta["plan"]["question"] and Criteria(**meta["plan"]["question"])
    (games,) = set(wanted.values())
    store.begin(
        Plan(meta["plan"]["format"], games, criteria=criteria),
        [store.bots[id] for id, _ in entered],
        {id: BuildFailed(*json.loads(failure)) for id, failure in entered if failure},
    )

    def fixture(first: int, second: int, game: int) -> Fixture:
        table, number = (store.bots[first], store.bots[second]), game // 2
        rotations = [n for n in (0, 1) if 2 * number + n < wanted.get((first, second), 0)]
        return Fixture(store.schedule(table, number, own_seed(seed, table, number), rotations), game % 2)

    for game in range(0, games, 2):
        for ids in wanted:
            fixture(*ids, game)
    for first, second, game, points, *verdicts, _, text in old.execute("SELECT * FROM games"):
        played, result = fixture(first, second, game), _result(json.loads(text), settings)
        _check(
            verdicts[:: -1 if played.rotation else 1]
            == [printable(one["verdict"]) for one in result["players"]]
        )
        _check(points == {None: 1, played.rotation: 2}.get(result["winner"], 0))
        _check((result["seed"], result["log"]) == (played.set.seed, played.log))
        store.record(played, result, UNKNOWN_CHECKSUM)
    for *key, message in old.execute("SELECT first, second, number, message FROM faults"):
        store.give_up(fixture(*key), json.loads(message))
    store.put(is_finished=store.games_played() == games * len(wanted))


def _settings(stored: dict[str, Any], folder: Path) -> Settings:
    name, logic = stored.pop("game"), stored.pop("logic")
    if logic:
        _check(re.fullmatch(HASH, logic) is not None)
        return Settings(describe_logic(Snapshot(name, logic, str(folder / BOTS / logic))), **stored)
    _check(name in built_in_names())  # any other name would run a folder's code
    return Settings(find_game(name)._replace(version="1"), **stored)


def _result(result: Any, settings: Settings) -> Any:
    _check(result.keys() == set(_RESULT_KEYS.split()))
    for seat, player in enumerate(result["players"]):
        _check(player.keys() == set(_PLAYER_KEYS.split()))
        player |= {"place": 1 if result["winner"] in (None, seat) else 2, "unread_params": []}
    return result | {"game_version": settings.game.version, "rounds": None}


def _check(is_sound: bool) -> None:
    if not is_sound:
        raise ValueError
