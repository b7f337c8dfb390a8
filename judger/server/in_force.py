"""Puts the settings of contest.toml in force, at the start and as the file changes.

A setting that fails its check keeps its last good value, and the organiser is told.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from judger.errors import CallerError, JudgerError
from judger.games import ResolvedGame, find_game
from judger.server import checks, house
from judger.server.config import CHECKED_KEYS, GAME_KEYS, RULE_KEYS, SANDBOX_KEYS
from judger.server.contest import config, folder
from judger.server.events import schedule
from judger.server.folder import Notice
from judger.server.ladder.models import Rules
from judger.server.ladder.rules import adopt
from judger.server.submissions.models import Submission
from judger.server.submissions.versions import try_again
from judger.text import printable

log = logging.getLogger(__name__)


def open_contest(game: ResolvedGame | None = None, scheduler: str | None = None) -> ResolvedGame:
    """Put every setting in force, and return the contest's own copy of its game.

    `game` stands in for the one that the settings name.
    """
    review = _Review(game, scheduler)
    # The last good sandbox may have gone too.
    folder().bots_runtime = checks.check_sandbox(folder(), review.config, scheduler)
    before = Rules.objects.order_by("adopted").last()
    rules = adopt(review.game, review.config)
    if before and before != rules:
        log.warning(
            "The rules have changed, so the ratings start afresh. Earlier games can still be watched."
        )
    if review.house is not None:
        house.enter_teams(review.house)
    folder().remember(review.config.values(CHECKED_KEYS))
    folder().check_notices = review.notices
    schedule.follow()
    try_again(Submission.objects.filter(state=Submission.State.HELD))  # a restart may have mended the cause
    return rules.game


def follow_changes(game: ResolvedGame, scheduler: str | None = None) -> None:
    """Check every setting, and put in force those that need no restart. `game` is the one being played."""
    review, fitting = _Review(None, scheduler), {}
    if review.config.values(GAME_KEYS) == config().values(GAME_KEYS):
        with suppress(CallerError):  # they fit only the game's edited files, which wait for a restart
            review.config.rules_for(game)
            checks.load_maps(folder(), review.config.maps, game)
            fitting = review.config.values(RULE_KEYS)
    adopt(game, config().model_copy(update=fitting))  # the ladder notices new rules by itself
    folder().remember(fitting)
    if keys := [key for key in CHECKED_KEYS if getattr(review.config, key) != getattr(config(), key)]:
        waiting = f"The change to {_listed(keys)} waits until `judger serve` is started again."
        review.notices.append(Notice(waiting, is_mistake=False))
    folder().check_notices = review.notices
    schedule.follow()


class _Review:
    """Works out what a start would put in force now. It changes nothing."""

    def __init__(self, game: ResolvedGame | None, scheduler: str | None) -> None:
        self.config = folder().wanted
        self.notices: list[Notice] = []
        self.game = self._playable(game) or self._own_copy()
        self.house: list[house.HouseTeam] | None = None  # None: they stay as they are
        with self._checking(["house_bots"], "its own copies of the house bots that it had"):
            self.house = house.find_teams(checks.load_house_bots(folder(), self.config, self.game))
        with self._checking(SANDBOX_KEYS, "the last good `sandbox` and `python`"):
            checks.check_sandbox(folder(), self.config, scheduler)

    def _playable(self, game: ResolvedGame | None) -> ResolvedGame | None:
        """Return the game that the settings name, if it loads and takes their seats, options and maps."""
        is_another = self.config.values(GAME_KEYS) != config().values(GAME_KEYS)
        with self._checking(GAME_KEYS, "its own copy of the game"):
            game = game or checks.load_game(folder(), self.config)
        if is_another and not game:  # they were meant for that game
            self._go_back(RULE_KEYS)
        with self._checking(RULE_KEYS, "the last good rules"):
            self.config.rules_for(played := game or self._own_copy())
            checks.load_maps(folder(), self.config.maps, played)
            return game
        self._go_back(GAME_KEYS)
        return None

    def _own_copy(self) -> ResolvedGame:
        game = Rules.current().game
        return find_game(game.name) if game.is_built_in else game

    @contextmanager
    def _checking(self, keys: list[str], instead: str) -> Iterator[None]:
        """Put `keys` back to their last good values if the block fails, and go on after it."""
        try:
            yield
        except JudgerError as error:
            if not Rules.objects.exists():  # a new contest has nothing to go back to
                raise
            changed = [key for key in keys if getattr(self.config, key) != getattr(config(), key)]
            named = changed or [key for key in keys if getattr(self.config, key) is not None] or keys
            text = f"{folder().config_file}: {_listed(named)}: {error}\nThe contest goes on with {instead}."
            self.notices.append(Notice(printable(text), is_mistake=True))
            self._go_back(keys)

    def _go_back(self, keys: list[str]) -> None:
        self.config = self.config.model_copy(update=config().values(keys))


def _listed(keys: list[str]) -> str:
    return ", ".join(f"`{key}`" for key in keys)
