"""Sets up a match from its spec, and plays it."""

import os
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager

from judger.bots.snapshot import Snapshot
from judger.errors import CallerError, parameter
from judger.match.bot_seat import BotSeat
from judger.match.launch import bot_seed, build, job_for, running
from judger.match.log import open_log
from judger.match.logged import LoggedMatch, RoundSpan
from judger.match.loop import LoopHook, MatchLoop
from judger.match.seat import Seat
from judger.match.settings import Settings
from judger.match.spec import MatchRecord, MatchSpec
from judger.match.start_game import start_game
from judger.pipes.poller import Poller
from judger.sandbox import choose_sandbox
from judger.sandbox.base import Job


def play_match(
    spec: MatchSpec,
    overwrite: bool = False,
    supervise: LoopHook | None = None,
    people: Mapping[int, Seat] = {},  # by seat; the bots take the others, in order
) -> MatchRecord:
    """Play a match. What a bot does wrong is in the result, and all else is a `CallerError` or `JudgerFault`.

    It forks, so call it in a process that has no other threads.
    """
    spec.settings.game.check_seats(len(spec.bots) + len(people))
    with closing(Poller()) as poller, open_match(spec, poller, people, overwrite) as match:
        result = match.play(supervise)
    # The loop holds itself, so a worker would otherwise pile up many games' records until a full collection.
    records, match.log.kept = match.log.kept, None
    if spec.on_records and records:
        spec.on_records(records)
    return result


@contextmanager
def open_match(
    spec: MatchSpec, poller: Poller, others: Mapping[int, Seat], overwrite: bool = False
) -> Iterator[MatchLoop]:
    """Build and start the bots and the game, and begin the log. Every match is set up here.

    `others` are the seats that people, guests or stand-ins have. The bots take the rest, in order.
    """
    settings = spec.settings
    numbers = range(len(spec.bots) + len(others))
    bots = dict(zip((number for number in numbers if number not in others), spec.bots, strict=True))
    sandbox = choose_sandbox(settings.sandbox).name if bots else "none"
    # All is built first, so that a failed build leaves no log and no bot's start-up goes unclocked.
    jobs = {n: job_for(bot, settings, bot_seed(spec.seed, n)) for n, bot in bots.items()}
    for program in settings.game.programs:
        build(program, settings)
    earlier = _match_to_play_on(spec, len(numbers))

    def seat(n: int) -> AbstractContextManager[Seat]:
        if earlier:
            from judger.match.late_seat import seat_late_bot  # slow to import, and seldom needed

            return seat_late_bot(bots[n], n, settings, poller, *earlier)
        return _seat_job(bots[n], jobs[n], settings, poller)

    with ExitStack() as stack:
        log = stack.enter_context(open_log(spec.log, overwrite))
        log.kept, log.flushes_rounds = [] if spec.on_records else None, spec.flushes_rounds
        seats = [others.get(n) or stack.enter_context(seat(n)) for n in numbers]
        params = {n: bot.params for n, bot in bots.items()}
        log.begin(
            settings, spec.seed, sandbox, seats, params, spec.start and spec.start.round, spec.map_to_play()
        )
        game = stack.enter_context(start_game(settings, spec.seed, poller, seats, log))
        yield MatchLoop(game, seats, log, poller, earlier)


def _match_to_play_on(spec: MatchSpec, seats: int) -> tuple[LoggedMatch, RoundSpan] | None:
    if spec.start is None:
        return None
    from judger.match.rerun import Reruns  # seldom needed

    logged = LoggedMatch(spec.start.log)
    if os.path.realpath(spec.log) == os.path.realpath(logged.path):
        raise CallerError(f"{spec.log} is the log to play on from. Choose another {parameter('out')}.")
    if seats != len(logged.header["players"]):
        raise CallerError(
            f"{logged.path} has {len(logged.header['players'])} seats to fill, and not {seats}."
        )
    span = logged.span_of(spec.start.round)
    with Reruns(spec.settings, logged).at(span.start):  # fails before the bots spend time on catching up
        return logged, span


def seat_bot(
    bot: Snapshot, seat: int, settings: Settings, seed: int, poller: Poller
) -> AbstractContextManager[BotSeat]:
    """Start a bot outside any match of ours, as for a game that another machine hosts."""
    return _seat_job(bot, job_for(bot, settings, bot_seed(seed, seat)), settings, poller)


@contextmanager
def _seat_job(bot: Snapshot, job: Job, settings: Settings, poller: Poller) -> Iterator[BotSeat]:
    with running(job, choose_sandbox(settings.sandbox), poller) as process:
        yield BotSeat(bot, process, poller)
