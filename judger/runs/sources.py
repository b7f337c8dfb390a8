"""Packs the source of a run's entrants for a plagiarism checker, with hints on who plays alike."""

import hashlib
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from judger.bots.files import MANIFEST, Files
from judger.bots.languages import language_of
from judger.bots.pack import is_launcher
from judger.bots.sdk import cpp_sdk_paths, python_sdk_paths, read_paths
from judger.bots.snapshot import Snapshot, Source, freeze, read_copy, read_source
from judger.errors import JudgerError
from judger.games import ResolvedGame
from judger.kits.starters import first_to_edit, starter_files, starter_languages
from judger.match.settings import Settings
from judger.runs.folder import copy_store
from judger.runs.probes import PROBES, Course, alike, probe
from judger.runs.results import Run
from judger.sandbox.disks import replace_file, windows_name
from judger.text import one_line
from judger.workers.tasks import Call, TaskResult

_LARGEST_SOURCE = 1 << 20  # bytes; a larger file is data
_README = """entrants/ has a folder for each entrant. Files that are just as judger or the game gave them are
left out, and so are binary files and those over 1 MB. starter/ has the starters, as base code. For JPlag:

    java -jar jplag.jar --language python3 --base-code starter entrants

What follows are hints, and never a verdict. Bots can play alike because they follow the same lecture, or
because both play perfectly. A copy that was changed, or that goes by the clock, may play otherwise.
Read the source, and ask the students.
"""

ProbeKey = tuple[str, int]  # a bot's identity, and the number of the game


class SourcePlan(NamedTuple):
    """What is to be packed, and the games to play first."""

    entrants: list[Snapshot]  # one whose files could not be read has no hash
    starters: dict[str, Files]  # by language
    given: set[bytes]  # the fingerprints of all files that every entrant was given
    samples: list[str]  # the identities of the bots that anyone may play like
    probes: dict[ProbeKey, Call]


def plan_sources(folder: Path, settings: Settings, scratch: Path, plays: bool = True) -> SourcePlan:
    """Plan the work for the run in `folder`. The game's samples are copied to `scratch`."""
    with closing((store := copy_store(folder)).db):
        run, game = Run(store), settings.game
        entrants = [bot.snapshot(folder.resolve()) for bot, _ in store.entered() if not bot.is_baseline]
    starters = {language: starter_files(game, language) for language in starter_languages(game)}
    plan = SourcePlan(entrants, starters, _given(game, starters), [], {})
    if not plays:
        return plan
    used = {_language(file.name) for bot in entrants if bot.hash for file in Path(bot.folder).rglob("*")}
    samples = {f"starter {language}": files for language, files in starters.items()}
    samples |= {name: read_source(Source(name, path.resolve())) for name, path in game.samples.items()}
    frozen = {
        name: freeze(name, files, scratch)
        for name, files in samples.items()
        if name == "random" or _language(first_to_edit(files)) in used
    }
    plan.samples.extend({bot.identity for bot in frozen.values()})
    built = [bot.snapshot(folder.resolve()) for bot in run.entrants if not bot.is_baseline]
    for bot in (*frozen.values(), *built):
        for number in range(PROBES):
            terms = (settings, bot, frozen.get("random"), run.plan.seats, run.seed, number)
            plan.probes[bot.identity, number] = Call(probe, terms)
    return plan


def _language(file: str) -> str | None:
    return language.name if (language := language_of(file)) else None


def _given(game: ResolvedGame, starters: Mapping[str, Files]) -> set[bytes]:
    kits = (read_paths(python_sdk_paths()), read_paths(cpp_sdk_paths()), game.lent_files())
    return {_fingerprint(content) for files in (*kits, *starters.values()) for content in files.values()}


def _fingerprint(content: bytes) -> bytes:
    """Hash a file, whatever an editor did to its line ends and spaces."""
    return hashlib.sha256(b"".join(content.removeprefix(b"\xef\xbb\xbf").split())).digest()


