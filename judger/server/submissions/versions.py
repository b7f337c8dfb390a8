"""Takes a version through its life: it is received, tried, and made active."""

import hashlib
import re
import secrets
import shutil
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import PurePath

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import Max, Q, QuerySet

from judger.bots.params import parse_params, spell_params
from judger.bots.snapshot import Snapshot
from judger.errors import CallerError
from judger.server.accounts.models import Team, User
from judger.server.contest import Refused, config, folder
from judger.server.durable import write_safely
from judger.server.submissions import quotas
from judger.server.submissions.models import Activation, Submission
from judger.text import one_line, printable

VersionState = Submission.State
_MAX_OUTPUT = 20_000


def team_for(user: User, only_try: bool = False) -> Team | None:
    """Return the team that gets a user's uploads. The staff's may be only tried, and then never play."""
    return Team.for_trials() if user.is_staff and (only_try or not user.team) else user.team


def receive(
    user: User, team: Team | None, file: "UploadedFile[bytes]", at: datetime, note: str = "", params: str = ""
) -> Submission:
    """Store an upload for its trial. The file and its row are on the disk by the time that this returns."""
    if not team:
        raise Refused("You are in no team yet. Make or join one on your account page.", 403)
    if (file.size or 0) > config().upload_mb << 20:
        raise Refused(f"The upload is larger than this contest's limit of {config().upload_mb} MB.", 413)
    if not file.size:
        raise Refused("The file is empty.")
    try:
        params = printable(spell_params(parse_params(params and f",{params.removeprefix(',')}")))
    except CallerError as error:
        raise Refused(str(error)) from None
    _check_may_upload(team, at)
    quotas.make_room(team, file.size)
    version = Submission(team=team, sender=user, received=at, note=one_line(note.strip()), params=params)
    # Alone in a folder, as a single file brings the helpers that lie beside it.
    version.upload = f"{team.pk}/{secrets.token_hex(8)}/{_plain_name(file.name or '')}"
    try:
        write_safely(version.file, file.chunks())
        with version.file.open("rb") as stored:
            version.sha256 = hashlib.file_digest(stored, "sha256").hexdigest()
        with transaction.atomic():
            _check_may_upload(team.locked(), at)
            _add(version)
    except (OSError, Refused):  # after a database's error the row may be there, so the file stays
        shutil.rmtree(version.file.parent, ignore_errors=True)
        raise
    with suppress(OSError):
        write_safely(folder().last_upload, [version.upload.encode()])
    return version


def _plain_name(name: str) -> str:
    """Make a file's name safe. Its ending tells the language, and Java needs the rest."""
    return re.sub(r"[^\w.+ -]", "_", PurePath(name).name)[-60:].lstrip(". ") or "bot"


def _add(version: Submission) -> None:
    version.number = 1 + (version.team.submissions.aggregate(last=Max("number"))["last"] or 0)
    version.save()


def _check_may_upload(team: Team, at: datetime) -> None:
    if not team.is_for_trials:
        _check_is_open(team, at)
        quotas.check_rate(team, at)


def _check_is_open(team: Team, at: datetime) -> None:
    contest = config()
    if team.is_disqualified:
        raise Refused("Your team is disqualified.", 403)
    if contest.opens and at < contest.opens:
        raise Refused(f"The contest opens at {_in_utc(contest.opens)}.", 403)
    if contest.deadline and contest.is_over(at):
        raise Refused(
            f"This arrived at {_in_utc(at)}, after the deadline of {_in_utc(contest.deadline)}.", 403
        )


def _in_utc(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC"


@transaction.atomic
def choose(version: Submission, at: datetime) -> None:
    """Make a version active, as its team asks."""
    _check_is_open(version.team.locked(), at)
    if version.state != VersionState.WORKS:
        raise Refused("Only a version that passed its trial can be made active.")
    _activate(version, at)


def _activate(version: Submission, at: datetime) -> None:
    """Add to the team's history. Its latest choice is active, in whatever order the trials end."""
    team = version.team.locked()
    if not team.is_for_trials:
        Activation.objects.create(version=version, at=at)
        latest = Activation.objects.filter(version__team=team).latest("at", "pk")
        team.submissions.filter(is_active=True).update(is_active=False)
        team.submissions.filter(pk=latest.version_id).update(is_active=True)


@transaction.atomic
def accept(version: Submission) -> None:
    """End a trial that went well. The same bot again is a choice of its first version, with that rating."""
    if earlier := find_same(version):
        version.same_as, name = earlier, f"v{earlier.number}"
        words = f"It is the same as {name}, so it counts as choosing {name}, which keeps its rating."
        _end_trial(version, VersionState.SAME, words)
    else:
        _end_trial(version, VersionState.WORKS)
    _activate(earlier or version, version.received)


def find_same(version: Submission) -> Submission | None:
    """Return the team's working version that is the same bot. What an organiser tries is always new."""
    alike = Q(hash=version.hash) | Q(fingerprint=version.fingerprint) & ~Q(fingerprint="")
    working = version.team.submissions.filter(state=VersionState.WORKS, team__is_for_trials=False)
    return working.filter(alike, params=version.params).first()


def delay(version: Submission, cause: str, is_held: bool) -> None:
    """Put off a trial that met a fault of ours."""
    Submission.objects.filter(pk=version.pk).update(
        state=VersionState.HELD if is_held else VersionState.WAITING,
        is_delayed=True,
        problem=one_line(cause, 600),
    )


def try_again(versions: QuerySet[Submission]) -> None:
    """Queue failed or held uploads again. They keep their time of receipt, and count from then."""
    ended = Submission.objects.filter(pk__in=[one.pk for one in versions if one.may_be_tried_again])
    ended.update(state=VersionState.WAITING, is_delayed=False, problem="", output="")


def shortened(output: str) -> str:
    """Make a compiler's message or a traceback fit to be stored and shown."""
    if len(output) > _MAX_OUTPUT:  # a compiler's first error is at the start, and a traceback's at the end
        output = f"{output[: _MAX_OUTPUT // 2]}\n…\n{output[-_MAX_OUTPUT // 2 :]}"
    return printable(output)


def reject(version: Submission, problem: str, output: str = "") -> None:
    _end_trial(version, VersionState.FAILED, one_line(problem, 600), shortened(output))
    quotas.forget_old_output(version)


def _end_trial(version: Submission, state: VersionState, problem: str = "", output: str = "") -> None:
    Submission.objects.filter(pk=version.pk).update(
        state=state,
        hash=version.hash,
        same_as=version.same_as,
        problem=problem,
        output=output,
        is_delayed=False,
    )


@transaction.atomic
def set_house_bots(bots: dict[Team, Snapshot], now: datetime) -> None:
    """Make these the house bots. One that has changed, or failed before, is tried afresh."""
    listed = []
    for team, bot in bots.items():
        identity = {"hash": bot.hash, "params": spell_params(bot.params)}
        if not (known := team.submissions.filter(**identity).first()):
            _add(known := Submission(team=team, received=now, **identity))
        elif known.state == VersionState.WORKS:
            if not known.is_active:
                _activate(known, now)
        else:
            team.submissions.filter(pk=known.pk).update(state=VersionState.WAITING, received=now)
        listed.append(known.pk)
    others = Submission.objects.filter(team__is_house=True).exclude(pk__in=listed)
    others.exclude(team__in=bots).update(is_active=False)
    others.filter(state__in=[VersionState.WAITING, VersionState.HELD]).delete()
