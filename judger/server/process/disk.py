"""Keeps replays and events within their budget, and the end of the disk free for uploads."""

import shutil

from django.db.models import Sum

from judger.bots.cache import cache_folder
from judger.server.contest import config, folder
from judger.server.events.models import Event
from judger.server.ladder.models import Match
from judger.server.process.tasks import bytes_in

_RESERVE = 500 << 20  # bytes, or a twentieth of a small disk
_AT_A_TIME = 500


def is_disk_low() -> bool:
    """Tell whether the contest's disk or the cache's is nearly full."""
    disks = map(shutil.disk_usage, (folder().path, cache_folder("builds")))
    return any(disk.free < min(_RESERVE, disk.total / 20) for disk in disks)


class LogBudget:
    """Counts what the ladder's logs and the events' folders take. Events come first, and are never pruned."""

    def __init__(self) -> None:
        self._kept = Match.objects.filter(log_bytes__gt=0)
        self.ladder: int = self._kept.aggregate(total=Sum("log_bytes"))["total"] or 0
        self.events = {event.pk: bytes_in(event.run) for event in Event.objects.only("pk")}
        self.practice = 0  # its queue keeps these logs within a share of the budget

    @property
    def used(self) -> int:
        return self.ladder + self.practice + sum(self.events.values())

    @property
    def is_full_of_events(self) -> bool:
        return sum(self.events.values()) > config().log_budget_mb << 20

    def prune(self) -> None:
        """Remove the ladder's oldest logs. A file goes before its row says so, so a kill leaks no room."""
        budget, gone = config().log_budget_mb << 20, []
        if self.used > budget:
            for match, size in self._kept.order_by("pk").values_list("pk", "log_bytes")[:_AT_A_TIME]:
                if self.used > budget:
                    folder().log(match).unlink(missing_ok=True)
                    self.ladder -= size
                    gone.append(match)
            Match.objects.filter(pk__in=gone).update(log_bytes=0)
