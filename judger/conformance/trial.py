"""Tries bots: each is built, and plays one game against copies of itself, which any game allows."""

import os
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from judger.bots.advice import build_cause, crash_cause
from judger.bots.snapshot import Snapshot
from judger.errors import BuildFailed, JudgerFault
from judger.match.log import LOG_SUFFIX, LogWriter
from judger.match.play import play_match
from judger.match.settings import Settings
from judger.match.spec import MatchRecord, MatchSpec
from judger.runs.wording import failure_words
from judger.sandbox.workspace import workspace
from judger.workers.pool import Pool
from judger.workers.tasks import Build, Call
from judger_logic.matchlog import read_log
from judger_logic.referee import Verdict

_SEED = 1  # so that a student's own check sees the same game
_ENOUGH_SECONDS = 10
_ENOUGH_ROUNDS = 3  # for each seat


class Problem(NamedTuple):
    cause: str  # one line that the bot's owner can act on
    output: str = ""  # the compiler's, or the end of what it printed
    is_ours: bool = False  # the judger, the game or this machine failed, and not the bot


@dataclass(frozen=True)
class Tried:
    name: str
    ok: bool | None  # None if it could not be tried, through no fault of its own
    problem: str | None
    same_as: str | None  # the first entrant that has the same program


@dataclass(frozen=True)
class CheckResult:
    entrants: list[Tried]

    def as_json(self) -> dict[str, Any]:
        return asdict(self)


def trial_problem(bot: Snapshot, outcome: MatchRecord | BuildFailed) -> Problem | None:
    """Say what is wrong with a bot, given its failed build or a game in which it had every seat."""
    if isinstance(outcome, BuildFailed):
        is_ours = outcome.lacks_tool
        cause = build_cause(outcome.summary, outcome.output, is_ours)
        return Problem(cause if is_ours else f"It does not build. {cause}", outcome.output, is_ours)
    return _first_failure(bot, outcome["players"])


def try_bot(settings: Settings, bot: Snapshot, seats: int) -> Problem | None:
    """Try one bot in a worker, and end a long game early. Raises `JudgerFault` for a fault of ours."""
    began: float | None = None

    def end_early(log: LogWriter) -> None:
        nonlocal began
        began = began or time.monotonic()
        if log.rounds > _ENOUGH_ROUNDS * seats and time.monotonic() > began + _ENOUGH_SECONDS:
            raise _SeenEnough

    with workspace().folder() as folder:
        spec = MatchSpec(settings, (bot,) * seats, _SEED, os.path.join(folder, f"trial{LOG_SUFFIX}"))
        try:
            return trial_problem(bot, play_match(spec, supervise=end_early))
        except BuildFailed as failure:
            return trial_problem(bot, failure)
        except _SeenEnough:
            return _first_failure(bot, [one for one in read_log(spec.log) if one.get("type") == "failed"])


def try_bots(
    pool: Pool, settings: Settings, seats: int, bots: Sequence[tuple[str, Snapshot | str]]
) -> CheckResult:
    """Try each named bot, and identical ones only once. Text in place of a bot says why there is none."""
    # The game is built first, so that its failure is not taken for a bot's.
    for _, failure in pool.perform((None, Build(settings, program)) for program in settings.game.programs):
        if failure:
            raise failure
    firsts = {bot.identity: (name, bot) for name, bot in reversed(bots) if isinstance(bot, Snapshot)}
    problems: dict[str, Problem | None] = {}
    tasks = ((identity, Call(try_bot, (settings, bot, seats))) for identity, (_, bot) in firsts.items())
    for identity, outcome in pool.perform(tasks):
        if isinstance(outcome, JudgerFault):
            outcome = Problem(str(outcome).partition("\n")[0], is_ours=True)
        elif isinstance(outcome, Exception):
            raise outcome
        problems[identity] = outcome

    def tried(name: str, bot: Snapshot | str) -> Tried:
        if isinstance(bot, str):
            return Tried(name, False, bot, None)
        first, problem = firsts[bot.identity][0], problems[bot.identity]
        same_as = None if first == name else first
        if problem and problem.is_ours:
            return Tried(name, None, f"Not tried, through no fault of its own. {problem.cause}", same_as)
        return Tried(name, not problem, problem.cause if problem else None, same_as)

    return CheckResult([tried(*bot) for bot in bots])


class _SeenEnough(Exception):
    pass


def _first_failure(bot: Snapshot, players: Sequence[Any]) -> Problem | None:
    for player in players:
        if player["verdict"] != Verdict.OK:
            cause = f"It {failure_words(player['verdict'])}. {crash_cause(bot, player['detail'])}"
            return Problem(cause.strip(), player["detail"])
    return None
