"""Stores announcements."""

from django.db import models
from django.utils import timezone
from django.utils.safestring import SafeString

from judger.server.markdown import as_html


class Announcement(models.Model):
    text = models.TextField(
        "Announcement", max_length=4000, help_text="In Markdown. It shows on every page until it is read."
    )
    made = models.DateTimeField(default=timezone.now, db_index=True, editable=False)

    class Meta:
        ordering = ("-made",)

    @property
    def html(self) -> SafeString:
        return as_html(self.text)
