"""Renders a match as one HTML page that needs no other file and no network (docs/viewer.md)."""

import hashlib
import json
import re
from base64 import b64encode
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from judger.bots.gather import PAGE_MARKER
from judger.errors import GameFault
from judger.games import ResolvedGame
from judger.replay.timeline import Timeline
from judger.text import one_line, printable
from judger.web.own_player import own_player
from judger.web.payload import ORGANISER, Readers, pack_for

_VIEWER = Path(__file__).with_name("viewer")
_SHARED = Path(__file__).with_name("shared")


class Link(NamedTuple):
    label: str
    address: str


def render_page(
    timeline: Timeline,
    audience: Readers = ORGANISER,
    *,
    start_round: int | None = None,
    back: Link | None = None,
) -> str:
    """Render a match with only what `audience` may see, as in `pack_for`. `back` leads to a list of games."""
    start = f'openMatch($("match").textContent, {"null" if start_round is None else int(start_round)});'
    return render_shell(timeline.game, start, match=pack_for(timeline, audience), back=back)


def render_viewer(game: ResolvedGame | None) -> str:
    """Render a site's viewer. At `#game=ID&back=PAGE.html` it loads games/ID.js and links back to PAGE."""
    return render_shell(game, "loadDataFile();", sources="'self'", back=Link("Standings", "index.html"))


def render_shell(
    game: ResolvedGame | None, start: str, style: str = "", sources: str = "", **values: Any
) -> str:
    """Render the viewer with the game's board. The script `start` finds the match, perhaps in `sources`."""
    board, board_style = (game.board_files(suffix) if game else [] for suffix in (".js", ".css"))
    # A board has a script of its own, so that a mistake in it can be reported, and a block for its names.
    codes = [read_files(*sorted(_VIEWER.glob("*.js"))), f"{{{_grid_script(game)}{read_files(*board)}\n}}"]
    scripts = [_inline(f'"use strict";{code}') for code in (*codes, start)]
    player = own_player(game.folder) if game else None
    allowed = [*scripts, *(player.scripts if player else ())]
    return (
        _viewer_templates()
        .get_template("viewer.html")
        .render(
            {"match": None, "back": None} | values,
            inline_scripts=scripts,
            scripts=" ".join([*map(_hash_source, allowed), sources]).strip(),
            own_player=player,
            allows_any_style=bool(player),  # which inherits the policy, and makes its styles as it runs
            css=_inline(read_files(_VIEWER / "viewer.css", _VIEWER / "grid.css", *board_style) + style),
        )
    )


def templates(*folders: Path) -> Environment:
    """Load the templates in `folders`, which may extend base.html."""
    environment = Environment(
        loader=FileSystemLoader([*folders, _SHARED]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals |= {"marker": PAGE_MARKER.decode(), "theme": read_files(_SHARED / "theme.css")}
    environment.filters |= {"hash_source": _hash_source, "one_line": one_line, "printable": printable}
    return environment


def read_files(*files: Path) -> str:
    return "\n".join(file.read_text("utf-8-sig", errors="replace") for file in files)


@cache
def _viewer_templates() -> Environment:
    return templates(_VIEWER)


def _grid_script(game: ResolvedGame | None) -> str:
    """Register the ready board, if the game has one. A mistake in it is reported on the page."""
    try:
        grid = game and game.grid()
    except GameFault as fault:
        return f"throw {json.dumps(str(fault))};"
    return f"registerBoard(gridBoard({json.dumps(json.dumps(grid.declared))}));" if grid else ""


def _inline(code: str) -> str:
    """Escape whatever would end the element. In a string or a comment, the backslash changes nothing."""
    return re.sub(r"(?i)<(?=/script|/style|!--)", r"<\\", code)


def _hash_source(text: str) -> str:
    """Name an inline script or style as a Content-Security-Policy does, to allow it."""
    return f"'sha256-{b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
