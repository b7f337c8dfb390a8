"""Puts teams into divisions and takes them out, also by a roster. Call these functions in a transaction."""

from collections.abc import Mapping
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.utils import timezone

from judger.server.accounts.models import Division, Membership, Team, name_key

MAX_DIVISIONS = 50


def set_membership(team: Team, division: Division, is_in: bool, is_correction: bool = False) -> None:
    """Put a team in a division or out of it, from now on. A correction counts for all past moments too."""
    stays = team.locked().memberships.filter(division=division)
    if is_correction:
        stays.delete()
    if not is_in:
        stays.filter(left=None).update(left=timezone.now())
    elif not stays.filter(left=None).exists():
        Membership.objects.create(
            team=team, division=division, joined=None if is_correction else timezone.now()
        )


def check_room(more: int) -> None:
    if Division.objects.count() + more > MAX_DIVISIONS:
        raise ValidationError(f"A contest has at most {MAX_DIVISIONS} divisions.")


class DivisionChange(NamedTuple):
    """What a roster does to one division. It knows teams by name, since some are not made yet."""

    name: str
    is_new: bool
    joining: list[str]
    leaving: list[str]
    mixed: list[str]  # the roster has only some of their members in it

    def apply(self) -> None:
        division = Division.named(self.name) or Division.objects.create(name=self.name)
        for team in Team.objects.filter(key__in=map(name_key, [*self.joining, *self.leaving])):
            set_membership(team, division, is_in=team.name in self.joining)


def plan_divisions(
    names: Mapping[str, str], teams: Mapping[str, list[list[str] | None]]
) -> list[DivisionChange]:
    """Work out what a roster changes in the divisions that it `names`, by their keys.

    `teams` has the keys that it gives each member, or None for one whom it does not list. A team joins if all
    its members are in a division, and leaves if one who is listed is not.
    """
    known = {division.key: division for division in Division.objects.all()}
    check_room(len(names.keys() - known.keys()))
    changes = []
    for key, name in sorted(names.items()):
        if not (division := known.get(key)):
            (division := Division(name=name)).clean()
        inside = set(division.teams().values_list("name", flat=True) if division.pk else ())
        change = DivisionChange(division.name, not division.pk, [], [], [])
        for team, members in sorted(teams.items()):
            listed = [key in keys for keys in members if keys is not None]
            if team in inside:
                if not all(listed):
                    change.leaving.append(team)
            elif any(listed):
                (change.joining if sum(listed) == len(members) else change.mixed).append(team)
        changes.append(change)
    return changes
