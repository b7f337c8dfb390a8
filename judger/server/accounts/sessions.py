"""Keeps sessions in the database as Django does, but reads them by a prepared query."""

from typing import Any

from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.utils import timezone

from judger.server.prepared import Prepared

_LIVE = Prepared(
    lambda key, now: Session.objects.filter(session_key=key, expire_date__gt=now).values_list("session_data")
)


class SessionStore(db.SessionStore):  # Django looks for this name, and signs with it
    def load(self) -> dict[str, Any]:
        found = _LIVE.values(self.session_key or "", timezone.now())
        return self.decode(found[0][0]) if found else super().load()
