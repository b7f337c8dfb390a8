"""Writes a run as JSON and CSV (docs/tournaments.md), one game at a time."""

import csv
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import astuple, fields
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

from judger.bots.params import spell_params
from judger.runs.marks import MARKS, mark_rows
from judger.runs.results import PlayedGame, Run
from judger.runs.standings import Standing
from judger.runs.summary import MapResult, RunResult
from judger.sandbox.disks import replace_file
from judger.text import one_line
from judger_logic.referee import winners_of

# What a spreadsheet would take for a formula, a number, a date or a truth value.
_NOT_TAKEN_AS_TEXT = re.compile(
    r"""[\s=+\-@'"\uff1d\uff0b\uff0d\uff20]|[\W\d_e]+$|(true|false)$""", re.IGNORECASE
)
# Programs read columns by position, so new ones go last.
_STANDINGS_FIRST = (
    *("rank", "name", "hash", "games", "wins", "draws", "losses", "score"),
    *("rating", "rating_low", "rating_high", "distinct_pairs"),
)
_STANDINGS_LAST = (
    "rank_best",
    "rank_worst",
    "baseline_score",
    "is_baseline",
    "original",
    "params",
    "mean_score",
)
_MAX_FIGURES = 100  # columns for the game's own


def write_exports(run: Run, result: RunResult) -> None:
    table = result.standings
    write_csv(run.folder / "standings.csv", _standings_rows(table))
    if run.plan.seats > 1:
        write_csv(run.folder / "crosstable.csv", _crosstable_rows(run, table))
    if result.maps:
        heading = [field.name for field in fields(MapResult)]
        write_csv(run.folder / "maps.csv", [heading, *map(astuple, result.by_map)])
    write_csv(run.folder / "games.csv", _game_rows(run))
    if not run.plan.criteria:
        write_csv(run.folder / MARKS, mark_rows(result))
    with replacing(run.folder / "results.json") as file:
        file.write(json.dumps(result.as_json()).removesuffix("}") + ', "matches": [')
        folder = run.folder.resolve()
        for number, game in enumerate(run.games()):
            entry = {
                "id": game.id,
                "round": game.round,
                **game.result,
                "winners": _winners(game),
                "command": run.match_command(game, folder),
            }
            file.write((",\n" if number else "\n") + json.dumps(entry))
        file.write("\n]}\n")


def as_text(text: str) -> str:
    """Make text into a cell that a spreadsheet shows and does not work out."""
    return "'" * bool(_NOT_TAKEN_AS_TEXT.match(text)) + one_line(text, 32_000)


def _standings_rows(table: Sequence[Standing]) -> Iterator[Sequence[object]]:
    verdicts = sorted({verdict for row in table for verdict in row.failures})
    yield (columns := [*_STANDINGS_FIRST, *verdicts, *_STANDINGS_LAST])
    for row in table:
        cells = row.failures | vars(row) | {"params": spell_params(row.params)[1:]}
        yield [cells.get(column, 0) for column in columns]


def _crosstable_rows(run: Run, table: Sequence[Standing]) -> Iterator[Sequence[object]]:
    """Yield the crosstable in points or mean scores, since a spreadsheet would take "3-1-2" for a date."""
    cells = (
        run.scores.by_rival if run.is_by_score else {key: met.points for key, met in run.crosstable.items()}
    )
    yield ["name", *(row.name for row in table)]
    for row in table:
        yield [row.name, *(cells.get((row.id, rival.id)) for rival in table)]


def _game_rows(run: Run) -> Iterator[Sequence[object]]:
    figures: dict[str, None] = {}
    for game in run.games():
        filled = (name for name, value in _figures("summary", game.result["summary"]) if value is not None)
        figures |= dict.fromkeys(
            islice((name for name in filled if name not in figures), _MAX_FIGURES - len(figures))
        )
    seats, folder, has_maps = range(run.plan.seats), run.folder.resolve(), bool(run.settings.maps)
    first = [(field, seat) for seat in seats for field in ("name", "score", "verdict")]
    later = [(field, seat) for seat in seats for field in ("place", "time", "longest_clock")]
    yield [
        "id",
        *(f"{field}{seat}" for field, seat in first),
        *("winner", "reason", "log", "command", "seed", "rounds"),
        *(f"{field}{seat}" for field, seat in later),
        *["map"] * has_maps,
        *figures,
    ]
    for game in run.games():
        result: Any = game.result
        players, own = result["players"], dict(_figures("summary", result["summary"]))
        yield [
            game.id,
            *(players[seat][field] for field, seat in first),
            ", ".join(players[seat]["name"] for seat in _winners(game)) or None,
            *(
                result["reason"],
                result["log"],
                run.match_command(game, folder),
                result["seed"],
                result["rounds"],
            ),
            *(players[seat][field] for field, seat in later),
            *[result.get("map")] * has_maps,
            *map(own.get, figures),
        ]


def _winners(game: PlayedGame) -> list[int]:
    return winners_of([player["place"] for player in game.result["players"]]) if game.seats[1:] else []


def _figures(name: str, value: object, depth: int = 0) -> Iterator[tuple[str, object]]:
    """Flatten a game's summary into cells, such as `summary.decks.0`. What lies deeper stays JSON."""
    if not isinstance(value, dict | list):
        yield name, value
    elif depth == 2:
        yield name, json.dumps(value, ensure_ascii=False)
    else:
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _figures(f"{name}.{key}", inner, depth + 1)


def write_csv(path: Path, rows: Iterable[Sequence[object]]) -> None:
    with replacing(path, "utf-8-sig") as file:  # Excel needs the BOM
        csv.writer(file).writerows(
            [as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
        )


@contextmanager
def replacing(path: Path, encoding: str = "utf-8") -> Iterator[TextIO]:
    """Open a draft for writing, which replaces the file at `path` only once it is whole."""
    draft = path.with_name(f".{path.name}")
    draft.unlink(missing_ok=True)  # in a stranger's folder, it could be a link
    with draft.open("x", encoding=encoding, newline="") as file:
        yield file
    replace_file(draft, path)
