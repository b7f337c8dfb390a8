"""Works out who enters an event, with which versions and in which order, and begins it once that is sure."""

from collections.abc import Sequence
from datetime import datetime
from functools import cache
from typing import NamedTuple

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from judger.errors import CallerError
from judger.runs.wording import plural
from judger.server.accounts.models import Division, Team, User
from judger.server.events.models import Event
from judger.server.events.schedule import current, settings_for
from judger.server.ladder.models import Fault, Rules
from judger.server.ladder.standings import Leaderboard
from judger.server.prepared import Prepared
from judger.server.submissions.models import Submission, undecided_at, versions_at
from judger.text import printable


class Lineup(NamedTuple):
    """Who would play if an event began now."""

    ladder: list[Submission]  # the version of every competing team, in the ladder's order
    entrants: list[Submission]
    baselines: list[Submission]


def eligible(event: Event) -> QuerySet[Team]:
    """Return the teams that an event is open to. No result decides that."""
    teams = Team.objects.competing().filter(is_house=False)
    if not event.terms.division:
        return teams
    division = Division.named(event.terms.division)
    return teams.filter(pk__in=division.teams(event.at)) if division else teams.none()


def source_of(event: Event) -> Event | None:
    """Return the playing that an event comes after, once that is over. A rehearsal may follow another."""
    played = Event.objects.filter(key=event.terms.after, state__in=Event.PLAYED)
    real = played.filter(is_rehearsal=False).first()
    return real or (played.last() if event.is_rehearsal else None)


def lineup(event: Event, source: Event | None) -> Lineup:
    terms, board = event.terms, Leaderboard(Rules.current())
    chosen = versions_at(event.at or timezone.now()).select_related("team").defer("output").order_by("team")
    before = {team: place for place, (team, _) in enumerate(event.ladder)}
    ladder = sorted(
        chosen, key=lambda one: (before.get(one.team_id, len(before)), -board.strength(one.pk, one.team_id))
    )
    teams, house = set(eligible(event).values_list("pk", flat=True)), terms.house
    entrants = [one for one in ladder if one.team_id in teams or (one.team.is_house and house == "entrants")]
    if source:
        by_team = {one.team_id: one for one in entrants}
        entrants = [by_team[team] for team in _in_order(source) if team in by_team]
    baselines = [one for one in ladder if one.team.is_house and house == "baselines"]
    return Lineup(ladder, entrants[: terms.top], baselines)


def _in_order(event: Event) -> list[int]:
    """List the teams of an event that is played, the best first. Of two equals, the better seed is first."""
    seeds = {name: seed for seed, (name, _) in enumerate(event.entrants)}
    rows = [row for row in event.standings if row["rank"]]
    rows.sort(key=lambda row: (row["rank"], -row["rating"], seeds[row["name"]]))
    return [row["team"] for row in rows]


def why_not_yet(event: Event) -> str:
    """Say what must still happen before it is sure who enters, or return nothing."""
    terms = event.terms
    if terms.division and not Division.named(terms.division):
        return f"There is no division named {terms.division}. Make it under Divisions, or edit the event."
    if event.is_rehearsal or not event.at:
        return ""
    if terms.after:
        if not (source := source_of(event)):
            earlier = current(terms.after)
            is_stopped = earlier and earlier.state == Event.State.STOPPED
            advice = " That has stopped, so resume it or play it again." if is_stopped else ""
            return f"It waits until {earlier or terms.after} is played.{advice}"
        if source.problem and not (event.skips_untried or source.is_public):
            return f"It waits for the games of {source} that could not be played. Try them again there."
    untried = undecided_at(event.at).filter(team__in=eligible(event)).select_related("team").order_by("pk")
    if event.skips_untried:
        return ""
    if names := _names(untried.filter(state=Submission.State.HELD)):
        return (
            f"It waits for uploads that arrived in time, and that faults have held: {names}. "
            "Mend the cause that Overview shows, and have them tried again there."
        )
    names = _names(untried)
    return names and f"It waits for uploads that arrived in time, and are still being tried: {names}."


def _names(uploads: QuerySet[Submission]) -> str:
    return ", ".join(map(str, uploads.defer("output")[:20]))


