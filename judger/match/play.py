"""A match spec in; a result and a log out."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from functools import partial

from judger.bots.gather import LOGIC_REPLAY_SUFFIX
from judger.bots.snapshot import Snapshot
from judger.errors import CallerError, parameter
from judger.match.bot_seat import BotSeat
from judger.match.launch import bot_seed, build, job_for, running
from judger.match.log import LOG_SUFFIX, LogWriter, open_log
from judger.match.loop import Match
from judger.match.past import Past, Span
from judger.match.rerun import Rerun, Reruns, waiting_for
from judger.match.seat import Seat
from judger.match.spec import MatchResult, MatchSpec, Settings
from judger.pipes.poller import Poller
from judger.sandbox import choose_sandbox
from judger.sandbox.base import Job
from judger_logic.referee import Command, Finish, Round, places_of, winner_of, winners_of

Supervisor = Callable[[LogWriter], None]  # called on each turn of the loop; it may raise to end the match


def play_match(
    spec: MatchSpec,
    overwrite: bool = False,
    supervise: Supervisor | None = None,
    people: Mapping[int, Seat] = {},  # by seat; the bots take the others, in order
) -> MatchResult:
    """Raises `CallerError` or `JudgerFault`; what a bot does wrong is in the result.

    It forks, so call it in a process that has no other threads.
    """
    settings = spec.settings
    numbers = range(len(spec.bots) + len(people))
    settings.game.check_seats(len(numbers))
    bots = dict(zip((number for number in numbers if number not in people), spec.bots, strict=True))
    # All is built first, so that a failed build leaves no log and no bot's start-up goes unclocked.
    sandbox = choose_sandbox(settings.sandbox)
    jobs = {n: job_for(bot, settings, bot_seed(spec.seed, n)) for n, bot in bots.items()}
    for program in settings.game.programs:
        build(program, settings)
    past = _checked_past(spec, len(numbers))
    with ExitStack() as stack:
        log = stack.enter_context(open_log(spec.log, overwrite))
        log.kept = [] if spec.afterwards else None
        poller = stack.enter_context(closing(Poller()))

        def seat(n: int) -> AbstractContextManager[Seat]:
            if past:
                from judger.match.late_seat import seat_late_bot  # slow to import, and seldom needed

                return seat_late_bot(bots[n], n, settings, poller, *past)
            return _seat_job(bots[n], jobs[n], settings, poller)

        seats = [people.get(n) or stack.enter_context(seat(n)) for n in numbers]
        params = {n: bot.params for n, bot in bots.items()}
        log.begin(settings, spec.seed, sandbox.name, seats, params, spec.start and spec.start.round)
        result = play_seats(settings, spec.seed, seats, log, poller, supervise, past)
    if spec.afterwards and log.kept:
        spec.afterwards(log.kept)
    return result


def _checked_past(spec: MatchSpec, seats: int) -> tuple[Past, Span] | None:
    if spec.start is None:
        return None
    past = Past(spec.start.log)
    if os.path.realpath(spec.log) == os.path.realpath(past.log):
        raise CallerError(f"{spec.log} is the log to play on from. Choose another {parameter('out')}.")
    if seats != len(past.header["players"]):
        raise CallerError(f"{past.log} has {len(past.header['players'])} seats to fill, and not {seats}.")
    span = past.span_of(spec.start.round)
    with Reruns(spec.settings, past).at(span.start):  # before the bots spend time on catching up
        return past, span


def play_seats(
    settings: Settings,
    seed: int,
    seats: Sequence[Seat],
    log: LogWriter,
    poller: Poller,
    supervise: Supervisor | None = None,
    past: tuple[Past, Span] | None = None,  # to play on from
) -> MatchResult:
    """Play a match whose seats are taken and whose log has begun."""
    begin = _match_of_logic if settings.game.is_logic else _match_of_referee
    with begin(settings, seed, seats, log, poller) as (match, late_commands, rerun):

        def supervised_turn() -> Iterable[Command]:
            assert supervise
            supervise(log)
            return late_commands()

        each_turn = supervised_turn if supervise else late_commands
        follow = past and partial(rerun.follow, past[0], past[1].start)
        finish = match.play(seed, settings.all_options(), each_turn, follow)
    return conclude(match, finish, log)


def seat_bot(
    bot: Snapshot, seat: int, settings: Settings, seed: int, poller: Poller
) -> AbstractContextManager[BotSeat]:
    return _seat_job(bot, job_for(bot, settings, bot_seed(seed, seat)), settings, poller)


@contextmanager
def _seat_job(bot: Snapshot, job: Job, settings: Settings, poller: Poller) -> Iterator[BotSeat]:
    with running(job, choose_sandbox(settings.sandbox), poller) as process:
        yield BotSeat(bot, process, poller)


def conclude(match: Match, finish: Finish, log: LogWriter) -> MatchResult:
    players = match.player_results(finish)
    places, reason = [player["place"] for player in players], finish.reason
    if winners_of(places) != winners_of(places_of(finish.scores)):
        dead = " and ".join(f"seat {seat}" for seat, one in enumerate(players) if one["place"] is None)
        reason += f", but {dead} died before answering at all"
    result = MatchResult(
        game=log.header["game"],
        game_version=log.header["game_version"],
        seed=log.header["seed"],
        sandbox=log.header["sandbox"],
        winner=winner_of(places),
        reason=reason,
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


@contextmanager
def _match_of_referee(
    settings: Settings, seed: int, seats: Sequence[Seat], log: LogWriter, poller: Poller
) -> Iterator[tuple[Match, Callable[[], Iterable[Command]], Rerun]]:
    referee = settings.game.referee()
    yield Match(referee, seats, log, poller, settings.time_scale), tuple, Rerun(referee)


@contextmanager
def _match_of_logic(
    settings: Settings, seed: int, seats: Sequence[Seat], log: LogWriter, poller: Poller
) -> Iterator[tuple[Match, Callable[[], Iterable[Command]], Rerun]]:
    from judger.match.logic_process import start_logic

    with start_logic(settings, seed, poller, seats) as logic:
        match = Match(logic, seats, log, poller, settings.time_scale)

        def log_prints(last: bool) -> None:
            if printed := logic.stderr.take(last):
                log.record("logic_stderr", text=printed)

        def late_commands() -> list[Command]:
            commands = logic.commands(match.clocks)
            if Round in map(type, commands):
                log_prints(last=False)
            return commands

        try:
            yield match, late_commands, Rerun(logic, waiting_for(logic.commands, poller))
            if os.path.isfile(log.path):  # and not, say, /dev/null
                logic.keep_replay(logic_replay_path(log.path))
        finally:
            log_prints(last=True)
