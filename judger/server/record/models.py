"""Stores the acts of the staff, and the settings as the record last saw them."""

from django.db import models
from django.utils import timezone


class Act(models.Model):
    """An act is one entry of the record. It is all text, so that no later renaming changes it."""

    at = models.DateTimeField(default=timezone.now)
    who = models.TextField()  # empty for a change that was made in contest.toml itself
    role = models.TextField(default="")
    what = models.TextField()
    details = models.TextField(default="")
    outcome = models.TextField(default="")  # empty if all went well


class RecordedSettings(models.Model):
    """Its one row lets the record notice a change that was made while the server was down."""

    values = models.JSONField()
