"""Has a bot play its side of a logged match again, and reports what it does otherwise."""

import logging
from contextlib import AbstractContextManager
from itertools import zip_longest
from typing import NamedTuple

from judger.bots.manifest import LENGTHS
from judger.bots.snapshot import Source, take_snapshot
from judger.errors import CallerError, GameFault, parameter
from judger.games import ResolvedGame, find_game
from judger.match.catch_up import ACTIONS, CatchUp, PlayedRound
from judger.match.launch import bot_seed, build, job_for
from judger.match.logged import SETUP, LoggedMatch, NoRerun, RoundSpan, round_name
from judger.match.rerun import Rerun, Reruns
from judger.match.settings import Settings
from judger.replay.debug_build import for_debugger
from judger.replay.debug_process import DebuggedBot
from judger.replay.debuggers import Debugger
from judger.replay.logs import missing_game
from judger.replay.timeline import TimelineBuilder
from judger.text import one_line
from judger_logic.matchlog import LogError, Record
from judger_logic.referee import places_of, winners_of

log = logging.getLogger(__name__)


class DebugReport(NamedTuple):
    same: bool
    lines: list[str]  # safe to print


def debug_bot(
    source: Source,
    original: LoggedMatch,
    game: ResolvedGame | None,
    seat: int | None,
    round: int | None,
    python: str | None,
    debugger: Debugger | None = None,
) -> DebugReport:
    """Have a bot play a log again. With a `round`, only that one is shown, and only there does it stop."""
    header = original.header
    seat = _choose_seat(source, original, seat)
    goal = None if round is None else _own_round(original, seat, round)
    source = source._replace(params=header["players"][seat]["params"] | dict(source.params))
    framed = game or find_game()._replace(
        framing=header.get("framing", LENGTHS), answers=tuple(header.get("answers", ()))
    )
    settings = Settings(framed, time_scale=header["limits"]["time_scale"], python=python)
    seed = header["bot_seed"] if header["seed"] is None else bot_seed(header["seed"], seat)
    snapshot, unconfined = take_snapshot(source), settings._replace(sandbox="none")
    if debugger:
        snapshot = for_debugger(snapshot, build(snapshot, unconfined).command)
    job = job_for(snapshot, unconfined, seed)
    reruns = Reruns(settings, original)

    def rerun(end: int) -> AbstractContextManager[Rerun]:
        if game is None:
            raise NoRerun(*missing_game(header).args)
        return reruns.at(end)

    with DebuggedBot(job, source.path, debugger) as bot:
        catch_up = CatchUp(bot, seat, original, game, rerun)
        if goal is None:
            bot.show()
            bot.restart()
            bot.attach_debugger()
            return _first_difference(bot, catch_up, original, seat)
        bot.restart()
        catch_up.reach(goal, source.name)
        bot.finish_round()
        if catch_up.stuck and catch_up.stuck.stopped:
            bot.show_last_prints()
        bot.show()
        bot.attach_debugger()
        played = catch_up.play(goal)
        bot.finish_round()
    if played.no_replies:
        log.warning("%s", played.no_replies)
    return DebugReport(catch_up.first_difference is None, _then_and_now(original, game, seat, goal, played))


def _choose_seat(source: Source, original: LoggedMatch, seat: int | None) -> int:
    header = original.header
    if "seat" in header and seat not in (None, header["seat"]):
        own = f"holds only the side of seat {header['seat']}"
        raise CallerError(f"{original.path} {own}. Leave out {parameter('seat')}.")
    names = [player["name"] for player in header["players"]]
    plain = [name.partition(",")[0] for name in names]  # without their parameters
    seat = header.get("seat", seat)
    if seat is None and source.name in names:
        seat = names.index(source.name)
    if seat is None and plain.count(name := source.name.partition(",")[0]) == 1:
        seat = plain.index(name)
    if seat is None or seat not in range(len(names)):
        seats = ", ".join(f"{number} for {name}" for number, name in enumerate(names))
        raise CallerError(f"Say whose side {source.name} should play, with {parameter('seat')}: {seats}.")
    return seat


