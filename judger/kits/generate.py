"""Writes a kit from a language's templates.

A file that ends in .jinja is filled in, unless its name starts with _, which holds macros. Any other file
is part of the runtime, which knows no game, and is copied.
"""

import json
from dataclasses import MISSING
from functools import cache
from pathlib import Path

import jinja2

from judger.bots.files import Files
from judger.kits.answers import Expression, expression
from judger.kits.comments import Named, comments_of, wrapped
from judger.kits.declared import Declared
from judger.kits.languages import LANGUAGES, KitLanguage
from judger.kits.names import Scope
from judger_logic.shapes import DeclarationError, Field, Shape, text_of

_TEMPLATES = Path(__file__).with_name("templates")


def generate_kit(declared: Declared, title: str, language: str) -> Files:
    """Return the files of a starter in one of `LANGUAGES`, for the game that has this title."""
    shapes, messages = declared.named_shapes, declared.messages
    context = {
        "title": " ".join("".join(filter(str.isprintable, title)).split()),
        "shapes": shapes,
        "cases": declared.cases,
        "has_bank": any(case.bank for case in declared.cases),
        "to_bot": messages.to_bot,
        "from_bot": messages.from_bot,
        "answers_once": messages.answers_once,
        "words": messages.words,
        "names": _names(shapes, LANGUAGES[language]),
        "comments": comments_of(shapes),
        "defaults": {field: _default(field, shape) for shape in shapes for field in shape.fields},
    }
    files, folder = LANGUAGES[language].sdk(), _TEMPLATES / language
    for path in sorted(path for path in folder.rglob("[!_]*") if path.is_file()):
        name = path.relative_to(folder).as_posix()
        if path.suffix == ".jinja":
            text = environment().get_template(f"{language}/{name}").render(context)
            files[name.removesuffix(".jinja")] = text.encode()
        else:
            files[name] = path.read_bytes()
    return files


def _names(shapes: list[Shape], language: KitLanguage) -> dict[Named, str]:
    reserved = language.reserved.split()
    types = Scope(language.types, reserved)
    # The designer's own classes choose first, and then those that are only named after a field.
    names: dict[Named, str] = {one: types.add(one.name) for one in sorted(shapes, key=lambda s: not s.cls)}
    for shape in shapes:
        fields, choices = Scope(language.fields, reserved), Scope(language.choices, reserved)
        names |= {field: fields.add(field.name) for field in shape.fields}
        for choice in shape.choices:
            own_name = choices.add(choice.name)
            names[choice] = own_name if language.has_enum_scope else types.add(f"{shape.name} {choice.name}")
    return names


def _default(field: Field, record: Shape) -> Expression | None:
    if field.default is MISSING or field.shape.kind == "constant":
        return None
    try:
        return expression(field.default, field.shape, record, field.name)
    except DeclarationError:  # a program cannot spell it, so the bot's author must give the value
        return None


@cache
def environment() -> jinja2.Environment:
    """Return what fills in the templates."""
    made = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    made.filters |= {
        "literal": lambda value: json.dumps(value, ensure_ascii=False),  # as all these languages write it
        "text": text_of,
        "wrapped": wrapped,
    }
    return made
