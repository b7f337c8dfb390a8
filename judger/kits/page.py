"""Writes the page of a game's protocol, in Markdown."""

import re

from judger.bots.manifest import LINES
from judger.games.game import ResolvedGame
from judger.kits.comments import comments_of
from judger.kits.declared import declared_by
from judger.kits.examples import examples_of
from judger.kits.generate import environment

_pages: dict[tuple[str, str], str | None] = {}


def protocol_page(game: ResolvedGame) -> str | None:
    """Describe each message with an example, or return None if the game declares none."""
    if (key := (game.name, game.folder)) not in _pages:  # a game's folder never changes
        _pages[key] = _write_page(game)
    return _pages[key]


def _write_page(game: ResolvedGame) -> str | None:
    if not (declared := declared_by(game)):
        return None
    sent, answered = examples_of(game, declared)
    return (
        environment()
        .get_template("protocol.md.jinja")
        .render(
            declared=declared,
            in_lines=game.framing == LINES,
            sent=sent,
            answered=answered,
            comments=comments_of(declared.named_shapes),
            escaped=lambda text: re.sub(r"[\\`*_\[\]<>|&#~]", r"\\\g<0>", str(text)),
        )
    )
