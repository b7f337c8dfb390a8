"""A game as the rest of judger knows it, whatever its origin."""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple, cast

import sample_bots
from judger.bots.cache import cached
from judger.bots.files import Files, write_files
from judger.bots.snapshot import Snapshot, content_hash, freeze, read_copy, read_snapshot
from judger.errors import CallerError
from judger.games.code import load_declaration, load_module
from judger.games.guard import GuardedReferee
from judger.games.view import GuardedView
from judger.games.watch import BUILT_IN, is_shipped, run_game_code
from judger_logic.games import Client, Game, Option
from judger_logic.referee import Audience, Referee

LENT_PACKAGE = "judger_game"  # bots import what a game lends them under this name
SAMPLES = "samples"
RULES_PAGE = "rules.md"


class ResolvedGame(NamedTuple):
    """Plain data that can be pickled. Only `declaration` and the methods that use it run the game's code."""

    name: str
    title: str
    version: str  # of the rules: results are comparable only while it is the same
    seats: range
    options: Mapping[str, Option] | None  # None: an outside logic that declares nothing, and takes any
    folder: str
    hash: str | None = None  # of the frozen copy in `folder`; None for a game that comes with judger
    is_logic: bool = False
    lends: tuple[str, ...] = ()
    open_lobby: bool = False
    varies_rematches: bool = False
    same_deal: bool = False  # the games of a set share one seed
    # Who sees an outside logic's traffic. A referee says so in code.
    logic_frames: Audience = Audience.SENDER
    logic_messages: Audience = Audience.SENDER
    is_under_test: bool = False  # then even a game that comes with judger has its commands checked

    @property
    def is_built_in(self) -> bool:
        return self.hash is None

    @property
    def has_openings(self) -> bool:
        return "opening" in (self.options or {})

    def check_seats(self, count: int) -> None:
        if count not in (seats := self.seats):
            allowed = f"{seats[0]} to {seats[-1]}" if len(seats) > 1 else str(seats[0])
            allowed = " or ".join(map(str, seats)) if seats.step > 1 else allowed
            raise CallerError(f"A match of {self.name} takes {allowed} bots, not {count}.")

    # Its files.

    @property
    def samples(self) -> dict[str, Path]:
        """The bots that `sample:NAME` means. `starter` and `starter_LANGUAGE` are for `judger new`."""
        shipped = Path(sample_bots.__file__).with_name(self.name) if self.is_built_in else None
        folder = shipped if shipped and shipped.is_dir() else Path(self.folder, SAMPLES)
        paths = sorted(folder.glob("[!_.]*"))
        return {path.stem: path for path in paths if path.is_dir() or path.suffix in (".py", ".cpp")}

    @property
    def rules_page(self) -> Path | None:
        """The rules for players, in Markdown."""
        pages = [Path(self.folder, RULES_PAGE)]
        if self.is_built_in:  # in a source tree; a wheel has it in the game's folder
            pages.append(BUILT_IN.parent.with_name("docs") / f"{self.name}.md")
        return next((page for page in pages if page.is_file()), None)

    @property
    def has_board(self) -> bool:
        return os.path.isfile(os.path.join(self.folder, "board.js"))

    @property
    def has_menu(self) -> bool:
        """Whether a person can play it by hand."""
        return not self.is_logic and os.path.isfile(os.path.join(self.folder, "menu.py"))

    def board_files(self, suffix: str) -> list[Path]:
        """The viewer's `.js` or `.css` files: by name, but board.js last, since it uses the others."""
        files = [path for path in Path(self.folder).glob(f"*{suffix}") if self.is_board_file(path.name)]
        return sorted(files, key=lambda file: (file.stem == "board", file.name)) if self.has_board else []

    def is_board_file(self, name: str) -> bool:
        # An outside logic may itself be written in JavaScript.
        is_candidate = "/" not in name and (name.startswith("board") or not self.is_logic)
        return is_candidate and name.endswith((".js", ".css"))

    def lent_files(self) -> Files:
        """What bots may import or include, by its names beside a bot."""
        return dict(_lent_files(self.folder, self.lends)) if self.lends else {}

    def lent_folder(self) -> Path | None:
        """A folder of `lent_files`, for a bot's import and include paths."""
        if not (files := self.lent_files()):
            return None
        return cached("lent", content_hash(files), lambda draft: write_files(files, draft))

    # Its frozen copy, which a run keeps and a cluster ships.

    @property
    def copy(self) -> Snapshot | None:
        return Snapshot(self.name, self.hash, self.folder) if self.hash else None

    @property
    def logic(self) -> Snapshot | None:
        """The program to build and start, if the game is one."""
        return self.copy if self.is_logic else None

    def found_in(self, parent: Path) -> "ResolvedGame":
        """The game whose copy is `parent`/HASH, as on another machine or in a run that was moved."""
        return self._replace(folder=str(parent / self.hash if self.hash else BUILT_IN / self.name))

    def kept_in(self, parent: Path) -> "ResolvedGame":
        """Like `found_in`, but makes the copy first."""
        if self.copy:
            freeze(self.name, read_copy(self.copy), parent)
        return self.found_in(parent.resolve())

    def as_json(self) -> dict[str, Any]:
        """For a store, which should compare games by `identity`."""
        options = {
            name: [option.default, _range_as_json(option.allowed), option.help]
            for name, option in (self.options or {}).items()
        }
        stored = self._asdict()
        del stored["is_under_test"]
        return stored | {
            "seats": _range_as_json(self.seats),
            "options": self.options and options,
            "folder": "",
        }

    @staticmethod
    def from_json(stored: Mapping[str, Any], parent: Path) -> "ResolvedGame":
        """The game as it was stored, with its copy under `parent`. It runs none of the game's code."""
        options = stored["options"] and {
            name: Option(default, range(*allowed), help)
            for name, (default, allowed, help) in stored["options"].items()
        }
        game = ResolvedGame(**stored)._replace(
            seats=range(*stored["seats"]),
            options=options,
            lends=tuple(stored["lends"]),
            logic_frames=Audience(stored["logic_frames"]),
            logic_messages=Audience(stored["logic_messages"]),
        )
        return game.found_in(parent)

    @property
    def identity(self) -> str:
        """Equal for games whose results may be pooled. A folder may be renamed, as its version is a hash."""
        return self.version if self.hash else f"{self.name} {self.version}"

    # Its code.

    def declaration(self) -> Game:
        if self.is_logic:
            raise CallerError(f"{self.name} is an outside logic. Name a game with a referee.py for this.")
        return load_declaration(self.name, self.folder)

    def referee(self) -> GuardedReferee:
        """A new one, for one match. Whatever it does wrong is raised as a `GameFault`."""
        return self._guarded(self.declaration().referee)

    def referee_at(self, frames: Sequence[str]) -> GuardedReferee | None:
        """One that awaits a move in the last of the frames that a seat has seen, if the game can make it."""
        if self.is_logic or (make := self.declaration().referee_at) is None:
            return None
        return self._guarded(lambda: make(frames), self.seats[-1])

    def _guarded(self, make: Callable[[], Referee], seats: int = 0) -> GuardedReferee:
        is_trusted = is_shipped(self.folder) and not self.is_under_test  # checks cost a third of the rules
        return GuardedReferee(self.name, self.folder, make, seats, is_trusted)

    def module(self, name: str) -> ModuleType | None:
        """One of its optional Python files. An outside logic's never run outside the sandbox."""
        return None if self.is_logic else load_module(self.name, self.folder, name)

    def view(self) -> GuardedView | None:
        module = self.module("view")
        return GuardedView(self.name, self.folder, module) if module else None

    def client(self) -> Client | None:
        return cast(Client | None, self.module("client"))

    def audience_of(self, message: str) -> Audience:
        """Who may learn what an accepted message did."""
        declared = self.logic_messages if self.is_logic else self.declaration().messages
        if callable(declared):
            return run_game_code(self.name, self.folder, lambda: Audience(declared(message)))
        return declared


@lru_cache(maxsize=8)  # it is asked for each seat of each match
def _lent_files(folder: str, lends: tuple[str, ...]) -> Files:
    return {
        f"{LENT_PACKAGE}/{name}": content
        for name, content in read_snapshot(folder).items()
        if any(Path(name).is_relative_to(lent) for lent in lends)
    }


def _range_as_json(numbers: range) -> list[int]:
    return [numbers.start, numbers.stop, numbers.step]
