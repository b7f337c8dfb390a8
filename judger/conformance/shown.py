"""The checks of what a game shows to people: its views, its board and its menu. Some return a note."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import islice
from pathlib import Path

from judger.conformance.board import board_error, check_grid, find_browser
from judger.conformance.failure import CheckFailed, NotTried, trying
from judger.games import ResolvedGame
from judger.replay.timeline import load_timeline
from judger.replay.transcript import board_lines
from judger.replay.views import PUBLIC, seen_by
from judger.web.play.state import menu_of
from judger_logic.matchlog import read_log

OWN_WORDS = "psst-psst"
_FRAMES_TO_DRAW = 20  # of each view of each match

Logs = Mapping[str, str]  # each with what was tried in its match; the best-played come first


def views_work(game: ResolvedGame, logs: Logs) -> None:
    for log, case in list(logs.items())[:: 1 + len(logs) // 20]:
        with trying(case):
            whole = load_timeline(log, game)
            viewers = [PUBLIC, *range(len(whole.names))] if whole.has_seat_views else []
            for timeline in (whole, *(seen_by(whole, viewer) for viewer in viewers)):
                for step in timeline.steps[:: -1 - len(timeline.steps) // _FRAMES_TO_DRAW]:
                    board_lines(timeline, step)


def replays_keep_secrets(game: ResolvedGame, logs: Logs) -> str | None:
    """Check that no view holds the seed or a bot's own words, and note what the frames give away.

    The last log is of bots that say `OWN_WORDS`.
    """
    for log in list(logs)[-1], next(iter(logs)):
        with trying(logs[log]):
            whole = load_timeline(log, game)
            views = {seat: seen_by(whole, seat) for seat in (PUBLIC, *range(len(whole.names)))}
        for seat, view in views.items():
            shown = repr([view.result, *((step.caption, step.frame) for step in view.steps)])
            if str(whole.header["seed"]) in shown:
                reader = "The public" if seat is PUBLIC else f"Seat {seat}"
                raise CheckFailed(f"{reader} can read the seed in a frame, a caption or the `Finish`.")
        if OWN_WORDS in repr(views[PUBLIC].result):
            raise CheckFailed(
                "A bot's own words are in the `reason` or `summary` of a `Finish`, or in the `code` of "
                "a `Refuse`. Those are public, so a bot could publish anything."
            )
    pairs = zip(whole.steps, views[PUBLIC].steps, strict=True)
    if whole.steps[-1].frame and all(step.frame == public.frame for step, public in pairs):
        readers = "the public" if whole.has_seat_views else "every seat and the public"
        return f"Its replays show the whole of each frame to {readers}. Is nothing in them secret?"
    return None


def board_works(game: ResolvedGame, logs: Logs, folder: Path) -> None:
    for log in list(logs)[:2]:
        with trying(logs[log]):
            check_grid(game, log)
    if not (browser := find_browser()):
        raise NotTried("Its board was not run, as that needs Chromium or Chrome.")
    for log in list(logs)[:2]:
        with trying(logs[log]):
            whole = load_timeline(log, game)
        try:
            if whole.steps[-1].frame and (error := board_error(browser, whole, folder)):
                raise CheckFailed(f"With {logs[log]}: {error}")
        except OSError as failure:
            raise NotTried(f"Its board was not run, as {failure}.") from None


def menu_works(game: ResolvedGame, logs: Logs) -> None:
    """Ask the menu for moves at the first moments at which a bot answered."""
    for log in list(logs)[:1]:
        heard = defaultdict(list)
        traffic = (record for record in read_log(log) if record.get("type") in ("send", "message"))
        for record in islice(traffic, 200):
            if record["type"] == "send":
                heard[record["seat"]].append(record["text"])
            else:
                with trying(logs[log]):
                    menu_of(game, record["seat"], heard[record["seat"]])
