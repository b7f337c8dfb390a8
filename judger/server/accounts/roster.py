"""Works out all that a roster would change, for the organiser to see, and then makes those changes."""

import hashlib
import itertools
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from django.core.exceptions import ValidationError

from judger.server.accounts import teams
from judger.server.accounts.divisions import DivisionChange, plan_divisions
from judger.server.accounts.models import Team, User, name_key
from judger.server.accounts.sheet import MAX_ROWS, SAVE_AS_UTF8, Row, Sheet, SheetLayout
from judger.server.contest import config
from judger.text import one_line

NEW, EXISTING, NO_TEAM = "new", "existing", "none"  # what a group can become


class Choices(NamedTuple):
    """What the organiser has decided about a roster, beyond its layout."""

    groups: Mapping[str, str]  # what each becomes, by its `question`
    moves_people: bool
    trusts_sign_ups: bool
    renews_links: bool


@dataclass
class Person:
    """Someone whom the roster lists, and what becomes of them."""

    line: int
    user: User  # which is not saved yet, if the account is new
    platform_id: str
    groups: list[str] = field(default_factory=list)  # their keys
    divisions: list[str] = field(default_factory=list)  # their keys
    is_unconfirmed: bool = False  # anyone may have signed up under this name, so nothing changes for them
    team: str = ""  # the name of the team that they end in
    moves_to: str = ""  # the key of a group, if their team changes
    gets_link: bool = False


@dataclass
class Group:
    """A name in the roster's column of groups, and what becomes of it."""

    key: str
    name: str
    people: list[Person] = field(default_factory=list)
    existing: Team | None = None  # a team that may be the one that is meant
    members: list[str] = field(default_factory=list)  # of that team, now
    new_name: str = ""
    choice: str = ""  # which is empty until the organiser decides

    @property
    def question(self) -> str:
        """Return the name of its choice. An answer lapses when another team may be the one that is meant."""
        return f"group:{self.existing.pk if self.existing else ''}:{self.key}"

    @property
    def team_name(self) -> str:
        return self.existing.name if self.existing and self.choice == EXISTING else self.new_name


class SkippedRow(NamedTuple):
    line: int
    text: str
    reason: str


