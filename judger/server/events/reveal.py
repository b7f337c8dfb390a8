"""Changes how much of an event is revealed, and which of its games is on the screen."""

from django.db import transaction

from judger.server.contest import Refused
from judger.server.events.listing import list_only
from judger.server.events.models import Event
from judger.server.events.rounds import games_at, view_of


@transaction.atomic
def reveal(event: Event, rounds: int | None) -> None:
    """Show the draw and so many rounds, or with None, nothing. That may be less than is shown now."""
    event = event.locked()
    if event.state not in Event.PLAYED or not event.rounds:
        raise Refused(f"{event} has no results to show or hide yet.", 409)
    revealed, state = min(rounds or 0, event.rounds), Event.State.HIDDEN
    if rounds is not None:
        state = Event.State.REVEALED if revealed == event.rounds else Event.State.SHOWING
    if not event.is_rehearsal:
        _keep_the_order(event, state)
    if revealed < event.revealed:
        list_only(event, revealed)
    event.change(state=state, revealed=revealed, on_screen="")


def _keep_the_order(event: Event, state: Event.State) -> None:
    """Refuse to have an event in public while the one that it follows is not. Its entrants would tell."""
    source = event.source and event.source.locked()
    if state in Event.PUBLIC and source and not source.is_all_revealed:
        advice = f"Reveal {source} first." if source.is_current else f"Play {event} again first."
        raise Refused(f"Who entered {event} would give away hidden results of {source}. {advice}", 409)
    shown = event.followers.filter(state__in=Event.PUBLIC, is_rehearsal=False).first()
    if shown and state != Event.State.REVEALED:
        raise Refused(f"Who entered {shown} gives these results away. Hide that first.", 409)


@transaction.atomic
def show_game(event: Event, card: str) -> None:
    """Put a card's next game on the screen, or after its last, none. That reveals the one game alone."""
    event = event.locked()
    if event.state in Event.PUBLIC and event.rounds:
        columns = view_of(event.run, event.revealed)["columns"]
        is_shown = any(card == one["key"] for column in columns for one in column["cards"])
        games = [*(games_at(event.run, card) if is_shown else []), ""]
        following = games.index(event.on_screen) + 1 if event.on_screen in games[:-1] else 0
        event.change(on_screen=games[following])
