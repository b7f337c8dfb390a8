"""Unpacks, builds and tries what was uploaded. Only the bot's own mistake rejects it."""

from pathlib import Path
from typing import cast

from judger.conformance.trial import Problem, try_bot
from judger.errors import BuildFailed, CallerError, JudgerError
from judger.server.contest import config, folder
from judger.server.ladder.models import Fault, Rules
from judger.server.process.work import Asking, Pauses, RecentUse, Steps, Work
from judger.server.submissions import versions
from judger.server.submissions.models import Submission, untried_versions
from judger.server.submissions.unpack import unpack
from judger.workers.tasks import Build, Call, Task, TaskResult

_GROWTH = 5  # how many times the upload limit an archive may unpack to
_TRIES = 10  # of a trial that meets faults; with the pauses between them, about a quarter of an hour


class Trials:
    """One at a time for each team, and first for the team that has had the fewest lately."""

    def __init__(self, rules: Rules) -> None:
        self._settings, self._seats = rules.settings(), rules.seats
        self._use, self._pauses = RecentUse(), Pauses()
        self._busy: set[int] = set()  # teams
        self._waiting: dict[int, int] = {}  # each version's team

    def look(self) -> None:
        self._waiting = dict(untried_versions().values_list("pk", "team"))

    def take(self, scratch: Path) -> Work | None:
        ready = [
            pk for pk, team in self._waiting.items() if team not in self._busy and pk not in self._pauses
        ]
        if not ready:
            return None
        version = Submission.objects.get(pk=min(ready, key=lambda pk: (self._use.of(self._waiting[pk]), pk)))
        self._use.add(version.team_id, 1)
        self._busy.add(version.team_id)
        return Work(f"Trial of {version}", self._try(version))

    def _try(self, version: Submission) -> Steps:
        try:
            if logic := self._settings.game.logic:  # first, so that its failure is not taken for the bot's
                yield from _done(Build(self._settings, logic))
            problem = yield from (self._try_upload if version.upload else self._try_house_bot)(version)
        except JudgerError as fault:
            problem = Problem("", str(fault), is_ours=True)  # the team is not shown the game's traceback
        self._busy.remove(version.team_id)
        self._waiting.pop(version.pk, None)
        if problem and problem.is_ours:
            self._pauses.note([version.pk], is_fault=True)
            is_held = self._pauses.faults[version.pk] >= _TRIES
            fate = "is held until you have it tried again" if is_held else "will be tried again"
            Fault.note(f"{version} {fate}. {problem.cause or problem.output}")
            versions.delay(version, problem.cause, is_held)
            if is_held:
                self._pauses.note([version.pk], is_fault=False)
        elif problem:
            versions.reject(version, problem.cause, problem.output)
        else:
            versions.accept(version)

    def _try_upload(self, version: Submission) -> Asking[Problem | None]:
        unpacking = Call(unpack, (version.file, version.sha256, folder().bots, _GROWTH * config().upload_mb))
        try:
            version.hash = yield from _done(unpacking)
        except CallerError as mistake:
            return Problem(str(mistake))
        if versions.same_as(version):
            return None
        trial = Call(try_bot, (self._settings, version.snapshot, self._seats))
        return cast(Problem | None, (yield from _done(trial)))

    def _try_house_bot(self, version: Submission) -> Asking[Problem | None]:
        """It may play as badly as it likes."""
        try:
            yield from _done(Build(self._settings, version.snapshot))
        except BuildFailed as failure:
            return Problem(failure.summary, failure.output)
        return None


def _done(task: Task) -> Asking[TaskResult]:
    [outcome] = yield [task]
    if isinstance(outcome, JudgerError):
        raise outcome
    return outcome
