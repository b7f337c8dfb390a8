"""Lets a person play against bots in the viewer (docs/play.md)."""

from judger.web.play.server import Server
from judger.web.play.table import Table

__all__ = ["Server", "Table"]
