"""`breakpoint()` under `judger debug`. A bot's stdin and stdout carry frames, so pdb gets the user's."""

import os
import pdb
import sys
from functools import cache
from typing import TextIO


@cache
def _terminal() -> tuple[TextIO, TextIO]:
    keyboard, screen = map(int, os.environ["JUDGER_DEBUG_FDS"].split())
    return os.fdopen(keyboard), os.fdopen(screen, "w", buffering=1)


def stop(header: str | None = None) -> None:
    if os.path.exists(os.environ["JUDGER_DEBUG_SWITCH"]):
        keyboard, screen = _terminal()
        debugger = pdb.Pdb(stdin=keyboard, stdout=screen, nosigint=True)
        if header:
            debugger.message(header)
        debugger.set_trace(sys._getframe(1))
