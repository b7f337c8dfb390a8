"""Turns a game's declared classes into the text of its messages, and back."""

import dataclasses
import json
import math
import operator
import re
from collections.abc import Callable, Iterator
from dataclasses import MISSING
from itertools import chain
from typing import Any

from judger_logic.shapes import SCALARS, WHOLE_NUMBERS, DeclarationError, Field, Path, Shape, text_of

Convert = Callable[[Any], Any]

_WORD = re.compile(r'"(?:[^"\\]|\\.)*"|[^ \t\r\n]+')
_dump = json.JSONEncoder(separators=(",", ":"), ensure_ascii=False, allow_nan=False).encode
_LEAST, _MOST = WHOLE_NUMBERS[0], WHOLE_NUMBERS[-1]
_EXPECTED = {
    "int": "a whole number of at most 64 bits",
    "float": "a number",
    "bool": "true or false",
    "str": "text",
}


class Malformed(ValueError):
    """A message does not fit its declaration. Its text says where and how, and never quotes the message."""

    def __init__(self, expected: str) -> None:
        super().__init__(expected)
        self.expected = expected
        self.path: Path = ()

    def __str__(self) -> str:
        place = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in self.path)
        subject = f"`{place.lstrip('.')}`" if place else "The message"
        return f"{subject} must be {self.expected}"


class Codec:
    """Writes and reads the messages of one direction.

    `form` is "plain" for a single value, which travels as it is. Otherwise it is "json" or "words".
    """

    def __init__(self, shape: Shape, words: bool = False) -> None:
        self.shape = shape
        self.form = "plain" if shape.kind in SCALARS else "words" if words else "json"
        if self.form == "words":
            for record in shape.alternatives:
                _check_words(record)
        self._write, self._read = _writer(shape), _reader(shape, self.form != "json")

    def encode(self, message: Any) -> str:
        """Write a message, or raise `Malformed` if it is not of the declared type."""
        value = self._write(message)
        if self.form == "words":
            return " ".join(_words_in(value))
        return _dump(value) if self.form == "json" else text_of(value)

    def decode(self, text: str) -> Any:
        """Read a message, or raise `Malformed`. Keys that are not declared are ignored."""
        if self.form == "plain":
            return self._read(text if self.shape.kind == "str" else text.strip())
        try:
            if self.form == "json":
                value = json.loads(text)
            else:
                value = [json.loads(word) if word[0] == '"' else word for word in _WORD.findall(text)]
        except (ValueError, RecursionError):
            raise Malformed("JSON" if self.form == "json" else "words, with quotes in pairs") from None
        return self._read(value)


def make_record(shape: Shape, values: dict[str, Any]) -> Any:
    """Make an instance of a record's class from the values of its fields."""
    if dataclasses.is_dataclass(shape.cls):
        values = {field.name: values[field.name] for field in dataclasses.fields(shape.cls) if field.init}
    return shape.cls(**values)


class _QuotedText(str):
    pass


def _check_words(record: Shape) -> None:
    flat = [field.shape for field in record.fields]
    if flat and flat[-1].kind == "list":
        item = flat.pop().item
        flat += [field.shape for field in item.fields] or [item]
    if record.kind != "record" or any(shape.kind not in SCALARS for shape in flat):
        raise DeclarationError(
            f"{record.name or 'A message'} cannot be written in words. Those need a class of single values, "
            "whose last field may be a list of single values or of such classes."
        )


def _words_in(value: Any) -> Iterator[str]:
    if isinstance(value, list):
        for item in value:
            yield from _words_in(item)
    elif isinstance(value, _QuotedText):
        yield _dump(value)
    elif re.fullmatch(r'[^\s"]+', word := text_of(value)):
        yield word
    else:
        raise Malformed("made of single words, unless a field is declared as `Quoted`")


def _each(pairs: Any) -> list[Any]:
    """Convert each of (key, convert, value), and add the key to the path of any failure."""
    results = []
    for key, convert, value in pairs:
        try:
            results.append(convert(value))
        except Malformed as error:
            error.path = (key, *error.path)
            raise
    return results


def _fields(keys: list[Any], converts: list[Convert], values: Any) -> list[Any]:
    """Convert a record's values, each with its own function."""
    try:
        return list(map(operator.call, converts, values))
    except Malformed:  # again, more slowly, to find the place
        return _each(zip(keys, converts, values, strict=True))


