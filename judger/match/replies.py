"""Puts a game's commands and a log's records into the same words, so that the two can be compared."""

from collections.abc import Mapping, Set

from judger_logic.matchlog import Record, sent_bytes
from judger_logic.referee import Command, Finish, Refuse, Round, Send, Show, Verdict, places_of, winner_of


def as_record(command: Command) -> Record | None:
    """Make the record that a log has for a command, without its time. Some commands have none."""
    match command:
        case Send(seat, body):
            return {"type": "send", "seat": seat, "text": body if isinstance(body, str) else _spelled(body)}
        case Show(frame, seats, public):
            by_seat = None if seats is None else {str(seat): seats[seat] for seat in seats}
            return {"type": "frame", "text": frame, "seats": by_seat, "public": public}
        case Round(number):
            return {"type": "round", "number": number}
        case Refuse(seat, code, reason):
            return {"type": "refusal", "seat": seat, "code": code, "reason": reason}
    return None


def result_record(finish: Finish, failures: Mapping[int, str], spoke: Set[int], logged: Record) -> Record:
    """Work out the result's record. Only the `logged` one can tell that a seat died before it was asked."""
    claimed = enumerate(logged["result"]["players"] if logged["type"] == "result" else ())
    dead = {seat: one["verdict"] for seat, one in claimed if one["place"] is None and seat not in spoke}
    verdicts = {seat: verdict for seat, (verdict, _) in finish.verdicts.items()} | dead | dict(failures)
    places = places_of(finish.scores, dead)
    players = [
        {"score": score, "place": places[seat], "verdict": verdicts.get(seat, Verdict.OK)}
        for seat, score in enumerate(finish.scores)
    ]
    return {"type": "result", "result": {"winner": winner_of(places), "players": players}}


def describe(record: Record, with_views: bool) -> str:
    """Put into words all of a record that must agree. A refusal's wording may improve between releases."""
    match record["type"]:
        case "send":
            text = _spelled(sent_bytes(record)) if "base64" in record else record["text"]
            return f"to seat {record['seat']}: {text}"
        case "message":
            return f"from seat {record['seat']}: {record['text']}"
        case "frame":
            views = [key for key in ("seats", "public") if with_views and record.get(key) is not None]
            return f"position: {record['text']}" + "".join(f", {key}: {record[key]}" for key in views)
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


def _spelled(body: bytes) -> str:
    return body.decode(errors="backslashreplace")
