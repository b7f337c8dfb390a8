"""Packs a match for the browser, with only what its audience may see. match.js unpacks it.

The result is base64 of gzip. Its first line is a JSON document, and each further line is a frame.
"""

import json
from base64 import b64encode
from collections.abc import Collection
from itertools import groupby
from typing import Any, Final, Literal, NamedTuple

from zlib_ng import zlib_ng

from judger.replay.summary import headline
from judger.replay.timeline import SeatRound, Step, Timeline
from judger.replay.views import PUBLIC, seen_by
from judger.text import printable

EVERYONE: Final = ()
ORGANISER: Final = "organiser"
Readers = Collection[int] | Literal["organiser"]  # the seats whose secrets they may know

FORMAT = 3  # raise it with any change, so that sites write their data files again
MAX_PACKED_BYTES = 640_000  # as base64, and with the viewer, that is under 1 MB
MAX_JSON_BYTES = 12_000_000  # more would be slow to open, however well it packs
_LONGEST_COORDINATE = 10**9
_MAX_VIEWS = 16  # an open lobby may have seated hundreds
_MAX_STEPS_IN_VIEWS = 1_000_000  # the organiser's page of a huge log goes without the seats' views


class _Allowance(NamedTuple):
    prints: int  # characters, for one seat in one round
    annotations: int  # for one seat in one round
    line: int  # characters of a message, a refusal or a note
    chatter: int  # messages that leave the position as it was


_ALLOWANCES = [
    _Allowance(80_000, 2000, 20_000, 50_000),
    _Allowance(16_000, 500, 2000, 20_000),
    _Allowance(6000, 300, 500, 10_000),
    _Allowance(3000, 150, 300, 4000),
    _Allowance(1500, 50, 200, 1500),
    _Allowance(500, 10, 160, 500),
    _Allowance(100, 2, 120, 100),
]


class View(NamedTuple):
    """A match through one pair of eyes. All views of a match have the same steps, one for one."""

    seats: list[int] | None  # whose prints and marks it has; None for the whole log
    timeline: Timeline


