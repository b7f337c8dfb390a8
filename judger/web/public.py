"""Takes out of a timeline all that a bot wrote, which leaves what the game made of it."""

from judger.replay.timeline import Step, Timeline


def remove_secrets(timeline: Timeline) -> None:
    timeline.header["seed"] = None
    if timeline.fault is not None:
        timeline.fault = "the cause is in the log."
    for step in timeline.steps:
        step.caption = _public_caption(step, by_game=timeline.view is not None)
        step.message = None  # even an accepted one may have keys that the game ignores
        step.refusal = step.refusal and ""  # reasons quote the message
        step.sent = []  # an outside logic may echo it
    for seat_round in timeline.seat_rounds.values():
        seat_round.prints, seat_round.annotations = "", []
    for player in timeline.result["players"] if timeline.result else ():
        player["detail"] = ""


def _public_caption(step: Step, by_game: bool) -> str:
    if step.message is None:
        return step.caption.partition(":")[0]  # of a failure, only the verdict
    if by_game and step.refusal is None and not _quotes(step.caption, step.message):
        return step.caption
    return "sends a message"


def _quotes(caption: str, message: str) -> bool:
    """Free text, such as chat, runs to the end of its message. A number there is a move."""
    return any(word in caption.split() and not word.isdigit() for word in message.rsplit(maxsplit=1)[-1:])
