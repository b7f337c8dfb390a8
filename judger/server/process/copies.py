"""Keeps the versions that play unpacked and built. These copies are only a cache of the uploads."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from django.db.models import Q

from judger.bots.cache import forget
from judger.bots.seal import walk
from judger.errors import JudgerError, JudgerFault
from judger.match.settings import Settings
from judger.sandbox.workspace import remove_tree
from judger.server.contest import folder
from judger.server.events.models import Event
from judger.server.process.tasks import Built, build_and_measure
from judger.server.process.work import Aside, TaskGenerator, outcome_of
from judger.server.submissions.models import Submission
from judger.server.submissions.unpack import Contents, examine, is_whole, unpack
from judger.workers.tasks import Call

_MOST_REMOVED_AT_A_LOOK = 20


class Copies:
    """Makes versions ready to play under one `Settings`, and removes the copies that nothing needs."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._held: list[Sequence[Submission]] = []
        self._checked: dict[str, tuple[Path, int]] = {}  # by hash: the build, and the stamp at that time

    @contextmanager
    def holding(self, versions: Sequence[Submission]) -> Iterator[None]:
        """Keep these versions' copies meanwhile, even if they are not active."""
        self._held.append(versions)
        try:
            yield
        finally:
            self._held.remove(versions)

    def prepare(self, version: Submission) -> TaskGenerator[None]:
        """Check and build a version that has passed its trial, unless its files are untouched since."""
        build, stamp = self._checked.get(version.hash, (None, None))
        if not build or stamp != _stamp(version, build):
            yield from self.restore(version)
            yield from self.build(version)

    def restore(self, version: Submission) -> TaskGenerator[None]:
        """Unpack a version again if its copy is not whole. Any failure is a `JudgerFault`."""
        if (yield from outcome_of(Aside(Call(is_whole, (version.snapshot,))))):
            return
        if not version.upload:
            raise JudgerFault(f"The copy of the house bot {version} is damaged. Restart the server.")
        causes = []
        for source in (version, *version.repeats.all()):
            try:
                yield from self.examine(version, source)
                return (yield from self.unpack(source))
            except JudgerError as error:
                causes.append(str(error))
        raise JudgerFault(f"{version} cannot be unpacked again. {causes[0]}")

    def examine(self, version: Submission, source: Submission) -> TaskGenerator[Contents]:
        """Read the upload of `source`, and note in `version` what it holds."""
        found: Contents = yield from outcome_of(Aside(Call(examine, (source.file, source.sha256))))
        version.hash, version.fingerprint = found.hash, found.fingerprint
        version.save(update_fields=["hash", "fingerprint"])
        return found

    def unpack(self, version: Submission) -> TaskGenerator[None]:
        yield from outcome_of(Aside(Call(unpack, (version.file, version.sha256, folder().bots))))

    def build(self, version: Submission) -> TaskGenerator[int]:
        """Build a version whose copy is whole, and return how many bytes the build takes."""
        task = Call(build_and_measure, (self._settings, version.snapshot))
        built: Built = yield from outcome_of(Aside(task, is_local=False))
        self._checked[version.hash] = built.folder, _stamp(version, built.folder)
        return built.size

    def prune(self) -> None:
        """Remove the copies and builds of uploads that are not active, in use or in unfinished events."""
        entered = Event.objects.versions_in_play()
        needed = Submission.objects.filter(Q(is_active=True) | Q(upload="") | Q(pk__in=entered))
        spare = set[str]()
        with suppress(FileNotFoundError):
            spare = set(os.listdir(folder().bots)) - set(needed.values_list("hash", flat=True))
        spare -= {version.hash for versions in self._held for version in versions}
        # A folder that no row names may be a house bot's, which the web process is adding.
        uploaded = Submission.objects.filter(hash__in=list(spare)[:1000]).values_list("hash", flat=True)
        for key in uploaded.distinct()[:_MOST_REMOVED_AT_A_LOOK]:
            self._checked.pop(key, None)
            if forget("builds", key):  # first, since only the copy reminds us of its builds
                remove_tree(str(folder().bots / key))


def _stamp(version: Submission, build: Path) -> int:
    """Return a number that changes when any file of the copy or of the build does."""
    files = (*walk(folder().bots / version.hash), *walk(build))
    return hash(tuple((name, status.st_size, status.st_ctime_ns) for name, status in files))
