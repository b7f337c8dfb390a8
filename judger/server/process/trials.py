"""Unpacks, builds and tries what was uploaded. Only the bot's own mistake rejects it."""

import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from judger.conformance.trial import Problem, trial_problem, try_bot
from judger.errors import BuildFailed, CallerError, JudgerError
from judger.sandbox.machine import cores
from judger.server.contest import config
from judger.server.ladder.models import Fault, Rules
from judger.server.process.copies import Copies
from judger.server.process.work import Aside, Pauses, RecentUse, TaskGenerator, Work, outcome_of
from judger.server.submissions import versions
from judger.server.submissions.models import Submission, untried_versions
from judger.server.submissions.unpack import examine
from judger.workers.tasks import Build, Call

_GROWTH = 5  # how many times the upload limit an archive may unpack to
_TRIES = 10  # of a trial that meets faults; with the pauses between them, about a quarter of an hour
_BUILDERS = max(3, cores() // 2)
_FIRST_TURN_SECONDS = 3
_TURN_GROWTH = 10


@dataclass
class _Trial:
    version: Submission
    work: Work = field(init=False)
    is_building: bool = True
    began: float | None = None  # when its own build began, after the game's

    @property
    def seconds_building(self) -> float:
        return time.monotonic() - self.began if self.began and self.is_building else 0


class Trials:
    """The queue of uploads. Each team has one trial at a time, and a few teams build at once.

    So that an endless build holds up nobody, the longest one gives way to a team that waits, and starts again
    later. It does so after a few seconds. If that team's own build has given way, it does so only after many
    times as long as that one ran. The same holds between the uploads of one team.
    """

    def __init__(self, rules: Rules, copies: Copies) -> None:
        self._settings, self._seats, self._copies = rules.settings(), rules.seats, copies
        self._use, self._pauses = RecentUse(), Pauses()
        self._under_way: dict[int, _Trial] = {}  # by team
        self._waiting: dict[int, int] = {}  # each version's team
        self._had: dict[int, float] = {}  # for how long each version had built when it last gave way

    def look(self) -> None:
        self._waiting = dict(untried_versions().values_list("pk", "team"))

    def take(self, scratch: Path) -> Work | None:
        taken = {trial.version.pk for trial in self._under_way.values()}
        building = [trial for trial in self._under_way.values() if trial.is_building]
        longest = max(building, key=lambda one: one.seconds_building) if len(building) >= _BUILDERS else None
        team_had = {
            self._waiting.get(pk): self._had[pk] for pk in sorted(self._had, key=self._had.__getitem__)
        }
        turns = [
            (team_had.get(team, 0), self._had.get(pk, 0), self._use.of(team), pk, team)
            for pk, team in self._waiting.items()
            if pk not in taken and pk not in self._pauses
        ]
        for had_by_team, had_by_version, _, pk, team in sorted(turns):
            if not (in_the_way := self._under_way.get(team, longest)):
                return self._start(Submission.objects.get(pk=pk))
            had = had_by_version if team in self._under_way else had_by_team
            if in_the_way.seconds_building > max(_FIRST_TURN_SECONDS, _TURN_GROWTH * had):
                self._had[in_the_way.version.pk] = in_the_way.seconds_building
                in_the_way.work.is_called_off = True
                break
        return None

    def _start(self, version: Submission) -> Work:
        self._use.add(version.team_id, 1)
        trial = self._under_way[version.team_id] = _Trial(version)
        trial.work = Work(f"Trial of {version}", self._try(trial))
        return trial.work

    def _try(self, trial: _Trial) -> TaskGenerator[None]:
        version = trial.version
        try:
            with self._copies.holding([version]):
                problem = yield from self._find_problem(trial)
        except JudgerError as fault:
            problem = Problem("", str(fault), is_ours=True)  # the team is not shown the game's traceback
        finally:
            del self._under_way[version.team_id]
        self._waiting.pop(version.pk, None)
        self._had.pop(version.pk, None)
        if problem and problem.is_ours:
            self._delay(version, problem)
        elif problem:
            versions.reject(version, problem.cause, problem.output)
            if not version.upload:
                Fault.note(
                    f"The house bot {version} does not play. {problem.cause}\n{problem.output}".strip()
                )
        else:
            versions.accept(version)

    def _delay(self, version: Submission, problem: Problem) -> None:
        self._pauses.note([version.pk], is_fault=True)
        is_held = self._pauses.faults[version.pk] >= _TRIES
        fate = "is held until you have it tried again" if is_held else "will be tried again"
        Fault.note(f"{version} {fate}. {problem.cause or problem.output}")
        versions.delay(version, problem.cause, is_held)
        if is_held:
            self._pauses.note([version.pk], is_fault=False)

    def _find_problem(self, trial: _Trial) -> TaskGenerator[Problem | None]:
        for program in self._settings.game.programs:  # first, so that its failure is not taken for the bot's
            yield from outcome_of(Aside(Build(self._settings, program), is_local=False))
        trial.began = time.monotonic()
        try:
            return (yield from (self._try_upload if trial.version.upload else self._try_house_bot)(trial))
        except BuildFailed as failure:
            return trial_problem(trial.version.snapshot, failure)

    def _try_house_bot(self, trial: _Trial) -> TaskGenerator[None]:
        """Build a house bot, and tell the organiser if it fails its game. It may be meant to play badly."""
        yield from self._copies.build(version := trial.version)
        if problem := (yield from self._play(trial)):
            Fault.note(f"The house bot {version} plays, but failed its trial game. {problem.cause}")

    def _try_upload(self, trial: _Trial) -> TaskGenerator[Problem | None]:
        version, room = trial.version, config().team_disk_mb
        try:
            contents = yield from self._copies.examine(version, version)
        except CallerError as mistake:
            return Problem(str(mistake))
        if contents.size > (most := min(_GROWTH * config().upload_mb, room)) << 20:
            return Problem(f"It unpacks to more than {most:,} MB. Leave something out.")
        yield from self._add_fingerprints(version)
        if versions.find_same(version):
            return None
        yield from self._copies.unpack(version)
        if (yield from self._copies.build(version)) > room << 20:
            return Problem(f"Once it is built, it takes more than {room:,} MB. Have its build leave less.")
        return (yield from self._play(trial))

    def _play(self, trial: _Trial) -> TaskGenerator[Problem | None]:
        trial.is_building = False
        game = Call(try_bot, (self._settings, trial.version.snapshot, self._seats))
        problem: Problem | None = yield from outcome_of(game)
        return problem

    def _add_fingerprints(self, version: Submission) -> TaskGenerator[None]:
        """Give a fingerprint to each of the team's versions that server data 1 stored without one."""
        for earlier in version.team.submissions.filter(state=Submission.State.WORKS, fingerprint=""):
            with suppress(JudgerError):
                found = yield from outcome_of(Aside(Call(examine, (earlier.file, earlier.sha256))))
                earlier.fingerprint = found.fingerprint
                earlier.save(update_fields=["fingerprint"])
