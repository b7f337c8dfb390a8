"""Steps through a match in the terminal."""

from itertools import islice

from rich.console import Console, Group
from rich.live import Live
from rich.table import Table
from rich.text import Text

from judger.match.logged import round_name
from judger.pipes.keys import read_keys, single_keys
from judger.pipes.poller import Poller
from judger.replay.timeline import Timeline
from judger.replay.transcript import board_lines, ending, print_lines, step_lines, title

_HELP = "←→ step  ↑↓ round  g/G ends  t {}  q quit"
_ALIASES = {"l": "right", " ": "right", "enter": "right", "h": "left", "j": "down", "k": "up"}
_PANEL_COLUMNS = 36  # the least that the text needs to stand beside the board
_RESIZE_SECONDS = 0.25  # between looks at the terminal's size


def watch(timeline: Timeline, first_round: int | None) -> None:
    steps = timeline.steps
    starts = [index for index, step in enumerate(steps) if not index or step.round != steps[index - 1].round]
    opening = next((index for index, step in enumerate(steps) if step.frame is not None), 0)
    index = next((start for start in starts if steps[start].round == first_round), opening)
    console = Console(highlight=False)
    text_only, shown = False, None
    poller, keys = Poller(), list[str]()
    with single_keys() as keyboard, Live(console=console, screen=True, auto_refresh=False) as live:
        poller.on_readable(keyboard, lambda: keys.extend(read_keys(keyboard)))
        while True:
            if (index, text_only, console.size) != shown:
                shown = index, text_only, console.size
                live.update(_screen(timeline, index, text_only, console), refresh=True)
            keys.clear()
            poller.poll(_RESIZE_SECONDS)
            for key in keys:
                if key in ("q", "escape"):
                    return
                text_only ^= key == "t"
                index = _move(_ALIASES.get(key, key), index, starts, len(steps) - 1)


def _move(key: str, index: int, round_starts: list[int], last: int) -> int:
    targets = {
        "right": min(index + 1, last),
        "left": max(index - 1, 0),
        "down": next((start for start in round_starts if start > index), last),
        "up": next((start for start in reversed(round_starts) if start < index), 0),
        "g": 0,
        "G": last,
    }
    return targets.get(key, index)


def _screen(timeline: Timeline, index: int, text_only: bool, console: Console) -> Group:
    step = timeline.steps[index]
    board = [Text.assemble(*line, no_wrap=True) for line in board_lines(timeline, step)]
    width = max((line.cell_len for line in board), default=0)
    status = f"{round_name(step.round)}, step {index + 1}/{len(timeline.steps)}"
    keys = _HELP.format("board" if text_only else "text")
    top = Text.assemble((status, "bold"), "  ", (keys, "dim"), no_wrap=True)
    heading = Text(title(timeline), "dim", no_wrap=True)
    earlier = (console.height - 2) // 3
    if text_only:
        return Group(top, heading, *_panel(timeline, index, earlier))
    if board and console.width - width >= _PANEL_COLUMNS:
        columns = Table.grid(padding=(0, 2))
        columns.add_column(width=width)
        columns.add_row(Group(*board), Group(heading, *_panel(timeline, index, earlier)))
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
    return lines + [Text(line, "cyan") for line in islice(print_lines(timeline, step.round), 100)]
