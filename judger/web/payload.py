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
from judger_logic.referee import winners_of

EVERYONE: Final = ()
ORGANISER: Final = "organiser"
Readers = Collection[int] | Literal["organiser"]  # the seats whose secrets they may know

FORMAT = 5  # raise it with any change, so that sites write their data files again
_MAX_EXTRAS_PACKED = 500_000  # bytes; with an ordinary match and the viewer, a page is then under 1 MB
_MAX_EXTRAS_JSON = 12_000_000  # more would be slow to open, however well it packs
_MAX_MOVE_TEXT = 32_000_000  # characters in all moves; past that, each is shortened to an equal share
_MAX_VIEWS = 16  # an open lobby may have seated hundreds
_MAX_STEPS_IN_VIEWS = 1_000_000  # the organiser's page of a huge log goes without the seats' views


class _Allowance(NamedTuple):
    """Limits the extras, which are all the text besides moves and positions."""

    prints: int  # characters, for one seat in one round
    annotations: int  # notes, and also marks, for one seat in one round
    line: int  # characters of a refused message, its reason, a note or a message to a bot
    refusals: int  # refused messages in the match


_ALLOWANCES = [
    _Allowance(80_000, 2000, 20_000, 50_000),
    _Allowance(16_000, 500, 2000, 20_000),
    _Allowance(6000, 300, 500, 10_000),
    _Allowance(3000, 150, 300, 4000),
    _Allowance(1500, 50, 200, 1500),
    _Allowance(500, 10, 160, 500),
    _Allowance(100, 2, 120, 100),
]


class MatchView(NamedTuple):
    """A view is a match as some seats may see it. All views of a match have the same steps, one for one."""

    seats: list[int] | None  # whose prints and marks it has; None for the whole log
    timeline: Timeline


def pack_for(timeline: Timeline, audience: Readers) -> str:
    """Pack a match for `EVERYONE`, for seats such as `[1]`, or for the `ORGANISER`, who gets all views."""
    if "seat" in timeline.header:  # one side of a log holds nothing of the others
        own = timeline.header["seat"]
        audience = [own] if audience == ORGANISER or own in audience else EVERYONE
    most = min(_MAX_VIEWS, _MAX_STEPS_IN_VIEWS // len(timeline.steps))
    seats = range(len(timeline.names))[:most] if audience == ORGANISER else sorted(set(audience))
    views = [MatchView(None, timeline)] * (audience == ORGANISER)
    views += [MatchView([seat], seen_by(timeline, seat)) for seat in seats]
    return pack_views(views or [MatchView([], seen_by(timeline, PUBLIC))])


def pack_views(views: list[MatchView], is_live: bool = False) -> str:
    """Pack every move and position, with as much of the extras as fits."""
    for allowance in _ALLOWANCES:
        packer = _Packer(views, allowance)
        extras = packer.extras()
        if len(extras) <= _MAX_EXTRAS_PACKED:
            break
        if len(extras) <= _MAX_EXTRAS_JSON and len(_gzip(extras)) <= _MAX_EXTRAS_PACKED:
            break
    return b64encode(_gzip(packer.text(is_live))).decode()


def _gzip(text: str) -> bytes:
    return zlib_ng.compress(text.encode(errors="replace"), level=2, wbits=31)


def _json(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), check_circular=False)


