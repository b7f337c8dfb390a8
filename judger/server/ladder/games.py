"""Finds stored games, and queues challenges and games that are to be played again."""

from datetime import timedelta
from pathlib import Path
from typing import Any

from django.db import transaction
from django.db.models import Prefetch, QuerySet
from django.utils import timezone

from judger.match.spec import random_seed
from judger.server.accounts.models import Team, User
from judger.server.contest import Refused, config, folder
from judger.server.ladder.models import GameSet, Listing, Match, Participation, Rules
from judger.server.submissions.models import active_versions

PAGE = 50
_CHALLENGES_SHOWN = 5


def find_games(
    team: int | None = None,
    rival: int | None = None,
    result: str | None = None,
    before: int | None = None,
    count: int = PAGE,
) -> list[Match]:
    """List games, the newest first. `rival` and `result` are as `team` sees them, and `before` is an id."""
    numbers: QuerySet[Any, int]
    if team is None:
        earlier = Match.objects.filter(pk__lt=before) if before else Match.objects.all()
        numbers = earlier.order_by("-pk").values_list("pk", flat=True)
    else:
        listed = Listing.objects.filter(team=team, rival=rival or team)
        listed = listed.filter(result=result) if result else listed
        listed = listed.filter(match__lt=before) if before else listed
        numbers = listed.order_by("-match_id").values_list("match_id", flat=True)
    return list(with_players().filter(pk__in=list(numbers[:count])).order_by("-pk"))


def challenge_games(team: Team) -> list[Match]:
    """List the games of a team's latest challenges, which rated games soon push out of its other list."""
    sets = team.challenges.order_by("-created").values_list("pk", flat=True)
    return list(with_players().filter(set__in=list(sets[:_CHALLENGES_SHOWN])).order_by("-pk"))


def with_players() -> QuerySet[Match]:
    players = Participation.objects.select_related("version__team").defer("version__output")
    return Match.objects.select_related("set").prefetch_related(Prefetch("players", players))


def own_seats(user: User | None, match: Match) -> list[int]:
    return [player.seat for player in match.players.all() if user and player.version.team_id == user.team_id]


def log_of(match: Match) -> Path:
    if not (match.log_bytes and (log := folder().log(match.pk)).exists()):
        raise Refused("This game's replay was removed to make room. Its result stands.", 410)
    return log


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
    """Queue one unrated set between the active versions. The rival fills all the other seats."""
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
    versions = [own.pk, *[theirs.pk] * (rules.seats - 1)]
    return GameSet.objects.create(rules=rules, versions=versions, seed=random_seed(), challenger=team)


def play_again(matches: QuerySet[Match]) -> int:
    """Have these games' sets played again, if they are under today's rules. Return how many sets."""
    sets = GameSet.objects.filter(
        pk__in=matches.values("set"), rules=Rules.current(), state=GameSet.State.DONE
    )
    return sets.update(state=GameSet.State.AGAIN)
