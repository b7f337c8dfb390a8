"""Lets the referee and the agents import a part of kaggle_environments without loading all of it.

The package's own __init__.py imports every game, which takes up to seconds, prints and may start threads.
"""

import os
import sys
from importlib import import_module
from importlib.machinery import PathFinder

PACKAGE = "kaggle_environments"


def defer_package() -> None:
    """Put the package in `sys.modules`. Its __init__.py runs only once a name from that is asked for."""
    if PACKAGE in sys.modules or not (spec := PathFinder.find_spec(PACKAGE)) or not spec.origin:
        return
    package, folder = type(sys)(PACKAGE), os.path.dirname(spec.origin)

    def find(name: str) -> object:
        if name == "envs" or os.path.isfile(os.path.join(folder, f"{name}.py")):
            return import_module(f"{PACKAGE}.{name}")
        if name == "__version__":
            return import_module("importlib.metadata").version("kaggle-environments")
        if name.startswith("__") and name != "__all__":
            raise AttributeError(name)
        del package.__dict__["__getattr__"]
        assert spec and spec.loader
        spec.loader.exec_module(package)
        return getattr(package, name)

    vars(package).update(
        __spec__=spec, __package__=PACKAGE, __file__=spec.origin, __path__=[folder], __getattr__=find
    )
    sys.modules[PACKAGE] = package
