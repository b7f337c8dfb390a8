"""Many games at a time, in C++ (batched.cpp), into NumPy arrays."""

import ctypes
import math
import random
import threading
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from judger.errors import CallerError
from judger.games import ResolvedGame
from judger.games.watch import game_fault
from judger.learn.declared import MAX_SEED, IllegalAction, check_learning, learning_of, new_game, whole_number
from judger.learn.library import load_library
from judger.sandbox.machine import cores

MAX_GAMES = 2**17
MAX_THREADS = 1024


class BatchStep(NamedTuple):
    """What a batch gives after a step, with a row for each game.

    The arrays are new at each step, so they can be kept.
    """

    observations: NDArray[np.int16]  # as the seat to act sees its game
    masks: NDArray[np.bool_]
    seats: NDArray[np.int8]  # who is to act
    rewards: NDArray[np.float32]  # a column for each seat; 0 unless `done`
    done: NDArray[np.bool_]  # the game ended, and all but `rewards` show the next one's start
    seeds: NDArray[np.int64]  # with which `env` would start the same game


class Batch:
    """Many games that are stepped together.

    Call `reset`, and then `step` with one action for each game. A game that ends is replaced at once.
    """

    def __init__(
        self, game: ResolvedGame, games: int, threads: int | None, settings: Mapping[str, Any]
    ) -> None:
        check_learning(game)
        learning: Any = learning_of(game)
        if not (hasattr(learning, "CPP_HEADER") and hasattr(learning, "CPP_CLASS")):
            raise CallerError(f"{game.name} has no rules in C++, which a batch needs. Use judger.learn.env.")
        self._games = whole_number("games", games, 1, MAX_GAMES)
        self._threads = cores() if threads is None else whole_number("threads", threads, 1, MAX_THREADS)
        new_game(game, 0, game.seats[0], settings)  # C++ gets only settings that Python accepts
        codes = learning.cpp_settings(**settings) if hasattr(learning, "cpp_settings") else []
        self._settings = (ctypes.c_int * len(codes))(*codes)
        self._library = load_library(game, learning.CPP_HEADER, learning.CPP_CLASS)
        self._library.sizes(sizes := (ctypes.c_int64 * 4)())
        table_bytes, self._seats, self._actions, observation_size = sizes
        self._shape = learning.OBSERVATION_SHAPE
        if (self._actions, observation_size) != (learning.ACTIONS, math.prod(self._shape)):
            raise game_fault(game.name, f"has other sizes in {learning.CPP_HEADER} than in its learning.py")
        self._tables = np.zeros(self._games * table_bytes // 8, np.uint64)
        self._seeds = random.Random()
        self._has_started = False
        self._lock = threading.Lock()  # the library runs without Python's own

    def __len__(self) -> int:
        return self._games

    def reset(self, seed: int | None = None) -> BatchStep:
        """Start all games anew. A seed fixes every game to come, and what `random_actions` draws."""
        if seed is not None:
            self._seeds.seed(whole_number("seed", seed, 0, MAX_SEED))
        step, _ = self._call(self._library.reset, self._seeds.getrandbits(64))
        self._has_started = True
        return step

    def step(self, actions: ArrayLike) -> BatchStep:
        """Play one action in each game. If any is illegal, raise `IllegalAction` and play none."""
        self._check_started()
        wanted = f"A step takes one whole number for each of the {self._games} games"
        try:
            given = np.asarray(actions)
        except ValueError:
            raise IllegalAction(f"{wanted}, not lists of uneven lengths.") from None
        if given.shape != (self._games,) or given.dtype.kind not in "iu":
            raise IllegalAction(f"{wanted}, not an array of {given.dtype} with the shape {given.shape}.")
        indices = given.astype(np.int64, order="C")
        step, row = self._call(self._library.step, indices.ctypes.data)
        if row >= 0:
            raise IllegalAction(
                f"Action {given[row]} is not legal in game {row}, so no game was stepped. "
                "Choose an index at which that game's mask is true."
            )
        return step

    def random_actions(self) -> NDArray[np.int64]:
        """Draw for each game one of its legal actions, each as likely as the others."""
        self._check_started()
        actions = np.empty(self._games, np.int64)
        with self._lock:
            self._library.random_actions(self._tables.ctypes.data, self._games, actions.ctypes.data)
        return actions

    def _check_started(self) -> None:
        if not self._has_started:
            raise CallerError("The games have not started. Call reset() first.")

    def _call(self, function: Any, argument: int) -> tuple[BatchStep, int]:
        games = self._games
        step = BatchStep(
            np.empty((games, *self._shape), np.int16),
            np.empty((games, self._actions), np.bool_),
            np.empty(games, np.int8),
            np.zeros((games, self._seats), np.float32),
            np.zeros(games, np.bool_),
            np.empty(games, np.int64),
        )
        out = (ctypes.c_void_p * len(step))(*(array.ctypes.data for array in step))
        with self._lock:
            return step, function(
                self._tables.ctypes.data, games, self._threads, self._settings, out, argument
            )
