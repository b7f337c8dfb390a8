"""Finds stored games, and queues challenges and games that are to be played again."""

from datetime import timedelta
from pathlib import Path
from typing import Any

from django.db import transaction
from django.db.models import Prefetch, QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils import timezone

from judger.match.spec import random_seed
from judger.runs.rules import nth_map
from judger.server.accounts.models import Team, User
from judger.server.contest import Refused, config
from judger.server.ladder.models import GameKind, GameSet, Listing, Match, Participation, Rules
from judger.server.prepared import Prepared
from judger.server.submissions.models import Submission, active_versions

PAGE = 50
LATEST = 10  # of each list, on a team's page
_LATEST = Prepared(lambda team: _newest(team)[:LATEST])
_LATEST_CHALLENGES = Prepared(lambda team: _newest(team).filter(kind=GameKind.CHALLENGE)[:LATEST])


def find_games(
    team: int | None = None,
    rival: int | None = None,
    result: str | None = None,
    version: int | None = None,
    kind: str | None = None,
    before: int | None = None,
    count: int = PAGE,
    secret: bool = False,
) -> list[Match]:
    """List games, the newest first. `before` is an id, and a game that is stored later has a higher one.

    `rival`, `result`, `kind` and the number `version` are as `team` sees them. `secret` lists the rated games
    of a one-seat ladder instead, which only staff may see.
    """
    numbers: QuerySet[Any, int]
    if team is None:
        earlier = Match.objects.filter(is_secret__in=[secret])  # unlike "=", this form uses the index
        earlier = earlier.filter(set__event=None) if secret else earlier
        earlier = earlier.filter(pk__lt=before) if before else earlier
        numbers = earlier.order_by("-pk").values_list("pk", flat=True)
    else:
        listed = Listing.objects.filter(rival=None if secret else rival or team)
        if version:
            listed = listed.filter(
                version=Submission.objects.filter(team=team, number=version).values("pk")[:1]
            )
        else:
            listed = listed.filter(team=team)
        wanted = {"result": result, "kind": kind, "match__lt": before}
        listed = listed.filter(**{name: value for name, value in wanted.items() if value})
        numbers = listed.order_by("-match_id").values_list("match_id", flat=True)
    return list(with_players().filter(pk__in=list(numbers[:count])).order_by("-pk"))


def latest_games(team: int, with_challenges: bool) -> tuple[list[Match], list[Match]]:
    """List a team's latest games, and apart from them its latest challenges. Both are read at once."""
    games = {pk for (pk,) in _LATEST.values(team)}
    challenges = {pk for (pk,) in _LATEST_CHALLENGES.values(team)} if with_challenges else set()
    found = with_players().filter(pk__in=games | challenges).order_by("-pk")
    return [one for one in found if one.pk in games], [one for one in found if one.pk in challenges]


def _newest(team: int) -> QuerySet[Listing, tuple[int]]:
    return Listing.objects.filter(team=team, rival=team).order_by("-match_id").values_list("match_id")


def is_staff(user: User | None) -> bool:
    """Tell whether the user may see every game whole."""
    return user is not None and user.is_staff


def find_game(user: User | None, pk: int) -> Match:
    """Return a game that the user may know of, or refuse."""
    match = get_object_or_404(with_players(), pk=pk)
    if match.is_secret and match.set.event is not None:  # its round was taken back
        raise Http404
    if match.is_secret and not is_staff(user):
        raise Refused("Rated games are secret here, as every version meets the same seeds.", 403)
    return match


def with_players() -> QuerySet[Match]:
    players = Participation.objects.select_related("version__team").defer("version__output")
    seats = Prefetch("players", players, "seats")
    return Match.objects.select_related("set").prefetch_related(seats)  # type: ignore[no-redef]


def own_seats(user: User | None, match: Match) -> list[int]:
    return [player.seat for player in match.seats if user and player.version.team_id == user.team_id]


def log_of(match: Match) -> Path:
    if not (match.has_log and match.log.exists()):
        raise Refused("This game's replay was removed to make room. Its result stands.", 410)
    return match.log


def challenges_left(team: Team) -> int:
    """Count the challenges that a team may still make today. One that could not be played is given back."""
    lately = team.challenges.filter(created__gt=timezone.now() - timedelta(days=1))
    used = lately.exclude(state__in=[GameSet.State.FAILED, GameSet.State.VOID]).count()
    return max(config().challenges_per_day - used, 0)


def why_no_challenge(team: Team) -> str:
    """Say why a team that is not on the leaderboard cannot challenge."""
    if team.is_disqualified:
        return "Your team is disqualified, so it cannot challenge."
    advice = "Uploads are closed." if config().is_over(timezone.now()) else "Upload a bot first."
    return f"Your team needs an active version to challenge with. {advice}"


@transaction.atomic
def queue_challenge(team: Team, rival: Team) -> GameSet:
    """Queue one unrated set between the active versions. The rival fills all the other seats.

    With one seat, each plays the same seed alone.
    """
    own, theirs = (active_versions().filter(team=one).first() for one in (team, rival))
    if not own:
        raise Refused(why_no_challenge(team), 403)
    if not theirs or team == rival:
        raise Refused("Choose another team, which has an active version.")
    if not challenges_left(team.locked()):
        raise Refused(
            f"A team has {config().challenges_per_day} challenges in 24 hours. Try again later.", 429
        )
    rules = Rules.current()
    versions = [own.pk, *[theirs.pk] * max(rules.seats - 1, 1)]
    games = GameSet(rules=rules, versions=versions, seed=random_seed(), challenger=team)
    games.map = _map_after(team.challenges.order_by("-created").first(), rules)
    games.save()
    return games


def _map_after(games: GameSet | None, rules: Rules) -> str:
    names = rules.map_names
    return nth_map(names, names.index(games.map) + 1 if games and games.map in names else 0) or ""


def play_again(matches: QuerySet[Match]) -> int:
    """Have these games' sets played again, if they are under today's rules. Return how many sets."""
    sets = GameSet.objects.filter(
        pk__in=matches.values("set"), rules=Rules.current(), state=GameSet.State.DONE
    )
    return sets.filter(event=None, comparison=None).update(state=GameSet.State.AGAIN)
