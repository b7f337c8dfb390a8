"""Turns a starter's declared answer into a typed expression, which each language's templates spell."""

import json
from functools import reduce
from typing import Any, NamedTuple

from judger_logic.codec import Codec, Malformed, make_record
from judger_logic.messages import Lookup
from judger_logic.shapes import DeclarationError, Field, Shape


class Expression(NamedTuple):
    """A value in a program. `kind` is that of its shape, or "none", or the way of a `Lookup`."""

    kind: str
    shape: Shape
    value: Any = None  # a scalar, an enum's `EnumValue`, or the JSON text of an `Any`
    parts: tuple["Expression", ...] = ()  # for a dict, its keys and values in turn
    path: tuple[Field, ...] = ()  # of a lookup

    @property
    def reads_message(self) -> bool:
        return bool(self.path) or any(part.reads_message for part in self.parts)

    def evaluate(self, message: Any) -> Any:
        """Work the value out as a starter would, but with the first item in place of a random one."""
        parts = [part.evaluate(message) for part in self.parts]
        found: Any = reduce(getattr, (field.name for field in self.path), message)
        match self.kind:
            case "copy_of":
                return found
            case "any_of":
                return found[0]
            case "first_empty":
                return found.index(None)
            case "optional" | "union":
                return parts[0]
            case "list":
                return parts
            case "dict":
                return dict(zip(parts[::2], parts[1::2], strict=True))
            case "record":
                values = {field.name: field.shape.choices[0].value for field in _constants(self.shape)}
                names = (field.name for field in self.shape.variables)
                return make_record(self.shape, values | dict(zip(names, parts, strict=True)))
            case "enum":
                return self.value.value
            case "any":
                return json.loads(self.value)
        return self.value


def expression(value: Any, shape: Shape, message: Shape, place: str) -> Expression:
    """Check a value against its shape. Lookups go into `message`, and `place` names the value in an error."""

    def inner(part: Any, part_shape: Shape, name: str = "") -> Expression:
        return expression(part, part_shape, message, place + name)

    if isinstance(value, Lookup):
        return _fitted(_lookup(value, message, place), shape, place)
    match shape.kind:
        case "optional" if value is None:
            return Expression("none", shape)
        case "optional":
            return Expression("optional", shape, parts=(inner(value, shape.item),))
        case "union" if record := next((one for one in shape.alternatives if type(value) is one.cls), None):
            return Expression("union", shape, parts=(inner(value, record),))
        case "record" if isinstance(value, tuple) and issubclass(shape.cls, tuple) and _fills(value, shape):
            parts = (inner(value[int(f.key)], f.shape, f".{f.name}") for f in shape.variables)
            return Expression("record", shape, parts=tuple(parts))
        case "record" if isinstance(value, shape.cls):
            parts = (inner(getattr(value, f.name), f.shape, f".{f.name}") for f in shape.variables)
            return Expression("record", shape, parts=tuple(parts))
        case "list" if isinstance(value, list | tuple) and shape.length in (None, len(value)):
            return Expression("list", shape, parts=tuple(inner(item, shape.item) for item in value))
        case "dict" if isinstance(value, dict):
            pairs = (map(inner, pair, shape.parts) for pair in value.items())
            return Expression("dict", shape, parts=tuple(part for pair in pairs for part in pair))
    codec = Codec(shape)
    try:
        text = codec.encode(value)
    except Malformed as error:
        raise DeclarationError(f"{place} must be {error.expected}, but is {value!r}.") from None
    except (TypeError, ValueError):
        raise DeclarationError(f"{place} must be a JSON value, but is {value!r}.") from None
    if not text.replace("\n", "").isprintable():
        raise DeclarationError(f"{place} must be printable text, but is {value!r}.")
    if shape.kind == "enum":
        return Expression("enum", shape, next(one for one in shape.choices if str(one.value) == text))
    return Expression(shape.kind, shape, text if shape.kind == "any" else codec.decode(text))


def _fills(values: tuple[Any, ...], record: Shape) -> bool:
    return len(values) == len(record.fields)


def _constants(record: Shape) -> list[Field]:
    return [field for field in record.fields if field.shape.kind == "constant"]


def _lookup(lookup: Lookup, shape: Shape, place: str) -> Expression:
    path = []
    for name in str(lookup.path).split("."):
        if not (field := next((one for one in shape.variables if one.name == name), None)):
            raise DeclarationError(f"{place} takes {lookup.path}, which is no field of its message.")
        path.append(field)
        shape = field.shape
    if lookup.how != "copy_of":
        if shape.kind != "list" or (lookup.how == "first_empty" and shape.item.kind != "optional"):
            wanted = "list" if lookup.how == "any_of" else "list that may hold None"
            raise DeclarationError(f"{place} takes {lookup.how} {lookup.path}, which is no {wanted}.")
        shape = shape.item if lookup.how == "any_of" else Shape("int")
    return Expression(lookup.how, shape, path=tuple(path))


def _fitted(found: Expression, shape: Shape, place: str) -> Expression:
    """Wrap what a lookup finds, where an optional value or a union is wanted."""
    if _is_same(found.shape, shape):
        return found
    if shape.kind == "optional":
        return Expression("optional", shape, parts=(_fitted(found, shape.item, place),))
    if found.shape in shape.alternatives:
        return Expression("union", shape, parts=(found,))
    raise DeclarationError(f"{place} takes {found.path[-1].name} from its message, which has another type.")


def _is_same(one: Shape, other: Shape) -> bool:
    if one.name or other.name:
        return one is other
    return one.kind == other.kind and all(map(_is_same, one.parts, other.parts))
