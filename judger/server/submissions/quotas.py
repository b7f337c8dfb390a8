"""Limits how often and how much a team uploads. Failed uploads never keep out one that works."""

import shutil
from contextlib import suppress
from datetime import datetime, timedelta

from judger.server.accounts.models import Team
from judger.server.contest import Refused, config
from judger.server.submissions.models import Submission

_FAILURES, _FAILURE_MINUTES = 20, 5
_OUTPUTS_KEPT = 100  # of a team's latest uploads


def check_rate(team: Team, at: datetime) -> None:
    """Refuse a team that uploads too often. Failures have a limit of their own, which passes soon."""
    lately = team.submissions.filter(received__gt=at - timedelta(hours=1))
    if lately.exclude(state=Submission.State.FAILED).count() >= config().uploads_per_hour:
        raise Refused(
            f"A team may upload {config().uploads_per_hour} times an hour, not counting uploads that fail. "
            "Try again later.",
            429,
        )
    just_now = lately.filter(received__gt=at - timedelta(minutes=_FAILURE_MINUTES))
    if just_now.filter(state=Submission.State.FAILED).count() >= _FAILURES:
        raise Refused(f"{_FAILURES} uploads have just failed. Try again in {_FAILURE_MINUTES} minutes.", 429)


def make_room(team: Team, size: int) -> None:
    """Remove the oldest files of uploads that never play, until `size` more bytes fit. Or else refuse."""
    sizes = {}
    for version in team.submissions.defer("output").order_by("number"):
        with suppress(FileNotFoundError):
            sizes[version] = version.file.stat().st_size
    spare = [version for version in sizes if version.is_spare]
    excess = size + sum(sizes.values()) - (config().team_disk_mb << 20)
    if excess > sum(sizes[version] for version in spare):
        is_waiting = any(version.state == Submission.State.WAITING for version in sizes)
        advice = "Wait for your trials to end, or ask" if is_waiting else "Ask"
        limit = f"A team's uploads may take {config().team_disk_mb:,} MB in all."
        raise Refused(f"{limit} {advice} the organiser for more.", 413)
    for version in spare:
        if excess > 0:
            shutil.rmtree(version.file.parent, ignore_errors=True)
            excess -= sizes[version]


def forget_old_output(latest: Submission) -> None:
    """Drop the compiler's messages and tracebacks of a team's old uploads, which would add up."""
    old = latest.team.submissions.filter(number__lte=latest.number - _OUTPUTS_KEPT)
    old.exclude(output="").update(output="")
