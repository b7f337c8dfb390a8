"""Lays out the marks of an event as a gradebook needs them, with a row for every person."""

import csv
from collections.abc import Iterator, Sequence

from django.db.models import Q

from judger.runs.export import as_text
from judger.runs.marks import MARKS
from judger.server.accounts.models import Team, User
from judger.server.events.models import Event
from judger.server.submissions.models import Submission


def marks_by_person(event: Event) -> Iterator[Sequence[str]]:
    """Yield the table's rows. Whoever has no place in the event has no mark, and a status that says why."""
    with (event.run / MARKS).open(encoding="utf-8-sig", newline="") as file:
        reader = csv.DictReader(file)
        by_name, columns = {row["name"]: row for row in reader}, reader.fieldnames or []
    by_team = {row["team"]: by_name.get(as_text(row["name"])) for row in event.standings}
    with_bots = set(Submission.objects.filter(is_active=True).values_list("team", flat=True))
    teams, members = Team.objects.in_bulk(), dict(event.members)  # as it began
    people = User.objects.exclude(Q(is_organiser=True) | Q(is_assistant=True), team=None)
    yield ["username", *columns]
    for user in people.select_related("team").order_by("key"):
        if not (team := teams.get(members.get(user.pk, 0), user.team)):
            row = {"status": "no team"}
        elif team.is_disqualified:
            row = {"name": as_text(team.name), "status": "disqualified"}
        elif members and user.pk not in members and team.pk in by_team:
            row = {"name": as_text(team.name), "status": "joined later"}
        else:
            status = "not in this event" if team.pk in with_bots else "no working version"
            row = by_team.get(team.pk) or {"name": as_text(team.name), "status": status}
        yield [as_text(user.username), *(row.get(column, "") for column in columns)]
