"""Tries a game's board, also in a browser with no window, to find what it raises."""

import gzip
import html
import re
import shutil
import subprocess
from base64 import b64decode, b64encode
from pathlib import Path

from judger.games import ResolvedGame
from judger.games.view import parse_frame
from judger.replay.timeline import Timeline
from judger.replay.views import PUBLIC, seen_by
from judger.web.page import render_shell
from judger.web.payload import MatchView, pack_views
from judger_logic.matchlog import logged_show, read_log

_BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
# The browser's sandbox does not start as root, and the page is the game's own code, which is trusted.
_FLAGS = ("--headless", "--dump-dom", "--no-sandbox", "--host-resolver-rules=MAP * ~NOTFOUND")
_SECONDS = 60
# It waits for nothing, as the browser prints the page as soon as that has loaded. Errors become notices.
_SHOW_EVERY_VIEW = """
if (!board) throw "it never calls registerBoard";
const packed = parsePacked(new TextDecoder().decode(fromBase64($("match").textContent)));
const viewer = new Viewer(new Match({ ...packed, notices: [] }));
viewer.playback.begin(null);
for (const view of viewer.match.views) {
  const last = view.steps.length - 1;
  try {
    viewer.match.lookThrough(view);
    viewer.update();
    for (const part of range(41)) viewer.playback.seek(Math.round((last * part) / 40));
  } catch (error) {
    const whose = view.seats && (view.seats.length ? `seat ${view.seats}` : "the public");
    throw `${error}, with a frame for ${whose ?? "the organiser"}`;
  }
}
"""


def find_browser() -> str | None:
    return next(filter(None, map(shutil.which, _BROWSERS)), None)


def check_grid(game: ResolvedGame, log: str) -> None:
    """Raise `GameFault` if the game has a board.toml that is wrong, or cannot draw some reader's frame."""
    if grid := game.grid():
        for show in (logged_show(record) for record in read_log(log) if record.get("type") == "frame"):
            for frame in {show.frame, show.public or show.frame, *(show.seats or {}).values()}:
                grid.check(parse_frame(frame))


def board_error(browser: str, whole: Timeline, folder: Path) -> str | None:
    """Return the first error that the board raises with this match, in any view."""
    views = [MatchView(None, whole)]
    if whole.has_seat_views:
        views += [MatchView([seat], seen_by(whole, seat)) for seat in range(len(whole.names))]
        views.append(MatchView([], seen_by(whole, PUBLIC)))
    match = b64encode(gzip.decompress(b64decode(pack_views(views)))).decode()
    page = folder / "board.html"
    page.write_text(render_shell(whole.game, _SHOW_EVERY_VIEW, match=match), encoding="utf-8")
    command = [browser, *_FLAGS, f"--user-data-dir={folder / 'browser'}", page.as_uri()]
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_SECONDS)
    except subprocess.TimeoutExpired:
        return f"The board hangs: its page was still busy after {_SECONDS} s."
    if not (notices := re.search(rb'(?s)<div id="notices".*?</noscript>(?:<p[^>]*>(.*?)</p>)?', done.stdout)):
        raise OSError(f"{browser} did not open the page")
    return html.unescape(notices[1].decode()).replace("Uncaught ", "") if notices[1] else None
