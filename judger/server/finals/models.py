"""The record of each finals."""

from pathlib import Path

from django.db import models
from django.utils import timezone

from judger.server.accounts.models import Team
from judger.server.contest import folder
from judger.server.ladder.models import Rules


class Finals(models.Model):
    """An ordinary run folder, and who may see it."""

    class State(models.TextChoices):
        PLAYING = "playing"
        STOPPED = "stopped"  # by the organiser, or by a fault
        DONE = "done"
        PUBLISHED = "published"

    rules = models.ForeignKey(Rules, models.PROTECT, related_name="+")
    moment = models.DateTimeField(null=True)  # its entrants were active then; server data 1 has none
    plan = models.JSONField()  # the format, and its numbers
    entrants = models.JSONField()  # each one's name and version, in the ladder's order at the start
    baselines = models.JSONField()
    seed = models.BigIntegerField()
    created = models.DateTimeField(default=timezone.now)
    state = models.CharField(max_length=10, choices=State, default=State.PLAYING)
    problem = models.TextField()
    standings = models.JSONField(default=list)

    @property
    def run(self) -> Path:
        return folder().finals / str(self.pk)

    def dropped_out(self) -> models.QuerySet[Team]:
        """Return its entrants that have been disqualified, or lost their last member, since it began."""
        entered = Team.objects.filter(submissions__in=[pk for _, pk in self.entrants])
        return entered.exclude(pk__in=Team.objects.competing())

    @property
    def feedback(self) -> Path:
        """Return the folder that holds each team's feedback, under the name in its row of the standings."""
        return self.run / "feedback"
