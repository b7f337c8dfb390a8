"""Builds drafts as uploads are built, and plays their practice games."""

import hashlib
import os
from collections import Counter
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from django.db.models import Max
from django.utils import timezone

from judger.bots.cache import forget
from judger.bots.snapshot import Snapshot
from judger.conformance.trial import Problem, trial_problem
from judger.errors import BuildFailed, CallerError, JudgerError
from judger.match.log import LOG_SUFFIX
from judger.match.spec import MatchRecord, MatchSpec
from judger.runs.rules import outcome
from judger.sandbox.workspace import remove_tree
from judger.server.contest import config, folder
from judger.server.durable import move_safely
from judger.server.ladder.models import Fault, Rules
from judger.server.process.builds import BuildQueue, BuildTurn, too_large_built, too_large_unpacked
from judger.server.process.copies import Copies
from judger.server.process.disk import LogBudget, is_disk_low
from judger.server.process.tasks import build_and_measure
from judger.server.process.work import Aside, TaskGenerator, Work, outcome_of
from judger.server.submissions.unpack import examine, unpack
from judger.server.submissions.versions import shortened
from judger.server.workshop.models import Practice, unended_practices
from judger.text import one_line
from judger.workers.tasks import Call

_GAMES_KEPT = 3  # for each member of a team
_SHARE_OF_THE_LOG_BUDGET = 0.1
_BUILD_KEPT = timedelta(minutes=15)  # of a team's latest draft, so that it can meet other rivals at once
_OUR_FAULT = "The server could not play this game, through no fault of yours. The organiser has been told."


