"""Steps through a match in the terminal."""

import click
from rich.console import Console, Group
from rich.table import Table
from rich.text import Text

from judger.replay.account import board_lines, ending, print_lines, round_name, step_lines, title
from judger.replay.timeline import Timeline

_HELP = "←/→ action   ↑/↓ round   g/G start/end   q quit"
_KEYS = {
    "next": ("\x1b[C", "\x1bOC", "l", " ", "\r", "\n"),
    "previous": ("\x1b[D", "\x1bOD", "h", "\x7f"),
    "next round": ("\x1b[B", "\x1bOB", "\x1b[6~", "j", "n"),
    "previous round": ("\x1b[A", "\x1bOA", "\x1b[5~", "k", "p"),
    "start": ("g", "\x1b[H", "\x1b[1~"),
    "end": ("G", "\x1b[F", "\x1b[4~"),
    "quit": ("q", "Q"),
}
_PANEL_COLUMNS = 36  # the least that the text needs to stand beside the board


def watch(timeline: Timeline, first_round: int | None) -> None:
    steps = timeline.steps
    starts = [index for index, step in enumerate(steps) if not index or step.round != steps[index - 1].round]
    opening = next((index for index, step in enumerate(steps) if step.frame is not None), 0)
    index = next((start for start in starts if steps[start].round == first_round), opening)
    console = Console(highlight=False)
    with console.screen() as screen:
        while True:
            screen.update(_screen(timeline, index, console))
            for key in _read_keys():
                if key == "quit":
                    return
                index = _move(key, index, starts, len(steps) - 1)


def _read_keys() -> list[str]:
    """One read holds several keys when they are pressed quickly."""
    try:
        typed = click.getchar()
    except (KeyboardInterrupt, EOFError):
        return ["quit"]
    keys = [] if typed else ["quit"]
    while typed:
        matches = ((key, code) for key, codes in _KEYS.items() for code in codes if typed.startswith(code))
        key, code = next(matches, ("", typed[0]))
        keys.append(key)
        typed = typed.removeprefix(code)
    return keys


def _move(key: str, index: int, round_starts: list[int], last: int) -> int:
    targets = {
        "next": min(index + 1, last),
        "previous": max(index - 1, 0),
        "next round": next((start for start in round_starts if start > index), last),
        "previous round": next((start for start in reversed(round_starts) if start < index), 0),
        "start": 0,
        "end": last,
    }
    return targets.get(key, index)


def _screen(timeline: Timeline, index: int, console: Console) -> Group:
    step = timeline.steps[index]
    board = [Text.assemble(*line, no_wrap=True) for line in board_lines(timeline, step)]
    width = max((line.cell_len for line in board), default=0)
    status = f"{round_name(step.round)}, step {index + 1} of {len(timeline.steps)}"
    top = Text.assemble((status, "bold"), "   ", (_HELP, "dim"), no_wrap=True)
    heading = Text(title(timeline), "dim", no_wrap=True)
    if board and console.width - width >= _PANEL_COLUMNS:
        columns = Table.grid(padding=(0, 2))
        columns.add_column(width=width)
        columns.add_row(Group(*board), Group(heading, *_panel(timeline, index, (console.height - 2) // 3)))
        return Group(top, columns)
    # What just happened goes above the board, as a small terminal cuts off the bottom.
    current, *rest = _panel(timeline, index, earlier=0)
    current.no_wrap = True
    return Group(top, current, *board, *rest, heading)


def _panel(timeline: Timeline, index: int, earlier: int) -> list[Text]:
    step = timeline.steps[index]
    before = [other for other in timeline.steps[max(index - earlier, 0) : index] if other.round == step.round]
    lines = [Text(line, "dim") for other in before for line in step_lines(timeline, other)[:1]]
    lines += [Text(line, "bold yellow" if step.refusal else "bold") for line in step_lines(timeline, step)]
    if index == len(timeline.steps) - 1:
        lines += map(Text, ending(timeline))
    return lines + [Text(line, "cyan") for line in print_lines(timeline, step.round)[:100]]
