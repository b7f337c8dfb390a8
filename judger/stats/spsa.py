"""Tunes a bot's parameters by SPSA over pairs of games (docs/statistics.md)."""

import math
import random
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

BATCH = 32  # pairs that can be played at once
_NUDGE = 0.2  # of a range
_GAIN = 0.03  # of a range, for a pair that is won whole, at first
_SLOWING = 200  # pairs, after which the gain has fallen by a third

Values = dict[str, float]  # by name; whole parameters are ints


class Parameter(NamedTuple):
    name: str
    low: float
    high: float
    whole: bool = False

    def share(self, value: float) -> float:
        """Tell how far up the range `value` is, from 0 to 1."""
        return (value - self.low) / (self.high - self.low)

    def value(self, share: float, rounding: float = 0.5) -> float:
        span = self.high - self.low
        value = self.low + _clip(share) * span
        if self.whole:
            return math.floor(value + rounding)
        return _clip(round(value, 4 - math.floor(math.log10(span))), self.low, self.high)


def parse_parameter(text: str) -> Parameter:
    """Read `threat=0:1`, or `depth=1:6:int` for whole numbers. Raises `ValueError` with the cause."""
    name, _, ends = (part.strip() for part in text.partition("="))
    whole = ends.endswith(":int")
    try:
        low, high = map(float, ends.removesuffix(":int").split(":"))
    except ValueError:
        low = high = math.nan
    if not name or not math.isfinite(high - low):
        raise ValueError(f"{text!r} is not a range such as threat=0:1, or depth=1:6:int for whole numbers")
    if low >= high:
        raise ValueError(f"the range of {name} must go from a lower number to a higher one")
    if whole and not (low.is_integer() and high.is_integer()):
        raise ValueError(f"{name} takes whole numbers, so the ends of its range must be whole")
    return Parameter(name, low, high, whole)


class Trial(NamedTuple):
    """One pair of games, between the bot with one lot of values and the bot with the other."""

    plus: Values
    minus: Values


class Tuning(NamedTuple):
    """The state of a tuning, which never changes. To resume, call `after` with each batch's results."""

    parameters: tuple[Parameter, ...]
    seed: int
    batch: int
    path: tuple[tuple[float, ...], ...]  # shares of the ranges: at the start, and after each batch

    def trials(self) -> list[Trial]:
        """List the trials of the next batch."""
        return [trial for trial, _ in self._nudges()]

    def after(self, leads: Sequence[float]) -> "Tuning":
        """Take a step. `leads` has, for each of `trials()`, the lead of `plus`. A pair won whole is 2."""
        gain = _GAIN / (1 + (len(self.path) - 1) * self.batch / _SLOWING) ** 0.6
        results = list(zip(leads, self._nudges(), strict=True))
        shares = []
        for number, share in enumerate(self.path[-1]):
            step = gain * sum(lead / 2 * signs[number] for lead, (_, signs) in results)
            shares.append(_clip(share + _clip(step, -_NUDGE, _NUDGE)))
        return self._replace(path=(*self.path, tuple(shares)))

    def history(self) -> list[Values]:
        """List the values at the start, and after each batch."""
        return [self._values(shares) for shares in self.path]

    def latest(self) -> Values:
        return self._values(self.path[-1])

    def best(self) -> Values:
        """Return the average over the later half of the path, which is steadier than its last point."""
        return self._values([fmean(shares) for shares in zip(*self.path[len(self.path) // 2 :], strict=True)])

    def _values(self, shares: Sequence[float]) -> Values:
        return {one.name: one.value(share) for one, share in zip(self.parameters, shares, strict=True)}

    def _nudges(self) -> list[tuple[Trial, list[int]]]:
        """Make each trial, and note which way `plus` went in each parameter."""
        rng, nudges = random.Random(f"spsa {self.seed} {len(self.path)}"), []
        for _ in range(self.batch):
            trial, signs = Trial({}, {}), []
            for one, share in zip(self.parameters, self.path[-1], strict=True):
                # Smaller near an end, which would cut one side short, but enough to change a whole number.
                nudge = max(min(_NUDGE, share, 1 - share), _NUDGE / 2, one.whole * one.share(one.low + 0.5))
                sign, rounding = 1 if rng.random() < 0.5 else -1, rng.random()
                trial.plus[one.name] = one.value(share + sign * nudge, rounding)
                trial.minus[one.name] = one.value(share - sign * nudge, rounding)
                signs.append(sign)
            nudges.append((trial, signs))
        return nudges


def start_tuning(parameters: Sequence[Parameter], start: Values, seed: int, batch: int = BATCH) -> Tuning:
    """Begin a tuning. A parameter that is not in `start` begins in the middle of its range."""
    names = [one.name for one in parameters]
    for one in parameters:
        if names.count(one.name) > 1:
            raise ValueError(f"{one.name} has more than one range")
        if not one.low <= start.get(one.name, one.low) <= one.high:
            raise ValueError(f"{one.name} starts at {start[one.name]}, outside {one.low:g}:{one.high:g}")
    shares = tuple(one.share(start[one.name]) if one.name in start else 0.5 for one in parameters)
    return Tuning(tuple(parameters), seed, batch, (shares,))


def _clip(value: float, low: float = 0.0, high: float = 1.0) -> float:
    return min(max(value, low), high)
