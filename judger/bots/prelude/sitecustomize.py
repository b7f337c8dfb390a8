"""Runs in a Python bot's process before its first line, because it lies on the bot's PYTHONPATH.

It imports nothing that Python has not loaded already, so it costs a bot next to no time.
"""

import os
import sys

_steps = os.environ.pop("JUDGER_PRELUDE", "").split()

# A pool sizes itself by this, and only from 3.13 can Python be told otherwise.
os.cpu_count = lambda: 1


class _Utime:
    """Make `os.utime` fail on a missing path. In a sandbox it may not, and `Path.touch` then makes no file.

    This is no function, as an old `pathlib` would turn that into a method.
    """

    real = staticmethod(os.utime)

    def __call__(self, path, times=None, **options):  # type: ignore[no-untyped-def]
        os.stat(path, **{name: value for name, value in options.items() if name != "ns"})
        self.real(path, times, **options)


os.utime = _Utime()

if "JUDGER_SHM" in os.environ:
    __import__("judger_shm")

if "debug" in _steps:
    __import__("judger_breakpoint").take_clocks()

if "seed" in _steps:
    __import__("judger_seed").seed_on_import(int(os.environ["JUDGER_SEED"]))

if _steps and os.linesep != "\n":
    for _stream in (sys.stdin, sys.stdout, sys.stderr):
        _stream.reconfigure(newline="\n")  # type: ignore[union-attr]

if "claim" in _steps:
    # Python has not yet put the bot's folder on the path, and a packed bot brings its own SDK.
    sys.path.insert(0, os.getcwd())
    __import__("judger_sdk.connection").connection.claim_stdout()
    del sys.path[0]
elif "lines" in _steps:
    # An answer in lines then needs no flush, and a stray print shows as the cause and not as a timeout.
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
