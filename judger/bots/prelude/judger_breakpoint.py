"""`breakpoint()` under `judger debug`. A bot's stdin and stdout carry frames, so pdb gets the user's."""

import os
import pdb
import sys
from functools import cache
from typing import TextIO


class _Debugger(pdb.Pdb):
    def set_quit(self) -> None:
        os._exit(130)  # as after Ctrl-C, and with no traceback


@cache
def _terminal() -> tuple[TextIO, TextIO]:
    keyboard, screen = map(int, os.environ["JUDGER_DEBUG_FDS"].split())
    return os.fdopen(keyboard), os.fdopen(screen, "w", buffering=1)


def stop(header: str | None = None) -> None:
    if os.path.exists(os.environ["JUDGER_DEBUG_SWITCH"]):
        keyboard, screen = _terminal()
        debugger = _Debugger(stdin=keyboard, stdout=screen, nosigint=True)
        if header:
            debugger.message(header)
        debugger.set_trace(sys._getframe(1))
