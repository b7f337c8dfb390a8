"""Unpacks, builds and tries what was uploaded. Only the bot's own mistake rejects it."""

from contextlib import suppress
from pathlib import Path

from judger.conformance.trial import Problem, trial_problem, try_bot
from judger.errors import BuildFailed, CallerError, JudgerError
from judger.server.ladder.models import Fault, Rules
from judger.server.process.builds import BuildQueue, BuildTurn, too_large_built, too_large_unpacked
from judger.server.process.copies import Copies
from judger.server.process.work import Aside, TaskGenerator, Work, outcome_of
from judger.server.submissions import versions
from judger.server.submissions.models import Submission, untried_versions
from judger.server.submissions.unpack import examine
from judger.workers.tasks import Call

_TRIES = 10  # of a trial that meets faults; with the pauses between them, about a quarter of an hour


class Trials(BuildQueue):
    """The queue of uploads."""

    def __init__(self, rules: Rules, copies: Copies) -> None:
        super().__init__(rules.settings())
        self._seats, self._copies = rules.seats, copies

    def look(self) -> None:
        self._waiting = dict(untried_versions().values_list("pk", "team"))

    def _work(self, turn: BuildTurn, scratch: Path) -> Work:
        version = Submission.objects.get(pk=turn.pk)
        return Work(f"Trial of {version}", self._try(turn, version))

    def _try(self, turn: BuildTurn, version: Submission) -> TaskGenerator[None]:
        try:
            with self._copies.holding([version]):
                problem = yield from self._find_problem(turn, version)
        except JudgerError as fault:
            problem = Problem("", str(fault), is_ours=True)  # the team is not shown the game's traceback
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

    def _find_problem(self, turn: BuildTurn, version: Submission) -> TaskGenerator[Problem | None]:
        yield from self._build_game(turn)
        try:
            return (yield from (self._try_upload if version.upload else self._try_house_bot)(turn, version))
        except BuildFailed as failure:
            return trial_problem(version.snapshot, failure)

    def _try_house_bot(self, turn: BuildTurn, version: Submission) -> TaskGenerator[None]:
        """Build a house bot, and tell the organiser if it fails its game. It may be meant to play badly."""
        yield from self._copies.build(version)
        if problem := (yield from self._play(turn, version)):
            Fault.note(f"The house bot {version} plays, but failed its trial game. {problem.cause}")

    def _try_upload(self, turn: BuildTurn, version: Submission) -> TaskGenerator[Problem | None]:
        try:
            contents = yield from self._copies.examine(version, version)
        except CallerError as mistake:
            return Problem(str(mistake))
        if problem := too_large_unpacked(contents.size):
            return problem
        yield from self._add_fingerprints(version)
        if versions.find_same(version):
            return None
        yield from self._copies.unpack(version)
        size = yield from self._copies.build(version)
        return too_large_built(size) or (yield from self._play(turn, version))

    def _play(self, turn: BuildTurn, version: Submission) -> TaskGenerator[Problem | None]:
        turn.is_building = False
        game = Call(try_bot, (self._settings, version.snapshot, self._seats))
        problem: Problem | None = yield from outcome_of(game)
        return problem

    def _add_fingerprints(self, version: Submission) -> TaskGenerator[None]:
        """Give a fingerprint to each of the team's versions that server data 1 stored without one."""
        for earlier in version.team.submissions.filter(state=Submission.State.WORKS, fingerprint=""):
            with suppress(JudgerError):
                found = yield from outcome_of(Aside(Call(examine, (earlier.file, earlier.sha256))))
                earlier.fingerprint = found.fingerprint
                earlier.save(update_fields=["fingerprint"])
