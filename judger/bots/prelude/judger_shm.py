"""Lets `multiprocessing` do without /dev/shm, in a sandbox that has none to lend and allows only threads.

Semaphores then live in the process's own memory, and shared blocks in the folder that JUDGER_SHM names.
"""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False  # `typing` is slow to import
if TYPE_CHECKING:
    from typing import Any

_FOLDER = os.environ["JUDGER_SHM"]
_SEMAPHORE_BYTES = 128


def _mend_semaphores(module: Any) -> None:
    import ctypes

    libc, real = ctypes.CDLL(None), module._multiprocessing.SemLock
    libc.malloc.restype = ctypes.c_void_p

    def make(kind: int, value: int, most: int, *_: object) -> Any:
        address = libc.malloc(_SEMAPHORE_BYTES)
        libc.sem_init(ctypes.c_void_p(address), 0, value)
        return real._rebuild(address, kind, most, None)

    module._multiprocessing = type(sys)("_multiprocessing")
    module._multiprocessing.SemLock = make


def _mend_heap(module: Any) -> None:
    module.Arena._dir_candidates = [_FOLDER]


def _mend_blocks(module: Any) -> None:
    module._posixshmem = files = type(sys)("_posixshmem")
    vars(files).update(
        shm_open=lambda name, flags, mode: os.open(_FOLDER + name, flags, mode),
        shm_unlink=lambda name: os.unlink(_FOLDER + name),
    )
    # The tracker is a process, and the folder goes with the match anyway.
    module.resource_tracker.register = module.resource_tracker.unregister = lambda *_: None


_MENDS = {
    "multiprocessing.synchronize": _mend_semaphores,
    "multiprocessing.heap": _mend_heap,
    "multiprocessing.shared_memory": _mend_blocks,
}


class _MendingFinder:
    """Mends each module as it is imported, so that other bots pay nothing."""

    @staticmethod
    def find_spec(name: str, path: Any, target: Any = None) -> Any:
        if name not in _MENDS:
            return None
        from importlib.machinery import PathFinder

        spec: Any = PathFinder.find_spec(name, path)
        load = spec.loader.exec_module
        spec.loader.exec_module = lambda module: load(module) or _MENDS[name](module)
        return spec


sys.meta_path.insert(0, _MendingFinder)
