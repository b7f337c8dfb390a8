"""Lays out what the pages show of an event, which follows from its run and from how much is revealed."""

import threading
from functools import lru_cache
from pathlib import Path
from typing import Any

from judger.match.log import LOG_SUFFIX
from judger.runs.schedule import LOGS
from judger.server.accounts.models import Team
from judger.server.contest import Refused
from judger.server.events.models import Event
from judger.server.events.rounds import Column, view_of
from judger.server.ladder.models import Rules
from judger.server.submissions.models import Submission
from judger.web.page import read_files, render_shell
from judger.web.payload import EVERYONE
from judger.web.site_games import pack, whole_timeline

_MOST_IN_A_TREE = 8  # duels of one round, on a projector
_ROWS_ON_A_SCREEN = 12
_HERE = Path(__file__).parent
_packing = threading.Lock()


def position(event: Event, is_shown: bool) -> str:
    """Return words that change whenever an event's pages do. All that is hidden has the same words."""
    return f"{event.pk} {event.revealed} {event.rounds} {event.on_screen}".strip() if is_shown else "hidden"


def results(event: Event, revealed: int) -> dict[str, Any]:
    """Return a page's context for an event that is played, as it is after so many rounds."""
    view = view_of(event.run, revealed) if event.rounds else None  # its rounds may not be written yet
    is_over = revealed == event.rounds
    named = dict([*event.entrants, *event.baselines])
    versions = Submission.objects.filter(pk__in=named.values()).values_list("pk", "team", "number")
    teams = {pk: {"team": team, "version": number} for pk, team, number in versions}
    out = set(Team.objects.filter(is_disqualified=True).values_list("pk", flat=True))
    rows = [
        row | own | {"is_disqualified": own["team"] in out}
        for row in (view["standings"] if view and not is_over else event.standings)
        if (own := teams.get(named.get(row["name"], 0)))
    ]
    return {"view": view, "rows": rows, "is_final": is_over, "measure": view["measure"] if view else "Elo"}


def on_a_screen(event: Event) -> dict[str, Any]:
    """Return the context for a projector, which has only as much as fits on one."""
    context = results(event, event.revealed)
    if not (view := context["view"]):
        return context | {"rows": context["rows"][:_ROWS_ON_A_SCREEN], "layout": "tables"}
    columns: list[Column] = view["columns"]
    layout = "tree" if view["is_bracket"] else "tables"
    if view["is_bracket"]:
        latest = columns[max(event.revealed - 1, 0)]
        columns = [column for column in columns if len(column["cards"]) <= _MOST_IN_A_TREE]
        if len(latest["cards"]) > _MOST_IN_A_TREE:
            layout = "grid"
            columns = [{"title": latest["title"], "cards": [one for one in latest["cards"] if one["key"]]}]
    winners = [row["name"] for row in context["rows"] if context["is_final"] and row["rank"] == 1]
    rows = context["rows"][:_ROWS_ON_A_SCREEN]
    return context | {"rows": rows, "columns": columns, "layout": layout, "winners": winners}


def game_page(event: Event) -> bytes:
    """Render the game that is on the screen, as a stranger may see it. It is made once for a whole hall."""
    assert event.rules
    log = event.run / LOGS / f"{event.on_screen}{LOG_SUFFIX}"
    with _packing:
        return _game_page(log, event.rules)


@lru_cache(maxsize=2)
def _game_page(log: Path, rules: Rules) -> bytes:
    if not (timeline := whole_timeline(log, rules.game)):
        raise Refused("This game's replay is missing. Its result stands.", 410)
    start, style = read_files(_HERE / "on_screen.js"), read_files(_HERE / "on_screen.css")
    return render_shell(rules.game, start, style, match=pack(timeline, EVERYONE)).encode()
