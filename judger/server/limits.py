"""Counts the rate limits in the database, so that a restart forgets none.

Those of an address leave room for a lecture hall behind it.
"""

import hashlib
import ipaddress
import math
from contextlib import suppress
from datetime import timedelta
from typing import NamedTuple

from django.db import transaction
from django.db.models import F
from django.http import HttpRequest
from django.utils import timezone

from judger.runs.wording import plural
from judger.server.accounts.models import Attempts
from judger.server.contest import Refused


class RateLimit(NamedTuple):
    what: str
    times: int
    minutes: int

    def spend(self, *who: str) -> None:
        """Count an attempt, or refuse it. Call this before the work, so that attempts at once all count."""
        now = timezone.now()
        Attempts.objects.filter(ends__lte=now).delete()
        with transaction.atomic():
            attempts, _ = Attempts.objects.select_for_update().get_or_create(
                key=self._key(who), defaults={"ends": now + timedelta(minutes=self.minutes)}
            )
            if attempts.count >= self.times:
                left = min(math.ceil((attempts.ends - now).total_seconds() / 60), self.minutes)
                raise Refused(f"Too many {self.what}. Try again in {plural(left, 'minute')}.", 429)
            attempts.count += 1
            attempts.save()

    def refund(self, *who: str) -> None:
        Attempts.objects.filter(key=self._key(who), count__gt=0).update(count=F("count") - 1)

    def _key(self, who: tuple[str, ...]) -> str:
        return hashlib.sha256(ascii((self, who)).encode()).hexdigest()


GUESSES_AT_A_USER = RateLimit("wrong passwords", 10, 5)  # from one address
GUESSES_AT_A_USER_FROM_ANYWHERE = RateLimit("wrong passwords", 100, 5)
GUESSES_FROM_AN_ADDRESS = RateLimit("wrong passwords", 500, 5)
SIGN_UPS_FROM_AN_ADDRESS = RateLimit("sign-ups from this address", 1000, 30)
PROVIDER_STEPS = RateLimit("sign-ins from this address", 2000, 5)  # two for each by OpenID Connect
REPLAYS = RateLimit("replays", 300, 2)  # for a user, or an address: each takes a tenth of a second to make
# These two are for a user, and well above what typing and playing need.
DRAFT_CHANGES = RateLimit("changes to drafts", 300, 1)
PRACTICE_GAMES = RateLimit("practice games", 60, 3)


def address_of(request: HttpRequest) -> str:
    """Return the visitor's address, or with IPv6 its network, since one machine has all of that."""
    text: str = request.META.get("REMOTE_ADDR", "")
    with suppress(ValueError):
        address = ipaddress.IPv6Address(text)
        return str(address.ipv4_mapped or ipaddress.IPv6Network((address, 64), strict=False))
    return text
