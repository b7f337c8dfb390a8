"""Named tuples that are equal only to their own kind."""

from typing import Any, TypeVar

Kind = TypeVar("Kind", bound=type)


def typed(kind: Kind) -> Kind:
    """Make a named tuple equal only its own kind. Otherwise `Attack(0, 5)` would equal `Use(0, 5)`."""

    def equal(self: tuple[Any, ...], other: object) -> bool:
        return type(other) is type(self) and tuple.__eq__(self, other)

    setattr(kind, "__eq__", equal)  # noqa: B010
    setattr(kind, "__ne__", lambda self, other: not equal(self, other))  # noqa: B010
    return kind
