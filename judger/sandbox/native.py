"""Carries a job's command over to Windows or macOS.

A bot's commands are always written for Linux, since they travel to the server with it. Only here, as they
start, do they get this machine's programs and flags.
"""

import os
import re
import struct
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from judger.sandbox.runtime import find_program

_FOR_WINDOWS = str(Path(__file__).with_name("for_windows"))
_COMPILERS = ("g++", "gcc", "c++", "cc", "clang++", "clang")
_CLASS_PATH_FLAGS = ("-cp", "-classpath", "--class-path")
_SCRIPT_START = re.compile(rb"#! *(?:\S*/env +(?:-S +)?)?(?:\S*/)?(\S+)([^\r\n]*)")
_WINDOWS_STACK_BYTES = 512 << 20
_PE32_PLUS, _STACK_RESERVE = b"\x0b\x02", 72  # in the optional header of a 64-bit program
# macOS allows just under 64 MB, and Python itself cannot raise the limit there.
_WITH_DEEP_STACK = ["/bin/sh", "-c", 'ulimit -s 65500 2>/dev/null; exec "$0" "$@"']


def native_command(command: Sequence[str], search_path: str, folder: str) -> list[str]:
    """Return the command to start in `folder`, with its program's path if that is found."""
    name, *arguments = command
    program = find_program(name, search_path, folder) or name
    if sys.platform != "win32":
        return [*_WITH_DEEP_STACK, program, *arguments]
    with suppress(OSError), open(program, "rb") as file:
        if os.path.isabs(program) and (script := _SCRIPT_START.match(file.read(200))):
            interpreter, *options = os.fsdecode(script[1] + script[2]).split()
            interpreter = "python" if interpreter.startswith("python") else interpreter
            return [find_program(interpreter, search_path) or interpreter, *options, name, *arguments]
    return [program, *windows_arguments(Path(program).stem.lower(), arguments)]


def windows_arguments(tool: str, arguments: Sequence[str]) -> list[str]:
    """Return the arguments that mean on Windows what these do on Linux."""
    if tool in _COMPILERS:
        return [*arguments, "-static"]  # or it would load whichever runtime DLLs come first on the PATH
    if tool in ("java", "javac"):
        return [
            re.sub(r":(?!\\)", ";", word) if before in _CLASS_PATH_FLAGS else word
            for before, word in zip(["", *arguments], arguments, strict=False)
        ]
    return list(arguments)


def native_variables(env: Mapping[str, str]) -> dict[str, str]:
    """Return a job's variables, with those that make Windows's toolchains behave as Linux's do."""
    env = dict(env)
    if sys.platform == "win32":
        env["PATH"] = os.pathsep.join([_FOR_WINDOWS, env["PATH"]])
    if sys.platform == "win32" and "C_INCLUDE_PATH" in env:  # a build
        for variable, tool in (("CXX", "g++"), ("CC", "gcc")):
            if compiler := find_program(tool, env["PATH"]):
                env.setdefault(variable, f"{Path(compiler).stem} -static")
        for generator, tool in (("Ninja", "ninja"), ("MinGW Makefiles", "mingw32-make")):
            if find_program(tool, env["PATH"]):  # CMake would look for Visual Studio
                env.setdefault("CMAKE_GENERATOR", generator)
        for variable in ("C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"):
            env[variable] = os.pathsep.join(filter(None, [env.get(variable), _FOR_WINDOWS]))
    return env


def deepen_stack(program: Path) -> None:
    """Give a program that was just built a deep stack. On Windows that is in its file, and 1 or 2 MB."""
    if sys.platform == "win32":
        with suppress(OSError, struct.error), program.open("r+b") as file:
            start = file.read(4096)
            (header,) = struct.unpack_from("<I", start, 0x3C)
            if start.startswith(b"PE\0\0", header) and start.startswith(_PE32_PLUS, header + 24):
                file.seek(header + 24 + _STACK_RESERVE)
                file.write(struct.pack("<Q", _WINDOWS_STACK_BYTES))
