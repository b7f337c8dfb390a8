"""The part of this machine that a bot may see: system programs, libraries and a Python."""

import json
import os
import shutil
import site
import subprocess
import sys
from functools import cache
from typing import NamedTuple

from judger.errors import CallerError

# Not all of /usr or of a prefix: people keep projects in /usr/src, and make a project's root its venv.
_PREFIX_PARTS = ("bin", "lib", "lib64", "libexec", "include", "pyvenv.cfg")
_SYSTEM = ("/bin", "/lib", "/lib64", "/usr/share", "/etc/alternatives", "/etc/ld.so.cache")
_DESCRIBE = (
    "import json, site, sys;"
    "user_site = site.ENABLE_USER_SITE and site.USER_SITE;"
    "print(json.dumps([sys.executable, sys.prefix, sys.base_prefix, user_site]))"
)


class Runtime(NamedTuple):
    python: str
    env: dict[str, str]
    shown: tuple[str, ...]  # paths of this machine, none inside another
    libraries: tuple[str, ...] = ()  # for PYTHONPATH
    image: str | None = None  # its identity, if it is not this machine's

    def identify(self, *tools: str) -> str:
        """Changes when the architecture or one of the named programs does."""
        if self.image:
            return f"{self.image} {tools}"
        parts = [os.uname().machine]
        for tool in tools:
            if found := shutil.which(tool, path=self.env["PATH"]):
                status = os.stat(found)
                parts.append(f"{os.path.realpath(found)} {status.st_size} {status.st_mtime_ns}")
        return " ".join(parts)


@cache
def host_runtime(python: str | None) -> Runtime:
    own = [sys.executable, sys.prefix, sys.base_prefix, site.ENABLE_USER_SITE and site.USER_SITE]
    executable, prefix, base_prefix, user_site = own if python is None else _describe(python)
    extras = [os.path.abspath(path) for path in os.environ.get("JUDGER_RUNTIME", "").split(":") if path]
    libraries = (str(user_site),) if user_site and os.path.isdir(user_site) else ()
    paths = [*_SYSTEM, *extras, *libraries, *_link_chain(str(executable))]
    paths += [f"/etc/{name}" for name in os.listdir("/etc") if name.startswith("java")]
    for root in ("/usr", "/usr/local", prefix, base_prefix):
        paths += [f"{root}/{part}" for part in _PREFIX_PARTS]
    search = [os.path.dirname(str(executable)), *(f"{extra}/bin" for extra in extras)]
    env = {"PATH": ":".join([*search, "/usr/local/bin", "/usr/bin", "/bin"])}
    return Runtime(str(executable), env, _outermost(paths), libraries)


def _describe(python: str) -> list[str]:
    try:
        done = subprocess.run([python, "-E", "-c", _DESCRIBE], capture_output=True, timeout=60, cwd="/")
        answer: list[str] = json.loads(done.stdout)
    except (OSError, ValueError, subprocess.TimeoutExpired):
        raise CallerError(f"{python} is not a Python that runs. Give --python the path of one.") from None
    return answer


def _link_chain(path: str) -> list[str]:
    chain = [path]
    while os.path.islink(path):
        path = os.path.normpath(os.path.join(os.path.realpath(os.path.dirname(path)), os.readlink(path)))
        chain.append(path)
    return chain


def _outermost(paths: list[str]) -> tuple[str, ...]:
    existing = {form for path in paths if os.path.exists(path) for form in (path, os.path.realpath(path))}
    kept: list[str] = []
    for path in sorted(existing):
        if not any(path.startswith(outer + "/") for outer in kept):
            kept.append(path)
    return tuple(kept)
