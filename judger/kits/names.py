"""Gives a game's classes and fields the names that a programmer of another language would."""

import re
import unicodedata
from collections.abc import Callable, Iterable

Style = Callable[[str], str]


def unchanged(name: str) -> str:
    return name


def snake(name: str) -> str:
    return "_".join(_words(name))


def upper(name: str) -> str:
    return snake(name).upper()


def pascal(name: str) -> str:
    return "".join(word.capitalize() for word in _words(name))


def camel(name: str) -> str:
    return pascal(name)[0].lower() + pascal(name)[1:]


class Scope:
    """Hands out names that differ from each other and from the reserved ones."""

    def __init__(self, style: Style, reserved: Iterable[str]) -> None:
        self._style, self._reserved = style, set(reserved)
        self._taken: set[str] = set()

    def add(self, wanted: str) -> str:
        if self._style is unchanged:
            return wanted
        name = first = self._style(wanted)
        number = 1
        # Case is no difference, since each Java class is a file.
        while name.lower() in self._taken:
            number += 1
            name = f"{first}{number}"
        self._taken.add(name.lower())
        return f"{name}_" if name in self._reserved else name


def _words(name: str) -> list[str]:
    """Split a name into small ASCII words. Accents go, and a letter of another script gives its number."""
    letters = (letter for letter in unicodedata.normalize("NFKD", name) if not unicodedata.combining(letter))
    plain = "".join(letter if letter.isascii() else f" u{ord(letter):x} " for letter in letters)
    plain = re.sub(r"^-(?=\d)", "minus ", plain)
    words = [word.lower() for word in re.findall(r"[A-Z][A-Z0-9]*(?![a-z])|[A-Z]?[a-z0-9]+", plain)]
    return words if words and words[0][0].isalpha() else ["value", *words]
