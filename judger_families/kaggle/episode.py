"""Plays one episode of a game of Kaggle's, by that game's own interpreter.

`Episode.step` does what the library's `Environment.step` does. That one checks its schemas anew at each step,
which takes longer than the games themselves. The tests compare the two, state by state.
"""

import copy
import io
import json
import random
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from functools import lru_cache
from importlib import import_module
from typing import Any

import jsonschema

from .library import PACKAGE, defer_package

defer_package()
core, utils = import_module(f"{PACKAGE}.core"), import_module(f"{PACKAGE}.utils")

SEED_SETTINGS = ("randomSeed", "seed")
FAILURES = ERROR, INVALID, TIMEOUT = "ERROR", "INVALID", "TIMEOUT"
_STATUSES = ("ACTIVE", "INACTIVE", "DONE", *FAILURES)
_PLAIN = {int, float, str}


def game_module(name: str) -> Any:
    return import_module(f"{PACKAGE}.envs.{name}.{name}")


@lru_cache(maxsize=8)
def environment(name: str, settings: str) -> Any:
    """Make the library's `Environment` with these settings in JSON, or raise ValueError."""
    game, idle = game_module(name), lambda state, env: state
    try:
        specification = copy.deepcopy(game.specification)
        return core.Environment(
            specification, json.loads(settings), interpreter=idle, renderer=idle, html_renderer=idle
        )
    except core.InvalidArgument as error:
        raise ValueError(str(error).partition("\n")[0]) from None


@lru_cache(maxsize=8)
def _blank(name: str, settings: str, seats: int) -> tuple[Any, Any, Any]:
    """Return the state that the schemas give before the game starts, an action's schema and its validator."""
    env = environment(name, settings)
    schema = {**utils.schemas.state.properties.action, **env.specification.action}
    return env.reset(seats), schema, jsonschema.validators.validator_for(schema)(schema)


class Episode:
    """A game in play. It is also the `env` that the interpreter gets."""

    def __init__(self, name: str, settings: Mapping[str, Any], seats: int, seed: int) -> None:
        self._key = name, json.dumps(settings), seats
        env, blank = environment(*self._key[:2]), _blank(*self._key)[0]
        self._fields = env.specification.observation
        seeds = {key: seed % 2**32 for key in SEED_SETTINGS if key in env.specification.configuration}
        self.configuration = utils.structify({**env.configuration, **seeds})
        self.info: dict[str, Any] = {}
        self._luck = random.Random(seed).getstate()
        self.state = utils.structify([{**agent, "status": "INACTIVE"} for agent in blank])
        self.steps = [self.state]
        with _keeping_numpys_generator():
            self.state, self._luck = self._interpret(self.state)
        for agent, first in zip(self.state, blank, strict=True) if self.done else ():
            agent.status = first.status
        self.steps = [self.state]

    @property
    def done(self) -> bool:
        return all(agent.status != "ACTIVE" for agent in self.state)

    def debug_print(self, message: str) -> None:
        pass

    def observation(self, seat: int) -> dict[str, Any]:
        """Return what an agent is told: its own fields and the shared ones, but none that is hidden."""
        first = self.state[0].observation
        shared = {key: first[key] for key, field in self._fields.items() if field.get("shared")}
        return self.without_hidden({**self.state[seat].observation, **shared})

    def without_hidden(self, observation: Mapping[str, Any]) -> dict[str, Any]:
        return {
            key: value for key, value in observation.items() if not self._fields.get(key, {}).get("hidden")
        }

    def public_configuration(self) -> dict[str, Any]:
        """Return the settings with 0 for a seed, from which an agent could work out all the luck."""
        return {
            key: 0 if key in SEED_SETTINGS and value else value for key, value in self.configuration.items()
        }

    def checked(self, action: Any) -> Any:
        """Fill in an action's defaults, or raise ValueError if it does not fit the game's schema."""
        _, schema, validator = _blank(*self._key)
        action = utils.default_schema(schema, action)
        if error := next(validator.iter_errors(action), None):
            raise ValueError(error.message)
        return action

    def step(self, actions: Mapping[int, Any], failures: Mapping[int, str]) -> None:
        """Play `checked` actions. If the interpreter raises, nothing has changed."""
        self.state, self._luck = self.outcome(actions, failures)
        if self.state[0].observation.step >= self.configuration.episodeSteps - 1:
            for agent in self.state:
                agent.status = agent.status if agent.status in FAILURES else "DONE"
        self.steps.append(self.state)

    def outcome(self, actions: Mapping[int, Any], failures: Mapping[int, str]) -> tuple[Any, Any]:
        """Return the next state, and the generator after it. A seat that is left out has the default."""
        state = []
        for seat, agent in enumerate(self.state):
            if seat in failures:
                state.append({**agent, "action": None, "status": failures[seat]})
            else:
                state.append({**agent, "action": actions[seat] if seat in actions else self.checked(None)})
        return self._interpret(state)

    def _interpret(self, state: Any) -> tuple[Any, Any]:
        others = random.getstate()  # the games draw from the global generator, and seed it
        try:
            random.setstate(self._luck)
            with redirect_stdout(io.StringIO()):
                state = game_module(self._key[0]).interpreter(_copied(state), self)
            luck = random.getstate()
        finally:
            random.setstate(others)
        # What was set as an item becomes an attribute too. The next step copies the rest.
        state = [utils.Struct(**{**one, "observation": utils.Struct(**one["observation"])}) for one in state]
        state[0].observation.step = 0 if self.done else len(self.steps)
        for agent in state:
            agent.status = agent.status if agent.status in _STATUSES else INVALID
            agent.reward = None if agent.status in FAILURES else agent.reward
        return state, luck


def _copied(value: Any) -> Any:
    """Do what the library's `structify` does, but with no call for each number."""
    if isinstance(value, list):
        return [one if type(one) in _PLAIN else _copied(one) for one in value]
    if isinstance(value, dict):
        return utils.Struct(
            **{key: one if type(one) in _PLAIN else _copied(one) for key, one in value.items()}
        )
    return value


@contextmanager
def _keeping_numpys_generator() -> Iterator[None]:
    """Put that generator back afterwards. The games that use it seed it, and draw only their map from it."""
    arrays = import_module("numpy.random") if "numpy" in sys.modules else None
    before = arrays and arrays.get_state()
    try:
        yield
    finally:
        if arrays:
            arrays.set_state(before)
