"""Makes the variant of a bot that a debugger can follow line by line."""

import re

from judger.bots.files import MAKEFILES, MANIFEST
from judger.bots.finder import find_recipe
from judger.bots.manifest import declared_framing, manifest_for, with_framing
from judger.bots.snapshot import Snapshot, freeze, read_copy

_PLAIN_C = ["-g", "-O0"]
# Rust would turn on its checks for overflow, and the bot might then not play as it did.
_PLAIN_RUST = ["-g", "-Copt-level=0", "-Cdebug-assertions=off"]
_PLAIN_CARGO = [
    f"--config=profile.release.{setting}" for setting in ("debug=true", "opt-level=0", "strip=false")
]
_PLAIN_CMAKE = [f"-DCMAKE_{language}_FLAGS_RELEASE=-g -O0 -DNDEBUG" for language in ("C", "CXX")]
_C_COMPILER = r"(?:g\+\+|gcc|clang\+\+|clang)(?:-\d+)?"
_OPTIMISATION = r"-O(?:[123sz]|fast)?"


def for_debugger(bot: Snapshot, command: list[str]) -> Snapshot:
    """Copy a bot so that it builds with debug data and no optimisation. `command` starts its usual build."""
    files = read_copy(bot)
    recipe = find_recipe(files)
    if not recipe.build:
        return bot
    plain = recipe._replace(run=recipe.run or command, build=list(map(_plain_step, recipe.build)))
    changed = {**recipe.added, MANIFEST: manifest_for(plain)}
    for name in files:
        if name.rpartition("/")[2] in (*MAKEFILES, "CMakeLists.txt"):
            changed[name] = _plain_script(files[name].decode("latin-1")).encode("latin-1")
    variant = with_framing({**files, **changed}, declared_framing(files))
    return freeze(bot.name, variant)._replace(params=bot.params)


def _plain_step(step: list[str]) -> list[str]:
    kept = [word for word in step if not re.fullmatch(_OPTIMISATION, word)]
    match step:
        case [compiler, *_] if re.fullmatch(_C_COMPILER, compiler):
            return kept + _PLAIN_C
        case ["rustc", *_]:
            return kept + _PLAIN_RUST
        case ["cargo", *_]:
            return step + _PLAIN_CARGO
        case ["cmake", *words] if "--build" not in words:
            return step + _PLAIN_CMAKE
        case ["javac", *words]:
            return ["javac", "-g", *words]
        case ["go", "build", *words]:
            return ["go", "build", "-gcflags=all=-N -l", *words]
        case [shell, "-ec", script]:
            return [shell, "-ec", _plain_script(script)]
    return step


def _plain_script(text: str) -> str:
    """Turn off each optimisation flag in a makefile or a script, and ask for debug data in its place."""
    return re.sub(rf"""(?<![^\s="']){_OPTIMISATION}(?![^\s"')])""", " ".join(_PLAIN_C), text)