def _scalar(kind: str, is_text: bool = False) -> Convert:
    """Make the check of a single value. With `is_text`, it comes as a word, as a dict's keys do."""
    is_whole = kind == "int" and not is_text

    def check(value: Any) -> Any:
        if type(value) is int and is_whole and _LEAST <= value <= _MOST:  # by far the commonest
            return value
        try:
            if kind == "str":
                str.encode(value)  # which refuses half of a surrogate pair
                return value
            value = json.loads(value) if is_text else value
            if kind == "bool":
                if type(value).__name__ in ("bool", "bool_"):  # NumPy's too
                    return bool(value)
            elif type(value) is not bool:
                if kind == "int" and (number := operator.index(value)) in WHOLE_NUMBERS:
                    return number
                if kind == "float" and math.isfinite(value):
                    return float(value)
        except (TypeError, ValueError, OverflowError, RecursionError):
            pass
        raise Malformed(_EXPECTED[kind])

    return check


def _choice(shape: Shape, lookup: dict[Any, Any], key_of: Convert) -> Convert:
    words = ", ".join(text_of(choice.value) for choice in shape.choices)

    def choose(value: Any) -> Any:
        try:
            return lookup[key_of(value)]
        except (KeyError, TypeError):
            raise Malformed(f"one of {words}" if len(lookup) > 1 else words) from None

    return choose


def _list(shape: Shape, item: Convert, make: Convert) -> Convert:
    def convert(values: Any) -> Any:
        is_list = isinstance(values, list | tuple) or hasattr(values, "tolist")
        if not is_list or shape.length not in (None, len(values)):
            raise Malformed("a list" if shape.length is None else f"a list of {shape.length}")
        try:
            return make(map(item, values))
        except Malformed:  # again, more slowly, to find the place
            return _each((index, item, value) for index, value in enumerate(values))

    return convert


def _dict(key: Convert, item: Convert) -> Convert:
    def convert(values: Any) -> Any:
        if not hasattr(values, "items"):
            raise Malformed("an object")
        keys = _each(("key", key, one) for one in values)
        return dict(zip(keys, _each(("value", item, one) for one in values.values()), strict=True))

    return convert


def _writer(shape: Shape) -> Convert:
    """Make the function that turns a value of this shape into JSON's lists and dicts."""
    parts = [_writer(part) for part in shape.parts]
    match shape.kind:
        case "any":
            return lambda value: value
        case "enum" | "constant":
            values = {choice.value: choice.value for choice in shape.choices}
            return _choice(shape, values, lambda value: getattr(value, "value", value))
        case "optional":
            return lambda value: None if value is None else parts[0](value)
        case "list":
            return _list_writer(shape, parts[0])
        case "dict":
            return _dict(*parts)
        case "record":
            return _record_writer(shape)
        case "union":
            writers = {record.cls: _record_writer(record) for record in shape.alternatives}

            def write(value: Any) -> Any:
                if type(value) not in writers:
                    raise Malformed(f"one of {', '.join(record.name for record in shape.alternatives)}")
                return writers[type(value)](value)

            return write
    return _scalar(shape.kind)


def _list_writer(shape: Shape, item: Convert) -> Convert:
    """Make a list's writer. A table of whole numbers, the bulk of a large state, is checked all at once."""
    write, row = _list(shape, item, list), shape.item
    if shape.length is not None or {field.shape.kind for field in row.fields} != {"int"}:
        return write

    def write_table(rows: Any) -> Any:
        if type(rows) is list and set(map(type, rows)) == {row.cls}:
            cells = list(chain.from_iterable(rows))
            if set(map(type, cells)) == {int} and min(cells) >= _LEAST and max(cells) <= _MOST:
                return list(map(list, rows))
        return write(rows)

    return write_table if issubclass(row.cls, tuple) else write


