"""Works out who is to play in a tournament, and how, from a call and from what its folder remembers."""

import random
import re
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from judger.api.bots import Bots, find_sources, listed
from judger.bots.snapshot import Source, tell_apart
from judger.bots.strangers import refuse_kept_copies
from judger.errors import CallerError, parameter
from judger.games import game_at_hand
from judger.match.settings import CONDITIONS, Settings, game_options, make_settings
from judger.option_kinds import among
from judger.runs import plan as plans
from judger.runs.entries import Entry, stored_entries
from judger.runs.folder import copy_store, holds_run
from judger.runs.kept_maps import with_kept_maps
from judger.runs.plan import BASELINES, GAUNTLET, KNOCKOUT, ROUND_ROBIN, SWISS, Plan
from judger.runs.results import open_run
from judger.runs.standings import standings


class RunRequest(NamedTuple):
    settings: Settings
    plan: Plan
    entries: list[Entry]


def tournament_request(bots: Bots, given: Mapping[str, Any], is_dry_run: bool = False) -> RunRequest:
    """Work out a tournament. A call that adds bots, or names none, takes the rest from the run in `out`."""
    bots = bots if isinstance(bots, Mapping) else [bot for _, bot in listed(bots)]
    stored = _stored(Path(given["out"])) if "out" in given else None
    is_adding = "add" in given or not (bots or "handins" in given)
    if "add" in given and not stored:
        raise CallerError(
            f"{parameter('add')} needs {parameter('out')} to name the folder of an earlier run."
        )
    earlier = stored if is_adding else None
    if earlier and earlier.plan.criteria and "add" not in given:
        raise CallerError(f"{given['out']} holds a comparison. Name its two bots to go on with it.")
    chosen = game_options(given)
    if earlier:
        chosen = with_earlier(chosen, earlier.settings, given["out"], is_dry_run)
    own_bots = not (earlier or given.keys() & {"handins", "scheduler"})
    settings = make_settings(
        **with_kept_maps(chosen, given.get("out")), usual_opening=True, own_bots=own_bots
    )

    named = [*find_sources(bots, settings.game), *find_sources(given.get("add", ()), settings.game)]
    entrants = _joined(_handins(given.get("handins")), [Entry(bot.name, bot) for bot in tell_apart(named)])
    if earlier:  # a bot takes the place of any that has its name
        kept = [entry for entry in earlier.entries if not entry.is_baseline]
        entrants = list({entry.name: entry for entry in [*kept, *entrants]}.values())
    rivals = find_sources(given.get("baselines", ()), settings.game)
    refuse_kept_copies([*named, *rivals], given)

    seats = given.get("seats", earlier.plan.seats if earlier else plans.usual_seats(settings.game))
    if not (format := _named_format(given)):
        meeting = len(entrants) if seats > 1 else 0
        format = _usual_format(given, meeting, bool(rivals), stored and stored.plan, is_adding)
    before = earlier.plan if earlier and earlier.plan.format == format else None
    plan = plans.tournament_plan(
        settings.game,
        format,
        before,
        seats=seats,
        maps=len(settings.maps),
        **among(given, "games", "rounds", "tiebreaks"),
    )

    least = 1 if format == BASELINES else plan.seats
    if not least <= len(entrants) <= plans.MAX_BOTS:
        hint = f" Name them before any other list of bots, or give {parameter('handins')}." * (not entrants)
        raise CallerError(
            f"This tournament takes {least} to {plans.MAX_BOTS} bots, not {len(entrants)}.{hint}"
        )
    if "seeding" in given:
        if format != KNOCKOUT:
            raise CallerError(
                f"{parameter('seeding')} is only for {parameter('format')} knockout. Leave it out."
            )
        entrants = _seeded(entrants, Path(given["seeding"]))
    elif format == KNOCKOUT and "handins" in given:
        # An export's order is the alphabet's, so lots are drawn. Those of before keep their places.
        random.Random(given.get("seed")).shuffle(entrants)
        entrants = _in_order(entrants, [entry.name for entry in stored.entries] if stored else [])
    copies = max(plan.seats - 1, 1)
    baselines = [Entry(bot.name, bot, is_baseline=True) for bot in rivals for _ in range(copies)]
    if earlier and not baselines:
        baselines = [entry for entry in earlier.entries if entry.is_baseline]
    return RunRequest(settings, plan, _joined(entrants, baselines))


