"""Runs in a Python bot's process before its first line, because it lies on the bot's PYTHONPATH."""

import os
import sys

_steps = os.environ.pop("JUDGER_PRELUDE", "").split()

if "seed" in _steps:
    import random

    random.seed(int(os.environ["JUDGER_SEED"]))

if "claim" in _steps:
    # Python has not yet put the bot's folder on the path, and a packed bot brings its own SDK.
    sys.path.insert(0, os.getcwd())
    __import__("judger_sdk.connection").connection.claim_stdout()
    del sys.path[0]
elif "lines" in _steps:
    # A stray print then shows at once, as the cause, and not later as a timeout.
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
