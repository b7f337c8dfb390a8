"""Works out each person's mark in events, by the team that they were in at each."""

from collections.abc import Callable, Mapping

from judger.runs.grading import Grade, Share, marks_of_run, weighted
from judger.runs.results import open_run
from judger.server.accounts.models import Team, User
from judger.server.events.models import Event
from judger.server.submissions.models import undecided_at, versions_at


def marks_of_people(
    weights: Mapping[Event, float], absent_as_zero: bool, by_present_teams: bool
) -> dict[User, Grade]:
    """Return everyone's weighted mark. Raises `CallerError` if an event is unfinished."""
    marks = {event: _marks_in(event, by_present_teams) for event in weights}
    return {
        user: weighted([Share(one.name, weights[one], marks[one](user)) for one in weights], absent_as_zero)
        for user in User.objects.order_by("key")
        if user.team_id or not user.is_staff
    }


def _marks_in(event: Event, by_present_teams: bool) -> Callable[[User], Grade]:
    teams, members = Team.objects.in_bulk(), None if by_present_teams else dict(event.members)
    of_teams = _marks_of_teams(event, teams)

    def mark_of(user: User) -> Grade:
        if not (team := members.get(user.pk) if members else user.team_id):
            return Grade(None, "was in no team then" if user.team_id else "is in no team", is_absent=True)
        mark = of_teams.get(team, Grade(None, "their team did not enter", is_absent=True))
        if team != user.team_id and team in teams:
            return mark._replace(note=", and ".join(filter(None, [f"was in {teams[team]} then", mark.note])))
        return mark

    return mark_of


def _marks_of_teams(event: Event, teams: Mapping[int, Team]) -> dict[int, Grade]:
    with open_run(event.run) as run:
        by_name = marks_of_run(run, event.name)
    marks = {one.team_id: by_name[name] for name, one in event.versions().items() if name in by_name}
    if event.at:
        played = dict(event.ladder)
        due = versions_at(event.at).values_list("team", "pk")
        late = [team for team, version in due if played.get(team) != version]
        for team in (*late, *undecided_at(event.at).values_list("team", flat=True)):
            marks[team] = Grade(None, "an upload of their team arrived in time, and did not play")
    return marks | {
        pk: Grade(None, "their team is disqualified") for pk in teams if teams[pk].is_disqualified
    }
