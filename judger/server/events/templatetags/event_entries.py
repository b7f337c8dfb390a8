"""Lets a team's pages say which of its versions plays in each event."""

from collections.abc import Sequence

from django import template

from judger.server.accounts.models import Team, User
from judger.server.events.entrants import TeamEntry, entries_of
from judger.server.events.models import Event
from judger.server.permissions import may_see_secrets
from judger.server.prepared import Prepared
from judger.server.submissions.models import Submission

register = template.Library()
_EVENTS = Prepared(
    lambda: Event.objects.current().only(
        "key", "name", "at", "terms_json", "is_rehearsal", "state", "ladder", "entrants", "revealed"
    )
)


@register.simple_tag
def entries(team: Team, user: object, loaded: Sequence[Submission]) -> list[TeamEntry]:
    """List a team's part in the events that are open to it, for its members and for organisers."""
    if team.is_house or team.is_for_trials or not (isinstance(user, User) and may_see_secrets(user, team.pk)):
        return []
    found = entries_of(team, _EVENTS.all(), loaded or ())
    return [entry for entry in found if entry.is_in is not False]