def pack_for(timeline: Timeline, audience: Readers) -> str:
    """`audience` is `EVERYONE`, some seats such as `[1]`, or `ORGANISER`, who also gets each seat's view."""
    if "seat" in timeline.header:  # one side of a log holds nothing of the others
        own = timeline.header["seat"]
        audience = [own] if audience == ORGANISER or own in audience else EVERYONE
    most = min(_MAX_VIEWS, _MAX_STEPS_IN_VIEWS // len(timeline.steps))
    seats = range(len(timeline.names))[:most] if audience == ORGANISER else sorted(set(audience))
    views = [View(None, timeline)] * (audience == ORGANISER)
    views += [View([seat], seen_by(timeline, seat)) for seat in seats]
    return pack_views(views or [View([], seen_by(timeline, PUBLIC))])


def pack_views(views: list[View], is_live: bool = False) -> str:
    """Gives up what the bots wrote, by degrees, until it fits. Positions are never left out."""
    for allowance in _ALLOWANCES:
        text = _Packer(views, allowance).text(is_live).encode(errors="replace")
        packed = zlib_ng.compress(text, level=2, wbits=31)
        if len(packed) <= MAX_PACKED_BYTES and len(text) <= MAX_JSON_BYTES:
            break
    return b64encode(packed).decode()


class _Packer:
    def __init__(self, views: list[View], allowance: _Allowance) -> None:
        self._views = views
        self._timeline = views[0].timeline
        self._allowance = allowance
        self._trimmed = False
        self._frames: dict[str, int] = {}
        self._keeps_frames = bool(self._timeline.has_board or self._timeline.view)  # or captions spell them

    def text(self, is_live: bool) -> str:
        timeline, seed = self._timeline, self._timeline.header["seed"]
        kept = self._kept_steps()
        rounds = {timeline.steps[index].round for index in kept}
        document = {
            "title": self._line(timeline.title),
            "seed": None if seed is None else str(seed),
            "names": [self._line(name) for name in timeline.names],
            "hasWords": timeline.view is not None,
            "views": self._packed_views(kept),
            "turns": [
                [number, seat, *self._turn(self._source(seat).seat_rounds[number, seat])]
                for number, seat in timeline.seat_rounds
                if number in rounds
            ],
            "result": timeline.result and self._result(timeline.result),
        }
        document["notices"] = self._notices(is_live)
        # As lines, frames need no escaping, which would cost more than all the rest.
        frames = (frame.replace("\n", " ") for frame in self._frames)
        return "\n".join([json.dumps(document, separators=(",", ":"), check_circular=False), *frames])

    def _source(self, seat: int) -> Timeline:
        """The view that has the most of what this seat wrote."""
        readers = (timeline for seats, timeline in self._views if seats is None or seat in seats)
        return next(readers, self._timeline)

    def _kept_steps(self) -> list[int]:
        steps, most = self._timeline.steps, self._allowance.chatter
        if len(steps) <= most:
            return list(range(len(steps)))
        chatter = [index for index in range(1, len(steps)) if self._is_chatter(index)]
        depths = {}  # the start and the end of each round, and then of the match, tell the most
        for _, group in groupby(chatter, key=lambda index: steps[index].round):
            indices = list(group)
            for place, index in enumerate(indices):
                depths[index] = min(place, len(indices) - 1 - place), min(index, len(steps) - index)
        dropped = set(sorted(chatter, key=depths.__getitem__)[most:])
        self._trimmed |= bool(dropped)
        return [index for index in range(len(steps)) if index not in dropped]

    def _is_chatter(self, index: int) -> bool:
        return not self._timeline.has_board or (
            self._timeline.steps[index].kind in ("message", "logic_stderr")
            and all(seen.steps[index].frame == seen.steps[index - 1].frame for _, seen in self._views)
        )

    def _packed_views(self, kept: list[int]) -> list[dict[str, Any]]:
        """After the first view, a step that is the same as there is null."""
        first, *others = ([self._step(seen.steps[index]) for index in kept] for _, seen in self._views)
        rest = [[None if a == b else a for a, b in zip(steps, first, strict=True)] for steps in others]
        pairs = zip(self._views, [first, *rest], strict=True)
        return [{"seats": view.seats, "steps": steps} for view, steps in pairs]

    def _step(self, step: Step) -> list[Any]:
        frame = step.frame if self._keeps_frames else None
        return [
            step.round,
            step.seat,
            self._line(step.caption),
            frame and self._frames.setdefault(frame, len(self._frames)),
            step.message and self._line(step.message),
            step.refusal and self._line(step.refusal),
            step.repeats,
            step.sent and [(seat, self._line(text)) for seat, text in self._some(step.sent, 128)],
            int(step.verdict is not None),
        ]

    def _turn(self, turn: SeatRound) -> list[Any]:
        notes, marks = [], []
        for annotation in self._some(turn.annotations, self._allowance.annotations):
            if isinstance(note := annotation.get("note"), str):
                notes.append(self._line(note))
            if is_cell(cell := annotation.get("mark")):
                texts = annotation.get("label"), annotation.get("color")
                marks.append([cell, *(self._line(text) if isinstance(text, str) else "" for text in texts)])
        prints = turn.prints and self._clip(turn.prints.replace("\r\n", "\n"), self._allowance.prints)
        return [turn.used, turn.limit, prints, notes, marks]

    def _result(self, result: dict[str, Any]) -> dict[str, Any]:
        players = [
            self._player((self._source(seat).result or result)["players"][seat])
            for seat in range(len(result["players"]))
        ]
        return {"headline": headline(result), "winner": result["winner"], "players": players}

    def _player(self, player: dict[str, Any]) -> dict[str, Any]:
        return {
            **{key: player[key] for key in ("score", "place", "time", "memory_mb")},
            "verdict": self._line(player["verdict"]),
            "detail": self._clip(player["detail"], 8000),
            "refusals": [self._line(f"{code} ({count})") for code, count in player["refusals"].items()],
        }

    def _notices(self, is_live: bool) -> list[str]:
        timeline, notices = self._timeline, []
        if timeline.fault is not None:
            cause = self._clip(timeline.fault, 2000)
            notices.append(f"The {timeline.fault_by} failed, so this match has no result. {cause}")
        elif not (timeline.result or is_live):
            notices.append("This log was cut off. The match is shown as far as it goes.")
        elif timeline.result and timeline.has_board and not self._frames and self._views[0].seats is not None:
            notices.append("The game shows none of its positions in this view.")
        if self._trimmed:
            notices.append("Prints or messages were trimmed to keep this page small. The log has the rest.")
        return notices

    def _some(self, items: list[Any], most: int) -> list[Any]:
        self._trimmed |= len(items) > most
        return items[:most]

    def _line(self, text: str) -> str:
        return self._clip(text, self._allowance.line)

    def _clip(self, text: str, most: int) -> str:
        if len(text) > most:
            self._trimmed = True
            text = f"{text[: most // 2]} [… {len(text) - most} characters left out …] {text[-most // 2 :]}"
        return text if text.isprintable() else printable(text)


def is_cell(cell: object) -> bool:
    parts = cell if isinstance(cell, list) else [cell]
    return 0 < len(parts) <= 4 and all(
        type(part) is int and abs(part) < _LONGEST_COORDINATE for part in parts
    )
