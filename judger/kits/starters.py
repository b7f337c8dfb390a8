"""Gives a student a game's starter to edit: the game's own if it has one, and otherwise a generated kit."""

from pathlib import Path

from judger.bots.files import MANIFEST, Files, write_files
from judger.bots.languages import can_start
from judger.bots.pack import sdk_for
from judger.bots.snapshot import Source, read_source
from judger.errors import CallerError, parameter, writing_to
from judger.games.game import ResolvedGame
from judger.kits.declared import declared_by
from judger.kits.generate import generate_kit
from judger.kits.languages import LANGUAGES
from judger.kits.page import protocol_page
from judger.sandbox.runtime import Runtime

_STARTER = "starter"


def own_starters(game: ResolvedGame) -> dict[str, Path]:
    """List the game's own by language. The sample `starter` is Python's, and `starter_cpp` is for `cpp`."""
    named = {name.partition("_"): path for name, path in game.samples.items()}
    return {language or "python": path for (first, _, language), path in named.items() if first == _STARTER}


def starter_languages(game: ResolvedGame, runtime: Runtime | None = None) -> list[str]:
    """List the languages in which the game has a starter, but for those whose tools `runtime` lacks."""
    known = dict.fromkeys([*(LANGUAGES if declared_by(game) else ()), *own_starters(game)])
    lacking = {name for name, one in LANGUAGES.items() if runtime and not all(map(runtime.find, one.tools))}
    return [name for name in known if name not in lacking]


def starter_files(game: ResolvedGame, language: str | None = None) -> Files:
    """Return a starter's files, by default Python's or the only one's."""
    known = starter_languages(game)
    if not known:
        raise CallerError(
            "This game has no starter bot, and declares no messages from which to make one "
            "(as `MESSAGES` in its messages.py). "
            "docs/protocols.md says how to write a bot."
        )
    language = language or (known[0] if len(known) == 1 else "python")
    if language not in known:
        advice = f"Choose another {parameter('lang')}: {', '.join(known)}."
        raise CallerError(f"This game has no starter bot in {language}. {advice}")
    if path := own_starters(game).get(language):
        files = read_source(Source(_STARTER, path.resolve()))
        # Headers come along, so that an editor and a plain `make` find them.
        return files if language == "python" else sdk_for(files, game.lent_files()) | files
    declared = declared_by(game)
    assert declared
    return generate_kit(declared, game.title, language) | {"PROTOCOL.md": str(protocol_page(game)).encode()}


def write_starter(files: Files, folder: Path) -> Path:
    """Write the starter, and return the file to edit first."""
    with writing_to(folder, "folder"):
        if taken := [name for name in files if (folder / name).exists()]:
            raise CallerError(f"{folder / taken[0]} exists already. Name a new folder.")
        write_files(files, folder)
    return folder / first_to_edit(files)


def first_to_edit(files: Files) -> str:
    entries = [language.entry for language in LANGUAGES.values() if language.entry in files]
    entries = entries or [name for name, content in files.items() if can_start(name, content)]
    return min(entries, key=lambda name: (name.count("/"), "main" not in name.lower()), default=MANIFEST)
