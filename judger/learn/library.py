"""Builds a game's C++ class and batched.cpp into a shared library, once, and keeps it in the cache."""

import ctypes
import logging
import os
import platform
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

from judger.bots.cache import cached, digest
from judger.bots.files import write_files
from judger.bots.sdk import cpp_sdk_paths, read_paths
from judger.bots.snapshot import content_hash
from judger.errors import CallerError
from judger.games import ResolvedGame
from judger.sandbox.machine import HOW_TO_GET_CPP, IS_WINDOWS

_FLAGS = ["-std=c++17", "-O3", "-shared", "-fPIC", "-pthread", "-fvisibility=hidden"]
_LIBRARY = "batched.so"
_SOURCE = Path(__file__).with_name("batched.cpp")


def load_library(game: ResolvedGame, header: str, class_name: str) -> ctypes.CDLL:
    """Build and load the library that steps a game's batches.

    `header` is one of the C++ SDK's, or lies in the game's folder.
    """
    files = read_paths(cpp_sdk_paths() | {_SOURCE.name: str(_SOURCE)})
    flags = [*_FLAGS, "-I.", "-include", header, f"-DGAME={class_name}", _SOURCE.name]

    def build(folder: Path) -> None:
        command = [*_compiler(), *flags, f"-I{game.folder}", "-o", str(folder / _LIBRARY)]
        logging.getLogger(__name__).info("Compiling the batched environment of %s, once.", game.name)
        with tempfile.TemporaryDirectory() as sources:
            write_files(files, Path(sources))
            done = subprocess.run(
                command, cwd=sources, capture_output=True, encoding="utf-8", errors="replace"
            )
        if done.returncode:
            raise CallerError(
                f"{command[0]} could not build the batched environment of {game.name}, which is C++17.",
                done.stderr[:4000],
            )

    system = (platform.system(), platform.machine(), *platform.libc_ver(), os.environ.get("CXX", ""))
    key = digest(content_hash(files), game.hash or "", *flags, *system)
    library = ctypes.CDLL(str(cached("learn", key, build) / _LIBRARY))
    pointer, number = ctypes.c_void_p, ctypes.c_int64
    library.sizes.argtypes = [pointer]
    library.reset.argtypes = [pointer, number, number, pointer, pointer, ctypes.c_uint64]
    library.step.argtypes = [pointer, number, number, pointer, pointer, pointer]
    library.step.restype = number
    library.random_actions.argtypes = [pointer, number, pointer]
    return library


def _compiler() -> list[str]:
    named = os.environ.get("CXX", "")
    chosen = [named] if shutil.which(named) else shlex.split(named)
    names = chosen[:1] or ["c++", "g++", "clang++"]
    if found := next(filter(None, map(shutil.which, names)), None):
        return [
            os.path.abspath(found),
            *chosen[1:],
            *["-static"] * IS_WINDOWS,
        ]  # Python looks for no DLL on the PATH
    raise CallerError(
        f"A batch needs a C++17 compiler the first time, and there is no {' or '.join(names)} here. "
        f"Name one in CXX, or {HOW_TO_GET_CPP}. "
        "judger.learn.env needs no compiler."
    )
