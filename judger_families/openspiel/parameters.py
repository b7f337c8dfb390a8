"""Says which of OpenSpiel's parameters are options, and what they take. The library declares only defaults.

A key is a parameter, or `game.parameter` where that game differs. Each switch is an option too, as 0 or 1.
"""

from typing import Any

from .loading import SEAT_PARAMETERS, SEED_PARAMETERS

# The least and the most.
_NUMBERS = {
    "max_tile": (4, 65536),
    "board_size": (2, 19),
    "amazons.board_size": (6, 10),
    "havannah.board_size": (2, 13),
    "hive.board_size": (3, 14),
    "quoridor.board_size": (3, 15),
    "twixt.board_size": (5, 24),
    "rows": (3, 16),
    "columns": (3, 16),
    "coin_game.rows": (5, 16),
    "coin_game.columns": (5, 16),
    "snake.rows": (5, 30),
    "snake.columns": (5, 30),
    "num_rows": (1, 19),
    "num_cols": (1, 19),
    "board_height": (5, 10),
    "board_width": (5, 10),
    "height": (3, 30),
    "width": (3, 30),
    "m": (1, 30),
    "n": (1, 30),
    "k": (1, 30),
    "size": (2, 25),
    "connect": (2, 15),
    "x_in_row": (2, 16),
    "handicap": (0, 9),
    "wall_count": (1, 50),
    "horizon": (1, 5000),
    "episode_length": (1, 5000),
    "max_game_length": (1, 5000),
    "max_moves": (1, 5000),
    "max_turns": (2, 1000),
    "max_rounds": (1, 100),
    "max_player_turns": (1, 5000),
    "max_no_progress": (1, 500),
    "depth_limit": (10, 1000),
    "num_shots": (1, 100),
    "coins": (1, 100),
    "blotto.coins": (1, 30),
    "fields": (2, 6),
    "min_bid": (0, 10),
    "score_limit": (1, 20),
    "winscore": (1, 1000),
    "diceoutcomes": (2, 20),
    "dice_sides": (2, 6),
    "numdice": (1, 5),
    "num_cards": (2, 30),
    "num_hands": (1, 200),
    "num_coins_per_color": (1, 6),
    "num_extra_coin_colors": (0, 4),
    "num_houses_per_player": (2, 10),
    "num_seeds_per_house": (1, 10),
    "max_value": (2, 100),
    "max_draw_cards": (1, 20),
    "gin_bonus": (0, 100),
    "undercut_bonus": (0, 100),
    "knock_card": (0, 10),
    "gin_rummy.hand_size": (3, 10),
    "hanabi.hand_size": (1, 5),
    "hanabi.colors": (1, 5),
    "hanabi.ranks": (1, 5),
    "max_information_tokens": (1, 20),
    "max_life_tokens": (1, 20),
    "go_fish.ranks": (13, 26),
    "num_tricks_fixed": (1, 7),
    "points_per_trick": (0, 10),
    "dealer": (0, 3),
    "num_messages": (1, 3),
    "num_items": (1, 20),
    "negotiation.num_items": (1, 4),
    "max_bribe": (0, 20),
    "max_items": (1, 20),
    "num_rounds": (1, 20),
    "imposters": (1, 3),
    "rolls_per_turn": (1, 5),
    "sense_size": (1, 6),
}
_WORDS = {
    "scoring_type": ["winloss_scoring", "enable_gammons", "full_scoring"],
    "obstype": ["reveal-nothing", "reveal-numturns"],
    "gameversion": ["classical", "abrupt"],
    "dark_hex.gameversion": ["cdh", "adh"],
    "dark_hex_ir.gameversion": ["cdh", "adh"],
    "bidding_rule": ["reset-face", "reset-quantity"],
    "points_order": ["random", "descending", "ascending"],
    "returns_type": ["win_loss", "point_difference", "total_points"],
    "string_rep": ["standard", "explicit"],
    "betting": ["nolimit", "limit"],
    "bettingAbstraction": ["fcpa", "fc", "fchpa", "fullgame"],
}
# Their defaults follow from other parameters. As options they default to 0, which leaves them to the library.
_DERIVED = {
    *("hex.num_rows", "hex.num_cols", "dark_hex.num_rows", "dark_hex.num_cols"),
    *("dark_hex_ir.num_rows", "dark_hex_ir.num_cols", "go.max_game_length", "phantom_go.max_game_length"),
    *("quoridor.wall_count", "oh_hell.num_tricks_fixed", "hanabi.hand_size", "hanabi.colors", "hanabi.ranks"),
    *("hanabi.max_information_tokens", "hanabi.max_life_tokens"),
}
# These take only a few values, or only together with another parameter.
_NO_OPTIONS = {
    *("dark_chess.board_size", "kriegspiel.board_size", "rbc.board_size", "colored_trails.board_size"),
    *("yacht.dice_sides", "checkers.rows", "checkers.columns"),
}
COLOUR_SWITCHES = ("ansi_color_output", "is_colored")  # always off, as a replay shows text


def options_of(game: str, defaults: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """Describe an option for each of these parameters that can be one."""
    options = {}
    for name, default in sorted(defaults.items()):
        key = f"{game}.{name}"
        if name in (*SEAT_PARAMETERS, *SEED_PARAMETERS, *COLOUR_SWITCHES) or key in _NO_OPTIONS:
            continue
        if isinstance(default, bool):
            options[name] = {"default": int(default), "range": [0, 2], "is_switch": True}
        elif isinstance(default, int) and (limits := _NUMBERS.get(key) or _NUMBERS.get(name)):
            default = 0 if key in _DERIVED else default
            bounds = [min(limits[0], default), max(limits[1], default) + 1]
            options[name] = {"default": default, "range": bounds, "is_derived": key in _DERIVED}
        elif default in (words := _WORDS.get(key) or _WORDS.get(name, [])):
            options[name] = {"default": default, "words": words}
    return options
