"""What a game declares, and the parts that it may bring (docs/new-game.md).

A game is a folder, here or anywhere else, that holds:

    referee.py   `GAME`, a `Game`
    view.py      optionally, `draw` and `describe`, as in `View`
    messages.py  optionally, its messages as classes, from which kits are made (docs/kits.md)
    board.toml   optionally, the looks of a board of squares; or board.js, a board of its own (docs/viewer.md)
    menu.py      optionally, the moves that a person can click in `judger play` (docs/play.md)
    learning.py  optionally, its actions and observations as numbers (docs/learning.md)
    client.py    optionally, what `judger join` needs, as in `Client`
"""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from judger_logic.referee import Audience, OptionValue, Referee

MAX_SEATS = 64
_ROOT = os.path.dirname(__file__)


class Option(NamedTuple):
    """A setting, which is a whole number in a range or one of a list of words.

    One named `opening` is switched on wherever bots are rated.
    """

    default: OptionValue
    allowed: Sequence[OptionValue]  # a range, or a list of words
    help: str

    @property
    def choices(self) -> str:
        """The values that it takes, such as "from 1 to 9" or "one of day, night"."""
        if not isinstance(allowed := self.allowed, range):
            return f"one of {', '.join(map(str, allowed))}"
        return f"from {allowed[0]} to {allowed[-1]}" + f", in steps of {allowed.step}" * (allowed.step != 1)

    def checked(self, value: object) -> OptionValue | None:
        """Return a value in its plain form, or None if it is not allowed. A word may look like a number."""
        if isinstance(self.allowed, range):
            return int(value) if isinstance(value, int) and value in self.allowed else None
        is_short = isinstance(value, str) or (type(value) is int and value.bit_length() < 200)
        return str(value) if is_short and str(value) in self.allowed else None


class Game(NamedTuple):
    title: str
    referee: Callable[[], Referee]
    seats: range  # how many may play
    options: Mapping[str, Option] = {}
    open_lobby: bool = False  # over TCP: no handshake, players join at any time, and `Ignore` hangs up on one
    varies_rematches: bool = False  # a server switches `opening` on after its first game
    version: int = 1  # raise it when the rules change
    lends: Sequence[str] = ()  # its files and folders that bots get, as the package `judger_game`
    messages: Audience | Callable[[str], Audience] = Audience.SENDER  # who sees the captions of `describe`
    # Both are for playing on from a log (docs/new-game.md).
    introductions: Callable[[str], bool] | None = None  # whether a bot's message gives it a name
    referee_at: Callable[[Sequence[str]], Referee] | None = None  # from the frames that a seat has seen
    same_deal: bool = False  # knowing one game of a set is no help in another, so they share a seed
    framing: str = "lengths"  # or "lines": bots read and print lines (docs/protocols.md)
    answers: Sequence[str] = ()  # with lines: how an answer may start; a bot's other lines count as prints
    rank_by: str = "place"  # or "score": bots are rated by their mean score, as they always are with one seat
    bank: float = 0  # the seconds in each seat's bank, which pays for turns that take longer than their own
    maps: str | None = None  # the folder of its own maps, such as "maps"; `Start` then brings a map
    # From all the options to the game with their `seats` and `rank_by`. It raises ValueError if they clash.
    with_options: Callable[[Mapping[str, OptionValue]], "Game"] | None = None


Span = tuple[str, str]  # text, and its style in rich's notation, such as "bold blue"; "" is plain


class View(Protocol):
    """A game in words and in a terminal. Frames are those of `Show`, already parsed.

    A view may also have `describe_change(before, after)`, for a position that follows another at once.
    With `DESCRIBES_TEXT = True`, those two get the frames as text, to parse only what they need.
    """

    def draw(self, frame: Any) -> list[list[Span]]:
        """Draw a frame as lines of at most 80 columns, which still read well without their styles."""

    def describe(self, before: Any | None, seat: int, message: str, after: Any | None) -> str:
        """Say what an accepted message did, such as "Archer 7 moves to (1,2)"."""


class Console(Protocol):
    """One person's game over TCP. The lists of text that come back are lines to send.

    It may also have `see_last_position(frame)`, which gets its seat's last frame before `draw_ending`.
    """

    def hear(self, line: str, now: float) -> list[str]:
        """Take a line from the server. `now` is in seconds, from any start."""

    def press(self, key: str) -> list[str]:
        """Take a key, which is one character, or up, down, left, right, enter, backspace or escape."""

    def draw(self, now: float) -> list[list[Span]]:
        """Draw the whole screen, with the keys explained, in at most 80 columns and 23 lines."""

    def draw_ending(self) -> list[list[Span]]:
        """Draw what stays in the terminal after the game."""


class BotLost(Exception):
    """The cause of a loss by an illegal action."""


class Client(Protocol):
    """The player's end of a hosted game. A game without one is for bots only, who get every line."""

    def console(self, nick: str) -> Console: ...

    def for_bot(self, line: str) -> str:
        """Turn a line into what a bot on stdio would get, or raise `BotLost` if it would have lost."""


class OpenClient(Client, Protocol):
    """The client of an open lobby, where no handshake tells the game, takes a name or gives the result."""

    def is_greeting(self, line: str) -> bool:
        """Whether a server that opens with this line hosts the game."""

    def introduce(self, nick: str) -> str:
        """Make the line that asks for a name."""

    def standings(self, line: str) -> str | None:
        """Put the scores into words, if this line gives them."""


def game_names() -> list[str]:
    """List the names of the built-in games."""
    return sorted(name for name in os.listdir(_ROOT) if os.path.isfile(f"{_ROOT}/{name}/referee.py"))
