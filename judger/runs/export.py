"""A run as JSON and CSV (docs/tournaments.md). Games are written one at a time."""

import csv
import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from judger.runs.results import Game, Run
from judger.runs.standings import Standing, comparison, rounded, why_no_interval
from judger.stats.comparison import only_repeats
from judger.text import one_line

# What a spreadsheet would take for a formula, a number, a date or a truth value.
_NOT_TAKEN_AS_TEXT = re.compile(
    r"""[\s=+\-@'"\uff1d\uff0b\uff0d\uff20]|[\W\d_e]+$|(true|false)$""", re.IGNORECASE
)


def summary(run: Run, table: Sequence[Standing]) -> dict[str, Any]:
    """What `--json` prints."""
    names = {entrant.id: entrant.name for entrant in run.entrants}
    return {
        "game": run.settings.game.name,
        "format": run.format,
        "seed": run.seed,
        "out": str(run.folder),
        "scheduled_games": run.scheduled,
        "games": run.played,
        "distinct_games": run.distinct_games,
        **(_comparison(run) if run.question else {}),
        "standings": [row._asdict() for row in table],
        "crosstable": [
            {
                "name": names[bot],
                "rival": names[rival],
                "wins": met.wins,
                "draws": met.draws,
                "losses": met.losses,
            }
            for (bot, rival), met in sorted(run.crosstable.items())
        ],
        "did_not_build": [bot._asdict() for bot in run.unbuilt()],
        "faults": [fault._asdict() for fault in run.faults()],
    }


def write_exports(run: Run, table: Sequence[Standing]) -> None:
    _write_csv(run.folder / "standings.csv", _standings_rows(table))
    _write_csv(run.folder / "crosstable.csv", _crosstable_rows(run, table))
    _write_csv(run.folder / "games.csv", _game_rows(run))
    with _replacing(run.folder / "results.json", "utf-8") as file:
        file.write(json.dumps(summary(run, table)).removesuffix("}") + ', "matches": [')
        folder = run.folder.resolve()
        for number, game in enumerate(run.games()):
            entry = {"id": game.id, **game.result, "command": run.match_command(game, folder)}
            file.write((",\n" if number else "\n") + json.dumps(entry))
        file.write("\n]}\n")


def as_text(text: str) -> str:
    """A cell that a spreadsheet shows and does not work out."""
    return "'" * bool(_NOT_TAKEN_AS_TEXT.match(text)) + one_line(text, 32_000)


def _comparison(run: Run) -> dict[str, Any]:
    found = comparison(run)
    low, high = map(rounded, found.interval) if found.interval else (None, None)
    question, pairs = found.question, found.pairs
    test = {"llr": round(question.llr(pairs), 3), "bounds": [round(bound, 3) for bound in question.bounds]}
    return {
        "new": run.entrants[0].name,
        "old": run.entrants[1].name,
        "verdict": found.verdict,
        "elo": rounded(found.elo),
        "elo_low": low,
        "elo_high": high,
        "why_no_interval": None if found.interval else why_no_interval(pairs.distinct, run.played),
        "pairs": pairs.counts,
        "distinct_pairs": pairs.distinct,
        "only_repeats": only_repeats(pairs),
        "sprt": test if question.sequential else None,
    }


def _standings_rows(table: Sequence[Standing]) -> Iterator[Sequence[object]]:
    columns = [field for field in Standing._fields if field not in ("id", "failures")]
    verdicts = sorted({verdict for row in table for verdict in row.failures})
    yield [*columns, *verdicts]
    for row in table:
        yield [
            *(getattr(row, column) for column in columns),
            *(row.failures.get(verdict, 0) for verdict in verdicts),
        ]


def _crosstable_rows(run: Run, table: Sequence[Standing]) -> Iterator[Sequence[object]]:
    """Points, since a spreadsheet would take "3-1-2" for a date."""
    yield ["name", *(row.name for row in table)]
    for row in table:
        records = (run.crosstable.get((row.id, rival.id)) for rival in table)
        yield [row.name, *(record and record.points for record in records)]


def _game_rows(run: Run) -> Iterator[Sequence[object]]:
    fields = ("name", "score", "verdict")
    yield [
        "id",
        *(f"{field}{seat}" for seat in (0, 1) for field in fields),
        "winner",
        "reason",
        "log",
        "command",
    ]
    folder = run.folder.resolve()
    for game in run.games():
        players: list[Any] = game.result["players"]
        seats = [player[field] for player in players for field in fields]
        yield [
            game.id,
            *seats,
            _winner(game),
            game.result["reason"],
            game.result["log"],
            run.match_command(game, folder),
        ]


def _winner(game: Game) -> str | None:
    seat = game.result["winner"]
    return None if seat is None else game.seats[seat].name


def _write_csv(path: Path, rows: Iterable[Sequence[object]]) -> None:
    with _replacing(path, "utf-8-sig") as file:  # Excel needs the BOM
        csv.writer(file).writerows(
            [as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
        )


@contextmanager
def _replacing(path: Path, encoding: str) -> Iterator[TextIO]:
    draft = path.with_name(f".{path.name}")
    with draft.open("w", encoding=encoding, newline="") as file:
        yield file
    os.replace(draft, path)
