"""Makes accounts from an organiser's CSV file."""

import csv
import io

from django.core.exceptions import ValidationError
from django.db import transaction

from judger.server.accounts import teams
from judger.server.accounts.models import Team, User, name_key

MAX_PEOPLE = 5000
_USER_COLUMNS = ("username", "user", "login", "email", "emailaddress", "name")
_TEAM_COLUMNS = ("team", "teamname", "group", "groups")


@transaction.atomic
def enrol(content: bytes) -> list[User]:
    """All or nobody. Those who have an account already keep it as it is."""
    users: dict[str, User] = {}
    for line, username, team in _read(content):
        try:
            if name_key(username) in users:
                raise ValidationError(f"{username} is listed twice.")
            users[name_key(username)] = _enrol(username, team)
        except ValidationError as error:
            raise ValidationError(f"Line {line}: {' '.join(error.messages)} Nobody was added.") from None
    return list(users.values())


def _enrol(username: str, team_name: str) -> User:
    if user := User.objects.filter(key=name_key(username)).first():
        return user
    user = User(username=username)
    user.set_unusable_password()
    user.full_clean(exclude=["key"])
    user.save()
    if team_name:  # the others choose their own, so that no e-mail address is shown as a team's name
        team = Team.objects.filter(key=name_key(team_name), is_house=False).first()
        teams.join(user, team or teams.new_team(team_name))
    return user


def _read(content: bytes) -> list[tuple[int, str, str]]:
    try:
        text = content.decode("utf-8-sig").lstrip()
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise ValidationError('The roster is not a CSV file in UTF-8. Save it as "CSV UTF-8".')
    delimiter = max(",;\t", key=text.partition("\n")[0].count)
    reader = csv.DictReader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    try:
        columns = {"".join(filter(str.isalpha, name.lower())): name for name in reader.fieldnames or ()}
        user, team = (
            next((columns[name] for name in names if name in columns), None)
            for names in (_USER_COLUMNS, _TEAM_COLUMNS)
        )
        if user is None:
            raise ValidationError("The roster's first line should name a column `username` or `email`.")
        people = []
        for row in reader:
            username, team_name = (((column and row[column]) or "").strip() for column in (user, team))
            if username or team_name:
                people.append((reader.line_num, username, team_name))
    except csv.Error as error:
        raise ValidationError(f"Line {reader.line_num} of the roster is not CSV: {error}.") from None
    if not 0 < len(people) <= MAX_PEOPLE:
        raise ValidationError(f"A roster lists 1 to {MAX_PEOPLE} people, and this one has {len(people)}.")
    return people
