"""Declares the ladder's tables. Only its process writes results, and pages read them by index."""

import logging
from contextlib import suppress
from functools import cached_property
from typing import Any

from django.db import Error, models
from django.utils import timezone

from judger.games import ResolvedGame
from judger.match.settings import LIMITS, Settings
from judger.server.accounts.models import Team
from judger.server.contest import config, folder
from judger.server.submissions.models import Submission
from judger.text import printable

_FAULTS_KEPT = 200


class Rules(models.Model):
    """The rules are all that decides a game. Results under different rules are never pooled."""

    key = models.CharField(max_length=64, unique=True)
    game_json = models.JSONField()
    seats = models.PositiveSmallIntegerField()
    options = models.JSONField()
    limits = models.JSONField()  # by name; a limit that came with a later release is missing
    adopted = models.DateTimeField()  # most recently; the latest are in force

    @staticmethod
    def current() -> "Rules":
        return Rules.objects.latest("adopted")

    @cached_property
    def game(self) -> ResolvedGame:
        return ResolvedGame.from_json(self.game_json, folder().games)

    @property
    def all_limits(self) -> dict[str, Any]:
        """Return the value of each of `LIMITS`. One that is newer than these rules has its default."""
        return {name: self.limits.get(name, kind.default) for name, kind in LIMITS.items()}

    def settings(self) -> Settings:
        limits = {LIMITS[name].field: value for name, value in self.all_limits.items()}
        return Settings(self.game, self.options, config().sandbox, python=folder().python(config()), **limits)


class GameSet(models.Model):
    """A set has one game for each rotation of the seats. They are stored together, or not at all."""

    class State(models.TextChoices):
        QUEUED = "queued"  # a challenge, or a set that is played again
        DONE = "done"
        AGAIN = "again"  # the organiser wants it played again, and it is about to be void
        VOID = "void"
        FAILED = "failed"  # by faults of ours or of the game's

    rules = models.ForeignKey(Rules, models.PROTECT, db_index=False, related_name="+")
    versions = models.JSONField()  # their ids
    seed = models.BigIntegerField()  # each game's seed follows from it, so it is never shown
    challenger = models.ForeignKey(Team, models.PROTECT, null=True, db_index=False, related_name="challenges")
    created = models.DateTimeField(default=timezone.now)
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED, db_index=True)
    # A hash of the moves, or NULL for a challenge or a repeat, which tells nothing new.
    fingerprint = models.CharField(max_length=32, null=True, unique=True)

    class Meta:
        indexes = (models.Index(fields=["challenger", "created"]),)

    @property
    def is_rated(self) -> bool:
        return self.challenger_id is None


class Match(models.Model):
    set = models.ForeignKey(GameSet, models.PROTECT, related_name="matches")
    finished = models.DateTimeField()
    reason = models.TextField()
    log_bytes = models.BigIntegerField()  # 0 once the log is pruned

    class Meta:
        indexes = (models.Index(fields=["id"], condition=models.Q(log_bytes__gt=0), name="with_logs"),)


class Result(models.TextChoices):
    WIN = "win"
    DRAW = "draw"
    LOSS = "loss"


class Participation(models.Model):
    """This row is one seat in a game, and public. It names the version, so no later upload gets credit."""

    match = models.ForeignKey(Match, models.PROTECT, related_name="players")
    seat = models.PositiveSmallIntegerField()
    version = models.ForeignKey(Submission, models.PROTECT, db_index=False, related_name="+")
    place = models.PositiveSmallIntegerField(null=True)
    score = models.FloatField()
    verdict = models.TextField()
    result = models.CharField(max_length=4, choices=Result)

    class Meta:
        ordering = ("match_id", "seat")


class Listing(models.Model):
    """This row lists a game under a team and a rival. The list of all its games has itself as the rival."""

    team = models.ForeignKey(Team, models.PROTECT, db_index=False, related_name="+")
    rival = models.ForeignKey(Team, models.PROTECT, db_index=False, related_name="+")
    result = models.CharField(max_length=4, choices=Result)
    match = models.ForeignKey(Match, models.PROTECT, db_index=False, related_name="+")

    class Meta:
        indexes = (
            models.Index(fields=["team", "rival", "match"]),
            models.Index(fields=["team", "rival", "result", "match"]),
        )


class _Counts(models.Model):
    rules = models.ForeignKey(Rules, models.PROTECT, db_index=False, related_name="+")
    games = models.IntegerField()
    wins = models.IntegerField()
    draws = models.IntegerField()
    losses = models.IntegerField()

    class Meta:
        abstract = True


class Meeting(_Counts):
    """This row counts the games between two versions, as a `judger.stats.tally.PairTally` does."""

    bot = models.ForeignKey(Submission, models.PROTECT, db_index=False, related_name="+")
    rival = models.ForeignKey(Submission, models.PROTECT, db_index=False, related_name="+")
    sets = models.IntegerField()
    distinct = models.IntegerField()
    lead = models.IntegerField()
    lead_squared = models.BigIntegerField()

    class Meta:
        constraints = (models.UniqueConstraint(fields=["rules", "bot", "rival"], name="one_meeting"),)


class HeadToHead(_Counts):
    """This row counts a team's rated games against a rival, over all their versions."""

    team = models.ForeignKey(Team, models.PROTECT, db_index=False, related_name="+")
    rival = models.ForeignKey(Team, models.PROTECT, db_index=False, related_name="+")

    class Meta:
        constraints = (models.UniqueConstraint(fields=["rules", "team", "rival"], name="one_head_to_head"),)


class Ratings(models.Model):
    """The table's only row holds the whole of the latest fit, so that every page shows the same one."""

    rules = models.ForeignKey(Rules, models.PROTECT, related_name="+")
    fitted = models.DateTimeField()
    # These are JSON, and last, so that reading the others does not touch them.
    by_version = models.TextField()
    by_team = models.TextField(default="{}")  # the rating of its latest version that is not provisional


class Fault(models.Model):
    """A fault is something that went wrong with the server or the game. Only organisers see it."""

    message = models.TextField()
    times = models.PositiveIntegerField(default=1)
    latest = models.DateTimeField(default=timezone.now)

    @staticmethod
    def note(message: str) -> None:
        message = printable(message)[:8000]
        logging.getLogger(__name__).error("%s", message)
        with suppress(Error):  # the database may be what failed
            same = Fault.objects.filter(message=message)
            if not same.update(times=models.F("times") + 1, latest=timezone.now()):
                Fault.objects.filter(pk__lte=Fault.objects.create(message=message).pk - _FAULTS_KEPT).delete()
