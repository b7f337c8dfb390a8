"""Stores the drafts that teams write in the browser, and their practice games."""

from pathlib import Path

from django.db import models
from django.utils import timezone

from judger.match.log import LOG_SUFFIX
from judger.server.accounts.models import Team, User
from judger.server.contest import folder
from judger.server.ladder.models import Rules
from judger.server.submissions.models import Submission


class Draft(models.Model):
    """A team's bot in one language, as it is being written."""

    # An empty team is deleted when its last member leaves, who then takes the draft along.
    team = models.ForeignKey(Team, models.SET_NULL, null=True, related_name="drafts")
    language = models.TextField()
    entry = models.TextField()  # the file to edit first
    editor = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")  # the latest
    edited = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = (models.UniqueConstraint(fields=["team", "language"], name="one_draft_a_language"),)


class DraftFile(models.Model):
    draft = models.ForeignKey(Draft, models.CASCADE, related_name="files")
    name = models.TextField()
    stamp = models.CharField(max_length=50)  # "TAB:N", for the Nth edit in a browser's tab
    editor = models.TextField()  # the name of whoever wrote it last, or "" if it is as in the starter
    size = models.IntegerField()
    content = models.BinaryField()

    class Meta:
        constraints = (models.UniqueConstraint(fields=["draft", "name"], name="one_file_a_name"),)


class Practice(models.Model):
    """One game of a draft. It is in no list of games, and changes no rating."""

    class State(models.TextChoices):
        WAITING = "waiting"
        BUILDING = "building"
        PLAYING = "playing"
        ENDED = "ended"

    team = models.ForeignKey(Team, models.CASCADE, related_name="practices")
    sender = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    language = models.TextField()
    asked = models.DateTimeField(default=timezone.now, db_index=True)
    rules = models.ForeignKey(Rules, models.PROTECT, db_index=False, related_name="+")
    rival = models.ForeignKey(Submission, models.SET_NULL, null=True, related_name="+")  # or else itself
    seed = models.BigIntegerField()  # drawn for practice alone, so it may be shown
    map = models.TextField()  # the name of one of the ladder's, or "" for the seed to choose
    seat = models.PositiveSmallIntegerField()
    state = models.CharField(max_length=10, choices=State, default=State.WAITING, db_index=True)
    hash = models.CharField(max_length=64)  # of its files, once they have been read
    result = models.TextField()  # how the game went, in words
    problem = models.TextField()  # one line
    output = models.TextField()  # the compiler's message, or the traceback
    log_bytes = models.BigIntegerField(default=0)
    archive = models.BinaryField()  # the draft as it was sent, until the game has ended

    @property
    def log(self) -> Path:
        return folder().practice / f"{self.pk}{LOG_SUFFIX}"


def unended_practices() -> models.QuerySet[Practice]:
    state = Practice.State
    return Practice.objects.filter(state__in=[state.WAITING, state.BUILDING, state.PLAYING])
