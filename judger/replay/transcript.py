"""Writes a match as lines of text. The terminal viewer shows the same lines beside its board."""

from collections.abc import Iterator
from itertools import groupby

from judger.games.view import parse_frame
from judger.match.logged import round_name
from judger.replay.summary import summary_lines
from judger.replay.timeline import Step, Timeline
from judger.text import one_line, printable
from judger_logic.games import Span


def transcript(timeline: Timeline, only_round: int | None = None) -> Iterator[str]:
    """Yield each round, then the last position and the result, as lines that are safe to print."""
    yield title(timeline)
    last, shown = timeline.steps[-1], set()
    for number, group in groupby(timeline.steps, key=lambda step: step.round):
        if only_round in (None, number):
            steps = list(group)
            last = steps[-1]
            yield ""
            yield round_name(number)
            yield from (f"  {line}" for step in steps[1:] for line in step_lines(timeline, step))
            if number not in shown:  # a game may begin a round of the same number again
                shown.add(number)
                yield from (f"  {line}" for line in print_lines(timeline, number))
    if board := board_lines(timeline, last):
        yield ""
        yield from ("".join(text for text, _ in line).rstrip() for line in board)
    yield ""
    yield from ending(timeline)


def title(timeline: Timeline) -> str:
    header = timeline.header
    seed = "" if header["seed"] is None else f", seed {header['seed']}"
    start = f", played on from round {header['from_round']}" if "from_round" in header else ""
    return one_line(f"{header['game']}: {' vs '.join(timeline.names)}{seed}{start}", 300)


def step_lines(timeline: Timeline, step: Step) -> list[str]:
    who = "" if step.seat is None else f"{_name(timeline, step.seat)}: "
    if step.kind == "logic_stderr":
        return printable(step.caption).splitlines()
    if step.refusal is None:
        return [who + one_line(step.caption, 400)]
    times = f" (and {step.repeats - 1} more)" if step.repeats > 1 else ""
    if not step.refusal:  # a seat may not read the reasons of others
        return [f"{who}refused{times}"]
    return [f"{who}refused{times}: {one_line(step.refusal, 400)}", f"    it sent {one_line(step.caption)}"]


def print_lines(timeline: Timeline, number: int) -> Iterator[str]:
    for seat in timeline.seats_by_round.get(number, ()):
        own, name = timeline.seat_rounds[number, seat], _name(timeline, seat)
        for line in printable(own.prints.replace("\r\n", "\n")).splitlines():
            yield f"{name} prints: {line}"
        yield from (f"{name} notes: {one_line(note)}" for note in own.notes)
        for cell, label, _ in own.marks:
            yield f"{name} marks {cell}" + f": {one_line(label, 2000)}" * bool(label)


def board_lines(timeline: Timeline, step: Step) -> list[list[Span]]:
    if step.frame is None:
        return []
    if timeline.view and (lines := timeline.view.draw(parse_frame(step.frame))):
        return lines
    if grid := timeline.game and timeline.game.grid():
        return grid.draw(parse_frame(step.frame))
    # With neither a view nor a board, each frame is a step.
    return [[(one_line(step.frame, 400), "")]] * (timeline.has_board and not timeline.view)


def ending(timeline: Timeline) -> list[str]:
    if timeline.result:
        return summary_lines(timeline.result)
    if timeline.fault:
        return printable(
            f"The match was not judged, as the {timeline.fault_by} failed. {timeline.fault}"
        ).splitlines()
    return ["The log is cut off here: the match was stopped, or is still being played."]


def _name(timeline: Timeline, seat: int) -> str:
    return one_line(timeline.names[seat], 40)