class Practices(BuildQueue):
    """The queue of practice games. The draft takes one seat, and its rival all the others."""

    def __init__(self, rules: Rules, copies: Copies, budget: LogBudget) -> None:
        super().__init__(rules.settings())
        self._rules, self._copies, self._budget = rules, copies, budget
        self._prune_games()

    def look(self) -> None:
        self.look_for_games()
        self._prune_copies()

    def look_for_games(self) -> None:
        """Read which games are asked for. It is one small query, so it can be done often."""
        self._waiting = dict(unended_practices().values_list("pk", "team"))
        self._had = {pk: seconds for pk, seconds in self._had.items() if pk in self._waiting}
        for turn in self._under_way.values():
            turn.work.is_called_off |= turn.pk not in self._waiting  # a newer game took its place

    def _work(self, turn: BuildTurn, scratch: Path) -> Work:
        practice = unended_practices().select_related("team", "rival__team").filter(pk=turn.pk).first()
        return Work(f"Practice of {practice and practice.team}", self._practise(turn, practice, scratch))

    def _practise(self, turn: BuildTurn, practice: Practice | None, scratch: Path) -> TaskGenerator[None]:
        if not practice:
            return
        try:
            with self._copies.holding([practice.rival] if practice.rival else []):
                problem = yield from self._build_and_play(turn, practice, scratch)
        except JudgerError as fault:  # its words may hold the game's traceback, or a house bot's source
            problem = Problem("", str(fault), is_ours=True)
        if problem and problem.is_ours:
            Fault.note(f"A practice game was not played. {problem.cause or problem.output}")
            problem = Problem(f"{_OUR_FAULT} {problem.cause}".strip())
        cause, output, _ = problem or Problem("")
        unended_practices().filter(pk=practice.pk).update(
            state=Practice.State.ENDED,
            result=practice.result,
            problem=one_line(cause, 600),
            output=shortened(output),
            log_bytes=practice.log_bytes,
            archive=b"",
        )
        self._prune_games()

    def _build_and_play(
        self, turn: BuildTurn, practice: Practice, scratch: Path
    ) -> TaskGenerator[Problem | None]:
        if practice.rules_id != self._rules.pk:
            return Problem("The contest's rules have just changed. Play again.")
        if is_disk_low():
            return Problem("Its disk is nearly full.", is_ours=True)
        row = unended_practices().filter(pk=practice.pk)
        row.update(state=Practice.State.BUILDING)
        if practice.rival:
            yield from self._copies.prepare(practice.rival)
        yield from self._build_game(turn)
        if isinstance(bot := (yield from self._build(practice, scratch)), Problem):
            return bot
        turn.is_building = False
        row.update(state=Practice.State.PLAYING)
        return (yield from self._play(practice, bot, scratch / f"game{LOG_SUFFIX}"))

    def _build(self, practice: Practice, scratch: Path) -> TaskGenerator[Snapshot | Problem]:
        (upload := scratch / "draft.zip").write_bytes(practice.archive)
        sent = upload, hashlib.sha256(practice.archive).hexdigest()
        try:
            contents = yield from outcome_of(Aside(Call(examine, sent)))
        except CallerError as mistake:
            return Problem(str(mistake))
        if problem := too_large_unpacked(contents.size):
            return problem
        Practice.objects.filter(pk=practice.pk).update(hash=contents.hash)
        yield from outcome_of(Aside(Call(unpack, (*sent, folder().drafts))))
        bot = Snapshot("Your draft", contents.hash, str(folder().drafts / contents.hash))
        try:
            built = yield from outcome_of(
                Aside(Call(build_and_measure, (self._settings, bot)), is_local=False)
            )
        except BuildFailed as failure:
            return trial_problem(bot, failure) or bot
        return too_large_built(built.size) or bot

    def _play(self, practice: Practice, bot: Snapshot, log: Path) -> TaskGenerator[Problem | None]:
        rival = practice.rival.snapshot if practice.rival else bot._replace(name="Its twin")
        table = tuple(bot if seat == practice.seat else rival for seat in range(self._rules.seats))
        chosen = next((one for one in self._settings.maps if one.name == practice.map), None)
        spec = MatchSpec(self._settings, table, practice.seed, str(log), map=chosen)
        record: MatchRecord = yield from outcome_of(spec)
        move_safely(log, practice.log)
        practice.log_bytes, practice.result = practice.log.stat().st_size, _in_words(record, practice.seat)
        # Only the draft's own failures are told, as a rival's would show its prints.
        own = [record["players"][seat] for seat, one in enumerate(table) if one is bot or not practice.rival]
        if refused := sum(sum(player["refusals"].values()) for player in own):
            practice.result += f" The game refused {refused:,} of its messages, and the replay says why."
        problem: Problem | None = yield from outcome_of(
            Aside(Call(trial_problem, (bot, record | {"players": own})))
        )
        return problem

    def _prune_games(self) -> None:
        """Keep each person's latest games, and of their logs the newest that fit the budget."""
        room, counts = _SHARE_OF_THE_LOG_BUDGET * (config().log_budget_mb << 20), Counter[int | None]()
        ended = Practice.objects.filter(state=Practice.State.ENDED).order_by("-pk")
        old, kept, used = [], {turn.pk for turn in self._under_way.values()}, 0
        for pk, sender, size in ended.values_list("pk", "sender", "log_bytes"):
            counts[sender] += 1
            if counts[sender] > _GAMES_KEPT:
                old.append(pk)
            elif size and used + size <= room:
                kept.add(pk)
                used += size
        for name in _names_in(folder().practice) - {f"{pk}{LOG_SUFFIX}" for pk in kept}:
            (folder().practice / name).unlink()
        Practice.objects.filter(pk__in=old[:500]).delete()
        self._budget.practice = used

    def _prune_copies(self) -> None:
        if not (spare := _names_in(folder().drafts)):
            return
        lately = Practice.objects.filter(asked__gt=timezone.now() - _BUILD_KEPT).exclude(hash="")
        latest = lately.values("team").annotate(latest=Max("pk")).values("latest")
        busy = [turn.pk for turn in self._under_way.values()]
        needed = Practice.objects.filter(pk__in=latest) | Practice.objects.filter(pk__in=busy)
        for key in spare - set(needed.values_list("hash", flat=True)):
            # A version that has the same files shares the build, and `Copies` then looks after that.
            if (folder().bots / key).exists() or forget("builds", key):
                remove_tree(str(folder().drafts / key))


def _names_in(place: Path) -> set[str]:
    """List a folder, without the hidden files that are still being written."""
    with suppress(FileNotFoundError):
        return {name for name in os.listdir(place) if not name.startswith(".")}
    return set()


def _in_words(record: MatchRecord, seat: int) -> str:
    places, score = [player["place"] for player in record["players"]], record["players"][seat]["score"]
    if len(places) == 1:
        return f"Your draft scored {score:,.10g}."
    went = {"win": "won", "draw": "drew", "loss": "lost"}[outcome(places[seat], places)]
    if went == "lost" and len(places) > 2 and places[seat]:
        went = f"took place {places[seat]} of {len(places)}"
    return f"Your draft {went}, with a score of {score:,.10g}."
