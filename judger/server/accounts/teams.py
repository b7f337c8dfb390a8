"""Making and joining teams. Call these in a transaction; they raise `ValidationError`."""

from django.core.exceptions import ValidationError
from django.utils import timezone

from judger.server.accounts.models import Team, User
from judger.server.contest import config


def new_team(name: str) -> Team:
    team = Team(name=name)
    if len(name) > (most := Team._meta.get_field("name").max_length or 0):
        raise ValidationError(f"A team's name has at most {most} characters.")
    team.clean()
    team.save()
    return team


def team_with_code(code: str) -> Team:
    if config().is_over(timezone.now()):
        raise ValidationError("The deadline has passed, so only an organiser can add you to a team.")
    if not (team := Team.objects.filter(join_code=code.strip().lower(), is_house=False).first()):
        raise ValidationError("No team has that team code. Ask a member for it again.")
    return team


def join(user: User, team: Team) -> None:
    """A team that is left empty goes, so that its name is free."""
    if (former := user.team and user.team.locked()) == team:
        return
    if former and (former.is_disqualified or former.submissions.exists()):
        raise ValidationError("Your team has taken part already, so only an organiser can move you.")
    if team.locked().members.count() >= config().team_size:
        raise ValidationError(f"The team {team} is full: a team has at most {config().team_size}.")
    user.team = team
    user.save()
    if former and former.members.exists():
        former.renew_code()  # or whoever left could come back for its source
    elif former:
        former.delete()
