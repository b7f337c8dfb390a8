"""Tuning a bot's parameters."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from judger.api.bots import BotLike, find_sources
from judger.api.options import TuneOptions
from judger.bots.strangers import refuse_kept_copies
from judger.errors import CallerError
from judger.match.settings import game_options, make_settings
from judger.option_kinds import checked
from judger.runs.kept_maps import with_kept_maps
from judger.runs.tuning import TuningResult, tune_in
from judger.sandbox.workspace import workspace
from judger.stats.spsa import Parameter, parse_parameter

Ranges = Mapping[str, Sequence[float] | str] | Iterable[str]


def tune(bot: BotLike, params: Ranges, **options: Unpack[TuneOptions]) -> TuningResult:
    """Find better values for some of `bot`'s parameters, and check them against those that it started with.

    `params` are their ranges, as in `{"threat": (0, 1), "depth": range(1, 7)}` or `["threat=0:1"]`. It plays
    `games` to tune and `check_games` to check. It also takes `seed`, `jobs`, `scheduler`, `progress` and the
    game's options as in `play_match`. With `out`, it is kept in that folder, and the same call resumes it.
    """
    given = checked(options, TuneOptions)
    chosen = with_kept_maps(game_options(given), given.get("out"))
    settings = make_settings(**chosen, usual_opening=True, own_bots="scheduler" not in given)
    (source,) = find_sources([bot], settings.game)
    refuse_kept_copies([source], given)
    parameters, out = _parameters(params), given.get("out")
    names = "seed", "games", "check_games", "jobs", "scheduler", "progress"
    with nullcontext(out) if out else workspace().folder() as folder:
        result = tune_in(Path(folder), settings, source, parameters, **{one: given.get(one) for one in names})
    return result if out else replace(result, out=None)


def _parameters(params: Ranges) -> list[Parameter]:
    try:
        if isinstance(params, Mapping):
            params = [f"{name}={_spelt(ends)}" for name, ends in params.items()]
        texts = [params] if isinstance(params, str) else params
        # Sorted, so that their order changes no game.
        parameters = sorted(parse_parameter(str(text)) for text in texts)
    except TypeError:
        raise CallerError(f"Give ranges as in {{'threat': (0, 1)}}, not as {params!r}.") from None
    except ValueError as error:
        raise CallerError(f"Cannot tune: {error}.") from None
    if not parameters:
        raise CallerError("Name at least one parameter to tune, with its range, as in threat=0:1.")
    return parameters


def _spelt(ends: Sequence[float] | str) -> str:
    if isinstance(ends, range):
        return f"{ends.start}:{ends.stop - 1}:int" if ends.step == 1 else repr(ends)
    return ends if isinstance(ends, str) else ":".join(map(str, ends))
