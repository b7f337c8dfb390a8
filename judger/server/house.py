"""Gives each house bot a team, and keeps that team when the bot, its file or the team is renamed."""

from collections.abc import Callable
from typing import NamedTuple

from django.db import transaction
from django.utils import timezone

from judger.bots.params import spell_params
from judger.bots.snapshot import Snapshot, freeze, read_copy
from judger.errors import CallerError, JudgerFault
from judger.server.accounts.models import Team, name_key
from judger.server.checks import HouseBot
from judger.server.contest import folder
from judger.server.durable import flush_tree
from judger.server.submissions.models import Submission
from judger.server.submissions.unpack import fingerprint
from judger.server.submissions.versions import set_house_bots


class HouseTeam(NamedTuple):
    """A house bot and its team, which has its new name but is not saved yet."""

    team: Team
    snapshot: Snapshot


def find_teams(bots: list[HouseBot]) -> list[HouseTeam]:
    """Pair each bot with the team that had the same program, or else the same name, or with a new team."""
    free = list(Team.objects.filter(is_house=True).order_by("pk"))
    versions = list(Submission.objects.filter(team__is_house=True).order_by("number"))
    # For each bot, the teams that have had its program, and their copies of it.
    copies = [
        {one.team_id: one.snapshot for one in versions if _is_the_same(one, bot.snapshot)} for bot in bots
    ]
    likenesses: list[Callable[[int, Team], bool]] = [
        lambda n, team: team.pk in copies[n] and (team.listed_as or team.name) == bots[n].name,
        lambda n, team: team.pk in copies[n],
        lambda n, team: team.listed_as == bots[n].name,
        lambda n, team: team.key == name_key(bots[n].name),
    ]
    teams: dict[int, Team] = {}
    for is_like in likenesses:
        for n in range(len(bots)):
            if n not in teams and (team := next((one for one in free if is_like(n, one)), None)):
                teams[n] = team
                free.remove(team)

    found = []
    taken = set(Team.objects.exclude(pk__in=[one.pk for one in teams.values()]).values_list("key", flat=True))
    for n, bot in enumerate(bots):
        team = teams.get(n) or Team(name=bot.name, is_house=True)
        # A name that the organiser gave the team outlasts a renamed file, but not a new NAME=.
        if team.listed_as not in ("", bot.name) and (bot.is_named or team.name == team.listed_as):
            team.name = bot.name
        team.listed_as = bot.name
        if (key := name_key(team.name)) in taken:
            raise CallerError(f"The house bot {team.name} has another team's name. Write it as NAME=BOT.")
        taken.add(key)
        copy = copies[n].get(team.pk, bot.snapshot)
        found.append(HouseTeam(team, bot.snapshot if copy.hash == bot.snapshot.hash else copy))
    return found


@transaction.atomic
def enter_teams(house: list[HouseTeam]) -> None:
    """Make these the contest's house bots, with copies of their files in its folder."""
    for team, _ in house:  # so that two can swap names
        Team.objects.filter(pk=team.pk).update(key=f" {team.pk}")
    kept = {}
    for team, snapshot in house:
        team.save()
        copy = freeze(team.name, read_copy(snapshot), folder().bots)
        flush_tree(folder().bots / copy.hash)
        kept[team] = copy._replace(params=snapshot.params)
    set_house_bots(kept, timezone.now())


def _is_the_same(version: Submission, bot: Snapshot) -> bool:
    if version.params != spell_params(bot.params):
        return False
    try:
        return version.hash == bot.hash or fingerprint(read_copy(version.snapshot)) == fingerprint(
            read_copy(bot)
        )
    except JudgerFault:  # the old copy is damaged
        return False