def begin(event: Event) -> None:
    """Fix the entrants and rules of an event whose moment has passed, or note why it must wait."""
    if not (problem := why_not_yet(event)):
        try:
            _begin(event)
        except CallerError as error:
            problem = f"{error} Edit it or remove it under Events."
            if printable(problem) != event.problem:
                Fault.note(f"{event} cannot begin. {problem}")
    if problem and (problem := printable(problem)) != event.problem:
        Event.objects.filter(pk=event.pk, state=Event.State.WAITING).update(problem=problem)


@transaction.atomic
def _begin(seen: Event) -> None:
    event, rules = seen.locked(), Rules.current()
    if (event.state, event.at, event.terms_json) != (seen.state, seen.at, seen.terms_json):
        return
    settings_for(rules, event.terms, event.maps())
    found = lineup(event, source := source_of(event))
    if event.terms.after and not (source or event.is_rehearsal):  # it has just been replaced
        return
    if len(found.entrants) < rules.seats:
        raise CallerError(
            f"It needs {plural(rules.seats, 'entrant')} with a version, and has {len(found.entrants)}."
        )
    event.change(
        state=Event.State.PLAYING,
        problem="",
        rules=rules,
        source=source,
        ladder=[(one.team_id, one.pk) for one in found.ladder],
        entrants=[(one.team.name, one.pk) for one in found.entrants],
        baselines=[(one.team.name, one.pk) for one in found.baselines],
        members=event.members or list(User.objects.exclude(team=None).values_list("pk", "team")),
    )


def overtaken(event: Event) -> QuerySet[Team]:
    """Return the teams that would not enter an event now as they entered it.

    That follows a disqualification, an upload that was tried late, or an earlier event played again.
    """
    entered = Submission.objects.filter(pk__in=[pk for _, pk in event.entrants]).values_list("team", "pk")
    due = {(one.team_id, one.pk) for one in lineup(event, source_of(event) or event.source).entrants}
    return Team.objects.filter(is_house=False, pk__in=[team for team, _ in due ^ set(entered)]).order_by(
        "key"
    )


class TeamEntry(NamedTuple):
    """What a team is told of its part in an event. It is the same whatever is hidden."""

    event: Event
    is_fixed: bool  # its moment has passed
    version: Submission | None
    untried: Submission | None  # it arrived in time, and plays instead if it passes its trial
    is_in: bool | None  # None while that depends on a ranking that is not public


_DUE = Prepared(lambda team, moment: versions_at(moment).filter(team=team).defer("output"))
_UNTRIED = Prepared(
    lambda team, moment: undecided_at(moment).filter(team=team).defer("output").order_by("-received")[:1]
)
_VERSION = Prepared(lambda pk: Submission.objects.filter(pk=pk).only("team", "number"))


def entries_of(team: Team, events: Sequence[Event], loaded: Sequence[Submission] = ()) -> list[TeamEntry]:
    """Tell a team its part in each event. Events share their queries, as a season may have many.

    `loaded` has versions that the page has read already.
    """
    now = timezone.now()

    @cache
    def version_of(pk: int) -> Submission | None:
        return next((one for one in loaded if one.pk == pk), None) or _VERSION.first(pk)

    @cache
    def due_at(moment: datetime) -> tuple[Submission | None, Submission | None]:
        return _DUE.first(team.pk, moment), _UNTRIED.first(team.pk, moment)

    @cache
    def competes() -> bool:
        return not team.is_house and team.competes

    def entry(event: Event) -> TeamEntry:
        moment, terms = min(now, event.at or now), event.terms
        played = dict(event.ladder).get(team.pk, 0)
        version, untried = (version_of(played), None) if event.has_begun else due_at(moment)
        is_in: bool | None
        if event.is_public:
            is_in = version is not None and version.pk in dict(event.entrants).values()
        else:
            is_open = eligible(event).filter(pk=team.pk).exists() if terms.division else competes()
            is_in = is_open and (None if terms.after or terms.top else True)
        return TeamEntry(event, event.has_begun or moment < now, version, untried, is_in)

    return list(map(entry, events))
