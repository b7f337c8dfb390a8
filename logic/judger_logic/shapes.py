"""Turns the annotations of a game's messages into shapes, which the codec and the kits both follow."""

import dataclasses
import enum
import json
import types
import typing
from collections import abc
from collections.abc import Iterator
from dataclasses import MISSING, dataclass
from typing import Annotated, Any, Literal, NamedTuple

Quoted = Annotated[str, "quoted"]  # in a message of words, text that stands in double quotes

SCALARS = ("int", "float", "bool", "str", "enum", "constant")
WHOLE_NUMBERS = range(-(2**63), 2**63)  # what every kit's language can hold
_PLAIN = {int: "int", float: "float", bool: "bool", str: "str", Any: "any"}

Path = tuple[str | int, ...]  # keys and indexes that lead into a JSON value


class DeclarationError(TypeError):
    """A game's messages are declared in a way that not every kit could follow."""


@dataclass(eq=False)
class Field:
    """A value in a record."""

    name: str
    key: str | int  # in an object, or in an array
    shape: "Shape"
    default: Any = MISSING
    is_quoted: bool = False
    takes_rest: bool = False  # it is the list at the end of a message of words


@dataclass(eq=False)
class EnumValue:
    """A value of an enum."""

    name: str
    value: str | int


class UnionMember(NamedTuple):
    """A record in a union. It is known by a value at `path`, whose text is `text` if that is given."""

    shape: "Shape"
    path: Path
    text: str | None


@dataclass(eq=False)
class Shape:
    """The form of a value. `kind` is one of `SCALARS`, or any, list, dict, optional, record or union."""

    kind: str
    name: str = ""  # of a record, an enum or a union
    cls: Any = None  # the class that makes it, if there is one
    parts: tuple["Shape", ...] = ()  # what a list or an optional holds, or a dict's key and value
    length: int | None = None  # of a list that has a fixed one
    fields: tuple[Field, ...] = ()
    is_array: bool = False  # a record whose fields go by position
    choices: tuple[EnumValue, ...] = ()  # a constant has one
    members: tuple[UnionMember, ...] = ()  # in the order in which to try them

    @property
    def item(self) -> "Shape":
        return self.parts[-1]

    @property
    def variables(self) -> list[Field]:
        """The fields that are not constants."""
        return [field for field in self.fields if field.shape.kind != "constant"]

    @property
    def alternatives(self) -> list["Shape"]:
        """The members of a union, or else the shape itself."""
        return [member.shape for member in self.members] or [self]

    def walk(self) -> Iterator["Shape"]:
        """Yield every shape within this one, each after those that it holds, and perhaps several times."""
        for inner in (*self.parts, *(f.shape for f in self.fields), *(m.shape for m in self.members)):
            yield from inner.walk()
        yield self


def text_of(scalar: object) -> str:
    """Write a scalar as a word, which is as JSON does but with no quotes."""
    return scalar if isinstance(scalar, str) else json.dumps(scalar)


