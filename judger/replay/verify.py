"""Runs a log through its referee again, and names the first difference."""

from collections import deque
from collections.abc import Iterator, Set
from typing import NamedTuple

from judger.errors import GameFault
from judger.games import ResolvedGame
from judger.match.past import SETUP, logged_event, round_name, start_event
from judger.text import one_line
from judger_logic import referee as seam
from judger_logic.matchlog import Record
from judger_logic.referee import Verdict

_COMMAND_RECORDS = ("send", "frame", "round", "refusal", "result")

_Logged = seam.Send | seam.Show | seam.Round | seam.Refuse | seam.Finish


class Finding(NamedTuple):
    status: str  # "verified", "different" or "unverifiable"
    text: str


def verified(events: int, is_whole: bool) -> Finding:
    extent = "and the result agree" if is_whole else "agree, as far as the log goes; it has no result"
    return Finding("verified", f"Verified: the replies to all {events} events {extent}.")


def contrast(logged: str, replayed: str) -> str:
    """Both texts, from just before the place where they part."""
    shared = next((i for i, (a, b) in enumerate(zip(logged, replayed, strict=False)) if a != b), len(logged))
    lead, start = (logged.partition(":")[0] + ": …", shared - 40) if shared > 70 else ("", 0)
    return (
        f"  the log has:      {one_line(lead + logged[start:], 160)}\n"
        f"  the referee says: {one_line(lead + replayed[start:], 160)}"
    )


def verify_referee(game: ResolvedGame, header: Record, records: Iterator[Record]) -> Finding:
    rerun = _Rerun(game._replace(is_under_test=True).referee(), has_views=header["version"] > 1)
    line, round_number, is_whole = 1, SETUP, False
    try:
        rerun.tell(start_event(header), 0.0)
        for line, record in enumerate(records, start=2):
            if difference := rerun.compare(record):
                where = f"line {line} ({round_name(round_number).lower()})"
                return Finding("different", f"The first difference is at {where}.\n{difference}")
            round_number = record["number"] if record["type"] == "round" else round_number
            is_whole = record["type"] == "result"
    except GameFault:
        return Finding("different", f"The first difference is at line {line}: the referee cannot take it.")
    return verified(rerun.events, is_whole)


class _Rerun:
    def __init__(self, referee: seam.Referee, has_views: bool) -> None:
        self.events = -1
        self._referee = referee
        self._has_views = has_views  # logs of format 1 have none
        self._expected: deque[_Logged] = deque()
        self._spoke: set[int] = set()
        self._listened: set[int] = set()
        self._failures: dict[int, str] = {}
        self._cause = "the start"

    def tell(self, event: seam.Event, now: float) -> None:
        self.events += 1
        if isinstance(event, seam.Message | seam.Failed):
            self._listened.discard(event.seat)
        if isinstance(event, seam.Message):
            self._spoke.add(event.seat)
        if isinstance(event, seam.Failed):
            self._failures.setdefault(event.seat, event.verdict)
        for command in self._referee.handle(event, now):
            if isinstance(command, seam.Listen):
                self._listened.add(command.seat)
            elif isinstance(command, seam.Ignore):
                self._listened.discard(command.seat)
            elif not isinstance(command, seam.SetTimer):
                self._expected.append(command)

    def compare(self, record: Record) -> str | None:
        event = logged_event(record)
        if event is None and record["type"] not in _COMMAND_RECORDS:
            return None
        logged = describe(record)
        unheard = isinstance(event, seam.Message) and event.seat not in self._listened
        if event is not None and not self._expected and not unheard:
            self._cause = logged
            self.tell(event, record["t"])
            return None
        replayed = "nothing more, or waits for someone else"
        if self._expected:
            replayed = describe(self._as_record(self._expected.popleft(), record))
        if replayed == logged:
            return None
        return f"  it comes after:   {one_line(self._cause, 200)}\n{contrast(logged, replayed)}"

    def _as_record(self, command: _Logged, logged: Record) -> Record:
        match command:
            case seam.Send(seat, body):
                text = body if isinstance(body, str) else body.decode(errors="replace")
                return {"type": "send", "seat": seat, "text": text}
            case seam.Show(frame, seats, public):
                by_seat = None if seats is None else {str(seat): seats[seat] for seat in seats}
                views = {"seats": by_seat, "public": public}
                return {"type": "frame", "text": frame, **(views if self._has_views else {})}
            case seam.Round(number):
                return {"type": "round", "number": number}
            case seam.Refuse(seat):
                return {"type": "refusal", "seat": seat}
        return result_record(command, self._failures, logged, self._spoke)


def result_record(finish: seam.Finish, failures: dict[int, str], logged: Record, spoke: Set[int]) -> Record:
    """What the `logged` result should be. Only it can tell that a seat died before it was ever asked."""
    claimed = enumerate(logged["result"]["players"] if logged["type"] == "result" else ())
    dead = {seat: one["verdict"] for seat, one in claimed if one["place"] is None and seat not in spoke}
    verdicts = {seat: verdict for seat, (verdict, _) in finish.verdicts.items()} | dead | failures
    places = seam.places_of(finish.scores, dead)
    players = [
        {"score": score + 0, "place": places[seat], "verdict": verdicts.get(seat, Verdict.OK)}
        for seat, score in enumerate(finish.scores)
    ]
    return {"type": "result", "result": {"winner": seam.winner_of(places), "players": players}}


def describe(record: Record) -> str:
    """All that must agree. A refusal's wording may improve between releases."""
    match record["type"]:
        case "send":
            return f"to seat {record['seat']}: {record['text']}"
        case "message":
            return f"from seat {record['seat']}: {record['text']}"
        case "frame":
            views = (f", {key}: {record[key]}" for key in ("seats", "public") if record.get(key) is not None)
            return f"position: {record['text']}{''.join(views)}"
        case "round":
            return f"round {record['number']} begins"
        case "refusal":
            return f"seat {record['seat']} is refused"
        case "result":
            players = ", ".join(
                f"{p['score']} {p['verdict']} in place {p['place']}" for p in record["result"]["players"]
            )
            return f"result: winner {record['result']['winner']}, {players}"
        case "timer":
            return f"the timer {record['name']} ends"
    return f"seat {record['seat']} {record['type']}"
