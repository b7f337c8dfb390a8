"""A match as one HTML page that needs no other file and no network (docs/viewer.md)."""

import hashlib
from base64 import b64encode
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from judger.bots.gather import PAGE_MARKER
from judger.games import ResolvedGame
from judger.replay.timeline import Timeline
from judger.text import one_line, printable
from judger.web.payload import pack

_VIEWER = Path(__file__).with_name("viewer")
_SHARED = Path(__file__).with_name("shared")
_SCRIPTS = ("dom", "match", "stage", "camera", "panels", "charts", "controls", "main")


def render_page(timeline: Timeline) -> str:
    return render_viewer(timeline.game, pack(timeline))


def render_viewer(game: ResolvedGame | None, match: str | None = None) -> str:
    """With the board of `game`. With no `match`, it loads the data file that its address names."""
    shell = _join([_VIEWER / f"{name}.js" for name in _SCRIPTS])
    board, board_style = (game.board_files(suffix) if game else [] for suffix in (".js", ".css"))
    # The block keeps a game's names apart from the shell's.
    script = f'"use strict";\n{shell}\n{{\n{_join(board)}\n}}\nstart();\n'
    style = _join([_VIEWER / "viewer.css", *board_style])
    scripts = _hash_source(script) if match else f"{_hash_source(script)} 'self'"
    return (
        templates(_VIEWER)
        .get_template("viewer.html")
        .render(match=match, script=script, scripts=scripts, css=style)
    )


def templates(*folders: Path) -> Environment:
    """Templates in `folders` may extend base.html."""
    environment = Environment(
        loader=FileSystemLoader([*folders, _SHARED]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals |= {"marker": PAGE_MARKER.decode(), "theme": _join([_SHARED / "theme.css"])}
    environment.filters |= {"hash_source": _hash_source, "one_line": one_line, "printable": printable}
    return environment


def _join(files: list[Path]) -> str:
    return "\n".join(file.read_text(encoding="utf-8") for file in files)


def _hash_source(text: str) -> str:
    """How a Content-Security-Policy names the one inline script or style that it allows."""
    return f"'sha256-{b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
