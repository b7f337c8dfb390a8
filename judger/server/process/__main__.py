"""Starts the ladder process. Any error ends it, and `judger serve` starts another, from the database."""

import os
import sys
import threading
import traceback
from contextlib import suppress

import django
from django.db import InterfaceError, OperationalError

from judger.errors import JudgerError
from judger.sandbox.interrupts import interruptible


def _end_with_the_server() -> None:
    os.read(0, 1)  # only the server holds the other end, and never writes
    os._exit(1)


def main(jobs: str, scheduler: str) -> None:
    threading.Thread(target=_end_with_the_server, daemon=True).start()
    # The server reads why we ended from our stdout, which a game's prints must not reach.
    last_words = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    try:
        with suppress(SystemExit), interruptible():  # being told to stop is no fault
            django.setup()
            from judger.server.process.loop import run

            run(int(jobs) or None, scheduler or None)
    except Exception as error:
        is_outside = isinstance(error, JudgerError | OSError | OperationalError | InterfaceError)
        print((str(error) if is_outside else traceback.format_exc())[-3000:], file=last_words, flush=True)
        sys.exit(1)


main(*sys.argv[1:])
