"""Seeds each library's global generator at the moment that the bot imports it, if it ever does."""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_SEEDERS: "dict[str, Callable[[Any, int], object]]" = {
    "random": lambda random, seed: random.seed(seed),
    "numpy.random": lambda random, seed: random.seed(seed % 2**32),
    "torch": lambda torch, seed: torch.default_generator.manual_seed(seed),
}


def seed_on_import(seed: int) -> None:
    sys.meta_path.insert(0, _SeedingFinder(seed))
    for name in _SEEDERS.keys() & sys.modules.keys():
        _seed(sys.modules[name], seed)


def _seed(module: "Any", seed: int) -> None:
    try:  # noqa: SIM105, as contextlib takes time to import
        _SEEDERS[module.__name__](module, seed)
    except (AttributeError, TypeError):  # a file of the bot's own that has the library's name
        pass


class _SeedingFinder:
    def __init__(self, seed: int) -> None:
        self._seed = seed

    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> "Any":
        if name not in _SEEDERS:
            return None
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        spec: Any = next(filter(None, (finder.find_spec(name, path, target) for finder in later)), None)
        if spec and spec.has_location:
            execute = spec.loader.exec_module

            def execute_and_seed(module: "Any") -> None:
                execute(module)
                if module.__name__ == name:  # one loader may serve many modules
                    _seed(module, self._seed)

            spec.loader.exec_module = execute_and_seed
        return spec
