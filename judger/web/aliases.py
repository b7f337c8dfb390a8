"""Says what pages call a run's bots and games: their own names and ids, or aliases (docs/site.md)."""

import json
import random
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from judger.errors import CallerError
from judger.games import ResolvedGame
from judger.runs.export import replacing, write_csv
from judger.runs.results import PlayedGame, Run
from judger.runs.schedule import Entrant
from judger.web.seating import Seating

KEY = "aliases.csv"  # for the organiser, who may move or edit it
_STATE = ".aliases.json"  # for us


@dataclass(frozen=True)
class Aliases:
    """The names and ids that a page shows. It is false if they are the real ones.

    An entrant's number is drawn once. Ids follow the order of the names, so they are replaced too.
    """

    numbers: Mapping[str, int] = field(default_factory=dict)  # by name, also while names are shown
    hides_names: bool = False
    games_with_names: frozenset[str] = frozenset()  # ids of old games whose own words may hold names

    def __bool__(self) -> bool:
        return self.hides_names

    def of(self, name: str) -> str:
        return f"Bot {self.numbers[name]}" if self else name

    def name(self, bot: Entrant) -> str:
        return bot.name if bot.is_baseline else self.of(bot.name)

    def number(self, bot: Entrant) -> int:
        return self.numbers[bot.name] if self else bot.id

    def seating(self, game: PlayedGame) -> Seating:
        written = game.played_as if self and game.id in self.games_with_names else ()
        return Seating(game.result, list(map(self.name, game.seats)), written)

    def game_id(self, game: PlayedGame) -> str:
        return self.hidden_game_id(game) if self else game.id

    def hidden_game_id(self, game: PlayedGame) -> str:
        """Return the id that a game has, or once had, on a site without names."""
        table = "v".join(map(str, sorted(self.numbers.get(bot.name, 0) for bot in game.seats)))
        return f"b{table}-{game.id.rpartition('-')[2]}"


def is_anonymous(folder: Path, wanted: bool | None = None) -> bool:
    """Say whether the run's site hides names. What is `wanted` is remembered, and None changes nothing."""
    state = _read(folder)
    if wanted not in (None, state["anonymous"]):
        _write(folder, state := state | {"anonymous": wanted})
    return bool(state["anonymous"])


def public_aliases(run: Run, rules: ResolvedGame | None) -> Aliases:
    """Return the run's aliases, with new ones for new entrants, and write their key if they are in use."""
    state = _read(run.folder)
    numbers: dict[str, int] = state["numbers"]
    if not (numbers or state["anonymous"]):
        return Aliases()
    originals = {bot.name: bot.original for bot in run.entrants} | {b.name: b.original for b in run.unbuilt()}
    # One that is renamed, as when a namesake hands in late, is known by its hand-in or its id.
    names = {f"/{bot.id}": bot.name for bot in run.entrants} | {b: a for a, b in originals.items() if b}
    for key, before in state.get("names", {}).items():
        if key in names and names[key] not in numbers and before in numbers and before not in originals:
            numbers[names[key]] = numbers.pop(before)
    new = [name for name in originals if name not in numbers]
    free = set(range(1000, 10_000 + len(numbers))) - set(numbers.values())
    numbers |= zip(new, random.SystemRandom().sample(sorted(free), len(new)), strict=True)
    with_names: frozenset[str] = frozenset()
    if state["anonymous"] and run.referee_knew_names:
        from judger.web.nameless_logs import is_nameless  # slow to import, and seldom needed

        nameless = state["nameless_games"]  # remembered, since their logs may be deleted
        nameless |= {
            game.id for game in run.games() if game.id not in nameless and is_nameless(game.log, rules)
        }
        with_names = frozenset(game.id for game in run.games()) - nameless
    _write(run.folder, state | {"names": names})
    aliases = Aliases(numbers, bool(state["anonymous"]), with_names)
    if aliases:
        named = sorted(originals.keys() - {bot.name for bot in run.entrants if bot.is_baseline})
        rows = ([name, aliases.of(name), originals[name]] for name in named)
        write_csv(run.folder / KEY, [["name", "alias", "handin"], *rows])
    return aliases


def _read(folder: Path) -> dict[str, Any]:
    try:
        state: dict[str, Any] = {"anonymous": True} | json.loads((folder / _STATE).read_bytes())
        return state | {
            # The numbers become the names of files.
            "numbers": {name: int(number) for name, number in state["numbers"].items()},
            "nameless_games": set(map(str, state.get("nameless_games", ()))),
        }
    except FileNotFoundError:  # `cp run/* copy` leaves only the key
        return {"anonymous": (folder / KEY).exists(), "numbers": {}, "nameless_games": set()}
    except (ValueError, TypeError, KeyError, AttributeError):
        raise CallerError(f"{folder / _STATE} is damaged. Remove it to draw new aliases.") from None


def _write(folder: Path, state: Mapping[str, Any]) -> None:
    with replacing(folder / _STATE) as file:
        json.dump(state, file, default=sorted)