def _own_round(original: LoggedMatch, seat: int, round: int) -> RoundSpan:
    own = [
        span for span in original.spans if span.round != SETUP and original.of_seat(seat, ACTIONS, *span[1:])
    ]
    if span := next((span for span in own if span.round == round), None):
        return span
    nearest = sorted(sorted((span.round for span in own), key=lambda number: abs(number - round))[:2])
    hint = f"Try {parameter('round')} {' or '.join(map(str, nearest))}."
    raise CallerError(
        f"{original.header['players'][seat]['name']} does not play in round {round} of {original.path}. "
        + (hint if nearest else f"Leave out {parameter('round')}.")
    )


def _first_difference(bot: DebuggedBot, catch_up: CatchUp, original: LoggedMatch, seat: int) -> DebugReport:
    rounds = (catch_up.play(span, plays_out=False) for span in original.spans)
    played = next((played for played in rounds if played.differs_at is not None), None)
    bot.finish_round()
    if played is None or played.differs_at is None:
        count = len(original.of_seat(seat, ACTIONS, 0, len(original.records)))
        return DebugReport(True, [f"No difference: all {count} actions are as in the log."])
    logged = original.records[played.differs_at]
    count = len(original.of_seat(seat, ACTIONS, 0, played.differs_at)) + 1
    then = logged["text"] if logged["type"] == "message" else _failure(logged)
    now = (
        f"nothing: it {played.stopped or 'waits for a message'}" if played.instead is None else played.instead
    )
    lines = [
        f"The first action that differs: {round_name(played.round)}, action {count} of the match.",
        f"  in the log: {then}",
        f"  now:        {now}",
    ]
    return DebugReport(False, [one_line(line, 400) for line in lines])


def _then_and_now(
    original: LoggedMatch, game: ResolvedGame | None, seat: int, span: RoundSpan, played: PlayedRound
) -> list[str]:
    earlier = [record for record in original.records[: span.start] if record["type"] == "frame"][-1:]
    logged = [
        record
        for record in original.records[span.start : span.end]
        if record["type"] == "frame" or (record["type"] in (*ACTIONS, "refusal") and record["seat"] == seat)
    ]
    then = _captions(original, game, earlier + logged)
    if played.differs_at is None:
        lines = [f"No difference in round {span.round}. As in the log:", *(f"    {line}" for line in then)]
        return [one_line(line, 400) for line in lines + _logged_end(original, span)]
    now = _captions(original, game, earlier + played.records, is_judged=not played.no_replies)
    now += [f"nothing: it {played.stopped}"] * bool(played.stopped)
    same = next((n for n, (old, new) in enumerate(zip_longest(then, now)) if old != new), len(then))
    lines = [f"Round {span.round} in the log:"]
    lines += [f"  {' ' if n < same else '-'} {line}" for n, line in enumerate(then)] + _logged_end(
        original, span
    )
    lines += [f"Round {span.round} now:"]
    lines += [f"  {' ' if n < same else '+'} {line}" for n, line in enumerate(now)]
    if played.finish:
        winners = winners_of(places_of(played.finish.scores))
        outcome = "is won" if seat in winners else "is lost" if winners else "has no winner"
        lines.append(f"  The game {outcome}: {played.finish.reason}.")
    elif played.no_replies:
        lines.append("  That action was not judged, and got no reply, as no true one can be had.")
    elif not played.stopped:
        lines.append("  The game goes on.")
    return [one_line(line, 400) for line in lines]


def _logged_end(original: LoggedMatch, span: RoundSpan) -> list[str]:
    last = original.records[span.end - 1]
    return [f"  The game ended: {last['result']['reason']}."] if last["type"] == "result" else []


def _captions(
    original: LoggedMatch, game: ResolvedGame | None, records: list[Record], is_judged: bool = True
) -> list[str]:
    """Describe each of a seat's actions in one line, in the game's words if it has any."""
    builder = TimelineBuilder({key: value for key, value in original.header.items() if key != "seat"}, game)
    for record in records:
        builder.add(record)
    try:
        steps = builder.timeline(is_live=is_judged).steps
    except (LogError, GameFault):  # a view may need more than one seat's side holds
        return _captions(original, None, records)
    return [
        step.caption
        + (f" (refused: {step.refusal})" if step.refusal else "")
        + f" ({step.repeats} times)" * (step.repeats > 1)
        for step in steps
        if step.kind in ACTIONS
    ]


def _failure(record: Record) -> str:
    cause = record["detail"].partition("\n")[0]
    return f"nothing: {record['verdict']}, it {cause}"
