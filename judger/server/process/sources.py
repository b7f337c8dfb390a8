"""Packs an event's source when staff have ordered it, and plays the games that compare its bots."""

from contextlib import suppress
from pathlib import Path

from judger.errors import JudgerError
from judger.runs.sources import ProbeKey, SourcePlan, plan_sources, write_sources
from judger.sandbox.machine import cores
from judger.server.afterwards.sources import SourceFiles
from judger.server.durable import flush, write_safely
from judger.server.events.models import Event
from judger.server.events.schedule import settings_for
from judger.server.process.copies import Copies
from judger.server.process.disk import LogBudget
from judger.server.process.tasks import bytes_in
from judger.server.process.work import Aside, TaskGenerator, Work, outcome_of
from judger.text import printable
from judger.workers.tasks import Call, TaskResult


class SourceQueue:
    """This queue serves one order at a time. An order outlasts a restart, and is then begun again."""

    def __init__(self, copies: Copies, budget: LogBudget) -> None:
        self._copies, self._budget = copies, budget
        self._next: Event | None = None
        self._is_busy = False

    def look(self) -> None:
        played = Event.objects.filter(state__in=(*Event.PLAYED, Event.State.REPLACED)).only("pk")
        self._next = next((event for event in played if SourceFiles.of(event).order.exists()), None)

    def take(self, scratch: Path) -> Work | None:
        if self._is_busy or not (event := self._next and Event.objects.filter(pk=self._next.pk).first()):
            return None
        self._is_busy = True
        return Work(f"{event}: packing its source", self._serve(event, scratch))

    def _serve(self, event: Event, scratch: Path) -> TaskGenerator[None]:
        files = SourceFiles.of(event)
        try:
            hints = yield from self._pack(event, scratch, files.zip)
        except (JudgerError, OSError) as error:
            hints = [printable(f"The source could not be packed. {error}")]
        with suppress(OSError):
            if event.run.exists():  # a rehearsal may have been removed meanwhile
                write_safely(files.hints, ["\n".join(hints).encode()])
                self._budget.events[event.pk] = yield from outcome_of(Aside(Call(bytes_in, (event.run,))))
        files.order.unlink(missing_ok=True)
        self._next, self._is_busy = None, False

    def _pack(self, event: Event, scratch: Path, out: Path) -> TaskGenerator[list[str]]:
        assert event.rules
        settings = settings_for(event.rules, event.terms, event.maps())
        plan: SourcePlan = yield from outcome_of(Aside(Call(plan_sources, (event.run, settings, scratch))))
        outcomes: dict[ProbeKey, TaskResult] = {}
        with self._copies.holding(versions := list(event.versions().values())):
            for version in versions:  # builds are removed with these copies, and else would stay for ever
                with suppress(JudgerError):
                    yield from self._copies.restore(version)
            keys = list(plan.probes)
            for start in range(0, len(keys), step := 2 * cores()):
                some = keys[start : start + step]
                outcomes.update(zip(some, (yield [plan.probes[key] for key in some]), strict=True))
        hints: list[str] = yield from outcome_of(Aside(Call(write_sources, (plan, outcomes, out))))
        flush(out)
        return hints
