"""A game as the rest of judger knows it, whatever its origin."""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, NamedTuple, cast

import sample_bots
from judger.bots.cache import cached
from judger.bots.files import Files, write_files
from judger.bots.manifest import LENGTHS
from judger.bots.snapshot import Snapshot, content_hash, freeze, read_copy, read_snapshot
from judger.errors import CallerError
from judger.games.code import load_declaration, load_module
from judger.games.guard import GuardedReferee
from judger.games.maps import map_files
from judger.games.view import GuardedView
from judger.games.watch import BUILT_IN, is_shipped, run_game_code
from judger_logic.games import Client, Game, Option
from judger_logic.referee import Audience, OptionValue, Referee, Show

if TYPE_CHECKING:
    from judger.games.grid import Grid

LENT_PACKAGE = "judger_game"  # bots import what a game lends them under this name
SAMPLES = "samples"
PICTURES = "pictures"  # of the rules page
RULES_PAGE = "rules.md"
GRID_FILE = "board.toml"
HASH = "[0-9a-f]{32}"


class ResolvedGame(NamedTuple):
    """A game with a referee in Python. `OutsideLogic` is the other kind, and overrides what differs.

    It is plain data that can be pickled. Only `declaration` and the methods that use it run the game's code.
    """

    name: str
    title: str
    version: str  # of the rules: results are comparable only while it is the same
    seats: range
    options: Mapping[str, Option] | None  # None: an outside logic that declares nothing, and takes any
    folder: str
    hash: str | None = None  # of the frozen copy in `folder`; None for a game that comes with judger
    lends: tuple[str, ...] = ()
    open_lobby: bool = False
    varies_rematches: bool = False
    same_deal: bool = False  # the games of a set share one seed
    framing: str = LENGTHS  # of its bots' messages, unless a bot declares its own
    answers: tuple[str, ...] = ()  # how a line starts if it is an answer; with none, every line is
    rank_by: str = "place"  # or "score"; `ranks_by_score` also knows of matches with one seat
    bank: float = 0.0  # the seconds with which each seat's bank starts
    maps: str | None = None  # the folder of its own maps; None if it takes no map
    # Who sees an outside logic's traffic. A referee says so in code.
    logic_frames: Audience = Audience.SENDER
    logic_messages: Audience = Audience.SENDER
    is_under_test: bool = False  # then even a game that comes with judger is not trusted

    @staticmethod
    def of(declared: Game, name: str, folder: str, key: str | None) -> "ResolvedGame":
        """Make the game that a referee.py declares."""
        return ResolvedGame(
            name,
            declared.title,
            str(declared.version),
            declared.seats,
            {name: plain_option(*option) for name, option in declared.options.items()},
            folder,
            key,
            lends=tuple(declared.lends),
            open_lobby=bool(declared.open_lobby),
            varies_rematches=bool(declared.varies_rematches),
            same_deal=declared.same_deal,
            framing=declared.framing,
            answers=tuple(declared.answers),
            rank_by=declared.rank_by,
            bank=float(declared.bank),
            maps=declared.maps,
        )

    @property
    def kind(self) -> str:
        """The option that names a game of this kind, which is "game" or "logic"."""
        return "game"

    @property
    def programs(self) -> tuple[Snapshot, ...]:
        """The programs that the game needs built before a match."""
        return ()

    @property
    def is_built_in(self) -> bool:
        return self.hash is None

    @property
    def has_openings(self) -> bool:
        return "opening" in (self.options or {})

    def ranks_by_score(self, seats: int) -> bool:
        """Whether matches of so many seats rate bots by their mean score, and not by their places."""
        return self.rank_by == "score" or seats == 1

    def check_seats(self, count: int) -> None:
        if count not in (seats := self.seats):
            allowed = f"{seats[0]} to {seats[-1]}" if len(seats) > 1 else str(seats[0])
            allowed = " or ".join(map(str, seats)) if seats.step > 1 else allowed
            raise CallerError(
                f"A match of {self.name} takes {allowed} bot{'s' * (seats[-1] > 1)}, not {count}."
            )

    # Its files.

    @property
    def samples(self) -> dict[str, Path]:
        """Find the bots that `sample:NAME` means. `starter` and `starter_LANGUAGE` are for `judger new`."""
        shipped = Path(sample_bots.__file__).with_name(self.name) if self.is_built_in else None
        folder = shipped if shipped and shipped.is_dir() else Path(self.folder, SAMPLES)
        paths = sorted(folder.glob("[!_.]*"), key=lambda path: path.name)
        return {path.stem: path for path in paths if path.is_dir() or path.suffix in (".py", ".cpp")}

    @property
    def rules_page(self) -> Path | None:
        """Find the rules for players, which are in Markdown."""
        pages = [Path(self.folder, RULES_PAGE)]
        if self.is_built_in:  # in a source tree; a wheel has it in the game's folder
            pages.append(BUILT_IN.parent.with_name("docs") / f"{self.name}.md")
        return next((page for page in pages if page.is_file()), None)

    @property
    def map_files(self) -> list[Path]:
        return map_files(Path(self.folder, self.maps)) if self.maps else []

    def is_rules_file(self, name: str) -> bool:
        """Whether a change to this file of its folder may change how matches go."""
        is_for_people = name.startswith((f"{SAMPLES}/", f"{PICTURES}/")) or name in (RULES_PAGE, "README.md")
        return not (is_for_people or self.is_board_file(name) or self.is_map_file(name))

    def is_map_file(self, name: str) -> bool:
        return self.maps is not None and Path(name).parent == Path(self.maps) and not name.endswith(".py")

    @property
    def has_board(self) -> bool:
        return any(os.path.isfile(os.path.join(self.folder, name)) for name in ("board.js", GRID_FILE))

    def grid(self) -> "Grid | None":
        """Read its ready board for squares, if it has one."""
        if not (file := Path(self.folder, GRID_FILE)).is_file():
            return None
        from judger.games.grid import read_grid

        return read_grid(self.name, file)

    @property
    def has_menu(self) -> bool:
        """Whether a person can play it by hand."""
        return os.path.isfile(os.path.join(self.folder, "menu.py"))

    def board_files(self, suffix: str) -> list[Path]:
        """List the viewer's `.js` or `.css` files by name, with board.js last as it uses the others."""
        files = [path for path in Path(self.folder).glob(f"*{suffix}") if self.is_board_file(path.name)]
        return sorted(files, key=lambda file: (file.stem == "board", file.name)) if self.has_board else []

    def is_board_file(self, name: str) -> bool:
        return name == GRID_FILE or ("/" not in name and name.endswith((".js", ".css")))

    @property
    def optional_modules(self) -> tuple[str, ...]:
        """The Python files that judger loads besides the referee. They do not count as rules."""
        return ("client", "learning", "menu", "view")

    def lent_files(self) -> Files:
        """Read the files that bots may import or include, under the names that they have beside a bot."""
        return dict(_lent_files(self.folder, self.lends)) if self.lends else {}

    def lent_folder(self) -> Path | None:
        """Write `lent_files` to a cached folder, for a bot's import and include paths."""
        if not (files := self.lent_files()):
            return None
        return cached("lent", content_hash(files), lambda draft: write_files(files, draft))

    # Its frozen copy, which a run keeps and a cluster ships.

    @property
    def copy(self) -> Snapshot | None:
        return Snapshot(self.name, self.hash, self.folder) if self.hash else None

    def found_in(self, parent: Path) -> "ResolvedGame":
        """Return the game whose copy is `parent`/HASH, as on another machine or in a run that was moved."""
        return self._replace(folder=str(parent / self.hash if self.hash else BUILT_IN / self.name))

    def kept_in(self, parent: Path) -> "ResolvedGame":
        """Copy the game to `parent`/HASH, and return the game that is there."""
        if self.copy:
            freeze(self.name, read_copy(self.copy), parent)
        return self.found_in(parent.resolve())

    @property
    def identity(self) -> str:
        """A text that is equal for games whose results may be pooled, even if a folder was renamed."""
        return self.version if self.hash else f"{self.name} {self.version}"

    # Its code.

    def declaration(self) -> Game:
        return load_declaration(self.name, self.folder)

    def with_options(self, options: Mapping[str, OptionValue]) -> "ResolvedGame":
        """Return the game with the seats and the ranking that these options give it."""
        if not (self.kind == "game" and options and (adjust := self.declaration().with_options)):
            return self

        def adjusted() -> Game | ValueError:
            try:
                return adjust({name: one.default for name, one in (self.options or {}).items()} | {**options})
            except ValueError as clash:
                return clash

        if isinstance(declared := run_game_code(self.name, self.folder, adjusted), ValueError):
            raise CallerError(f"{self.name} cannot be played with these options: {declared}")
        return self._replace(seats=declared.seats, rank_by=declared.rank_by)

    def referee(self) -> GuardedReferee:
        """Make a referee for one match. Whatever it does wrong is raised as a `GameFault`."""
        return self._guarded(self.declaration().referee)

    def referee_at(self, frames: Sequence[str]) -> GuardedReferee | None:
        """Make a referee that awaits a move in the last frame that a seat has seen, if the game can."""
        make = self.declaration().referee_at
        return self._guarded(lambda: make(frames), self.seats[-1]) if make else None

    def _guarded(self, make: Callable[[], Referee], seats: int = 0) -> GuardedReferee:
        is_trusted = is_shipped(self.folder) and not self.is_under_test
        return GuardedReferee(self.name, self.folder, make, seats, is_trusted)

    def module(self, name: str) -> ModuleType | None:
        """Import one of its optional Python files, if it has that one."""
        return load_module(self.name, self.folder, name)

    def view(self) -> GuardedView | None:
        module = self.module("view")
        return GuardedView(self.name, self.folder, module) if module else None

    def client(self) -> Client | None:
        return cast(Client | None, self.module("client"))

    def is_introduction(self, message: str) -> bool:
        """Whether this message gives its sender a name."""
        declared = self.declaration().introductions
        return bool(declared and run_game_code(self.name, self.folder, declared, message))

    def audience_of(self, message: str) -> Audience:
        """Say who may learn what an accepted message did."""
        declared = self.declaration().messages
        if callable(declared):
            return run_game_code(self.name, self.folder, lambda: Audience(declared(message)))
        return declared

    def frame_seen_by(self, show: Show, seat: int | None) -> str | None:
        """Return what a seat, or with None the public, may see of a position."""
        return show.seen_by(seat)


