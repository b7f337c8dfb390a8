"""A name, a folder, an installed package or an outside logic becomes one `ResolvedGame`."""

from judger.games.find import built_in_names, find_game, find_logic, game_of_log
from judger.games.game import ResolvedGame

__all__ = ["ResolvedGame", "built_in_names", "find_game", "find_logic", "game_of_log"]
