"""Gives a user as much of a stored game as they may see."""

import io

from django.http import FileResponse, HttpRequest

from judger.match.log import LOG_SUFFIX
from judger.replay.side import write_side
from judger.replay.timeline import load_timeline
from judger.server import limits
from judger.server.accounts.models import User
from judger.server.contest import Refused
from judger.server.ladder.games import log_of, own_seats
from judger.server.ladder.models import Match
from judger.server.pages import download
from judger.web.page import Link, render_page
from judger.web.payload import ORGANISER, Readers


def viewer_page(request: HttpRequest, user: User | None, match: Match, back: str) -> str:
    limits.REPLAYS.spend(user.key if user else limits.address_of(request))
    timeline = load_timeline(log_of(match), match.set.rules.game)
    audience: Readers = ORGANISER if user and user.is_staff else own_seats(user, match)
    return render_page(timeline, audience, back=Link("Games", back))


def log_download(user: User, match: Match, seat: int | None = None) -> FileResponse:
    """Give the staff the whole log, and a team its own side: that of `seat`, or of its first."""
    name = f"game-{match.pk}{LOG_SUFFIX}"
    if user.is_staff:
        return download(name, log_of(match).read_bytes())
    if not (seats := own_seats(user, match)):
        raise Refused("Only the teams that played a game get its log.", 403)
    if seat is not None and seat not in seats:
        raise Refused("Your team did not have that seat.", 403)
    limits.REPLAYS.spend(user.key)
    write_side(log_of(match), seats[0] if seat is None else seat, side := io.BytesIO(), match.set.rules.game)
    return download(name, side.getvalue())
