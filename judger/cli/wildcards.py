"""Fills in the wildcards that the shell has left: all of them on Windows, and `bots/*,depth=2` anywhere."""

import glob
import os
import re
from collections.abc import Sequence

PARAMETERS = re.compile(r"(?=,\s*[\w.-]+=)")  # where those of a bot begin
# What follows one of these is text, or a place to write to.
_TAKEN_AS_TYPED = ("--note", "--token", "--server", "--nick", "--param", "--option", "--scheduler")
_PLACES = ("--out", "--html", "--feedback")


def filled_in(words: Sequence[str]) -> list[str]:
    """Return a command's words, with `~` and each pattern that matches files replaced, as a shell does."""
    filled = []
    for before, word in zip(["", *words], words, strict=False):
        if word.startswith("-") or before in _TAKEN_AS_TYPED:
            filled.append(word)
        else:
            filled += [_from_home(word)] if before in _PLACES else _matches(word)
    return filled


def _matches(word: str) -> list[str]:
    bot, *params = PARAMETERS.split(word)
    if os.path.lexists(word) or os.path.lexists(bot):
        return [word]
    name, path = re.split(r"(?<==)", bot, maxsplit=1) if "=" in bot else ("", bot)
    path = _from_home(path)
    paths = [path] if os.path.lexists(path) else sorted(glob.glob(path)) or [path]
    return [name + path + "".join(params) for path in paths]


def _from_home(path: str) -> str:
    return os.path.expanduser(path) if path.startswith(("~/", "~\\")) else path
