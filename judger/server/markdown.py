"""Turns the Markdown of rules and announcements into HTML that needs no other file and no script."""

import base64
import html
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote
from xml.etree.ElementTree import tostring

from django.utils.html import format_html
from django.utils.safestring import SafeString
from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin

MOST_PICTURE_MB = 2
_PICTURES = {"gif": "gif", "jpeg": "jpeg", "jpg": "jpeg", "png": "png", "svg": "svg+xml", "webp": "webp"}
_LINKS = ("http:", "https:", "mailto:", "/")


def as_html(markdown: str, folder: Path | None = None) -> SafeString:
    """Render Markdown, with its formulas, and with its pictures from `folder`. HTML in it stays text."""
    return _render(markdown, folder) if "![" in markdown else _render_without_pictures(markdown)


@lru_cache(maxsize=32)  # unlike a picture's file, the text cannot change unseen
def _render_without_pictures(markdown: str) -> SafeString:
    return _render(markdown, None)


def _render(markdown: str, folder: Path | None) -> SafeString:
    return SafeString(_MARKDOWN.renderer.render(_parse(markdown), _MARKDOWN.options, {"folder": folder}))


@lru_cache(maxsize=32)
def _parse(markdown: str) -> list[Token]:
    return _MARKDOWN.parse(markdown)


def _link(renderer: Any, tokens: list[Token], at: int, options: Any, env: Any) -> str:
    """Open a link. One to a file beside the page keeps only its words."""
    is_reachable = str(tokens[at].attrs["href"]).startswith(_LINKS)
    return str(renderer.renderToken(tokens, at, options, env)) if is_reachable else "<a>"


def _picture(renderer: Any, tokens: list[Token], at: int, options: Any, env: Any) -> str:
    """Put a picture into the page, so that no other file of its folder can be asked for."""
    address, words = str(tokens[at].attrs["src"]), tokens[at].content
    if address.startswith(("http:", "https:")):  # the page loads nothing from another host
        return format_html('<a href="{}">{}</a>', address, words or address)
    if not address.startswith("data:"):
        try:
            address = _data_address(env["folder"], unquote(address))
        except ValueError as problem:
            return format_html('<span class="soft">[{}: {}]</span>', unquote(address), problem)
    return format_html('<img src="{}" alt="{}">', address, words)


def pictures_in(markdown: str, folder: Path) -> dict[str, bytes]:
    """Return the files of the pictures that a page shows, by their paths within its folder."""
    pictures = {}
    for token in (one for block in _parse(markdown) for one in block.children or () if one.type == "image"):
        if not (address := str(token.attrs["src"])).startswith(("http:", "https:", "data:")):
            with suppress(ValueError):
                path = _picture_file(folder, unquote(address))
                pictures[path.relative_to(folder.resolve()).as_posix()] = path.read_bytes()
    return pictures


def _data_address(folder: Path | None, name: str) -> str:
    path = _picture_file(folder, name)
    kind = _PICTURES[path.suffix[1:].lower()]
    return f"data:image/{kind};base64,{base64.b64encode(path.read_bytes()).decode()}"


def _picture_file(folder: Path | None, name: str) -> Path:
    if not (
        folder and (path := (folder / name).resolve()).is_relative_to(folder.resolve()) and path.is_file()
    ):
        raise ValueError("there is no such picture in this page's folder")
    if path.suffix[1:].lower() not in _PICTURES:
        raise ValueError(f"a picture's name ends in one of {', '.join(_PICTURES)}")
    if path.stat().st_size > MOST_PICTURE_MB << 20:
        raise ValueError(f"a picture may have at most {MOST_PICTURE_MB} MB")
    return path


def _formula(latex: str, options: dict[str, Any]) -> str:
    """Turn LaTeX into MathML, which browsers draw themselves. What is not a formula is shown as typed."""
    try:
        formula = convert_to_element(latex, display="block" if options["display_mode"] else "inline")
    except Exception:  # the library's errors have no common base
        return format_html("<code>{}</code>", latex)
    for element in formula.iter():
        # The library writes entities as text, and its own way to undo that would let HTML through.
        element.text = element.text and html.unescape(element.text)
        element.attrib.pop("href", None)
    return tostring(formula, encoding="unicode", short_empty_elements=False)


_MARKDOWN = MarkdownIt("js-default").use(
    dollarmath_plugin,
    allow_labels=False,
    allow_space=False,  # so that prizes of $100 and $50 are no formula
    allow_digits=False,
    double_inline=True,
    renderer=_formula,
)
_MARKDOWN.add_render_rule("link_open", _link)
_MARKDOWN.add_render_rule("image", _picture)