class _Packer:
    """Writes views as text, within one allowance."""

    def __init__(self, views: list[MatchView], allowance: _Allowance) -> None:
        self._views = views
        self._timeline = timeline = views[0].timeline
        self._allowance = allowance
        self._trimmed = False
        self._frames: dict[str, int] = {}
        self._keeps_frames = bool(timeline.has_board or timeline.view)  # if not, captions spell them out
        self._move_length = self._longest_move_allowed()
        self._kept = self._kept_steps()
        self._turns = [
            [number, seat, *self._turn(self._source(seat).seat_rounds[number, seat])]
            for number, seat in timeline.seat_rounds
        ]

    def extras(self) -> str:
        """Return the part of `text` that a smaller allowance could shorten, to be measured."""
        steps = [seen.steps[index] for _, seen in self._views for index in self._kept]
        words = [self._words(step) for step in steps if not step.is_move]
        return _json([self._turns, words, [self._sent(step) for step in steps if step.sent]])

    def text(self, is_live: bool) -> str:
        timeline, seed = self._timeline, self._timeline.header["seed"]
        document = {
            "title": self._line(timeline.title),
            "seed": None if seed is None else str(seed),
            "map": self._line(timeline.header.get("map", "")),
            "bank": timeline.header.get("bank", 0) * timeline.header["limits"]["time_scale"] or None,
            "names": [self._line(name) for name in timeline.names],
            "hasWords": timeline.view is not None,
            "views": self._packed_views(),
            "turns": self._turns,
            "result": timeline.result and self._result(timeline.result),
        }
        document["notices"] = self._notices(is_live)
        # As lines, frames need no escaping, which would cost more than all the rest.
        return "\n".join([_json(document), *(frame.replace("\n", " ") for frame in self._frames)])

    def _source(self, seat: int) -> Timeline:
        """Find the view that has the most of what this seat wrote."""
        readers = (timeline for seats, timeline in self._views if seats is None or seat in seats)
        return next(readers, self._timeline)

    def _longest_move_allowed(self) -> int:
        lengths = [
            len(step.message)
            for _, seen in self._views
            for step in seen.steps
            if step.message and step.is_move
        ]
        return _MAX_MOVE_TEXT // (len(lengths) if sum(lengths) > _MAX_MOVE_TEXT else 1)

    def _kept_steps(self) -> list[int]:
        """List the steps to pack. Only refused messages are ever left out."""
        steps, most = self._timeline.steps, self._allowance.refusals
        if len(steps) <= most:
            return list(range(len(steps)))
        refused = [index for index in range(1, len(steps)) if self._is_only_a_refusal(index)]
        depths = {}  # the start and the end of each round, and then of the match, tell the most
        for _, group in groupby(refused, key=lambda index: steps[index].round):
            indices = list(group)
            for place, index in enumerate(indices):
                depths[index] = min(place, len(indices) - 1 - place), min(index, len(steps) - index)
        dropped = set(sorted(refused, key=depths.__getitem__)[most:])
        self._trimmed |= bool(dropped)
        return [index for index in range(len(steps)) if index not in dropped]

    def _is_only_a_refusal(self, index: int) -> bool:
        """Say whether the step is a refused message that brought no new position."""
        return self._timeline.steps[index].refusal is not None and all(
            seen.steps[index].frame == seen.steps[index - 1].frame for _, seen in self._views
        )

    def _packed_views(self) -> list[dict[str, Any]]:
        """Pack each view's steps. In a later view, a step that equals the first view's is null."""
        first, *others = ([self._step(seen.steps[index]) for index in self._kept] for _, seen in self._views)
        rest = [[None if a == b else a for a, b in zip(steps, first, strict=True)] for steps in others]
        pairs = zip(self._views, [first, *rest], strict=True)
        return [{"seats": view.seats, "steps": steps} for view, steps in pairs]

    def _step(self, step: Step) -> list[Any]:
        frame = step.frame if self._keeps_frames else None
        caption, message, refusal = self._words(step)
        return [
            step.round,
            step.seat,
            caption,
            frame and self._frames.setdefault(frame, len(self._frames)),
            message,
            refusal,
            step.repeats,
            step.sent and self._sent(step),
            int(step.verdict is not None),
        ]

    def _words(self, step: Step) -> list[str | None]:
        most = self._move_length if step.is_move else self._allowance.line
        return [text and self._clip(text, most) for text in (step.caption, step.message, step.refusal)]

    def _sent(self, step: Step) -> list[tuple[int, str]]:
        return [(seat, self._line(text)) for seat, text in self._some(step.sent, 128)]

    def _turn(self, turn: SeatRound) -> list[Any]:
        most = self._allowance.annotations
        notes = [self._line(note) for note in self._some(turn.notes, most)]
        marks = [[cell, *map(self._line, texts)] for cell, *texts in self._some(turn.marks, most)]
        prints = turn.prints and self._clip(turn.prints.replace("\r\n", "\n"), self._allowance.prints)
        return [turn.used, turn.limit, prints, notes, marks, turn.bank]

    def _result(self, result: dict[str, Any]) -> dict[str, Any]:
        players = [
            self._player((self._source(seat).result or result)["players"][seat])
            for seat in range(len(result["players"]))
        ]
        winners = winners_of([player["place"] for player in players])
        return {
            "headline": headline(result),
            "winner": result["winner"],
            "winners": winners,
            "players": players,
        }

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
            notices.append(
                "Long texts or refused messages were trimmed to keep this page small. The log has them."
            )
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
