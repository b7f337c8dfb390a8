"""Puts a game and the contest's settings in force."""

import json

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
    key = digest(game.identity, json.dumps(deciding, sort_keys=True))
    values = deciding | {"game_json": game.as_json(), "adopted": timezone.now()}
    return Rules.objects.update_or_create(key=key, defaults=values)[0]
