"""Packs a timeline for the browser, as base64 of gzipped JSON. match.js unpacks it."""

import gzip
import json
from base64 import b64encode
from itertools import groupby, pairwise
from typing import Any, NamedTuple

from judger.replay.summary import headline
from judger.replay.timeline import SeatRound, Step, Timeline
from judger.replay.views import PUBLIC, seen_by
from judger.text import printable

FORMAT = 2  # raise it with any change, so that sites write their data files again
MAX_PACKED_BYTES = 640_000  # as base64, and with the viewer, that is under 1 MB
MAX_JSON_BYTES = 12_000_000  # more would be slow to open, however well it packs
_LONGEST_COORDINATE = 10**9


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


def pack(timeline: Timeline, is_public: bool = False) -> str:
    """Gives up what the bots wrote, by degrees, until it fits. Positions are never left out."""
    if is_public:
        timeline = seen_by(timeline, PUBLIC)
    for allowance in _ALLOWANCES:
        document = _Packer(timeline, allowance).document(is_public)
        text = json.dumps(document, separators=(",", ":"), check_circular=False).encode()
        packed = gzip.compress(text, compresslevel=4, mtime=0)
        if len(packed) <= MAX_PACKED_BYTES and len(text) <= MAX_JSON_BYTES:
            break
    return b64encode(packed).decode()


class _Packer:
    def __init__(self, timeline: Timeline, allowance: _Allowance) -> None:
        self._timeline = timeline
        self._allowance = allowance
        self._trimmed = False
        self._frames: dict[str | None, int] = {}

    def document(self, is_public: bool) -> dict[str, Any]:
        timeline, header = self._timeline, self._timeline.header
        steps = self._kept_steps()
        rounds = {step.round for step in steps}
        document = {
            "title": self._line(timeline.title),
            "isPublic": is_public,
            "seed": None if header["seed"] is None else str(header["seed"]),
            "names": [self._line(name) for name in timeline.names],
            "steps": [self._step(step) for step in steps],
            "frames": list(self._frames),
            "turns": [
                [*key, *self._turn(turn)] for key, turn in timeline.seat_rounds.items() if key[0] in rounds
            ],
            "result": timeline.result and self._result(timeline.result),
        }
        return document | {"notices": list(filter(None, [self._why_unfinished(), self._why_trimmed()]))}

    def _kept_steps(self) -> list[Step]:
        steps, most = self._timeline.steps, self._allowance.chatter
        if len(steps) <= most:
            return steps
        chatter = [
            index
            for index, (before, step) in enumerate(pairwise(steps), start=1)
            if not self._timeline.has_board or (step.message is not None and step.frame is before.frame)
        ]
        depths = {}  # the start and the end of each round, and then of the match, tell the most
        for _, group in groupby(chatter, key=lambda index: steps[index].round):
            indices = list(group)
            for place, index in enumerate(indices):
                depths[index] = min(place, len(indices) - 1 - place), min(index, len(steps) - index)
        dropped = set(sorted(chatter, key=depths.__getitem__)[most:])
        self._trimmed |= bool(dropped)
        return [step for index, step in enumerate(steps) if index not in dropped]

    def _step(self, step: Step) -> list[Any]:
        is_drawn = self._timeline.has_board and step.frame
        return [
            step.round,
            step.seat,
            self._line(step.caption),
            self._frames.setdefault(step.frame, len(self._frames)) if is_drawn else None,
            step.message and self._line(step.message),
            step.refusal and self._line(step.refusal),
            step.repeats,
            step.sent and [(seat, self._line(text)) for seat, text in self._some(step.sent, 128)],
        ]

    def _turn(self, turn: SeatRound) -> list[Any]:
        notes, marks = [], []
        for annotation in self._some(turn.annotations, self._allowance.annotations):
            if isinstance(note := annotation.get("note"), str):
                notes.append(self._line(note))
            if _is_cell(cell := annotation.get("mark")):
                texts = annotation.get("label"), annotation.get("color")
                marks.append([cell, *(self._line(text) if isinstance(text, str) else "" for text in texts)])
        prints = turn.prints and self._clip(turn.prints.replace("\r\n", "\n"), self._allowance.prints)
        return [turn.used, turn.limit, prints, notes, marks]

    def _result(self, result: dict[str, Any]) -> dict[str, Any]:
        players = [
            {
                **{key: player[key] for key in ("score", "time", "memory_mb")},
                "verdict": self._line(player["verdict"]),
                "detail": self._clip(player["detail"], 8000),
                "refusals": [self._line(f"{code} ({count})") for code, count in player["refusals"].items()],
            }
            for player in result["players"]
        ]
        return {"headline": headline(result), "winner": result["winner"], "players": players}

    def _why_unfinished(self) -> str | None:
        if self._timeline.fault is not None:
            cause = self._clip(self._timeline.fault, 2000)
            return f"The {self._timeline.fault_by} failed, so this match has no result. {cause}"
        return (
            None if self._timeline.result else "This log was cut off. The match is shown as far as it goes."
        )

    def _why_trimmed(self) -> str | None:
        return (
            "Some prints or messages were trimmed to keep this page small. The log has the rest."
            * self._trimmed
        )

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


def _is_cell(cell: object) -> bool:
    parts = cell if isinstance(cell, list) else [cell]
    return 0 < len(parts) <= 4 and all(
        type(part) is int and abs(part) < _LONGEST_COORDINATE for part in parts
    )