def write_sources(plan: SourcePlan, outcomes: Mapping[ProbeKey, TaskResult], out: Path) -> list[str]:
    """Write the zip, given what came of the plan's games. Return the hints that it holds, as lines."""
    draft, folders = out.with_name(f".{out.name}"), set[str]()
    same: dict[frozenset[bytes], list[Snapshot]] = defaultdict(list)  # by their own files
    empty, left_out = list[str](), list[str]()
    try:
        draft.unlink(missing_ok=True)
        with zipfile.ZipFile(draft, "x", zipfile.ZIP_DEFLATED) as archive:
            for language, files in plan.starters.items():
                for name, content in files.items():
                    archive.writestr(f"starter/{_portable(f'{language}/{name}')}", content)
            for bot in plan.entrants:
                every = read_copy(bot) if bot.hash else {}
                own = {name: one for name, one in every.items() if _is_own(name, one, plan.given)}
                text = {
                    name: one for name, one in own.items() if len(one) <= _LARGEST_SOURCE and b"\0" not in one
                }
                left_out += [f"{bot.name}: {name}" for name in own.keys() - text.keys() if _language(name)]
                folder, names = _unused(_portable(bot.name.replace("/", "_")), folders), set[str]()
                for name, content in text.items():
                    archive.writestr(f"entrants/{folder}/{_unused(_portable(name), names)}", content)
                if text:
                    same[frozenset(map(_fingerprint, own.values()))].append(bot)
                else:
                    empty.append(bot.name)
            hints = list(_hints(plan, outcomes, list(same.values()), empty))
            hints += _section("Source that is left out, as it is over 1 MB or not plain text", left_out)
            archive.writestr("README.txt", "\n".join([_README, *hints, ""]))
        replace_file(draft, out)
    finally:
        with suppress(OSError):
            draft.unlink()
    return hints


def _is_own(name: str, content: bytes, given: set[bytes]) -> bool:
    is_ours = name == MANIFEST or is_launcher(content) or _fingerprint(content) in given
    return bool(content.strip()) and not is_ours


def _portable(path: str) -> str:
    """Spell a path so that it unpacks on any system, and only where it should."""
    return "/".join(windows_name(one_line(part, 120)) or "_" for part in path.split("/"))


def _unused(name: str, taken: set[str]) -> str:
    """Return a name that differs from those `taken` in more than its capitals, and take it."""
    while name.casefold() in taken:
        folder, slash, last = name.rpartition("/")
        name = f"{folder}{slash}_{last}"
    taken.add(name.casefold())
    return name


def _section(heading: str, lines: Iterable[str]) -> list[str]:
    listed = [f"  {one_line(line, 2000)}" for line in sorted(lines)]
    return [f"{heading}:", *listed] if listed else []


def _hints(
    plan: SourcePlan, outcomes: Mapping[ProbeKey, TaskResult], groups: list[list[Snapshot]], empty: list[str]
) -> Iterator[str]:
    """Yield the hints. Each of the `groups` has the bots with one source."""

    def courses(identity: str) -> list[Course | None]:
        found = (outcomes.get((identity, number)) for number in range(PROBES))
        return [one if isinstance(one, Course) else None for one in found]

    named = {" = ".join(bot.name for bot in group): group for group in groups}
    played = {name: courses(group[0].identity) for name, group in named.items()}
    samples = [games for games in map(courses, plan.samples) if any(games)]
    copies = (name for name, group in named.items() if len(group) > 1)
    like = ", which plays just like a starter or a sample"
    yield from _section("The same source", (name + like * (played[name] in samples) for name in copies))
    if plan.probes:
        pairs = alike(played, samples)
        lines = (f"{first} and {second}, in {games} of {PROBES} games" for first, second, games in pairs)
        yield from _section("Other source, but the same moves", lines) or [
            "Of the bots that were compared, no two with other source play alike."
        ]
        failed = (name for name, games in played.items() if sum(map(bool, games)) < PROBES / 2)
        yield from _section("Not compared, as they finished too few of the games", failed)
        faults = {str(one).partition("\n")[0] for one in outcomes.values() if isinstance(one, JudgerError)}
        yield from _section("Some games could not be played", faults)
    else:
        yield "No games were played, so moves were not compared."
    yield from _section("No source of their own", empty)
