"""What one seat, or the public, may see of a match. Each part is left out unless it is known to be safe."""

from dataclasses import replace

from judger.errors import GameFault
from judger.games import logged_kind
from judger.replay.timeline import NEW_POSITION, SeatRound, Step, Timeline, describe_step
from judger_logic.matchlog import Record
from judger_logic.referee import Show

PUBLIC = None  # in place of a seat
HIDDEN_FAULT = "The cause is in the whole log."
UNSEEN_MESSAGE = "sends a message"


def seen_by(timeline: Timeline, seat: int | None) -> Timeline:
    """Make a new timeline for a seat or for `PUBLIC`. It has the same steps, one for one."""
    steps = []
    frame: str | None = None
    whole: str | None = None
    for step in timeline.steps:
        before, saw_all = frame, frame == whole
        if step.show:
            frame, whole = frame_for(timeline, step.show, seat) or frame, step.frame
        caption = _caption_for(timeline, step, seat)
        if step.is_described and caption is step.caption and not (saw_all and frame == whole):
            caption = _describe_again(timeline, step, before, frame)
        steps.append(_step_for(step, seat, caption, frame))
    return replace(
        timeline,
        header=header_for(timeline.header, seat),
        steps=steps,
        seat_rounds={
            key: own if key[1] == seat else SeatRound(used=own.used, limit=own.limit, bank=own.bank)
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
    shown = {key: value for key, value in header.items() if key != "map_text"}
    return shown | {"seed": None, "players": players}


def result_for(result: Record, seat: int | None) -> Record:
    players = [
        player if number == seat else player | {"detail": "", "unread_params": []}
        for number, player in enumerate(result["players"])
    ]
    # Hidden positions could be guessed and checked against the fingerprint.
    return result | {"seed": None, "fingerprint": "", "players": players}


def frame_for(timeline: Timeline, show: Show, seat: int | None) -> str | None:
    """Return the position as it is shown to the seat, if it is shown at all."""
    if "seat" in timeline.header:  # one seat's side, which holds only what that seat may see
        return show.seen_by(seat)
    if timeline.game:
        return timeline.game.frame_seen_by(show, seat)
    # A referee's frames say who may see them. An outside logic's are secret until it says otherwise.
    return show.seen_by(seat) if logged_kind(timeline.header) == "game" else None


def _caption_for(timeline: Timeline, step: Step, seat: int | None) -> str:
    if seat is not None and seat in (step.seat, timeline.header.get("seat")):
        return step.caption
    match step.kind:
        case "message":
            return step.caption if step.audience.includes(seat) else UNSEEN_MESSAGE
        case "failed":
            return step.verdict or ""
        case "frame" if step.show and not timeline.view and not timeline.has_board:  # it spells the frame
            return frame_for(timeline, step.show, seat) or NEW_POSITION
        case "logic_stderr":
            return "The logic prints"
    return step.caption


def _describe_again(timeline: Timeline, step: Step, before: str | None, after: str | None) -> str:
    """Describe a step from the frames that the reader sees, since whole ones may give a secret away."""
    assert timeline.view
    try:
        return describe_step(timeline.view, step, before, after)
    except GameFault:  # it needs what is hidden
        return NEW_POSITION if step.kind == "frame" else UNSEEN_MESSAGE


def _step_for(step: Step, seat: int | None, caption: str, frame: str | None) -> Step:
    is_own = seat is not None and step.seat == seat
    return Step(
        step.round,
        step.time,
        caption,
        frame,
        step.seat,
        message=step.message if is_own else None,  # even an accepted one may have keys that the game ignores
        refusal=step.refusal if is_own else step.refusal and "",  # reasons quote the message
        repeats=step.repeats,
        sent=step.sent and [sent for sent in step.sent if sent[0] == seat],
        kind=step.kind,
        verdict=step.verdict,
    )
