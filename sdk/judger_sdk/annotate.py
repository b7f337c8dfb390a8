"""Marks and notes for the replay viewer. They are lines on stderr, so any judger takes them."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterable, Sequence


def mark(cell: int | Sequence[int], label: str = "", color: str = "") -> None:
    """Highlight a cell during this round. `color` is a CSS colour, such as "red" or "#0a8"."""
    position = [int(part) for part in cell] if isinstance(cell, Iterable) else int(cell)  # NumPy's too
    tell_judger({"mark": position, "label": str(label), "color": color})


def note(text: object) -> None:
    """Show a line of text beside the board during this round."""
    tell_judger({"note": str(text)})


def tell_judger(annotation: dict[str, object]) -> None:
    sys.stderr.write(f"@judger {json.dumps(annotation, separators=(',', ':'))}\n")
