"""Keeps the events that have not begun as contest.toml has them, and notices when their moments pass."""

import os
import threading
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from django.db import transaction
from django.utils import timezone

from judger.errors import CallerError
from judger.match.settings import Settings, make_settings
from judger.match.spec import random_seed
from judger.runs.plan import tournament_plan
from judger.server.checks import load_maps
from judger.server.config import EventTerms
from judger.server.contest import Refused, config, folder
from judger.server.events.models import Event, KeptMap
from judger.server.folder import Notice
from judger.server.ladder.event_games import unlist
from judger.server.ladder.models import Rules
from judger.text import printable
from judger_logic.referee import Map

_following = threading.RLock()  # the pages and the main thread both do


def settings_for(rules: Rules, terms: EventTerms, maps: Sequence[Map]) -> Settings:
    """Return the ladder's settings with an event's own options and maps. Raise if it cannot be played."""
    ladder = rules.settings()
    own = make_settings(rules.game, options={**ladder.options, **terms.options}, maps=maps or ladder.maps)
    tournament_plan(own.game, terms.format, seats=rules.seats, games=terms.games, rounds=terms.rounds)
    return ladder._replace(game=own.game, options=own.options, maps=own.maps)


def checked_maps(terms: EventTerms) -> list[Map]:
    """Check an event's terms against the contest, and read its maps. Raises `CallerError`."""
    if terms.after and terms.after not in config().events and not current(terms.after):
        raise CallerError(f"It comes after {terms.after}, but no event has that key.")
    rules, contest = Rules.current(), config()
    if terms.secret and contest.share_game and contest.game:
        for word in terms.maps:
            if _place(word).is_relative_to(_place(contest.game)):
                raise CallerError(f"{word} is in the game's folder, which is shared. Move it out of there.")
    maps = list(load_maps(folder(), terms.maps, rules.game)) if terms.maps else []
    settings_for(rules, terms, maps)
    return maps


def _place(word: str) -> Path:
    return Path(os.path.realpath(folder().path / os.path.expanduser(word)))


def current(key: str) -> Event | None:
    return Event.objects.current().filter(key=key).first()


def follow() -> None:
    """Bring the events in line with the settings. One that has a mistake keeps its last good terms."""
    with _following:
        wanted, notices = config().events, []
        for key, terms in wanted.items():
            try:
                _follow(key, terms)
            except CallerError as error:
                instead = "It keeps its last good settings." if current(key) else "It is not scheduled yet."
                text = f"{folder().config_file}: `events.{key}`: {error}\n{instead}"
                notices.append(Notice(printable(text), is_mistake=True))
        with transaction.atomic():
            unwanted = Event.objects.current().filter(state__in=Event.TO_COME).exclude(key__in=wanted)
            for event in unwanted.select_for_update():
                event.delete()
        folder().event_notices = notices


def _follow(key: str, terms: EventTerms) -> None:
    Event.objects.filter(key=key).exclude(name=terms.name or key).update(name=terms.name or key)
    if (event := current(key)) and event.has_begun:
        return
    maps, at = checked_maps(terms), terms.at or config().deadline
    with transaction.atomic():
        event = event.locked() if event else Event(key=key, name=terms.name or key, seed=random_seed())
        if event.has_begun:
            return
        if event.at != at:  # teams may have learnt the deals of an earlier playing, and can upload again
            event.at, event.state, event.seed, event.ladder = at, Event.State.SCHEDULED, random_seed(), []
            event.problem, event.skips_untried, event.members = "", False, []
        event.terms_json = terms.model_dump(mode="json")
        event.save()
        if maps != event.maps():
            _keep(event, maps)


def _keep(event: Event, maps: Sequence[Map]) -> None:
    event.kept_maps.all().delete()
    KeptMap.objects.bulk_create(KeptMap(event=event, name=name, text=text) for name, text in maps)


def close_entries(until: datetime) -> None:
    """Let the events whose moments have passed begin. Every upload from before `until` must be stored."""
    due = Event.objects.filter(state=Event.State.SCHEDULED, at__lte=until)
    if due.exists():
        with _following:
            follow()  # a map's file may have been edited
            due.update(state=Event.State.WAITING)


def rehearse(event: Event) -> Event:
    """Have an event played in private now, with the versions of today and a seed of its own."""
    with _following:
        follow()
        if not (fresh := current(event.key)) or fresh.has_begun:
            raise Refused("Only an event that has not begun can be rehearsed.", 409)
        at = min(timezone.now(), fresh.at or timezone.now())
        return _again(fresh, at=at, seed=random_seed(), is_rehearsal=True, state=Event.State.WAITING)


def play_again(event: Event) -> None:
    """Replace an event with a new playing, on the terms that contest.toml has now. The old one is kept.

    It has the same seed and the ladder's order of then, so that only what was meant to change does.
    """
    with _following:
        if not (event.is_current and event.has_begun):
            raise Refused("Only an event that has begun can be played again.", 409)
        try:
            checked_maps(config().events.get(event.key, event.terms))
            if event.key not in config().events:
                terms = event.terms.model_copy(update={"name": event.name, "at": event.at})
                folder().change_config({"events": {event.key: terms.model_dump(exclude_defaults=True)}})
        except CallerError as error:
            raise Refused(f"Mend its settings first. {error}") from None
        with transaction.atomic():
            if not (event := event.locked()).is_current:
                return
            event.change(state=Event.State.REPLACED, on_screen="", listed=0)
            unlist(event.pk)
            _again(event, at=event.at, seed=event.seed, ladder=event.ladder, members=event.members)
        follow()


@transaction.atomic
def _again(event: Event, **values: object) -> Event:
    new = Event.objects.create(key=event.key, name=event.name, terms_json=event.terms_json, **values)
    _keep(new, event.maps())
    return new
