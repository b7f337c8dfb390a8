"""Makes a bot stand alone, so that it runs on a judger that has never heard of our SDK."""

import io
import logging
import os
import re
import shlex
import zipfile
from pathlib import Path

from judger.bots.build import LAUNCHER
from judger.bots.files import MAKEFILES, MANIFEST, Files, is_program
from judger.bots.finder import find_recipe
from judger.bots.manifest import LINES, declared_framing, with_framing
from judger.bots.params import Params
from judger.bots.recipes import C_COMPILER, CPP_COMPILER, PYTHON, Recipe
from judger.bots.sdk import cpp_sdk_paths, python_sdk_paths, read_paths, talks_through_sdk
from judger.bots.snapshot import Source, read_source
from judger.bots.stale import without_stale_outputs
from judger.errors import CallerError, parameter, writing_to

_INCLUDES_SDK = re.compile(rb'#\s*include\s*["<]judger/')
_INCLUDES_LENT = re.compile(rb'#\s*include\s*"judger_game/')
_USES_LENT = re.compile(rb'(?m)^[ \t]*(from|import|#\s*include)\s*["<]?judger_game\b')

_MADE_ON_UNIX = 3  # or unzip would ignore the modes in a zip from Windows

_LAUNCHER_TITLE = "# Starts the bot in its own folder, from wherever a judger runs this file."
_LAUNCHER = """{title}
import io
import os
import sys

os.chdir(os.path.dirname(os.path.abspath(__file__)))
__file__ = os.path.abspath({entry!r})
sys.path[:0] = [os.path.dirname(__file__), os.getcwd()]
{steps}
with open(__file__, "rb") as _source:
    exec(compile(_source.read(), __file__, "exec"))
"""
_CLAIM = """
from judger_sdk.connection import claim_stdout

claim_stdout()  # from here on, whatever is printed goes to stderr
"""
_PARAMS = """
import json

_given = json.loads(os.environ.get("JUDGER_PARAMS") or "{{}}")
os.environ["JUDGER_PARAMS"] = json.dumps(dict({params!r}, **_given))
"""


def pack(source: Source, lent: Files, out: Path, overwrite: bool = False) -> int:
    """Write the zip, and return how many files it holds. `lent` is what the game lends to bots."""
    if out.resolve() == source.path:
        raise CallerError(f"{out} is the bot itself. Choose another {parameter('out')}.")
    if os.path.exists(out) and not overwrite:
        raise CallerError(
            f"{out} exists already. Choose another {parameter('out')}, or pass {parameter('overwrite')}."
        )
    files = _standalone(read_source(source, rivals={out.resolve()}), lent, source.params)
    if declared_framing(files) == LINES:
        logging.getLogger(__name__).warning(
            'Only judger reads framing = "lines". Other judgers put a length before each message.'
        )
    if not files.keys() & {"main.py", *MAKEFILES, "CMakeLists.txt"}:
        logging.getLogger(__name__).warning(
            "Other judgers start only a main.py, a makefile or CMake. Add one for them."
        )
    with writing_to(out):
        out.parent.mkdir(parents=True, exist_ok=True)
        out.write_bytes(zipped(files))
    return len(files)


def _standalone(files: Files, lent: Files, params: Params) -> Files:
    """Add the SDK, and where it can be done a `main.py` or a makefile, which other judgers can start."""
    try:
        recipe = find_recipe(files)
    except ValueError as error:
        raise CallerError(str(error)) from None
    brings_own = any("judger_game/" in name for name in files)
    if not (lent or brings_own) and any(map(_USES_LENT.search, files.values())):
        raise CallerError(f"This bot uses a game's own SDK. Name that game with {parameter('game')}.")
    if (
        LAUNCHER in lent
        and recipe.run
        and recipe.run[0] == PYTHON
        and not talks_through_sdk(files, recipe.run)
    ):
        return _for_games_launcher(files, recipe.run[-1].removeprefix("./"), params)
    sdk, framing = sdk_for(files, lent), declared_framing(files)
    if recipe.run and recipe.run[0] == PYTHON and len(recipe.run) == 2 and not recipe.build:
        files = _with_main(files, lent, recipe.run[1].removeprefix("./"), params)
    elif params:
        raise CallerError("Only a Python bot can be packed with parameters. Make them its defaults.")
    elif recipe.build and recipe.build[0][0] in (CPP_COMPILER[0], C_COMPILER[0]) and recipe.run == ["./main"]:
        files = _with_makefile(files, recipe)
    files = without_stale_outputs(files) if find_recipe(files).uses_make else files
    return sdk | with_framing(files, framing)


def _for_games_launcher(files: Files, entry: str, params: Params) -> Files:
    """Add nothing to a bot that its game's own launcher starts, and only call its file main.py."""
    if params:
        raise CallerError("A bot of this game cannot be packed with parameters. Make them its defaults.")
    if "main.py" in files or "/" in entry or entry not in files:
        return files
    return {"main.py" if name == entry else name: files[name] for name in files if name != MANIFEST}


def zipped(files: Files) -> bytes:
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, content in sorted(files.items()):
            member = zipfile.ZipInfo(os.fsencode(name).decode(errors="replace"))
            mode = 0o40755 if name.endswith("/") else 0o100755 if is_program(content) else 0o100644
            member.create_system, member.external_attr = _MADE_ON_UNIX, mode << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return data.getvalue()


def sdk_for(files: Files, lent: Files) -> Files:
    """Return what these files import or include of ours and of the game's."""
    sdk = dict(lent)
    for name, content in (lent | files).items():
        if name.lower().endswith(".py"):
            if "judger_sdk/__init__.py" not in sdk and re.search(rb"judger_(sdk|logic)", content):
                sdk |= read_paths(python_sdk_paths())
            continue
        headers = dict(lent) if _INCLUDES_LENT.search(content) and name not in lent else {}
        if _INCLUDES_SDK.search(content) and "judger" not in Path(name).parent.parts:
            headers |= read_paths(cpp_sdk_paths())
        # Beside the file that includes them, where a compiler looks without being told.
        sdk |= {(Path(name).parent / header).as_posix(): text for header, text in headers.items()}
    return sdk


def is_launcher(content: bytes) -> bool:
    """Say whether this is the main.py that `pack` adds."""
    return content.startswith(_LAUNCHER_TITLE.encode())


def _with_main(files: Files, lent: Files, entry: str, params: Params) -> Files:
    files = {name: content for name, content in files.items() if name != MANIFEST}
    steps = _CLAIM * talks_through_sdk(lent | files, [entry])
    steps += _PARAMS.format(params=dict(params)) * bool(params)
    if entry == "main.py":
        if is_launcher(files[entry]) and not params:
            return files
        while entry in files:
            entry = f"bot_{entry}"
        files[entry] = files.pop("main.py")
    elif "main.py" in files:
        raise CallerError(
            f"A packed bot starts from main.py, but {entry} uses a main.py of its own. Rename that."
        )
    launcher = _LAUNCHER.format(title=_LAUNCHER_TITLE, entry=entry, steps=steps)
    return {**files, "main.py": launcher.encode(errors="replace")}


def _with_makefile(files: Files, recipe: Recipe) -> Files:
    command = "\n\t".join(map(shlex.join, recipe.build)).replace("$", "$$")
    kept = {name: content for name, content in files.items() if name not in (MANIFEST, *MAKEFILES)}
    return {**kept, "makefile": f"main:\n\t{command}\n".encode(errors="replace")}
