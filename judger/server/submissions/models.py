"""Stores versions, and the history of which was active when."""

from datetime import datetime
from pathlib import Path

from django.db import models
from django.db.models import Exists, OuterRef, Q, Subquery

from judger.bots.params import parse_params
from judger.bots.snapshot import Snapshot
from judger.server.accounts.models import Team, User
from judger.server.contest import folder


class Submission(models.Model):
    """One version of a team's bot."""

    class State(models.TextChoices):
        WAITING = "waiting"  # for its build and its trial game
        WORKS = "works"
        FAILED = "failed"
        HELD = "held"  # its trial met a fault of ours again and again, so it waits for an organiser
        SAME = "same"  # as an earlier version, which plays in its place and keeps its rating

    team = models.ForeignKey(Team, models.PROTECT, related_name="submissions")
    number = models.PositiveIntegerField()  # from 1, within its team
    sender = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    received = models.DateTimeField()
    upload = models.TextField()  # its path under uploads/; a house bot has none
    sha256 = models.CharField(max_length=64)  # of the upload
    note = models.CharField(max_length=200)
    params = models.TextField()  # as they are written after a bot's name
    hash = models.CharField(max_length=64, db_index=True)  # of its files, once the upload has been read
    fingerprint = models.CharField(max_length=64, default="")  # equal for one bot, however it was sent
    same_as = models.ForeignKey("self", models.PROTECT, null=True, related_name="repeats")
    state = models.CharField(max_length=10, choices=State, default=State.WAITING, db_index=True)
    problem = models.TextField()  # one line
    output = models.TextField()  # the compiler's message, or the traceback
    is_delayed = models.BooleanField(default=False)  # by a fault of ours
    is_active = models.BooleanField(default=False)  # its team's latest `Activation` names it

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["team", "number"], name="one_of_each_number"),
            models.UniqueConstraint(fields=["team"], condition=Q(is_active=True), name="one_active"),
        )

    def __str__(self) -> str:
        return f"{self.team} v{self.number}"

    @property
    def may_be_tried_again(self) -> bool:
        return self.state in (self.State.FAILED, self.State.HELD) and not self.is_removed

    @property
    def is_removed(self) -> bool:
        """Tell whether its file has gone to make room, as that of an upload which never plays may."""
        return bool(self.upload) and self.is_spare and not self.file.exists()

    @property
    def is_spare(self) -> bool:
        """Tell whether its trial is over, and it will never play."""
        if self.state == self.State.WORKS:
            return self.team.is_for_trials
        return self.state in (self.State.FAILED, self.State.SAME)

    @property
    def file(self) -> Path:
        return folder().uploads / self.upload

    @property
    def snapshot(self) -> Snapshot:
        return Snapshot(str(self), self.hash, str(folder().bots / self.hash), parse_params(self.params))


class Activation(models.Model):
    """A team's choice of a version, from a moment on. For an upload, that is when it was received."""

    version = models.ForeignKey(Submission, models.PROTECT, related_name="activations")
    at = models.DateTimeField()

    class Meta:
        ordering = ("at", "pk")


def active_versions() -> models.QuerySet[Submission]:
    return Submission.objects.filter(is_active=True, team__in=Team.objects.competing())


def versions_at(moment: datetime) -> models.QuerySet[Submission]:
    """Return the version that each competing team had chosen at `moment`, and the house bots of today."""
    latest = Activation.objects.filter(version__team=OuterRef("pk"), at__lte=moment).reverse()
    teams = Team.objects.competing().filter(is_house=False)
    chosen = teams.annotate(version=Subquery(latest.values("version")[:1])).values("version")
    house = active_versions().filter(team__is_house=True).values("pk")
    return Submission.objects.filter(Q(pk__in=chosen) | Q(pk__in=house))


def undecided_at(moment: datetime) -> models.QuerySet[Submission]:
    """Return the uploads that would change `versions_at(moment)` if they passed their trials."""
    later = Activation.objects.filter(
        version__team=OuterRef("team"), at__gt=OuterRef("received"), at__lte=moment
    )
    return Submission.objects.filter(
        ~Exists(later),
        state__in=[Submission.State.WAITING, Submission.State.HELD],
        received__lte=moment,
        team__in=Team.objects.competing().filter(is_house=False),
    )


def untried_versions() -> models.QuerySet[Submission]:
    """Return the queue of trials. The uploads of a team that does not compete wait until it does."""
    may_be_tried = Q(team__in=Team.objects.competing()) | Q(team__is_for_trials=True)
    return Submission.objects.filter(may_be_tried, state=Submission.State.WAITING)
