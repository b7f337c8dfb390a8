"""Equality for positions, so that a search can keep them in a set or a dict."""


class ByValue:
    """Makes a position equal to, and hash like, any with the same `_value`.

    Do not change one that is a key.
    """

    __slots__ = ()

    def _value(self) -> tuple[object, ...]:
        raise NotImplementedError

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ByValue) and self._value() == other._value()

    def __hash__(self) -> int:
        return hash(self._value())
