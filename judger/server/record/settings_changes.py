"""Finds what has changed in contest.toml since the record last looked."""

import json
import threading
from typing import Any

from django.db import transaction
from django.utils.crypto import salted_hmac

from judger.server.config import SECRET_KEYS
from judger.server.contest import folder
from judger.server.record.models import Act, RecordedSettings
from judger.text import one_line

# An organiser's request holds this, so that its changes are never taken for an edit of the file.
editing = threading.RLock()


def record_edits() -> None:
    """Record the changes that no page has made: those by hand, and by the options of `judger serve`."""
    with editing, transaction.atomic():
        if changes := new_changes():
            Act.objects.create(who="", what="Edited contest.toml", details="\n".join(changes))


def new_changes() -> list[str]:
    """Describe each change once. Call this in the transaction that records them."""
    now = _values()
    seen, _ = RecordedSettings.objects.get_or_create(pk=1, defaults={"values": now})
    before = seen.values
    changed = [key for key in sorted(before | now) if before.get(key) != now.get(key)]
    if changed:
        RecordedSettings.objects.update(values=now)
    return [
        f"{key} changed" if key in SECRET_KEYS else f"{key}: {_shown(before, key)} → {_shown(now, key)}"
        for key in changed
    ]


def _values() -> dict[str, str]:
    values: dict[str, Any] = folder().wanted.model_dump(mode="json", exclude_none=True)
    for event, terms in values.pop("events").items():
        values |= {
            f"events.{event}.{key}": value for key, value in terms.items() if value not in ("", [], {})
        }
    for key in values.keys() & SECRET_KEYS:
        values[key] = salted_hmac(__name__, values[key]).hexdigest()
    return {key: json.dumps(value, ensure_ascii=False, sort_keys=True) for key, value in values.items()}


def _shown(values: dict[str, str], key: str) -> str:
    return one_line(values.get(key, "none"), 300)