def _stored(folder: Path) -> RunRequest | None:
    if not holds_run(folder):
        return None
    with closing((store := copy_store(folder)).db):
        plan = store.plan()
        return RunRequest(store.settings(), plan, stored_entries(store)) if plan else None


def with_earlier(chosen: dict[str, Any], earlier: Settings, folder: str, is_dry_run: bool) -> dict[str, Any]:
    """Fill in the options that are not `chosen` from the `earlier` run.

    The folder may be a stranger's, so it cannot turn the sandbox off. A dry run only reads it, and so runs
    neither its game nor the Python that it names.
    """
    usual = earlier.values_of(CONDITIONS)
    for name, is_risky in (("sandbox", earlier.sandbox == "none"), ("python", is_dry_run and earlier.python)):
        if is_risky and name not in chosen:
            raise CallerError(
                f"The run in {folder} was played with {parameter(name)} {usual[name]}. Give that again."
            )
    if not chosen.keys() & {"game", "logic"}:
        game = earlier.game
        # A built-in game is looked up again, since its rules may have changed with judger.
        usual["game"] = (
            game_at_hand(game.name, game.hash, game.kind) if is_dry_run or game.is_built_in else game
        )
        if not usual["game"]:
            raise CallerError(
                f"The run in {folder} was played by the game {game.name}, of which this machine has "
                f"no copy. Say where it is with {parameter(game.kind)}."
            )
    if earlier.maps:
        usual["maps"] = earlier.maps
    return usual | chosen | {"options": {**earlier.options, **chosen.get("options", {})}}


def _handins(path: str | None) -> list[Entry]:
    if path is None:
        return []
    from judger.bots.handins import read_handins

    return [Entry(one.name, one.bot, one.problem, one.original) for one in read_handins(Path(path))]


def _joined(first: list[Entry], later: list[Entry]) -> list[Entry]:
    """Join two lists of entries. A later entry whose name is taken gets a number."""
    entries = [*first, *later]
    names = tell_apart([Source(entry.name, Path()) for entry in entries])
    return [entry._replace(name=named.name) for entry, named in zip(entries, names, strict=True)]


def _named_format(given: Mapping[str, Any]) -> str | None:
    if "format" not in given:
        return {None: None, True: GAUNTLET, False: ROUND_ROBIN}[given.get("gauntlet")]
    if (format := re.sub("[-_]", " ", given["format"].lower())) not in plans.FORMATS:
        raise CallerError(
            f"{parameter('format')} must be round-robin, swiss, knockout or gauntlet, not {format!r}."
        )
    if given.get("gauntlet") and format != GAUNTLET:
        raise CallerError(f"{parameter('gauntlet')} and {parameter('format')} disagree. Give only one.")
    return format


def _usual_format(
    given: Mapping[str, Any], bots: int, has_baselines: bool, stored: Plan | None, is_adding: bool
) -> str:
    if stored and is_adding:
        return ROUND_ROBIN if stored.criteria else stored.format
    if "rounds" in given:
        return SWISS
    if has_baselines:
        return BASELINES
    if "handins" not in given:
        return ROUND_ROBIN
    if stored and stored.format in (ROUND_ROBIN, SWISS):  # a late hand-in must not tip it over
        return stored.format
    return SWISS if bots > plans.MOST_FOR_A_ROUND_ROBIN and "games" not in given else ROUND_ROBIN


def _seeded(entrants: list[Entry], folder: Path) -> list[Entry]:
    """Sort entrants in the order of an earlier run's standings."""
    with open_run(folder) as run:
        names = [row.name for row in standings(run)]
    if {entry.name for entry in entrants}.isdisjoint(names):
        raise CallerError(f"No bot here has the name of one in {folder}. Check {parameter('seeding')}.")
    return _in_order(entrants, names)


def _in_order(entrants: list[Entry], names: list[str]) -> list[Entry]:
    """Sort entrants in the order of `names`. Those that it lacks come last."""
    places = {name: place for place, name in enumerate(names)}
    return sorted(entrants, key=lambda entry: places.get(entry.name, len(places)))
