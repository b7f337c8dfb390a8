"""What one seat, or the public, may see of a match. Each part is left out unless it is known to be safe."""

from dataclasses import replace

from judger.replay.timeline import NEW_POSITION, SeatRound, Step, Timeline
from judger_logic.matchlog import Record
from judger_logic.referee import Audience

PUBLIC = None  # in place of a seat
HIDDEN_FAULT = "The cause is in the whole log."
UNSEEN_MESSAGE = "sends a message"


def seen_by(timeline: Timeline, seat: int | None) -> Timeline:
    """A new timeline for a seat or for `PUBLIC`. It has the same steps, one for one."""
    steps, frame = [], None
    for step in timeline.steps:
        if step.show:
            frame = frame_for(timeline, step, seat) or frame
        steps.append(_step_for(timeline, step, seat, frame))
    return replace(
        timeline,
        header=header_for(timeline.header, seat),
        steps=steps,
        seat_rounds={
            key: own if key[1] == seat else SeatRound(used=own.used, limit=own.limit)
            for key, own in timeline.seat_rounds.items()
        },
        result=timeline.result and result_for(timeline.result, seat),
        fault=timeline.fault and HIDDEN_FAULT,
    )


def header_for(header: Record, seat: int | None) -> Record:
    players = [
        player if number == seat else player | {"hash": None, "params": {}}
        for number, player in enumerate(header["players"])
    ]
    return header | {"seed": None, "players": players}


def result_for(result: Record, seat: int | None) -> Record:
    players = [
        player if number == seat else player | {"detail": "", "unread_params": []}
        for number, player in enumerate(result["players"])
    ]
    # Hidden positions could be guessed and checked against the fingerprint.
    return result | {"seed": None, "fingerprint": "", "players": players}


def frame_for(timeline: Timeline, step: Step, seat: int | None) -> str | None:
    """The position that this step shows to the seat, if any."""
    if step.show is None:
        return None
    if timeline.header["logic"] and "seat" not in timeline.header:
        audience = timeline.game.logic_frames if timeline.game else Audience.SENDER
        return step.show.frame if _includes(audience, seat) else None
    return step.show.seen_by(seat)


def caption_for(timeline: Timeline, step: Step, seat: int | None) -> str:
    if seat is not None and seat in (step.seat, timeline.header.get("seat")):
        return step.caption
    match step.kind:
        case "message":
            return step.caption if _includes(step.audience, seat) else UNSEEN_MESSAGE
        case "failed":
            return step.verdict or ""
        case "frame" if not timeline.view and not timeline.has_board:  # the caption is the frame itself
            return frame_for(timeline, step, seat) or NEW_POSITION
        case "frame" if step.show and frame_for(timeline, step, seat) != step.show.frame:
            return NEW_POSITION
        case "logic_stderr":
            return "The logic prints"
    return step.caption


def _step_for(timeline: Timeline, step: Step, seat: int | None, frame: str | None) -> Step:
    is_own = seat is not None and step.seat == seat
    return Step(
        step.round,
        step.time,
        caption_for(timeline, step, seat),
        frame,
        step.seat,
        message=step.message if is_own else None,  # even an accepted one may have keys that the game ignores
        refusal=step.refusal if is_own else step.refusal and "",  # reasons quote the message
        repeats=step.repeats,
        sent=step.sent and [sent for sent in step.sent if sent[0] == seat],
        kind=step.kind,
        verdict=step.verdict,
    )


def _includes(audience: Audience, seat: int | None) -> bool:
    return audience == Audience.PUBLIC or (audience == Audience.PLAYERS and seat is not None)
