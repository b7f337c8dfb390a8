"""Makes a bot stand alone, so that it runs on a judger that has never heard of our SDK."""

import re
import shlex
import zipfile
from pathlib import Path

from judger.bots.files import MAKEFILES, Files, is_program
from judger.bots.recipe import CPP_COMPILER, MANIFEST, PYTHON, Recipe, find_recipe
from judger.bots.sdk import cpp_sdk_paths, python_sdk_paths, read_paths, talks_through_sdk
from judger.bots.stale import without_stale_outputs
from judger.errors import CallerError

_INCLUDES_SDK = re.compile(rb'#\s*include\s*["<]judger/')
_CLAIM = """
from judger_sdk.connection import claim_stdout

claim_stdout()  # from here on, whatever is printed goes to stderr"""


def standalone(files: Files, lent: Files) -> Files:
    """Other judgers know only `main.py`, a makefile and CMake, so one of those is added where it can be.

    `lent` is what the game lends to bots.
    """
    try:
        recipe = find_recipe(files)
    except ValueError as error:
        raise CallerError(str(error)) from None
    sdk = lent | _sdk_for(lent | files)
    if recipe.run and recipe.run[0] == PYTHON and len(recipe.run) == 2 and not recipe.build:
        files = _with_main(files, recipe.run[1].removeprefix("./"))
    elif recipe.build and recipe.build[0][: len(CPP_COMPILER)] == CPP_COMPILER:
        files = _with_makefile(files, recipe)
    return sdk | (without_stale_outputs(files) if find_recipe(files).uses_make else files)


def runs_elsewhere(files: Files) -> bool:
    return bool(files.keys() & {"main.py", *MAKEFILES, "CMakeLists.txt"})


def write_zip(files: Files, path: Path) -> None:
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in sorted(files.items()):
            member = zipfile.ZipInfo(name)
            mode = 0o40755 if name.endswith("/") else 0o100755 if is_program(content) else 0o100644
            member.external_attr = mode << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)


def _sdk_for(files: Files) -> Files:
    sdk: Files = {}
    for name, content in files.items():
        is_python = name.lower().endswith(".py")
        if is_python and "judger_sdk/__init__.py" not in sdk and re.search(rb"judger_(sdk|logic)", content):
            sdk |= read_paths(python_sdk_paths())
        elif not is_python and _INCLUDES_SDK.search(content) and "judger" not in Path(name).parent.parts:
            # Beside the file that includes them, where a compiler looks without being told.
            headers = read_paths(cpp_sdk_paths())
            sdk |= {(Path(name).parent / header).as_posix(): text for header, text in headers.items()}
    return sdk


def _with_main(files: Files, entry: str) -> Files:
    files = {name: content for name, content in files.items() if name != MANIFEST}
    claims = talks_through_sdk(files)
    if entry == "main.py":
        if not claims or b"claim_stdout()" in files[entry]:
            return files
        while entry in files:
            entry = f"bot_{entry}"
        files[entry] = files.pop("main.py")
    elif "main.py" in files:
        raise CallerError(
            f"A packed bot starts from main.py, but {entry} uses a main.py of its own. Rename that."
        )
    launcher = f'import runpy\n{_CLAIM * claims}\nrunpy.run_path({entry!r}, run_name="__main__")\n'
    return {**files, "main.py": launcher.encode(errors="replace")}


def _with_makefile(files: Files, recipe: Recipe) -> Files:
    command = shlex.join(recipe.build[0]).replace("$", "$$")
    kept = {name: content for name, content in files.items() if name not in (MANIFEST, *MAKEFILES)}
    return {**kept, "makefile": f"main:\n\t{command}\n".encode(errors="replace")}
