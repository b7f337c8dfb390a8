"""Plays events as tournaments in ordinary run folders, which resume after any interruption."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from judger.api import Bot
from judger.api.runs import open_tournament
from judger.errors import BuildFailed, JudgerError, JudgerFault
from judger.match.settings import CONDITIONS, Settings
from judger.match.spec import MatchSpec
from judger.runs.coordinator import Coordinator, RunJob
from judger.runs.folder import holds_run, open_store
from judger.runs.wording import plural
from judger.sandbox.machine import cores
from judger.sandbox.workspace import remove_tree
from judger.server.contest import config
from judger.server.events import entrants
from judger.server.events.listing import Lister
from judger.server.events.models import Event
from judger.server.events.rounds import WrittenEvent, write_event, write_rounds
from judger.server.events.schedule import settings_for
from judger.server.ladder.event_games import unlist
from judger.server.ladder.models import Fault
from judger.server.process.copies import Copies
from judger.server.process.disk import LogBudget
from judger.server.process.tasks import bytes_in
from judger.server.process.work import Aside, TaskGenerator, Work, outcome_of
from judger.text import printable
from judger.workers.tasks import Call

_UNRANKED = {"rank": None, "rating": None, "figure": "", "games": 0, "feedback": False}


class EventQueue:
    """This queue begins the events that are due, and plays them one after another. Rehearsals give way."""

    def __init__(self, copies: Copies, budget: LogBudget) -> None:
        self._copies, self._budget = copies, budget
        self._current: _EventRun | None = None
        self._lister = Lister()
        # Those that were played as finals, by a release that knew no rounds.
        self._roundless = list(Event.objects.filter(state__in=Event.PLAYED, rounds=0))

    @property
    def progress(self) -> str:
        return self._current.progress if self._current else ""

    def look(self) -> None:
        for event in Event.objects.filter(state=Event.State.WAITING).order_by("at", "pk"):
            entrants.begin(event)
        playing = Event.objects.filter(state=Event.State.PLAYING).order_by("is_rehearsal", "at", "pk")
        first = playing.values_list("pk", flat=True).first()
        if self._current:
            if self._current.event.pk != first:
                self._current.call_off()
            if self._current.is_ending and not self._current.under_way:
                self._close_run()
        if not self._current and (chosen := playing.first() if first else None):
            self._current = _EventRun(chosen, self._copies, self._budget)
        self._remove_discarded()
        self._lister.look()

    def _remove_discarded(self) -> None:
        for event in Event.objects.filter(state=Event.State.DISCARDED):
            if not (self._current and self._current.event == event):
                remove_tree(str(event.run))
                self._budget.events.pop(event.pk, None)
                event.delete()

    def take(self, scratch: Path) -> Work | None:
        if self._roundless:
            event = self._roundless.pop()
            return Work(f"{event}: writing its rounds", _add_rounds(event))
        return self._current.take() if self._current else None

    def _close_run(self) -> None:
        if self._current:
            self._current.close()
        self._current = None

    def close(self) -> None:
        self._lister.close()
        self._close_run()


def _add_rounds(event: Event) -> TaskGenerator[None]:
    try:
        rounds = yield from outcome_of(Aside(Call(write_rounds, (event.run,))))
    except JudgerError as error:
        Fault.note(f"{event} has only its standings. {error}")
    else:
        event.change(rounds=rounds, revealed=rounds if event.state == Event.State.REVEALED else 0)


class _EventRun:
    """Takes one event to its end: checks the entrants' copies, plays the run's jobs, and writes the site.

    A fault stops it, with the cause for the organiser, and so never costs a team its mark.
    """

    def __init__(self, event: Event, copies: Copies, budget: LogBudget) -> None:
        assert event.rules
        self.event, self._rules, self._copies, self._budget = event, event.rules, copies, budget
        self._row = Event.objects.filter(pk=event.pk, state=Event.State.PLAYING)
        self._versions = event.versions()
        self._stack = ExitStack()
        self._run: Coordinator | None = None
        self.under_way: list[Work] = []
        self.is_ending = False
        self.progress = f"{event}: building"

    def call_off(self) -> None:
        self.is_ending = True
        for work in self.under_way:
            work.is_called_off = True

    def take(self) -> Work | None:
        if self.is_ending:
            return None
        if not self._run:
            return None if self.under_way else self._start("checking the bots", self._open())
        with self._stopping_at_a_fault():
            if job := self._run.take():
                # Who plays would tell an organiser, and a projector, who has won.
                title = "a game" if isinstance(job.task, MatchSpec) else job.title
                return self._start(title, self._play(self._run, job))
            if self._run.is_done:
                self.close()
                return self._start("writing the site and the feedback", self._write())
        return None

    def close(self) -> None:
        self._run = None
        self._stack.close()

    def _start(self, title: str, steps: TaskGenerator[None]) -> Work:
        def followed() -> TaskGenerator[None]:
            try:
                with self._stopping_at_a_fault():
                    yield from steps
            finally:
                self.under_way.remove(work)

        self.under_way.append(work := Work(f"{self.event}: {title}", followed()))
        return work

    @contextmanager
    def _stopping_at_a_fault(self) -> Iterator[None]:
        try:
            yield
        except (JudgerError, OSError) as error:
            self._stop(str(error))

    def _stop(self, problem: str) -> None:
        self.is_ending = True
        if self._row.update(state=Event.State.STOPPED, problem=printable(problem)):
            Fault.note(f"{self.event} has stopped. Mend the cause, and resume it under Events. {problem}")

    def _open(self) -> TaskGenerator[None]:
        event, terms = self.event, self.event.terms
        settings = settings_for(self._rules, terms, event.maps())
        self._row.update(problem="")
        unlist(event.pk)  # any that were shown before its missing games are tried again
        for version in self._versions.values():
            yield from self._copies.restore(version)
        self._follow_the_machine(settings)
        tournament = open_tournament(
            self._bots(event.entrants),
            baselines=self._bots(event.baselines) or None,
            format=terms.format,
            games=terms.games,
            rounds=terms.rounds,
            game=settings.game,
            options=settings.options,
            maps=settings.maps or None,
            seats=self._rules.seats,
            **settings.values_of(CONDITIONS),
            seed=event.seed,
            out=event.run,
        )
        run = self._stack.enter_context(tournament)
        self._budget.events[event.pk] = yield from outcome_of(Aside(Call(bytes_in, (event.run,))))
        self._run = run

    def _follow_the_machine(self, settings: Settings) -> None:
        """Let a run that has begun go on with today's sandbox and Python, as in a backup or after a move."""
        if holds_run(self.event.run):
            with open_store(self.event.run) as store, store.db:
                if stored := store.get("settings"):
                    store.put(settings=stored | {"sandbox": settings.sandbox, "python": settings.python})

    def _bots(self, named: list[tuple[str, int]]) -> list[Bot]:
        return [Bot((bot := self._versions[name].snapshot).folder, name, bot.params) for name, _ in named]

    def _play(self, run: Coordinator, job: RunJob) -> TaskGenerator[None]:
        [outcome] = yield [job.task] if isinstance(job.task, MatchSpec) else Aside(job.task, is_local=False)
        if isinstance(outcome, BuildFailed) and not isinstance(job.task, MatchSpec):
            raise JudgerFault(
                f"{outcome.summary} It did when it was tried. "
                "Mend the cause and resume, or disqualify the team and play the event again.",
                outcome.output,
            )
        run.give(job, outcome)
        if isinstance(job.task, MatchSpec) and not isinstance(outcome, JudgerError):
            self._budget.events[self.event.pk] += Path(job.task.log).stat().st_size
            done = run.progress()
            self.progress = f"{self.event}: {done.games:,} of {done.scheduled_games:,} games"
            if self._budget.is_full_of_events:
                self._stop(
                    f"Events take all of the {config().log_budget_mb:,} MB for logs. "
                    "Raise that under Settings, and resume."
                )

    def _write(self) -> TaskGenerator[None]:
        event, self.progress = self.event, f"{self.event}: writing the site and the feedback"
        task = Call(write_event, (event.run, event.feedback, self._rules.game, max(cores() // 2, 1)))
        written: WrittenEvent = yield from outcome_of(Aside(task))
        self._budget.events[event.pk] = written.size
        rows = {row["name"]: row for row in written.standings}
        rows |= {name: _UNRANKED for name in self._versions if name not in rows}
        standings = [
            {**row, "name": name, "team": version.team_id, "version": version.number}
            for name, row in rows.items()
            if (version := self._versions.get(name))
        ]
        problem = f"{plural(written.faults, 'game')} could not be played, through no bot's fault."
        self.is_ending = True
        self._row.update(
            state=Event.State.HIDDEN,
            standings=standings,
            rounds=written.rounds,
            problem=problem * bool(written.faults),
        )
