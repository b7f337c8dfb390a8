"""Lists an event's games among all the others, once they are revealed. Until then they have no row or id.

Games that are taken back keep their rows, as secret games of a void set, so they return under the same ids.
"""

from collections.abc import Collection, Sequence

from django.db import transaction

from judger.server.ladder import results
from judger.server.ladder.models import GameSet, Listing, Match, Participation, Rules


def list_set(
    event: int, number: int, title: str, rules: Rules, played: Sequence[results.Played], map: str = ""
) -> None:
    """List a set, unless it is listed. Its logs stay where they are, and no rating or count changes.

    Only the ladder process may call this, so that games appear in the order of their ids.
    """
    if not (games := GameSet.objects.filter(event=event, number_in_event=number).first()):
        versions = [version.pk for version in played[0].versions]
        place = {"event": event, "number_in_event": number, "title": title}
        results.store(GameSet(rules=rules, versions=versions, seed=0, map=map, **place), played)
    elif games.state == GameSet.State.VOID:
        _give_back(games, title)


@transaction.atomic
def _give_back(games: GameSet, title: str) -> None:
    GameSet.objects.filter(pk=games.pk).update(state=GameSet.State.DONE, title=title)
    games.matches.update(is_secret=False)
    for match in games.matches.prefetch_related("players__version"):
        Listing.objects.bulk_create(results.listings(games, match, list(match.players.all())))


def listed_sets(event: int) -> set[int | None]:
    listed = GameSet.objects.filter(event=event, state=GameSet.State.DONE)
    return set(listed.values_list("number_in_event", flat=True))


@transaction.atomic
def take_back(event: int, kept: Collection[int]) -> None:
    """Hide an event's games until they are listed again, except those of the sets with the numbers `kept`."""
    sets = GameSet.objects.filter(event=event).exclude(number_in_event__in=kept)
    Listing.objects.filter(match__set__in=sets).delete()
    Match.objects.filter(set__in=sets).update(is_secret=True)
    sets.update(state=GameSet.State.VOID)


@transaction.atomic
def unlist(event: int) -> None:
    """Remove all of an event's games, as it is played anew. Their ids are never used again."""
    matches = Match.objects.filter(set__event=event)
    Listing.objects.filter(match__in=matches).delete()
    Participation.objects.filter(match__in=matches).delete()
    matches.delete()
    GameSet.objects.filter(event=event).delete()
