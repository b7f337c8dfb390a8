"""Lists an event's games among all the others, once they are revealed. Until then they have no row or id."""

from collections.abc import Sequence

from django.db import transaction

from judger.server.ladder import results
from judger.server.ladder.models import GameSet, Listing, Match, Participation, Rules


def list_set(
    event: int, number: int, title: str, rules: Rules, played: Sequence[results.Played], map: str = ""
) -> None:
    """List a set, unless it is listed. Its logs stay where they are, and no rating or count changes.

    Only the ladder process may call this, so that games appear in the order of their ids.
    """
    if not GameSet.objects.filter(event=event, number_in_event=number).exists():
        versions = [version.pk for version in played[0].versions]
        place = {"event": event, "number_in_event": number, "title": title}
        results.store(GameSet(rules=rules, versions=versions, seed=0, map=map, **place), played)


def listed_sets(event: int) -> set[int | None]:
    return set(GameSet.objects.filter(event=event).values_list("number_in_event", flat=True))


@transaction.atomic
def unlist(event: int) -> None:
    """Take all of an event's games out of the lists. Their ids are never used again."""
    matches = Match.objects.filter(set__event=event)
    Listing.objects.filter(match__in=matches).delete()
    Participation.objects.filter(match__in=matches).delete()
    matches.delete()
    GameSet.objects.filter(event=event).delete()
