"""Spells commands for the user's shell, so that what we print can be copied."""

import re
import shlex
import sys
from collections.abc import Iterable


def quoted(word: object) -> str:
    """Return the text that the user's shell reads as this one word."""
    return for_windows(str(word)) if sys.platform == "win32" else shlex.quote(str(word))


def command_line(words: Iterable[object]) -> str:
    return " ".join(map(quoted, words))


def for_windows(word: str) -> str:
    """Quote a word in the one way that cmd.exe and PowerShell share, which is with double quotes."""
    if re.fullmatch(r"[\w./\\:=+-]+", word):
        return word
    # The C runtime halves the backslashes before a quote, and reads two quotes as one.
    return '"' + re.sub(r'(\\+)(?="|\Z)', r"\1\1", word).replace('"', '""') + '"'
