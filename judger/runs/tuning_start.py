"""Tries a bot out before it is tuned: does it read the parameters, and what are its own values for them?"""

import json
import logging
import math
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from judger.bots.params import checked_params
from judger.bots.snapshot import Snapshot
from judger.errors import CallerError
from judger.match.spec import MatchRecord
from judger.runs.rules import shared_seed
from judger.runs.tuning_games import SelfPlay, TuningSet
from judger.stats.spsa import Parameter, Values, start_tuning
from judger.text import one_line
from judger_logic.matchlog import read_log
from judger_logic.referee import Verdict

_SETS = 4  # at most; a short game may not reach the code that reads a parameter
_DEFAULT = re.compile(r'@judger (\{"param":.*\})$', re.MULTILINE)

log = logging.getLogger(__name__)


class StartingPoint(NamedTuple):
    parameters: list[Parameter]  # whole where the bot's default is
    values: Values  # those given, or else its defaults, or else the middles; they may be out of range


def check_ranges(bot: Snapshot, parameters: Sequence[Parameter]) -> Values:
    """Refuse ranges that cannot be tuned, and return the values that the bot is given for them."""
    checked_params({one.name: one.low for one in parameters})
    given = {one.name: bot.params[one.name] for one in parameters if one.name in bot.params}
    for name, value in given.items():
        if isinstance(value, str):
            raise CallerError(f"Only numbers can be tuned, and {name} is given as {one_line(value)!r}.")
    start = {name: value + 0 for name, value in given.items() if not isinstance(value, str)}
    try:
        start_tuning(parameters, start, seed=0)
    except ValueError as error:
        raise CallerError(f"Cannot tune: {error}.") from None
    return start


def find_start(games: SelfPlay, bot: Snapshot, parameters: Sequence[Parameter], seed: int) -> StartingPoint:
    given = check_ranges(bot, parameters)
    tried = {one.name: _plain_value(one) for one in parameters} | given
    defaults: Values = {}
    unread, played = set(tried), []
    for number in range(_SETS):
        ((_, results),) = games.results(
            [TuningSet(f"try-{number + 1}", number, shared_seed(seed, number), tried, tried)]
        )
        for result in results:
            defaults |= _reported_defaults(result)
            crashed = [player for player in result["players"] if player["verdict"] == Verdict.RE]
            played += [] if crashed else result["players"]
        unread = unread.intersection(*(player["unread_params"] for player in played))
        if not unread:
            break
    if not played:
        raise CallerError(
            f"{crashed[0]['name']} crashed in each of its first games. It {crashed[0]['detail']}"
        )
    if unread:
        name, count = min(unread), _SETS * len(results)
        raise CallerError(
            f"{bot.name} never read its parameter {' or '.join(sorted(unread))} in {count} games. "
            f'Check the spelling. If it is seldom needed, call param("{name}", ...) when the bot starts.'
        )
    parameters = [_whole(one) if type(defaults.get(one.name)) is int else one for one in parameters]
    middles = start_tuning(parameters, {}, seed).latest()
    return StartingPoint(parameters, {name: (middles | defaults | given)[name] for name in middles})


def _plain_value(one: Parameter) -> float:
    """Choose a value near the middle, and a whole one if there is any, as the bot may take no other."""
    middle = one.value(0.5)
    return round(middle) if one.low <= round(middle) <= one.high else middle


def _whole(one: Parameter) -> Parameter:
    low, high = math.ceil(one.low), math.floor(one.high)
    if low >= high:
        raise CallerError(
            f"The bot's default for {one.name} is a whole number, and {one.low:g}:{one.high:g} holds too "
            "few of those. If fractions make sense, give the default a decimal point."
        )
    if not one.whole:
        log.warning("%s is tuned in whole numbers, since the bot's default for it is one.", one.name)
    return Parameter(one.name, low, high, whole=True)


def _reported_defaults(result: MatchRecord) -> Values:
    """Read the defaults that our SDKs print. They are the bot's word, so anything odd is passed over."""
    defaults: Values = {}
    prints = (record["text"] for record in read_log(result["log"]) if record.get("type") == "stderr")
    for line in _DEFAULT.findall("".join(prints)):
        with suppress(ValueError, LookupError, TypeError, OverflowError, RecursionError):
            report = json.loads(line)
            if abs(value := float(report["default"])) < 2**53:
                defaults[report["param"]] = int(value) if report["whole"] else value
    return defaults
