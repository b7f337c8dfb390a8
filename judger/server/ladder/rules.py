"""Puts a game and the contest's settings in force."""

import json
from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.utils import timezone

from judger.bots.cache import digest
from judger.errors import CallerError
from judger.games import ResolvedGame
from judger.games.stored import game_as_json
from judger.server.checks import load_maps
from judger.server.config import Config
from judger.server.contest import folder
from judger.server.durable import flush_tree
from judger.server.ladder.models import Rules, StoredMap
from judger_logic.referee import Map, OptionValue


def adopt(game: ResolvedGame, contest: Config) -> Rules:
    """Put these rules in force. If they were in force before, their results count again."""
    deciding = contest.rules_for(game)
    try:
        maps = sorted(load_maps(folder(), contest.maps, game))
    except CallerError:  # their files have gone, which the review of the settings reports
        maps = sorted(Rules.current().maps)
    if game.hash:
        game.kept_in(folder().games)
        flush_tree(folder().games / game.hash)
    now = {"game_json": game_as_json(game.with_options(deciding["options"])), "adopted": timezone.now()}
    key = _earlier_key(game, maps, **deciding) or _key(game, maps, **deciding)
    with transaction.atomic():
        rules, is_new = Rules.objects.update_or_create(key=key, defaults=now, create_defaults=now | deciding)
        if is_new:
            StoredMap.objects.bulk_create(StoredMap(rules=rules, **one._asdict()) for one in maps)
    return rules


def _key(
    game: ResolvedGame,
    maps: Sequence[Map],
    seats: int,
    options: dict[str, OptionValue],
    limits: dict[str, Any],
) -> str:
    deciding = {"seats": seats, "options": options} | limits | ({"maps": maps} if maps else {})
    return digest(game.identity, json.dumps(deciding, sort_keys=True))


def _earlier_key(
    game: ResolvedGame,
    maps: Sequence[Map],
    seats: int,
    options: dict[str, OptionValue],
    limits: dict[str, Any],
) -> str:
    """Return the key of the same rules if they are stored, perhaps by a release that had fewer limits."""
    for rules in Rules.objects.defer("game_json"):
        if rules.all_limits == limits and rules.key == _key(game, maps, seats, options, rules.limits):
            return rules.key
    return ""