def _record_writer(shape: Shape) -> Convert:
    text = _scalar("str")
    fields = [
        (field.name, (lambda value: _QuotedText(text(value))) if field.is_quoted else _writer(field.shape))
        for field in shape.fields
    ]
    keys, is_tuple = [field.key for field in shape.fields], issubclass(shape.cls, tuple)

    names, converts = [name for name, _ in fields], [convert for _, convert in fields]

    def write(record: Any) -> Any:
        if is_tuple and isinstance(record, (tuple, list)) and len(record) == len(fields):
            values = _fields(names, converts, record)
        elif isinstance(record, shape.cls):
            values = _fields(names, converts, [getattr(record, name) for name in names])
        else:
            raise Malformed(f"a {shape.name}")
        return values if shape.is_array else dict(zip(keys, values, strict=True))

    return write


def _reader(shape: Shape, is_text: bool) -> Convert:
    """Make the function that turns JSON's lists and dicts into a value of this shape."""
    match shape.kind:
        case "any":
            return _any
        case "enum" | "constant":
            made = {one.value: shape.cls(one.value) if shape.cls else one.value for one in shape.choices}
            if is_text:
                return _choice(shape, {text_of(value): one for value, one in made.items()}, lambda word: word)
            return _choice(shape, made, lambda value: value if type(value) in (str, int) else None)
        case "optional":
            item = _reader(shape.item, is_text)
            return lambda value: None if value is None else item(value)
        case "list":
            return _list(shape, _reader(shape.item, is_text), shape.cls)
        case "dict":
            return _dict(_reader(shape.parts[0], True), _reader(shape.item, is_text))
        case "record":
            return _record_reader(shape, is_text)
        case "union":
            return _union_reader(shape, is_text)
    return _scalar(shape.kind, is_text)


def _any(value: Any) -> Any:
    try:
        _dump(value).encode()  # so that a referee can always send it on
    except (ValueError, RecursionError):
        raise Malformed("JSON with finite numbers and whole characters") from None
    return value


def _record_reader(shape: Shape, is_text: bool) -> Convert:
    def field_reader(field: Field, read: Convert) -> Convert:
        if field.default is MISSING or field.shape.kind == "constant":
            return lambda value: read(None if value is MISSING else value)
        try:
            default = _writer(field.shape)(field.default)  # read anew each time, as it may be a list
        except Malformed as error:
            raise DeclarationError(
                f"{shape.name}.{field.name}: its default must be {error.expected}, but is {field.default!r}."
            ) from None
        read_default = _reader(field.shape, False)
        return lambda value: read_default(default) if value is MISSING else read(value)

    readers = [_reader(field.shape, is_text) for field in shape.fields]
    keys, converts = [field.key for field in shape.fields], list(map(field_reader, shape.fields, readers))
    names = [field.name for field in shape.fields]
    rest = next((field for field in shape.fields if field.takes_rest), None)
    is_named_tuple = shape.cls.__bases__ == (tuple,) and not rest  # a subclass may have checks of its own

    def read(value: Any) -> Any:
        if is_named_tuple and type(value) is list and len(value) == len(keys):  # whole, so it is quick
            return shape.cls._make(_fields(keys, readers, value))
        if shape.is_array:
            if rest and isinstance(value, list):
                start, width = int(rest.key), len(rest.shape.item.fields)
                groups = [value[at : at + width] for at in range(start, len(value), width or 1)]
                value = [*value[:start], groups if width else value[start:]]
            if not isinstance(value, list) or len(value) > len(names):
                raise Malformed(f"a list of {len(names)}")
            value = dict(enumerate(value))
        elif not isinstance(value, dict):
            raise Malformed("an object")
        values = _fields(keys, converts, [value.get(key, MISSING) for key in keys])
        try:
            return make_record(shape, dict(zip(names, values, strict=True)))
        except (ValueError, AssertionError):  # from its own `__post_init__`, which may quote the message
            raise Malformed(f"a valid {shape.name}") from None

    return read


def _union_reader(shape: Shape, is_text: bool) -> Convert:
    readers = [(member, _record_reader(member.shape, is_text)) for member in shape.members]

    def read(value: Any) -> Any:
        for (_, path, text), convert in readers:
            found = _at(value, path)
            if found is not None and (text is None or (type(found) in (str, int) and str(found) == text)):
                return convert(value)
        raise Malformed(f"one of {', '.join(record.name for record in shape.alternatives)}")

    return read


def _at(value: Any, path: Path) -> Any:
    for key in path:
        if isinstance(value, list) and isinstance(key, int) and key < len(value):
            value = value[key]
        else:
            value = value.get(key) if isinstance(value, dict) else None
    return value
