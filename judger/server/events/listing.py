"""Puts the games of revealed rounds in the teams' lists. The ladder process does it, a few at a time."""

from collections.abc import Generator
from contextlib import closing

from django.db import transaction
from django.db.models import F

from judger.errors import JudgerError
from judger.runs.folder import copy_store
from judger.runs.schedule import ScheduledSet
from judger.runs.store import Store
from judger.server.events.models import Event
from judger.server.events.rounds import round_of
from judger.server.ladder.event_games import list_set, listed_sets, take_back
from judger.server.ladder.models import Fault
from judger.server.ladder.results import Played
from judger.server.submissions.models import Submission

_SETS_AT_A_LOOK = 40


class Lister:
    def __init__(self) -> None:
        self._steps: Generator[None] | None = None
        self._damaged: set[int] = set()
        self._event = 0

    def look(self) -> None:
        while self._steps or self._begin():
            try:
                assert self._steps
                next(self._steps)
                return
            except StopIteration:
                self.close()
            except (JudgerError, OSError) as error:
                Fault.note(f"The games of an event cannot be listed. Mend the cause, and restart. {error}")
                self._damaged.add(self._event)
                self.close()

    def _begin(self) -> bool:
        behind = Event.objects.current().filter(listed__lt=F("revealed")).exclude(pk__in=self._damaged)
        if event := behind.first():
            self._steps, self._event = _list(event), event.pk
        return bool(event)

    def close(self) -> None:
        if self._steps:
            self._steps.close()
        self._steps = None


def list_only(event: Event, rounds: int) -> None:
    """Take the games of later rounds out of the lists at once. Call it with the event locked."""
    kept = []
    if rounds:
        with closing((store := copy_store(event.run)).db):
            kept = [games.id for games in _sets_until(event, store, rounds)]
    take_back(event.pk, kept)
    event.change(listed=min(event.listed, rounds))


def _sets_until(event: Event, store: Store, rounds: int) -> list[ScheduledSet]:
    return [games for games in store.sets() if round_of(games.round, event.rounds) <= rounds]


def _list(event: Event) -> Generator[None]:
    """List the revealed sets that are missing. It yields between transactions, and ends if any go."""
    versions, done = event.versions(), listed_sets(event.pk)
    with closing((store := copy_store(event.run)).db):
        missing = [
            games for games in reversed(_sets_until(event, store, event.revealed)) if games.id not in done
        ]
        count = len(done)
        while True:
            with transaction.atomic():
                now = event.locked()
                was_hidden = len(listed_sets(event.pk)) != count
                if was_hidden or not now.is_current or now.revealed < event.revealed:
                    return
                for _ in range(min(len(missing), _SETS_AT_A_LOOK)):
                    count += _list_set(event, store, missing.pop(), versions)
                if not missing:
                    return event.change(listed=event.revealed)
            yield


def _list_set(event: Event, store: Store, games: ScheduledSet, versions: dict[str, Submission]) -> bool:
    assert event.rules
    played = [
        # A baseline that fills several seats has a number after its name in all but one.
        Played(
            [versions.get(bot.name) or versions[bot.name.rpartition("#")[0]] for bot in fixture.seats],
            result,
            event.run / fixture.log,
        )
        for fixture in games.fixtures()
        if (result := store.result(fixture))
    ]
    if played:
        title = f"{event.name}, round {games.round}" if games.round else event.name
        list_set(event.pk, games.id, title, event.rules, played, played[0].result.get("map") or "")
    return bool(played)
