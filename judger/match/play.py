"""A match spec in; a result and a log out."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager

from judger.bots.gather import LOGIC_REPLAY_SUFFIX
from judger.bots.snapshot import Snapshot
from judger.match.bot_seat import BotSeat
from judger.match.launch import bot_seed, build, job_for, running
from judger.match.log import LOG_SUFFIX, LogWriter, open_log
from judger.match.loop import Match
from judger.match.seat import Seat
from judger.match.spec import MatchResult, MatchSpec, Settings
from judger.pipes.poller import Poller
from judger.sandbox import choose_sandbox
from judger_logic.referee import Finish, winner_of


def play_match(spec: MatchSpec, overwrite: bool = False) -> MatchResult:
    """Raises `CallerError` or `JudgerFault`; what a bot does wrong is in the result.

    It forks, so call it in a process that has no other threads.
    """
    settings = spec.settings
    settings.game.check_seats(len(spec.bots))
    # All is built first, so that a failed build leaves no log and no bot's start-up goes unclocked.
    sandbox = choose_sandbox(settings.sandbox)
    for program in filter(None, (*spec.bots, settings.game.logic)):
        build(program, settings)
    with ExitStack() as stack:
        log = stack.enter_context(open_log(spec.log, overwrite))
        poller = stack.enter_context(closing(Poller()))
        seats = [
            stack.enter_context(seat_bot(bot, number, settings, spec.seed, poller))
            for number, bot in enumerate(spec.bots)
        ]
        log.begin(settings, spec.seed, sandbox.name, seats)
        if settings.game.logic:
            return _play_outside_logic(settings, spec.seed, seats, log, poller)
        referee = settings.game.referee()
        match = Match(referee, seats, log, poller, settings.time_scale)
        with referee.watched():
            return conclude(match, match.play(spec.seed, settings.all_options()), log)


@contextmanager
def seat_bot(bot: Snapshot, seat: int, settings: Settings, seed: int, poller: Poller) -> Iterator[BotSeat]:
    job = job_for(bot, settings, bot_seed(seed, seat))
    with running(job, choose_sandbox(settings.sandbox), poller) as process:
        yield BotSeat(bot, process, poller)


def conclude(match: Match, finish: Finish, log: LogWriter) -> MatchResult:
    players = match.player_results(finish)
    result = MatchResult(
        game=log.header["game"],
        game_version=log.header["game_version"],
        seed=log.header["seed"],
        sandbox=log.header["sandbox"],
        winner=winner_of([player["place"] for player in players]),
        reason=finish.reason,
        rounds=log.rounds,
        summary=dict(finish.summary),
        players=players,
        fingerprint=log.fingerprint(),
        log=log.path,
    )
    log.record("result", result={key: value for key, value in result.items() if key != "log"})
    return result


def logic_replay_path(log: str) -> str:
    return log.removesuffix(LOG_SUFFIX) + LOGIC_REPLAY_SUFFIX


def _play_outside_logic(
    settings: Settings, seed: int, seats: Sequence[Seat], log: LogWriter, poller: Poller
) -> MatchResult:
    from judger.match.logic_process import start_logic

    with start_logic(settings, seed, poller, seats) as logic:
        match = Match(logic, seats, log, poller, settings.time_scale)
        try:
            finish = match.play(seed, settings.all_options(), logic.commands)
            if os.path.isfile(log.path):  # and not, say, /dev/null
                logic.keep_replay(logic_replay_path(log.path))
        finally:
            if printed := logic.stderr.take(last=True):
                log.record("logic_stderr", text=printed)
    return conclude(match, finish, log)
