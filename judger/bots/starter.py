"""Gives a student one of a game's starter bots to edit."""

from collections.abc import Mapping
from pathlib import Path

from judger.bots.files import MANIFEST, Files, write_files
from judger.bots.languages import can_start
from judger.bots.pack import sdk_for
from judger.bots.snapshot import Source, read_source
from judger.errors import CallerError, parameter, writing_to

_STARTER = "starter"


def starters(samples: Mapping[str, Path]) -> dict[str, Path]:
    """List the starters by language. The sample `starter` is Python's, and `starter_cpp` is for `cpp`."""
    named = {name.partition("_"): path for name, path in samples.items()}
    return {language or "python": path for (first, _, language), path in named.items() if first == _STARTER}


def starter_files(samples: Mapping[str, Path], lent: Files, language: str | None = None) -> Files:
    """Return a starter's files, by default Python's or the only one's. `lent` is the game's own SDK."""
    known = starters(samples)
    if not known:
        raise CallerError("This game has no starter bot. docs/protocols.md says how to write a bot.")
    language = language or (min(known) if len(known) == 1 else "python")
    if language not in known:
        advice = f"Choose another {parameter('lang')}: {', '.join(known)}."
        raise CallerError(f"This game has no starter bot in {language}. {advice}")
    files = read_source(Source(_STARTER, known[language].resolve()))
    # Headers come along, so that an editor and a plain `make` find them.
    return files if language == "python" else sdk_for(files, lent) | files


def write_starter(files: Files, folder: Path) -> Path:
    """Write the starter, and return the file to edit first."""
    with writing_to(folder, "folder"):
        if taken := [name for name in files if (folder / name).exists()]:
            raise CallerError(f"{folder / taken[0]} exists already. Name a new folder.")
        write_files(files, folder)
    entries = (name for name, content in files.items() if can_start(name, content))
    return folder / min(
        entries, key=lambda name: (name.count("/"), "main" not in name.lower()), default=MANIFEST
    )
