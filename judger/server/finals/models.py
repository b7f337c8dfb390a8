"""Stores the record of each finals."""

from pathlib import Path

from django.db import models
from django.utils import timezone

from judger.server.accounts.models import Team
from judger.server.contest import config, folder
from judger.server.ladder.models import Rules
from judger.server.submissions.models import Submission, versions_at


class Finals(models.Model):
    """Finals are an ordinary run folder. This row says who enters them, and who may see them."""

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

    def overtaken(self) -> models.QuerySet[Team]:
        """Return the competing teams that would not enter new finals as they entered these.

        That follows a moved deadline, an upload that was tried late, or a team that has come back.
        """
        entered = Submission.objects.filter(pk__in=[pk for _, pk in self.entrants])
        due = versions_at(config().deadline or timezone.now())
        differ = set(entered.values_list("team", "pk")) ^ set(due.values_list("team", "pk"))
        return (
            Team.objects.competing()
            .filter(is_house=False, pk__in=[team for team, _ in differ])
            .order_by("key")
        )

    @property
    def feedback(self) -> Path:
        """Return the folder that holds each team's feedback, under the name in its row of the standings."""
        return self.run / "feedback"
