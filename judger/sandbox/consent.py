"""Remembers whether the user lets their own bots run with no sandbox, on a machine where none works."""

from pathlib import Path

from judger.errors import JudgerFault, parameter
from judger.sandbox import choose_sandbox
from judger.sandbox.machine import config_folder

_YES, _NO = b"yes", b"no"


def answer_file() -> Path:
    return config_folder() / "own-bots-without-sandbox"


def remembered() -> bool | None:
    """Return the user's answer, or None if there is none."""
    try:
        return {_YES: True, _NO: False}.get(answer_file().read_bytes().strip())
    except OSError:
        return None


def remember(answer: bool) -> None:
    answer_file().parent.mkdir(parents=True, exist_ok=True)
    answer_file().write_bytes((_YES if answer else _NO) + b"\n")


def can_confine() -> bool:
    try:
        choose_sandbox("auto")
    except JudgerFault:
        return False
    return True


def require(are_own: bool) -> None:
    """Refuse bots that no sandbox can hold here, unless they are the user's own and the user allows that."""
    if (are_own and remembered()) or can_confine():
        return
    refusal = f"This machine has no sandbox, so pass {parameter('sandbox')} none if you trust these bots."
    if not are_own:
        raise JudgerFault(f"{refusal} Other people's bots always need that.")
    if remembered() is False:
        raise JudgerFault(f"{refusal} To be asked again about your own, delete {answer_file()}")
    choose_sandbox("auto")


def for_own_bots(sandbox: str) -> str:
    """Return the choice of sandbox for bots that the user wrote, which is `none` where they allowed that."""
    return "none" if sandbox == "auto" and remembered() and not can_confine() else sandbox
