"""Finds what a game's designer wrote about its classes and their fields."""

import ast
import inspect
import io
import textwrap
import tokenize
from functools import cache
from itertools import pairwise

from judger_logic.shapes import EnumValue, Field, Shape

Named = Shape | Field | EnumValue


def comments_of(shapes: list[Shape]) -> dict[Named, str]:
    """Return the comment on each of these shapes, and on each of their fields and choices."""
    comments: dict[Named, str] = {shape: _comment_on(shape) for shape in shapes}
    for shape in shapes:
        parts: list[Field | EnumValue] = [*shape.fields, *shape.choices]
        comments |= {part: _comment_on(shape, part.name) for part in parts}
    return comments


def _comment_on(shape: Shape, member: str = "") -> str:
    """Return, as one line, the docstring of a class, or the comment or docstring after a field or choice."""
    owners = getattr(shape.cls, "__mro__", ()) if shape.kind in ("record", "enum") else ()
    owners = [cls for cls in owners if cls.__module__ not in ("builtins", "enum", "typing")]
    found = (_comments_in(cls).get(member, "") for cls in owners[: None if member else 1])
    text = next(filter(None, found), "")
    return " ".join("".join(letter if letter.isprintable() else " " for letter in text).split())


@cache
def _comments_in(cls: type) -> dict[str, str]:
    """Read a class's source, and give its own docstring under the name ""."""
    try:
        # Within a block, a class parses however deeply it is indented.
        source = inspect.getsource(cls)
        source = f"if True:\n{source}" if source[0].isspace() else f"\n{source}"
        definition = next(node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.ClassDef))
    except (OSError, TypeError):  # it was made by a call, and has no source
        return {}
    tokens = tokenize.generate_tokens(io.StringIO(source).readline)
    remarks = {token.start[0]: token.string for token in tokens if token.type == tokenize.COMMENT}
    comments = {"": ast.get_docstring(definition) or ""}
    for statement, after in pairwise([*definition.body, None]):
        match statement:
            case ast.AnnAssign(target=ast.Name(name)) | ast.Assign(targets=[ast.Name(name)]):
                comments[name] = remarks.get(statement.end_lineno or 0, "").removeprefix("#")
                match after:
                    case ast.Expr(ast.Constant(str(docstring))):
                        comments[name] = docstring
    return comments


def wrapped(text: str, prefix: str, width: int = 96) -> str:
    """Break a comment into lines that each start with `prefix`."""
    lines = textwrap.wrap(text, width - len(prefix), break_long_words=False, break_on_hyphens=False)
    return "\n".join(prefix + line for line in lines)
