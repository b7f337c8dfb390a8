"""Plays, replays and rates matches between sandboxed bots. docs/python.md describes what is offered here."""

from importlib import import_module

__version__ = "0.3.0"

TYPE_CHECKING = False  # `typing` takes milliseconds to import
if TYPE_CHECKING:
    from judger import learn as learn
    from judger.api import *  # noqa: F403
else:
    # Every command imports this module, so the rest waits until it is asked for.

    def __getattr__(name):
        if name == "learn":
            return import_module("judger.learn")
        if name in ["__all__", *(api := import_module("judger.api")).__all__]:
            return getattr(api, name)
        raise AttributeError(f"module 'judger' has no attribute {name!r}")

    def __dir__():
        return ["__version__", "learn", *import_module("judger.api").__all__]
