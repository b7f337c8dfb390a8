"""Keeps games that were played under different terms from being pooled."""

from judger.errors import CallerError, parameter
from judger.match.settings import CONDITIONS, Settings
from judger.runs.kept_maps import MAPS
from judger.runs.plan import COMPARE, KNOCKOUT, SWISS, Plan
from judger.runs.store import Store


def refuse_changes(store: Store, settings: Settings, seed: int, plan: Plan) -> None:
    """Raise `CallerError` if the run has games, and the new ones would be played on other terms."""
    if not (earlier := store.plan()):
        return
    elsewhere = f"choose another {parameter('out')}"
    if plan.format == COMPARE != earlier.format:
        raise CallerError(f"{store.folder} holds a tournament. To keep its results, {elsewhere}.")
    if not store.has_games():
        return
    before, now = (
        _described(kept := store.settings(), store.get("seed"), earlier),
        _described(settings, seed, plan),
    )
    if not {plan.format, earlier.format} & {SWISS, KNOCKOUT}:  # the others can share their games
        now[parameter("format")] = earlier.format
    for name in before | now:
        if before.get(name) != now.get(name):
            was, asked = ("unset" if side.get(name) is None else side[name] for side in (before, now))
            raise CallerError(
                f"The games in {store.folder} were played with {name} {was}, not {asked}. "
                f"Keep to that, or {elsewhere}."
            )
    maps, kept_maps = dict(settings.maps), dict(kept.maps)
    for name in sorted(maps | kept_maps):
        if maps.get(name) != kept_maps.get(name):
            how = (
                "without the"
                if name not in kept_maps
                else "with another"
                if name in maps
                else "also with the"
            )
            raise CallerError(
                f"The games in {store.folder} were played {how} map {name}. To keep to their maps, "
                f"give {parameter('maps')} {store.folder / MAPS}. Otherwise {elsewhere}."
            )


def _described(settings: Settings, seed: int, plan: Plan) -> dict[str, object]:
    game = settings.game
    return {
        parameter("game"): game.name if game.is_built_in else None,
        "the rules whose version is": game.version,
        **{f"the option `{name}` at": value for name, value in settings.all_options().items()},
        **{parameter(name): value for name, value in settings.values_of(CONDITIONS).items()},
        parameter("seed"): seed,
        parameter("seats"): plan.seats,
        parameter("format"): plan.format,
    }
