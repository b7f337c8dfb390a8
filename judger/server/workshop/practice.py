"""Queues practice games, and says whom a draft may meet."""

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from judger.match.spec import random_seed
from judger.server import limits
from judger.server.accounts.models import Team, User
from judger.server.contest import Refused, config
from judger.server.ladder.models import Rules
from judger.server.submissions.models import Submission
from judger.server.workshop.drafts import archive_of
from judger.server.workshop.models import Draft, Practice, unended_practices


def rivals_for(team: Team) -> QuerySet[Submission]:
    """Return the house bots, and then the team's own working versions, the newest first."""
    house = Q(team__is_house=True, team__is_disqualified=False, is_active=True)
    own = Q(team=team, team__is_for_trials=False, state=Submission.State.WORKS)
    rivals = Submission.objects.filter(house | own).select_related("team").defer("output")
    return rivals.order_by("-team__is_house", "team", "-number")


def why_no_practice(team: Team) -> str:
    if team.is_disqualified:
        return "Your team is disqualified."
    if (opens := config().opens) and timezone.now() < opens and not team.is_for_trials:
        return "Games begin when the contest opens. Until then you can write, and your draft is saved."
    return ""


def queue_practice(
    team: Team, user: User, draft: Draft, rival: int | None, map_name: str, again: int | None
) -> Practice:
    """Queue a game in place of any that the user is waiting for. `again` names one whose seed is to be used.

    Nobody can choose a seed, as that would let them try out guesses at a secret one.
    """
    if reason := why_no_practice(team):
        raise Refused(reason, 403)
    if rival and not rivals_for(team).filter(pk=rival).exists():
        raise Refused("Choose a house bot, or one of your team's working versions.", 404)
    seed = team.practices.filter(pk=again).values_list("seed", flat=True).first() if again else random_seed()
    if seed is None:
        raise Refused("That game is too old to be played again. Play with a new seed.", 404)
    rules = Rules.current()
    if map_name and map_name not in rules.map_names:
        raise Refused("The ladder has no such map. Reload the page, and choose another.", 404)
    limits.PRACTICE_GAMES.spend(user.key)
    archive = archive_of(draft)
    with transaction.atomic():
        earlier = unended_practices().filter(team=team.locked(), sender=user)
        earlier.update(state=Practice.State.ENDED, result="A newer game took its place.", archive=b"")
        return Practice.objects.create(
            team=team,
            sender=user,
            language=draft.language,
            rules=rules,
            rival_id=rival,
            seed=seed,
            map=map_name,
            seat=seed % rules.seats,
            archive=archive,
        )
