"""Plays finals as a tournament in an ordinary run folder, which resumes after any interruption."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from judger.api import Bot
from judger.api.runs import open_tournament
from judger.errors import BuildFailed, JudgerError, JudgerFault
from judger.match.settings import CONDITIONS
from judger.match.spec import MatchSpec
from judger.runs.coordinator import Coordinator, RunJob
from judger.runs.folder import holds_run, open_store
from judger.runs.wording import plural
from judger.server.contest import config
from judger.server.finals.models import Finals
from judger.server.process.copies import Copies
from judger.server.process.disk import LogBudget
from judger.server.process.tasks import Written, bytes_in, write_finals
from judger.server.process.work import Aside, TaskGenerator, Work, outcome_of
from judger.server.submissions.models import Submission
from judger.text import printable
from judger.workers.tasks import Call

_UNRANKED = {"rank": None, "rating": None, "games": 0, "feedback": False}


class FinalsQueue:
    """This queue plays the finals that wait, one after another."""

    def __init__(self, copies: Copies, budget: LogBudget) -> None:
        self._copies, self._budget = copies, budget
        self._current: _FinalsRun | None = None

    @property
    def progress(self) -> str:
        return self._current.progress if self._current else ""

    def look(self) -> None:
        if self._current:
            self._current.look()
            if self._current.is_ending and not self._current.under_way:
                self.close()
        if not self._current and (finals := Finals.objects.filter(state=Finals.State.PLAYING).first()):
            self._current = _FinalsRun(finals, self._copies, self._budget)

    def take(self, scratch: Path) -> Work | None:
        return self._current.take() if self._current else None

    def close(self) -> None:
        if self._current:
            self._current.close()
        self._current = None


class _FinalsRun:
    """Takes one finals to its end: checks the entrants' copies, plays the run's jobs, and writes the site.

    A fault stops it, with the cause for the organiser, and so never costs a team its mark.
    """

    def __init__(self, finals: Finals, copies: Copies, budget: LogBudget) -> None:
        self._finals, self._copies, self._budget = finals, copies, budget
        self._settings = finals.rules.settings()
        self._row = Finals.objects.filter(pk=finals.pk, state=Finals.State.PLAYING)
        named = [*finals.entrants, *finals.baselines]
        found = Submission.objects.select_related("team").in_bulk([pk for _, pk in named])
        self._versions = {name: found[pk] for name, pk in named}
        self._stack = ExitStack()
        self._run: Coordinator | None = None
        self.under_way: list[Work] = []
        self.is_ending = False
        self.progress = "Building"

    def look(self) -> None:
        if not self._row.exists():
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
                return self._start(job.title, self._play(self._run, job))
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

        self.under_way.append(work := Work(f"Finals: {title}", followed()))
        return work

    @contextmanager
    def _stopping_at_a_fault(self) -> Iterator[None]:
        try:
            yield
        except (JudgerError, OSError) as error:
            self._stop(str(error))

    def _stop(self, problem: str) -> None:
        self.is_ending = True
        self._row.update(state=Finals.State.STOPPED, problem=printable(problem))

    def _open(self) -> TaskGenerator[None]:
        finals, settings = self._finals, self._settings
        self._row.update(problem="")
        for version in self._versions.values():
            yield from self._copies.restore(version)
        self._follow_the_machine()
        tournament = open_tournament(
            self._bots(finals.entrants),
            baselines=self._bots(finals.baselines) or None,
            **finals.plan,
            game=settings.game,
            options=settings.options,
            seats=finals.rules.seats,
            **settings.values_of(CONDITIONS),
            seed=finals.seed,
            out=finals.run,
        )
        run = self._stack.enter_context(tournament)
        self._budget.finals[finals.pk] = yield from outcome_of(Aside(Call(bytes_in, (finals.run,))))
        self._run = run

    def _follow_the_machine(self) -> None:
        """Let a run that has begun go on with today's sandbox and Python, as in a backup or after a move."""
        if holds_run(self._finals.run):
            with open_store(self._finals.run) as store, store.db:
                if stored := store.get("settings"):
                    now = {"sandbox": self._settings.sandbox, "python": self._settings.python}
                    store.put(settings=stored | now)

    def _bots(self, named: list[tuple[str, int]]) -> list[Bot]:
        return [Bot((bot := self._versions[name].snapshot).folder, name, bot.params) for name, _ in named]

    def _play(self, run: Coordinator, job: RunJob) -> TaskGenerator[None]:
        [outcome] = yield [job.task] if isinstance(job.task, MatchSpec) else Aside(job.task, is_local=False)
        if isinstance(outcome, BuildFailed) and not isinstance(job.task, MatchSpec):
            raise JudgerFault(
                f"{outcome.summary} It did when it was tried. "
                "Mend the cause and resume, or disqualify the team and start new finals.",
                outcome.output,
            )
        run.give(job, outcome)
        if isinstance(job.task, MatchSpec) and not isinstance(outcome, JudgerError):
            self._budget.finals[self._finals.pk] += Path(job.task.log).stat().st_size
            self.progress = f"{(done := run.progress()).games:,} of {done.scheduled_games:,} games"
            if self._budget.is_full_of_finals:
                self._stop(
                    f"Finals take all of the {config().log_budget_mb:,} MB for logs. "
                    "Raise that under Settings, and resume."
                )

    def _write(self) -> TaskGenerator[None]:
        finals, self.progress = self._finals, "Writing the site and the feedback"
        task = Call(write_finals, (finals.run, finals.feedback, self._settings.game))
        written: Written = yield from outcome_of(Aside(task))
        self._budget.finals[finals.pk] = written.size
        rows = written.standings | {
            name: _UNRANKED for name in self._versions if name not in written.standings
        }
        standings = [
            {**row, "name": name, "team": version.team_id, "version": version.number}
            for name, row in rows.items()
            if (version := self._versions.get(name))
        ]
        problem = f"{plural(written.faults, 'game')} could not be played, through no bot's fault."
        self.is_ending = True
        self._row.update(state=Finals.State.DONE, standings=standings, problem=problem * bool(written.faults))
