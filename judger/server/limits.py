"""Rate limits on what needs no account. Those of an address leave room for a lecture hall behind it."""

import hashlib
import ipaddress
from contextlib import suppress
from typing import NamedTuple

from django.core.cache import cache
from django.http import HttpRequest

from judger.server.contest import Refused


class Limit(NamedTuple):
    what: str
    times: int
    minutes: int

    def spend(self, *who: str) -> None:
        """Before the work, so that tries at the same moment count too."""
        key = self._key(who)
        cache.add(key, 0, 60 * self.minutes)
        with suppress(ValueError):  # the minutes have just ended
            if cache.incr(key) > self.times:
                raise Refused(f"Too many {self.what}. Try again in {self.minutes} minutes.", 429)

    def refund(self, *who: str) -> None:
        with suppress(ValueError):
            cache.decr(self._key(who))

    def _key(self, who: tuple[str, ...]) -> str:
        return hashlib.sha256(ascii((self, who)).encode()).hexdigest()


GUESSES_AT_A_USER = Limit("wrong passwords", 10, 5)  # from one address
GUESSES_AT_A_USER_FROM_ANYWHERE = Limit("wrong passwords", 100, 5)
GUESSES_FROM_AN_ADDRESS = Limit("wrong passwords", 500, 5)
SIGN_UPS_FROM_AN_ADDRESS = Limit("sign-ups from this address", 1000, 30)
REPLAYS = Limit("replays", 300, 2)  # for a user, or an address: each takes a tenth of a second to make


def address_of(request: HttpRequest) -> str:
    """With IPv6, one machine has a whole network of addresses."""
    text: str = request.META.get("REMOTE_ADDR", "")
    with suppress(ValueError):
        address = ipaddress.IPv6Address(text)
        return str(address.ipv4_mapped or ipaddress.IPv6Network((address, 64), strict=False))
    return text
