"""Keeps logs within their budget, and the end of the disk free for uploads."""

import shutil

from django.db.models import Sum

from judger.server.contest import config, folder
from judger.server.ladder.models import Match

_RESERVE = 500 << 20  # bytes, or a twentieth of a small disk
_AT_A_TIME = 500


def is_disk_low() -> bool:
    disk = shutil.disk_usage(folder().path)
    return disk.free < min(_RESERVE, disk.total / 20)


class Logs:
    def __init__(self) -> None:
        self._kept = Match.objects.filter(log_bytes__gt=0)
        self.bytes: int = self._kept.aggregate(total=Sum("log_bytes"))["total"] or 0

    def added(self, size: int) -> None:
        self.bytes += size

    def prune(self) -> None:
        """The oldest first. A file goes before its row says so, so that a kill between them leaks no room."""
        budget, gone = config().log_budget_mb << 20, []
        if self.bytes > budget:
            for match, size in self._kept.order_by("pk").values_list("pk", "log_bytes")[:_AT_A_TIME]:
                if self.bytes > budget:
                    folder().log(match).unlink(missing_ok=True)
                    self.bytes -= size
                    gone.append(match)
            Match.objects.filter(pk__in=gone).update(log_bytes=0)
