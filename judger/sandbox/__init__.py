"""Runs strangers' programs. One file per back end, behind the interface in `base`.

docs/sandbox.md says what each back end does and does not protect.
"""

from functools import cache
from importlib import import_module

from judger.errors import JudgerFault, parameter
from judger.sandbox.base import Sandbox, Unavailable
from judger.sandbox.machine import IS_LINUX, IS_WINDOWS

BACKENDS = ("bubblewrap", "landlock", "docker")  # in the order that `auto` tries them
CHOICES = ("auto", *BACKENDS, "none")


def probe(name: str) -> Sandbox:
    """Return the named back end, once it has really confined a program here. Raises `Unavailable`."""
    if not IS_LINUX and name != "none" and (IS_WINDOWS or name != "docker"):
        raise Unavailable("it needs Linux")
    module = "portable" if name == "none" and not IS_LINUX else name
    sandbox: Sandbox = import_module(f"judger.sandbox.{module}").open_sandbox()
    return sandbox


@cache
def choose_sandbox(name: str) -> Sandbox:
    """Return the back end that one of `CHOICES` means. `auto` always means one that confines."""
    problems = []
    for candidate in BACKENDS if name == "auto" else [name]:
        try:
            return probe(candidate)
        except Unavailable as problem:
            problems.append(f"  {candidate}: {problem}")
    if name == "auto" and not IS_LINUX:
        raise JudgerFault(
            f"This machine has no sandbox, so pass {parameter('sandbox')} none if you trust these bots. "
            "For your own bots, it is enough to say yes once when `judger match` asks at a terminal."
        )
    raise JudgerFault(
        "\n".join(
            [
                "No sandbox works here." if name == "auto" else "That sandbox does not work here.",
                *problems,
                "Run `judger doctor` to see the choices, "
                f"or pass {parameter('sandbox')} none if you trust the bots.",
            ]
        )
    )
