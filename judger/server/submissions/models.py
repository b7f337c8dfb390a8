from pathlib import Path

from django.db import models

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
    hash = models.CharField(max_length=64)  # of its files, once they are unpacked
    state = models.CharField(max_length=10, choices=State, default=State.WAITING, db_index=True)
    problem = models.TextField()  # one line
    output = models.TextField()  # the compiler's message, or the traceback
    is_delayed = models.BooleanField(default=False)  # by a fault of ours
    is_active = models.BooleanField(default=False)

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["team", "number"], name="one_of_each_number"),
            models.UniqueConstraint(fields=["team"], condition=models.Q(is_active=True), name="one_active"),
        )

    def __str__(self) -> str:
        return f"{self.team} v{self.number}"

    @property
    def may_be_tried_again(self) -> bool:
        return self.state in (self.State.FAILED, self.State.HELD)

    @property
    def file(self) -> Path:
        return folder().uploads / self.upload

    @property
    def snapshot(self) -> Snapshot:
        return Snapshot(str(self), self.hash, str(folder().bots / self.hash), parse_params(self.params))


def active_versions() -> models.QuerySet[Submission]:
    return Submission.objects.filter(is_active=True, team__is_disqualified=False)


def untried_versions() -> models.QuerySet[Submission]:
    """The queue of trials. A disqualified team's uploads wait until it is reinstated."""
    return Submission.objects.filter(state=Submission.State.WAITING, team__is_disqualified=False)
