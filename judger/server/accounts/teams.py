"""Makes and joins teams. Call these functions in a transaction. They refuse with `ValidationError`."""

import secrets

from django.core.exceptions import ValidationError
from django.utils import timezone

from judger.server.accounts.models import Team, User
from judger.server.contest import config

CANNOT_LEAVE = "Your team has taken part already, so only an organiser can move you. Ask the organiser."


def check_name(name: str) -> str:
    """Return the name as a new team would have it."""
    if len(name) > (most := Team._meta.get_field("name").max_length or 0):
        raise ValidationError(f"A team's name has at most {most} characters.")
    (team := Team(name=name)).clean()
    return team.name


def new_team(name: str) -> Team:
    return Team.objects.create(name=check_name(name))


def anonymous_name() -> str:
    return f"Team {secrets.token_hex(3).upper()}"


def team_with_code(code: str) -> Team:
    if config().is_over(timezone.now()):
        raise ValidationError("The deadline has passed, so only an organiser can add you to a team.")
    with_code = Team.objects.select_for_update(no_key=True).filter(join_code=code.strip().lower())
    if not (team := with_code.first()) or not team.members.exists():
        raise ValidationError("No team has that team code. Ask a member for it again.")
    return team


def has_taken_part(team: Team) -> bool:
    return team.is_disqualified or team.submissions.exists()


def join(user: User, team: Team) -> None:
    """Move someone to a team at their own wish."""
    if user.role == "assistant":
        raise ValidationError("An assistant can read every team's source, so only an organiser can move one.")
    if (former := user.team and user.team.locked()) == team:
        return
    if former and has_taken_part(former):
        raise ValidationError(CANNOT_LEAVE)
    if team.locked().members.count() >= config().team_size:
        raise ValidationError(f"The team {team} is full: a team has at most {config().team_size}.")
    user.team = team
    user.save(update_fields=["team"])
    if former:
        tidy_after_leaving(former)


def tidy_after_leaving(team: Team) -> None:
    """Change the code that its former member knows, or free its name if it has nothing left to keep."""
    if team.members.exists() or has_taken_part(team):
        team.renew_code()
    else:
        team.delete()
