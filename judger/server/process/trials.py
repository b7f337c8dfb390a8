"""Unpacks, builds and tries what was uploaded. Only the bot's own mistake rejects it."""

from pathlib import Path

from judger.bots.advice import advice
from judger.errors import BuildFailed, CallerError, JudgerError
from judger.match.log import LOG_SUFFIX
from judger.match.spec import MatchSpec, random_seed
from judger.server.contest import config, folder
from judger.server.ladder.models import Fault, Rules
from judger.server.process.work import Pauses, Steps, Use, Work
from judger.server.submissions import versions
from judger.server.submissions.models import Submission
from judger.server.submissions.unpack import unpack
from judger.workers.tasks import Build, Call

_GROWTH = 5  # how many times the upload limit an archive may unpack to


class Trials:
    """One at a time for each team, and first for the team that has had the fewest lately."""

    def __init__(self, rules: Rules) -> None:
        self._settings, self._seats = rules.settings(), rules.seats
        self._use, self._pauses = Use(), Pauses()
        self._busy: set[int] = set()  # teams
        self._waiting: dict[int, int] = {}  # each version's team

    def look(self) -> None:
        self._waiting = dict(
            Submission.objects.filter(state=Submission.State.WAITING).values_list("pk", "team")
        )

    def take(self, scratch: Path) -> Work | None:
        ready = [
            pk for pk, team in self._waiting.items() if team not in self._busy and pk not in self._pauses
        ]
        if not ready:
            return None
        version = Submission.objects.get(pk=min(ready, key=lambda pk: (self._use.of(self._waiting[pk]), pk)))
        self._use.add(version.team_id, 1)
        self._busy.add(version.team_id)
        return Work(f"Trial of {version}", self._guarded(version, scratch))

    def _guarded(self, version: Submission, scratch: Path) -> Steps:
        try:
            yield from self._try(version, scratch)
            self._waiting.pop(version.pk, None)
        except JudgerError as fault:
            Fault.note(f"The trial of {version} will be tried again. {fault}")
            Submission.objects.filter(pk=version.pk).update(is_delayed=True)
            self._pauses.note([version.pk], is_fault=True)
        finally:
            self._busy.remove(version.team_id)

    def _try(self, version: Submission, scratch: Path) -> Steps:
        if version.upload:
            limit = _GROWTH * config().upload_mb
            [found] = yield [Call(unpack, (version.file, version.sha256, folder().bots, limit))]
            if isinstance(found, CallerError):
                return versions.reject(version, str(found))
            if isinstance(found, JudgerError):
                raise found
            version.hash = found
            if versions.accept_if_repeated(version):
                return None
        bot = version.snapshot
        [built] = yield [Build(self._settings, bot)]
        if isinstance(built, BuildFailed):
            return versions.reject(version, built.summary, built.output)
        if isinstance(built, JudgerError):
            raise built
        if version.upload:
            log = str(scratch / f"trial{LOG_SUFFIX}")
            [result] = yield [MatchSpec(self._settings, (bot,) * self._seats, random_seed(), log)]
            if isinstance(result, JudgerError):
                raise result
            for player in result["players"]:
                if player["verdict"] != "OK":
                    cause = advice(bot, player["detail"]) or player["detail"].partition("\n")[0]
                    return versions.reject(version, cause, player["detail"])
        return versions.accept(version)
