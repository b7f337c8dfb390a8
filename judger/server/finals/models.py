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

    def disqualified(self) -> models.QuerySet[Team]:
        """Its entrants that have been disqualified since it began."""
        return Team.objects.filter(is_disqualified=True, submissions__in=[pk for _, pk in self.entrants])

    @property
    def feedback(self) -> Path:
        """It has a folder for each team, which the team's row of the standings names."""
        return self.run / "feedback"