class OutsideLogic(ResolvedGame):
    """A game whose rules are a program. None of its code ever runs outside the sandbox."""

    __slots__ = ()

    @property
    def kind(self) -> str:
        return "logic"

    @property
    def programs(self) -> tuple[Snapshot, ...]:
        assert self.copy
        return (self.copy,)

    @property
    def has_menu(self) -> bool:
        return False

    def is_board_file(self, name: str) -> bool:
        # The logic may itself be written in JavaScript.
        return name.startswith("board") and super().is_board_file(name)

    @property
    def optional_modules(self) -> tuple[str, ...]:
        return ()

    def declaration(self) -> Game:
        raise CallerError(f"{self.name} is an outside logic. Name a game with a referee.py for this.")

    def referee_at(self, frames: Sequence[str]) -> None:
        return None

    def module(self, name: str) -> None:
        return None

    def is_introduction(self, message: str) -> bool:
        return False

    def audience_of(self, message: str) -> Audience:
        return self.logic_messages

    def frame_seen_by(self, show: Show, seat: int | None) -> str | None:
        return show.frame if self.logic_frames.includes(seat) else None


@lru_cache(maxsize=8)  # it is asked for each seat of each match
def _lent_files(folder: str, lends: tuple[str, ...]) -> Files:
    return {
        f"{LENT_PACKAGE}/{name}": content
        for name, content in read_snapshot(folder).items()
        if any(Path(name).is_relative_to(lent) for lent in lends)
    }


def plain_option(default: OptionValue, allowed: Sequence[OptionValue], help: str) -> Option:
    if isinstance(allowed, range):
        return Option(default, allowed, help)
    return Option(str(default), tuple(map(str, allowed)), help)