class Shapes:
    """Makes the shapes of one game, with one for each class. With `words`, all records go by position."""

    def __init__(self, words: bool = False) -> None:
        self._words = words
        self._known: dict[object, Shape] = {}
        self._open: list[type] = []

    def of(self, hint: Any, place: str) -> Shape:
        """Return the shape of an annotation. `place` is where it stands, such as "State.units"."""
        origin, arguments = typing.get_origin(hint), typing.get_args(hint)
        if origin is Annotated:
            return self.of(arguments[0], place)
        if inner := getattr(hint, "__supertype__", None):  # a NewType
            return self.of(inner, place)
        if type(hint).__name__ == "TypeAliasType":
            return self.of(hint.__value__, place)
        if origin in (typing.Union, types.UnionType):
            return self._union(arguments, place)
        if origin is Literal:
            return self._literal(arguments, place)
        if arguments and origin in (list, abc.Sequence):
            return Shape("list", cls=list, parts=(self.of(arguments[0], place),))
        if origin is tuple and len(set(arguments) - {...}) == 1:
            length = None if ... in arguments else len(arguments)
            return Shape("list", cls=tuple, parts=(self.of(arguments[0], place),), length=length)
        if len(arguments) == 2 and origin in (dict, abc.Mapping):
            key, value = (self.of(argument, place) for argument in arguments)
            if key.kind not in ("str", "int", "enum"):
                raise DeclarationError(f"{place}: the keys of a dict must be str, int or an Enum.")
            return Shape("dict", parts=(key, value))
        if isinstance(hint, type):
            if hint in _PLAIN:
                return Shape(_PLAIN[hint])
            if issubclass(hint, enum.Enum) and not issubclass(hint, enum.Flag):
                choices = [EnumValue(one.name, one.value) for one in hint]
                return self._known.setdefault(hint, _enum(hint.__name__, hint, choices, hint.__name__))
            if dataclasses.is_dataclass(hint) or (issubclass(hint, tuple) and hasattr(hint, "_fields")):
                return self._known.get(hint) or self._known.setdefault(hint, self._record(hint, place))
        raise DeclarationError(
            f"{place}: a message cannot hold {getattr(hint, '__name__', hint) if not origin else hint}. "
            "Use int, float, bool, str, an Enum, a Literal, list[T], dict[K, T], T | None, "
            "a dataclass, a NamedTuple, a union of those classes, or Any."
        )

    def _literal(self, values: tuple[Any, ...], place: str) -> Shape:
        if None in values:
            return Shape("optional", parts=(self._literal(tuple(v for v in values if v is not None), place),))
        choices = [EnumValue(text_of(value), value) for value in values]
        shape = _enum(place.rpartition(".")[2], None, choices, place)
        return self._known.setdefault(values, shape)

    def _union(self, hints: tuple[Any, ...], place: str) -> Shape:
        if type(None) in hints:
            inner = self._union(tuple(hint for hint in hints if hint is not type(None)), place)
            return inner if inner.kind in ("any", "optional") else Shape("optional", parts=(inner,))
        if set(hints) == {int, float}:
            return Shape("float")
        shapes = [self.of(hint, place) for hint in hints]
        if len(shapes) == 1:
            return shapes[0]
        if any(shape.kind != "record" for shape in shapes):
            raise DeclarationError(
                f"{place}: a union may hold only dataclasses, NamedTuples and None. "
                "Give each alternative a class, or use Any."
            )
        union = Shape("union", place.rpartition(".")[2], members=tuple(_told_apart(shapes, place)))
        return self._known.setdefault(frozenset(hints), union)

    def _record(self, cls: Any, place: str) -> Shape:
        if cls in self._open:
            raise DeclarationError(f"{place}: {cls.__name__} holds itself. Refer to the other one by an id.")
        try:
            hints = typing.get_type_hints(cls, include_extras=True)
        except NameError as error:
            raise DeclarationError(f"{cls.__name__} has an annotation that is unknown: {error}.") from None
        is_array = self._words or issubclass(cls, tuple)
        fields: list[Field] = []
        self._open.append(cls)
        for index, (name, default) in enumerate(_defaults(cls).items()):
            if name not in hints:
                raise DeclarationError(f"{cls.__name__}.{name} has no annotation.")
            shape = self.of(hints[name], f"{cls.__name__}.{name}")
            if shape.kind == "enum" and not shape.cls and len(shape.choices) == 1:
                shape = Shape("constant", choices=shape.choices)
            key = index if is_array else name.removesuffix("_")  # so that `from_` can be "from"
            if any(key == field.key for field in fields):
                raise DeclarationError(f'{cls.__name__} has two fields whose key is "{key}".')
            is_quoted, takes_rest = hints[name] == Quoted, shape.kind == "list"
            fields.append(
                Field(name, key, shape, default, self._words and is_quoted, self._words and takes_rest)
            )
        self._open.pop()
        return Shape("record", cls.__name__, cls, fields=tuple(fields), is_array=is_array)


def _defaults(cls: Any) -> dict[str, Any]:
    """Give each field of a record its default, or `MISSING`."""
    if issubclass(cls, tuple):
        return {name: cls._field_defaults.get(name, MISSING) for name in cls._fields}
    return {
        field.name: field.default if field.default_factory is MISSING else field.default_factory()
        for field in dataclasses.fields(cls)
    }


def _enum(name: str, cls: Any, choices: list[EnumValue], place: str) -> Shape:
    values = [choice.value for choice in choices]
    are_words = all(type(value) is str and value.isprintable() for value in values)
    if not (values and (are_words or all(type(v) is int and v in WHOLE_NUMBERS for v in values))):
        raise DeclarationError(f"{place}: the values must be all printable text, or all whole numbers.")
    return Shape("enum", name, cls, choices=tuple(choices))


def _told_apart(records: list[Shape], place: str) -> Iterator[UnionMember]:
    """Order the records so that each has something that no later one can have. The last needs nothing."""
    while records:
        for member in (member for record in records for member in _signs(record)):
            if not any(_may_show(other, *member[1:]) for other in records if other is not member.shape):
                break
        else:
            if len(records) > 1:
                raise DeclarationError(
                    f"{place}: {' and '.join(record.name for record in records)} cannot be told apart. "
                    f'Give each a constant, such as `type: Literal["{records[0].name.lower()}"]`.'
                )
            member = UnionMember(records[0], (), None)
        yield member
        records = [record for record in records if record is not member.shape]


def _signs(record: Shape) -> list[UnionMember]:
    """List what every value of a record shows, with its constants first."""
    signs = []
    for field in record.fields:
        if field.shape.kind == "constant":
            signs.append(UnionMember(record, (field.key,), text_of(field.shape.choices[0].value)))
        elif (
            field.default is MISSING and field.shape.kind not in ("optional", "any") and not field.takes_rest
        ):
            signs.append(UnionMember(record, (field.key,), None))
            signs += [UnionMember(record, (field.key, *sign.path), sign.text) for sign in _signs(field.shape)]
    return sorted(signs, key=lambda sign: sign.text is None)


def _may_show(shape: Shape, path: Path, text: str | None) -> bool:
    if shape.kind in ("optional", "union"):
        return any(_may_show(inner, path, text) for inner in shape.parts or shape.alternatives)
    if not path:
        return text is None or not shape.choices or any(text_of(c.value) == text for c in shape.choices)
    if shape.kind == "record":
        return any(
            (field.takes_rest and isinstance(path[0], int) and path[0] >= int(field.key))
            or (field.key == path[0] and _may_show(field.shape, path[1:], text))
            for field in shape.fields
        )
    return shape.kind not in SCALARS
