"""A name, a folder, an installed package or an outside logic becomes one `ResolvedGame`."""

from judger.games.find import find_game, find_logic, game_at_hand, game_of_log, logged_kind
from judger.games.game import ResolvedGame
from judger_logic.games import game_names as built_in_names

__all__ = [
    "ResolvedGame",
    "built_in_names",
    "find_game",
    "find_logic",
    "game_at_hand",
    "game_of_log",
    "logged_kind",
]