class RosterPlan:
    """A plan lists all that a roster would change. It changes nothing until it is applied."""

    def __init__(self, sheet: Sheet, layout: SheetLayout, choices: Choices) -> None:
        self.people: dict[str, Person] = {}
        self.groups: dict[str, Group] = {}
        self.skipped: list[SkippedRow] = []
        self.problems: list[str] = []
        self._choices = choices
        self._division_names: dict[str, str] = {}  # by key
        self._users = {user.key: user for user in User.objects.select_related("team").order_by("key")}
        self._members: dict[int | None, set[str]] = defaultdict(set)
        for user in self._users.values():
            self._members[user.team_id].add(user.key)
        if layout.user_column is None:
            self.problems.append("Choose the column that holds the user names.")
        else:
            self._read(sheet, layout)
        self._match_groups(layout)
        for person in self.people.values():
            self._place(person)
        self._leaving = {key for key, person in self.people.items() if person.moves_to}
        self._check_teams()
        self._left = {one.user.team for one in self.people.values() if one.moves_to and one.user.team}
        joined = {group.existing for group in self._groups_joined() if group.choice == EXISTING}
        emptied = [team for team in self._left - joined if self._members[team.pk] <= self._leaving]
        self.emptied = [(team, teams.has_taken_part(team)) for team in sorted(emptied, key=str)]
        self.divisions = self._plan_divisions()

    def _read(self, sheet: Sheet, layout: SheetLayout) -> None:
        headings = sheet.headings(layout.heading_line)
        width = len(headings.cells) if headings else sheet.width
        for row in sheet.rows:
            try:
                if row.line < layout.heading_line:
                    raise ValidationError("It is above the headings.")
                if any(row.cells[width:]):
                    raise ValidationError("It has more cells than there are headings.")
                if row is not headings:
                    self._add(row, layout)
            except ValidationError as error:
                text = ", ".join(filter(None, row.cells))
                self.skipped.append(SkippedRow(row.line, text, " ".join(error.messages)))
            if len(self.groups) > MAX_ROWS:
                raise ValidationError(f"A roster has at most {MAX_ROWS:,} groups.")
        if not self.people:
            self.problems.append("No row has a user name in that column.")

    def _add(self, row: Row, layout: SheetLayout) -> None:
        username, platform_id = (_identifier(row.cell(at)) for at in (layout.user_column, layout.id_column))
        cell, divisions = row.cell(layout.group_column), row.cell(layout.division_column)
        if "\N{REPLACEMENT CHARACTER}" in username + platform_id + cell + divisions:
            self.problems.append(f"Line {row.line} is not in UTF-8. {SAVE_AS_UTF8}")
        if not username:
            raise ValidationError("It has no user name.")
        username = User._meta.get_field("username").clean(User.normalize_username(username), None)
        key = name_key(username)
        user = self._users.get(key) or User(username=username, key=key, is_from_roster=True)
        person = self.people.setdefault(key, Person(row.line, user, platform_id))
        has_signed_up = not user.is_from_roster and user.has_usable_password()
        person.is_unconfirmed = has_signed_up and not self._choices.trusts_sign_ups
        for name in cell.split(",") if layout.has_group_lists else [cell]:
            if (group := name_key(name)) and group not in person.groups:
                person.groups.append(group)
                self.groups.setdefault(group, Group(group, " ".join(name.split()))).people.append(person)
        for name in divisions.split(","):
            if (division := name_key(name)) and division not in person.divisions:
                person.divisions.append(division)
                self._division_names.setdefault(division, " ".join(name.split()))
        if person.platform_id != platform_id:
            self.problems.append(f"Lines {person.line} and {row.line} give {username} different ids.")
        if person.line != row.line:
            raise ValidationError(f"{username} is listed twice, and gets one account by line {person.line}.")

    def _match_groups(self, layout: SheetLayout) -> None:
        """Find what each group becomes. It joins a team unasked only if that is plainly its own."""
        candidates, taken = defaultdict(list), set(Team.objects.values_list("key", flat=True))
        for team in Team.objects.of_people().order_by("pk"):
            for key in {team.key, team.roster_key}:
                candidates[key].append(team)
        listed = {key for key, person in self.people.items() if not person.is_unconfirmed}
        for key, group in self.groups.items():
            own = {person.user.key for person in group.people} & listed
            group.new_name = _free_name(group.name, taken, self.groups)
            group.existing = existing = max(
                candidates[key],
                key=lambda team: (len(self._members[team.pk] & own), team.roster_key == key),
                default=None,
            )
            members = self._members[existing.pk] if existing else set()
            group.members = [self._users[member].username for member in sorted(members)]
            chosen = self._choices.groups.get(group.question, "")
            if chosen in (NEW, NO_TEAM) or (existing and chosen == EXISTING):
                group.choice = chosen
            elif layout.has_group_lists and len(group.people) > config().team_size:
                group.choice = NO_TEAM
            elif not existing:
                group.choice = NEW
            elif members and (
                members <= own or (existing.roster_key == key and (members & own or members <= listed))
            ):
                group.choice = EXISTING
            else:
                self.problems.append(f"“{existing}” exists already. Choose what “{group.name}” becomes.")

    def _place(self, person: Person) -> None:
        user = person.user
        person.team = user.team.name if user.team else ""
        awaits_password = user.is_active and not user.has_usable_password()
        person.gets_link = not user.pk or (awaits_password and self._choices.renews_links)
        groups = [self.groups[key] for key in person.groups if self.groups[key].choice != NO_TEAM]
        may_move = not person.is_unconfirmed and (self._choices.moves_people or not user.team)
        if len(groups) > 1:
            names = " and ".join(group.name for group in groups)
            self.problems.append(f"{user} is in {names}, and only one of them can be a team.")
        elif groups and may_move and groups[0].team_name != person.team:
            person.team, person.moves_to = groups[0].team_name, groups[0].key

    def _groups_joined(self) -> list[Group]:
        return [
            group for key, group in self.groups.items() if any(one.moves_to == key for one in group.people)
        ]

    def _check_teams(self) -> None:
        """Check the teams as they will be after every move, so that full ones can swap members."""
        most, by_team = config().team_size, dict[str, Group]()
        for group in self._groups_joined():
            names = [person.user.username for person in group.people if person.moves_to == group.key]
            if group.choice == EXISTING:
                names += [name for name in group.members if name_key(name) not in self._leaving]
            else:
                try:
                    teams.check_name(group.new_name)
                except ValidationError as error:
                    self.problems.append(f"{group.name}: {' '.join(error.messages)}")
            if len(names) > most:
                self.problems.append(
                    f"{group.team_name} would have {len(names)} members, and the team size is {most}: "
                    f"{one_line(', '.join(names), 200)}"
                )
            if (other := by_team.setdefault(group.team_name, group)) is not group:
                self.problems.append(f"{other.name} and {group.name} cannot both be {group.team_name}.")

    def _plan_divisions(self) -> list[DivisionChange]:
        listed = {key: one for key, one in self.people.items() if not one.is_unconfirmed}
        members: dict[str, list[list[str] | None]] = defaultdict(list)
        for person in listed.values():
            members[person.team].append(person.divisions)
        for key, user in self._users.items():
            if user.team and key not in listed:
                members[user.team.name].append(None)
        self.awaiting_a_team = sum(map(bool, members.pop("", [])))  # people whose divisions reach no team
        try:
            return plan_divisions(self._division_names, members)
        except ValidationError as error:
            self.problems.append(f"The column of divisions does not fit. {' '.join(error.messages)}")
            return []

    def fingerprint(self) -> str:
        """Return a hash of all that the preview shows, which differs if anything would go another way."""
        people = [
            (one, one.user.pk, one.user.team_id, one.user.link_code, one.user.platform_id)
            for one in self.people.values()
        ]
        groups = [
            (one.key, one.choice, one.team_name, one.choice == EXISTING and (one.existing, one.members))
            for one in self.groups.values()
        ]
        shown = people, groups, self.skipped, self.emptied, self.divisions
        return hashlib.sha256(ascii(shown).encode()).hexdigest()

    def apply(self) -> None:
        """Make the changes, in the transaction that made the plan."""
        team_of = {
            one.key: teams.new_team(one.new_name) for one in self._groups_joined() if one.choice == NEW
        }
        for key, group in self.groups.items():
            if group.existing and group.choice == EXISTING:
                team_of[key] = group.existing
        for key, team in team_of.items():
            Team.objects.filter(pk=team.pk).update(roster_key=key)
        for person in self.people.values():
            if not person.is_unconfirmed:
                user = person.user
                if not user.pk:
                    user.set_unusable_password()
                user.team = team_of.get(person.moves_to, user.team)
                user.platform_id, user.is_from_roster = person.platform_id or user.platform_id, True
                user.save()
        for team in self._left:
            teams.tidy_after_leaving(team)
        for change in self.divisions:
            change.apply()


def _identifier(cell: str) -> str:
    """Return a user name or an id, without Brightspace's # before it or a spreadsheet's .0 after it."""
    if re.fullmatch(r"\d([.,]\d+)?E\+\d+", cell):
        raise ValidationError("A spreadsheet has rounded its number. Export the roster again.")
    return re.sub(r"^(\d+)[.,]0+$", r"\1", cell.removeprefix("#"))


def _free_name(name: str, taken: set[str], groups: Mapping[str, Group]) -> str:
    """Return the name, or if a team has it, the name with a number that no team or group has."""
    if name_key(name) not in taken:
        return name
    numbered = (f"{name[:34]} ({number})" for number in itertools.count(2))
    free = next(one for one in numbered if name_key(one) not in taken and name_key(one) not in groups)
    taken.add(name_key(free))
    return free
