"""Declares the ladder's tables. Only its process writes results, and pages read them by index."""

import logging
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from django.db import Error, models
from django.utils import timezone

from judger.games import ResolvedGame
from judger.games.stored import game_from_json
from judger.match.settings import LIMITS, Settings
from judger.match.spec import random_seed
from judger.server.accounts.models import Team
from judger.server.contest import config, folder
from judger.server.prepared import Prepared
from judger.server.submissions.models import Submission
from judger.text import printable
from judger_logic.referee import Map

_FAULTS_KEPT = 200


class Rules(models.Model):
    """The rules are all that decides a game. Results under different rules are never pooled."""

    key = models.CharField(max_length=64, unique=True)
    game_json = models.JSONField()
    seats = models.PositiveSmallIntegerField()
    options = models.JSONField()
    limits = models.JSONField()  # by name; a limit that came with a later release is missing
    adopted = models.DateTimeField()  # most recently; the latest are in force
    seed = models.BigIntegerField(default=random_seed)  # secret: a one-seat ladder's seeds follow from it

    @staticmethod
    def current() -> "Rules":
        if not (rules := _CURRENT_RULES.first()):
            raise Rules.DoesNotExist
        return rules

    @cached_property
    def game(self) -> ResolvedGame:
        return game_from_json(self.game_json, folder().games)

    @cached_property
    def maps(self) -> tuple[Map, ...]:
        return tuple(map(Map._make, self.stored_maps.order_by("pk").values_list("name", "text")))

    @cached_property
    def map_names(self) -> list[str]:
        return [name for (name,) in _MAP_NAMES.values(self.pk)]

    @property
    def ranks_by_score(self) -> bool:
        return self.game.ranks_by_score(self.seats)

    @property
    def all_limits(self) -> dict[str, Any]:
        """Return the value of each of `LIMITS`. One that is newer than these rules has its default."""
        return {name: self.limits.get(name, kind.default) for name, kind in LIMITS.items()}

    def settings(self) -> Settings:
        limits = {LIMITS[name].field: value for name, value in self.all_limits.items()}
        python = folder().python(config())
        return Settings(self.game, self.options, config().sandbox, python=python, maps=self.maps, **limits)


class StoredMap(models.Model):
    """One of the rules' maps. Maps can be large, so they are apart from the row that every page reads."""

    rules = models.ForeignKey(Rules, models.CASCADE, related_name="stored_maps")
    name = models.TextField()
    text = models.TextField()


_CURRENT_RULES = Prepared(lambda: Rules.objects.order_by("-adopted")[:1])
_MAP_NAMES = Prepared(lambda rules: StoredMap.objects.filter(rules=rules).order_by("pk").values_list("name"))


class GameKind(models.TextChoices):
    RATED = "rated", "Rated games"
    CHALLENGE = "challenge", "Challenges"
    COMPARISON = "comparison", "Between its own versions"
    EVENT = "event", "Events"


class VersionComparison(models.Model):
    """A team's question whether one of its versions is better than another."""

    team = models.ForeignKey(Team, models.PROTECT, db_index=False, related_name="comparisons")
    rules = models.ForeignKey(Rules, models.PROTECT, db_index=False, related_name="+")
    new = models.ForeignKey(Submission, models.PROTECT, db_index=False, related_name="+")
    old = models.ForeignKey(Submission, models.PROTECT, db_index=False, related_name="+")
    created = models.DateTimeField(default=timezone.now)
    ended = models.DateTimeField(null=True, db_index=True)
    games = models.IntegerField(default=0)
    most_games = models.IntegerField()
    verdict = models.TextField(default="can't tell yet")  # empty if it failed, and was given back
    answer = models.TextField(default="")  # the verdict and its evidence, in sentences

    class Meta:
        indexes = (models.Index(fields=["team", "created"]),)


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
    # A hash of the moves, if it is rated or of a comparison. NULL for a repeat, which tells nothing new.
    fingerprint = models.CharField(max_length=32, null=True, unique=True)
    map = models.TextField(default="")  # its name
    seed_number = models.IntegerField(null=True)  # which of a one-seat ladder's secret seeds it has
    comparison = models.ForeignKey(VersionComparison, models.PROTECT, null=True, related_name="sets")
    event = models.BigIntegerField(null=True)  # its id
    number_in_event = models.BigIntegerField(null=True)
    title = models.TextField(default="")  # says where in an event it was played

    class Meta:
        indexes = (models.Index(fields=["challenger", "created"]),)
        constraints = (models.UniqueConstraint(fields=["event", "number_in_event"], name="listed_once"),)

    @property
    def kind(self) -> GameKind:
        if self.event is not None:
            return GameKind.EVENT
        if self.comparison_id:
            return GameKind.COMPARISON
        return GameKind.CHALLENGE if self.challenger_id else GameKind.RATED

    @property
    def is_rated(self) -> bool:
        return self.kind == GameKind.RATED

    @property
    def may_be_played_again(self) -> bool:
        return self.kind in (GameKind.RATED, GameKind.CHALLENGE)


