"""Finds the compilers that a user has installed at home, and lends a sandbox only those."""

import os
import re
from collections.abc import Iterator
from functools import cache
from glob import escape, glob

from judger.bots.languages import LANGUAGES, Toolchain
from judger.sandbox.base import Sandbox
from judger.sandbox.machine import IS_LINUX
from judger.sandbox.runtime import Runtime, lent_folders, outermost


@cache
def bots_runtime(sandbox: Sandbox, python: str | None) -> Runtime:
    """Return the sandbox's runtime, with those toolchains first. An image or a laptop has its own PATH."""
    runtime = sandbox.runtime(python)
    if runtime.image or not IS_LINUX:
        return runtime
    search, shown = [], list(runtime.shown)
    for toolchain in filter(None, (language.toolchain for language in LANGUAGES)):
        is_lent = any(os.path.isfile(f"{folder}/bin/{toolchain.program}") for folder in lent_folders())
        if not is_lent and (root := next(_installed(toolchain), None)):
            search.append(f"{root}/bin")
            shown += [path for part in toolchain.parts for path in glob(f"{escape(root)}/{part}")]
    env = {**runtime.env, "PATH": ":".join([*search, runtime.env["PATH"]])}
    return runtime._replace(env=env, shown=outermost(shown)) if search else runtime


def _installed(toolchain: Toolchain) -> Iterator[str]:
    """Yield the folders where the toolchain is installed, the newest of each place first."""
    for place in toolchain.places:
        pattern = re.sub(r"\$\{(\w+):-(.*?)\}", lambda found: os.environ.get(found[1]) or found[2], place)
        roots = glob(os.path.expanduser(pattern))
        for root in sorted(roots, key=lambda root: list(map(int, re.findall(r"\d+", root))), reverse=True):
            if os.access(f"{root}/bin/{toolchain.program}", os.X_OK):
                yield os.path.realpath(root)
