"""Puts a game and the contest's settings in force."""

import json
from typing import Any

from django.utils import timezone

from judger.bots.cache import digest
from judger.games import ResolvedGame
from judger.server.config import Config
from judger.server.contest import folder
from judger.server.durable import flush_tree
from judger.server.ladder.models import Rules


def adopt(game: ResolvedGame, contest: Config) -> Rules:
    """Put these rules in force. If they were in force before, their results count again."""
    deciding = contest.rules_for(game)
    if game.hash:
        game.kept_in(folder().games)
        flush_tree(folder().games / game.hash)
    now = {"game_json": game.as_json(), "adopted": timezone.now()}
    key = _earlier_key(game, **deciding) or _key(game, **deciding)
    return Rules.objects.update_or_create(key=key, defaults=now, create_defaults=now | deciding)[0]


def _key(game: ResolvedGame, seats: int, options: dict[str, int], limits: dict[str, Any]) -> str:
    return digest(game.identity, json.dumps({"seats": seats, "options": options} | limits, sort_keys=True))


def _earlier_key(game: ResolvedGame, seats: int, options: dict[str, int], limits: dict[str, Any]) -> str:
    """Return the key of the same rules if they are stored, perhaps by a release that had fewer limits."""
    for rules in Rules.objects.defer("game_json"):
        if rules.all_limits == limits and rules.key == _key(game, seats, options, rules.limits):
            return rules.key
    return ""
