"""Makes accounts from an organiser's CSV file."""

import csv
import io
import itertools
from collections.abc import Iterator

from django.core.exceptions import ValidationError
from django.db import transaction

from judger.server.accounts import teams
from judger.server.accounts.models import Team, User, name_key

MAX_PEOPLE = 5000
_MOST_ROWS_OF_TITLE = 10
_USER_COLUMNS = ("username", "user", "login", "loginid", "email", "emailaddress", "name")
_TEAM_COLUMNS = ("team", "teamname", "group", "groups", "groupname")


@transaction.atomic
def enrol(content: bytes) -> list[User]:
    """All or nobody. Those who have begun in a team stay in it."""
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
    if not (user := User.objects.filter(key=name_key(username)).first()):
        user = User(username=username)
        user.set_unusable_password()
        user.full_clean(exclude=["key"])
        user.save()
    has_begun = user.team and (user.has_usable_password() or user.team.submissions.exists())
    if team_name and not has_begun:
        team = Team.objects.filter(key=name_key(team_name), is_house=False).first()
        teams.join(user, team or teams.new_team(team_name))
    return user


def _read(content: bytes) -> list[tuple[int, str, str]]:
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise ValidationError('The roster is not a CSV file in UTF-8. Save it as "CSV UTF-8".')
    people = []
    try:
        rows, headings = _after_the_headings(text)
        columns = [
            next((headings.index(name) for name in names if name in headings), None)
            for names in (_USER_COLUMNS, _TEAM_COLUMNS)
        ]
        for line, row in rows:
            if any(row[len(headings) :]):
                raise ValidationError(f"Line {line} has more cells than there are columns.")
            username, team_name = (dict[int | None, str](enumerate(row)).get(at, "") for at in columns)
            if username or team_name:
                people.append((line, username, team_name))
    except csv.Error as error:
        raise ValidationError(f"The roster is not CSV: {error}.") from None
    if not 0 < len(people) <= MAX_PEOPLE:
        raise ValidationError(f"A roster lists 1 to {MAX_PEOPLE} people, and this one has {len(people)}.")
    return people


def _after_the_headings(text: str) -> tuple[Iterator[tuple[int, list[str]]], list[str]]:
    """The later rows with their line numbers, and the headings, above which there may be a title."""
    found = []
    for delimiter in ",;\t":
        rows = _rows(text, delimiter)
        for _, row in itertools.islice(rows, _MOST_ROWS_OF_TITLE + 1):
            headings = ["".join(filter(str.isalpha, cell.lower())) for cell in row]
            if any(name in headings for name in _USER_COLUMNS):
                found.append((rows, headings))
                break
    if not found:
        raise ValidationError("The roster's first line should name a column `username` or `email`.")
    return max(found, key=lambda reading: len(reading[1]))


def _rows(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    return ((reader.line_num, [cell.strip() for cell in row]) for row in reader)