class Match(models.Model):
    set = models.ForeignKey(GameSet, models.PROTECT, related_name="matches")
    finished = models.DateTimeField()
    reason = models.TextField()
    log_bytes = models.BigIntegerField()  # in the ladder's budget, so 0 once the log is pruned
    event_log = models.TextField(default="")  # an event keeps its own, at this path in the contest's folder
    is_secret = models.BooleanField(
        default=False
    )  # later uploads meet its seed, or its event is hidden again
    seats: list["Participation"]  # its `players`, if it is from `with_players`; a plain list is far quicker

    class Meta:
        indexes = (
            models.Index(fields=["id"], condition=models.Q(log_bytes__gt=0), name="with_logs"),
            models.Index(fields=["is_secret", "id"], name="by_secrecy"),
        )

    @property
    def has_log(self) -> bool:
        return bool(self.log_bytes or self.event_log)

    @property
    def log(self) -> Path:
        return folder().path / self.event_log if self.event_log else folder().log(self.pk)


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
    result = models.CharField(max_length=4, choices=Result)  # empty if it had nobody to beat
    failure_kind = models.CharField(max_length=32, default="")  # the `FailureCount` that counts it

    class Meta:
        ordering = ("match_id", "seat")


class Listing(models.Model):
    """This row lists a game under a team and a rival. The list of all its games has itself as the rival.

    The list of its secret games has none.
    """

    team = models.ForeignKey(Team, models.PROTECT, db_index=False, related_name="+")
    rival = models.ForeignKey(Team, models.PROTECT, null=True, db_index=False, related_name="+")
    version = models.ForeignKey(Submission, models.PROTECT, null=True, db_index=False, related_name="+")
    kind = models.CharField(max_length=10, choices=GameKind, default=GameKind.RATED)
    result = models.CharField(max_length=4, choices=Result)
    match = models.ForeignKey(Match, models.PROTECT, related_name="+")

    class Meta:
        indexes = (
            models.Index(fields=["team", "rival", "match"]),
            models.Index(fields=["team", "rival", "result", "match"]),
            models.Index(fields=["team", "rival", "kind", "match"]),
            models.Index(fields=["version", "rival", "match"]),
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


class MapResults(_Counts):
    """This row counts a version's rated games on one map, whose name is empty if the game has none."""

    version = models.ForeignKey(Submission, models.PROTECT, db_index=False, related_name="+")
    map = models.TextField()
    score = models.FloatField()  # the sum

    class Meta:
        constraints = (models.UniqueConstraint(fields=["rules", "version", "map"], name="one_for_a_map"),)

    @property
    def mean_score(self) -> float:
        return self.score / self.games


class FailureCount(models.Model):
    """This row counts the rated games in which a version failed in one way. It is its team's secret."""

    rules = models.ForeignKey(Rules, models.PROTECT, db_index=False, related_name="+")
    version = models.ForeignKey(Submission, models.PROTECT, db_index=False, related_name="+")
    verdict = models.TextField()
    kind = models.CharField(max_length=32)  # a hash, or empty for all that are not told apart
    times = models.IntegerField(default=0)
    match = models.ForeignKey(Match, models.PROTECT, null=True, related_name="+")  # the latest to show it
    detail = models.TextField(default="")  # in that game

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["rules", "version", "verdict", "kind"], name="one_of_a_kind"),
        )

    @property
    def seat(self) -> int:
        """The seat that failed in the game that shows it, where its team may have had several."""
        failed = Participation.objects.filter(match=self.match_id, version=self.version_id)
        return failed.filter(verdict=self.verdict, failure_kind=self.kind)[0].seat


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
