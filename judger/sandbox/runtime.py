"""The part of this machine that a bot may see: system programs, libraries and a Python."""

import json
import os
import re
import site
import subprocess
import sys
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

from judger.errors import CallerError, parameter
from judger.sandbox.machine import IS_LINUX

# Not all of /usr or of a prefix: people keep projects in /usr/src, and make a project's root its venv.
_PREFIX_PARTS = ("bin", "lib", "lib64", "libexec", "include", "pyvenv.cfg")
_SYSTEM = ("/bin", "/lib", "/lib64", "/usr/share", "/etc/alternatives", "/etc/ld.so.cache")
_SYSTEM_PATH = ("/usr/local/bin", "/usr/bin", "/bin")
# What a laptop may have in the place of each of Linux's programs.
_STAND_INS = {"g++": "clang++", "gcc": "clang", "make": "mingw32-make"}
_DESCRIBE = (
    "import json, site, sys; assert sys.version_info >= (3, 7);"
    "user_site = site.ENABLE_USER_SITE and site.USER_SITE;"
    "print(); print(json.dumps([sys.executable, sys.prefix, sys.base_prefix, user_site]))"
)


class Runtime(NamedTuple):
    """The programs and libraries that a job finds."""

    python: str
    env: dict[str, str]
    shown: tuple[str, ...]  # paths of this machine, none inside another
    libraries: tuple[str, ...] = ()  # for PYTHONPATH
    image: str | None = None  # its identity, if it is not this machine's

    def find(self, program: str, folder: str = "") -> str | None:
        """Return a program's path, or None. An image is taken to have everything, as we cannot look."""
        return program if self.image else find_program(program, self.env["PATH"], folder)

    def identify(self, *tools: str) -> str:
        """Return text that changes when the architecture or one of the named programs does."""
        if self.image:
            return f"{self.image} {tools}"
        if sys.platform == "win32":
            parts = [sys.version]
        else:
            parts = [os.uname().machine]
        for tool in tools:
            if found := self.find(tool):
                status = os.stat(found)
                parts.append(f"{os.path.realpath(found)} {status.st_size} {status.st_mtime_ns}")
        return " ".join(parts)


@cache
def host_runtime(python: str | None) -> Runtime:
    own = [sys.executable, sys.prefix, sys.base_prefix, site.ENABLE_USER_SITE and site.USER_SITE]
    executable, prefix, base_prefix, user_site = own if python is None else _describe(python)
    extras = lent_folders()
    libraries = (str(user_site),) if user_site and os.path.isdir(user_site) else ()
    if sys.platform != "linux":  # where no sandbox hides anything
        return Runtime(str(executable), {"PATH": os.environ.get("PATH", os.defpath)}, (), libraries)
    paths = [*_SYSTEM, *extras, *libraries, *_link_chain(str(executable))]
    paths += [f"/etc/{name}" for name in os.listdir("/etc") if name.startswith("java")]
    for root in ("/usr", "/usr/local", prefix, base_prefix):
        paths += [f"{root}/{part}" for part in _PREFIX_PARTS]
    # What the user lends comes before the system's programs, even if Python is among those.
    home = [folder for folder in [os.path.dirname(str(executable))] if folder not in _SYSTEM_PATH]
    env = {"PATH": ":".join([*home, *(f"{extra}/bin" for extra in extras), *_SYSTEM_PATH])}
    return Runtime(str(executable), env, outermost(paths), libraries)


def find_program(name: str, search_path: str, folder: str = "") -> str | None:
    """Return the file that a command names, if it is started in `folder`. Windows would look in ours."""
    places = [place for place in search_path.split(os.pathsep) if place]
    suffixes = [""]
    if sys.platform == "win32":
        name = re.sub(r"^(/usr)?/bin/", "", name)
        places = [place.strip('"') for place in places]
        if name in ("sh", "bash"):  # Git brings them, but puts only its own `cmd` folder on the PATH
            beside_git = [place for place in places if os.path.isfile(os.path.join(place, "git.exe"))]
            places = [os.path.join(os.path.dirname(place), "bin") for place in beside_git] + places
        suffixes = [".exe", ".bat", ".cmd", *[""] * bool(os.path.dirname(name) or "." in name)]
    for place in [folder] if os.path.dirname(name) else places:
        for path in (os.path.join(place, name + suffix) for suffix in suffixes):
            if os.path.isfile(path) and os.access(path, os.X_OK):
                return os.path.normpath(path) if sys.platform == "win32" else path
    return find_program(_STAND_INS[name], search_path) if name in _STAND_INS and not IS_LINUX else None


def lent_folders() -> list[str]:
    return [os.path.abspath(path) for path in os.environ.get("JUDGER_RUNTIME", "").split(os.pathsep) if path]


def _describe(python: str) -> list[Any]:
    with suppress(OSError, ValueError, subprocess.TimeoutExpired):
        command = [python, "-E", "-c", _DESCRIBE]
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=30, cwd="/")
        match json.loads(done.stdout.rstrip().rpartition(b"\n")[2]):
            case [str(executable), str(), str(), _] as answer if os.path.isfile(executable):
                return list(answer)
    inside = "Scripts\\python.exe" if sys.platform == "win32" else "bin/python"
    example = os.path.join(python if os.path.isdir(python) else ".venv", inside)
    raise CallerError(
        f"{python} is not a Python that runs, of version 3.7 or later. "
        f"Give {parameter('python')} the path of one, such as {example}."
    )


def _link_chain(path: str) -> list[str]:
    chain = [path]
    while os.path.islink(path):
        path = os.path.normpath(os.path.join(os.path.realpath(os.path.dirname(path)), os.readlink(path)))
        chain.append(path)
    return chain


def outermost(paths: list[str]) -> tuple[str, ...]:
    existing = {form for path in paths if os.path.exists(path) for form in (path, os.path.realpath(path))}
    kept: list[str] = []
    for path in sorted(existing):
        if not any(path.startswith(outer + "/") for outer in kept):
            kept.append(path)
    return tuple(kept)
