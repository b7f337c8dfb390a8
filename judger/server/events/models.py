"""Stores each playing of an event. Its games are in an ordinary run folder."""

from functools import cached_property
from pathlib import Path
from typing import ClassVar

from django.db import models
from django.db.models import Q

from judger.server.config import EventTerms
from judger.server.contest import folder
from judger.server.submissions.models import Submission
from judger_logic.referee import Map


class _Events(models.Manager["Event"]):
    def current(self) -> models.QuerySet["Event"]:
        """Return the one playing of each event that counts, in the order of the season."""
        events = self.filter(is_rehearsal=False).exclude(state=Event.State.REPLACED)
        return events.order_by(models.F("at").asc(nulls_last=True), "pk")

    def versions_in_play(self) -> list[int]:
        """Return the versions that unfinished events need."""
        unfinished = self.filter(state__in=Event.UNFINISHED).values_list("entrants", flat=True)
        return [version for entrants in unfinished for _, version in entrants]


class Event(models.Model):
    """An event is a named run. This row says who enters it, how far it is, and how much of it is revealed.

    It follows contest.toml until it begins. From then on only its name does.
    """

    class State(models.TextChoices):
        SCHEDULED = "scheduled"
        WAITING = "waiting"  # its moment has passed, but not the trials or the event that decide who enters
        PLAYING = "playing"
        STOPPED = "stopped"  # by the organiser, or by a fault
        HIDDEN = "hidden"
        SHOWING = "showing"  # the draw is public, and so are the first `revealed` rounds
        REVEALED = "revealed"
        REPLACED = "replaced"  # by a later playing
        DISCARDED = "discarded"  # a rehearsal, whose folder is about to be removed

    TO_COME = (State.SCHEDULED, State.WAITING)
    UNFINISHED = (State.PLAYING, State.STOPPED)
    PUBLIC = (State.SHOWING, State.REVEALED)
    PLAYED = (State.HIDDEN, *PUBLIC)

    key = models.TextField()  # as in contest.toml
    name = models.TextField()
    at = models.DateTimeField(null=True)  # none while it follows a deadline that is not set
    terms_json = models.JSONField()
    is_rehearsal = models.BooleanField(default=False)
    state = models.CharField(max_length=10, choices=State, default=State.SCHEDULED)
    seed = models.BigIntegerField()
    problem = models.TextField(default="")
    skips_untried = models.BooleanField(
        default=False
    )  # the organiser has it begin without waiting for faults

    # These are set as it begins.
    rules = models.ForeignKey("ladder.Rules", models.PROTECT, null=True, related_name="+")
    source = models.ForeignKey("self", models.SET_NULL, null=True, related_name="followers")  # seeded it
    ladder = models.JSONField(default=list)  # each team and its version, in the ladder's order
    entrants = models.JSONField(default=list)  # each one's name and version, the best seed first
    baselines = models.JSONField(default=list)
    members = models.JSONField(default=list)  # each person and their team, since people move between events

    # These are set once it is played.
    standings = models.JSONField(default=list)
    rounds = models.PositiveIntegerField(default=0)  # in which it can be revealed
    revealed = models.PositiveIntegerField(default=0)
    on_screen = models.TextField(default="")  # the game that the presenter shows
    listed = models.PositiveIntegerField(default=0)  # the rounds whose games are in the teams' lists

    objects: ClassVar[_Events] = _Events()

    class Meta:
        constraints = (
            models.UniqueConstraint(
                fields=["key"], condition=Q(is_rehearsal=False) & ~Q(state="replaced"), name="one_current"
            ),
        )

    def __str__(self) -> str:
        return f"Rehearsal of {self.name}" if self.is_rehearsal else self.name

    @cached_property
    def terms(self) -> EventTerms:
        return EventTerms.model_validate(self.terms_json)

    def maps(self) -> list[Map]:
        return [Map(*row) for row in self.kept_maps.order_by("pk").values_list("name", "text")]

    def versions(self) -> dict[str, Submission]:
        """Return the versions that play, by the names that they have in the run."""
        named = [*self.entrants, *self.baselines]
        found = Submission.objects.select_related("team").defer("output").in_bulk([pk for _, pk in named])
        return {name: found[pk] for name, pk in named}

    def map_files(self) -> dict[str, bytes]:
        """Return its maps as files that `choose_maps` reads back with the same names."""
        return {f"{name}.txt": text.encode() for name, text in self.maps()}

    @property
    def is_current(self) -> bool:
        return not self.is_rehearsal and self.state != self.State.REPLACED

    @property
    def slug(self) -> str:
        """Return its part of an address. The playing that counts always has the key alone."""
        return self.key if self.is_current else f"{self.key}.{self.pk}"

    @property
    def has_begun(self) -> bool:
        return self.state not in self.TO_COME

    @property
    def has_results(self) -> bool:
        return bool(self.standings) and self.state in (*self.PLAYED, self.State.REPLACED)

    @property
    def is_public(self) -> bool:
        return self.state in self.PUBLIC and not self.is_rehearsal

    @property
    def is_all_revealed(self) -> bool:
        """Tell whether its last round is revealed, or was when it was replaced."""
        return self.state == self.State.REVEALED or 0 < self.rounds == self.revealed

    def locked(self) -> "Event":
        """Read it afresh, and make others who change it wait until this transaction ends."""
        return Event.objects.select_for_update(no_key=True).get(pk=self.pk)

    def change(self, **values: object) -> None:
        Event.objects.filter(pk=self.pk).update(**values)

    @property
    def run(self) -> Path:
        return folder().run(self.pk)

    @property
    def feedback(self) -> Path:
        """Return the folder that holds each team's feedback, under the name in its row of the standings."""
        return self.run / "feedback"


class KeptMap(models.Model):
    """This row holds one of an event's own maps, so that the event needs no file outside the contest."""

    event = models.ForeignKey(Event, models.CASCADE, related_name="kept_maps")
    name = models.TextField()
    text = models.TextField()
